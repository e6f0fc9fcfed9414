//! What `hack test` says beside its verdicts, and its JUnit file.

use std::collections::HashMap;

use quick_xml::events::Event;

use crate::common::{Scratch, main_class};

const CHECK: &str =
    "load, compare-to T.cmp, output-list RAM[8000]%D0.2.0; repeat 99 { vmstep; } output;";

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap()
}

#[test]
fn a_test_of_a_built_in_class_says_so() {
    let folder = Scratch::with_main("var Array r;\nlet r = 8000;\nlet r[0] = Math.abs(-5);");
    folder.write("MathTest.tst", CHECK).write("T.cmp", "|RA|\n| 5|\n");
    let run = folder.hack("test --junit r.xml").succeeds().says("put `Math.jack`");
    assert_eq!(first_line(&run.stdout), "ok       MathTest.tst (tested the built-in `Math`)");
    assert!(folder.read("r.xml").contains("<system-out>note: this tested the built-in `Math`"));

    let own =
        "class Math { function void init() { return; } function int abs(int x) { return -x; } }";
    let run = folder.write("Math.jack", own).hack("test").succeeds();
    assert_eq!((first_line(&run.stdout), &*run.stderr), ("ok       MathTest.tst", ""));
}

#[test]
fn vm_code_is_passed_over_with_a_note_or_preferred() {
    let folder = Scratch::new();
    folder.write("Main.jack", main_class("var Array r;\nlet r = 8000;\nlet r[0] = 5;"));
    let code = "function Main.main 0\npush constant 8000\npop pointer 1\npush constant 6\n\
                pop that 0\npush constant 0\nreturn";
    folder.write("Main.vm", code).write("T.tst", CHECK).write("T.cmp", "|RA|\n| 5|\n");
    let run = folder.hack("test --junit r.xml").succeeds().says("`Main.vm`").says("--prefer vm");
    assert!(first_line(&run.stdout).contains("passed over"), "{run:?}");
    assert!(folder.read("r.xml").contains("`Main.vm`"));
    folder.hack("test --prefer vm").exits(1).says("is 6 and should be 5");
    assert_eq!(folder.hack("test --prefer jack").succeeds().stderr, "");
}

#[test]
fn trailing_spaces_pass_with_a_note_and_an_endless_script_is_skipped() {
    let folder = Scratch::new();
    folder.write("One.asm", "@0\n0;JMP").write("Endless.tst", "load One.asm; repeat { ticktock; }");
    folder.write("Spaces.tst", "compare-to S.cmp, output-list A%D0.1.0; output;");
    let run = folder.write("S.cmp", "|A|  \n|0| \n").hack("test --limit 1").succeeds();
    assert_eq!(
        run.says("trailing spaces in line 1").says("S.cmp:1:4").stdout,
        "skipped  Endless.tst (interactive)\n\
         ok       Spaces.tst (the course's Java tool would stop)\n\
         2 scripts: 1 passed, 0 failed, 1 skipped\n"
    );
}

#[test]
fn files_are_written_when_nobody_reads_stdout() {
    let folder = Scratch::new();
    folder.write("T.tst", "output-file T.out, output-list A%D0.1.0; output;");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = folder.command("test --junit r.xml");
    assert!(command.stdout(writer).status().unwrap().success());
    assert_eq!(folder.read("T.out"), "|A|\n|0|\n");
    assert!(folder.read("r.xml").ends_with("</testsuites>\n"));
    folder.write("U.tst", "oops");
    assert_eq!(command.status().unwrap().code(), Some(1));
}

/// What `junit-10.xsd` says of an element: its parent, the attributes that it needs, and those of
/// the others that are in common use.
fn schema(element: &str) -> (&str, &[&str], &[&str]) {
    match element {
        "testsuites" => ("", &[], &["name", "time", "tests", "failures", "errors"]),
        "testsuite" => {
            ("testsuites", &["name", "tests", "failures", "errors"], &["time", "skipped"])
        }
        "testcase" => ("testsuite", &["name"], &["time", "classname"]),
        "failure" | "error" | "skipped" => ("testcase", &[], &["type", "message"]),
        "system-out" => ("testcase", &[], &[]),
        _ => panic!("there is no element {element}"),
    }
}

#[test]
fn junit_follows_the_schema_whatever_the_files_hold() {
    let nasty = "<&]]>'\u{1}\u{1b}\u{7f}\u{fffe}\u{ffff}";
    let folder = Scratch::new();
    folder.write("a.tst", "set A 1;").write("b.tst", "load And.hdl;");
    folder.write("And.hdl", "CHIP And { PARTS: }");
    folder
        .write("c.tst", "compare-to c.cmp, output-list A;")
        .write("c.cmp", format!("|\"\0{nasty}|"));
    folder.write("d&'.tst", format!("\"{nasty}\";")).write("e.tst", "load e.asm;");
    folder.write("e.asm", format!("DM=1 // {nasty}"));
    let xml = folder.hack("test --junit -").exits(1).stdout;
    assert!(
        xml.chars().all(|it| matches!(it, '\t' | '\n' | ' '..='\u{fffd}')) && !xml.contains("]]>")
    );

    let mut reader = quick_xml::Reader::from_str(&xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut counts) = (vec![String::new()], HashMap::new());
    let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) => {
                let name = text(tag.name().0);
                let (parent, needed, others) = schema(&name);
                let keys: Vec<String> =
                    tag.attributes().map(|it| text(it.unwrap().key.0)).collect();
                assert_eq!(open.last().unwrap(), parent);
                assert!(needed.iter().all(|&it| keys.contains(&it.to_owned())), "{name}");
                assert!(keys.iter().all(|it| [needed, others].concat().contains(&&**it)), "{name}");
                *counts.entry(name.clone()).or_insert(0) += 1;
                open.push(name);
            }
            Event::End(_) => drop(open.pop()),
            Event::Eof => break,
            _ => {}
        }
    }
    let found = ["testcase", "failure", "error", "skipped", "system-out"].map(|name| counts[name]);
    assert_eq!((found, open.len()), ([5, 1, 1, 1, 1], 1));
}
