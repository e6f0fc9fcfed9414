//! `hack lsp` while a statement is typed and erased, a key at a time, with the ROM figures wanted:
//! how long each answer takes, and the memory over 10,000 edits. It reads `/proc`.

#[path = "../../../tests/common/mod.rs"]
mod common;
#[path = "../../../tests/e2e/lsp/editor.rs"]
mod editor;
mod sprites;

use std::fs;
use std::thread;
use std::time::{Duration, Instant};

use common::{Scratch, main_class, repository};
use editor::Editor;
use sprites::{numbered, sprite};

const LINES: usize = 10_000;
const TIMED_EDITS: usize = 500;
const ALL_EDITS: usize = 10_000;
const TYPED: &str = "if (x > 1) { do Screen.drawPixel(x, 2); } ";

fn sprites(classes: usize) -> Scratch {
    let folder = Scratch::new();
    (0..classes)
        .map(|n| sprite(n, LINES / classes))
        .for_each(|(name, text)| _ = folder.write(name, text));
    let declarations = numbered(classes, "var Sprite# s#;");
    let calls = |class| numbered(LINES / classes / 20, &format!("do s{class}.advance#(null, 3);"));
    folder.write(
        "Main.jack",
        main_class(&(declarations + &(0..classes).map(calls).collect::<String>())),
    );
    folder
}

struct Typist {
    editor: Editor,
    file: &'static str,
    start: usize,
    keys: usize,
}

impl Typist {
    /// Types before a `let` in the middle of `file`.
    fn new(folder: Scratch, file: &'static str) -> Self {
        let mut editor = Editor::in_folder(folder, "utf-16");
        editor.open(file);
        editor.about("codeLens", file);
        let text = editor.text(file);
        let start = text.len() / 2 + text[text.len() / 2..].find("let ").unwrap();
        Self { editor, file, start, keys: 0 }
    }

    /// The milliseconds from a key to the file's diagnostics. The cursor is then where it gives.
    fn press(&mut self) -> (f64, usize) {
        let (turn, length) = (self.keys % (2 * TYPED.len()), TYPED.len());
        let (at, erased, new) = match turn.checked_sub(length) {
            None => (self.start + turn, 0, &TYPED[turn..=turn]),
            Some(gone) => (self.start + length - gone - 1, 1, ""),
        };
        self.keys += 1;
        let start = Instant::now();
        self.editor.splice(self.file, at..at + erased, new);
        while self.editor.receive()["params"]["version"] != self.keys {}
        (1000.0 * start.elapsed().as_secs_f64(), at + new.len())
    }

    fn megabytes(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.editor.server.0.id()));
        let status = status.unwrap_or_default();
        let kilobytes = status.split_whitespace().skip_while(|&word| word != "VmRSS:").nth(1);
        kilobytes.map_or(f64::NAN, |it| it.parse::<f64>().unwrap() / 1024.0)
    }
}

/// Prints the spread, and gives the median.
fn report(what: &str, mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    let [median, high, most] =
        [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    println!("  {what:34}{median:7.1}{high:7.1}{most:7.1}");
    median
}

fn measure(name: &str, folder: Scratch, file: &'static str) -> Typist {
    println!("{name:36} median    99%   most (ms)");
    let check = |_| {
        let start = Instant::now();
        folder.hack("check .").succeeds();
        1000.0 * start.elapsed().as_secs_f64()
    };
    let cold = report("hack check", (0..20).map(check).collect());
    let mut typist = Typist::new(folder, file);
    let warm =
        report("an edit, to its diagnostics", (0..TIMED_EDITS).map(|_| typist.press().0).collect());
    for method in ["completion", "hover", "semanticTokens/full"] {
        let once = |_| {
            let cursor = typist.press().1;
            let (place, start) = (typist.editor.place(file, cursor), Instant::now());
            typist.editor.ask(&format!("textDocument/{method}"), place);
            1000.0 * start.elapsed().as_secs_f64()
        };
        report(&format!("then {method}"), (0..2 * TYPED.len()).map(once).collect());
    }
    // After a pause a build is under way, which the next key cancels.
    let interrupt = |_| {
        while !typist.keys.is_multiple_of(2 * TYPED.len()) {
            typist.press();
        }
        thread::sleep(Duration::from_millis(400));
        typist.press().0
    };
    report("an edit during a ROM build", (0..10).map(interrupt).collect());
    println!("  an edit takes {:.2} of the time of hack check", warm / cold);
    typist
}

fn main() {
    measure("Hackenstein", Scratch::copy_of(&repository("jack-src/hackenstein")), "Sentry.jack");
    measure("10,000 lines in one class", sprites(1), "Sprite0.jack");
    let mut typist = measure("10,000 lines in 20 classes", sprites(20), "Sprite7.jack");
    let (first, start) = (typist.megabytes(), typist.keys);
    for quarter in 1..=4 {
        while typist.keys < start + quarter * ALL_EDITS / 4 {
            // Every thousand edits, a build runs to its end.
            if typist.keys.is_multiple_of(24 * TYPED.len()) {
                typist.editor.about("codeLens", typist.file);
            }
            typist.press();
        }
        let now = typist.megabytes();
        println!(
            "  after {} more edits: {now:.0} MB, {:.2} times as much",
            typist.keys - start,
            now / first
        );
    }
}
