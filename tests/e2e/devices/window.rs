//! The mouse, the colours, the clock and the sound of a real window.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use super::{measure_sound, saying};
use crate::common::{Background, eventually};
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

#[test]
#[ignore = "needs a display and PulseAudio"]
fn a_tone_reaches_the_sound_server_unless_it_is_muted() {
    let folder = saying("do Speaker.tone(1000, 500);");
    let (display, socket) = (Display::new(), folder.path("socket"));
    let server = format!("unix:{}", socket.display());
    let with_server = |command: &mut Command| {
        command.env("PULSE_SERVER", &server).env("HOME", folder.path("")).stderr(Stdio::null());
        Background(command.env("XDG_RUNTIME_DIR", folder.path("")).spawn().unwrap())
    };
    let modules = [
        format!("--load=module-native-protocol-unix auth-anonymous=1 socket={}", socket.display()),
        "--load=module-null-sink sink_name=card rate=48000 channels=1 norewinds=1".to_owned(),
    ];
    let _server =
        with_server(Command::new("pulseaudio").args(["-n", "--exit-idle-time=-1"]).args(modules));
    eventually("the server", || socket.exists().then_some(()));
    let flags = ["--device=card.monitor", "--rate=48000", "--channels=1", "--latency-msec=20"];
    let _ear = with_server(
        Command::new("parec").args(flags).stdout(File::create(folder.path("heard")).unwrap()),
    );
    let heard = || {
        let bytes = fs::read(folder.path("heard")).unwrap();
        Vec::from_iter(bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)))
    };
    for flags in ["--mute", ""] {
        let window =
            display.open(folder.command(&format!("run . {flags}")).env("PULSE_SERVER", &server));
        window.comes_to_say("halted");
        let before = heard().len();
        eventually("a second of sound", || (heard().len() > before + 48_000).then_some(()));
        if flags.is_empty() {
            let is_over =
                |it: &Vec<i16>| it.iter().any(|&it| it != 0) && it.ends_with(&[0; 24_000]);
            let mut tone = eventually("the tone", || Some(heard()).filter(is_over));
            // A busy host leaves gaps in the tone, and the end of one would count as a cycle.
            tone.retain(|&it| it != 0);
            tone.insert(0, 0);
            let (_, _, cycles) = measure_sound(&tone);
            assert!((250..=500).contains(&cycles), "{cycles}");
        } else {
            assert!(heard().iter().all(|&it| it == 0));
        }
    }
}
