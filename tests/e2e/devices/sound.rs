//! What a sound server hears from a real window.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use super::{measure_sound, saying};
use crate::common::{Background, Scratch, eventually};
use crate::display::Display;

/// A server of the test's own, with a recorder on its card.
struct Server<'a> {
    folder: &'a Scratch,
    address: String,
    _processes: [Background; 2],
}

impl<'a> Server<'a> {
    fn new(folder: &'a Scratch) -> Self {
        let socket = folder.path("socket");
        let address = format!("unix:{}", socket.display());
        let start = |command: &mut Command| {
            command
                .env("PULSE_SERVER", &address)
                .env("HOME", folder.path(""))
                .stderr(Stdio::null());
            Background(command.env("XDG_RUNTIME_DIR", folder.path("")).spawn().unwrap())
        };
        let modules = [
            format!(
                "--load=module-native-protocol-unix auth-anonymous=1 socket={}",
                socket.display()
            ),
            "--load=module-null-sink sink_name=card rate=48000 channels=1 norewinds=1".to_owned(),
        ];
        let server =
            start(Command::new("pulseaudio").args(["-n", "--exit-idle-time=-1"]).args(modules));
        eventually("the server", || socket.exists().then_some(()));
        let flags = ["--device=card.monitor", "--rate=48000", "--channels=1", "--latency-msec=20"];
        let ear = start(
            Command::new("parec").args(flags).stdout(File::create(folder.path("heard")).unwrap()),
        );
        Self { folder, address, _processes: [ear, server] }
    }

    fn heard(&self) -> Vec<i16> {
        let bytes = fs::read(self.folder.path("heard")).unwrap();
        Vec::from_iter(bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)))
    }

    fn listen_for(&self, samples: usize) {
        let end = self.heard().len() + samples;
        eventually("more sound", || (self.heard().len() > end).then_some(()));
    }
}

#[test]
#[ignore = "needs a display and PulseAudio"]
fn a_tone_reaches_the_sound_server_unless_it_is_muted() {
    let folder = saying("do Speaker.tone(1000, 500);");
    let (display, server) = (Display::new(), Server::new(&folder));
    let heard = || server.heard();
    for flags in ["--mute", ""] {
        let window = display
            .open(folder.command(&format!("run . {flags}")).env("PULSE_SERVER", &server.address));
        window.comes_to_say("halted");
        server.listen_for(48_000);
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

#[test]
#[ignore = "needs a display and PulseAudio"]
fn sound_comes_back_after_the_process_is_stopped_and_continued() {
    let folder = saying("while (true) { do Speaker.tone(1000, 100); do Sys.wait(200); }");
    let (display, server) = (Display::new(), Server::new(&folder));
    let window = display.open(folder.command("run .").env("PULSE_SERVER", &server.address));
    let sounds_after = |start| server.heard().iter().skip(start).any(|&it| it != 0).then_some(());
    eventually("a tone", || sounds_after(0));
    // Only a stop that interrupts the stream's wait breaks it, so there are several.
    for signal in ["STOP", "CONT"].repeat(5) {
        window.process.send(signal);
        server.listen_for(4_800);
    }
    let a_second_later = server.heard().len() + 48_000;
    eventually("another tone", || sounds_after(a_second_later));
}
