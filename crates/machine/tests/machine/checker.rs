//! The memory checker, on VM code. `tests/e2e/memory` has its reports.

use hack_machine::{Fault, Machine, Misuse, Mode, Stop, Vm};
use hack_platform::{HEAP, SCREEN, THAT, THIS};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus as Random;

use crate::vm_code::{self, MEMORY};
use crate::{seeds, sys};

fn checked(body: &str) -> Vm {
    let text = format!("function Sys.init 2; {body}; push constant 0; return; {MEMORY}");
    Vm::new(&sys(&text).0, Mode::Checked, 0).unwrap()
}

/// All that is found up to the program's end.
fn misuses(vm: &mut Vm) -> Vec<Misuse> {
    let next = || match vm.run(u64::MAX) {
        Stop::Warning(fault) | Stop::Fault(Fault::Memory(fault)) => Some(fault.misuse),
        stop => {
            assert_eq!(stop, Stop::Halted);
            None
        }
    };
    std::iter::from_fn(next).collect()
}

/// The oracle is a second machine with other junk in its heap. For as long as the checker is silent,
/// that must make no difference to any branch, address or pixel.
#[test]
fn whatever_the_heaps_junk_decides_is_reported_first() {
    let (mut silent_cycles, mut differing) = (0, 0);
    for seed in seeds(1500) {
        let mut random = Random::seed_from_u64(seed);
        let (program, sources) = sys(&vm_code::program(&mut random, 0.0));
        let [mut checked, mut other] = [Mode::Checked, Mode::Run].map(|mode| {
            let mut vm = Vm::new(&program, mode, 0).unwrap();
            let junk = || [0, 1, u16::MAX, random.random()][random.random_range(0..4)];
            vm.ram_mut()[HEAP.into()..][..12].fill_with(junk);
            vm.input_mut().hold(5);
            vm
        });
        let decided = |vm: &Vm, command: &str| {
            let uses =
                |segment, register: u8| command.contains(segment).then(|| vm.word(register.into()));
            (vm.position(), uses("this", THIS), uses("that", THAT), vm.word(SCREEN + 16))
        };
        for _ in 0..1000 {
            let span = checked.span_at(checked.position()).unwrap();
            let command = &sources.text(span.file)[span.range()];
            if checked.run(1) != Stop::Limit {
                break;
            }
            other.run(1);
            assert_eq!(decided(&checked, command), decided(&other, command), "seed {seed}");
            silent_cycles += 1;
        }
        differing += u64::from(checked.ram()[..300] != other.ram()[..300]);
    }
    let programs = seeds(1500).end;
    assert!(
        silent_cycles > 50 * programs && differing > programs / 2,
        "{silent_cycles} {differing}"
    );
}

#[test]
fn a_word_that_is_set_from_outside_is_written() {
    let body = "push constant 4; call Memory.alloc 1; pop pointer 0; label MADE
        push this 0; if-goto A; label A; push this 1; if-goto B; label B
        push this 2; if-goto C; label C; push this 3; if-goto D; label D";
    let mut vm = checked(body);
    vm.set_word(HEAP, 7);
    vm.set_breakpoints(&[4]);
    assert_eq!(vm.run(100), Stop::Breakpoint);
    vm.set_word(HEAP + 1, 0);
    vm.set_cell(HEAP + 3, 7);
    assert!(matches!(misuses(&mut vm)[..], [Misuse::Unwritten { index: 2, is_stale: false, .. }]));
}

#[test]
fn a_step_has_one_warning_and_one_fault_however_often_it_runs() {
    let mut vm = checked(
        "push constant 1; call Memory.alloc 1; pop pointer 0; label AGAIN
         push this 0; pop pointer 1; push constant 1; pop that 100
         push local 0; push constant 1; add; pop local 0; push local 0; push constant 50; lt; if-goto AGAIN",
    );
    assert!(matches!(misuses(&mut vm)[..], [Misuse::Unwritten { .. }, Misuse::Null(_, 100)]));
    assert_eq!(vm.word(100), 0, "a write through null is left out");
}

/// Every word of the screen and most of the heap point to freed blocks, each to its own.
#[test]
fn more_freed_blocks_than_can_be_remembered_raise_no_false_alarm() {
    let mut vm = checked(
        "push constant 2; call Memory.alloc 1; pop pointer 0; push constant 9; pop this 0
         push constant 2100; pop local 0; label FILL
         push constant 1; call Memory.alloc 1; pop local 1; push local 0; pop pointer 1; push local 1; pop that 0
         push local 1; call Memory.deAlloc 1; pop temp 0
         push local 0; push constant 1; add; pop local 0; push local 0; push constant 24576; lt; if-goto FILL
         push constant 2100; pop pointer 1; push that 0; pop pointer 1; push that 0; pop temp 0
         push this 0; if-goto A; label A; push this 1; if-goto B; label B
         push local 1; pop pointer 1; push that 0; pop temp 0",
    );
    let found = misuses(&mut vm);
    assert!(
        matches!(found[..], [Misuse::Unwritten { index: 1, .. }, Misuse::AfterFree(..)]),
        "{found:?}"
    );
    assert_eq!(vm.live_blocks().unwrap().iter().map(|it| it.words).sum::<usize>(), 2);
}
