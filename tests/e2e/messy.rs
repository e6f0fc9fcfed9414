//! Files and folders as people really save them.

use crate::common::{Scratch, main_class};

const JACK: &str = "class Main {\n  // Marks RAM.\n  function void main() {\n    do Memory.poke(9000, 7);\n    return;\n  }\n}\n";
const VM: &str = "// Marks RAM.\nfunction Main.main 0\n  push constant 9000\n  push constant 7\n  call Memory.poke 2\n  return\n";
const ASM: &str = "// Marks RAM.\n  @7\n  D=A\n  @9000\n  M=D\n(END)\n  @END\n  0;JMP\n";
const HACK: &str = "0000000000000111\n1110110000010000\n0010001100101000\n1110001100001000\n";

pub fn variants(clean: &str) -> Vec<Vec<u8>> {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
    };
    let latin_1 =
        clean.bytes().map(|byte| if byte == b'k' && clean.contains("//") { 0xE9 } else { byte });
    let comment_end = clean.find("RAM.").unwrap_or(0);
    vec![
        clean.replace('\n', "\r\n").into(),
        format!("\u{feff}{clean}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        latin_1.take(comment_end).chain(clean.bytes().skip(comment_end)).collect(),
        clean.replace(' ', "\t").into(),
        clean.trim_end().into(),
        clean.replace('\n', " \n\n").into(),
    ]
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_rom() {
    for (name, clean) in
        [("Main.jack", JACK), ("Main.vm", VM), ("Main.asm", ASM), ("Main.hack", HACK)]
    {
        let folder = Scratch::new();
        let rom = |bytes: &[u8]| {
            folder
                .write(name, bytes)
                .hack(&format!("build {name} --emit hack -o -"))
                .succeeds()
                .stdout
        };
        let expected = rom(clean.as_bytes());
        for (number, variant) in variants(clean).iter().enumerate() {
            assert!(rom(variant) == expected, "variant {number} of {name}");
        }
        assert_eq!(
            folder.hack(&format!("run {name} --headless --dump 9000")).succeeds().dumped(),
            [7]
        );
    }
}

#[test]
fn a_cluttered_folder_with_an_awkward_name_builds() {
    let folder = Scratch::new();
    let inside = |name: &str| format!("mes données v1.2/{name}");
    folder.write(inside("Main.JACK"), main_class("do Output.printInt(Helper.five());"));
    folder.write(inside("Helper.VM"), "function Helper.five 0\npush constant 5\nreturn\n");
    for clutter in [
        "Main.vm",
        "._Main.jack",
        ".#Main.jack",
        ".DS_Store",
        "Main.jack~",
        "Main.jack.bak",
        "notes.txt",
        "Old.asm",
        "Old.hack",
        "Main.xml",
        "old/Main.jack",
        "Folder.jack/x",
    ] {
        folder.write(inside(clutter), b"\0\xff not a program");
    }
    for path in ["mes données v1.2", "./mes données v1.2/"] {
        let run = folder.hack_with(["run", path, "--headless"], "").succeeds();
        let note = format!(
            "note: compiled the Jack, and passed over `{}`; `--prefer vm` takes the VM code\n",
            std::path::Path::new("mes données v1.2").join("Main.vm").display()
        );
        assert_eq!((run.stdout.as_str(), run.stderr), ("5\n", note));
        folder.hack_with(["build", path], "").succeeds();
    }
    assert!(folder.path(inside("mes données v1.2.hack")).exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_need_not_be_unicode() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let (folder, name) = (Scratch::new(), OsStr::from_bytes(b"caf\xe9"));
    folder
        .write(std::path::Path::new(name).join("Main.jack"), main_class("do Output.printInt(5);"));
    assert_eq!(
        folder.hack_with(["run".as_ref(), name, "--headless".as_ref()], "").succeeds().stdout,
        "5\n"
    );
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let folder = Scratch::new();
    folder.write("Main.jack", vec![b' '; (16 << 20) + 1]);
    folder.hack("check .").exits(1).says("too large").says("16 MiB");
}
