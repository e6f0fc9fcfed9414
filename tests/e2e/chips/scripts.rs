//! `hack test`, on chips.

use std::fs;
use std::path::PathBuf;

use super::{edit, ours};
use crate::common::{Scratch, repository, shared};

const PROJECTS: [&str; 5] = ["01", "02", "03/a", "03/b", "05"];
const XOR: &str = "load Xor.hdl, output-file Xor.out, compare-to Xor.cmp, output-list a b out;
                   set a 1, eval, output; set b 1, eval, output;";
const XOR_ROWS: &str = "| a | b |out|\n| 1 | 0 | 1 |\n| 1 | 1 | 0 |\n";

/// The course's files for the hardware, by their paths in it.
fn course_files() -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
    PROJECTS.into_iter().flat_map(|project| {
        let entries = fs::read_dir(shared("course").join(project)).unwrap().map(Result::unwrap);
        entries.map(move |it| {
            (PathBuf::from(project).join(it.file_name()), fs::read(it.path()).unwrap())
        })
    })
}

fn with_course_scripts(folder: Scratch) -> Scratch {
    for (path, bytes) in course_files().filter(|it| it.0.extension().unwrap() != "hdl") {
        folder.write(path, bytes);
    }
    folder
}

#[test]
#[ignore = "needs ../shared"]
fn the_courses_scripts_pass_on_our_chips_and_on_the_built_in_ones() {
    let folder = with_course_scripts(ours());
    for line in ["test", "test --chips ."] {
        let run = folder.hack(line).succeeds();
        assert!(
            run.stdout.ends_with("38 scripts: 38 passed, 0 failed, 0 skipped\n")
                && !run.stdout.contains('('),
            "{run:?}"
        );
    }
    for (path, expected) in course_files().filter(|it| it.0.extension().unwrap() == "cmp") {
        let expected = String::from_utf8(expected).unwrap().replace('\r', "");
        if !expected.contains('*') {
            assert_eq!(folder.read(path.with_extension("out")).trim_end(), expected.trim_end());
        }
    }
    let run = with_course_scripts(Scratch::new()).hack("test").succeeds();
    assert_eq!(run.stdout.matches("(tested the built-in `").count(), 38);
}

#[test]
#[ignore = "needs ../shared"]
fn the_courses_stubs_are_not_started() {
    let folder = Scratch::new();
    course_files().for_each(|(path, bytes)| _ = folder.write(path, bytes));
    let run = folder.hack("test").succeeds();
    assert_eq!((run.stdout.matches("(not started)").count(), &*run.stderr), (38, ""));
    let run = folder.hack("check .").succeeds();
    assert_eq!((run.stdout.matches(": not started\n").count(), &*run.stderr), (31, ".: ok\n"));
}

#[test]
fn a_part_is_sought_beside_its_chip_and_then_in_the_tree_that_is_named() {
    let folder = ours();
    folder.write("mine/Xor.tst", XOR).write("mine/Xor.cmp", XOR_ROWS);
    folder.write("mine/xor.HDL", folder.read("01/Xor.hdl").replace('\n', "\r\n"));
    edit(&folder, "01/Or.hdl", "b=bLow", "b=true");
    edit(&folder, "01/Or.hdl", "a=aLow", "a=true");
    assert_eq!(
        folder.hack("test mine").succeeds().stdout.lines().next(),
        Some("ok       mine/Xor.tst")
    );
    assert_eq!(folder.read("mine/Xor.out"), XOR_ROWS);
    folder.hack("test mine --chips .").exits(1).says("out is 0 and should be 1");
    folder.write("mine/Or.hdl", fs::read(repository("tests/chips/01/Or.hdl")).unwrap());
    folder.write("demo/And.hdl", "CHIP And { IN a, b; OUT out; PARTS: }");
    folder
        .hack("test mine --chips .")
        .succeeds()
        .says("took 01/And.hdl for `And`, and not demo/And.hdl");
    folder.hack("test mine --chips nowhere").exits(2);
}

#[test]
fn a_memory_of_flip_flops_runs_and_a_part_that_is_looked_into_stays_built_in() {
    let folder = ours();
    let store = "output-file T.out, output-list out%D0.2.0; set address 16383, set in 42, set load 1, tick, tock,";
    folder.write("05/T.tst", format!("load Memory.hdl, {store} output;"));
    folder.write(
        "05/U.tst",
        format!(
            "load Memory.hdl, {} set RAM16K[16383] 7, output;",
            store.replace("T.out", "U.out")
        ),
    );
    folder.hack("test 05 --chips .").succeeds();
    assert_eq!(
        [folder.read("05/T.out"), folder.read("05/U.out")],
        ["|ou|\n|42|\n", "|ou|\n| 7|\n"]
    );
    // Expanding it counts as steps.
    let run = folder.hack("test 05 --chips . --limit 100000").exits(1);
    assert!(
        run.stdout.starts_with("FAILED   05/T.tst") && run.stdout.contains("ok       05/U.tst"),
        "{run:?}"
    );
}

#[test]
fn waveforms_are_written_even_of_a_failure_and_never_over_a_chip() {
    let folder = ours();
    folder.write("01/Xor.tst", XOR).write("01/Xor.cmp", XOR_ROWS.replace("| 0 |\n", "| 1 |\n"));
    folder.hack("test 01 --vcd w.vcd").exits(1);
    let waves = folder.read("w.vcd");
    assert!(waves.contains("$scope module Xor $end") && waves.contains(" notBoth $end"), "{waves}");
    folder.hack("test 01 --vcd 01/Or.hdl").exits(2).says("would overwrite");
    folder
        .write("T.tst", "echo \"x\";")
        .hack("test T.tst --vcd w.vcd")
        .succeeds()
        .says("no chip has run");
    assert_eq!(folder.read("w.vcd"), waves);
}

#[test]
fn each_students_chip_is_graded_for_what_it_is() {
    let (folder, right) =
        (Scratch::new(), fs::read_to_string(repository("tests/chips/01/Xor.hdl")).unwrap());
    folder
        .write("teacher/01/Xor.tst", XOR)
        .write("teacher/01/Xor.cmp", XOR_ROWS)
        .write("teacher/01/Xor.hdl", &right);
    let xor = |body: &str| format!("CHIP Xor {{ IN a, b; OUT out; {body} }}");
    for (student, text) in [
        ("built-in", xor("BUILTIN Xor;")),
        ("huge", xor("PARTS: L60(in=a, out=out);")),
        ("itself", xor("PARTS: Xor(a=a, b=b, out=out);")),
        ("right", right.clone()),
        ("stub", xor("PARTS:")),
        ("wrong", xor("PARTS: Or(a=a, b=b, out=out);")),
    ] {
        folder.write(format!("class/{student}/01/Xor.hdl"), text);
    }
    for level in 0..=60 {
        let part = if level == 0 { "Not".to_owned() } else { format!("L{}", level - 1) };
        let text = format!(
            "CHIP L{level} {{ IN in; OUT out; PARTS: {part}(in=in, out=x); {part}(in=x, out=out); }}"
        );
        folder.write(format!("class/huge/01/L{level}.hdl"), text);
    }
    folder.write(
        "class/lower/01/xor.hdl",
        xor("PARTS: Xor(a=a, b=b, out=out);").replace("CHIP X", "CHIP x"),
    );
    folder.write("class/missing/01/Or.hdl", "");
    let run =
        folder.hack("test class --with teacher").exits(1).says("too large").says("contains itself");
    let rows = run.stdout.split("\n\n").nth(1).unwrap().lines().skip(1);
    let rows =
        Vec::from_iter(rows.map(|it| Vec::from_iter(it.split_whitespace().take(3)).join(" ")));
    let expected = "built-in 0/1 1B,huge 0/1 1F,itself 0/1 1F,lower 0/1 1B,missing 0/1 1M,right 1/1 1/1,stub 0/1 1N,wrong 0/1 1F";
    assert_eq!(rows.join(","), expected);
    assert!(!folder.path("class/right/01/Xor.out").exists());
}

#[cfg(unix)]
#[test]
fn a_part_cannot_be_a_pipe_or_another_students_file() {
    let folder = Scratch::new();
    let text = "CHIP Xor { IN a, b; OUT out; PARTS: Mine(a=a, b=b, out=out); }";
    let right = fs::read_to_string(repository("tests/chips/01/Xor.hdl"))
        .unwrap()
        .replace("CHIP Xor", "CHIP Mine");
    folder
        .write("teacher/Xor.tst", XOR)
        .write("teacher/Xor.cmp", XOR_ROWS)
        .write("class/a/Mine.hdl", right);
    ["a", "b", "c"].iter().for_each(|it| _ = folder.write(format!("class/{it}/Xor.hdl"), text));
    std::os::unix::fs::symlink("../a/Mine.hdl", folder.path("class/b/Mine.hdl")).unwrap();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(folder.path("class/c/Mine.hdl"))
            .status()
            .unwrap()
            .success()
    );
    let run = folder.hack("test class --with teacher").exits(1);
    assert_eq!(
        Vec::from_iter(run.stdout.lines().take(3).map(|it| &it[..10])),
        ["ok       a", "FAILED   b", "FAILED   c"]
    );
    folder.hack("check class/c").exits(1).says("not a plain file");
}
