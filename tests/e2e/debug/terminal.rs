//! The prompt at a terminal.

use std::fs::File;
use std::io::Write;
use std::process::{Command, Stdio};

use super::{PROMPT, bounce};
use crate::common::{Background, HACK, eventually};

#[test]
#[ignore = "needs util-linux's `script`"]
fn the_prompt_completes_remembers_and_repeats() {
    let folder = bounce();
    let mut script = Command::new("script");
    script
        .args(["-qec", "\"$HACK\" debug . --headless", "/dev/null"])
        .current_dir(folder.path("."));
    script
        .env("HACK", HACK)
        .env("TERM", "xterm")
        .stdout(File::create(folder.path("shown")).unwrap());
    let mut process = Background(script.stdin(Stdio::piped()).spawn().unwrap());
    let mut keyboard = process.0.stdin.take().unwrap();
    let mut seen = 0;
    let mut exchange = |keys: &str, answer: &str| {
        keyboard.write_all(keys.as_bytes()).unwrap();
        seen = eventually(answer, || {
            let shown = folder.read("shown");
            shown[seen..].split_once(answer)?.1.contains(PROMPT).then_some(shown.len())
        });
    };
    exchange("", "`help`");
    exchange("brea\t Ball.mo\t\r", "Breakpoint 1 at Ball.jack:15");
    exchange("continue\r", "do draw(false)");
    exchange("print this.d\tx\r", "this.dx = 3");
    exchange("half a li\x03", "half a li");
    exchange("next\r", "let x = x + dx");
    exchange("\r", "let y = y + dy");
    exchange("\x1b[A\x1b[A\r", "this.dx = 3");
    keyboard.write_all(b"\x04").unwrap();
    assert_eq!(process.status(), Some(0));
}
