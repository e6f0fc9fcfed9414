//! Files that are very large, deep or wrong.

use hack_hdl::{ChipFile, Library};

use crate::{Folder, files, parts};

/// Each chip has two of the next.
fn nested(depth: usize) -> Folder {
    let file = |level: usize| {
        let part = if level == depth { "Not".to_owned() } else { format!("C{}", level + 1) };
        let parts = format!("{part}(in=in, out=w); {part}(in=w, out=out);");
        let text = format!("CHIP C{level} {{ IN in; OUT out; PARTS: {parts} }}");
        (format!("C{level}.hdl"), text.into())
    };
    Folder((1..=depth).map(file).collect())
}

#[test]
fn chips_lie_at_most_100_deep() {
    assert!(nested(100).load().chip().is_sound);
    assert_eq!(nested(500).load().headlines(), ["chips may lie in each other at most 100 deep"]);
}

#[test]
fn the_depth_is_limited_when_the_parts_are_loaded_first() {
    let (mut folder, mut library) = (nested(101), Library::default());
    let load = |(name, bytes)| library.load(ChipFile { name, bytes }, &mut folder).unwrap();
    let ids = Vec::from_iter(nested(101).0.into_iter().rev().map(load));
    assert_eq!([ids[99], ids[100]].map(|id| library[id].is_sound), [true, false]);
}

#[test]
fn a_file_has_at_most_4_mib() {
    let large = " ".repeat((4 << 20) + 1);
    let user = crate::top("Large(in=a, out=out);");
    let loaded = Folder::of(&[("Top.hdl", &user), ("Large.hdl", &large)]).load();
    let error = "`Large.hdl` is too large: a chip's file may have at most 4 MiB";
    assert_eq!(loaded.headlines(), [error]);
}

#[test]
fn a_chip_has_at_most_256_pins() {
    let headlines = [256, 257].map(|count| {
        let pins = String::from_iter((0..count).map(|it| format!("p{it},")));
        let [folder] = files([&format!("CHIP Top {{ IN {pins}; PARTS: }}")]);
        folder.load().headlines().concat()
    });
    assert_eq!(headlines, ["", "a chip has at most 256 IN and OUT pins"]);
}

#[test]
fn a_name_has_at_most_1000_bytes() {
    let headlines = [1000, 1001].map(|length| {
        let [folder] = files([&format!("CHIP Top {{ IN {}; PARTS: }}", "a".repeat(length))]);
        folder.load().headlines().concat()
    });
    assert_eq!(headlines, ["", "a name may have at most 1000 bytes"]);
}

#[test]
fn a_file_gets_at_most_20_errors_and_a_few_warnings() {
    let count = |line: &dyn Fn(usize) -> String| {
        let [folder] = parts([&String::from_iter((0..1000).map(line))]);
        folder.load().diagnostics().count()
    };
    assert_eq!(count(&|_| "Not(in=a out=out);".to_owned()), 20);
    assert_eq!(count(&|it| format!("No{it}(in=a); Not(in=w{it});")), 20);
    assert_eq!(count(&|it| format!("And(a=a, out=w{it});")), 5);
}

#[test]
fn a_long_chain_is_sound_and_a_long_loop_is_drawn_in_part() {
    let chain = String::from_iter((0..30_000).map(|it| format!("Not(in=w{it},out=w{});", it + 1)));
    let [open, closed] = ["a", "w30000"].map(|start| {
        let [folder] = parts([&format!("{chain} Not(in={start}, out=w0, out=out);")]);
        folder.load()
    });
    assert!(open.chip().is_sound);
    let [error] = &closed.chip().diagnostics[..] else { panic!("{:?}", closed.headlines()) };
    assert_eq!(error.labels.len(), 12);
    assert!(error.help[0].ends_with("through 30001 parts in all"), "{}", error.help[0]);
}

#[test]
fn the_files_have_at_most_400_000_connections_in_all() {
    let part = format!("Not({}in=a);", "in=a,".repeat(999));
    let large = |name: &str| format!("CHIP {name} {{ IN a; PARTS: {} }}", part.repeat(250));
    let user = crate::top("One(a=a); Two(a=a); Not(in=a, out=out);");
    let all = [("Top.hdl", &*user), ("One.hdl", &large("One")), ("Two.hdl", &large("Two"))];
    let loaded = Folder::of(&all).load();
    let refusal = "at most 10,000 chips are loaded at once, with 400,000 connections in all";
    assert_eq!(loaded.headlines().iter().filter(|it| **it == refusal).count(), 1);
}
