//! `build`, `check`, `new` and `completions`; exit statuses; the files that are written.

use std::fs;

use crate::common::{Scratch, main_class};

fn two_classes() -> Scratch {
    let folder = Scratch::new();
    folder.write("Game/Main.jack", main_class("do Output.printInt(Five.get());"));
    folder.write("Game/Five.jack", "class Five { function int get() { return 5; } }");
    folder
}

fn names(folder: &Scratch, inside: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path(inside)).unwrap();
    let mut names: Vec<String> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn every_stage_goes_beside_the_sources_by_default() {
    let folder = two_classes();
    for stage in ["tokens", "xml", "vm", "ir", "asm", "hack"] {
        assert_eq!(folder.hack(&format!("build Game --emit {stage}")).succeeds().stdout, "");
    }
    let expected = "Five.jack Five.vm Five.xml FiveT.xml Game.asm Game.hack Game.ir Main.jack Main.vm Main.xml MainT.xml";
    assert_eq!(names(&folder, "Game").join(" "), expected);
    assert_eq!(folder.read("Game/Five.vm"), "function Five.get 0\npush constant 5\nreturn\n");
}

#[test]
fn the_outputs_extension_names_the_stage() {
    let folder = two_classes();
    for (output, start) in
        [("FiveT.xml", "<tokens>"), ("Five.xml", "<class>"), ("x.VM", "function Five.get")]
    {
        folder.hack(&format!("build Game/Five.jack -o {output}")).succeeds();
        assert!(folder.read(output).starts_with(start), "{output}");
    }
    folder.hack("build Game -o all.vm").exits(2).says("name a folder");
    folder.hack("build Game --emit vm -o new/vm").succeeds();
    assert_eq!(names(&folder, "new/vm"), ["Five.vm", "Main.vm"]);
}

#[test]
fn each_stage_builds_on_to_the_same_rom() {
    let folder = two_classes();
    for level in ["-O0", "-O2"] {
        folder.hack(&format!("build Game -o direct.hack {level}")).succeeds();
        folder.hack(&format!("build Game -o all.asm {level}")).succeeds();
        folder.hack("build Game --emit vm -o vm").succeeds();
        folder.hack("build direct.hack -o back.asm").succeeds();
        for stage in ["all.asm", "back.asm", "vm"] {
            let rom = folder.hack(&format!("build {stage} -o - {level}")).succeeds().stdout;
            assert!(rom == folder.read("direct.hack"), "{stage} {level}");
        }
    }
}

#[test]
fn a_failed_build_leaves_every_file_as_it_was() {
    let folder = two_classes();
    folder.write("Game/Game.hack", "old").write("Game/Five.vm", "old");
    folder
        .write("Game/Main.jack", main_class("let x = 1;"))
        .write("Game/Other.jack", "class Other { ");
    for stage in ["hack", "vm"] {
        folder
            .hack(&format!("build Game --emit {stage}"))
            .exits(1)
            .says("Game/Main.jack:3:5")
            .says("Other.jack:1");
    }
    // One of the two files cannot be written.
    fs::remove_file(folder.path("Game/Other.jack")).unwrap();
    folder.write("Game/Main.jack", main_class("")).write("Game/Main.vm/in the way", "");
    folder.hack("build Game --emit vm").exits(1).says("cannot write");
    assert_eq!(
        (folder.read("Game/Game.hack"), folder.read("Game/Five.vm")),
        ("old".into(), "old".into())
    );
    assert_eq!(
        names(&folder, "Game"),
        ["Five.jack", "Five.vm", "Game.hack", "Main.jack", "Main.vm"]
    );
}

#[test]
fn a_source_is_never_overwritten() {
    let folder = Scratch::new();
    let source = "@1 // precious\n";
    folder.write("One.asm", source).hack("build One.asm").succeeds();
    folder.hack("build One.asm --emit asm").exits(2);
    folder.hack("build One.asm --emit hack -o ./One.asm").exits(2);
    folder.hack("build One.hack --emit asm").exits(2).says("-o");
    assert_eq!(folder.read("One.asm"), source);
}

#[cfg(unix)]
#[test]
fn an_output_keeps_its_link_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Scratch::new();
    folder.write("One.asm", "@1\n").write("real.hack", "old");
    fs::set_permissions(folder.path("real.hack"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.hack", folder.path("link.hack")).unwrap();
    folder.hack("build One.asm -o link.hack").succeeds();
    assert_eq!(folder.read("real.hack"), "0000000000000001\n");
    assert_eq!(fs::metadata(folder.path("real.hack")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_wrong_call_exits_with_2() {
    let folder = two_classes();
    folder.write("notes.txt", "");
    for line in [
        "",
        "fly",
        "run",
        "run Missing --headless",
        "check notes.txt",
        "build Game -O7",
        "build Game --emit pdf",
        "build Game --clock 0",
        "run Game --keys 65",
        "run Game --dump 9:1",
        "run Game --set 30000=1",
        "run Game --speed 0",
        "run Game --cycles many",
        "run Game --keys 0:1 --replay x",
        "play --level missing.txt",
    ] {
        assert_eq!(folder.hack(line).exits(2).stdout, "", "{line}");
    }
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_run() {
    let run = two_classes().hack("run Game --headless --screenshot nowhere/end.png");
    assert_eq!(run.exits(1).says("cannot write nowhere/end.png").stdout, "");
}

#[test]
fn check_counts_what_it_finds_and_writes_nothing() {
    let folder = Scratch::with_main("var int unused;");
    folder.hack("check .").succeeds().says("ok, with 1 warning");
    folder.write("Bad.vm", "push nothing 1\n").write("Worse.jack", "class Worse { function }");
    folder.hack("check .").exits(1).says("Bad.vm:1:").says("Worse.jack:1:").says("2 errors");
    assert_eq!(names(&folder, "."), ["Bad.vm", "Main.jack", "Worse.jack"]);
}

#[test]
fn one_file_of_a_program_is_told_of_its_neighbours() {
    two_classes()
        .hack("run Game/Main.jack --headless")
        .exits(1)
        .says("`Game/Five.jack` is left out");
}

#[test]
fn a_new_program_runs_without_warnings_and_replaces_nothing() {
    let folder = Scratch::new();
    folder.hack("new Hello").succeeds();
    let run = folder.hack("run Hello --headless").succeeds();
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("Hello, world!\n", ""));
    folder.write("Hello/Main.jack", "mine").hack("new Hello").exits(1).says("already exists");
    assert_eq!(folder.read("Hello/Main.jack"), "mine");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(
            Scratch::new()
                .hack(&format!("completions {shell}"))
                .succeeds()
                .stdout
                .contains("headless")
        );
    }
}
