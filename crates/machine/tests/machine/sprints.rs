//! Sprints against single steps, on generated VM code. A run of one cycle is never a sprint.

use std::collections::HashSet;
use std::mem::discriminant;

use hack_machine::{Fault, LiveBlocks, Machine, Mode, Snapshot, Stop, StopAt, Vm};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus as Random;

use crate::{seeds, sys, vm_code};

const CYCLES: u64 = 6000;

/// A stop, with its cycle and backtrace.
type Event = (Stop, u64, String);

/// Runs in legs to the last cycle, or to a fault that ends the run. Breakpoints are left out.
fn events(vm: &mut Vm, mut leg: impl FnMut(&mut Vm, usize) -> u64) -> Vec<Event> {
    let mut events = Vec::new();
    while vm.cycles() < CYCLES {
        let cycles = leg(vm, events.len()).min(CYCLES - vm.cycles());
        let stop = vm.run(cycles);
        let is_end = match &stop {
            Stop::Limit | Stop::Breakpoint => continue,
            Stop::Fault(fault) => !matches!(fault, Fault::Memory(_)),
            stop => matches!(stop, Stop::Halted | Stop::PastEnd | Stop::KeysUsedUp),
        };
        events.push((stop, vm.cycles(), format!("{:?}", vm.calls())));
        if is_end {
            break;
        }
    }
    events
}

fn state(vm: &Vm) -> (Vec<u16>, [u64; 4], Option<Vec<LiveBlocks>>) {
    let calls = vm.call_counts().map(|(_, count)| count).sum();
    let counts = [vm.cycles(), vm.hidden_state(), vm.input().reads(), calls];
    (vm.ram().to_vec(), counts, vm.live_blocks())
}

#[test]
fn any_legs_from_any_snapshot_give_the_stops_and_the_state_that_single_steps_do() {
    let mut misuses = HashSet::new();
    for seed in seeds(400) {
        let mut random = Random::seed_from_u64(seed);
        let sloppiness = *[0.0, 0.02, 0.1].choose(&mut random).unwrap();
        let program = sys(&vm_code::program(&mut random, sloppiness)).0;
        let mode = if seed % 4 == 0 { Mode::Run } else { Mode::Checked };
        let [hooks, key_read, wild_address] = random.random();
        let watches = [17, 20, 270, 275, 2050, 16400].map(|it| (it, random.random_bool(0.1)));
        let [mut stepped, mut sprinted] = [(); 2].map(|()| {
            let mut vm = Vm::new(&program, mode, 0).unwrap();
            vm.stop_at = StopAt { hooks, key_read, wild_address, ..StopAt::default() };
            vm.set_watches(&Vec::from_iter(watches.iter().filter(|it| it.1).map(|it| it.0)));
            vm.input_mut().play((0..300).map(|turn| (turn % 3, 5)).collect());
            vm
        });
        let expected = events(&mut stepped, |_, _| 1);
        let mut snapshots: Vec<(Snapshot, usize)> = Vec::new();
        let found = events(&mut sprinted, |vm, seen| {
            if snapshots.is_empty() || random.random_ratio(1, 4 * snapshots.len() as u32) {
                snapshots.push((vm.snapshot(), seen));
            }
            random.random_range(1..600)
        });
        assert_eq!(found, expected, "seed {seed}");
        assert!(state(&sprinted) == state(&stepped), "seed {seed}");
        for _ in 0..2 {
            let (snapshot, seen) = snapshots.choose(&mut random).unwrap();
            sprinted.restore(snapshot).unwrap();
            sprinted.set_breakpoints(&[(); 5].map(|()| random.random_range(0..400)));
            assert_eq!(events(&mut sprinted, |_, _| CYCLES), expected[*seen..], "seed {seed}");
            assert!(state(&sprinted) == state(&stepped), "seed {seed}");
        }
        for (stop, ..) in expected {
            if let Stop::Warning(fault) | Stop::Fault(Fault::Memory(fault)) = stop {
                misuses.insert((discriminant(&fault.misuse), fault.misuse.is_warning()));
            }
        }
    }
    assert_eq!(misuses.len(), 10, "each kind of finding should come up: {misuses:?}");
}

/// But for a write through null, which is left out.
#[test]
fn a_checked_run_that_goes_past_its_faults_ends_as_an_unchecked_one() {
    let mut faulty = 0;
    for seed in seeds(200) {
        let program = sys(&vm_code::program(&mut Random::seed_from_u64(seed), 0.05)).0;
        let [plain, checked] = [Mode::Run, Mode::Checked].map(|mode| {
            let mut vm = Vm::new(&program, mode, 0).unwrap();
            vm.input_mut().hold(7);
            let events = events(&mut vm, |_, _| CYCLES);
            (vm, events)
        });
        if !plain.0.has_pointed_below_heap() {
            let end =
                |vm: &Vm| (vm.ram().to_vec(), vm.cycles(), vm.hidden_state(), vm.fingerprint());
            assert!(end(&plain.0) == end(&checked.0), "seed {seed}");
            faulty += usize::from(checked.1.len() > plain.1.len());
        }
    }
    assert!(faulty > 40, "{faulty}");
}
