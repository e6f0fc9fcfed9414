//! `--keep-going`.

use super::{checked, lines_of};
use crate::common::Scratch;

#[test]
fn each_faulty_line_is_listed_once_and_the_run_fails_at_its_end() {
    let body = "var Array a, b, none; var String s; var int i, sum;
        let a = Array.new(3); let b = Array.new(2); let s = \"AB\"; do b.dispose(); do s.dispose();
        while (i < 100) {
            let a[3] = 1; let sum = a[3] + a[-1];
            let b[0] = i;
            let sum = s.charAt(0);
            let sum = s.charAt(1);
            let none[200] = 1;
            do b.dispose();
            let a = 24577; let a[i] = 1; let a = Array.new(3);
            let i = i + 1;
        }
        do Output.printInt(i);";
    let folder = Scratch::with_main(body);
    let run = folder.hack("run . --headless --keep-going").exits(1);
    assert_eq!((lines_of(&run, "error"), &*run.stdout), (vec![6, 7, 8, 9, 10, 11, 12], "100\n"));
    assert_eq!(lines_of(&folder.hack("run . --headless --check").exits(1), "error"), [6]);
}

#[test]
fn a_write_through_null_breaks_nothing() {
    let statements = "let a[0] = 3; let a[1] = 0; let a[-1] = 0; let i = 7; do Output.printInt(i);";
    for run in checked(statements, "--keep-going") {
        assert_eq!((lines_of(&run, "error"), &*run.stdout), (vec![4, 5, 6], "7\n"));
    }
}

#[test]
fn a_warning_does_not_hide_a_fault_on_its_line() {
    for run in checked("let a = Array.new(2); let i = a[a[0] + 2];", "--keep-going") {
        assert_eq!([lines_of(&run, "warning: unwritten"), lines_of(&run, "error")], [[5], [5]]);
    }
}

#[test]
fn a_fault_that_cannot_be_passed_still_ends_the_run() {
    for run in
        checked("let a = Array.new(2); let a[2] = 0; let i = 1 / i; let a[3] = 0;", "--keep-going")
    {
        assert_eq!(lines_of(&run.exits(1).says("division by zero"), "error"), [5, 6]);
    }
}

#[test]
fn a_rom_has_each_wild_line_listed() {
    let folder = Scratch::new();
    folder.write("Wild.asm", "(L)\n@30000\nM=1\n@30001\nD=M\n@L\n0;JMP\n");
    let run = folder.hack("run Wild.asm --headless --keep-going --cycles 1000").exits(1);
    assert_eq!(run.says("Wild.asm:3").says("Wild.asm:5").stderr.matches("wild address").count(), 2);
}
