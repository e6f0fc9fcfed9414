//! The ROM words above each subroutine.

use serde_json::{Value, json};

use super::{Editor, each, game};
use crate::common::main_class;

fn titles(editor: &mut Editor, name: &str) -> Vec<String> {
    each(&editor.about("codeLens", name), "/command/title")
        .iter()
        .map(|it| it.replace(',', ""))
        .collect()
}

#[test]
fn the_figures_are_the_profilers_and_stay_through_an_error() {
    let mut editor = game();
    editor.open("Ball.jack");
    let shown = titles(&mut editor, "Ball.jack");
    let json = editor.folder.hack("profile . --headless --json").succeeds().stdout;
    let profile: Value = serde_json::from_str(&json).unwrap();
    let words = |name: &str| {
        let found = profile["functions"].as_array().unwrap().iter().find(|it| it["name"] == name);
        found.map_or(0, |it| it["rom_words"].as_u64().unwrap())
    };
    let own = ["Ball.new", "Ball.move", "Ball.made"].map(words);
    let (sum, total) = (own.iter().sum::<u64>(), profile["rom_words"].as_u64().unwrap());
    assert_eq!(
        shown[0],
        format!("{sum} ROM words; the program takes {total} of 32768 ({}%)", total * 100 / 32768)
    );
    let counts: Vec<_> =
        shown[1..].iter().map(|it| it.split_once(" ROM word").unwrap().0).collect();
    assert_eq!(counts, own.map(|it| it.to_string()));
    assert_eq!(shown[3], "0 ROM words: unused or folded into its callers");

    editor.replace("Main.jack", "return;", "return");
    assert_eq!(titles(&mut editor, "Ball.jack")[1], format!("{} at the last build", shown[1]));
    editor.replace("Main.jack", "return", "do Screen.drawCircle(count, 9, 9); return;");
    while editor.receive()["method"] != "workspace/codeLens/refresh" {}
    assert_ne!(titles(&mut editor, "Ball.jack")[0], shown[0]);
}

#[test]
fn a_program_too_large_says_by_how_much() {
    // A read below the heap gets the book's mapping, which is quick to make and large.
    let body = format!("do Memory.peek(0);{}", "do Output.printInt(Math.max(1, 2));".repeat(4000));
    let mut editor = Editor::of(&[("Main.jack", &main_class(&body))]);
    editor.open("Main.jack");
    let heading = titles(&mut editor, "Main.jack").remove(0);
    let excess = heading.rsplit_once('(').unwrap().1.strip_suffix(" too many)").unwrap();
    editor.folder.hack("build .").exits(1).says(&format!("{excess} more than 32768"));
}

#[test]
fn a_request_that_waits_for_a_build_holds_up_no_other_and_can_be_cancelled() {
    let mut editor = Editor::in_folder(
        crate::common::Scratch::copy_of(&crate::common::repository("jack-src/duel")),
        "utf-16",
    );
    editor.open("Main.jack");
    let id = editor.send("textDocument/codeLens", editor.whole("Main.jack"));
    assert!(editor.hover("Main.jack", "void $main").contains("Main.main()"));
    editor.tell("$/cancelRequest", json!({ "id": id }));
    assert_eq!(editor.answer(id).unwrap_err()["code"], -32800);

    let id = editor.send("textDocument/codeLens", editor.whole("Main.jack"));
    let shutdown = editor.send("shutdown", Value::Null);
    assert_eq!(editor.answer(id), Ok(json!([])));
    editor.answer(shutdown).unwrap();
    editor.tell("exit", Value::Null);
    assert_eq!(editor.server.status(), Some(0));
}
