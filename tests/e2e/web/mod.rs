//! The page of `hack build -o game.html`, in a browser.

mod building;
mod controls;
mod cpu;
mod devices;
#[path = "../../../crates/machine/tests/machine/cpu/generate.rs"]
mod generate;
mod playing;
mod waiting;

use std::sync::LazyLock;

use serde::de::DeserializeOwned;

use crate::browser::Browser;
use crate::common::{Scratch, repository, screen_of_pixels};

/// A program's ROM as `program.hack` in a folder, and its page.
struct Program {
    folder: Scratch,
    page: String,
}

impl Program {
    fn in_folder(folder: Scratch, flags: &str) -> Program {
        folder.hack("build . -o program.hack").succeeds();
        folder.hack(&format!("build program.hack -o page.html {flags}")).succeeds();
        Program { page: folder.read("page.html"), folder }
    }

    fn with_main(body: &str) -> Program {
        Program::in_folder(Scratch::with_main(body), "")
    }

    fn built_in(name: &str, flags: &str) -> Program {
        Program::in_folder(Scratch::copy_of(&repository("jack-src").join(name)), flags)
    }

    fn on_desktop(&self) -> Browser {
        Browser::open(&self.page, 1366, 650)
    }

    fn on_phone(&self) -> Browser {
        Browser::open_on_phone(&self.page, 390, 720)
    }

    /// The emulator's RAM after so many cycles, with these keys and then none.
    fn ram_after(&self, cycles: u64, keys: &str, flags: &str) -> Vec<i16> {
        let run = format!("run program.hack --headless --seed {SEED} --dump 0:24575 {flags}");
        let line = format!("{run} --cycles {cycles} --keys {keys}0:{FOR_EVER}");
        self.folder.hack(&line).succeeds().dumped()
    }
}

static GAME: LazyLock<Program> = LazyLock::new(|| Program::built_in("hackenstein", ""));
static LAB: LazyLock<Program> = LazyLock::new(|| Program::built_in("logic-lab", "--as-typed"));
static DUEL: LazyLock<Program> = LazyLock::new(|| Program::built_in("duel", "--as-typed"));

const SEED: u16 = 7;
/// More keyboard reads than any test makes.
const FOR_EVER: u64 = 1 << 40;

fn assemble(text: &str) -> Vec<u16> {
    let lines = text.split_whitespace().collect::<Vec<_>>().join("\n");
    let file = hack_source::Sources::default().add("test.asm", &lines);
    hack_asm::assemble(file, &lines).expect("the test's assembly is right").words
}

#[track_caller]
fn value<T: DeserializeOwned>(browser: &Browser, expression: &str) -> T {
    serde_json::from_value(browser.eval(expression)).unwrap()
}

/// Runs statements in the page.
#[track_caller]
fn execute<T: DeserializeOwned>(browser: &Browser, statements: &str) -> T {
    value(browser, &format!("(() => {{ {statements} }})()"))
}

/// Starts the program afresh with [`SEED`], and runs it to a cycle with no regard for the time.
fn run_to(browser: &Browser, cycles: u64) {
    let script = format!(
        "freshSeed = () => {SEED};
         player.reset();
         player.setPaused(true);
         while (player.machine.cpu.cycles < {cycles}) player.machine.run({cycles});"
    );
    execute(browser, &script)
}

fn ram(browser: &Browser) -> Vec<i16> {
    value(browser, "[...player.machine.cpu.ram]")
}

#[track_caller]
fn assert_same_ram(page: &[i16], emulator: &[i16], what: &str) {
    assert_eq!(page.len(), emulator.len());
    let difference = (0..page.len()).find(|&at| page[at] != emulator[at]);
    assert_eq!(difference.map(|at| (at, page[at], emulator[at])), None, "{what}");
}

/// The screen words of what the canvas shows, with dark ink.
fn canvas(browser: &Browser) -> Vec<u16> {
    let pixels: String = execute(
        browser,
        "const context = new OffscreenCanvas(512, 256).getContext('2d');
         context.imageSmoothingEnabled = false;
         context.drawImage(one('#screen'), 0, 0, 512, 256);
         const greens = context.getImageData(0, 0, 512, 256).data.filter((_, at) => at % 4 === 1);
         return greens.map((green) => green < 128).join('');",
    );
    screen_of_pixels(pixels.bytes().map(|it| it == b'1'))
}

/// Where the middle of a pixel of the Hack screen is on the page.
fn point_of(browser: &Browser, [x, y]: [u16; 2]) -> [f64; 2] {
    let [left, top, width] = value::<[f64; 3]>(
        browser,
        "['left', 'top', 'width'].map((part) => box(one('#screen'))[part])",
    );
    [(left, x), (top, y)].map(|(edge, at)| edge + (f64::from(at) + 0.5) * width / 512.0)
}

/// The middle of an on-screen key that is in view.
#[track_caller]
fn key_point(browser: &Browser, key: &str) -> [f64; 2] {
    let script = format!(
        "const key = all('.key').find((it) => it.dataset.key === {key:?} && box(it).width > 0);
         const {{ x, y, width, height }} = box(key), middle = [x + width / 2, y + height / 2];
         return hit(key, ...middle) && middle;"
    );
    execute(browser, &script)
}

/// Taps the on-screen keys that have these names.
#[track_caller]
fn tap_keys(browser: &Browser, keys: &str) {
    for key in keys.split(' ') {
        browser.tap_at(key_point(browser, key));
    }
}

/// However long the host takes over `gesture`, the page's time stands still: the program does not
/// run, and no press becomes a long one.
fn in_an_instant(browser: &Browser, gesture: impl FnOnce()) {
    execute::<()>(
        browser,
        "player.input(() => {});
         player.cancelTick();
         const clock = performance.now.bind(performance), now = clock(), timeout = setTimeout;
         performance.now = () => now;
         window.setTimeout = () => timeout(() => {}, 1e9);
         window.goOn = () => {
           const lost = clock() - now;
           performance.now = () => clock() - lost;
           window.setTimeout = timeout;
           player.tickAtNextFrame();
         };",
    );
    gesture();
    browser.eval("goOn()");
}
