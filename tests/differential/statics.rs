//! A named static goes through the same values at every level as on the VM interpreter, and has the
//! same one wherever a run may end.

use hack_driver::{Build, Options};
use hack_generator::Program;
use hack_machine::{Cpu, Engine, Machine, Mode, Stop, StopAt, Vm};
use hack_platform::HEAP;
use hack_platform::os::Hook;
use hack_vm::NamedStatic;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::common::OS;
use crate::outcome::run_with_replies;
use crate::{LEVELS, setting, vm_code};

const MOST_COMMANDS: u64 = 3_000_000;
const MOST_CYCLES: u64 = 60_000_000;

/// A static's address, if it has one, and its first value.
type Start = (Option<u16>, u16);

struct History {
    /// By static, each value that it has changed to.
    changes: Vec<Vec<u16>>,
    /// All their values at each read of the keyboard, at each watched call and at the end.
    at_stops: Vec<Vec<u16>>,
}

/// `None` if the program does not end within `limit`.
fn history(
    machine: &mut dyn Machine,
    program: &Program,
    starts: &[Start],
    limit: u64,
) -> Option<History> {
    starts
        .iter()
        .for_each(|&(at, value)| at.into_iter().for_each(|at| machine.set_word(at, value)));
    machine.set_watches(&Vec::from_iter(starts.iter().filter_map(|start| start.0)));
    machine.input_mut().play(program.keys().collect());
    let (hooks, request, key_read, wild_address) = (true, true, true, true);
    machine.set_stop_at(StopAt { hooks, request, key_read, wild_address, ..StopAt::default() });
    let mut changes: Vec<Vec<u16>> = starts.iter().map(|start| vec![start.1]).collect();
    let mut at_stops = Vec::new();
    loop {
        let stop = run_with_replies(machine, limit);
        let values = starts.iter().map(|&(at, first)| at.map_or(first, |at| machine.word(at)));
        match stop {
            Stop::Limit => return None,
            Stop::Written(_) => {
                for (past, value) in changes.iter_mut().zip(values) {
                    past.extend((past.last() != Some(&value)).then_some(value));
                }
            }
            _ => at_stops.push(values.collect()),
        }
        if matches!(stop, Stop::Called(Hook::Halt, _) | Stop::WildAddress(_) | Stop::Fault(_)) {
            return Some(History { changes, at_stops });
        }
    }
}

/// Some of the statics, each with its first value.
fn choose(code: &hack_vm::Program, dice: &mut Xoshiro256PlusPlus) -> Vec<(NamedStatic, u16)> {
    let (share, has_presets) = ([0.2, 0.6, 1.0][dice.random_range(0..3)], dice.random_bool(0.5));
    let mut chosen = Vec::new();
    for module in &code.modules {
        for (index, variable) in (0..).zip(module.variables.iter().flat_map(|it| &it.statics)) {
            let may_set = has_presets && !module.built_in && variable.type_name == "int";
            let is_preset = may_set && dice.random_bool(0.5);
            let named = NamedStatic { module: module.name.clone(), index, is_preset };
            let first = if is_preset { dice.random() } else { 0 };
            chosen.extend(dice.random_bool(share).then_some((named, first)));
        }
    }
    chosen
}

/// Gives the number of changes that were compared.
fn check(seed: u64) -> usize {
    let (program, mut build) = (Program::generate(seed), Build::new(&OS));
    let code = vm_code(&program, &mut build).unwrap();
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (named, firsts): (Vec<NamedStatic>, Vec<u16>) =
        choose(&code, &mut dice).into_iter().unzip();
    let mut vm = Vm::new(&code, Mode::Run, Options::default().clock_hz).unwrap();
    let addresses = named.iter().map(|it| vm.static_address(&it.module, it.index));
    let starts: Vec<Start> = addresses.zip(firsts.iter().copied()).collect();
    // A first value that the generator did not plan for may lead its program astray.
    let expected = history(&mut vm, &program, &starts, MOST_COMMANDS);
    let Some(expected) = expected.filter(|_| !vm.has_pointed_below_heap()) else { return 0 };
    build.name_statics(named.clone());
    for (level, flag) in LEVELS {
        let mut options = Options { level, ..Options::default() };
        if seed % 4 == 3 {
            options.room = dice.random_range(1500..7500);
        }
        let rom = build.rom(&code, &options).unwrap();
        let mut cpu = Cpu::with_engine(&rom.words, Engine::Interpreter).with_map(rom.map.clone());
        dice.fill(&mut cpu.ram_mut()[..HEAP.into()]);
        let starts: Vec<Start> =
            rom.named.iter().map(|it| it.1).zip(firsts.iter().copied()).collect();
        let found = history(&mut cpu, &program, &starts, MOST_CYCLES).expect("it ends");
        for ((own, right), name) in found.changes.iter().zip(&expected.changes).zip(&named) {
            assert_eq!(own, right, "seed {seed}, {flag}, {name:?}");
        }
        assert_eq!(found.at_stops.len(), expected.at_stops.len(), "seed {seed}, {flag}");
        for (nth, (own, right)) in found.at_stops.iter().zip(&expected.at_stops).enumerate() {
            assert_eq!(own, right, "seed {seed}, {flag}, stop {nth}, {named:?}");
        }
    }
    expected.changes.iter().map(|past| past.len() - 1).sum()
}

#[test]
fn named_statics_agree_with_the_vm_interpreter() {
    let (first, programs) = (setting("HACK_SEED", 0), setting("HACK_PROGRAMS", 150));
    let changes: Vec<usize> = (first..first + programs).into_par_iter().map(check).collect();
    let compared = changes.iter().filter(|&&count| count > 0).count();
    eprintln!("{} changes in {compared} programs agree", changes.iter().sum::<usize>());
    assert!(compared * 10 >= changes.len() * 8, "too few programs were compared");
}
