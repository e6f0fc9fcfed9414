//! The real window, on a display of the test's own.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::common::{Background, Scratch, eventually, main_class, screen_of_pixels, screen_of_png};

/// Draws a mark, then prints each key until Q.
const TYPEWRITER: &str = "
    do Screen.drawRectangle(100, 100, 300, 200);
    while (~(Keyboard.readChar() = 81)) {}
    do Screen.drawCircle(400, 60, 40);";

struct Display {
    name: String,
    _server: Background,
}

struct Window<'a> {
    display: &'a Display,
    id: String,
    process: Background,
}

impl Display {
    fn new() -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args([
            "-displayfd",
            "1",
            "-screen",
            "0",
            "1280x720x24",
            "-nolisten",
            "tcp",
            "-noreset",
        ]);
        let mut server =
            Background(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Self { name: format!(":{}", number.trim()), _server: server }
    }

    fn tool(&self, program: &str, arguments: &[&str]) -> Vec<u8> {
        Command::new(program).args(arguments).env("DISPLAY", &self.name).output().unwrap().stdout
    }

    fn xdotool(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.tool("xdotool", arguments)).unwrap().trim().to_owned()
    }

    fn open(&self, command: &mut Command) -> Window<'_> {
        let process = Background(command.env("DISPLAY", &self.name).spawn().unwrap());
        let search = ["search", "--onlyvisible", "--pid", &process.0.id().to_string()];
        let id = eventually("a window", || self.xdotool(&search).lines().next().map(str::to_owned));
        self.xdotool(&["windowfocus", "--sync", &id]);
        Window { display: self, id, process }
    }
}

impl Window<'_> {
    fn press(&self, keys: &str) {
        let arguments: Vec<&str> =
            ["key", "--delay", "40"].into_iter().chain(keys.split(' ')).collect();
        self.display.xdotool(&arguments);
    }

    /// The picture, read from an X window dump: a header of big-endian fields, a colour table, and
    /// four bytes a pixel.
    fn screen(&self) -> Vec<u16> {
        let dump = self.display.tool("xwd", &["-silent", "-nobdrs", "-id", &self.id]);
        let field =
            |index: usize| u32::from_be_bytes(dump[index * 4..][..4].try_into().unwrap()) as usize;
        let (width, height, stride) = (field(4), field(5), field(12));
        assert_eq!((width % 512, width), (0, height * 2), "the screen is scaled by a whole number");
        let (pixels, scale) = (&dump[field(0) + field(19) * 12..], width / 512);
        screen_of_pixels(
            (0..512 * 256)
                .map(|at| pixels[at / 512 * scale * stride + at % 512 * scale * 4 + 1] < 128),
        )
    }

    #[track_caller]
    fn comes_to_show(&self, expected: &[u16]) {
        eventually("the picture", || (self.screen() == expected).then_some(()));
    }

    #[track_caller]
    fn comes_to_say(&self, words: &str) {
        eventually(words, || {
            self.display.xdotool(&["getwindowname", &self.id]).contains(words).then_some(())
        });
    }

    fn close(mut self) -> Option<i32> {
        self.press("ctrl+q");
        self.process.status()
    }
}

/// The last screen of a headless run.
fn expected(folder: &Scratch, line: &str) -> Vec<u16> {
    folder.hack(&format!("{line} --headless --screenshot expected.png"));
    screen_of_png(&folder.path("expected.png"))
}

fn type_and_look(environment: &[(&str, &str)]) {
    let (display, folder) = (Display::new(), Scratch::with_main(TYPEWRITER));
    let window =
        display.open(folder.command("run . --record run.keys").envs(environment.iter().copied()));
    window.comes_to_show(&expected(&folder, "run . --keys 0:5"));
    window.press("h i q");
    let last = expected(&folder, "run . --keys 72:1,0:2,73:1,0:2,81:1,0:2");
    window.comes_to_show(&last);
    window.comes_to_say("halted");
    assert_eq!(window.close(), Some(0));
    assert_eq!(folder.read("stdout"), "HIQ\n");
    assert!(expected(&folder, "run . --replay run.keys") == last);
}

#[test]
#[ignore = "needs a display"]
fn keys_reach_the_program_and_its_screen_reaches_the_window() {
    type_and_look(&[]);
}

#[test]
#[ignore = "needs a display"]
fn the_window_opens_with_no_gpu_driver() {
    type_and_look(&[("VK_DRIVER_FILES", "/nonexistent"), ("VK_ICD_FILENAMES", "/nonexistent")]);
}

#[test]
#[ignore = "needs a display"]
fn a_fault_leaves_the_window_open_on_the_last_screen() {
    let (display, folder) = (Display::new(), Scratch::with_main("do Screen.drawPixel(999, 0);"));
    for line in ["run .", "run . --vm"] {
        let window = display.open(&mut folder.command(line));
        window.comes_to_say("drawPixel");
        window.comes_to_show(&expected(&folder, line));
        assert!(folder.read("stderr").contains("Main.jack:3"));
        assert_eq!(window.close(), Some(1));
    }
}

#[test]
#[ignore = "needs a display"]
fn the_window_keys_pause_reset_and_save_the_screen() {
    let (display, folder) = (Display::new(), Scratch::with_main(TYPEWRITER));
    let window = display.open(&mut folder.command("run ."));
    let first = expected(&folder, "run . --keys 0:5");
    window.comes_to_show(&first);
    window.press("a");
    window.comes_to_show(&expected(&folder, "run . --keys 65:1,0:5"));
    window.press("ctrl+r");
    window.comes_to_show(&first);
    window.press("ctrl+p ctrl+s");
    window.comes_to_say("paused - saved");
    assert!(screen_of_png(&folder.path("screenshot-1.png")) == first);
}

#[test]
#[ignore = "needs a display"]
fn watch_loads_a_changed_program_into_the_same_window() {
    let (display, folder) = (Display::new(), Scratch::with_main("do Output.printInt(1);"));
    let window = display.open(&mut folder.command("run . --watch"));
    window.comes_to_show(&expected(&folder, "run ."));
    folder.write("Main.jack", main_class("do Screen.drawCircle(99, 99, 50);"));
    window.comes_to_show(&expected(&folder, "run ."));
}

#[test]
#[ignore = "needs a display"]
fn the_game_is_played_and_its_replay_is_exact() {
    let (display, folder) = (Display::new(), Scratch::new());
    let mut window =
        display.open(&mut folder.command("play --record run.keys --dump 0:24575 --quiet"));
    let title = expected(&folder, "play --keys 0:50");
    window.comes_to_show(&title);
    window.press("space");
    window.comes_to_show(&expected(&folder, "play --keys 0:5,32:1,0:50"));
    window.press("Left Up Up Right q");
    assert_eq!(window.process.status(), Some(0));
    let played = folder.read("stdout");
    let replay = "play --replay run.keys --dump 0:24575 --quiet";
    assert!(folder.hack(&format!("{replay} --headless")).succeeds().stdout == played);
    let mut in_window = folder.command(&format!("{replay} --speed max"));
    assert_eq!(
        Background(in_window.env("DISPLAY", &display.name).spawn().unwrap()).status(),
        Some(0)
    );
    assert!(folder.read("stdout") == played);
}
