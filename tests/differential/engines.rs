//! Compiled programs end in the same state on the interpreter, the JIT and the referee.

use std::process::Command;

use hack_driver::{Build, Options};
use hack_generator::Program;
use hack_machine::{Cpu, Engine, Machine};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::common::{OS, Scratch};
use crate::outcome::run_with_replies;
use crate::{LEVELS, keys_flag, setting, vm_code};

fn roms(program: &Program) -> [Vec<u16>; 3] {
    let mut build = Build::new(&OS);
    let code = vm_code(program, &mut build).unwrap();
    LEVELS
        .map(|(level, _)| build.rom(&code, &Options { level, ..Options::default() }).unwrap().words)
}

fn start(cpu: &mut Cpu, program: &Program) {
    cpu.reset();
    cpu.input_mut().play(program.keys().collect());
}

/// The referee's last line.
fn state(cpu: &Cpu) -> String {
    let mix = |hash: u32, &word: &u16| (hash ^ u32::from(word)).wrapping_mul(16_777_619);
    let hash = cpu.ram().iter().fold(2_166_136_261, mix);
    let (cycles, pc, a, d) = (cpu.cycles(), cpu.pc(), cpu.a() as i16, cpu.d() as i16);
    format!("end cycles={cycles} pc={pc} a={a} d={d} ram={hash:08x}\n")
}

/// Runs twice, so that the second run meets the code compiled in the first. Only the first has its
/// requests answered. Gives the cycles that ran as native code.
fn run_on_both(program: &Program, rom: &[u16], seed: u64, cycles: u64) -> (Cpu, u64) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut cpus = [Engine::Interpreter, Engine::EagerJit].map(|it| Cpu::with_engine(rom, it));
    for has_devices in [true, false] {
        for cpu in &mut cpus {
            start(cpu, program);
            cpu.stop_at.request = has_devices;
        }
        while cpus[0].cycles() < cycles {
            let until = cycles.min(cpus[0].cycles() + random.random_range(1..cycles / 4));
            let [plain, jit] = cpus.each_mut().map(|it| (run_with_replies(it, until), state(it)));
            assert_eq!(plain, jit, "seed {seed}");
        }
    }
    let [interpreter, jit] = cpus;
    (interpreter, jit.native_cycles())
}

#[test]
fn the_jit_agrees_with_the_interpreter_wherever_they_stop() {
    let native_cycles = |seed| {
        let program = Program::generate(seed);
        roms(&program).map(|rom| run_on_both(&program, &rom, seed, 200_000).1)
    };
    let seeds = (0..setting("HACK_SEEDS", 8)).into_par_iter();
    let native: u64 = seeds.flat_map_iter(native_cycles).sum();
    assert_eq!(native > 100_000, cfg!(feature = "jit"));
}

#[test]
#[ignore = "needs ../shared"]
fn both_agree_with_the_referee() {
    let scratch = Scratch::new();
    let referee = scratch.referee();
    for seed in 100..106 {
        let program = Program::generate(seed);
        for (rom, cycles) in roms(&program).iter().zip([150_001, 30_002, 60_003]) {
            scratch.write("rom.hack", hack_asm::write_hack(rom));
            let mut command = Command::new(&referee);
            command.arg(scratch.path("rom.hack"));
            command.args(["--cycles", &cycles.to_string(), "--keys", &keys_flag(&program)]);
            let expected = String::from_utf8(command.output().unwrap().stdout).unwrap();
            assert_eq!(state(&run_on_both(&program, rom, seed, cycles).0), expected, "seed {seed}");
        }
    }
}
