//! The peak memory of `hack profile` with every report, in a short run and one ten times as long.

mod peak;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{fs, thread};

const CYCLES: [u64; 2] = [100_000_000, 1_000_000_000];
const FLAGS: &str = "profile . --headless --quiet --json --html page.html --folded stacks.txt";

/// A class whose `main` does `turn` for ever. `n` counts the turns.
fn program(turn: &str, functions: &str) -> String {
    format!(
        "class Main {{
            static int n;
            function void main() {{ while (true) {{ let n = n + 1; {turn} }} return; }}
            function void spin(int turns) {{
                while (turns > 0) {{ do Memory.poke(16384, turns); let turns = turns - 1; }}
                return;
            }}
            {functions}
        }}"
    )
}

/// 64 functions, each of which calls one that chance chooses, until `depth` is used up.
fn tangle() -> String {
    let function = |at: usize| {
        let [left, right] = [2 * at % 64, (2 * at + 1) % 64];
        format!(
            "function void f{at}(int depth) {{
                if (depth = 0) {{ return; }}
                let n = (n * 25173) + 13849;
                if (n < 0) {{ do Main.f{left}(depth - 1); }} else {{ do Main.f{right}(depth - 1); }}
                return;
            }}\n"
        )
    };
    (0..64).map(function).collect()
}

fn shapes() -> [(&'static str, String); 5] {
    let frame = |work: &str| format!("do Main.spin(Keyboard.keyPressed() + ({work}));");
    [
        ("short frames", program(&frame("n & 7"), "")),
        ("ever longer frames", program(&frame("n & 32767"), "")),
        ("many stacks", program(&format!("do Main.f0(12); {}", frame("1")), &tangle())),
        ("deep recursion", program(&format!("do Main.f0(400); {}", frame("1")), &tangle())),
        ("endless typing", program("do Keyboard.readChar();", "")),
    ]
}

/// The peak in megabytes, and millions of cycles a second.
fn measure(folder: &Path, cycles: u64) -> (f64, f64) {
    let start = Instant::now();
    let mut command = Command::new(env!("CARGO_BIN_EXE_hack"));
    command.current_dir(folder).args(FLAGS.split(' ')).args(["--cycles", &cycles.to_string()]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    thread::spawn(move || while stdin.write_all(b"the quick brown fox\n").is_ok() {});
    let (status, peak) = peak::wait(&mut child);
    assert!(status.success());
    (peak, cycles as f64 / start.elapsed().as_secs_f64() / 1e6)
}

fn main() {
    println!("{:20}{:>14}{:>16}{:>9}{:>10}", "", "100M cycles", "1,000M cycles", "growth", "speed");
    for (name, text) in shapes() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("Main.jack"), text).unwrap();
        let [(short, _), (long, rate)] = CYCLES.map(|cycles| measure(folder.path(), cycles));
        println!("{name:20}{short:11.1} MB{long:13.1} MB{:8.2}x{rate:6.0} M/s", long / short);
    }
}
