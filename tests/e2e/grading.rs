//! `hack test SUBMISSIONS --with TEACHER`

use std::fs;
use std::path::PathBuf;

use crate::common::{Outcome, Scratch, main_class, repository, shared};

const RIGHT: &str = "@7\nD=A\n@0\nM=D\n(END)\n@END\n0;JMP";
const WRONG: &str = "@8\nD=A\n@0\nM=D\n(END)\n@END\n0;JMP";
const GRADE: &str = "test class --with teacher";

/// A teacher whose one script wants 7 in `RAM[0]`, and who has a solution.
fn project_4() -> Scratch {
    let folder = Scratch::new();
    let script = "load Seven.asm, output-file Seven.out, compare-to Seven.cmp, \
                  output-list RAM[0]%D0.2.0; repeat 9 { ticktock; } output;";
    folder.write("teacher/04/seven/Seven.tst", script);
    folder.write("teacher/04/seven/Seven.cmp", "|RA|\n| 7|\n");
    folder.write("teacher/04/seven/Seven.asm", RIGHT);
    folder
}

/// Adds a script that runs its folder, whose `Main` must leave 5 at 8000.
fn add_jack_test(folder: &Scratch, script: &str, value: &str) {
    let script = PathBuf::from("teacher").join(script);
    let main = main_class(&format!("var Array r;\nlet r = 8000;\nlet r[0] = {value};"));
    let text =
        "load, compare-to T.cmp, output-list RAM[8000]%D0.2.0; repeat 99 { vmstep; } output;";
    folder.write(script.with_file_name("Main.jack"), main);
    folder.write(script.with_file_name("T.cmp"), "|RA|\n| 5|\n").write(script, text);
}

fn class_with(name: &str, function: &str, value: &str) -> String {
    format!(
        "class {name} {{ function void init() {{ return; }} \
         function int {function}(int x) {{ return {value}; }} }}"
    )
}

/// The lines of the table, with single spaces.
fn table(run: &Outcome) -> Vec<String> {
    let table = run.stdout.split("\n\n").nth(1).unwrap_or_else(|| panic!("{run:?}"));
    table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn all_files(folder: &Scratch) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let entries = walkdir::WalkDir::new(folder.path("")).sort_by_file_name().into_iter();
    entries.flatten().map(|it| (it.path().to_owned(), fs::read(it.path()).ok())).collect()
}

#[test]
fn only_the_students_work_and_the_teachers_scripts_count() {
    let folder = project_4();
    folder.write("class/alice/04/seven/Seven.asm", RIGHT);
    folder.write("class/bob/04/seven/Seven.asm", WRONG).write("class/bob/Own.tst", "output;");
    folder.write("class/bob/04/seven/Seven.cmp", "|RA|\n| 8|\n");
    folder.write("class/bob/04/seven/Seven.tst", "echo \"fine\";");
    folder.write("class/carol/work.zip", "").write("class/dave.zip", "");
    let before = all_files(&folder);
    assert_eq!(
        folder.hack(GRADE).exits(1).says("teacher/04/seven/Seven.cmp:2").stdout.replace('\\', "/"),
        "ok       alice/04/seven/Seven.tst
FAILED   bob/04/seven/Seven.tst: comparison failure at line 2, column 3: RAM[0] is 8 and should be 7
FAILED   carol/04/seven/Seven.tst: missing: there is no Seven.asm
FAILED   dave.zip: not graded: it is an archive; unpack it
4 scripts: 1 passed, 3 failed, 0 skipped

student   04      total
alice     1/1     1/1
bob       0/1 1F  0/1
carol     0/1 1M  0/1
dave.zip  -       -

F failed, M missing
carol: work.zip is an archive, and was not unpacked
dave.zip: not graded: it is an archive; unpack it
"
    );
    assert_eq!(all_files(&folder), before);

    let run = folder.hack(&format!("{GRADE} --filter alice/ --junit r.xml")).succeeds();
    assert_eq!(table(&run), ["student 04 total", "alice 1/1 1/1"]);
    assert!(folder.read("r.xml").contains(r#"tests="1" failures="0""#));
    folder.hack(&format!("{GRADE} --filter alice --limit 3")).exits(1).says("limit of 3 steps");
    folder.hack(&format!("{GRADE} --filter nobody")).exits(1).says("`nobody`");
}

#[test]
fn a_file_is_found_in_any_usual_layout() {
    let folder = project_4();
    for (file, text) in [
        ("deep/nand2tetris/projects/4/Seven.asm", RIGHT),
        ("deep/nand2tetris/tools/Seven.asm", WRONG),
        ("flat/seven.ASM", RIGHT),
        ("old/Project 04/Seven.asm", RIGHT),
        ("old/Project 04/old/Seven.asm", WRONG),
        ("other/06/seven/Seven.asm", RIGHT),
        ("twice/v1/Seven.asm", RIGHT),
        ("twice/v2/Seven.asm", RIGHT),
    ] {
        folder.write(format!("class/{file}"), text);
    }
    for teacher in ["teacher", "teacher/04", "teacher/04/seven"] {
        let run = folder.hack(&format!("test class --with {teacher}")).exits(1).says("note: took");
        let passed = ["deep 1/1 1/1", "flat 1/1 1/1", "old 1/1 1/1"];
        assert_eq!(table(&run)[0], "student 04 total");
        assert_eq!(table(&run)[1..4], passed);
        assert_eq!(table(&run)[4..], ["other 0/1 1M 0/1", "twice 0/1 1A 0/1"]);
        assert!(run.stdout.contains("Seven.asm fit alike; keep only one"), "{run:?}");
    }
    for student in ["deep", "flat", "old"] {
        let run = folder.hack(&format!("test class/{student} --with teacher")).succeeds();
        assert_eq!(table(&run.says("one student"))[1..], [format!("{student} 1/1 1/1")]);
    }
}

#[test]
fn odd_names_do_not_hide_a_class() {
    let folder = project_4();
    folder.write("class/Seven.asm", RIGHT).write("class/projects/Seven.asm", RIGHT);
    folder.write("class/01/04/Seven.asm", RIGHT).write("class/02/04/Seven.asm", WRONG);
    fs::rename(folder.path("teacher"), folder.path("class/teacher")).unwrap();
    assert_eq!(
        table(&folder.hack("test class --with class/teacher").exits(1))[1..],
        ["01 1/1 1/1", "02 0/1 1F 0/1", "Seven.asm - -", "projects 1/1 1/1"]
    );
}

#[test]
fn a_teachers_folder_within_a_students_is_not_theirs() {
    let folder = project_4();
    folder.write("alice/04/Other.asm", RIGHT);
    fs::rename(folder.path("teacher"), folder.path("alice/teacher")).unwrap();
    let run = folder.hack("test alice --with alice/teacher").exits(1);
    assert_eq!(table(&run)[1..], ["alice 0/1 1M 0/1"]);
}

#[test]
fn a_class_is_tested_alone_by_the_teachers_main() {
    let folder = Scratch::new();
    add_jack_test(&folder, "12/MathTest/MathTest.tst", "Math.abs(-5)");
    add_jack_test(&folder, "9/ListTest.tst", "List.size(-5)");
    let math = |value| class_with("Math", "abs", value);
    folder.write("teacher/12/MathTest/Math.jack", math("-x"));
    folder.write("teacher/9/List.jack", class_with("List", "size", "5"));

    folder.write("class/alice/12/Math.jack", math("Sign.flip(x)"));
    folder.write("class/alice/12/Sign.jack", class_with("Sign", "flip", "-x"));
    folder.write("class/alice/12/Memory.jack", "unfinished");
    folder.write("class/alice/09/List.jack", class_with("List", "size", "Math.abs(x)"));
    folder.write("class/bob/12/Math.jack", math("-x"));
    folder.write("class/bob/12/MathTest/Math.jack", math("x"));
    let own_main = main_class("var Array r;\nlet r = 8000;\nlet r[0] = 5;");
    folder.write("class/bob/12/MathTest/Main.jack", own_main);
    let compiled = "function Math.init 0\npush constant 0\nreturn\n\
                    function Math.abs 0\npush constant 5\nreturn";
    folder.write("class/carol/tools/OS/Math.vm", compiled);
    let run = folder.hack(GRADE).exits(1);
    assert_eq!(
        table(&run),
        [
            "student 9 12 total",
            "alice 1/1 1O 1/1 2/2",
            "bob 0/1 1M 0/1 1F 0/2",
            "carol 0/1 1M 0/1 1M 0/2"
        ]
    );
    assert!(run.stdout.ends_with("F failed, M missing, O passed with the built-in OS\n"));
    folder.hack(&format!("{GRADE} --prefer vm --filter carol/12")).succeeds();
}

#[test]
fn a_whole_program_is_the_students() {
    let folder = Scratch::new();
    add_jack_test(&folder, "09/Five.tst", "5");
    let main = main_class("var Array r;\nlet r = 8000;\nlet r[0] = Five.get(0);");
    folder.write("class/alice/Main.jack", main).write("class/bob/notes.txt", "");
    folder.write("class/alice/Five.jack", class_with("Five", "get", "5"));
    assert_eq!(table(&folder.hack(GRADE).exits(1))[1..], ["alice 1/1 1/1", "bob 0/1 1M 0/1"]);
}

#[test]
fn scripts_that_say_nothing_of_a_student_are_reported_once() {
    let folder = project_4();
    folder.write("teacher/04/seven/Seven.vm", "push constant 7");
    folder.write("teacher/04/seven/SevenVME.tst", "load Seven.vm; vmstep;");
    folder.write("teacher/04/Watch.tst", "load Watch.asm; repeat { ticktock; }");
    folder.write("class/alice/Seven.asm", RIGHT).write("class/bob/Seven.asm", RIGHT);
    let run = folder.hack(GRADE).succeeds();
    assert_eq!(run.stdout.matches("SevenVME.tst (tests no file of a student's)").count(), 1);
    assert_eq!(run.stdout.matches("Watch.tst (interactive)").count(), 1);
    assert_eq!(table(&run)[1..], ["alice 1/1 1/1", "bob 1/1 1/1"]);

    folder.write("teacher/04/Broken.tst", "oops;").write("class/bob/Seven.asm", WRONG);
    let run = folder.hack(GRADE).exits(1).says("Seven.vm class").says("hack compare");
    assert_eq!(run.stdout.matches("Broken.tst").count(), 1);
    assert_eq!(table(&run)[1..], ["alice 1/1 1/1", "bob 0/1 1F 0/1"]);
}

#[test]
fn wrong_calls_write_nothing() {
    let folder = project_4();
    folder.write("class/alice/Seven.asm", RIGHT).write("Kept.asm", RIGHT);
    let before = all_files(&folder);
    for (line, message) in [
        ("test class --csv g.csv", "--with"),
        ("test class --with nowhere", "cannot read nowhere"),
        ("test nowhere --with teacher", "cannot read nowhere"),
        ("test class --with Kept.asm", "takes a folder"),
        ("test class --with .", "lies in the teacher's folder"),
        ("test class --with teacher --bless", "cannot be used with"),
        ("test class --with teacher --csv class/alice/g.csv", "would write in class"),
        ("test class --with teacher --junit teacher/r.xml", "would write in teacher"),
        ("test class --with teacher --csv Kept.asm", "would overwrite"),
        ("test class --with teacher --csv - --junit -", "cannot both have stdout"),
        ("test class --with teacher --csv g --junit g", "two outputs"),
    ] {
        folder.hack(line).exits(2).says(message);
    }
    assert_eq!(all_files(&folder), before);
}

#[cfg(unix)]
#[test]
fn names_stay_text() {
    let folder = project_4();
    for name in ["007", "1-2", "=1+1", "@x", "Mar 1", "TRUE", "a,\"b\"", "mark2", "x\nok", "zoë"] {
        folder.write(format!("class/{name}/Seven.asm"), if name == "007" { WRONG } else { RIGHT });
    }
    let rest = ",1,1,\"\",1,1,\"\"\n";
    let names = ["'1-2", "'=1+1", "'@x", "'Mar 1", "'TRUE", "a,\"\"b\"\"", "mark2", "x\nok", "zoë"];
    let expected = "\u{feff}\"student\",\"project 04 passed\",\"project 04 of\",\
                    \"project 04 notes\",\"total passed\",\"total of\",\"remarks\"\n\
                    \"'007\",0,1,\"failed: Seven\",0,1,\"\"\n"
        .to_owned()
        + &names.map(|name| format!("\"{name}\"{rest}")).concat();
    assert_eq!(folder.hack(&format!("{GRADE} --csv -")).exits(1).stdout, expected);
    let run = folder.hack(&format!("{GRADE} --csv grades.csv")).exits(1);
    assert_eq!(folder.read("grades.csv"), expected);
    assert_eq!(table(&run)[9], "x\u{fffd}ok 1/1 1/1");
}

#[cfg(unix)]
#[test]
fn a_bad_submission_costs_only_its_student() {
    let folder = project_4();
    let link = |name: &str, target: &str| {
        fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, folder.path(name)).unwrap();
    };
    folder.write("class/alice/mine.txt", RIGHT).write("class/bob/04/Seven.asm", RIGHT);
    link("class/alice/Seven.asm", "mine.txt");
    link("class/alice/loop", ".");
    link("class/copy/Seven.asm", "../bob/04/Seven.asm");
    link("class/crib/Seven.asm", "../../teacher/04/seven/Seven.asm");
    link("class/folder/04", "../bob/04");
    folder.write("class/huge/Seven.asm", "");
    fs::File::create(folder.path("class/huge/Seven.asm")).unwrap().set_len(1 << 30).unwrap();
    link("class/loop/Seven.asm", "Seven.asm");
    for number in 0..=10_000 {
        folder.write(format!("class/many/{number}.asm"), "");
    }
    folder.write("class/pipe/notes.txt", "");
    let pipe = folder.path("class/pipe/Seven.asm");
    assert!(std::process::Command::new("mkfifo").arg(pipe).status().unwrap().success());
    link("class/twin", "bob");
    for flag in ["", "--trust"] {
        let run = folder.hack(&format!("{GRADE} {flag}")).exits(1);
        let run = run.says("leads outside the student's own files").says("not a plain file");
        assert_eq!(
            table(&run)[1..],
            [
                "alice 1/1 1/1",
                "bob 1/1 1/1",
                "copy 0/1 1F 0/1",
                "crib 0/1 1F 0/1",
                "folder 0/1 1M 0/1",
                "huge 0/1 1F 0/1",
                "loop 0/1 1F 0/1",
                "many - -",
                "pipe 0/1 1F 0/1",
                "twin - -"
            ]
        );
        assert!(run.stdout.contains("folder: 04 is a link, and was not followed"), "{run:?}");
    }
    link("class/up", "../teacher");
    let run = folder.hack("test class/twin/ class/bob class/up --with teacher").exits(1);
    assert_eq!(table(&run)[1..], ["class/twin/ - -", "class/bob 1/1 1/1", "class/up - -"]);
}

#[test]
#[ignore = "needs ../shared"]
fn the_courses_projects() {
    let (folder, course) = (Scratch::new(), shared("course"));
    let copy = |from: &str, to: &str| {
        folder.write(format!("class/alice/{to}"), fs::read(repository(from)).unwrap());
    };
    copy("tests/asm/Mult.asm", "projects/4/Mult.asm");
    copy("tests/asm/Fill.asm", "projects/4/Fill.asm");
    for class in ["Array", "Math", "Memory"] {
        copy(&format!("os/{class}.jack"), &format!("projects/12/{class}.jack"));
    }
    let add = course.join("07/StackArithmetic/SimpleAdd");
    let build = ["build", "-O0", add.to_str().unwrap(), "-o", "class/alice/SimpleAdd.asm"];
    folder.hack_with(build, "").succeeds();
    folder.write("class/bob/notes.txt", "");
    let filters = "--filter 04/ --filter 07/ --filter 08/ --filter 12/".split(' ');
    let grade = ["test", "class", "--with", course.to_str().unwrap()].into_iter().chain(filters);
    assert_eq!(
        table(&folder.hack_with(grade, "").exits(1)),
        [
            "student 04 07 08 12 total",
            "alice 2/2 1/5 4M 0/6 6M 4/4 4O 7/17",
            "bob 0/2 2M 0/5 5M 0/6 6M 0/4 4M 0/17"
        ]
    );
}
