//! Generated ROMs, stopped and resumed at random, end each run as the model does.

use hack_machine::{Cpu, Engine, Listener, Machine, Stop, StopAt};
use rand::prelude::*;

use super::generate::{Case, case};
use super::model::Model;
use super::{ENGINES, assemble};
use crate::seeds;

/// Those that a short run changes.
pub fn written_words(rom: &[u16], ram: &[u16]) -> Vec<u16> {
    let mut model = Model::new(rom, ram);
    model.run(2000);
    (0..).zip(ram).filter(|&(at, &old)| model.ram[usize::from(at)] != old).map(|it| it.0).collect()
}

/// Gives the cycles that ran as native code, and all that ran.
fn compare(seed: u64, engine: Engine, cycles: u64, is_watched: bool) -> (u64, u64) {
    let Case { rom, ram, keys, mut random } = case(seed);
    let (mut cpu, mut model) = (Cpu::with_engine(&rom, engine), Model::new(&rom, &ram));
    cpu.ram_mut().copy_from_slice(&ram);
    if random.random_ratio(1, 4) {
        model.breakpoints = (0..3).map(|_| random.random_range(0..rom.len()) as u16).collect();
        cpu.set_breakpoints(&Vec::from_iter(model.breakpoints.iter().map(|&it| it.into())));
    }
    if is_watched {
        model.watches = written_words(&rom, &ram).sample(&mut random, 2).copied().collect();
        cpu.set_watches(&model.watches);
    }
    let scripted = random.random();
    if scripted {
        cpu.input_mut().play(keys.iter().map(|it| (it.code, it.reads)).collect());
        model.script = Some(keys.into_iter().rev().collect());
    }
    cpu.stop_at = StopAt {
        key_read: random.random_ratio(1, 8),
        wild_address: random.random_ratio(1, 2),
        past_end: true,
        ..StopAt::default()
    };
    model.stop_at = cpu.stop_at;
    for run in 0..3000 {
        let most = [3, 100, 3000, cycles / 8][random.random_range(0..4)];
        let length = random.random_range(0..most);
        let (stop, context) = (cpu.run(length), format!("seed {seed}, run {run}, {engine:?}"));
        assert_eq!(stop, model.run(length), "{context}");
        model.assert_same(&cpu, &context);
        if stop == Stop::PastEnd {
            cpu.set_pc(0);
            model.pc = 0;
        }
        if stop == Stop::KeysUsedUp || !scripted && random.random() {
            (model.key, model.script) = (random.random_range(0..4), None);
            cpu.input_mut().hold(model.key);
        }
        if cpu.cycles() > cycles {
            break;
        }
    }
    (cpu.native_cycles(), cpu.cycles())
}

#[test]
fn the_interpreter_matches_the_model() {
    for seed in seeds(300) {
        compare(seed, Engine::Interpreter, 60_000, false);
    }
}

#[test]
fn the_jit_matches_the_model() {
    let runs: Vec<_> =
        seeds(200).map(|seed| compare(seed, Engine::EagerJit, 80_000, false)).collect();
    let mostly_native = runs.iter().filter(|(native, all)| *native > all / 3).count();
    assert_eq!(mostly_native > runs.len() / 2, cfg!(feature = "jit"), "{mostly_native}");
}

#[test]
fn each_write_of_a_watched_word_stops_both_engines_as_it_does_the_model() {
    for engine in [Engine::Interpreter, Engine::EagerJit] {
        let native: u64 = seeds(60).map(|seed| compare(seed, engine, 30_000, true).0).sum();
        assert_eq!(native > 0, cfg!(feature = "jit") && engine == Engine::EagerJit);
    }
}

#[test]
fn the_jit_on_its_own_thread_matches_the_model() {
    for seed in 1000..1010 {
        compare(seed, Engine::Jit, 4_000_000, false);
    }
}

#[test]
fn every_alu_code_gives_the_gates_result_under_every_destination_and_jump() {
    let operands: [u16; 8] = [0, 1, 2, 0x7FFF, 0x8000, 0xFFFF, 0x5A5A, 0xC3C3];
    let mut ram = vec![0; 24576];
    ram[100..108].copy_from_slice(&operands);
    for code in 0..128 {
        let mut rom = assemble("@9 M=M+1");
        for rest in 0..64 {
            let (here, word) = (rom.len() as u16, 0xE000 | code << 6 | rest);
            // The word's A is both its M and its jump's target; D and M go round the operands.
            let target = here + 14;
            rom.extend(assemble(&format!(
                "@9 D=M @7 D=D&A @100 A=D+A D=M @{target} M=D+M @{target} D=D D=D D=D D=D+1 \
                 D=D+A @{} M=D+M",
                8000 + rest
            )));
            rom[usize::from(here) + 12] = word;
        }
        rom.extend(assemble("@0 0;JMP"));
        let mut model = Model::new(&rom, &ram);
        model.run(30_000);
        for engine in ENGINES {
            let mut cpu = Cpu::with_engine(&rom, engine);
            cpu.ram_mut().copy_from_slice(&ram);
            cpu.run(30_000);
            model.assert_same(&cpu, &format!("code {code:02X}, {engine:?}"));
        }
    }
}

#[derive(Default)]
struct Log {
    jumps: Vec<(u16, u16, u64)>,
    key_reads: u64,
}

impl Listener for Log {
    fn jump(&mut self, from: u16, to: u16, cycle: u64) {
        self.jumps.push((from, to, cycle));
    }

    fn key_read(&mut self, _: u64) {
        self.key_reads += 1;
    }
}

#[test]
fn a_traced_run_hears_of_every_jump_and_key_read() {
    for seed in 0..60 {
        let Case { rom, ram, .. } = case(seed);
        let (mut cpu, mut model, mut log) =
            (Cpu::new(&rom), Model::new(&rom, &ram), Log::default());
        cpu.ram_mut().copy_from_slice(&ram);
        model.jumps = Some(Vec::new());
        for length in [1, 2, 777, 20_000] {
            assert_eq!(cpu.run_traced(length, &mut log), model.run(length));
        }
        model.assert_same(&cpu, &format!("seed {seed}"));
        assert_eq!(log.key_reads, model.key_reads, "seed {seed}");
        assert!(Some(log.jumps) == model.jumps, "seed {seed}");
    }
}
