//! Which tests the PATHs and `--filter` pick.

use super::{COUNTER, test_class};
use crate::common::{Scratch, main_class};

const SCRIPT: &str = "output-list A; output;";

fn tree() -> Scratch {
    let folder = Scratch::new();
    for program in ["a", "deep/b"] {
        folder.write(format!("{program}/Counter.jack"), COUNTER);
        folder.write(format!("{program}/tests/T.jack"), test_class(&["One: ", "Two: "]));
    }
    folder.write("a/tests/U.jack", test_class(&["One: "]).replace("class T", "class U"));
    folder.write("a/tests/Helper.jack", "class Helper {}").write("a/One.tst", SCRIPT);
    folder
}

/// The names in a run that succeeds.
#[track_caller]
fn names(folder: &Scratch, arguments: &str) -> String {
    let stdout = folder.hack(&format!("test {arguments}")).succeeds().stdout.replace('\\', "/");
    let names = stdout.lines().filter_map(|it| it.strip_prefix("ok")?.split_whitespace().next());
    Vec::from_iter(names).join(" ")
}

#[test]
fn a_path_is_a_tree_a_program_its_tests_or_one_file() {
    let folder = tree();
    let (t, u) = ("a/tests/T.testOne a/tests/T.testTwo", "a/tests/U.testOne");
    let b = "deep/b/tests/T.testOne deep/b/tests/T.testTwo";
    assert_eq!(names(&folder, ""), format!("a/One.tst {t} {u} {b}"));
    assert_eq!(names(&folder, "deep/b"), b);
    assert_eq!(names(&folder, "a/tests/"), format!("{t} {u}"));
    assert_eq!(names(&folder, "a/tests/U.jack"), u);
    assert_eq!(names(&folder, "a/tests/U.jack a/tests/T.jack"), format!("{t} {u}"));
    assert_eq!(names(&folder, "a/tests/U.jack ./a/tests a/tests"), format!("{t} {u}"));
    folder.hack("test a/tests/Helper.jack").exits(1).says("Helper.jack has no test");
    folder.hack("test a/Counter.jack").exits(2).says("nor a file of unit tests");
}

#[test]
fn the_tests_folder_may_be_the_current_one() {
    let folder = tree();
    for (line, total) in [("test", "3 tests: 3 passed"), ("test U.jack", "1 test: 1 passed")] {
        assert!(
            folder.command(line).current_dir(folder.path("a/tests")).status().unwrap().success()
        );
        assert!(folder.read("stdout").contains(total), "{}", folder.read("stdout"));
    }
}

#[test]
fn a_filter_picks_tests_and_scripts_and_must_pick_some() {
    let folder = tree();
    assert_eq!(names(&folder, "a --filter One"), "a/One.tst a/tests/T.testOne a/tests/U.testOne");
    assert_eq!(
        names(&folder, "--filter .tst --filter b/tests/T.testT"),
        "a/One.tst deep/b/tests/T.testTwo"
    );
    folder.hack("test --filter Three").exits(1).says("no test or script has `Three` in its name");
}

#[test]
fn a_tests_folder_that_serves_scripts_is_left_to_them() {
    let folder = Scratch::new();
    let failing = test_class(&["A: do Sys.halt();"]);
    folder.write("own/Counter.jack", COUNTER).write("own/tests/T.jack", &failing);
    folder.write("own/tests/Main.jack", main_class("")).write("own/tests/A.tst", SCRIPT);
    folder.write("junk/Counter.jack", COUNTER).write("junk/tests/Counter.jack", "no Jack (test)");
    folder.write("alone/tests/T.jack", &failing);
    let stdout = folder.hack("test").succeeds().stdout;
    assert!(stdout.ends_with("\n1 script: 1 passed, 0 failed, 0 skipped\n"), "{stdout}");
    folder.hack("test junk").exits(1).says("has no .tst file or unit test");
}

#[test]
fn a_program_with_errors_costs_no_other_its_verdicts() {
    let folder = tree();
    let stdout = folder.write("a/Counter.jack", "class").hack("test").exits(1).stdout;
    assert!(stdout.ends_with("1 script and 3 tests: 3 passed, 1 failed, 0 skipped\n"), "{stdout}");
}

#[test]
#[cfg(unix)]
fn a_link_shows_no_file_from_outside_the_program() {
    let folder = tree();
    folder.write("private.txt", "secret");
    std::os::unix::fs::symlink("../../private.txt", folder.path("a/tests/V.jack")).unwrap();
    let run = folder.hack("test a").exits(1).says("leads outside the program's folder");
    assert!(!run.stderr.contains("secret"));
    folder.hack("test a --trust").exits(1).says("secret");
}

#[test]
fn what_looks_like_a_test_and_is_not_run_gets_a_warning() {
    let class = |name, second| {
        format!(
            "class {name} {{ function void testIt() {{ return; }} function void {second}() {{ return; }} }}"
        )
    };
    let folder = Scratch::with_main("");
    folder
        .write("tests/T.jack", class("T", "TestMore"))
        .write("tests/sub/U.jack", class("U", "help"));
    folder.hack("test .").succeeds().says("`T.TestMore` is not run").says("U.jack is not run");
    folder.hack("check tests").succeeds().says("did you mean `testMore`?");
}
