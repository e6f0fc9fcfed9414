//! No broken text or request ends the server.

use serde_json::{Value, json};

use super::{BALL, Editor, MAIN, each, game};
use crate::common::{Scratch, main_class};

#[test]
fn broken_messages_get_errors_and_the_next_is_answered() {
    let mut editor = game();
    for text in ["{", "[]", "7", r#"{"id":1.5,"method":"shutdown"}"#, &"[".repeat(100_000)] {
        editor.frame(text);
    }
    editor.write(b"Content-Length: 2\r\n\r\n\xff\xfe");
    editor.write("Content-Length: many\r\n\r\n{}");
    editor.write(format!("Content-Length: 99999999999\r\n\r\n{}", "x".repeat(5115)));
    editor.tell("textDocument/didChange", json!(5));
    editor.tell("no/such", Value::Null);
    editor.write("no header\n\n{\n}");
    assert_eq!(editor.definition("Main.jack", "Ball.$new"), "Ball.jack:10: new");
    let codes: Vec<_> = editor.heard.iter().map(|it| &it["error"]["code"]).collect();
    assert_eq!(
        json!(codes),
        json!([-32700, -32600, -32600, -32600, -32700, -32700, -32700, -32700, -32700])
    );
    assert_eq!(editor.try_ask("textDocument/hover", json!({})).unwrap_err()["code"], -32602);
    assert_eq!(editor.try_ask("textDocument/moniker", json!({})).unwrap_err()["code"], -32601);
}

#[test]
fn places_and_files_that_do_not_exist_have_nothing() {
    let mut editor = game();
    let far = json!({ "line": u32::MAX, "character": u32::MAX });
    for uri in [
        editor.uri("Main.jack"),
        editor.uri("Gone.jack"),
        editor.uri("a/b.txt"),
        "untitled:1".into(),
        "%".into(),
    ] {
        let params = json!({ "textDocument": { "uri": uri }, "position": far });
        assert!(editor.ask("textDocument/hover", params).is_null());
    }
    editor.tell("textDocument/didChange", json!({
        "textDocument": { "uri": editor.uri("Main.jack"), "version": 1 },
        "contentChanges": [{ "text": "class Main {" }, { "range": { "start": far, "end": far }, "text": "}" }],
    }));
    assert_eq!(editor.diagnostics()["Main.jack"][0]["severity"], 2);
}

#[test]
fn deep_and_huge_texts_are_answered() {
    let mut editor = game();
    let nested =
        |depth| main_class(&format!("return {}1{};", "(".repeat(depth), ")".repeat(depth)));
    for (text, problem) in [
        (nested(4900), "returns a value"),
        (nested(50_000), "nested too deeply"),
        (main_class(&"let é = é + é * é; ".repeat(5000)), "`+` is done before `*` here"),
        (String::new(), "found the end of the file"),
    ] {
        editor.splice("Main.jack", 0..editor.text("Main.jack").len(), &text);
        let found =
            editor.diagnostics()["Main.jack"].iter().map(Value::to_string).collect::<String>();
        assert!(found.contains(problem), "{found}");
        for method in [
            "hover",
            "completion",
            "semanticTokens/full",
            "inlayHint",
            "foldingRange",
            "formatting",
        ] {
            editor.ask(
                &format!("textDocument/{method}"),
                editor.place("Main.jack", text.floor_char_boundary(text.len() / 2)),
            );
        }
    }
}

#[test]
fn an_editor_that_can_do_nothing_gets_the_plain_forms() {
    let folder = Scratch::new();
    folder.write("Main.jack", MAIN).write("Ball.jack", BALL);
    let mut editor = Editor::unintroduced(folder);
    assert_eq!(editor.try_ask("shutdown", Value::Null).unwrap_err()["code"], -32002);
    assert_eq!(editor.ask("initialize", Value::Null)["capabilities"]["positionEncoding"], "utf-16");
    assert_eq!(
        editor.hover("Main.jack", "Ball.$new"),
        "constructor Ball Ball.new(int ax, int ay)\n\nMakes one."
    );
    assert_eq!(each(&editor.about("documentSymbol", "Main.jack"), "/name"), ["Main", "main"]);
    let mut place = editor.cursor("Main.jack", "Ball.$new");
    place["newName"] = "make".into();
    assert_eq!(editor.ask("textDocument/rename", place)["changes"].as_object().unwrap().len(), 2);
    assert!(
        editor
            .rename(editor.cursor("Main.jack", "$Ball"), "Dot")
            .unwrap_err()
            .contains("cannot do")
    );
    editor.tell("exit", Value::Null);
    assert_eq!(editor.server.status(), Some(1));
    Scratch::new().hack("lsp --stdio").succeeds();
}
