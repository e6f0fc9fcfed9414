//! Outputs replace no source, go where a shell's would, and outlive a closed stream or a signal.

use std::fs;

use crate::common::{Scratch, main_class, repository};

const ROM: &str = "0000000000000001\n";

fn with_sources() -> Scratch {
    let folder = Scratch::with_main("do Art.sightDraw(0, 0);");
    let picture = fs::read(repository("jack-src/hackenstein/art/sight.png")).unwrap();
    folder.write("hack.toml", "[[picture]]\nname = \"Art.sight\"\nfile = \"art/sight.png\"\n");
    folder.write("art/sight.png", picture).write("Main.vm", "// Another compiler's.\n");
    folder.write("run.keys", "hack-recording 1\nkeys 0:1\n");
    folder.write("old.json", folder.hack("profile . --headless --json").succeeds().stdout);
    folder
}

#[track_caller]
fn refuses_to_replace(folder: &Scratch, file: &str, line: &str) {
    let before = fs::read(folder.path(file)).unwrap();
    assert_eq!(folder.hack(line).exits(2).says("is a source of this").stdout, "", "{line}");
    assert_eq!(fs::read(folder.path(file)).unwrap(), before, "{line}");
}

#[test]
fn no_output_flag_replaces_a_source() {
    let folder = with_sources();
    let flags = [
        "run . --headless --record",
        "run . --headless --watch --screenshot",
        "run . --headless --vm --gif",
        "profile . --headless --html",
        "profile . --headless --folded",
        "build . --emit asm -o",
    ];
    for flag in flags {
        for file in ["Main.jack", "Main.vm", "hack.toml", "art/sight.png"] {
            refuses_to_replace(&folder, file, &format!("{flag} art/../{file}"));
        }
    }
    refuses_to_replace(&folder, "run.keys", "run . --headless --replay run.keys --record run.keys");
    refuses_to_replace(
        &folder,
        "old.json",
        "profile . --headless --compare old.json --gif old.json",
    );
    folder
        .write("level.dta", fs::read(repository("jack-src/hackenstein/levels/keep.dta")).unwrap());
    refuses_to_replace(
        &folder,
        "level.dta",
        "play --headless --level level.dta --record level.dta",
    );
    fs::hard_link(folder.path("Main.jack"), folder.path("twin.png")).unwrap();
    refuses_to_replace(&folder, "Main.jack", "run . --headless --screenshot twin.png");
    refuses_to_replace(&folder, "Main.jack", "build . -o twin.png");
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let folder = Scratch::with_main("");
    folder.hack("profile . --headless --record out --html ./out").exits(2).says("two outputs");
    assert!(!folder.path("out").exists());
}

#[test]
fn a_read_only_file_is_refused_and_the_others_stay() {
    let folder = Scratch::with_main("do Output.printInt(1);");
    folder.write("Other.jack", "class Other { function void f() { return; } }");
    folder.write("out/Main.vm", "old").write("out/Other.vm", "kept");
    fs::hard_link(folder.path("out/Main.vm"), folder.path("twin")).unwrap();
    let mut permissions = fs::metadata(folder.path("out/Other.vm")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("out/Other.vm"), permissions).unwrap();
    folder.hack("build . --emit vm -o out").exits(1).says("Other.vm: the file is read-only");
    assert_eq!(folder.hack("run . --headless --record out/Other.vm").exits(1).stdout, "");
    assert_eq!([folder.read("out/Main.vm"), folder.read("out/Other.vm")], ["old", "kept"]);
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 2);
}

#[test]
fn a_hard_link_is_written_through() {
    for old in ["short", "much longer than the ROM of one word"] {
        let folder = Scratch::new();
        folder.write("One.asm", "@1\n").write("real.hack", old);
        fs::hard_link(folder.path("real.hack"), folder.path("link.hack")).unwrap();
        folder.hack("build One.asm -o link.hack").succeeds();
        assert_eq!(folder.read("real.hack"), ROM);
    }
}

#[test]
fn the_users_vm_code_is_passed_over_with_a_note_or_preferred() {
    let folder = Scratch::with_main("do Output.printInt(5);");
    let code = "function Main.main 0\npush constant 7\ncall Output.printInt 1\nreturn\n";
    folder.write("Main.vm", code);
    assert_eq!(folder.hack("run . --headless").succeeds().says("over `Main.vm`").stdout, "5\n");
    folder.hack("check .").succeeds().says("`--prefer vm`");
    for (kind, text) in [("jack", "5\n"), ("vm", "7\n")] {
        let run = folder.hack(&format!("run . --headless --prefer {kind}")).succeeds();
        assert_eq!((run.stdout.as_str(), run.stderr.as_str()), (text, ""));
    }
    folder.write("Other.jack", "class Other { function void f() { return; } }");
    folder.hack("build . --prefer vm --emit vm").succeeds().says("compiled `Other.jack`");
    assert_eq!(folder.read("Main.vm"), code);
    refuses_to_replace(&folder, "Main.jack", "build . --prefer vm --emit asm -o Main.jack");
}

#[test]
fn colour_follows_the_environment() {
    let folder = Scratch::new();
    folder.write("Main.jack", main_class("let nothing = 1;"));
    for (variable, is_coloured) in [("CLICOLOR_FORCE", true), ("NO_COLOR", false)] {
        let mut check = folder.command("check .");
        check.env_remove("NO_COLOR").env(variable, "1").status().unwrap();
        assert_eq!(folder.read("stderr").contains("\x1b["), is_coloured, "{variable}");
    }
}

#[cfg(unix)]
mod unix {
    use std::io::Read;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::{Command, Stdio};

    use super::*;
    use crate::common::{Background, HACK, eventually, screen_of_png};

    const CHATTY: &str =
        "while (true) { do Output.printInt(Memory.peek(9000)); do Output.println();
        do Memory.poke(9000, Memory.peek(9000) + 1); }";
    const ALL_OUTPUTS: &str =
        "profile . --headless --screenshot s.png --record r.keys --gif a.gif --html p.html";

    /// Runs `script`, in which `$0` is `hack`.
    fn shell(folder: &Scratch, script: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.current_dir(folder.path("")).args(["-c", script, HACK]);
        shell
    }

    fn ending_signal(run: &mut Background) -> Option<i32> {
        eventually("the process to end", || run.0.try_wait().unwrap()).signal()
    }

    #[track_caller]
    fn has_all_outputs(folder: &Scratch) {
        assert!(screen_of_png(&folder.path("s.png")).iter().any(|&word| word != 0));
        assert!(folder.read("r.keys").starts_with("hack-recording 1\n"));
        assert!(fs::read(folder.path("a.gif")).unwrap().starts_with(b"GIF89a"));
        assert!(folder.read("p.html").contains("Main.main"));
        has_no_temporary_file(folder);
    }

    #[track_caller]
    fn has_no_temporary_file(folder: &Scratch) {
        let mut names = fs::read_dir(folder.path("")).unwrap().map(|it| it.unwrap().file_name());
        assert_eq!(names.find(|name| name.to_string_lossy().starts_with(".hack-")), None);
    }

    #[test]
    fn a_closed_stdout_ends_the_run_with_its_files() {
        for more in ["", "--json", "--folded -"] {
            let folder = Scratch::with_main(&CHATTY.replace("true", "Memory.peek(9000) < 3000"));
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            let mut run = folder.command(&format!("{ALL_OUTPUTS} {more}"));
            assert!(run.stdout(writer).status().unwrap().success(), "{}", folder.read("stderr"));
            has_all_outputs(&folder);
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_signal_ends_the_run_with_its_files_even_while_a_stream_blocks() {
        let waits_for_stdin = "do Output.printInt(Keyboard.readInt(\"?\"));";
        for (signal, number) in [("HUP", 1), ("INT", 2), ("TERM", 15)] {
            // The last two block only after the signal: on a full stdout, and on an unread pipe.
            for (body, more) in [
                (CHATTY, ""),
                (waits_for_stdin, ""),
                (waits_for_stdin, "--dump 0:24575"),
                (waits_for_stdin, "--folded pipe"),
            ] {
                let folder = Scratch::with_main(body);
                assert!(shell(&folder, "mkfifo pipe").status().unwrap().success());
                // The tests themselves may be run by `nohup`.
                let script = format!("exec env --default-signal=HUP \"$0\" {ALL_OUTPUTS} {more}");
                let mut command = shell(&folder, &script);
                let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
                let mut run = Background(piped.spawn().unwrap());
                run.0.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
                run.send(signal);
                assert_eq!(ending_signal(&mut run), Some(number));
                has_all_outputs(&folder);
            }
        }
    }

    #[test]
    fn a_signal_that_the_caller_ignores_stays_ignored() {
        let folder = Scratch::with_main("do Output.printInt(Keyboard.readInt(\"?\"));");
        let mut command = shell(&folder, "trap '' HUP; exec \"$0\" run . --headless");
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut run = Background(piped.spawn().unwrap());
        run.0.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        run.send("HUP");
        std::io::Write::write_all(run.0.stdin.as_mut().unwrap(), b"7\n").unwrap();
        assert_eq!(run.status(), Some(0));
    }

    #[test]
    fn a_signal_among_many_writes_leaves_all_the_files_or_none() {
        const CLASSES: usize = 1500;
        let folder = Scratch::new();
        for class in 0..CLASSES {
            folder.write(format!("src/C{class}.jack"), format!("class C{class} {{}}"));
        }
        let mut run = Background(folder.command("build src --emit xml -o .").spawn().unwrap());
        let files = || fs::read_dir(folder.path("")).unwrap().count();
        let before = files();
        while files() == before && run.0.try_wait().unwrap().is_none() {}
        let kill = format!("kill -INT {0}; kill -INT {0}; kill -TERM {0}", run.0.id());
        shell(&folder, &kill).stderr(Stdio::null()).status().unwrap();
        ending_signal(&mut run);
        has_no_temporary_file(&folder);
        assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), CLASSES + 3);
    }

    #[test]
    fn a_file_that_grows_past_a_limit_leaves_the_old_one() {
        for is_linked in [false, true] {
            let folder = Scratch::with_main("do Output.printInt(7);");
            folder.write("out.hack", "old");
            if is_linked {
                fs::hard_link(folder.path("out.hack"), folder.path("twin")).unwrap();
            }
            let build = shell(&folder, "ulimit -f 4; exec \"$0\" build . -o out.hack").output();
            assert_eq!(build.unwrap().status.code(), Some(1));
            assert_eq!(folder.read("out.hack"), "old");
            has_no_temporary_file(&folder);
        }
    }

    #[test]
    fn a_stream_that_is_appended_to_a_log_is_not_replaced() {
        let folder = Scratch::new();
        folder.write("One.asm", "@1\n");
        symlink("/dev/stdout", folder.path("link")).unwrap();
        for output in ["/dev/stdout >>log", "link >>log", "log >>log", "/dev/fd/3 3>>log"] {
            folder.write("log", "before\n");
            let script = format!("\"$0\" build One.asm -o {output} 2>/dev/null");
            assert!(shell(&folder, &script).status().unwrap().success());
            assert_eq!(folder.read("log"), format!("before\n{ROM}"), "{output}");
        }
        let script = "{ echo a; \"$0\" build One.asm -o /dev/stderr 2>&1; echo b; } >log";
        assert!(shell(&folder, script).status().unwrap().success());
        let log = folder.read("log");
        assert!(log.starts_with(&format!("a\n{ROM}")) && log.ends_with("\nb\n"), "{log}");
    }

    #[test]
    fn a_link_to_nothing_yet_is_written_through() {
        let folder = Scratch::new();
        folder.write("One.asm", "@1\n").write("roms/keep", "");
        symlink("real.hack", folder.path("roms/next.hack")).unwrap();
        symlink("roms/next.hack", folder.path("link.hack")).unwrap();
        folder.hack("build One.asm -o link.hack").succeeds();
        assert_eq!(folder.read("roms/real.hack"), ROM);
        assert!(folder.path("link.hack").is_symlink());
        symlink("loop.hack", folder.path("loop.hack")).unwrap();
        folder.hack("build One.asm -o loop.hack").exits(1).says("cannot write loop.hack");
    }

    #[test]
    fn a_writable_file_in_a_read_only_folder_is_written() {
        const NOBODY: u32 = 65534;
        let folder = Scratch::new();
        folder.write("One.asm", "@1\n").write("closed/One.hack", "old");
        // Another user may not be able to reach the build folder.
        fs::copy(HACK, folder.path("hack")).unwrap();
        let mode =
            |path, mode| fs::set_permissions(folder.path(path), PermissionsExt::from_mode(mode));
        let modes =
            [("", 0o755), ("One.asm", 0o644), ("closed/One.hack", 0o666), ("closed", 0o555)];
        modes.into_iter().try_for_each(|(path, bits)| mode(path, bits)).unwrap();
        let mut build = shell(&folder, "./hack build One.asm -o closed/One.hack 2>/dev/null");
        if fs::metadata(folder.path("One.asm")).unwrap().uid() == 0 {
            build.uid(NOBODY).gid(NOBODY);
        }
        // A file that another thread's child still has open for writing cannot be run yet.
        let status =
            eventually("the copy", || build.status().unwrap().code().filter(|&it| it != 126));
        mode("closed", 0o755).unwrap();
        assert_eq!((status, folder.read("closed/One.hack").as_str()), (0, ROM));
    }
}
