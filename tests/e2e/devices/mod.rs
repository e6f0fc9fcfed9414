//! The devices, through their drivers and the flags of a run.

mod disk;
mod drivers;
mod link;
mod printer;
mod replays;
#[cfg(all(feature = "window", target_os = "linux"))]
mod sound;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;

use crate::common::Scratch;

/// A program that prints each value that `body` gives to `say`. It has the variables `i`, `n` and `file`.
fn saying(body: &str) -> Scratch {
    let folder = Scratch::new();
    let body = body.replace("say(", "do Main.say(");
    let class = format!(
        "class Main {{
           static int i, n;
           static File file;
           function void main() {{ let i = 0; let n = 0; let file = null; {body} return; }}
           function void say(int value) {{ do Output.printInt(value); do Output.println(); return; }}
         }}"
    );
    folder.write("Main.jack", class);
    folder
}

/// What such a program says in a run with no other message.
#[track_caller]
fn said(folder: &Scratch, flags: &str) -> Vec<i16> {
    let outcome = folder.hack(&format!("run . --headless {flags}")).succeeds();
    assert_eq!(outcome.stderr, "");
    outcome.stdout.lines().map(|line| line.parse().unwrap()).collect()
}

/// The first of the samples that are not silence, how many follow, and how often they cross zero upward.
fn measure_sound(samples: &[i16]) -> (usize, usize, usize) {
    let first = samples.iter().position(|&it| it != 0).unwrap();
    let last = samples.iter().rposition(|&it| it != 0).unwrap();
    (first, last - first, samples.windows(2).filter(|it| it[0] <= 0 && it[1] > 0).count())
}
