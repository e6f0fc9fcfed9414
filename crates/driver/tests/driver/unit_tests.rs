//! Which files and subroutines are unit tests, and which programs know of `Assert`.

use std::path::{Path, PathBuf};

use hack_driver::{Build, OS, Project, Selection};
use hack_vm::Program;

fn paths(names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(PathBuf::from).collect()
}

fn with_tests(program: &[&str], tests: &[&str]) -> Option<Selection> {
    Selection::of_folder(Path::new("."), paths(program), None).unwrap().with_tests(paths(tests))
}

fn build(files: &[(&str, &str)]) -> (Build<'static>, Program) {
    let mut build = Build::new(&OS);
    let program = build.program(&Project::of_texts(files.iter().copied()), &mut |_| Err("".into()));
    let program = program.unwrap_or_else(|_| panic!("{:?}", build.diagnostics));
    (build, program)
}

fn main_with(statement: &str) -> String {
    format!("class Main {{ function void main() {{ {statement} return; }} }}")
}

#[test]
fn the_jack_of_the_tests_folder_follows_the_programs_files() {
    let tests = ["tests/B.jack", "tests/A.jack", "tests/.C.jack", "tests/A.vm", "tests/hack.toml"];
    let selection = with_tests(&["Z.vm", "hack.toml"], &tests).unwrap();
    assert_eq!(selection.read, paths(&["Z.vm", "hack.toml", "tests/A.jack", "tests/B.jack"]));
    assert_eq!(selection.tests(), paths(&["tests/A.jack", "tests/B.jack"]));
}

#[test]
fn some_tests_folders_are_not_unit_tests() {
    assert!(with_tests(&["A.jack"], &["tests/Main.jack", "tests/B.jack"]).is_none());
    assert!(with_tests(&["A.jack"], &["tests/Main.vm", "tests/B.jack"]).is_none());
    assert!(with_tests(&["A.jack"], &["tests/A.tst"]).is_none());
    assert!(with_tests(&["A.asm"], &["tests/B.jack"]).is_none());
}

#[test]
fn a_test_is_named_so_in_a_test_file_and_has_one_shape() {
    let tests = "class T {
        function void testGood() { return; }
        function void helper() { return; }
        method void testMethod() { return; }
        constructor T testMaker() { return this; }
        function void testWith(int x) { return; }
        function int testValue() { return 1; }
    }";
    let (build, program) = build(&[
        ("A.jack", "class A { function void test() { return; } }"),
        ("tests/T.jack", tests),
    ]);
    let found = build.unit_tests(&program, &with_tests(&["A.jack"], &["tests/T.jack"]).unwrap());
    let found = found.into_iter().map(|test| test.flaw.map_or(test.name, |flaw| flaw.headline));
    assert_eq!(
        found.collect::<Vec<_>>(),
        [
            "T.testGood",
            "`T.testMethod` cannot be run as a test: it is a method",
            "`T.testMaker` cannot be run as a test: it is a constructor",
            "`T.testWith` cannot be run as a test: it takes arguments",
            "`T.testValue` cannot be run as a test: it returns `int`",
        ]
    );
}

#[test]
fn assert_is_linked_when_it_is_called_and_the_users_own_wins() {
    let is_ours = |files: &[(&str, &str)]| {
        let (build, program) = build(files);
        assert_eq!(build.diagnostics, []);
        program.modules.iter().find(|it| it.name == "Assert").map(|it| it.built_in)
    };
    let main = main_with("do Assert.isTrue(true);");
    let own = "class Assert { function void isTrue(int x) { return; } }";
    let own_vm = "function Assert.isTrue 0\npush constant 0\nreturn";
    assert_eq!(is_ours(&[("Main.jack", &main)]), Some(true));
    assert_eq!(is_ours(&[("Main.jack", &main), ("Assert.jack", own)]), Some(false));
    assert_eq!(is_ours(&[("Main.jack", &main), ("All.vm", own_vm)]), None);
    assert_eq!(is_ours(&[("Main.jack", &main_with(""))]), None);
}

#[test]
fn assert_is_not_suggested_to_a_program_that_never_names_it() {
    let (build, _) = build(&[("Main.jack", &main_with("do Asset.load();"))]);
    assert_eq!(build.diagnostics.len(), 1);
    assert!(!format!("{:?}", build.diagnostics).contains("Assert"));
}
