//! Each part of the script language.

use hack_script::Verdict;

use crate::run;

const COUNT: (&str, &str) = ("T.asm", "(LOOP)\n@0\nM=M+1\n@LOOP\n0;JMP");

/// What a script that passes has written.
#[track_caller]
pub fn output(script: &str, files: &[(&str, &str)]) -> String {
    let (mut report, said) = run(&format!("output-file T.out, {script}"), files);
    assert!(matches!(report.verdict, Verdict::Passed { .. }), "{said}");
    report.outputs.remove(0).1
}

#[track_caller]
pub fn fails(script: &str, files: &[(&str, &str)], words: &[&str]) {
    let (report, said) = run(script, files);
    assert!(matches!(report.verdict, Verdict::Failed(_)), "{script}");
    assert!(words.iter().all(|word| said.contains(word)), "{script}:\n{said}");
}

#[test]
fn columns_are_laid_out_as_the_courses_tools_do() {
    let script = "set A %XFFFE, set D %B101, set RAM[12345] %D-1234,
        output-list A%D1.6.1 A%X1.4.1 D%B0.16.0 D RAM[12345]%D0.3.1 D%S2.3.0 D%X0.6.0; output;";
    assert_eq!(
        output(script, &[]),
        "|   A    |  A   |       D        | D |RAM[|  D  |  D   |\n\
         |     -2 | fffe |0000000000000101| 1 |234 |  5  |  0005|\n"
    );
}

#[test]
fn loops_repeat_and_a_bang_stops() {
    let script = "load T.asm, output-list RAM[0]%D0.6.0 time%D0.4.0 PC%D0.2.0;
        echo \"a, b; c\", breakpoint PC 2, /* ; */ clear-breakpoints, clear-echo;
        repeat 2 { ticktock, output; } // }
        while RAM[0] <> 5 { ticktock; } output;
        while time<=21 { ticktock; } output! output;";
    assert_eq!(
        output(script, &[COUNT]),
        "|RAM[0]|time|PC|\n|     0|   1| 1|\n|     1|   2| 2|\n|     5|  18| 2|\n|     6|  22| 2|\n"
    );
}

#[test]
fn a_jump_goes_to_the_old_a() {
    let script = "load T.asm, output-list PC%D0.2.0 A%D0.1.0; ticktock; ticktock; output;";
    assert_eq!(output(script, &[("T.asm", "@4\nA=0;JMP")]), "|PC|A|\n| 4|0|\n");
}

#[test]
fn the_rom_is_idle_past_the_program_and_then_ends() {
    let script = "load T.asm, output-list PC%D0.2.0 A%D0.1.0; repeat 50 { ticktock; } output;";
    assert_eq!(output(script, &[("T.asm", "@7")]), "|PC|A|\n|50|7|\n");
    fails(
        "load T.asm, repeat 40000 { ticktock; }",
        &[("T.asm", "@7")],
        &["past the end of the ROM"],
    );
}

#[test]
fn a_script_can_write_the_rom_and_press_keys() {
    let script = "set ROM[0] 24576, set ROM[1] %XFC10, set RAM[24576] 65, ticktock, ticktock,
        output-list D%D0.2.0 ROM[1]%X0.6.0; output;";
    assert_eq!(output(script, &[]), "|D |ROM[1]|\n|65|  fc10|\n");
}

#[test]
fn with_no_load_the_program_is_named_after_the_script() {
    assert_eq!(
        output("repeat 8 { ticktock; } output-list RAM[0]%D0.1.0; output;", &[COUNT]),
        "|R|\n|2|\n"
    );
}

#[test]
fn a_wild_address_names_the_pc_and_the_address() {
    let files = [("T.asm", "@24577\nM=1")];
    fails("load T.asm, repeat 5 { ticktock; }", &files, &["PC 1", "24577", "T.asm:2"]);
}

#[test]
fn vm_variables_follow_the_program() {
    let code = "function A.a 0\npush constant 7\ncall A.b 1\nlabel L\ngoto L\n\
                function A.b 1\npush argument 0\npop temp 2\npush constant 0\nreturn";
    let script = "load, output-list currentFunction%S0.3.0 line%S0.5.0 sp%D0.3.0 temp[2]%D0.1.0;
        while currentFunction <> A.b { vmstep; } set argument[0] 9, output;
        vmstep, vmstep, output; set line 6, vmstep, output;";
    assert_eq!(
        output(script, &[("A.vm", code)]),
        "|cur|line |sp |t|\n|A.b|A.b.0|263|0|\n|A.b|A.b.2|263|9|\n|A.b|A.b.1|264|9|\n"
    );
}

#[test]
fn a_built_in_function_takes_one_step() {
    let files = [
        ("A.vm", "push constant 4\ncall Os.twice 1\npop temp 0"),
        ("os/Os.vm", "function Os.twice 0\npush argument 0\npush argument 0\nadd\nreturn"),
    ];
    assert_eq!(
        output("load, repeat 3 { vmstep; } output-list temp[0]%D0.1.0; output;", &files),
        "|t|\n|8|\n"
    );
    fails("load, repeat 4 { vmstep; }", &files, &["no more commands"]);
}

#[test]
fn lines_are_compared_as_they_are_written() {
    let script = "output-file T.out, compare-to T.cmp, output-list A%D1.3.1 D%D1.3.1; set D 120, output; output;";
    let with = |expected| run(script, &[("T.cmp", expected)]);
    let (report, _) = with("|  A  |  D  |\r\n|*****| 1*0 |\r\n|   0 | 120 |\nspare");
    assert_eq!(report.verdict, Verdict::Passed { lines: 3 });
    for (expected, words) in [
        ("|  A  |  D  |\n|   0 | 130 |\n", "line 2, column 10: D is 120 and should be 130"),
        ("|  A  |  D  |\n|  0  | 120 |\n", "line 2, column 4: the spaces round A differ"),
        ("|  A  |  D  |\n|   0 | 120 | x\n", "line 2, column 14: the expected line is longer"),
        ("|  A  |  D  |\n", "line 2: T.cmp has no more lines"),
    ] {
        let (report, said) = with(expected);
        assert!(said.contains(words), "{said}");
        assert_eq!(report.outputs[0].1, "|  A  |  D  |\n|   0 | 120 |\n");
    }
}

#[test]
fn no_script_runs_for_ever() {
    fails(
        "load T.asm, compare-to T.asm, repeat { ticktock; }",
        &[COUNT],
        &["limit of 50000 steps"],
    );
    fails("while A = 0 { }", &[], &["limit of 50000 steps"]);
    fails("repeat { load T.asm, }", &[COUNT], &["at most 250 files"]);
    fails("output-list A%D999.999.999; repeat { output; }", &[], &["16 MiB"]);
    assert_eq!(run("repeat 50000 { ticktock; }", &[COUNT]).0.verdict, Verdict::Passed { lines: 0 });
}

#[test]
fn a_loop_that_only_a_person_can_end_is_interactive() {
    let verdict = |script| run(script, &[COUNT, ("T.cmp", "")]).0.verdict;
    for script in [
        "repeat { ticktock; }",
        "load T.asm, echo \"Press a key\"; output-list A; repeat { ticktock, output; }",
        "compare-to T.cmp, while RAM[24576] <> 75 { ticktock; }",
        "while 0 = RAM[24576] { ticktock; }",
    ] {
        assert_eq!(verdict(script), Verdict::Interactive, "{script}");
    }
    for script in [
        "repeat { ticktock! }",
        "ticktock! repeat { ticktock; }",
        "while RAM[24576] = 75 { ticktock; }",
        "while RAM[24576] = 0 { ticktock, set RAM[24576] 1; }",
    ] {
        assert_eq!(verdict(script), Verdict::Passed { lines: 0 }, "{script}");
    }
    fails("load Lost.asm, repeat { ticktock; }", &[], &["no such file"]);
    fails("load T.asm, repeat { vmstep; }", &[COUNT], &["for VM code"]);
}

#[test]
fn the_help_past_the_end_names_the_cause() {
    let on_cpu = |code, words| fails("repeat 40000 { ticktock; }", &[("T.asm", code)], words);
    on_cpu("@7\nD=A", &["after its last instruction", "`0;JMP`", "`return`", "T.asm:2"]);
    on_cpu("@END\n0;JMP\n(END)", &["after its last instruction"]);
    on_cpu("@900\n0;JMP\n(END)\n@END\n0;JMP", &["at PC 1 it jumped to 900", "T.asm:2"]);
    on_cpu("D=0\nA=-1\n0;JMP", &["at PC 2 it jumped to -1"]);
    on_cpu("// To do.", &["no instructions"]);

    let script = "set local 300, set argument 290, set RAM[295] 999, repeat 20 { vmstep; }";
    let on_vm = |code, words| fails(script, &[("Sys.vm", code)], words);
    on_vm("push constant 1", &["no more commands", "fewer steps", "`goto END`"]);
    on_vm(
        "function Sys.init 0\npush constant 1",
        &["`Sys.init` has come to its end", "`goto END`"],
    );
    on_vm("function Sys.init 0\nfunction Sys.f 0", &["`Sys.init` has come to its end"]);
    on_vm(
        "function Sys.init 0\ncall Sys.f 0\nfunction Sys.f 0",
        &["`Sys.f`", "without a `return`"],
    );
    on_vm("function Sys.f 0\npush constant 1\nreturn", &["nothing called has returned"]);
    let returns = [("Sys.vm", "function Sys.init 0\npush constant 0\nreturn")];
    fails("repeat 9 { vmstep; }", &returns, &["no caller to return to", "`goto END`"]);
}

#[test]
fn a_script_is_of_bounded_size() {
    fails(&";".repeat(2_000_001), &[], &["at most 2000000 words"]);
    fails(&format!("load {};", "a/".repeat(3000)), &[], &["at most 4096 bytes"]);
    let code = format!("function T.{} 0\nlabel L\ngoto L", "f".repeat(100_000));
    let script = "load, vmstep, output-list currentFunction%S0.1.0; repeat 200 { output; }";
    fails(script, &[("T.vm", &code)], &["limit of 50000 steps"]);
}

#[test]
fn mistakes_are_explained() {
    for (script, cause) in [
        ("tickock;", "did you mean `ticktock`?"),
        ("ticktock\noutput;", "missing before `output`"),
        ("ticktock", "has no end"),
        ("repeat 3 { ticktock }", "has no end"),
        ("repeat 3 { ticktock;", "never closed"),
        ("repeat 3 { repeat 2 { ticktock; } }", "cannot be nested"),
        ("}", "closes nothing"),
        ("", "no commands"),
        ("set Ram[0] 1;", "did you mean `RAM`?"),
        ("set RAM[24577] 1;", "`RAM[0]` to `RAM[24576]`"),
        ("set A 32768;", "-32768 to 32767"),
        ("set time 0;", "cannot be set"),
        ("output-list A%D1.6;", "as in `A%D1.6.1`"),
        ("output;", "needs an `output-list`"),
        ("load My Prog.asm;", "in quotes"),
        ("load T.asm, vmstep;", "for VM code"),
        ("output-file T.cmp, compare-to T.cmp;", "would overwrite"),
        ("/* open", "never closed"),
    ] {
        fails(script, &[COUNT], &[cause, "T.tst:"]);
    }
}
