//! `File` and `--disk`.

use std::fs;

use super::{said, saying};
use crate::common::Scratch;

fn names_in(folder: &Scratch, path: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path(path)).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

/// Says for each name whether it can be opened, and whether created.
fn trying(names: &[&str]) -> Scratch {
    let attempt = |name: &&str| {
        let name = name.replace('\\', r"\\");
        format!(
            r#"say(~(File.open("{name}") = null)); let file = File.create("{name}");
               say(~(file = null)); if (~(file = null)) {{ do file.close(); }}"#
        )
    };
    saying(&String::from_iter(names.iter().map(attempt)))
}

#[test]
fn a_file_appears_when_it_is_closed_and_reads_back() {
    let folder = saying(
        r#"let file = File.create("b 1.dat");
        while (i < 258) { do file.write(i); let i = i + 1; }
        say(File.count()); say(File.open("b 1.dat")); say(file.read()); say(file.close());
        let file = File.open("b 1.dat"); do file.write(9); let i = file.read();
        while (i > (-1)) { let n = n + i; let i = file.read(); }
        say(n); say(file.read()); say(file.close()); do File.create("never closed");"#,
    );
    assert_eq!(said(&folder, "--disk new --check"), [0, 0, -1, -1, 32641, -1, -1]);
    assert_eq!(names_in(&folder, "new"), ["b 1.dat"]);
    assert!(fs::read(folder.path("new/b 1.dat")).unwrap().into_iter().eq((0..=255).chain([0, 1])));
    folder.hack("run . --headless --disk no/where").exits(2).says("no");
    folder.hack("run . --headless --disk Main.jack").exits(2).says("not a folder");
}

#[test]
fn the_list_has_the_plain_files_in_alphabetical_order() {
    let folder = saying("while (i < File.count()) {
        do Output.printString(File.name(i)); do Output.println(); let i = i + 1; } say(File.name(-1));");
    for name in ["Zebra", "apple.txt", "Mango", ".hidden", "sub/inner", "café"] {
        folder.write(format!("disk/{name}"), "");
    }
    assert_eq!(folder.hack("run . --headless --disk disk").stdout, "apple.txt\nMango\nZebra\n0\n");
}

#[test]
fn no_name_leads_out_of_the_folder_and_there_is_no_folder_but_the_named_one() {
    let names =
        ["../secret", r"..\secret", "sub/inner", "sub", "..", "C:secret", "NUL", "com1.txt", ""];
    let folder = trying(&names);
    folder.write("secret", "mine").write("disk/sub/inner", "mine");
    assert_eq!(said(&folder, "--disk disk"), [0; 18]);
    assert_eq!(
        (folder.read("secret"), names_in(&folder, "disk")),
        ("mine".into(), vec!["sub".into()])
    );
    let folder = trying(&["Main.jack"]);
    assert_eq!(said(&folder, ""), [0, 0]);
}

#[test]
fn the_size_and_number_of_files_have_limits() {
    let fill = |extra| {
        format!(
            r#"let file = File.create("big"); let i = 0;
        while (i < 1024) {{ let n = 0; while (n < 1024) {{ do file.write(n); let n = n + 1; }} let i = i + 1; }}
        {extra} say(file.close()); say(File.open("big") = null);"#
        )
    };
    let folder = saying(&(fill("") + &fill("do file.write(0);") + r#"say(File.open("bigger"));"#));
    folder.write("disk/bigger", vec![0; (1 << 20) + 1]);
    assert_eq!(said(&folder, "--disk disk"), [-1, 0, 0, 0, 0]);
    assert_eq!(fs::metadata(folder.path("disk/big")).unwrap().len(), 1 << 20);

    let folder = saying(
        r#"let file = File.create("last"); let n = File.create("one more");
        say(file.close()); let file = n; say(file.close()); say(File.create("another"));
        let file = File.create("0"); say(file.close());
        while (~(File.open("0") = null)) { let i = i + 1; } say(i);"#,
    );
    (0..255).for_each(|name| _ = folder.write(format!("disk/{name}"), ""));
    assert_eq!(said(&folder, "--disk disk"), [-1, 0, 0, -1, 16]);
    assert_eq!(names_in(&folder, "disk").len(), 256);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;
    use std::process::Command;

    use super::*;
    use crate::common::{Background, HACK, eventually};

    /// Writes one file again and again, each time with 5,000 bytes that are alike.
    const REWRITING: &str = r#"while (i > (-1)) { let file = File.create("save"); let n = 0;
        while (n < 5000) { do file.write(i); let n = n + 1; }
        let i = (i + 1) & 255; if (~file.close()) { let i = -1; } }"#;

    #[test]
    fn a_link_a_pipe_and_a_read_only_file_are_refused() {
        let folder = trying(&["link", "dangling", "hard", "pipe", "locked"]);
        folder.write("secret", "mine").write("disk/locked", "mine");
        symlink("../secret", folder.path("disk/link")).unwrap();
        symlink("../made", folder.path("disk/dangling")).unwrap();
        fs::hard_link(folder.path("secret"), folder.path("disk/hard")).unwrap();
        Command::new("mkfifo").arg(folder.path("disk/pipe")).status().unwrap();
        Command::new("chmod").arg("a-w").arg(folder.path("disk/locked")).status().unwrap();
        assert_eq!(said(&folder, "--disk disk"), [0, 0, 0, 0, 0, 0, 0, 0, -1, 0]);
        assert!(folder.read("secret") == "mine" && !folder.path("made").exists());
    }

    #[test]
    fn a_full_disk_leaves_the_old_file() {
        let folder = saying(REWRITING);
        folder.write("disk/save", "old");
        let mut shell = Command::new("sh");
        shell.args(["-c", "ulimit -f 4; exec \"$0\" run . --headless --disk disk", HACK]);
        let outcome = shell.current_dir(folder.path("")).output().unwrap();
        assert!(outcome.status.success());
        assert!(String::from_utf8(outcome.stderr).unwrap().contains("could not store disk/save"));
        assert_eq!((folder.read("disk/save"), names_in(&folder, "disk").len()), ("old".into(), 1));
    }

    #[test]
    fn a_kill_leaves_a_whole_file() {
        let folder = saying(REWRITING);
        let is_whole = |bytes: &[u8]| bytes.len() == 5000 && bytes.iter().all(|&it| it == bytes[0]);
        let run = Background(folder.command("run . --headless --disk disk").spawn().unwrap());
        eventually("some versions", || {
            let versions = (0..200).filter_map(|_| fs::read(folder.path("disk/save")).ok());
            versions.inspect(|bytes| assert!(is_whole(bytes))).find(|it| it[0] > 20)
        });
        drop(run);
        assert!(is_whole(&fs::read(folder.path("disk/save")).unwrap()));
    }
}
