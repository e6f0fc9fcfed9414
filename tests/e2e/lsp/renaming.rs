//! A rename keeps the program as it was, or is refused.

use hack_generator::Program;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{BALL, Editor, MAIN, game};
use crate::common::{Scratch, seeds};

#[test]
fn a_class_is_renamed_with_its_file_in_jack_vm_code_and_tests() {
    let test = "class T { function void testIt() { do Assert.equal(0, Ball.made()); return; } }";
    let vm = "function Ball2.f 0\ncall Ball.made 0 // Ball\nreturn";
    let mut editor = Editor::of(&[
        ("Main.jack", MAIN),
        ("Ball.jack", BALL),
        ("Ball2.vm", vm),
        ("tests/T.jack", test),
    ]);
    editor.folder.write("Ball.vm", "function Ball.old 0");
    editor.open("Main.jack");
    editor.rename(editor.cursor("Main.jack", "$Ball.new"), "Dot").unwrap();
    editor.rename(editor.cursor("tests/T.jack", "Dot.$made"), "total").unwrap();
    let renamed = |text: &str| text.replace("Ball", "Dot").replace("made", "total");
    assert_eq!(editor.text("Main.jack"), renamed(MAIN));
    assert_eq!(editor.text("Dot.jack"), renamed(BALL));
    assert_eq!(editor.text("tests/T.jack"), renamed(test));
    assert_eq!(editor.text("Ball2.vm"), vm.replace("Ball.made", "Dot.total"));
    assert!(!editor.folder.path("Ball.jack").exists() && !editor.folder.path("Ball.vm").exists());
    editor.close("Dot.vm");
    assert_eq!(editor.problems(), [""; 0]);
}

#[test]
fn a_rename_that_would_change_a_meaning_is_refused() {
    let mut editor = game();
    for (file, piece, name, why) in [
        ("Ball.jack", "int $dx", "x", "a name at Ball.jack:21 would change its meaning"),
        ("Ball.jack", "int $x", "dx", "`dx` is taken"),
        ("Ball.jack", "int $x", "y", "`y` is taken"),
        ("Ball.jack", "int $x", "count", "`count` is taken, at Ball.jack:7"),
        ("Ball.jack", "int $dx", "dy", "`dy` is taken, at Ball.jack:19"),
        ("Ball.jack", "$made", "move", "`move` is taken"),
        ("Main.jack", "Ball $ball", "Math", "`Math` is taken"),
        ("Main.jack", "$Ball ball", "Screen", "`Screen` is taken"),
        ("Main.jack", "$Ball ball", "ball", "`ball` is taken"),
        ("Main.jack", "$Ball ball", "Main", "already has a file"),
        ("Main.jack", "Ball $ball", "while", "is not a name"),
        ("Main.jack", "$Ball ball", "../Up", "is not a name"),
        ("Main.jack", "Math.$max", "most", "built in or generated"),
        ("Main.jack", "void $main", "start", "the OS or the compiler calls `main`"),
        ("Main.jack", "$return", "r", "only a variable"),
    ] {
        let refusal = editor.rename(editor.cursor(file, piece), name).unwrap_err();
        assert!(refusal.contains(why), "{piece} to {name}: {refusal}");
    }
}

#[test]
fn a_rename_reaches_into_a_broken_statement_unless_a_name_there_is_unclear() {
    let mut editor = game();
    editor.replace("Main.jack", "let count = count + 1;", "count += ball.count(count");
    let refusal = editor.rename(editor.cursor("Main.jack", "int $count"), "n").unwrap_err();
    assert_eq!(refusal, "mend the syntax first: it is unclear what `count` means at Main.jack:7");
    editor.replace("Main.jack", "ball.count", "ball.move");
    editor.rename(editor.cursor("Main.jack", "int $count"), "n").unwrap();
    assert!(editor.text("Main.jack").contains("n += ball.move(n\n        do ball.move(n,"));
}

/// The compiler is the judge: with each new name put back, the VM code must be the same.
#[test]
fn random_renames_keep_the_vm_code() {
    let code = |folder: &Scratch| {
        folder.hack("build . --emit vm -o out").succeeds();
        let files = std::fs::read_dir(folder.path("out")).unwrap();
        let texts: Vec<_> = files.map(|it| folder.read(it.unwrap().path())).collect();
        std::fs::remove_dir_all(folder.path("out")).unwrap();
        texts
    };
    let mut done = 0;
    for seed in seeds(4) {
        let (folder, files) = (Scratch::new(), Program::generate(seed).files());
        files.iter().for_each(|(name, text)| _ = folder.write(name, text));
        let (mut before, mut dice) = (code(&folder), Xoshiro256PlusPlus::seed_from_u64(seed));
        let (mut editor, mut renamed) = (Editor::in_folder(folder, "utf-16"), Vec::new());
        for turn in 0..60 {
            let name = &files[dice.random_range(0..files.len())].0;
            if editor.folder.path(name).exists() {
                let place = editor.place(name, dice.random_range(0..editor.text(name).len()));
                let Ok(range) = editor.try_ask("textDocument/prepareRename", place.clone()) else {
                    continue;
                };
                let (old, new) = (editor.within(name, &range), format!("fresh{turn}_"));
                editor.rename(place, &new).unwrap();
                renamed.push((new, old));
            }
        }
        editor.save_all();
        let restored = |text: String| {
            renamed.iter().rev().fold(text, |text, (new, old)| text.replace(new, old))
        };
        let mut after: Vec<String> = code(&editor.folder).into_iter().map(restored).collect();
        before.sort();
        after.sort();
        assert!(before == after, "seed {seed}");
        done += renamed.len();
    }
    assert!(done > 20, "{done}");
}
