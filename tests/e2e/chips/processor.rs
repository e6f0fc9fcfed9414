//! `--cpu`: programs on the user's gates.

use super::{edit, ours};
use crate::common::{Scratch, main_class};

const CPU: &str = "--headless --cpu 05/CPU.hdl --chips .";
const WAYS: [&str; 4] = ["", "--no-jit", "--no-lockstep", "--no-lockstep --no-jit"];
/// 200 + 100, and then a jump on it.
const SUM: &str = "@200\nD=A\n@100\nD=D+A\n@0\nM=D\n@END\nD;JGT\n@1\nM=1\n(END)\n@END\n0;JMP";

fn with_sum() -> Scratch {
    let folder = ours();
    folder.write("Sum.asm", SUM);
    folder
}

#[test]
fn a_run_is_the_same_on_the_users_cpu() {
    let folder = ours();
    let body = "var int n; let n = Keyboard.readInt(\"n? \"); do Screen.drawCircle(99, 99, n);
                do Output.printInt(n * Random.below(100)); do Clock.waitUntil(30); do Output.printInt(Clock.millis());";
    folder.write("P/Main.jack", main_class(body));
    let outcome = |flags: &str| {
        let line = format!("run P --seed 5 --screenshot s.png --record r --dump 0:4000 {flags}");
        let run = folder.hack_with(line.split_whitespace(), "21\n").succeeds();
        (run.stdout, run.stderr, std::fs::read(folder.path("s.png")).unwrap(), folder.read("r"))
    };
    let expected = outcome("--headless");
    assert!(expected.0.starts_with("n? 21\n"));
    for way in WAYS {
        assert!(outcome(&format!("{CPU} {way}")) == expected, "{way}");
    }
    assert!(outcome("--headless --cpu 05/CPU.hdl") == expected);
}

#[test]
fn hackenstein_draws_the_same_frame() {
    let folder = ours();
    let screen = |flags: &str| {
        folder
            .hack(&format!("play --seed 1 --keys r:1,left:9 --screenshot s.png {flags}"))
            .succeeds();
        std::fs::read(folder.path("s.png")).unwrap()
    };
    assert!(screen(CPU) == screen("--headless"));
}

#[test]
fn the_first_difference_names_the_instruction_and_the_pin() {
    for (file, old, new, words, alone) in [
        (
            "02/Add16.hdl",
            "c=into8",
            "c=false",
            "during `M=D` at ROM[5]: `outM` is 44 and should be 300|Sum.asm:6|since `D=D+A` at ROM[3]",
            [44, 0],
        ),
        (
            "05/CPU.hdl",
            "Mux(a=instruction[0]",
            "Mux(a=false",
            "after `D;JGT` at ROM[7]: `pc` is 8 and should be 10|Sum.asm:8|instruction 8 of the run",
            [300, 1],
        ),
        (
            "05/CPU.hdl",
            "And(a=instruction[15], b=instruction[3]",
            "And(a=true, b=instruction[3]",
            "during `@200` at ROM[0]: `writeM` is 1 and should be 0",
            // `@END` stores `D&A` at 0.
            [0, 0],
        ),
        (
            "01/Mux16.hdl",
            "a=a[3]",
            "a=false",
            "after `@200` at ROM[0]: `addressM` is 192 and should be 200",
            [-1; 2],
        ),
    ] {
        let folder = with_sum();
        edit(&folder, file, old, new);
        for way in &WAYS[..2] {
            let run = folder.hack(&format!("run Sum.asm {CPU} {way}")).exits(1);
            words.split('|').fold(run, |run, words| run.says(words));
        }
        for way in WAYS[2..].iter().filter(|_| alone[0] >= 0) {
            let run = folder.hack(&format!("run Sum.asm {CPU} --cycles 99 --dump 0:1 {way}"));
            assert_eq!(run.succeeds().dumped(), alone, "{new}");
        }
    }
}

#[test]
fn a_loop_is_no_halt_until_the_users_cpu_has_gone_round_it() {
    let folder = with_sum();
    edit(&folder, "05/CPU.hdl", "b=instruction[1], sel=isZero", "b=false, sel=isZero");
    folder
        .hack(&format!("run Sum.asm {CPU}"))
        .exits(1)
        .says("after `0;JMP` at ROM[11]: `pc` is 12");
    folder.hack(&format!("run Sum.asm {CPU} --no-lockstep")).succeeds().says("ran past its last");
}

#[test]
fn no_turn_of_a_wait_is_skipped_while_the_cpu_counts() {
    let folder = ours();
    // The jumps fail from cycle 16,384 on.
    let late = "PC(inc=true, in=false, load=false, reset=false, out[14]=late);
                DMux(in=holds, sel=late, a=early); And(a=instruction[15], b=early";
    edit(&folder, "05/CPU.hdl", "And(a=instruction[15], b=holds", late);
    folder.write("Wait.asm", "(WAIT)\n@KBD\nD=M\n@WAIT\nD;JEQ").write("Sum.asm", SUM);
    folder
        .hack(&format!("run Wait.asm {CPU} --cycles 99999"))
        .exits(1)
        .says("instruction 16,388 of the run");
    assert_eq!(folder.hack(&format!("run Sum.asm {CPU} --dump 0")).succeeds().dumped(), [300]);
}

#[test]
fn a_fault_in_jack_has_its_line() {
    let folder = ours();
    edit(&folder, "02/Add16.hdl", "c=into15", "c=false");
    folder.write(
        "P/Main.jack",
        main_class("do Memory.poke(9000, Memory.peek(9000) + Memory.peek(9001));"),
    );
    let run = folder.hack(&format!("run P {CPU} --set 9000=16384 --set 9001=16384"));
    run.exits(1).says("`outM` is 0 and should be -32768").says("at Main.main (P/Main.jack:3)");
}

#[test]
fn a_cpu_may_keep_its_registers_in_a_built_in_memory() {
    let folder = with_sum();
    edit(&folder, "05/CPU.hdl", "DRegister(in=result", "RAM8(address=true, in=result");
    let run = folder.hack("run Sum.asm --headless --cpu 05/CPU.hdl --dump 0");
    assert_eq!(run.succeeds().dumped(), [300]);
}

#[test]
fn what_cannot_run_is_refused() {
    let folder = with_sum();
    folder
        .hack("run Sum.asm --headless --cpu 02/ALU.hdl")
        .exits(1)
        .says("does not have the pins of a CPU");
    folder.hack("run Sum.asm --headless --cpu Sum.asm").exits(2);
    folder.hack("run Sum.asm --headless --cpu Gone.hdl").exits(2);
    folder.hack("run Sum.asm --headless --chips .").exits(2);
    folder.hack("run 05/CPU.hdl --headless").exits(2).says("with `--cpu`");
    folder.hack(&format!("run Sum.asm {CPU} --check")).exits(2);
    folder.hack(&format!("play {CPU} --profile")).exits(2);
    folder.hack(&format!("run Sum.asm {CPU} --record 01/Not.hdl")).exits(2);
    folder.write("01/Xor.hdl", "CHIP Xor { IN a, b; OUT out; PARTS: }");
    folder.hack(&format!("run Sum.asm {CPU}")).exits(1).says("the part `Xor` is not started");

    let folder = with_sum();
    edit(&folder, "05/CPU.hdl", "out=a, out[0..14]=addressM", "out=a");
    edit(&folder, "05/CPU.hdl", "out=forA", "out=forA, out[0..14]=addressM");
    folder.hack(&format!("run Sum.asm {CPU}")).exits(1).says("`addressM` is 200 and should be 0");
    folder
        .hack(&format!("run Sum.asm {CPU} --no-lockstep"))
        .exits(1)
        .says("`addressM` follows an input");
}
