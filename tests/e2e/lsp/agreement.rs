//! The editor and `hack check` say the same of the same text, and of the same files.

use std::collections::BTreeSet;

use hack_generator::Program;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use super::{BALL, Editor, MAIN, each, game};
use crate::common::{Scratch, main_class, seeds};

const PIECES: [&str; 20] = [
    "",
    "",
    ";",
    "{",
    "}",
    "(",
    ")",
    ".",
    "x",
    " <= ",
    "\r\n",
    "\n",
    "\"",
    "/*",
    "é😀",
    "let ",
    "var int z;",
    " + 2 * ",
    "function ",
    "return;",
];
const METHODS: [&str; 12] = [
    "completion",
    "hover",
    "signatureHelp",
    "definition",
    "references",
    "documentHighlight",
    "documentSymbol",
    "foldingRange",
    "semanticTokens/full",
    "inlayHint",
    "codeAction",
    "formatting",
];

/// Each message as `FILE:LINE: headline`, and how many more are only counted.
fn checked(folder: &Scratch) -> (BTreeSet<String>, usize) {
    let stderr = folder.hack("check .").stderr;
    let (mut found, mut counted, mut headline) = (BTreeSet::new(), 0, None);
    let unplaced = |place: &str| place.rsplit_once(':').unwrap().0.to_owned();
    for line in stderr.lines().map(str::trim) {
        if let Some(text) = line.strip_prefix("error: ").or(line.strip_prefix("warning: ")) {
            headline = Some(text);
        } else if let (Some(place), Some(text)) = (line.strip_prefix("--> "), headline) {
            found.insert(format!("{}: {text}", unplaced(place)));
            headline = None;
        } else if let Some(more) = line.strip_prefix("and ").and_then(|it| it.strip_suffix(" more"))
        {
            counted += more.parse::<usize>().unwrap();
        } else if let Some((place, text)) =
            line.split_once(": ").filter(|it| it.0.contains(".jack:") && !it.0.contains(' '))
        {
            found.insert(format!("{}: {text}", unplaced(place)));
        }
    }
    (found, counted)
}

fn shown(editor: &mut Editor) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for (name, list) in editor.diagnostics() {
        let text = editor.text(&name);
        for it in list {
            // A terminal shows the end of a file at its last line with something on it.
            let start = editor.offset(&text, &it["range"]["start"]);
            let start = if start == text.len() { text.trim_end().len() } else { start };
            let line = editor.place(&name, start)["position"]["line"].as_u64().unwrap() + 1;
            found.insert(format!(
                "{name}:{line}: {}",
                it["message"].as_str().unwrap().lines().next().unwrap()
            ));
        }
    }
    found.retain(|it| !it.ends_with("no `Main.main` to start at"));
    found
}

#[test]
fn random_edits_get_the_messages_of_a_fresh_check_and_break_no_request() {
    for seed in seeds(6) {
        let (folder, files) = (Scratch::new(), Program::generate(seed).files());
        files.iter().for_each(|(name, text)| _ = folder.write(name, text));
        let mut editor =
            Editor::in_folder(folder, ["utf-8", "utf-16", "utf-32"][seed as usize % 3]);
        let mut dice = Xoshiro256PlusPlus::seed_from_u64(seed);
        files.iter().for_each(|(name, _)| editor.open(name));
        for _ in 0..8 {
            let (name, original) = &files[dice.random_range(0..files.len())];
            let mut place = 0;
            for _ in 0..dice.random_range(1..3) {
                let text = editor.text(name);
                let edge =
                    |at: usize| text[..text.floor_char_boundary(at)].trim_end_matches('\r').len();
                place = edge(dice.random_range(0..text.len()));
                let end = edge(place + dice.random_range(0..4)).max(place);
                editor.splice(name, place..end, PIECES[dice.random_range(0..PIECES.len())]);
            }
            let shown = shown(&mut editor);
            editor.save_all();
            let (mut checked, counted) = checked(&editor.folder);
            checked.retain(|it| !it.ends_with("no `Main.main` to start at"));
            assert!(checked.is_subset(&shown), "seed {seed}: {:?}", checked.difference(&shown));
            assert!(
                shown.len() <= checked.len() + counted,
                "seed {seed}: {:?}",
                shown.difference(&checked)
            );
            for method in METHODS {
                editor.ask(&format!("textDocument/{method}"), editor.place(name, place));
            }
            editor.splice(name, 0..editor.text(name).len(), original);
        }
    }
}

#[test]
fn unsaved_text_wins_until_its_file_is_closed() {
    let mut editor = game();
    editor.open("Ball.jack");
    editor.replace("Ball.jack", "void move", "void shove");
    assert_eq!(editor.problems(), ["Main.jack: move: unknown subroutine `Ball.move`"]);
    editor.close("Ball.jack");
    assert_eq!(editor.problems(), [""; 0]);

    editor.replace("Main.jack", "Math.max", "Unsaved.max");
    assert_eq!(editor.problems().len(), 1);
    editor.open_with(
        "Unsaved.jack",
        "class Unsaved { function int max(int a, int b) { return a; } }",
    );
    assert_eq!(editor.problems(), [""; 0]);
    editor.close("Unsaved.jack");
    editor.close("Main.jack");
    assert_eq!(editor.problems(), [""; 0]);
}

#[test]
fn a_change_on_the_disk_is_seen_with_or_without_word_of_it() {
    let mut editor = game();
    editor.folder.write("Ball.jack", BALL.replace("return this", "return"));
    let changes = json!([{ "uri": editor.uri("Ball.jack"), "type": 2 }]);
    editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    assert_eq!(editor.problems(), ["Ball.jack: return;: a constructor must return `this`"]);
    editor.folder.write("Ball.jack", BALL.replace("Makes one", "Builds one"));
    assert!(editor.hover("Main.jack", "Ball.$new").ends_with("Builds one."));
    assert_eq!(editor.problems(), [""; 0]);
}

#[test]
fn each_folder_is_a_program_and_its_tests_see_it() {
    let test =
        "class BallTest { function void testNone() { do Assert.equal(0, Ball.made()); return; } }";
    let mut editor = Editor::of(&[
        ("09/my game#1/Main.jack", MAIN),
        ("09/my game#1/Ball.jack", BALL),
        ("09/my game#1/tests/BallTest.jack", test),
        ("09/other/Main.jack", &main_class("do Ball.made();")),
    ]);
    let tests = "09/my game#1/tests/BallTest.jack";
    ["09/my game#1/Main.jack", "09/other/Main.jack", tests].iter().for_each(|it| editor.open(it));
    assert_eq!(editor.problems(), ["09/other/Main.jack: Ball: unknown subroutine `Ball.made`"]);
    editor.close("09/other/Main.jack");
    assert!(each(&editor.at("completion", tests, "Assert.$"), "/label").contains(&"isTrue".into()));
    assert_eq!(
        editor.references("09/my game#1/Ball.jack", "$made"),
        ["Ball.jack:28: made", "BallTest.jack:1: made"]
    );
    editor.replace(tests, "function void", "method void");
    assert!(editor.problems()[0].ends_with("cannot be run as a test: it is a method"));
}

#[test]
fn a_message_about_the_os_names_its_place_at_the_top_of_an_open_file() {
    let mut editor = game();
    editor.open_with("Keyboard.jack", "class Keyboard {}");
    let message = editor.diagnostics()["Keyboard.jack"][0]["message"].to_string();
    assert!(message.contains("`Keyboard.init`\\n<os>/Sys.jack:"), "{message}");
}

#[test]
fn an_error_that_only_the_tests_build_has_is_shown_in_the_programs_file() {
    let mut editor = game();
    editor.replace("Main.jack", "var int count;", "var int count, spare;");
    editor.open_with("tests/Math.jack", "class Math { function int max(int a) { return a; } }");
    let problems = editor.problems();
    assert_eq!(problems.len(), 2, "{problems:?}");
    assert_eq!(
        problems[1],
        "Main.jack: Math.max(1, 2): `Math.max` takes 1 argument, but is given 2"
    );
}

#[test]
fn warnings_that_a_terminal_folds_are_all_shown() {
    let names: Vec<String> = (0..40).map(|n| format!("v{n}")).collect();
    let mut editor =
        Editor::of(&[("Main.jack", &main_class(&format!("var int {};", names.join(", "))))]);
    editor.open("Main.jack");
    assert_eq!(editor.problems().len(), 40);
    editor.splice("Main.jack", 0..editor.text("Main.jack").len(), "class Main {}");
    assert_eq!(
        editor.problems(),
        ["Main.jack: : nothing starts the program: it has no `Main.main` to start at"]
    );
}
