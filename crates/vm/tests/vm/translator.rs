//! What the book's mapping does beyond the commands themselves.

use hack_asm::debug::Event;
use hack_machine::Machine;
use hack_platform::os::Hook;
use hack_vm::translate;

use crate::{CLOCK_HZ, Translated, program, sys};

#[test]
fn drops_unused_functions_only_if_there_is_a_sys_init() {
    let text = |program| translate(&program, CLOCK_HZ).unwrap().listing.to_string();
    let unused = "function Sys.unused 0; push constant 1; return;";
    let whole = text(sys(&format!("{unused} function Sys.init 0; push constant 0; return")));
    assert!(
        whole.contains("start-up")
            && whole.contains("// push constant 0")
            && !whole.contains("unused")
    );
    let part = text(sys(&format!("function Sys.first 0; push constant 0; return; {unused}")));
    assert!(!part.contains("start-up") && part.contains("(Sys.unused)"));
}

#[test]
fn has_room_for_240_statics() {
    let with = |count| {
        let pops: String =
            (0..count).map(|index| format!("push constant 1; pop static {index};")).collect();
        translate(&sys(&format!("function Sys.init 0; {pops} push constant 0; return")), CLOCK_HZ)
    };
    assert!(with(240).is_ok());
    assert!(with(241).unwrap_err()[0].headline.contains("241 statics"));
}

#[test]
fn names_that_would_clash_in_assembly_stay_apart() {
    let mut rom = Translated::new(
        &program(&[
            ("Sys", "function Sys.init 0; push constant 1; pop static 0; call SP 0; call Sys.0 0; add;
                     call é 0; add; call $call 0; add; push static 0; add; pop temp 0; push constant 0; return"),
            ("my file", "function SP 0; push constant 2; return; function Sys.0 0; push constant 4; return;
                         function é 0; push constant 8; pop static 0; push static 0; return"),
            ("my_file", "function $call 0; push static 0; push constant 16; add; return"),
        ])
        .0,
    );
    rom.next_event();
    assert_eq!(rom.cpu.ram()[5], 31);
}

#[test]
fn probes_give_arguments_and_backtraces() {
    let mut rom = Translated::new(&sys(
        "function Sys.init 1; push constant 3; push constant 9; call Output.moveCursor 2; return;
         function Output.moveCursor 2; push constant 1; call Gone.away 1; return",
    ));
    let Event::Enter { hook: Hook::MoveCursor, arguments } = rom.next_event() else { panic!() };
    assert!(arguments.iter().map(|at| at.read(rom.cpu.ram())).eq([3, 9]));
    assert_eq!(rom.backtrace(), ["Output.moveCursor", "Sys.init", "(start-up)"]);
    assert_eq!(rom.next_event(), Event::Missing("Gone.away".to_owned()));
    assert_eq!(rom.backtrace()[1..], ["Output.moveCursor", "Sys.init", "(start-up)"]);
}

#[test]
fn the_stack_never_reaches_the_heap() {
    for body in [
        "function Sys.init 2; push constant 1; push constant 1; call Sys.init 1; return",
        "function Sys.init 0; label MORE; push constant 1; push constant 1; goto MORE",
        "function Sys.init 3000; push constant 0; return",
    ] {
        let mut rom = Translated::new(&sys(body));
        rom.cpu.ram_mut()[2048] = 77;
        assert_eq!(rom.next_event(), Event::StackOverflow);
        assert_eq!(rom.cpu.ram()[2048], 77);
        assert_eq!(rom.backtrace().last(), Some(&"(start-up)"));
    }
}
