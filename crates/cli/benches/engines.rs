//! Every way of running a program, as a ratio to a plain interpreter in the same run.
//!
//! `cargo bench --bench engines [-- ROM.hack...]` measures `endless/` at two levels, then the ROMs
//! given, which must neither halt nor idle.

use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use hack_driver::{Build, Executable, File, Level, OS, Options, Project, Rom};
use hack_machine::{Cpu, Engine, Machine, Mode, Stop, Tracer, Vm};
use hack_profile::Profiler;
use hack_vm::Program;

const CYCLES: u64 = 200_000_000;
const JIT_CYCLES: u64 = 10_000_000_000;
const SHORT_RUNS: [u64; 3] = [1_000_000, 10_000_000, 100_000_000];

/// Decodes each word as it comes, gate by gate.
fn plain_interpreter(words: &[u16]) {
    let (mut rom, mut ram) = ([0u16; 1 << 15], [0u16; 1 << 15]);
    rom[..words.len()].copy_from_slice(words);
    let (mut a, mut d, mut pc) = (0u16, 0u16, 0);
    for _ in 0..CYCLES {
        let word = rom[pc & 0x7FFF];
        let bit = |place: u16| word >> place & 1 != 0;
        pc += 1;
        if !bit(15) {
            a = word;
            continue;
        }
        let address = usize::from(a & 0x7FFF);
        let input = |value: u16, zero, invert| {
            (if bit(zero) { 0 } else { value }) ^ if bit(invert) { !0 } else { 0 }
        };
        let (x, y) = (input(d, 11, 10), input(if bit(12) { ram[address] } else { a }, 9, 8));
        let out = if bit(7) { x.wrapping_add(y) } else { x & y } ^ if bit(6) { !0 } else { 0 };
        for (place, register) in [(5, &mut a), (4, &mut d), (3, &mut ram[address])] {
            if bit(place) {
                *register = out;
            }
        }
        if bit((1 - (out as i16).signum()) as u16) {
            // Keeps this a branch, which the host can predict.
            pc = black_box(address);
        }
    }
    black_box(ram);
}

/// Millions of steps a second, at the best of five tries.
fn rate(steps: u64, mut run: impl FnMut()) -> f64 {
    let try_once = |_| {
        let start = Instant::now();
        run();
        steps as f64 / start.elapsed().as_secs_f64() / 1e6
    };
    (0..5).map(try_once).fold(0.0, f64::max)
}

fn rate_from_reset(rom: &[u16], engine: Engine, cycles: u64) -> f64 {
    rate(cycles, || assert_eq!(Cpu::with_engine(rom, engine).run(cycles), Stop::Limit))
}

/// The JIT's speed as a ratio to the interpreter's, from reset: the median of nine pairs of runs.
fn short_run_ratio(rom: &[u16], cycles: u64) -> f64 {
    let seconds = |engine| {
        // An earlier run's compiler may still be at work.
        thread::sleep(Duration::from_millis(200));
        let start = Instant::now();
        assert_eq!(Cpu::with_engine(rom, engine).run(cycles), Stop::Limit);
        start.elapsed().as_secs_f64()
    };
    let mut ratios = [(); 9].map(|()| seconds(Engine::Interpreter) / seconds(Engine::Jit));
    ratios.sort_by(f64::total_cmp);
    ratios[4]
}

/// The rate that the other rates are compared with.
struct Yardstick(f64);

impl Yardstick {
    fn row(&self, name: &str, rate: f64) {
        println!("  {name:32}{rate:7.0} M/s {:7.2}x", rate / self.0);
    }

    fn cpu(title: &str, rom: &[u16]) -> Yardstick {
        println!("{title}");
        let plain = Yardstick(rate(CYCLES, || plain_interpreter(black_box(rom))));
        plain.row("plain interpreter", plain.0);
        plain.row("interpreter", rate_from_reset(rom, Engine::Interpreter, CYCLES));
        plain.row("JIT, start-up included", rate_from_reset(rom, Engine::Jit, JIT_CYCLES));
        let short =
            SHORT_RUNS.map(|cycles| format!("{:.2}x at {cycles}", short_run_ratio(rom, cycles)));
        println!("  JIT to interpreter, by cycles run: {}", short.join(", "));
        plain
    }

    fn profiler(&self, rom: &Rom, build: &Build<'_>) {
        let mut profiler = Profiler::new(&rom.map, &build.sources, None).expect("no name is given");
        let mut cpu = Cpu::with_engine(&rom.words, Engine::Interpreter);
        let mut run = |cycles| assert_eq!(profiler.run(&mut cpu, cycles), Stop::Limit);
        run(CYCLES / 2);
        self.row("profiler", rate(CYCLES, || run(CYCLES)));
    }

    /// Neither the breakpoint, which is at the start, nor the word is ever met.
    fn debugged(&self, name: &str, machine: &mut dyn Machine) {
        let row = |what: &str, machine: &mut dyn Machine| {
            let run = || assert_eq!(machine.run(CYCLES), Stop::Limit);
            self.row(&format!("{name}, {what}"), rate(CYCLES, run));
        };
        let start = machine.position();
        machine.run(CYCLES);
        machine.set_breakpoints(&[start]);
        row("a breakpoint", machine);
        machine.set_watches(&[hack_platform::SCREEN - 1]);
        row("a watch", machine);
    }

    fn vm(&self, program: &Program) {
        for (name, mode) in [("VM interpreter", Mode::Run), ("with --check", Mode::Checked)] {
            let mut vm = Vm::new(program, mode, 0).expect("it links");
            self.row(name, rate(CYCLES, || assert_eq!(vm.run(CYCLES), Stop::Limit)));
        }
        for (name, mode) in [("VM", Mode::Run), ("--check", Mode::Checked)] {
            self.debugged(name, &mut Vm::new(program, mode, 0).expect("it links"));
        }
    }
}

fn load(build: &mut Build<'_>, path: &str) -> Executable {
    let file = File { name: path.into(), bytes: fs::read(path).expect("the file can be read") };
    let project = Project { files: vec![file], level: None };
    build.load(&project, &mut |_| Err(String::new())).expect("the program builds")
}

fn main() {
    let mut build = Build::new(&OS);
    let endless = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/cli/benches/endless/Main.jack");
    let Executable::Vm(program) = load(&mut build, endless) else { unreachable!("it is Jack") };
    for (title, level) in [("endless, -O0", Level::Standard), ("endless, -O2", Level::Speed)] {
        let rom = build.rom(&program, &Options { level, ..Options::default() }).expect("it fits");
        let plain = Yardstick::cpu(title, &rom.words);
        plain.profiler(&rom, &build);
        plain.debugged("JIT", &mut Cpu::new(&rom.words));
        if level == Level::Standard {
            plain.vm(&program);
        }
    }
    for path in env::args().skip(1).filter(|argument| !argument.starts_with('-')) {
        let Executable::Rom(rom) = load(&mut build, &path) else { panic!("{path} is not a ROM") };
        Yardstick::cpu(&path, &rom.words);
    }
}
