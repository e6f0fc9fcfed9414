//! A test script is a stranger's file: what it may read and write, and how scripts are found.

use std::fs;

use crate::common::{Outcome, Scratch};

const ONE: &str = "@1\nD=A\n@R0\nM=D\n(END)\n@END\n0;JMP\n";
const OUTPUT: &str = "|R|\n|1|\n";
const RUN: &str = "output-list RAM[0]%D0.1.0; repeat 4 { ticktock; } output;";
const SECRET: &str = "hunter2";

/// A student's folder `own`, with a secret beside it.
fn submission() -> Scratch {
    let folder = Scratch::new();
    folder.write("own/One.asm", ONE).write("own/One.cmp", OUTPUT).write("secret.txt", SECRET);
    folder
}

fn test(folder: &Scratch, script: &str, flags: &str) -> Outcome {
    folder.write("own/T.tst", script).hack(&format!("test own/T.tst {flags}"))
}

fn writing(folder: &Scratch, name: &str, flags: &str) -> Outcome {
    test(folder, &format!("load One.asm, output-file \"{name}\", compare-to One.cmp, {RUN}"), flags)
}

#[track_caller]
fn is_refused(run: Outcome, name: &str) {
    let run = run.exits(1);
    assert!(run.stdout.contains(name) && run.stdout.contains("`--trust` lifts"), "{run:?}");
    assert!(!run.stdout.contains(SECRET) && !run.stderr.contains(SECRET), "{run:?}");
}

#[test]
fn outside_its_folder_a_script_writes_only_out_files_where_the_user_works() {
    let (folder, elsewhere) = (submission(), Scratch::new());
    let far = elsewhere.write("T.tst", "load And.hdl;").path("far.out");
    for name in ["../escaped.txt", "../own/../escaped.txt", "../secret.txt:a.out", "../no/e.txt"] {
        is_refused(writing(&folder, name, ""), name);
    }
    is_refused(writing(&folder, far.to_str().unwrap(), ""), "far.out");
    assert!(!folder.path("escaped.txt").exists() && !far.exists());

    folder.write("own/T.tst", format!("load One.asm, output-file \"{}\", {RUN}", far.display()));
    folder.hack_with(["test".into(), "own".into(), elsewhere.path("")], "").succeeds();
    assert_eq!(elsewhere.read("far.out"), OUTPUT);
    folder.write("out/Old.out", "old");
    for (name, flags) in [("any.txt", ""), ("../out/Old.out", ""), ("../escaped.txt", "--trust")] {
        writing(&folder, name, flags).succeeds();
        assert_eq!(folder.read(format!("own/{name}")), OUTPUT);
    }
    writing(&folder, "../no/T.out", "").succeeds().says("cannot write");
}

#[test]
fn outside_its_folder_a_script_reads_only_programs_and_comparisons() {
    let folder = submission();
    let absolute = folder.path("secret.txt").display().to_string();
    for name in ["../secret.txt", "../SECRET.txt", "../missing.txt", &absolute] {
        for command in ["compare-to", "load"] {
            is_refused(test(&folder, &format!("{command} \"{name}\", output-list A;"), ""), ".txt");
        }
    }
    test(&folder, "compare-to ../secret.txt, output-list A;", "--trust").exits(1).says(SECRET);
    folder.write("Up.asm", ONE).write("up.CMP", OUTPUT).write("own/any.txt", OUTPUT);
    for name in ["../Up.cmp", "any.txt"] {
        test(&folder, &format!("load ../Up.asm, compare-to {name}, {RUN}"), "").succeeds();
    }
}

fn with_level(folder: &Scratch, place: &str, level: &str) {
    let manifest = format!("[levels]\nclass = \"Levels\"\n[[levels.level]]\nfile = \"{level}\"\n");
    folder.write(format!("{place}/hack.toml"), manifest);
    folder.write(format!("{place}/Main.jack"), crate::common::main_class(""));
}

fn maze() -> String {
    fs::read_to_string(crate::common::repository("jack-src/hackenstein/levels/keep.dta")).unwrap()
}

#[test]
fn a_manifest_outside_the_folder_names_only_pictures_and_levels() {
    let folder = submission();
    with_level(&folder, ".", "secret.txt");
    is_refused(test(&folder, "load ..;", ""), "secret.txt");
    with_level(&folder, ".", "one.dta");
    test(folder.write("one.dta", maze()), "load ..;", "").succeeds();
}

#[test]
fn no_spelling_of_an_output_replaces_a_source_or_an_input() {
    let folder = submission();
    with_level(&folder, "own", "levels/one.txt");
    folder.write("own/levels/one.txt", maze()).write("other/O.tst", "compare-to ../own/O.out;");
    let kept = ["own/O.out", "own/deep/A.vm", "own/deep/And.hdl", "own/deep/Old.tst", "Up.cmp"];
    for name in &kept {
        folder.write(name, "kept");
    }
    fs::hard_link(folder.path("own/One.cmp"), folder.path("own/hard.out")).unwrap();
    for name in [
        "./One.cmp",
        "../own/One.cmp",
        "deep/../One.asm",
        "./ONE.CMP",
        "One.cmp.",
        "One.cmp ",
        "One.cmp::$DATA",
        "hard.out",
        "T.tst",
        "Main.jack",
        "hack.toml",
        "levels/one.txt",
        "O.out",
        "deep/A.vm",
        "deep/a.VM",
        "deep/And.hdl",
        "deep/Old.tst",
        "../Up.cmp",
    ] {
        let run = writing(&folder, name, "other --trust").exits(1);
        assert!(cfg!(windows) || run.stdout.contains("would overwrite"), "{name}: {run:?}");
    }
    assert!(kept.iter().all(|name| folder.read(name) == "kept"));
    assert_eq!([folder.read("own/One.cmp"), folder.read("own/One.asm")], [OUTPUT, ONE]);
    assert_eq!(folder.read("own/levels/one.txt"), maze());
    writing(&folder, "New.cmp", "").succeeds();
}

#[test]
fn a_hard_link_is_not_written_through() {
    let folder = submission();
    fs::hard_link(folder.path("secret.txt"), folder.path("own/T.out")).unwrap();
    writing(&folder, "T.out", "").succeeds();
    assert_eq!([folder.read("secret.txt"), folder.read("own/T.out")], [SECRET, OUTPUT]);
}

#[test]
fn junit_replaces_no_source_or_input() {
    let folder = submission();
    folder.write("own/any.txt", OUTPUT).write("Main.jack", "kept");
    for name in ["own/T.tst", "own/./One.asm", "own/One.cmp", "own/any.txt", "Main.jack"] {
        let script = format!("load One.asm, output-file T.out, compare-to any.txt, {RUN}");
        test(&folder, &script, &format!("--junit {name}")).exits(2).says("would overwrite");
        assert!(!folder.read(name).contains("xml") && !folder.path("own/T.out").exists());
    }
}

#[test]
fn what_a_script_reads_is_bounded_and_the_others_go_on() {
    let folder = submission();
    folder.write("own/Big.cmp", "\n".repeat(15_000_000));
    folder.write("own/Big.asm", format!("//{}", " ".repeat(5_000_000)));
    folder.write("own/A.tst", "repeat 100 { compare-to Big.cmp, compare-to ./Big.cmp; }");
    folder.write("own/B.tst", "load Big.asm;");
    folder.write("own/C.tst", "load One.asm; repeat 240 { compare-to Big.cmp; }");
    assert_eq!(
        folder.hack("test own").exits(1).stdout,
        "FAILED   own/A.tst: a script may read at most 64 MiB in all\n\
         FAILED   own/B.tst: a script may load a program of at most 4 MiB\n\
         ok       own/C.tst (nothing compared)\n\
         3 scripts: 1 passed, 2 failed, 0 skipped\n"
    );
}

#[test]
fn of_scripts_that_share_an_output_the_last_ones_stays_however_much_is_written() {
    let folder = Scratch::new();
    for number in 1..=6 {
        let lines = "output-list A%D1000.1.1000; repeat 4000 { output; }";
        folder
            .write(format!("{number}.tst"), format!("set A {number}, output-file T.out, {lines}"));
    }
    folder.hack("test").succeeds();
    assert!(folder.read("T.out").trim_end_matches([' ', '|', '\n']).ends_with('6'));
}

#[test]
fn a_folder_without_scripts_fails_and_the_others_go_on() {
    let folder = submission();
    let run = test(folder.write("empty/notes.txt", ""), "load One.asm;", "empty").exits(1);
    assert!(run.stdout.contains("ok       own/T.tst") && run.stdout.contains("empty has no .tst"));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use super::*;
    use crate::common::HACK;

    fn link(folder: &Scratch, name: &str, target: &str) {
        symlink(target, folder.path(name)).unwrap();
    }

    #[test]
    fn a_write_is_judged_by_where_its_links_lead() {
        let (folder, elsewhere) = (submission(), Scratch::new());
        link(&folder, "own/old.out", "../secret.txt");
        link(&folder, "own/dangling.out", "../new.txt");
        link(&folder, "own/chain.out", "dangling.out");
        link(&folder, "own/up", "..");
        link(&folder, "own/far", elsewhere.path("").to_str().unwrap());
        for name in
            ["old.out", "dangling.out", "dangling.out/", "chain.out", "up/new.txt", "far/T.out"]
        {
            is_refused(writing(&folder, name, ""), name);
        }
        link(&folder, "own/loop.out", "loop.out");
        for name in ["loop.out", "missing/../up/new.txt", "missing/../dangling.out"] {
            writing(&folder, name, "").exits(1).says("cannot write");
        }
        assert_eq!(folder.read("secret.txt"), SECRET);
        assert!(!folder.path("new.txt").exists() && !elsewhere.path("T.out").exists());

        link(&folder, "own/source.out", "One.asm");
        writing(&folder, "source.out", "--trust").exits(1).says("would overwrite");
        link(&folder, "own/honest.out", "../kept.out");
        writing(&folder, "honest.out", "").succeeds();
        assert_eq!(folder.read("kept.out"), OUTPUT);
    }

    #[test]
    fn a_read_is_judged_by_where_its_links_lead() {
        for (name, script) in [
            ("S.cmp", "compare-to S.cmp, output-list A;"),
            ("S.cmp", "compare-to s.CMP, output-list A;"),
            ("S.asm", "load S.asm;"),
            ("T.asm", "ticktock;"),
            ("S.jack", "load;"),
            ("S.vm", "vmstep;"),
            ("one.dta", "load;"),
            ("HACK.toml", "load;"),
        ] {
            let folder = submission();
            with_level(&folder, "own", "one.dta");
            if name == "HACK.toml" {
                fs::remove_file(folder.path("own/hack.toml")).unwrap();
            }
            link(&folder, &format!("own/{name}"), "../secret.txt");
            is_refused(test(&folder, script, ""), name);
        }
        let folder = submission();
        link(&folder, "own/S.tst", "../secret.txt");
        is_refused(folder.hack("test"), "S.tst");
    }

    #[test]
    fn a_teachers_files_may_be_linked_in() {
        let folder = submission();
        folder.write(
            "keys/K.tst",
            format!("load One.asm, output-file K.out, compare-to K.cmp, {RUN}"),
        );
        folder.write("keys/K.cmp", OUTPUT);
        link(&folder, "own/K.tst", "../keys/K.tst");
        link(&folder, "own/K.cmp", "../keys/K.cmp");
        folder.hack("test own").succeeds();
        assert_eq!(folder.read("own/K.out"), OUTPUT);
    }

    #[test]
    fn only_plain_files_are_opened() {
        let folder = submission();
        with_level(&folder, "own", "P.dta");
        let pipes =
            ["P.asm", "P.cmp", "P.out", "P.tst", "P.dta"].map(|it| folder.path("own").join(it));
        assert!(Command::new("mkfifo").args(pipes).status().unwrap().success());
        for script in [
            "load P.asm;",
            "load;",
            "compare-to P.cmp;",
            "output-file P.out;",
            "compare-to /dev/zero;",
            "compare-to /dev/stdin;",
            "output-file /dev/null;",
        ] {
            test(&folder, script, "--trust").exits(1).says("not a plain file");
        }
        let run = test(&folder, "load One.asm;", "own/P.tst").exits(1).says("not a plain file");
        assert!(run.stdout.ends_with("1 passed, 1 failed, 0 skipped\n"));
        folder.hack("test").succeeds().says("own/P.tst is left out");
    }

    #[test]
    fn the_search_follows_links_and_enters_each_folder_once() {
        let folder = Scratch::new();
        for place in ["class/real", "away/sub", "beside"] {
            folder.write(format!("{place}/T.tst"), "set A 1;");
        }
        for (name, target) in [
            ("class/alias", "real"),
            ("class/linked", "../away"),
            ("class/twice", "../away"),
            ("class/real/up", "../.."),
            ("class/root", "/"),
            ("class/self", "self"),
            ("class/broken", "nowhere"),
            ("away/back", "../class"),
        ] {
            link(&folder, name, target);
        }
        assert_eq!(
            folder.hack("test class").succeeds().stdout,
            "ok       class/linked/sub/T.tst (nothing compared)\n\
             ok       class/real/T.tst (nothing compared)\n\
             2 scripts: 2 passed, 0 failed, 0 skipped\n"
        );
    }

    #[test]
    fn an_unreadable_folder_is_reported_and_the_search_goes_on() {
        const NOBODY: u32 = 65534;
        let folder = Scratch::new();
        for name in ["a", "b", "c"] {
            folder.write(format!("{name}/T.tst"), "set A 1;");
        }
        let allow =
            |name, mode| fs::set_permissions(folder.path(name), PermissionsExt::from_mode(mode));
        allow("", 0o755).and(allow("b", 0)).unwrap();
        let mut command = Command::new(HACK);
        if fs::metadata(folder.path("a")).unwrap().uid() == 0 {
            // Root reads anything, and another user may not reach the binary where it is.
            assert!(
                Command::new("cp").arg(HACK).arg(folder.path("hack")).status().unwrap().success()
            );
            command = Command::new(folder.path("hack"));
            command.uid(NOBODY).gid(NOBODY);
        }
        let output = command.arg("test").current_dir(folder.path("")).output().unwrap();
        allow("b", 0o755).unwrap();
        assert_eq!(
            String::from_utf8(output.stdout).unwrap(),
            "ok       a/T.tst (nothing compared)\n\
             FAILED   b: cannot search ./b: permission denied\n\
             ok       c/T.tst (nothing compared)\n\
             3 scripts: 2 passed, 1 failed, 0 skipped\n"
        );
        assert_eq!(output.status.code(), Some(1));
    }

    #[test]
    fn a_name_cannot_forge_a_line_of_the_report() {
        let folder = Scratch::new();
        let run = folder.write("a\nok       Real.tst", "oops").hack("test").exits(1);
        assert!(!run.stdout.contains("\nok"), "{run:?}");
    }
}
