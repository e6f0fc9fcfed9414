//! The window beside the prompt.

use std::io::Write;
use std::process::Stdio;

use crate::common::{Scratch, eventually, screen_of_png};
use crate::display::Display;

#[test]
#[ignore = "needs a display"]
fn the_window_takes_keys_goes_back_and_tells_what_drew_a_pixel() {
    let folder = Scratch::with_main(
        "do Screen.drawRectangle(100, 100, 300, 200);
        while (~(Keyboard.keyPressed() = 81)) {}
        do Screen.drawCircle(400, 60, 40);",
    );
    let screen = |keys: &str| {
        folder
            .hack(&format!("run . --headless --keys {keys} --screenshot expected.png"))
            .succeeds();
        screen_of_png(&folder.path("expected.png"))
    };
    let (waiting, last, display) = (screen("0:1"), screen("q:1"), Display::new());
    let mut window = display.open(folder.command("debug .").stdin(Stdio::piped()));
    let mut stdin = window.process.0.stdin.take().unwrap();
    let comes_to_print =
        |text: &str| eventually(text, || folder.read("stdout").contains(text).then_some(()));
    window.comes_to_say("at the start");
    writeln!(stdin, "continue").unwrap();
    window.comes_to_show(&waiting);
    window.press("ctrl+p");
    window.comes_to_say("stopped at Main.jack:4");
    window.press("ctrl+p");
    window.comes_to_say("Hz");
    window.press("q");
    window.comes_to_show(&last);
    comes_to_print("has halted");
    window.click([400, 60], 1, 1);
    comes_to_print("by Main.main() at Main.jack:5, through Screen.drawCircle");
    writeln!(stdin, "reverse-step 2").unwrap();
    window.comes_to_show(&waiting);
    writeln!(stdin, "reverse-continue").unwrap();
    window.comes_to_show(&[0; 8192]);
    writeln!(stdin, "continue").unwrap();
    window.comes_to_show(&last);
    drop(stdin);
    assert_eq!(window.process.status(), Some(0));
}
