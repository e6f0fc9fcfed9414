//! `hack test`, and the course's projects 4 to 8 and 12.

use std::fs;

use sha2::{Digest, Sha256};

use crate::common::{Outcome, Scratch, repository, shared};
use crate::messy::variants;

const PROGRAM: &str = "@R0\nD=M\n@R1\nM=D+1\n";
const SCRIPT: &str = "// Marks RAM.\nload Inc.asm,\noutput-file Inc.out,\ncompare-to Inc.cmp,\n\
                      output-list RAM[1]%D1.6.1;\nset RAM[0] 41;\nrepeat 4 {\n  ticktock;\n}\noutput;\n";
const OUTPUT: &str = "| RAM[1] |\n|     42 |\n";

fn write_test(folder: &Scratch, place: &str, expected: &str) {
    for (name, text) in [("Inc.asm", PROGRAM), ("Inc.tst", SCRIPT), ("Inc.cmp", expected)] {
        folder.write(format!("{place}/{name}"), text);
    }
}

#[track_caller]
fn all_pass(run: Outcome, scripts: usize) {
    let totals = format!(": {scripts} passed, 0 failed, 0 skipped\n");
    assert!(
        run.stdout.ends_with(&totals) && !run.stdout.contains("nothing"),
        "{}{}",
        run.stdout,
        run.stderr
    );
    run.succeeds();
}

#[track_caller]
fn all_pass_quietly(run: Outcome, scripts: usize) {
    assert_eq!(run.stderr, "");
    all_pass(run, scripts);
}

#[test]
fn a_folder_is_searched_and_each_script_reported() {
    let folder = Scratch::new();
    write_test(&folder, "a", OUTPUT);
    write_test(&folder, "b é/<&>", &OUTPUT.replace("42", "43"));
    write_test(&folder, ".hidden", "");
    folder.write("c/And.hdl", "CHIP And { IN a, b; OUT out; PARTS: }");
    folder.write("c/And.TST", "load And.hdl, set a 1, eval;").write("d/Lost.tst", "load Lost.asm;");
    let run = folder.hack("test . --junit results.xml").exits(1).says("Inc.cmp:2:8");
    assert_eq!(
        run.stdout,
        "ok       a/Inc.tst\n\
         FAILED   b é/<&>/Inc.tst: comparison failure at line 2, column 8: RAM[1] is 42 and should be 43\n\
         skipped  c/And.TST (not started)\n\
         FAILED   d/Lost.tst: cannot read d/Lost.asm: no such file or directory\n\
         4 scripts: 1 passed, 2 failed, 1 skipped\n"
    );
    assert_eq!([folder.read("a/Inc.out"), folder.read("b é/<&>/Inc.out")], [OUTPUT; 2]);
    let xml = folder.read("results.xml");
    for part in [
        r#"tests="4" failures="1" errors="1" skipped="1""#,
        "b é/&lt;&amp;&gt;/Inc.tst",
        "<skipped ",
        "<error ",
    ] {
        assert!(xml.contains(part), "{xml}");
    }
    assert!(!xml.contains("<&>"));
}

#[test]
fn every_way_of_saving_a_script_gives_the_same_output() {
    let folder = Scratch::new();
    let scripts = variants(SCRIPT);
    for (number, script) in scripts.iter().enumerate() {
        write_test(&folder, &number.to_string(), "\u{feff}| RAM[1] |\r\n|     42 |");
        folder.write(format!("{number}/Inc.tst"), script);
    }
    fs::rename(folder.path("0/Inc.asm"), folder.path("0/inc.ASM")).unwrap();
    all_pass(folder.hack("test"), scripts.len());
    assert!((0..scripts.len()).all(|number| folder.read(format!("{number}/Inc.out")) == OUTPUT));
}

#[test]
fn the_limit_is_stated_and_adjustable() {
    let folder = Scratch::new();
    write_test(&folder, ".", OUTPUT);
    folder.hack("test Inc.tst --limit 3").exits(1).says("limit of 3 steps").says("--limit");
    folder.hack("test Inc.tst --limit 4").succeeds();
    folder
        .write("Inc.asm", "@0\n0;JMP")
        .write("Inc.tst", "load Inc.asm, while A = 0 { ticktock; }");
    folder.hack("test").exits(1).says("limit of 100000000 steps");
}

#[test]
fn a_wrong_call_is_not_a_pass() {
    let folder = Scratch::new();
    folder.write("Inc.asm", PROGRAM);
    folder.hack("test").exits(1).says("no .tst file");
    folder.hack("test Inc.asm").exits(2);
    folder.hack("test missing").exits(2);
}

#[test]
fn loading_a_folder_builds_its_jack_with_the_os_classes_that_it_lacks() {
    let folder = Scratch::with_main(
        "do Sys.wait(30000);\ndo Memory.poke(8000, Math.abs(1) + Memory.peek(9000));",
    );
    let script = "load, compare-to T.cmp, set RAM[9000] 2, output-list RAM[8000]%D0.1.0; repeat 20 { vmstep; } output;";
    folder.write("T.tst", script).write("T.cmp", "|R|\n|3|\n");
    all_pass(folder.hack("test"), 1);
    folder.write(
        "Math.jack",
        "class Math { function void init() { return; } function int abs(int x) { return 5; } }",
    );
    folder.hack("test").exits(1).says("RAM[8000] is 7 and should be 3");
    folder.write("Math.jack", "class Math { function int abs(int x) { do Sys.error(9); return 0; } function void init() { return; } }");
    folder.hack("test").exits(1).says("had called Sys.error(9)").says("Math.jack:1");
    folder.write("Math.jack", "class Math { oops }");
    folder.hack("test").exits(1).says("Math.jack:1:14");
}

#[test]
#[ignore = "needs ../shared"]
fn project_4() {
    let folder = Scratch::copy_of(&shared("course/04"));
    for (place, name) in [("mult", "Mult.asm"), ("fill", "Fill.asm")] {
        folder.write(
            format!("{place}/{name}"),
            fs::read(repository("tests/asm").join(name)).unwrap(),
        );
    }
    all_pass_quietly(folder.hack("test"), 2);
    folder.write("mult/Mult.cmp", folder.read("mult/Mult.cmp").replace("42", "41"));
    folder.hack("test mult").exits(1).says("line 7").says("RAM[2] is 42 and should be 41");
}

#[test]
#[ignore = "needs ../shared"]
fn project_6() {
    let folder = Scratch::copy_of(&shared("course/06"));
    let sums = folder.read("expected.sha256");
    assert_eq!(sums.lines().count(), 7);
    for (sum, rom) in sums.lines().filter_map(|line| line.split_once("  ")) {
        folder.hack(&format!("build {} -o {rom}", rom.replace(".hack", ".asm"))).succeeds();
        let found: String =
            Sha256::digest(folder.read(rom)).iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(found, sum, "{rom}");
        folder.hack(&format!("build {rom} -o Back.asm")).succeeds();
        folder.hack("build Back.asm -o Back.hack").succeeds();
        assert!(folder.read("Back.hack") == folder.read(rom), "{rom}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn projects_7_and_8() {
    for (project, scripts) in [("course/07", 10), ("course/08", 12)] {
        let folder = Scratch::copy_of(&shared(project));
        let programs = walkdir::WalkDir::new(shared(project)).min_depth(2).max_depth(2);
        for program in programs.into_iter().map(Result::unwrap) {
            let place = program.path().strip_prefix(shared(project)).unwrap().display();
            let name = program.file_name().display();
            folder.hack(&format!("build -O0 {place} -o {place}/{name}.asm")).succeeds();
        }
        all_pass_quietly(folder.hack("test"), scripts);
    }
}

/// Once with our OS built in, and once with it as the student's own, where every step counts.
#[test]
#[ignore = "needs ../shared"]
fn project_12() {
    let folder = Scratch::copy_of(&shared("course/12"));
    all_pass(folder.hack("test").says("tested the built-in `Math`"), 4);
    for class in fs::read_dir(repository("os")).unwrap().map(Result::unwrap) {
        for place in ["ArrayTest", "MathTest", "MemoryTest", "MemoryTest/MemoryDiag"] {
            fs::copy(class.path(), folder.path(place).join(class.file_name())).unwrap();
        }
    }
    all_pass_quietly(folder.hack("test"), 4);
}
