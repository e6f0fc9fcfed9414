//! `hack run --cpu` beside Verilator, on the same Nands and the same ROM. It needs Verilator.
//!
//! `cargo bench --bench gates [-- CPU.hdl TREE]` takes the chips of `tests/chips` unless it is given
//! others. Each time is that of the whole command, and each run must leave the same RAM.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

const CYCLES: u64 = 30_000_000;
const ROUNDS: usize = 3;
/// What Verilator's manual advises for the fastest model.
const VERILATOR: &str = "--cc --exe --build -j 0 -O3 --x-assign fast --x-initial fast --noassert \
    -CFLAGS -march=native -MAKEFLAGS OPT_FAST=-O3 CPU.v computer.cpp -o computer";

/// Gives the seconds, and stdout.
fn timed(command: &mut Command) -> (f64, Vec<u8>) {
    let start = Instant::now();
    let output = command.output().expect("the command exists");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    (start.elapsed().as_secs_f64(), output.stdout)
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let given = env::args().skip(1).filter(|it| !it.starts_with("--"));
    let given = Vec::from_iter(given.map(|path| fs::canonicalize(path).expect("the chips exist")));
    let ours = || ["tests/chips/05/CPU.hdl", "tests/chips"].map(|path| root.join(path));
    let [cpu, tree] = <[PathBuf; 2]>::try_from(given).unwrap_or_else(|_| ours());
    let folder = tempfile::tempdir().unwrap();
    let command = |program: &Path, line: &str| {
        let mut command = Command::new(program);
        command.current_dir(folder.path()).args(line.split_whitespace());
        command
    };
    let hack = |line: &str| command(Path::new(env!("CARGO_BIN_EXE_hack")), line);

    timed(hack("build -o rom.hack").arg(root.join("crates/cli/benches/endless")));
    timed(hack("build -o CPU.v --chips").args([&tree, &cpu]));
    let nands = fs::read_to_string(folder.path().join("CPU.v")).unwrap().matches("~(").count();
    fs::write(folder.path().join("computer.cpp"), include_str!("computer.cpp")).unwrap();
    let (building, _) = timed(&mut command(Path::new("verilator"), VERILATOR));
    let run = |cycles: u64, flags: &str| {
        let mut run = hack(&format!(
            "run rom.hack --headless --no-devices --dump 0:16383 --cycles {cycles} {flags}"
        ));
        run.arg("--chips").arg(&tree).arg("--cpu").arg(&cpu);
        run
    };
    let (starting, _) = timed(&mut run(1, ""));
    println!(
        "{nands} Nands. Verilator builds in {building:.1} s, and hack starts in {starting:.3} s."
    );

    let mut runs = [
        (
            "Verilator",
            command(&folder.path().join("obj_dir/computer"), &format!("rom.hack {CYCLES}")),
        ),
        ("in step with our CPU", run(CYCLES, "")),
        ("--no-lockstep", run(CYCLES, "--no-lockstep")),
        ("--no-jit", run(CYCLES, "--no-jit")),
    ];
    let (mut best, mut ram) = ([f64::MAX; 4], None);
    for _ in 0..ROUNDS {
        for ((name, command), best) in runs.iter_mut().zip(&mut best) {
            let (seconds, left) = timed(command);
            assert!(*ram.get_or_insert(left.clone()) == left, "{name} has left other RAM");
            *best = best.min(seconds);
        }
    }
    for ((name, _), seconds) in runs.iter().zip(best) {
        println!("  {name:22}{:7.1} MHz {:6.1}x", CYCLES as f64 / seconds / 1e6, best[0] / seconds);
    }
}
