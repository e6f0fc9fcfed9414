//! How the time and memory of `hack check` and `hack build` grow when a program is made four times
//! as large. Some do not fit the ROM, which is found only after all the work.
//!
//! An argument picks the rows whose names hold it.

mod peak;
mod sprites;

use std::fs;
use std::process::Command;
use std::time::Instant;

use sprites::{numbered, sprite};

type Files = Vec<(String, String)>;
/// A name, the smaller size, and the program of a size.
type Shape = (&'static str, usize, fn(usize) -> Files);

const CHECKED: &[Shape] = &[
    ("lines, in classes of 500", 25_000, |lines| {
        (0..lines / 500).map(|n| sprite(n, 500)).collect()
    }),
    ("lines, in one class", 25_000, |lines| vec![sprite(0, lines)]),
    ("lines of one table", 25_000, |lines| function(lines, "let t[#] = -77;")),
    ("lines of mistakes", 25_000, |lines| function(lines, "let t# = 1 +")),
];

const BUILT: &[Shape] = &[
    ("statements in a row", 2500, |count| function(count, "let X = Y + t[#] - Z;")),
    ("ifs", 1250, |count| function(count, "if (X < Y) { let Z = Z + t[#]; }")),
    ("loops", 500, |count| {
        function(count, "let X = 0; while (X < Y) { let t[X] = Z; let Z = t[3]; let X = X + 1; }")
    }),
    ("returns", 800, |count| function(count, "if (t[X] = #) { let t[0] = Y; return; }")),
    ("entries of one table", 2500, |count| function(count, "let t[#] = # - 77;")),
    ("functions, each calling the next", 5000, chain),
    ("unused tables of 8,000 values", 64, tables),
    ("constants on the stack, with labels", 8000, |depth| stack(depth, "push constant 1,label a#")),
    ("keys on the stack", 8000, |depth| stack(depth, "push that 0")),
    ("keys on the stack, with branches", 8000, |depth| {
        stack(depth, "push that 0,push that 0,if-goto a#,push that 0,pop temp 0,label a#")
    }),
];

fn main_class(body: &str, functions: &str) -> (String, String) {
    let text = format!("class Main {{ function void main() {{ {body} return; }} {functions} }}");
    ("Main.jack".into(), text)
}

/// One function of `count` pieces, in which `X`, `Y` and `Z` are three of its locals.
fn function(count: usize, piece: &str) -> Files {
    const LOCALS: usize = 38;
    let with_locals = |(at, line): (usize, &str)| {
        let [x, y, z] = [at, at * 7 + 1, at * 11 + 3].map(|it| format!("v{}", it % LOCALS));
        line.replace('X', &x).replace('Y', &y).replace('Z', &z) + "\n"
    };
    let pieces: String = numbered(count, piece).lines().enumerate().map(with_locals).collect();
    let [declared, read] = ["var int v#;", "let v# = t[8192];"].map(|it| numbered(LOCALS, it));
    vec![main_class(&format!("var Array t; {declared} let t = 16384; {read} {pieces}"), "")]
}

fn chain(length: usize) -> Files {
    let links = numbered(length, "function int f#(int x) { return Main.f%(x) + 1; }");
    let last = format!("function int f{length}(int x) {{ return x; }}");
    vec![main_class("do Output.printInt(Main.f0(Keyboard.keyPressed()));", &(links + &last))]
}

fn tables(count: usize) -> Files {
    let table = "[[table]]\nname = 'Tables.t#'\nlength = 8000\nformula = 'i * 3 + #'";
    vec![main_class("", ""), ("hack.toml".into(), numbered(count, table))]
}

/// VM code that leaves a value with each `piece`, and then adds them up.
fn stack(depth: usize, piece: &str) -> Files {
    let start = "function Main.main 0,push constant 24576,pop pointer 1,push constant 0,";
    let code = format!("{start}{}{}return", numbered(depth, piece), "add,".repeat(depth));
    vec![("Main.vm".into(), code.replace(',', "\n"))]
}

/// Milliseconds, and the peak in megabytes.
fn measure(verb: &str, files: Files) -> [f64; 2] {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let (log, start) = (folder.path().join("log.txt"), Instant::now());
    let mut command = Command::new(env!("CARGO_BIN_EXE_hack"));
    command.current_dir(&folder).args([verb, "."]).stderr(fs::File::create(&log).unwrap());
    let (status, peak) = peak::wait(&mut command.spawn().unwrap());
    let time = start.elapsed().as_secs_f64() * 1000.0;
    let said = fs::read_to_string(log).unwrap();
    let is_refused = said.contains("does not fit the ROM") || said.contains("of the errors in");
    assert!(status.success() || is_refused, "{said}");
    [time, peak]
}

fn main() {
    let wanted = std::env::args().skip(1).find(|it| !it.starts_with('-')).unwrap_or_default();
    println!("{:48}{:>19}{:>19}{:>16}", "", "as given", "four times that", "growth");
    let rows = CHECKED.iter().map(|it| ("check", it)).chain(BUILT.iter().map(|it| ("build", it)));
    for (verb, &(name, size, program)) in rows.filter(|(_, shape)| shape.0.contains(&wanted)) {
        let [short, long] = [size, 4 * size].map(|size| measure(verb, program(size)));
        let growth = [0, 1].map(|at| long[at] / short[at]);
        println!(
            "{verb} {size:5} {name:36}{:7.0} ms{:6.0} MB{:7.0} ms{:6.0} MB{:7.1}x{:7.1}x",
            short[0], short[1], long[0], long[1], growth[0], growth[1]
        );
    }
}
