//! Each reason to stop, and the skipping of waits and idle loops.

use hack_machine::{Cpu, Engine, Keys, Machine, Stop, StopAt};

use super::model::Model;
use super::{ENGINES, assemble};

const ALL: StopAt = StopAt {
    hooks: false,
    request: false,
    key_read: false,
    wild_address: true,
    past_end: true,
    idle: true,
};
/// `while (true) {}` as the book's translator writes it.
const STACK_LOOP: &str = "@256 D=A @SP M=D (L) @SP M=M+1 A=M-1 M=0 M=!M M=!M \
                          @SP AM=M-1 D=M @END D;JNE @L 0;JMP (END)";
const KEY_LOOP: &str = "(L) @KBD D=M @L D;JEQ @0 M=D (END) @END 0;JMP";

fn on_each_engine(text: &str, test: impl Fn(Cpu)) {
    for engine in ENGINES {
        let mut cpu = Cpu::with_engine(&assemble(text), engine);
        cpu.stop_at = ALL;
        test(cpu);
    }
}

#[test]
fn a_jump_goes_to_the_old_a() {
    on_each_engine("@4 A=0;JMP", |mut cpu| {
        assert_eq!((cpu.run(2), cpu.pc(), cpu.a()), (Stop::Limit, 4, 0));
    });
}

#[test]
fn the_usual_end_halts_at_once() {
    on_each_engine("@7 D=A (END) @END 0;JMP", |mut cpu| {
        assert_eq!((cpu.run(u64::MAX), cpu.cycles()), (Stop::Halted, 4));
        assert_eq!((cpu.run(u64::MAX), cpu.cycles()), (Stop::Halted, 4));
    });
}

#[test]
fn a_stack_loop_halts_at_one_cycle_however_the_run_is_cut_up() {
    let text = format!("@20000 D=A @9 M=D (W) @8 M=M+1 @9 MD=M-1 @W D;JGT {STACK_LOOP}");
    let mut ends = Vec::new();
    for engine in ENGINES {
        for length in [7, 4096, u64::MAX] {
            let mut cpu = Cpu::with_engine(&assemble(&text), engine);
            cpu.stop_at = ALL;
            let stop = std::iter::repeat_with(|| cpu.run(length)).find(|stop| *stop != Stop::Limit);
            ends.push((stop, cpu.cycles(), cpu.ram()[8]));
        }
    }
    ends.dedup();
    assert!(matches!(ends[..], [(Some(Stop::Halted), _, 20000)]), "{ends:?}");
}

#[test]
fn a_loop_that_counts_or_blinks_has_not_halted() {
    for text in ["(L) @0 M=M+1 @L 0;JMP", "(L) @SCREEN M=!M @L 0;JMP"] {
        on_each_engine(text, |mut cpu| assert_eq!(cpu.run(3_000_000), Stop::Limit));
    }
}

#[test]
fn a_loop_on_the_keyboard_waits_until_the_key_changes() {
    on_each_engine(KEY_LOOP, |mut cpu| {
        assert_eq!(cpu.run(u64::MAX), Stop::WaitingForKey);
        cpu.input_mut().hold(65);
        assert_eq!((cpu.run(u64::MAX), cpu.ram()[0]), (Stop::Halted, 65));
    });
}

#[test]
fn a_loop_that_repaints_the_same_screen_waits() {
    let text = "(L) @SCREEN D=A @0 M=D (W) @KBD D=M @0 AM=M+1 A=A-1 M=D \
                @0 D=M @KBD D=D-A @W D;JLT @L 0;JMP";
    let mut cpu = Cpu::new(&assemble(text));
    cpu.stop_at = ALL;
    assert_eq!(cpu.run(1 << 30), Stop::WaitingForKey);
}

#[test]
fn idle_loops_are_skipped_to_the_exact_state() {
    for text in [STACK_LOOP, KEY_LOOP, "(L) @L 0;JMP"] {
        on_each_engine(text, |mut cpu| {
            let mut model = Model::new(&assemble(text), cpu.ram());
            cpu.stop_at.idle = false;
            for length in [100_003, 1, 50_000] {
                assert_eq!(cpu.run(length), model.run(length));
                model.assert_same(&cpu, text);
            }
            // Far more than could be run.
            assert_eq!((cpu.run(u64::MAX), cpu.cycles()), (Stop::Limit, u64::MAX));
        });
    }
}

#[test]
fn a_long_script_is_used_up_to_the_read() {
    on_each_engine(KEY_LOOP, |mut cpu| {
        cpu.input_mut().play(Keys::from_iter([(0, 1 << 50)]));
        assert_eq!(cpu.run(u64::MAX), Stop::KeysUsedUp);
        assert_eq!((cpu.input().reads(), cpu.cycles()), (1 << 50, (4 << 50) + 1));
    });
}

#[test]
fn countdowns_are_skipped() {
    // 30,000 x 30 waits of 65,536 turns: minutes, if they were run.
    let text = "@30 D=A @1 M=D (OUTER) @30000 D=A @0 M=D (INNER) D=0 (W) @W D=D-1;JNE \
                @0 MD=M-1 @INNER D;JGT @1 MD=M-1 @OUTER D;JGT";
    on_each_engine(text, |mut cpu| {
        assert_eq!(cpu.run(u64::MAX), Stop::PastEnd);
        assert_eq!(cpu.cycles(), 4 + 30 * (8 + 30_000 * (5 + 2 * 65_536)));
    });
}

#[test]
fn one_word_gives_each_of_its_stops_once() {
    on_each_engine("@24577 D=M", |mut cpu| {
        cpu.stop_at.key_read = true;
        cpu.set_breakpoints(&[1]);
        let wild = Stop::WildAddress(24577);
        let stops = [Stop::Breakpoint, wild, Stop::KeyRead, Stop::PastEnd, Stop::PastEnd];
        assert_eq!(stops.each_ref().map(|_| cpu.run(10)), stops);
    });
}

#[test]
fn a_changed_word_or_breakpoint_reaches_code_that_was_compiled() {
    let mut cpu = Cpu::with_engine(&assemble("(L) @0 M=M+1 @L 0;JMP"), Engine::EagerJit);
    cpu.run(40_000);
    cpu.set_rom(1, assemble("M=M-1")[0]);
    cpu.run(20_000);
    assert_eq!(cpu.ram()[0], 5000);
    cpu.set_breakpoints(&[3]);
    assert_eq!((cpu.run(20_000), cpu.pc()), (Stop::Breakpoint, 3));
    assert_eq!(cpu.native_cycles() > 50_000, cfg!(feature = "jit"));
    cpu.reset();
    assert_eq!((cpu.run(3), cpu.cycles(), cpu.ram()[0]), (Stop::Limit, 3, u16::MAX));
}
