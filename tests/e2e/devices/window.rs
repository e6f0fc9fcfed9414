//! The mouse, the colours and the clock of a real window.

use super::saying;
use crate::common::eventually;
use crate::display::{Display, GPU};

#[test]
#[ignore = "needs a display"]
fn clicks_are_queued_with_their_places_and_the_colours_show() {
    let folder = saying("do Screen.drawPixel(9, 9); do Palette.set(2345, 1234);
        while (Keyboard.keyPressed() = 0) {}
        say(Mouse.x()); say(Mouse.y()); say(Mouse.buttons()); let i = Mouse.nextClick();
        while (i > 0) { say(i); say(Mouse.clickX()); say(Mouse.clickY()); let i = Mouse.nextClick(); }");
    let display = Display::new();
    for environment in [&GPU[..], &[]] {
        let window = display.open(folder.command("run .").envs(environment.to_vec()));
        eventually("the ink", || (window.colour([9, 9]) == [0x99, 0x22, 0x99]).then_some(()));
        assert_eq!(window.colour([10, 9]), [0x44, 0xDD, 0x22]);
        window.click([20, 30], 1, 2);
        window.click([511, 255], 3, 1);
        display.xdotool(&["mousemove", "--window", &window.id, "201", "101", "mousedown", "1"]);
        window.press("space");
        window.comes_to_say("halted");
        display.xdotool(&["mouseup", "1"]);
        assert_eq!(window.close(), Some(0));
        let expected = "100 50 1 1 20 30 3 20 30 2 511 255 1 100 50 ";
        assert_eq!(folder.read("stdout").replace('\n', " "), expected);
    }
}

#[test]
#[ignore = "needs a display"]
fn the_clock_goes_on_while_a_program_waits_for_a_key_and_no_sound_card_is_no_news() {
    let folder = saying(
        "while (Keyboard.keyPressed() = 0) {} do Speaker.tone(440, 99); say(Clock.millis());",
    );
    let display = Display::new();
    let window = display.open(folder.command("run .").env("PULSE_SERVER", "unix:/nonexistent"));
    window.comes_to_say("MHz");
    window.press("space");
    window.comes_to_say("halted");
    assert_eq!(window.close(), Some(0));
    assert!(folder.read("stdout").trim().parse::<u16>().unwrap() > 100);
    assert_eq!(folder.read("stderr"), "");
}
