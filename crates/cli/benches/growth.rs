//! How the time and memory of `hack build` grow when a program of an awkward shape is made four
//! times as large. Some do not fit the ROM, which is found only after all the work.

mod peak;

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

type Files = Vec<(&'static str, String)>;
/// A name, the smaller size, and the program of a size.
type Shape = (&'static str, usize, fn(usize) -> Files);

const SHAPES: [Shape; 5] = [
    ("functions, each calling the next", 5000, chain),
    ("unused tables of 8,000 values", 64, tables),
    ("constants on the stack, with labels", 8000, |depth| stack(depth, "push constant 1,label a#")),
    ("keys on the stack", 8000, |depth| stack(depth, "push that 0")),
    ("keys on the stack, with branches", 8000, |depth| {
        stack(depth, "push that 0,push that 0,if-goto a#,push that 0,pop temp 0,label a#")
    }),
];

/// `count` copies of `piece`, in which `#` is the copy's number and `%` the next's.
fn numbered(count: usize, piece: &str) -> String {
    let copy = |at: usize| piece.replace('#', &at.to_string()).replace('%', &(at + 1).to_string());
    (0..count).map(|at| copy(at) + "\n").collect()
}

fn main_class(body: &str, functions: &str) -> (&'static str, String) {
    let text = format!("class Main {{ function void main() {{ {body} return; }} {functions} }}");
    ("Main.jack", text)
}

fn chain(length: usize) -> Files {
    let links = numbered(length, "function int f#(int x) { return Main.f%(x) + 1; }");
    let last = format!("function int f{length}(int x) {{ return x; }}");
    vec![main_class("do Output.printInt(Main.f0(Keyboard.keyPressed()));", &(links + &last))]
}

fn tables(count: usize) -> Files {
    let table = "[[table]]\nname = 'Tables.t#'\nlength = 8000\nformula = 'i * 3 + #'";
    vec![main_class("", ""), ("hack.toml", numbered(count, table))]
}

/// VM code that leaves a value with each `piece`, and then adds them up.
fn stack(depth: usize, piece: &str) -> Files {
    let start = "function Main.main 0,push constant 24576,pop pointer 1,push constant 0,";
    let code = format!("{start}{}{}return", numbered(depth, piece), "add,".repeat(depth));
    vec![("Main.vm", code.replace(',', "\n"))]
}

/// Milliseconds, and the peak in megabytes.
fn measure(files: Files) -> [f64; 2] {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let start = Instant::now();
    let mut command = Command::new(env!("CARGO_BIN_EXE_hack"));
    command.current_dir(&folder).args(["build", "."]).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (status, peak) = peak::wait(&mut child);
    let time = start.elapsed().as_secs_f64() * 1000.0;
    let said = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(status.success() || said.contains("does not fit the ROM"), "{said}");
    [time, peak]
}

fn main() {
    println!("{:42}{:>19}{:>19}{:>16}", "", "as given", "four times that", "growth");
    for (name, size, program) in SHAPES {
        let [short, long] = [size, 4 * size].map(|size| measure(program(size)));
        let growth = [0, 1].map(|at| long[at] / short[at]);
        println!(
            "{size:5} {name:36}{:7.0} ms{:6.0} MB{:7.0} ms{:6.0} MB{:7.1}x{:7.1}x",
            short[0], short[1], long[0], long[1], growth[0], growth[1]
        );
    }
}
