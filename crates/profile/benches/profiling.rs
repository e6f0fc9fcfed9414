//! The profiler's speed as a ratio to the referee's on the same ROM, and its memory after a short
//! run and a long one. Run with `REFEREE=path/to/referee cargo bench -p hack-profile`; without
//! `REFEREE`, the ratio is to this project's interpreter.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use hack_build::{Build, Code, Level, Options, Os, Project};
use hack_cpu::{Cpu, Engine, Stop};
use hack_profile::Profiler;

const CYCLES: u64 = 100_000_000;

/// Short calls, branching recursion, drawing and text, with a keyboard read now and then.
const WORK: &str = "class Main {
    function int left(int n) { if (n < 2) { return n; } return Main.left(n - 1) + Main.right(n - 2); }
    function int right(int n) { if (n < 2) { return 1; } return Main.right(n - 1) + Main.left(n - 2); }
    function void main() {
        var int seed;
        while (true) {
            let seed = (seed * 25173) + 13849 + Keyboard.keyPressed();
            do Screen.drawLine(seed & 511, 0, 300, 255);
            do Output.printInt(Main.left(8 + (seed & 3)) + (seed / 7));
        }
        return;
    }
}";

/// Millions of cycles a second, at the best of three tries.
fn rate(mut run: impl FnMut()) -> f64 {
    let try_once = |_| {
        let start = Instant::now();
        run();
        CYCLES as f64 / start.elapsed().as_secs_f64() / 1e6
    };
    (0..3).map(try_once).fold(0.0, f64::max)
}

fn yardstick(rom: &[u16]) -> (&'static str, f64) {
    let Some(referee) = env::var_os("REFEREE") else {
        let run =
            || assert_eq!(Cpu::with_engine(rom, Engine::Interpreter).run(CYCLES), Stop::Limit);
        return ("the interpreter", rate(run));
    };
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("profiling.hack");
    fs::write(&file, hack_asm::write_hack(rom)).expect("the ROM can be written");
    let mut command = Command::new(referee);
    command.arg(&file).args(["--cycles", &CYCLES.to_string()]);
    ("the referee", rate(|| assert!(command.output().is_ok_and(|it| it.status.success()))))
}

/// What Linux says that the process holds.
fn memory() -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap_or("unknown").trim().into()
}

fn main() {
    let folder =
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../os")).expect("os/ exists");
    let read = |entry: fs::DirEntry| Some((entry.path(), fs::read_to_string(entry.path()).ok()?));
    let classes: Vec<_> = folder.flatten().filter_map(read).collect();
    let os = Os::new(classes.iter().map(|(path, text)| (path.display().to_string(), &text[..])));
    for level in [Level::Standard, Level::Speed] {
        let mut build = Build::new(&os);
        let code =
            build.load(&Project::of_texts([("Main.jack", WORK)]), &mut |_| Err(String::new()));
        let Ok(Code::Vm(program)) = code else { panic!("the program does not compile") };
        let rom = build.rom(&program, &Options { level, ..Options::default() }).expect("it fits");
        let mut profiler = Profiler::new(&rom.map, &build.sources, None).expect("no name is given");
        let mut cpu = Cpu::with_engine(&rom.words, Engine::Interpreter);
        let mut run = |cycles| assert_eq!(profiler.run(&mut cpu, cycles), Stop::Limit);
        run(CYCLES);
        let early = memory();
        let ours = rate(|| run(CYCLES));
        run(6 * CYCLES);
        let late = memory();
        let (name, theirs) = yardstick(&rom.words);
        println!("{level:?}: {ours:.0} million cycles a second, {:.2}x {name}", ours / theirs);
        println!("  memory {early} after {CYCLES} cycles, {late} after ten times as many");
    }
}
