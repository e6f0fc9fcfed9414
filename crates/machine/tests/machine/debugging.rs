//! Snapshots, breakpoints and watched words, on every machine.

use hack_machine::{Cpu, Keys, Machine, Mode, Snapshot, Stale, Stop, StopAt, Vm};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus as Random;

use crate::cpu::generate::{Case, case};
use crate::cpu::random::written_words;
use crate::cpu::{ENGINES, assemble};
use crate::sys;

/// Adds up keys through a recursion as deep as each, with waits, statics past the book's and
/// writes all over the heap.
const VM_CODE: &str = "function Sys.init 1; label TURN
    push constant 24576; pop pointer 1; push that 0; push constant 7; and; call Sys.sum 1
    push static 300; add; pop static 300; push static 300; push constant 1023; and
    push constant 2048; add; pop pointer 1; push that 0; neg; push local 0; sub; pop that 0
    push local 0; push constant 1; add; pop local 0; push constant 2; call Sys.delay 1; pop temp 0
    push local 0; call Output.printChar 1; pop static 0; goto TURN
    function Sys.sum 2; push argument 0; if-goto MORE; push constant 1; return
    label MORE; push argument 0; push constant 1; sub; call Sys.sum 1; push argument 0; add; return
    function Output.printChar 1; push constant 0; return
    function Sys.delay 0";

fn vm(mode: Mode) -> Vm {
    let mut program = sys(VM_CODE).0;
    program.modules[0].built_in = true;
    Vm::new(&program, mode, 10_000).unwrap()
}

type Moment = (Stop, u64, u32, u64, u64, Vec<String>);

fn moment(stop: Stop, machine: &dyn Machine) -> Moment {
    let calls = machine.calls().iter().map(|call| format!("{call:?}")).collect();
    let (reads, state) = (machine.input().reads(), machine.hidden_state());
    (stop, machine.cycles(), machine.position(), reads, state, calls)
}

/// Runs in legs of random length, with a person at the keys or a list of them. Then it goes to
/// snapshots in any order, and from each it must stop as it did, and end as it did.
fn check_snapshots(machine: &mut dyn Machine, random: &mut Random, context: &str) {
    let [hooks, key_read, wild_address] = random.random();
    machine.set_stop_at(StopAt { hooks, key_read, wild_address, ..StopAt::default() });
    let is_live = random.random();
    let press = |random: &mut Random| (random.random_range(0..8), random.random_range(1..40));
    machine.input_mut().play((0..500).map(|_| press(random)).collect());
    let mut legs: Vec<(Snapshot, u64, Moment)> = Vec::new();
    for _ in 0..40 {
        if is_live {
            machine.input_mut().hold(press(random).0);
        }
        let (snapshot, most) = (machine.snapshot(), *[3, 100, 3000].choose(random).unwrap());
        let length = random.random_range(0..most);
        legs.push((snapshot, length, moment(machine.run(length), machine)));
    }
    let end = (machine.ram().to_vec(), machine.input().past().clone());
    for _ in 0..4 {
        machine.restore(&legs.choose(random).unwrap().0).unwrap();
        let first = random.random_range(0..legs.len());
        machine.restore(&legs[first].0).unwrap();
        for (_, length, expected) in &legs[first..] {
            assert_eq!(&moment(machine.run(*length), machine), expected, "{context}");
        }
        assert!((machine.ram(), machine.input().past()) == (&end.0, &end.1), "{context}");
    }
}

#[test]
fn restoring_any_snapshot_of_a_cpu_and_running_on_ends_as_the_unbroken_run_does() {
    for (seed, engine) in (0..90).zip(ENGINES.into_iter().cycle()) {
        let Case { rom, ram, mut random, .. } = case(seed);
        let mut cpu = Cpu::with_engine(&rom, engine);
        cpu.ram_mut().copy_from_slice(&ram);
        if seed % 2 == 0 {
            cpu.set_breakpoints(&[random.random_range(0..rom.len() as u32)]);
            cpu.set_watches(written_words(&rom, &ram).choose(&mut random).copied().as_slice());
        }
        check_snapshots(&mut cpu, &mut Random::seed_from_u64(seed), &format!("seed {seed}"));
    }
}

#[test]
fn restoring_any_snapshot_of_the_vm_and_running_on_ends_as_the_unbroken_run_does() {
    for (seed, mode) in (0..60).zip([Mode::Run, Mode::Checked, Mode::Script].into_iter().cycle()) {
        let (mut vm, mut random) = (vm(mode), Random::seed_from_u64(seed));
        if seed % 2 == 0 {
            vm.set_breakpoints(&[random.random_range(0..50)]);
            vm.set_watches(&[[1, 16, 262, 270][random.random_range(0..4)]]);
        }
        check_snapshots(&mut vm, &mut random, &format!("seed {seed}"));
    }
}

#[test]
fn a_snapshot_is_refused_once_the_keys_that_led_to_it_are_replaced() {
    let mut cpu = Cpu::new(&assemble("(L) @KBD D=M @0 M=D+M @L 0;JMP"));
    let [early, late] = [1, 2].map(|key| {
        cpu.input_mut().hold(key);
        cpu.run(60);
        cpu.snapshot()
    });
    cpu.restore(&early).unwrap();
    cpu.input_mut().hold(5);
    cpu.run(120);
    assert_eq!((cpu.restore(&late), cpu.ram()[0]), (Err(Stale), 10 + 5 * 20));
    assert_eq!((cpu.restore(&early), cpu.ram()[0]), (Ok(()), 10));
    assert_eq!(vm(Mode::Run).restore(&early), Err(Stale));
    cpu.reset();
    assert_eq!(cpu.restore(&early), Err(Stale));
}

/// The oracle takes one step at a time, with nothing set.
#[test]
fn the_vm_stops_at_each_breakpoint_and_at_each_change_of_a_watched_word() {
    let keys = Keys::from_iter((0..100).map(|turn| (turn * 5, 1)));
    let registers_and_stack = (0..6).chain([16]).chain(256..300);
    for (word, position) in registers_and_stack.chain(2048..2070).zip((0..52).cycle()) {
        let [mut plain, mut watched] = [Mode::Run; 2].map(vm);
        plain.input_mut().play(keys.clone());
        watched.input_mut().play(keys.clone());
        let (mut arrivals, mut changes) = (Vec::new(), Vec::new());
        for cycle in 0..2000 {
            let before = (plain.position(), plain.word(word));
            plain.run(1);
            arrivals
                .extend((before.0 == position && plain.position() != position).then_some(cycle));
            changes.extend((before.1 != plain.word(word)).then_some(cycle + 1));
        }
        let stops = |vm: &mut Vm| -> Vec<(Stop, u64)> {
            let next = || Some((vm.run(2000 - vm.cycles()), vm.cycles()));
            std::iter::from_fn(next).take_while(|(stop, _)| *stop != Stop::Limit).collect()
        };
        let start = watched.snapshot();
        watched.set_breakpoints(&[position]);
        assert_eq!(
            stops(&mut watched),
            Vec::from_iter(arrivals.iter().map(|&at| (Stop::Breakpoint, at)))
        );
        watched.restore(&start).unwrap();
        watched.set_breakpoints(&[]);
        watched.set_watches(&[word]);
        let writes = stops(&mut watched);
        assert!(changes.iter().all(|&at| writes.contains(&(Stop::Written(word), at))), "{word}");
        assert!(watched.ram() == plain.ram());
    }
}

#[test]
fn a_write_stops_the_vm_at_its_own_line_even_if_it_changes_nothing() {
    let (program, sources) = sys("push constant 0; pop static 0; push static 0; pop static 1");
    let mut vm = Vm::new(&program, Mode::Run, 0).unwrap();
    vm.set_watches(&[16]);
    assert_eq!(vm.run(100), Stop::Written(16));
    assert_eq!(sources.line(vm.calls()[0].span.unwrap()), 2);
    assert_eq!(vm.run(100), Stop::PastEnd);
}

#[test]
fn a_watched_word_is_seen_however_its_address_got_into_a() {
    for (text, word) in [("@3 0;JMP @9 M=1", 3), ("@7 D=A @5 A=D;JMP @9 M=1", 7)] {
        let mut cpu = Cpu::new(&assemble(&format!("{text} D=0 D=0 D=0 D=0 D=0 D=0")));
        cpu.set_watches(&[word]);
        assert_eq!(cpu.run(100), Stop::Written(word));
        cpu.set_pc(cpu.pc() - 1);
        assert_eq!(cpu.run(100), Stop::Written(word));
    }
}

/// A run of one cycle is never a sprint.
#[test]
fn the_vm_sprints_to_the_same_writes_and_breakpoints_as_it_steps_to() {
    for (seed, mode) in (0..200).zip([Mode::Run, Mode::Checked].into_iter().cycle()) {
        let mut random = Random::seed_from_u64(seed);
        let areas = [0..20, 256..300, 256..300, 2048..2070, 32768..32840];
        let watches: Vec<u16> = (0..random.random_range(1..4))
            .map(|_| areas.choose(&mut random).cloned().map(|it| random.random_range(it)).unwrap())
            .collect();
        let breakpoints = [(); 2].map(|()| random.random_range(0..120));
        let [stepped, sprinted] = [1, 3000].map(|leg| {
            let mut vm = vm(mode);
            vm.input_mut().play((0..100).map(|turn| (turn * 5, 1)).collect());
            vm.set_breakpoints(&[3, 9, 30]);
            vm.set_watches(&[16, 263]);
            vm.set_breakpoints(&breakpoints);
            vm.set_watches(&watches);
            let mut stops = Vec::new();
            while vm.cycles() < 3000 {
                let stop = vm.run(leg.min(3000 - vm.cycles()));
                stops.extend((stop != Stop::Limit).then(|| moment(stop, &vm)));
            }
            (stops, vm.ram().to_vec())
        });
        assert!(stepped == sprinted, "seed {seed}");
    }
}
