//! The link, between real processes on loopback.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

use super::{said, saying};
use crate::common::{Background, Scratch, eventually};

const GREETING: &[u8] = b"HACKLINK\0\x01";

/// Says 1 when the link is up, and 2 when it is down again. It takes no word.
const WATCHER: &str = "while (~Link.isUp()) {} say(1); while (Link.isUp()) {} say(2);";
/// Sends back each word plus one, and then says how many there were.
const ECHO: &str = "while (~Link.isUp()) {}
    while (Link.isUp()) { if (Link.hasWord()) { do Link.send(Link.receive() + 1); let n = n + 1; } }
    say(n);";

struct Side {
    folder: Scratch,
    process: Background,
}

impl Side {
    fn start(body: &str, flags: &str) -> Side {
        let folder = saying(body);
        let mut command = folder.command(&format!("run . --headless {flags}"));
        Side { process: Background(command.stdin(Stdio::null()).spawn().unwrap()), folder }
    }

    fn listening(body: &str, flags: &str) -> (Side, u16) {
        let side = Side::start(body, &format!("--listen 0 {flags}"));
        let port = side.folder.listening_port();
        (side, port)
    }

    #[track_caller]
    fn comes_to_write(&self, stream: &str, text: &str) {
        eventually(text, || self.folder.read(stream).contains(text).then_some(()));
    }

    #[track_caller]
    fn ends_with(&mut self, stdout: &str, note: &str) {
        let (status, stderr) = (self.process.status(), self.folder.read("stderr"));
        assert_eq!((status, &self.folder.read("stdout")[..]), (Some(0), stdout), "{stderr}");
        assert!(stderr.contains(note), "no {note:?} in:\n{stderr}");
    }
}

fn call(port: u16, bytes: &[u8]) -> TcpStream {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.write_all(bytes).unwrap();
    stream
}

#[test]
fn with_no_partner_the_link_is_down_and_nothing_waits() {
    let folder =
        saying("say(Link.isUp()); say(Link.send(5)); say(Link.hasWord()); say(Link.receive());");
    for flags in ["", "--no-devices", "--no-devices --listen 0", "--vm", "-O0"] {
        assert_eq!(said(&folder, flags), [0; 4]);
    }
}

#[test]
fn words_cross_in_order_on_every_engine_and_each_side_replays_alone() {
    let pinger = "while (i < 300) {
            do Link.send(i * 431);
            if (Link.receive() = ((i * 431) + 1)) { let n = n + 1; }
            let i = i + 1;
        }
        say(n);";
    for engine in ["", "--no-jit -O0", "--vm"] {
        let flags = format!("{engine} --record run.keys --dump 0:4000");
        let (mut echo, port) = Side::listening(ECHO, &flags);
        let mut ping = Side::start(pinger, &format!("--connect {port} {flags}"));
        for side in [&mut ping, &mut echo] {
            assert_eq!(side.process.status(), Some(0));
            let live = side.folder.read("stdout");
            assert!(live.starts_with("300\n0 "), "{engine}");
            let line =
                format!("run . --headless {engine} --replay run.keys --dump 0:4000 --listen 0");
            assert!(side.folder.hack(&line).succeeds().says("needs no partner").stdout == live);
        }
    }
}

#[test]
fn more_words_than_there_is_room_for_outlive_their_sender() {
    let sender = "while (n < 4) { do Link.send(i); let i = i + 1; if (i = 0) { let n = n + 1; } }";
    let reader = "while (~Link.isUp()) {}
        while (Link.isUp()) {
            if (Link.hasWord()) {
                if (~(Link.receive() = i)) { say(-1); }
                let i = i + 1;
                if (i = 0) { let n = n + 1; }
            }
        }
        say(n); say(i);";
    let (mut sender, port) = Side::listening(sender, "");
    Side::start(reader, &format!("--connect localhost:{port}")).ends_with("4\n0\n", "has quit");
    sender.ends_with("", "the link is up");
}

#[test]
fn a_partner_that_starts_late_is_waited_for() {
    let waits = "do Output.printInt(0); do Output.println();
        while (~Link.hasWord()) { let n = Keyboard.keyPressed(); } say(Link.receive());";
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let mut early = Side::start(waits, &format!("--connect {port} --cycles 10,000,000,000"));
    early.comes_to_write("stdout", "0\n");
    // A call that is dropped, as by a tunnel with nothing behind it, is made again.
    let mut greeting = [0; GREETING.len()];
    listener.accept().unwrap().0.read_exact(&mut greeting).unwrap();
    assert_eq!(greeting, GREETING);
    drop(listener);
    Side::start("do Link.send(7);", &format!("--listen {port}")).ends_with("", "");
    early.ends_with("0\n7\n", "the link is up");

    let (mut early, port) = Side::listening(waits, "");
    early.comes_to_write("stdout", "0\n");
    Side::start("do Link.send(8);", &format!("--connect {port}")).ends_with("", "");
    early.ends_with("0\n8\n", "waiting for a partner on 127.0.0.1:");
}

/// A lower bound on the time, which no load on the host can break.
#[test]
fn a_headless_wait_keeps_to_the_clock_even_if_it_sleeps_between_looks() {
    let start = std::time::Instant::now();
    let body = "while (~Link.isUp() & (Clock.seconds() < 2)) { do Sys.wait(500); } say(1);";
    Side::listening(body, "").0.ends_with("1\n", "");
    assert!(start.elapsed().as_millis() > 1800);
}

#[test]
fn strangers_keep_no_partner_out_and_there_is_only_one() {
    let (mut side, port) = Side::listening(WATCHER, "");
    let _silent = Vec::from_iter((0..40).map(|_| call(port, b"HACK")));
    let _browser = call(port, b"GET / HTTP/1.1\r\n\r\n");
    side.comes_to_write("stderr", "turned away: the partner does not speak the link's protocol");
    let mut answer = Vec::new();
    call(port, b"HACKLINK\0\x02").read_to_end(&mut answer).unwrap();
    assert_eq!(answer, GREETING);
    side.comes_to_write("stderr", "version 2 of the link's protocol, and this `hack` version 1");
    assert_eq!(side.folder.read("stdout"), "");

    let partner = call(port, GREETING);
    side.comes_to_write("stdout", "1\n");
    assert!(TcpStream::connect(("127.0.0.1", port)).is_err());
    drop(partner);
    side.ends_with("1\n2\n", "the link is down: the partner has quit");
}

#[test]
fn a_callee_that_is_no_partner_leaves_the_link_down() {
    for (answer, note) in
        [(&b"SSH-2.0\r\n"[..], "does not speak"), (b"HACKLINK\0\x09", "version 9")]
    {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let flags = format!("--connect {}", listener.local_addr().unwrap());
        let mut side = Side::start("say(Link.receive()); say(Link.isUp());", &flags);
        let (mut stream, _) = listener.accept().unwrap();
        stream.write_all(answer).unwrap();
        side.ends_with("0\n0\n", note);
    }
}

#[test]
fn a_partner_that_floods_or_sends_rubbish_is_dropped() {
    let cases: [(&[u8], _); 4] = [
        (b"W\0\x01", "more than there is room for"),
        (b"T\0\0", "more than there is room for"),
        (b"T\x01\0", "does not speak"),
        (b"\xFF\x00rubbish", "does not speak"),
    ];
    for (frame, note) in cases {
        let (mut side, port) = Side::listening(WATCHER, "");
        let (mut stream, bytes) = (call(port, GREETING), frame.repeat(1000));
        while stream.write_all(&bytes).is_ok() {}
        side.ends_with("1\n2\n", note);
    }
}

/// The cases run together, since each takes the link's ten seconds.
#[test]
fn a_stalled_partner_is_dropped_and_a_slow_one_is_not() {
    let slow = "while (~Link.isUp()) {} say(1); let n = Keyboard.readInt(\"\"); do Link.send(n);";
    let folder = saying(slow);
    let process = folder.command("run . --headless --listen 0").stdin(Stdio::piped()).spawn();
    let mut slow = Side { process: Background(process.unwrap()), folder };
    let flags = format!("--connect {}", slow.folder.listening_port());
    let mut patient = Side::start("say(Link.receive());", &flags);
    slow.comes_to_write("stdout", "1\n");

    let (mut forsaken, port) = Side::listening(WATCHER, "");
    let _silent = call(port, &[GREETING, b"W\0"].concat());
    let (mut deaf, port) = Side::listening(WATCHER, "");
    let talker = "while (Link.send(1)) { let n = n + 1; } say(n - 1); say(Link.isUp());";
    Side::start(talker, &format!("--connect {port}")).ends_with("32767\n0\n", "has taken no word");
    deaf.ends_with("1\n2\n", "has quit");
    forsaken.ends_with("1\n2\n", "has been silent for 10 seconds");

    slow.process.0.stdin.take().unwrap().write_all(b"42\n").unwrap();
    patient.ends_with("42\n", "");
}

#[test]
fn a_loop_that_waits_on_a_link_that_is_down_ends_the_run() {
    let waits = "while (~Link.hasWord()) {}";
    let (mut side, port) = Side::listening(waits, "");
    drop(call(port, GREETING));
    assert_eq!(side.process.status(), Some(1));
    side.comes_to_write("stderr", "the program is waiting on a link that is down");
    for command in ["run .", "run . --vm", "run . --keys 0:5", "profile ."] {
        saying(waits).hack(&format!("{command} --headless")).exits(1).says("a link that is down");
    }
    saying(waits).hack("run . --headless --cycles 1000000000").succeeds();
    let either = saying("while (~(Link.isUp() | (Keyboard.keyPressed() > 0))) {}");
    either.hack("run . --headless").exits(1).says("a key that cannot come");
    assert_eq!(said(&saying("while (~Link.isUp() & (Clock.seconds() < 2)) {} say(1);"), ""), [1]);
}

#[test]
fn a_wrong_address_is_refused() {
    let folder = saying("");
    for flags in ["--listen http", "--listen 70000", "--connect 0", "--listen 1 --connect 2"] {
        folder.hack(&format!("run . --headless {flags}")).exits(2);
    }
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let place = taken.local_addr().unwrap();
    let outcome = folder.hack(&format!("run . --headless --listen {}", place.port()));
    outcome.exits(1).says(&format!("cannot listen on {place}"));
}
