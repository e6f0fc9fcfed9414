//! What is said of a script that passes.

use hack_script::Verdict;

use crate::run_named;

#[track_caller]
fn notes_of(name: &str, script: &str, files: &[(&str, &str)]) -> String {
    let (report, said) = run_named(name, script, files);
    assert!(matches!(report.verdict, Verdict::Passed { .. }), "{said}");
    report.notes.iter().map(|note| format!("{}\n", note.text)).collect()
}

/// There is a note with all of `words`, or none if there are no words.
#[track_caller]
fn check(script: &str, files: &[(&str, &str)], words: &[&str]) {
    let notes = notes_of("T.tst", script, files);
    assert_eq!(notes.is_empty(), words.is_empty(), "{files:?}\n{notes}");
    assert!(words.iter().all(|word| notes.contains(word)), "{files:?}\n{notes}");
}

#[test]
fn instructions_that_the_java_tool_does_not_run() {
    let to_minus = "@32767\nD=!A\n@7\nA=D+A";
    for (code, words) in [
        (&*format!("{to_minus}\n0;JMP\nD=0\nD=0"), &["would stop", "-32761", "T.asm:5"][..]),
        (&format!("{to_minus}\nD;JLT\nD=0\nD=0"), &["negative address"]),
        (&format!("{to_minus}\nD;JGT\nD=0\nD=0"), &[]),
        ("D=0\n.word 1000110000010000", &["would stop", "PC 1", "starts with 100", "T.asm:2"]),
        (".word 1100110000010000", &["starts with 110"]),
        (".word 1110000001010000", &["another way", "not in the book"]),
        ("@2\nA=0;JMP\nD=0", &["another way", "writes A and jumps"]),
        ("@2\nA=1;JEQ\nD=0", &[]),
        ("@4\nD=A\nA=D\n0;JMP\nD=0", &[]),
    ] {
        let code = format!("{code}\n(END)\n@END\n0;JMP");
        for script in ["repeat 200 { ticktock; }", "repeat 200 { ticktock, set RAM[9] 0; }"] {
            check(script, &[("T.asm", &code)], words);
        }
    }
}

#[test]
fn only_words_that_run_are_noted() {
    let (illegal, run) = ("set ROM[2] %X8C10,", "repeat 50 { ticktock; }");
    check(&format!("{illegal} {run}"), &[], &["starts with 100"]);
    check(&format!("set ROM[9] 0, repeat 2 {{ ticktock; }} {illegal} {run}"), &[], &["PC 2"]);
    check(&format!("{illegal} repeat 2 {{ ticktock; }}"), &[], &[]);
    check(&format!("{illegal} set ROM[1] %XEA87, {run}"), &[], &[]);
    check(&format!("set ROM[2] %X8000, {run}"), &[], &[]);
    let jump = [("T.asm", "@0\n0;JMP")];
    check(&format!("load T.asm, set PC 1, set A -32768, {run}"), &jump, &["-32768"]);
}

#[test]
fn spellings_that_the_java_assembler_refuses() {
    for (code, words) in [
        ("@5\nDM=1", &["`MD`", "T.asm:2"][..]),
        ("@5 M=1", &["several instructions"]),
        ("@5\n/* Five. */", &["`/* */`", "T.asm:2"]),
        ("@5 // /* DM=1\nMD=1\nD=M[5]\nD=A+D", &[]),
    ] {
        check("load T.asm;", &[("T.asm", code)], words);
    }
}

#[test]
fn pointers_that_the_java_tool_refuses() {
    for (pointer, taken, refused) in [
        (0, &[0, 2048, 16383, -1][..], &[1, 2047, 16384][..]),
        (1, &[0, 2048, 24576], &[1, 2047, 24577, -1]),
    ] {
        let code = format!("push temp 0\npop pointer {pointer}");
        for value in taken.iter().chain(refused) {
            let said = format!("`pop pointer {pointer}` of {value},");
            let words = if taken.contains(value) { &[][..] } else { &[&said[..], "T.vm:2"] };
            check(&format!("set temp[0] {value}, vmstep, vmstep;"), &[("T.vm", &code)], words);
        }
    }
}

#[test]
fn a_function_is_named_after_its_file() {
    check("vmstep;", &[("T.vm", "function Other.f 0")], &["not named after its file", "T.vm:1"]);
    check("vmstep;", &[("T.vm", "function T.f 0\nfunction unused 0")], &[]);
}

#[test]
fn comparison_files_and_lists_that_the_java_tool_refuses() {
    let script = "compare-to T.cmp, output-list A%D0.1.0; output;";
    check(script, &[("T.cmp", "|A|\r\n|0| \t\r\n")], &["trailing spaces in line 2", "T.cmp:2:4"]);
    check(script, &[("T.cmp", "\u{feff}|A|\n|0|\n")], &["byte order mark"]);
    check(script, &[("T.cmp", "|A|\r\n|0|\r\nspare  \n")], &[]);
    check(&format!("output-list {};", "A ".repeat(21)), &[], &["over 20 columns"]);
    check(&format!("output-list {};", "A ".repeat(20)), &[], &[]);
}

#[test]
fn built_in_classes_are_named() {
    let main = ("Main.vm", "call Math.f 0\ncall Array.f 0");
    let (math, array) = ("function Math.f 0", ("os/Array.vm", "function Array.f 0"));
    let (ours, own) = ([main, ("os/Math.vm", math), array], [main, ("Math.vm", math), array]);
    let notes = |name, files: &[_]| notes_of(name, "load;", files);
    assert!(notes("a/MathTest.tst", &ours).contains("tested the built-in `Math`, and none"));
    assert_eq!(notes("a/MathTest.tst", &own), "");
    assert_eq!(
        notes("Maths.tst", &ours),
        "note: the program ran with the built-in `Array`, `Math`\n"
    );
    assert_eq!(notes("T.tst", &own), "note: the program ran with the built-in `Array`\n");
}
