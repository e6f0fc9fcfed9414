//! Runs Logic Lab's real ROM, with a disk in memory and a hand on the keys and the mouse.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

use hack_devices::{Click, FileName, Folder, Format, MouseEvent, Setup};
use hack_driver::{BuiltIn, Rom};
use hack_run::Session;

use crate::built_in::{self, CLOCK_HZ};
use crate::common::{on_threads_of_its_own, repository};

pub const ENTER: char = '\u{80}';
pub const BACKSPACE: char = '\u{81}';
pub const LEFT: char = '\u{82}';
pub const UP: char = '\u{83}';
pub const RIGHT: char = '\u{84}';
pub const DOWN: char = '\u{85}';
pub const HOME: char = '\u{86}';
pub const END: char = '\u{87}';
pub const PAGE_DOWN: char = '\u{89}';
pub const ESCAPE: char = '\u{8C}';

pub static ROM: LazyLock<Rom> = LazyLock::new(|| on_threads_of_its_own(|| build(None)));

/// The program as it is shipped, or with another `Main`.
pub fn build(main: Option<&str>) -> Rom {
    let program = BuiltIn::ALL[1];
    let mut project = program.project(None);
    let shipped = project.files.iter_mut().find(|it| it.name.ends_with("Main.jack")).unwrap();
    shipped.bytes = main.map_or(shipped.bytes.clone(), Into::into);
    built_in::rom(program, &project)
}

pub fn shipped_puzzle(name: &str) -> String {
    std::fs::read_to_string(repository(&format!("jack-src/logic-lab/puzzles/{name}.txt"))).unwrap()
}

/// The middle of a box of a grid with so many rows. Rows and columns -1 and -2 are its labels.
pub fn pixel_of(span: usize, row: i32, column: i32) -> [u16; 2] {
    let (side, left, top) = match span {
        8 => (20, 90, 89),
        24 => (8, 74, 62),
        _ => panic!("no test has this size"),
    };
    let at = |edge: i32, index: i32| match index {
        -2 => edge - 66,
        -1 => edge - 20,
        _ => edge + index * side + side / 2,
    };
    [at(left, column) as u16, at(top, row) as u16]
}

#[derive(Clone, Default)]
pub struct Disk(Rc<RefCell<BTreeMap<String, Vec<u8>>>>);

impl Disk {
    pub fn write(&self, name: &str, bytes: impl Into<Vec<u8>>) -> &Self {
        self.0.borrow_mut().insert(name.into(), bytes.into());
        self
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.0.borrow()[name].clone()).unwrap()
    }
}

impl Folder for Disk {
    fn names(&mut self) -> Vec<FileName> {
        self.0.borrow().keys().map(|name| FileName::new(name).unwrap()).collect()
    }

    fn load(&mut self, name: &FileName) -> Option<Vec<u8>> {
        self.0.borrow().get(name.as_str()).cloned()
    }

    fn may_store(&mut self, _: &FileName) -> bool {
        true
    }

    fn store(&mut self, name: &FileName, bytes: &[u8]) -> bool {
        self.write(name.as_str(), bytes);
        true
    }
}

pub struct App {
    pub session: Session,
    pub disk: Disk,
}

impl App {
    pub fn new() -> App {
        App::with(Disk::default())
    }

    pub fn with(disk: Disk) -> App {
        let folder: Box<dyn Folder> = Box::new(disk.clone());
        let setup =
            Setup { folder: Some(folder), printer: Some(Format::Bytes), ..Setup::bare(CLOCK_HZ) };
        App { disk, ..App::on(Some(setup)) }
    }

    pub fn on(devices: Option<Setup>) -> App {
        let session = built_in::session(&ROM, devices);
        let mut app = App { session, disk: Disk::default() };
        app.next_read();
        app
    }

    /// Runs to just after the next read of the keyboard, and gives the cycles that took.
    fn next_read(&mut self) -> u64 {
        let cycles = built_in::next_read(&mut self.session);
        assert!(
            matches!(self.session.end(), None | Some(hack_run::End::Halted)),
            "{:?}",
            self.session.end()
        );
        cycles
    }

    /// Gives the cycles that the last key took.
    pub fn press(&mut self, keys: impl ToString) -> u64 {
        let press = |key: char| {
            self.session.set_key(key as u16);
            self.next_read();
            self.session.set_key(0);
            self.next_read()
        };
        keys.to_string().chars().map(press).last().unwrap_or(0)
    }

    /// Gives the cycles that it took.
    pub fn mouse(&mut self, place: [u16; 2], click: Click) -> u64 {
        let mouse = &mut self.session.devices().unwrap().mouse;
        mouse.handle(MouseEvent::Moved(place));
        mouse.handle(MouseEvent::Clicked(click, place));
        self.next_read()
    }

    pub fn click(&mut self, place: [u16; 2]) -> u64 {
        self.mouse(place, Click::Left)
    }

    /// Gives the cycles of the dearer half.
    pub fn double_click(&mut self, place: [u16; 2]) -> u64 {
        self.click(place).max(self.mouse(place, Click::Double))
    }

    /// Clicks on the middle of some words.
    #[track_caller]
    pub fn click_on(&mut self, words: &str) {
        let place = self.find(words).unwrap_or_else(|| self.fail(words));
        self.click(place);
    }

    pub fn wait(&mut self, millis: u64) {
        let end = self.session.machine().cycles() + millis * CLOCK_HZ / 1000;
        while self.session.machine().cycles() < end {
            self.next_read();
        }
    }

    /// Loads the disk's last file, and discards any changes.
    pub fn load(&mut self) {
        self.press('l');
        if self.find("Discard").is_some() {
            self.press(format!("{RIGHT}{ENTER}"));
        }
        self.press(format!("{END}{ENTER}"));
    }

    /// Saves the puzzle, and gives the file.
    pub fn saved(&mut self) -> String {
        self.disk.0.borrow_mut().remove("out.txt");
        self.press(format!("sout{ENTER}"));
        self.disk.0.borrow_mut().remove("out.txt").map(|it| String::from_utf8(it).unwrap()).unwrap()
    }

    /// The rows of marks in that file.
    pub fn marks(&mut self) -> Vec<String> {
        self.saved().lines().filter_map(|line| Some(line.strip_prefix("Marks: ")?.into())).collect()
    }

    /// The middle of these words, which may be bold or white on black, if the screen has them.
    pub fn find(&self, words: &str) -> Option<[u16; 2]> {
        find(self.session.machine().screen(), words)
    }

    #[track_caller]
    pub fn shows(&self, words: &str) {
        self.find(words).unwrap_or_else(|| self.fail(words));
    }

    #[track_caller]
    fn fail(&self, words: &str) -> [u16; 2] {
        let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("logic-lab.png");
        std::fs::write(&path, self.session.screenshot()).unwrap();
        panic!("no {words:?} in {}", path.display());
    }
}

/// Each character's columns of eight pixels, the top one in the lowest bit.
static FONT: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let file = std::fs::read(repository("jack-src/logic-lab/art/font.png")).unwrap();
    let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut grey = vec![0; 152 * 40];
    decoder.read_info().unwrap().next_frame(&mut grey).unwrap();
    let glyph = |index: usize| {
        let is_ink = |x, y| grey[(index / 19 * 8 + y) * 152 + index % 19 * 8 + x] < 128;
        let column = |x| (0..8).map(|y| u8::from(is_ink(x, y)) << y).sum();
        let mut columns: Vec<u8> = (0..8).map(column).collect();
        columns.truncate(columns.iter().rposition(|&it| it != 0).map_or(2, |last| last + 1));
        columns
    };
    (0..95).map(glyph).collect()
});

pub fn find(screen: &[u16], words: &str) -> Option<[u16; 2]> {
    let glyphs = words.bytes().map(|code| &FONT[usize::from(code - b' ')]);
    let plain: Vec<u8> = glyphs.clone().flat_map(|it| [&it[..], &[0]].concat()).collect();
    let embolden = |it: &Vec<u8>| {
        let (own, moved) = ([&it[..], &[0, 0]].concat(), [&[0], &it[..], &[0]].concat());
        Vec::from_iter(own.into_iter().zip(moved).map(|(a, b)| a | b))
    };
    let forms = [plain, glyphs.flat_map(embolden).collect()];
    let mut columns = [0u8; 512];
    for y in 0..256 {
        for (x, column) in columns.iter_mut().enumerate() {
            *column = *column >> 1 | ((screen[y * 32 + x / 16] >> (x % 16) & 1) as u8) << 7;
        }
        for form in &forms {
            let form = &form[..form.len() - 1];
            let inverse: Vec<u8> = form.iter().map(|it| !it).collect();
            let is_form =
                |it: &[u8]| it[0] == form[0] && it == form || it[0] == inverse[0] && it == inverse;
            if let Some(x) = columns.windows(form.len()).position(is_form) {
                return Some([(x + form.len() / 2) as u16, y as u16 - 4]);
            }
        }
    }
    None
}
