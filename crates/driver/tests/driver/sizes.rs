//! The figures that an editor shows.

use std::sync::atomic::AtomicBool;

use hack_driver::{Build, Failed, OS, Options, Project};

#[test]
fn sizes_add_up_to_the_rom_unless_the_build_is_cancelled() {
    let main = "class Main { function void main() { do Output.printInt(1); return; } }";
    let mut build = Build::new(&OS);
    let project = Project::of_texts([("Main.jack", main)]);
    let program = build.program(&project, &mut |_| Err(String::new())).unwrap();
    let words = build.rom(&program, &Options::default()).unwrap().words.len();
    let mut sizes = |cancel| build.sizes(&program, &Options::default(), &AtomicBool::new(cancel));
    let found = sizes(false).unwrap();
    assert_eq!([found.total, found.functions.values().sum()], [words; 2]);
    assert_eq!(sizes(true), Err(Failed));
}
