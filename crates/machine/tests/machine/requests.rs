//! Requests to the devices, on every machine.

use hack_machine::{Cpu, Keys, Machine, Mode, Stale, Stop, StopAt, Vm};
use hack_platform::device::{Operation, SIGNATURE};

use crate::cpu::{ENGINES, assemble};
use crate::sys;

const BLOCK: u16 = 3000;
const SUM: u16 = 3010;

/// Each asks for operation 1 for ever, and adds up the answers.
fn machines() -> Vec<Box<dyn Machine>> {
    let rom = assemble(
        "(L) @18497 D=A @3000 M=D @17227 D=A @3001 M=D @3002 M=1 @3000 D=A @KBD M=D \
         @3005 D=M @3010 M=D+M @L 0;JMP",
    );
    let code = "function Sys.init 0; push constant 3000; pop pointer 0
        push constant 24576; pop pointer 1; label L
        push constant 18497; pop this 0; push constant 17227; pop this 1; push constant 1; pop this 2
        push pointer 0; pop that 0; push this 10; push this 5; add; pop this 10; goto L";
    let vm = |mode| Box::new(Vm::new(&sys(code).0, mode, 1000).unwrap()) as Box<dyn Machine>;
    let cpus = ENGINES.map(|engine| Box::new(Cpu::with_engine(&rom, engine)) as Box<dyn Machine>);
    let mut machines = Vec::from_iter(cpus.into_iter().chain([Mode::Run, Mode::Checked].map(vm)));
    let stop_at = StopAt { request: true, idle: true, key_read: true, ..StopAt::default() };
    machines.iter_mut().for_each(|machine| machine.set_stop_at(stop_at));
    machines
}

/// Answers so many requests, unless the log has their replies, and stops at the next.
fn answer(machine: &mut dyn Machine, word: u16, count: usize) {
    for _ in 0..count {
        if machine.input().next_reply(Operation::Millis).is_none() {
            machine.input_mut().reply(Operation::Millis, word);
        }
        assert!(matches!(machine.run(u64::MAX), Stop::Request(_)));
    }
}

#[test]
fn a_request_waits_for_its_reply_and_is_neither_a_key_read_nor_a_halt() {
    for mut machine in machines() {
        let (stop, cycles) = (machine.run(u64::MAX), machine.cycles());
        assert!(matches!(stop, Stop::Request(it) if it.operation == Operation::Millis));
        assert_eq!((machine.run(u64::MAX), machine.cycles()), (stop, cycles));
        machine.input_mut().reply(Operation::Millis, 7);
        assert_eq!(machine.run(1), Stop::Limit);
        assert_eq!(machine.ram()[BLOCK.into()..][..6], [0, 0, 1, 0, 0, 7]);
        machine.run(u64::MAX);
        answer(&mut *machine, 0, 20_000);
        assert_eq!((machine.word(SUM), machine.input().reads()), (7, 0));
    }
}

#[test]
fn with_no_devices_the_block_stays_as_it_is() {
    for mut machine in machines() {
        machine.set_stop_at(StopAt::default());
        assert_eq!(machine.run(100_000), Stop::Limit);
        assert_eq!(
            (&machine.ram()[BLOCK.into()..][..2], machine.input().key()),
            (&SIGNATURE[..], 0)
        );
    }
}

#[test]
fn only_a_whole_block_with_the_signature_and_a_known_operation_is_a_request() {
    let [first, second] = SIGNATURE;
    for (block, words, is_request) in [
        (24570, [first, second, 22], true),
        (24571, [first, second, 22], false),
        (100, [first, first, 1], false),
        (100, [first, second, 0], false),
        (100, [first, second, 999], false),
    ] {
        let mut cpu = Cpu::new(&assemble(&format!("@{block} D=A @KBD M=D")));
        cpu.ram_mut()[block..][..3].copy_from_slice(&words);
        cpu.stop_at.request = true;
        assert_eq!(cpu.run(4) != Stop::Limit, is_request, "{words:?} at {block}");
    }
}

#[test]
fn a_snapshot_replays_the_replies_until_the_input_is_changed() {
    for mut machine in machines() {
        machine.run(u64::MAX);
        let early = machine.snapshot();
        answer(&mut *machine, 1, 5);
        answer(&mut *machine, 100, 3);
        let late = machine.snapshot();
        machine.restore(&early).unwrap();
        answer(&mut *machine, 9999, 6);
        assert_eq!(machine.word(SUM), 105);
        machine.restore(&late).unwrap();
        assert_eq!(*machine.input().past_replies()[0], Keys::from_iter([(1, 5), (100, 3)]));
        machine.restore(&early).unwrap();
        machine.input_mut().hold(65);
        answer(&mut *machine, 2, 9);
        assert_eq!((machine.word(SUM), machine.restore(&late)), (18, Err(Stale)));
    }
}

#[test]
fn an_answer_is_a_write_to_a_watched_word() {
    for mut machine in machines() {
        machine.set_watches(&[BLOCK + 5]);
        machine.run(u64::MAX);
        machine.input_mut().reply(Operation::Millis, 7);
        assert_eq!(machine.run(u64::MAX), Stop::Written(BLOCK + 5));
    }
}
