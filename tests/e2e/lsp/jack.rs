//! What the editor shows of Jack.

use serde_json::json;

use super::{BALL, Editor, each, game};

/// What is offered at the `$` of a line that is typed before `main`'s `return`.
fn offered(editor: &mut Editor, line: &str) -> Vec<String> {
    let typed = format!("{}\n        return;", line.replace('$', ""));
    editor.replace("Main.jack", "return;", &typed);
    let list = editor.at("completion", "Main.jack", &format!("{line}\n        return;"));
    editor.replace("Main.jack", &typed, "return;");
    each(&list, "/label")
}

#[test]
fn completion_fits_a_half_typed_statement() {
    let editor = &mut game();
    assert_eq!(offered(editor, "do ball.$"), ["move"]);
    assert_eq!(offered(editor, "if (1 + Ball.m$"), ["made", "new"]);
    assert_eq!(offered(editor, "do Sys.$"), ["error", "halt", "init", "wait"]);
    assert_eq!(offered(editor, "let $"), ["count", "ball"]);
    for start in ["wh$", "let count = true\nl$", "var int z\n$", "do ball.move(1\nd$"] {
        assert_eq!(
            offered(editor, start),
            ["let", "do", "if", "while", "return", "var"],
            "{start}"
        );
    }
    assert_eq!(offered(editor, "do $")[..4], ["ball", "main", "Array", "Ball"]);
    assert_eq!(offered(editor, "var $")[..5], ["int", "char", "boolean", "Array", "Ball"]);
    assert_eq!(offered(editor, "var String late; do late.app$").len(), 8);
    let values = offered(editor, "let count = (c$");
    assert!(
        values.starts_with(&["count".into()]) && values.ends_with(&["null".into()]),
        "{values:?}"
    );
    assert!(!values.contains(&"HackPort".into()), "{values:?}");
    for nothing in
        ["// ball.$", "let count = \"ball.$", "var int $", "do count.$", "let count = 1$"]
    {
        assert_eq!(offered(editor, nothing), [""; 0], "{nothing}");
    }
}

#[test]
fn completion_works_outside_bodies_and_where_the_class_is_broken() {
    let mut editor = game();
    let text = "class Ball {\n  field Main owner\n  fu\n  method void f(int a, ) {\n do owner.";
    editor.open_with("Ball.jack", text);
    let mut labels = |piece| each(&editor.at("completion", "Ball.jack", piece), "/label");
    assert_eq!(labels("{$\n  field")[..2], ["function", "method"]);
    assert_eq!(labels("fu$")[..2], ["function", "method"]);
    assert_eq!(labels("a, $)")[..2], ["int", "char"]);
    assert_eq!(labels("method $void")[0], "void");
    assert_eq!(labels("$class"), ["class"]);
    editor.replace("Main.jack", "function void main", "method void main");
    assert_eq!(each(&editor.at("completion", "Ball.jack", "do owner.$"), "/label"), ["main"]);
}

#[test]
fn hover_gives_the_declaration_and_its_comment() {
    let mut editor = game();
    assert_eq!(
        editor.hover("Main.jack", "ball.mo$ve"),
        "```jack\nmethod void Ball.move(int dx, int dy)\n```\n\nMoves it\na little."
    );
    assert!(
        editor
            .hover("Main.jack", "$Ball.new")
            .ends_with("A dot that \\<b>moves\\</b>, at `x * 2`.")
    );
    assert!(editor.hover("Ball.jack", "let $y").ends_with("where it is\n\nIn VM code: `this 1`"));
    assert!(editor.hover("Ball.jack", "return $count").contains("How many there are."));
    assert!(
        editor.hover("Ball.jack", "+ $dy").ends_with("int dy\n```\n\nIn VM code: `argument 2`")
    );
    assert!(editor.hover("Ball.jack", "$made").ends_with("Ball.made()\n```"));
    assert!(editor.hover("Main.jack", "Output.$printInt").contains("```\n\nPrints"));
    assert_eq!(editor.hover("Main.jack", "ret$urn"), "");
    editor.open_with(
        "A.jack",
        "class A {\n  field int a; // one,\n               // two\n  method void f() {} }",
    );
    assert!(editor.hover("A.jack", "$a;").contains("\n\none,\ntwo\n\n"));
    assert!(editor.hover("A.jack", "$f(").ends_with("```"));
}

#[test]
fn signature_help_follows_the_cursor_through_nested_calls() {
    let mut editor = game();
    let help = |editor: &mut Editor, piece| {
        let help = editor.at("signatureHelp", "Main.jack", piece);
        let active = help["activeParameter"].as_u64().map(|it| it as usize);
        active.map(|at| each(&help["signatures"][0]["parameters"], "/label")[at].clone())
    };
    assert_eq!(help(&mut editor, "move($count").unwrap(), "int dx");
    assert_eq!(help(&mut editor, "Math.max(1,$ 2").unwrap(), "int y");
    assert_eq!(help(&mut editor, "Math.max(1, 2)$)").unwrap(), "int dy");
    assert_eq!(help(&mut editor, "2))$;"), None);
    assert_eq!(help(&mut editor, "main($)"), None);
    editor.replace("Main.jack", "return;", "do Screen.drawPixel((1), (a[");
    assert_eq!(help(&mut editor, "(a[$").unwrap(), "int y");
}

#[test]
fn definitions_and_references_go_by_the_resolver() {
    let mut editor = game();
    assert_eq!(editor.definition("Main.jack", "Ball.$new"), "Ball.jack:10: new");
    assert_eq!(editor.definition("Main.jack", "var Ball$"), "Ball.jack:4: Ball");
    assert_eq!(editor.definition("Main.jack", "($count)"), "Main.jack:5: count");
    assert_eq!(editor.references("Ball.jack", "int $count").len(), 4);
    assert_eq!(
        editor.references("Ball.jack", "void $move"),
        ["Ball.jack:19: move", "Main.jack:8: move"]
    );
    let highlights = editor.at("documentHighlight", "Main.jack", "int $count");
    let kinds: Vec<_> = highlights.as_array().unwrap().iter().map(|it| &it["kind"]).collect();
    assert_eq!(json!(kinds), json!([1, 3, 2, 2, 2]));
}

#[test]
#[cfg(target_os = "linux")]
fn the_os_and_the_assets_open_as_files_to_be_read() {
    let manifest = "[[table]]\nname = \"Tables.squares\"\nlength = 4\nformula = \"i * i\"\n";
    let main = super::MAIN.replace("count + 1", "Tables.squaresLength()");
    let mut editor =
        Editor::of(&[("Main.jack", &main), ("Ball.jack", BALL), ("hack.toml", manifest)]);
    editor.open("Main.jack");
    assert_eq!(editor.problems(), [""; 0]);
    assert!(editor.hover("Main.jack", ".$squaresLength").ends_with("The number of words."));
    assert!(editor.definition("Main.jack", ".$squaresLength").starts_with("Tables.jack:"));
    let location = editor.at("definition", "Main.jack", "Output.$printInt");
    let copy = editor.name(&location["uri"]);
    assert_eq!(editor.text(&copy), include_str!("../../../os/Output.jack"));
    assert!(editor.folder.path(&copy).metadata().unwrap().permissions().readonly());

    editor.open(&copy);
    assert_eq!(editor.problems(), [""; 0]);
    assert!(editor.definition(&copy, "Sys.$error").starts_with("Sys.jack:"));
    editor.open("hack.toml");
    editor.replace("hack.toml", "i * i", "i * j");
    assert_eq!(editor.problems().len(), 1);
    assert_eq!(editor.definition("Main.jack", "ball.$move"), "Ball.jack:19: move");
}

#[test]
fn symbols_and_folds_show_the_outline() {
    let mut editor = game();
    let outline = editor.about("documentSymbol", "Ball.jack");
    assert_eq!(each(&outline, "/name"), ["Ball"]);
    assert_eq!(each(&outline[0]["children"], "/name"), ["x", "y", "count", "new", "move", "made"]);
    let last = &outline[0]["children"][5];
    assert_eq!(editor.within("Ball.jack", &last["range"]), "function int made() { return count; }");
    assert_eq!(each(&editor.ask("workspace/symbol", json!({ "query": "MaE" })), "/name"), ["made"]);
    let folds = editor.about("foldingRange", "Ball.jack");
    let lines: Vec<_> =
        folds.as_array().unwrap().iter().map(|it| [&it["startLine"], &it["endLine"]]).collect();
    assert_eq!(
        json!(lines),
        json!([[0, 2], [3, 27], [9, 13], [16, 17], [18, 24], [19, 20], [21, 22]])
    );
}

#[test]
fn semantic_tokens_tell_the_names_apart() {
    let text = "/* é\r\n😀 */ class A { static A a;\r\nmethod void f(int p) { do a.f(Math.abs(p) + q); } }";
    let mut editor = Editor::of(&[("A.jack", text)]);
    let data: Vec<u64> =
        serde_json::from_value(editor.about("semanticTokens/full", "A.jack")["data"].take())
            .unwrap();
    let (mut line, mut column, mut seen) = (0, 0, Vec::new());
    for token in data.chunks(5) {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let [start, end] =
            [column, column + token[2]].map(|it| json!({ "line": line, "character": it }));
        let word = editor.within("A.jack", &json!({ "start": start, "end": end }));
        seen.push(format!("{word}:{}.{}", token[3], token[4]));
    }
    assert_eq!(
        seen.join(" "),
        "/* é:9.0 😀 */:9.0 class:8.0 A:0.1 static:8.0 A:0.0 a:4.3 method:8.0 void:1.0 f:3.1 int:1.0 \
         p:5.1 do:7.0 a:4.2 f:3.0 Math:0.4 abs:2.4 p:5.0 +:12.0"
    );
}

#[test]
fn hints_show_the_real_grouping() {
    for (written, meant) in [
        ("a + b * c", "(a + b) * c"),
        ("a + b * c - d / 2", "((a + b) * c - d) / 2"),
        ("a = 1 | b < 2", "(a = 1 | b) < 2"),
        ("a | b & f(a < b + 1)", "(a | b) & f((a < b) + 1)"),
        ("a * b + c < (d + e)", "a * b + c < (d + e)"),
    ] {
        let class = |it| format!("class A {{ function int f() {{ return {it}; }} }}");
        let mut editor = Editor::of(&[("A.jack", &class(written))]);
        let hints = editor.about("inlayHint", "A.jack");
        let edit = |it: &serde_json::Value| json!({ "range": { "start": it["position"], "end": it["position"] }, "newText": it["label"] });
        editor.apply_edits("A.jack", &hints.as_array().unwrap().iter().map(edit).collect());
        assert_eq!(editor.text("A.jack"), class(meant));
    }
}

#[test]
fn formatting_is_that_of_the_command() {
    let mut editor = game();
    assert_eq!(editor.about("formatting", "Main.jack"), json!([]));
    let messy = BALL
        .replace("x + dx", "x+dx/*é😀*/")
        .replace("        let y", "let y")
        .replace('\n', "\r\n");
    editor.folder.write("Ball.jack", &messy);
    let edits = editor.about("formatting", "Ball.jack");
    editor.apply_edits("Ball.jack", &edits);
    editor.folder.hack("fmt Ball.jack").succeeds();
    assert_eq!(editor.text("Ball.jack"), editor.folder.read("Ball.jack"));
    assert_ne!(editor.text("Ball.jack"), messy);
    editor.replace("Ball.jack", "return;", "  return");
    assert!(editor.about("formatting", "Ball.jack").is_null());
}

#[test]
fn quick_fixes_mend_a_program_in_each_encoding() {
    for (encoding, line_end, mark) in
        [("utf-8", "\r\n", "\u{feff}"), ("utf-16", "\r\n", ""), ("utf-32", "\r", "")]
    {
        let class = |parts: [&str; 4]| {
            let [keyword, local, name, end] = parts;
            let text = format!(
                "{mark}/*😀é*/ {keyword} Main {{\n  function void main() {{{local}\n    /*😀*/ let é = 1; do Output.{name}(é);\n{end}  }}\n}}"
            );
            text.replace('\n', line_end)
        };
        let mut editor = Editor::in_folder(crate::common::Scratch::new(), encoding);
        editor.open_with("Main.jack", &class(["clas", "", "printint", ""]));
        for _ in 0..4 {
            let fixes = editor.about("codeAction", "Main.jack");
            editor.apply(&fixes[0]["edit"]);
        }
        assert_eq!(
            editor.text("Main.jack"),
            class(["class", "\n    var int é;", "printInt", "    return;\n"])
        );
        assert_eq!(editor.problems(), [""; 0]);
    }
}
