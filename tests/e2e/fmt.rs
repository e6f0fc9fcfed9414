//! `hack fmt`. The style itself is tested in `crates/format`.

use std::fs;
use std::time::SystemTime;

use crate::common::{Scratch, repository, shared};

const MESSY: &str = "class A {\n  field int x;// é\n}";
const TIDY: &str = "class A {\n    field int x; // é\n}\n";

#[test]
fn our_own_jack_is_in_style() {
    let paths = ["os", "jack-src", "crates/cli/commands/starter.jack"].map(repository);
    let arguments = ["fmt".into(), "--check".into()].into_iter().chain(paths);
    Scratch::new().hack_with(arguments, "").succeeds().says("0 files would change");
}

#[test]
fn folders_are_searched_and_hidden_files_left_out() {
    let scratch = Scratch::new();
    let others = [".git/A.jack", "deep/.A.jack", "A.txt"];
    for name in ["A.jack", "deep/er/B.JACK"].iter().chain(&others) {
        scratch.write(name, MESSY);
    }
    let outcome = scratch.hack("fmt A.jack .").succeeds().says("2 files changed, 0 already");
    assert_eq!(outcome.stdout.replace('\\', "/"), "A.jack\n./deep/er/B.JACK\n");
    assert_eq!([scratch.read("A.jack"), scratch.read("deep/er/B.JACK")], [TIDY; 2]);
    assert_eq!(others.map(|name| scratch.read(name)), [MESSY; 3]);
}

#[test]
fn check_names_the_first_line_that_differs_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write("A.jack", MESSY).write("B.jack", TIDY).write("C.jack", TIDY.trim_end());
    let outcome = scratch.hack("fmt --check A.jack B.jack C.jack").exits(1);
    assert_eq!(outcome.stdout, "A.jack:2: not formatted\nC.jack:3: not formatted\n");
    outcome.says("2 files would change, 1 already in style");
    assert_eq!(scratch.read("A.jack"), MESSY);
}

#[test]
fn a_file_in_style_is_not_written() {
    let scratch = Scratch::new();
    let path = scratch.write("A.jack", TIDY).path("A.jack");
    let long_ago = SystemTime::UNIX_EPOCH;
    fs::File::options().write(true).open(&path).unwrap().set_modified(long_ago).unwrap();
    assert_eq!(scratch.hack("fmt .").succeeds().stdout, "");
    assert_eq!(fs::metadata(path).unwrap().modified().unwrap(), long_ago);
}

#[test]
fn a_bad_file_is_left_as_it_is_and_does_not_stop_the_others() {
    let (scratch, broken) = (Scratch::new(), "class A {\nfield int x }");
    scratch.write("A.jack", broken).write("B.jack", MESSY).write("C.jack", MESSY);
    let mut permissions = fs::metadata(scratch.path("B.jack")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(scratch.path("B.jack"), permissions).unwrap();
    (scratch.hack("fmt .").exits(1))
        .says("expected `;`")
        .says("A.jack:2:")
        .says("B.jack: the file is read-only")
        .says("1 file changed, 0 already in style, 2 could not be formatted");
    assert_eq!(["A.jack", "B.jack", "C.jack"].map(|it| scratch.read(it)), [broken, MESSY, TIDY]);
}

#[test]
fn a_wrong_path_is_a_wrong_call_and_nothing_is_written() {
    let scratch = Scratch::new();
    scratch.write("A.jack", MESSY).write("vm/A.vm", "");
    scratch.hack("fmt A.jack B.jack").exits(2).says("cannot read B.jack");
    scratch.hack("fmt A.jack vm/A.vm").exits(2).says("is not a folder or a .jack file");
    scratch.hack("fmt").exits(2);
    scratch.hack("fmt vm").exits(1).says("vm has no .jack file");
    assert_eq!(scratch.read("A.jack"), MESSY);
}

fn utf16(text: &str, unit_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit_bytes).collect()
}

fn with_comment(text: &str, comment: &[u8]) -> Vec<u8> {
    text.split('é').map(str::as_bytes).collect::<Vec<_>>().join(comment)
}

#[test]
fn a_file_is_saved_as_it_was() {
    let ways: [fn(&str) -> Vec<u8>; 7] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
        |text| with_comment(text, b"caf\xe9, j\x92th"),
        |text| with_comment(text, b"\xc4\xe3\xba\xc3\x81\x5c \xca\xc0\xbd\xe7"),
        |text| with_comment(text, b"\xf0\x9f\x98 \xef\xbf\xbd \xed\xa0\x80\xff"),
    ];
    let scratch = Scratch::new();
    for saved in ways {
        scratch.write("A.jack", saved(MESSY)).hack("fmt A.jack").succeeds();
        assert_eq!(fs::read(scratch.path("A.jack")).unwrap(), saved(TIDY));
    }
}

#[test]
fn damaged_utf16_is_refused() {
    let half_a_pair = |unit| u16::to_le_bytes(if unit == 'é' as u16 { 0xd800 } else { unit });
    let (scratch, bytes) = (Scratch::new(), utf16(MESSY, half_a_pair));
    scratch
        .write("A.jack", &bytes)
        .hack("fmt A.jack")
        .exits(1)
        .says("A.jack:2:18")
        .says("not UTF-16");
    assert_eq!(fs::read(scratch.path("A.jack")).unwrap(), bytes);
}

#[test]
fn a_file_that_would_outgrow_the_limit_is_refused() {
    let scratch = Scratch::new();
    let filler = "x".repeat(hack_source::MAX_FILE_BYTES - MESSY.len() - 2);
    let text = format!("{MESSY}//{filler}");
    scratch.write("A.jack", &text).hack("fmt A.jack").exits(1).says("would grow too large");
    assert!(scratch.read("A.jack") == text);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = Scratch::new();
    scratch.write("lib/A.jack", MESSY).write("lib/B.jack", MESSY).write("app/Main.jack", TIDY);
    fs::set_permissions(scratch.path("lib/A.jack"), fs::Permissions::from_mode(0o640)).unwrap();
    for (target, link) in [("../lib/A.jack", "A.jack"), ("../lib", "lib"), ("gone", "Gone.jack")] {
        symlink(target, scratch.path("app").join(link)).unwrap();
    }
    scratch.hack("fmt app").exits(1).says("cannot read app/Gone.jack");
    assert!(scratch.path("app/A.jack").is_symlink());
    assert_eq!([scratch.read("lib/A.jack"), scratch.read("lib/B.jack")], [TIDY, MESSY]);
    let mode = fs::metadata(scratch.path("lib/A.jack")).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o640);
}

#[test]
#[ignore = "needs ../shared"]
fn the_courses_pong_builds_to_the_same_rom() {
    let scratch = Scratch::copy_of(&shared("course/11/Pong"));
    let before = scratch.hack("build . -o -").succeeds().stdout;
    assert_ne!(scratch.hack("fmt .").succeeds().stdout, "");
    scratch.hack("fmt --check .").succeeds();
    assert!(scratch.hack("build . -o -").succeeds().stdout == before);
}
