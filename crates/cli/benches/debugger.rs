//! `hack debug` on a raid in Hackenstein: its speed with breakpoints set, and then, after a billion
//! steps, the time of a step back and the peak memory.
//!
//! The clock is 1 kHz, so that every step is work and none is a wait.

mod peak;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread;
use std::time::Instant;

const STEPS: u64 = 1_000_000_000;
/// Starts a raid, and turns on the spot. The game reads the keyboard once a frame.
const RUN: &str = "jack-src/hackenstein --headless --quiet --clock 1kHz --no-devices \
                   --keys 0:5,82:1,49:1,0:1,132:1000000";
/// One that is never reached, a condition that is tried in every frame, and a watch.
const POINTS: [&str; 3] =
    ["break Sounds.fanfare", "break Keys.read if held = 1", "watch Raider.x if 0"];
const BACK: [&str; 3] = ["reverse-stepi", "reverse-step", "reverse-next"];
const TRIES: usize = 50;

fn hack(command: &str, flags: &str) -> Command {
    let mut hack = Command::new(env!("CARGO_BIN_EXE_hack"));
    hack.current_dir(env!("CARGO_MANIFEST_DIR")).arg(command).args(RUN.split_whitespace());
    hack.args(flags.split_whitespace()).args(["--cycles", &STEPS.to_string()]);
    hack
}

struct Debugger {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Debugger {
    /// The answer, and the seconds that it took.
    fn ask(&mut self, command: &str) -> (String, f64) {
        const MARK: &str = "12345 = 12345\n";
        let (start, mut answer) = (Instant::now(), String::new());
        writeln!(self.child.stdin.as_mut().unwrap(), "{command}\nprint 12345").unwrap();
        while !answer.ends_with(MARK) {
            assert!(self.answers.read_line(&mut answer).unwrap() > 0, "{command}: {answer}");
        }
        (answer, start.elapsed().as_secs_f64())
    }

    /// The slowest of some steps back, in milliseconds. Each starts from a line of its own.
    fn slowest(&mut self, command: &str) -> f64 {
        let once = |_| {
            self.ask("reverse-step 7");
            let seconds = self.ask(command).1;
            self.ask("step 3");
            1000.0 * seconds
        };
        (0..TRIES).map(once).fold(0.0, f64::max)
    }
}

fn frames() -> u64 {
    let record = hack("run", "--vm --record -").output().unwrap().stdout;
    let text = String::from_utf8(record).unwrap();
    text.trim_end().rsplit(':').next().unwrap().parse().unwrap()
}

fn measure(name: &str, flags: &str, frames: u64) {
    let start = Instant::now();
    assert!(hack("run", &format!("--vm {flags}")).status().unwrap().success());
    let plain = start.elapsed().as_secs_f64();

    let start = Instant::now();
    let mut child =
        hack("debug", flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut debugger = Debugger { answers: BufReader::new(child.stdout.take().unwrap()), child };
    for point in POINTS {
        assert!(debugger.ask(point).0.contains("point "), "{point}");
    }
    assert!(debugger.ask("continue").0.contains(&format!("after {STEPS} steps")));
    let seconds = start.elapsed().as_secs_f64();
    println!("{name}");
    println!("  with breakpoints: {:.2} times the speed of `hack run --vm`", plain / seconds);
    println!("  {:.0} frames a second, unthrottled", frames as f64 / seconds);
    for command in BACK {
        println!("  {command}: {:.1} ms at most", debugger.slowest(command));
    }
    let whole = debugger.ask("reverse-continue").1;
    println!("  reverse-continue to the start: {:.2} times the way there", whole / seconds);

    let stdin = debugger.child.stdin.take();
    thread::spawn(move || {
        // The peak is read while the process is still there.
        thread::sleep(std::time::Duration::from_millis(50));
        drop(stdin);
    });
    println!("  peak memory: {:.0} MB", peak::wait(&mut debugger.child).1);
}

fn main() {
    let frames = frames();
    println!("{frames} frames in {STEPS} steps");
    measure("hack debug", "", frames);
    measure("hack debug --check", "--check", frames);
}
