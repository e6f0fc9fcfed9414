//! How the optimiser's time and memory grow from 2,500 statements to 10,000.
//!
//! Each measurement is a process of its own, so that its peak memory (on Linux) is its own.

use std::process::Command;
use std::time::Instant;

use hack_jack::{Input, Origin};
use hack_opt::{Goal, Options};
use hack_source::Sources;
use hack_vm::Program;

const STATEMENTS: [usize; 2] = [2500, 10_000];

/// A name, how many statements a piece has, and the piece. `#` is its number,
/// and `X`, `Y` and `Z` are three of 38 locals.
const SHAPES: [(&str, usize, &str); 6] = [
    ("one straight function", 1, "let X = Y + t[#] - Z;"),
    ("one function of ifs", 2, "if (X < Y) { let Z = Z + t[#]; }"),
    (
        "one function of loops",
        5,
        "let X = 0; while (X < Y) { let t[X] = Z; let Z = t[3]; let X = X + 1; }",
    ),
    ("one function of returns", 3, "if (t[X] = #) { let t[0] = Y; return; }"),
    ("one table", 1, "let t[#] = # - 77;"),
    (
        "a chain of functions",
        4,
        "do Main.f#(X); return; } function void f#(int X) { let t[X] = #; let t[1] = X;",
    ),
];

fn program(shape: usize, statements: usize) -> Program {
    let (_, size, piece) = SHAPES[shape];
    let is_chain = piece.contains("function");
    let local = |n: usize| format!("v{}", if is_chain { 0 } else { n % 38 });
    let piece = |n: usize| {
        let numbered = piece.replace('#', &n.to_string());
        numbered
            .replace('X', &local(n))
            .replace('Y', &local(n * 7 + 1))
            .replace('Z', &local(n * 11 + 3))
            + "\n"
    };
    let main = format!(
        "class Main {{ static Array t; function void main() {{ var int {}; let t = 16384; {} {} return; }} }}",
        (0..38).map(|n| format!("v{n}")).collect::<Vec<_>>().join(", "),
        (0..38).map(|n| format!("let v{n} = t[8192];")).collect::<String>(),
        (0..statements / size).map(piece).collect::<String>(),
    );
    let sys = "class Sys { function void init() { do Main.main(); return; } }".to_owned();
    let mut sources = Sources::default();
    let inputs = [("Main.jack", main), ("Sys.jack", sys)]
        .map(|(name, text)| Input { file: sources.add(name, text), origin: Origin::User });
    Program { modules: hack_jack::compile(&sources, &inputs, &[]).0 }
}

/// Prints the time in milliseconds and the process's peak memory in megabytes.
fn measure(shape: usize, statements: usize) {
    let program = program(shape, statements);
    let start = Instant::now();
    assert!(
        hack_opt::compile(&program, &Options { clock_hz: 25_000_000, goal: Goal::Speed }).is_ok()
    );
    let time = start.elapsed().as_secs_f64() * 1000.0;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
    println!(
        "{time} {}",
        peak.map_or(f64::NAN, |kilobytes| kilobytes.parse::<f64>().unwrap() / 1024.0)
    );
}

fn main() {
    if let [shape, statements] =
        std::env::args().filter_map(|word| word.parse().ok()).collect::<Vec<_>>()[..]
    {
        return measure(shape, statements);
    }
    println!("{:26}{:>19}{:>19}{:>16}", "", "2,500 statements", "10,000 statements", "growth");
    for (shape, (name, ..)) in SHAPES.iter().enumerate() {
        let [short, long] = STATEMENTS.map(|statements| {
            let mut child = Command::new(std::env::current_exe().unwrap());
            let output = child.args([shape, statements].map(|n| n.to_string())).output().unwrap();
            let text = String::from_utf8(output.stdout).unwrap();
            text.split_whitespace().map(|figure| figure.parse().unwrap()).collect::<Vec<f64>>()
        });
        let growth = [0, 1].map(|at| long[at] / short[at]);
        println!(
            "{name:26}{:7.0} ms{:6.0} MB{:7.0} ms{:6.0} MB{:7.1}x{:7.1}x",
            short[0], short[1], long[0], long[1], growth[0], growth[1]
        );
    }
}
