//! Writing a page, which needs no browser.

use serde_json::Value;

use super::GAME;
use crate::common::Scratch;

/// What a page's scripts are told of its program.
fn program_of(page: &str) -> Value {
    let data = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str::<Value>(data).unwrap()["program"].take()
}

#[test]
fn every_kind_of_input_and_name_gives_the_same_rom() {
    let folder = Scratch::with_main("do Output.printInt(7);");
    folder.hack("build . -o page.html").succeeds().says("Wrote page.html");
    let rom = program_of(&folder.read("page.html"))["rom"].take();
    assert!(rom.as_str().unwrap().len() > 100);
    for (stage, input, page) in [
        ("--emit vm -o code", "code", "vm.htm"),
        ("-o a.asm", "a.asm", "asm.HTML"),
        ("-o a.hack", "a.hack", "hack.Htm"),
    ] {
        folder.hack(&format!("build . {stage}")).succeeds();
        folder.hack(&format!("build {input} -o {page}")).succeeds();
        assert_eq!(program_of(&folder.read(page))["rom"], rom, "{input}");
    }
    for _ in 0..2 {
        folder.hack("build a.hack --emit html").succeeds();
    }
    assert_eq!(folder.read("a.html"), folder.read("hack.Htm"));
    assert_eq!(folder.hack("build a.hack --emit html -o -").stdout, folder.read("a.html"));
}

#[test]
fn the_flags_reach_the_page() {
    let folder = Scratch::with_main("");
    for (flags, hertz, as_typed) in
        [("", 25_000_000, false), ("--clock 2kHz --as-typed", 2000, true)]
    {
        folder.hack(&format!("build Main.jack -o page.html {flags}")).succeeds();
        let program = program_of(&folder.read("page.html"));
        assert_eq!(program["name"], "Main");
        assert_eq!(program["clockHz"], hertz);
        assert_eq!(program["keysAsTyped"], as_typed);
    }
}

#[test]
fn a_wrong_call_or_a_failed_build_leaves_the_old_page() {
    let folder = Scratch::with_main("");
    folder.write("page.html", "old");
    folder.hack("build . --emit asm -o page.html").exits(2).says("page.html names a page");
    folder.hack("build . --emit vm -o page.html").exits(2).says("page.html names a page");
    folder.hack("build . --emit html -o a.hack").exits(2).says("a.hack names another stage");
    folder.hack("build . --as-typed").exits(2).says("is for a page");
    folder.write("Main.jack", "class Main {").hack("build . -o page.html").exits(1);
    assert_eq!(folder.read("page.html"), "old");
    assert!(!folder.path("a.hack").exists());
}

#[test]
fn the_game_and_any_other_rom_take_under_200_kb() {
    let folder = Scratch::new();
    folder.write("full.hack", hack_asm::write_hack(&[u16::MAX; hack_platform::ROM_WORDS]));
    folder.hack("build full.hack -o page.html").succeeds();
    for page in [&GAME.page, &folder.read("page.html")] {
        assert!(page.len() < 200_000, "{} bytes", page.len());
    }
}
