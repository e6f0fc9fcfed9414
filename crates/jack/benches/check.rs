//! The time and memory of checking 10,000 lines of Jack, and ten times as many.
//!
//! Each measurement is a process of its own, so that its peak memory (on Linux) is its own.

use std::process::Command;
use std::time::Instant;

use hack_jack::{Input, Origin, compile};
use hack_source::Sources;

const LINES: usize = 10_000;
const RUNS: usize = 7;
const SHAPES: [&str; 4] = ["classes of 500 lines", "one class", "one table", "all mistakes"];

/// Twenty lines of ordinary code, with `#` for its number.
const METHOD: &str = r#"
    /** Moves the sprite one step, and says whether it is still on the screen. */
    method boolean advance#(Array speeds, int limit) {
        var int index, total;
        let index = 0;
        while (index < limit) {
            // The last speed counts twice.
            if ((speeds[index] > 0) & (~(index = limit))) {
                let total = total + (speeds[index] * 3);
            } else {
                let speeds[index] = -speeds[index];
            }
            let index = index + 1;
        }
        let x = x + (total / 16);
        do Screen.drawRectangle(x, y, x + 15, y + 15);
        do Output.printString("moved");
        return (x < 496) | advance#(speeds, limit - 1);
    }
"#;

fn class(name: &str, members: impl Iterator<Item = String>) -> (String, String) {
    (
        format!("{name}.jack"),
        format!("class {name} {{\n    field int x, y;\n{}}}\n", members.collect::<String>()),
    )
}

fn files(shape: usize, lines: usize) -> Vec<(String, String)> {
    let methods =
        |lines: usize| (0..lines / 20).map(|number| METHOD.replace('#', &number.to_string()));
    let function = |statement: fn(usize) -> String| {
        let body: String = (0..lines).map(statement).collect();
        vec![class(
            "Main",
            [format!("function void fill(Array table) {{\n{body}return;\n}}\n")].into_iter(),
        )]
    };
    match shape {
        0 => {
            (0..lines / 500).map(|number| class(&format!("Sprite{number}"), methods(500))).collect()
        }
        1 => vec![class("Main", methods(lines))],
        2 => function(|line| {
            format!("        let table[{}] = -{};\n", line % 9000, line * 37 % 30_000)
        }),
        _ => function(|line| format!("        let table{line} = 1 +\n")),
    }
}

fn peak_kilobytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

/// Prints the best time in milliseconds, and the first run's memory in megabytes.
fn measure(shape: usize, lines: usize) {
    let mut sources = Sources::default();
    let add = |(name, text)| Input { file: sources.add(name, text), origin: Origin::User };
    let inputs: Vec<Input> = files(shape, lines).into_iter().map(add).collect();
    let run = || {
        let start = Instant::now();
        let (modules, _) = compile(&sources, &inputs, &[]);
        assert_eq!(modules.is_empty(), SHAPES[shape] == "all mistakes");
        start.elapsed().as_secs_f64() * 1000.0
    };
    let (before, first, after) = (peak_kilobytes(), run(), peak_kilobytes());
    let memory = after.zip(before).map_or(f64::NAN, |(after, before)| (after - before) / 1024.0);
    println!("{} {memory}", (1..RUNS).map(|_| run()).fold(first, f64::min));
}

fn measured(shape: usize, lines: usize) -> [f64; 2] {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.args([shape, lines].map(|number| number.to_string())).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let (time, memory) = text.trim().split_once(' ').unwrap();
    [time, memory].map(|figure| figure.parse().unwrap())
}

fn main() {
    let numbers: Vec<usize> = std::env::args().filter_map(|word| word.parse().ok()).collect();
    if let [shape, lines] = numbers[..] {
        return measure(shape, lines);
    }
    println!("{:22}{:>20}{:>20}{:>20}", "", "10,000 lines", "100,000 lines", "growth");
    for (shape, name) in SHAPES.iter().enumerate() {
        let ([time, memory], [long_time, long_memory]) =
            (measured(shape, LINES), measured(shape, 10 * LINES));
        println!(
            "{name:22}{time:8.1} ms{memory:6.1} MB{long_time:8.1} ms{long_memory:6.1} MB{:10.1}x{:8.1}x",
            long_time / time,
            long_memory / memory
        );
    }
}
