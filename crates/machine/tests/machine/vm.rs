//! Stops, faults, keys and the interpreter's freedom from the ROM's limits.

use hack_machine::{Fault, Keys, Machine, Mode, Stop, Vm};
use hack_platform::os::Hook;
use hack_vm::{Program, Segment};

fn sys(text: &str) -> Program {
    crate::sys(text).0
}

fn interpreter(program: &Program) -> Vm {
    Vm::new(program, Mode::Run, 25_000_000).unwrap()
}

#[test]
fn labels_cost_no_step_and_a_function_one() {
    let mut vm =
        interpreter(&sys("function Sys.init 2; label A; label B; push constant 5; goto A"));
    let stack_pointers = [(); 4].map(|()| {
        vm.run(1);
        vm.ram()[0]
    });
    assert_eq!(stack_pointers, [263, 264, 264, 265]);
}

#[test]
fn reads_keys_by_script_or_as_held() {
    let mut vm = interpreter(&sys("function Sys.init 0; push constant 24576; pop pointer 1;
         label POLL; push that 0; push static 0; add; pop static 0; goto POLL"));
    vm.input_mut().play(Keys::from_iter([(100, 2), (7, 0), (1, 3)]));
    assert_eq!(vm.run(1000), Stop::KeysUsedUp);
    assert_eq!((vm.ram()[16], vm.input().reads()), (203, 5));
    vm.input_mut().hold(10);
    vm.stop_at.key_read = true;
    assert_eq!([vm.run(1000), vm.run(1000)], [Stop::KeyRead, Stop::KeyRead]);
    assert_eq!(vm.ram()[16], 213);
}

#[test]
fn stops_at_hooks_and_empty_loops() {
    let mut vm = interpreter(&sys(
        "function Sys.init 0; push constant 3; push constant 9; call Output.moveCursor 2;
         label L; push constant 0; not; not; if-goto END; goto L; label END; return;
         function Output.moveCursor 0; push constant 0; return",
    ));
    (vm.stop_at.hooks, vm.stop_at.idle) = (true, true);
    assert_eq!(vm.run(1000), Stop::Called(Hook::MoveCursor, [3, 9]));
    assert!(vm.innermost_calls().map(|frame| frame.function).eq(["Output.moveCursor", "Sys.init"]));
    assert_eq!(vm.run(1000), Stop::Halted);
}

#[test]
fn a_wild_address_is_reported_and_then_wraps_as_on_the_hardware() {
    let mut vm = interpreter(&sys(
        "function Sys.init 0; push constant 32767; pop pointer 1; push constant 6; pop that 3001;
         push constant 0; return",
    ));
    vm.stop_at.wild_address = true;
    assert_eq!([vm.run(1000), vm.run(1000)], [Stop::WildAddress(35768), Stop::Halted]);
    assert_eq!(vm.ram()[3000], 6);
}

#[test]
fn faults_name_their_line() {
    for (text, fault, line) in [
        ("function Sys.init 0; call Sys.init 0", Fault::StackOverflow, 2),
        ("push constant 1; add", Fault::StackUnderflow, 2),
        ("function Sys.init 0; push constant 1; call A.b 1", Fault::Missing("A.b".into()), 3),
        ("function Sys.init 0; push constant 1; function Sys.next 0", Fault::NoReturn, 2),
        (
            "function Sys.init 0; push constant 1; pop argument 0; push constant 0; return",
            Fault::BrokenFrame,
            5,
        ),
    ] {
        let (program, sources) = crate::sys(text);
        let mut vm = interpreter(&program);
        assert_eq!(vm.run(100_000), Stop::Fault(fault.clone()));
        assert_eq!(vm.run(1), Stop::Fault(fault));
        assert_eq!(sources.line(vm.calls()[0].span.unwrap()), line);
    }
}

#[test]
fn scripts_have_their_segments_checked() {
    for (text, fault) in [
        (
            "function Sys.init 2; push local 2",
            Fault::NoSuchIndex { segment: Segment::Local, index: 2, count: 2 },
        ),
        (
            "function Sys.init 0; call Sys.f 0; function Sys.f 0; push argument 0",
            Fault::NoSuchIndex { segment: Segment::Argument, index: 0, count: 0 },
        ),
        ("push this 3", Fault::OutsideSegment { segment: Segment::This, address: 3 }),
        ("push that 2047", Fault::OutsideSegment { segment: Segment::That, address: 2047 }),
    ] {
        assert_eq!(Vm::new(&sys(text), Mode::Script, 0).unwrap().run(10), Stop::Fault(fault));
    }
}

#[test]
fn runs_more_code_and_statics_than_a_rom_can() {
    let fill: String =
        (0..1000).map(|index| format!("push constant {index}; pop static {index};")).collect();
    let sum: String =
        (0..1000).map(|index| format!("push static {index}; call Sys.add 2;")).collect();
    let padding = "not;".repeat(70_000);
    let mut vm = interpreter(&sys(&format!(
        "function Sys.init 0; {fill} push constant 0; {padding} {sum} pop temp 0; push constant 0; return;
         function Sys.add 0; push argument 0; push argument 1; add; return"
    )));
    assert_eq!(vm.run(u64::MAX), Stop::Halted);
    assert_eq!(vm.ram()[5], (0..1000u32).sum::<u32>() as u16);
}

#[test]
fn only_our_own_delay_is_charged_by_the_clock() {
    let mut program = sys("function Sys.init 0; push constant 40; call Sys.delay 1; return;
         function Sys.delay 0; push constant 0; return");
    for (built_in, cycles) in [(false, 7), (true, 1_000_009)] {
        program.modules[0].built_in = built_in;
        let mut vm = interpreter(&program);
        while vm.run(999) == Stop::Limit {}
        assert_eq!(vm.cycles(), cycles);
    }
}
