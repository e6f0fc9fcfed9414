//! HDL.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::each;
use super::editor::Editor;
use crate::common::Scratch;

const FLIP: &str = "\
// A licence.
/**
 * Flips a bit:
 *   0 gives 1
 */
CHIP Flip {
    IN bit; // the old one
    OUT flipped;
    PARTS:
    Nand(a=bit, b=bit, out=flipped);
}
";

const TOP: &str = "\
CHIP Top {
    IN word[16], sel; // é😀
    OUT out[16], low;
    PARTS:
    Flip(bit=sel, flipped=notSel);
    // here
    Register(in=word, load=notSel, out=out, out[0..7]=half, out[0]=low);
}
";

const AND: &str = "\
CHIP And {
    IN a, b;
    OUT out;
    PARTS:
    Nand(a=a, b=b, out=w);
    Flip(bit=w, flipped=out);
}
";

fn bench() -> Editor {
    let mut editor = Editor::of(&[("Top.hdl", TOP), ("Flip.hdl", FLIP)]);
    editor.open("Top.hdl");
    editor
}

impl Editor {
    /// Asks at the `$` of a line that is typed into `Top`.
    fn typing(&mut self, method: &str, line: &str) -> Value {
        self.open_with("Top.hdl", &TOP.replace("// here", &line.replace('$', "")));
        let offset = TOP.find("// here").unwrap() + line.find('$').unwrap();
        self.ask(&format!("textDocument/{method}"), self.place("Top.hdl", offset))
    }

    fn offers(&mut self, line: &str) -> String {
        each(&self.typing("completion", line), "/label").join(" ")
    }

    fn await_problems(&mut self) -> Vec<String> {
        while self.problems().is_empty() {
            self.receive();
        }
        self.problems()
    }
}

#[test]
fn mistakes_show_as_they_are_typed_and_are_fixed() {
    let mut editor = bench();
    assert_eq!(editor.problems(), [""; 0]);
    for (right, wrong, problem) in [
        ("load=", "lod=", "Top.hdl: lod: `Register` has no pin `lod`"),
        ("notSel);", "notSel)", "Top.hdl: : a `;` is missing"),
        ("Flip(", "flip(", "Top.hdl: flip: there is no chip `flip`"),
    ] {
        editor.replace("Top.hdl", right, wrong);
        assert_eq!(editor.problems(), [problem]);
        let fixes = editor.about("codeAction", "Top.hdl");
        editor.apply(&fixes[0]["edit"]);
        assert_eq!((editor.problems(), editor.text("Top.hdl")), (vec![], TOP.to_owned()));
    }
}

#[test]
fn an_unsaved_part_reaches_the_chips_that_use_it() {
    let mut editor = bench();
    editor.open_with("Flip.hdl", &FLIP.replace("flipped", "other"));
    assert_eq!(editor.problems(), ["Top.hdl: flipped: `Flip` has no pin `flipped`"]);
    editor.close("Flip.hdl");
    assert_eq!(editor.problems(), [""; 0]);

    editor.open_with(
        "Flip.hdl",
        &FLIP.replace("Nand(a=bit, b=bit, out", "Top(word=false, sel=bit, low"),
    );
    assert_eq!(
        editor.problems(),
        ["Flip.hdl: Top: `Top` contains itself", "Top.hdl: Flip: `Flip` contains itself"]
    );
}

#[test]
fn a_part_that_comes_to_the_disk_is_found_in_either_case() {
    let mut editor = Editor::of(&[("Top.hdl", TOP)]);
    editor.open("Top.hdl");
    assert_eq!(editor.problems(), ["Top.hdl: Flip: there is no chip `Flip`"]);
    editor.folder.write("flip.HDL", FLIP.replace("b=bit", "b=bat"));
    let changes = json!({ "changes": [{ "uri": editor.uri("flip.HDL"), "type": 1 }] });
    editor.tell("workspace/didChangeWatchedFiles", changes);
    assert_eq!(editor.problems(), ["flip.HDL: bat: nothing drives `bat`"]);
    assert_eq!(editor.definition("Top.hdl", "Fl$ip"), "flip.HDL:6: Flip");
}

#[test]
fn a_file_that_is_too_large_says_so_at_its_top() {
    let mut editor = Editor::of(&[]);
    editor.open_with("Top.hdl", &" ".repeat(5 << 20));
    assert!(editor.problems()[0].ends_with("a chip's file may have at most 4 MiB"));
    assert!(editor.ask("textDocument/hover", editor.place("Top.hdl", 0)).is_null());
}

#[test]
fn a_chip_is_compared_with_the_built_in_one_after_each_edit() {
    let mut editor = Editor::of(&[("And.hdl", &AND.replace("b=b", "b=a")), ("Flip.hdl", FLIP)]);
    let differs = |how| [format!("And.hdl: out: `And` differs from the built-in chip: {how}")];
    editor.open("And.hdl");
    assert_eq!(editor.await_problems(), differs("out is 1 and should be 0"));
    let message = editor.diagnostics()["And.hdl"][0]["message"].to_string();
    assert!(message.contains("set a 1, set b 0, eval"), "{message}");

    editor.replace("And.hdl", "b=a", "b=b");
    assert_eq!(editor.problems(), [""; 0]);
    editor.open_with(
        "Flip.hdl",
        &FLIP.replace("Nand(a=bit", "And16(a=false").replace("b=bit, out", "b=true, out[0]"),
    );
    assert_eq!(editor.await_problems(), differs("out is 0 and should be 1"));
}

#[test]
fn parts_are_completed_with_their_pins() {
    let mut editor = bench();
    let inserted = |editor: &mut Editor, line, label| {
        let list = editor.typing("completion", line);
        list.as_array().unwrap().iter().find(|it| it["label"] == label).unwrap()["insertText"]
            .clone()
    };
    assert!(editor.offers("$").starts_with("Flip Nand Not And "));
    assert!(!editor.offers("T$").contains("Top"));
    assert_eq!(inserted(&mut editor, "Fl$", "Flip"), "Flip(bit=$1, flipped=$2);");
    assert_eq!(inserted(&mut editor, "$", "DMux"), "DMux(in=$1, sel=$2, a=$3, b=$4);");
    assert_eq!(inserted(&mut editor, "N$(in=sel);", "Not"), Value::Null);
    assert_eq!(inserted(&mut editor, "Not($", "in"), "in=");
    assert_eq!(inserted(&mut editor, "Not(i$=sel", "in"), Value::Null);
}

#[test]
fn an_editor_without_snippets_gets_the_names() {
    let mut editor = Editor::unintroduced(Scratch::new());
    editor.ask("initialize", json!({ "capabilities": {} }));
    let first = editor.typing("completion", "$")[0].take();
    assert_eq!((&first["label"], &first["insertText"]), (&json!("Nand"), &Value::Null));
}

#[test]
fn pins_and_wires_are_completed_in_a_statement_that_is_half_typed() {
    let mut editor = bench();
    for (line, offered) in [
        ("Mux($", "a b sel out"),
        ("Mux(a=sel, $", "b sel out"),
        ("Mux(a=sel,\n s$, out=w);", "b sel"),
        ("Or8Way(in[0]=sel, $)", "in out"),
        ("Flip($", "bit flipped"),
        ("Mux(a=$", "sel notSel word half true false"),
        ("Or8Way(in=h$);", "half word sel notSel true false"),
        ("Not16(in[0]=$", "sel notSel word half true false"),
        ("Not(in=back, out=$", "low out back"),
        ("Nothing($", ""),
        ("Not(in=word[$", ""),
        ("Not(in=word[0..$", ""),
        ("// Not($", ""),
        ("/* $ */", ""),
    ] {
        assert_eq!(editor.offers(line), offered, "{line}");
    }
    assert!(editor.at("completion", "Top.hdl", "IN $").is_null());
}

#[test]
fn the_signs_that_bring_up_pins_bring_up_nothing_in_jack() {
    let mut editor = super::game();
    let mut place = editor.cursor("Main.jack", "printInt($");
    assert!(editor.ask("textDocument/completion", place.clone()).is_array());
    place["context"] = json!({ "triggerKind": 2, "triggerCharacter": "(" });
    assert!(editor.ask("textDocument/completion", place).is_null());
}

#[test]
fn hovers_give_pins_widths_and_comments() {
    let mut editor = bench();
    for (piece, code, rest) in [
        ("Fl$ip", "CHIP Flip { IN bit; OUT flipped; }", "```text\nFlips a bit:\n  0 gives 1\n```"),
        (
            "$Register",
            "CHIP Register { IN in[16], load; OUT out[16]; }",
            "Shows the value that it holds. With `load`, the clock stores `in`.\n\nBuilt in.",
        ),
        ("b$it", "IN bit", "An input of `Flip`, 1 bit wide.\n\nthe old one"),
        ("i$n=", "IN in[16]", "A clocked input of `Register`, 16 bits wide."),
        ("=w$ord", "IN word[16]", "An input of this chip, 16 bits wide.\n\né😀"),
        ("h$alf", "half[8]", "An internal pin, 8 bits wide."),
    ] {
        assert_eq!(editor.hover("Top.hdl", piece), format!("```hack-hdl\n{code}\n```\n\n{rest}"));
    }
}

#[test]
fn names_lead_to_their_declarations_and_uses_past_a_mistake() {
    let mut editor = bench();
    editor.replace("Top.hdl", "notSel);", "notSel");
    for (piece, place) in [
        ("Fl$ip", "Flip.hdl:6: Flip"),
        ("fl$ipped", "Flip.hdl:8: flipped"),
        ("=w$ord", "Top.hdl:2: word"),
        ("out=o$ut", "Top.hdl:3: out"),
        ("load=n$otSel", "Top.hdl:5: notSel"),
        ("Reg$ister", ""),
    ] {
        assert_eq!(editor.definition("Top.hdl", piece), place);
    }
    assert_eq!(editor.references("Top.hdl", "=o$ut"), ["Top.hdl:3: out", "Top.hdl:7: out"]);
    let marks = editor.at("documentHighlight", "Top.hdl", "n$otSel");
    assert_eq!(Vec::from_iter(marks.as_array().unwrap().iter().map(|it| &it["kind"])), [3, 2]);
}

#[test]
fn signature_help_marks_the_pin() {
    let mut editor = bench();
    for (line, pin) in [("Mux16($", "a[16]"), ("Mux16(sel=s$", "sel"), ("Mux16(a=word, $", "b[16]")]
    {
        let help = editor.typing("signatureHelp", line);
        let (signature, active) = (&help["signatures"][0], help["activeParameter"].as_u64());
        let label = signature["label"].as_str().unwrap();
        let place = &signature["parameters"][active.unwrap() as usize]["label"];
        let [start, end] = [0, 1].map(|it| place[it].as_u64().unwrap() as usize);
        assert_eq!((label, &label[start..end]), ("Mux16(a[16], b[16], sel, out[16])", pin));
    }
    assert!(editor.typing("signatureHelp", "Not(in=sel);$").is_null());
}

#[test]
fn a_chips_file_is_never_taken_for_jack() {
    let mut editor = Editor::of(&[("Main.hdl", super::MAIN)]);
    editor.open("Main.hdl");
    assert_eq!(editor.problems(), ["Main.hdl: class: expected `CHIP`, found `class`"]);
    for method in
        ["formatting", "semanticTokens/full", "documentSymbol", "foldingRange", "inlayHint"]
    {
        assert!(editor.about(method, "Main.hdl").is_null(), "{method}");
    }
    assert_eq!(editor.about("codeLens", "Main.hdl"), json!([]));
    assert_eq!(editor.ask("workspace/symbol", json!({ "query": "" })), json!([]));
    let refusal = editor.rename(editor.cursor("Main.hdl", "c$ount"), "other").unwrap_err();
    assert_eq!(refusal, "only a variable, subroutine or class of Jack can be renamed");
}

#[test]
fn every_request_is_answered_after_random_edits() {
    const PIECES: [&str; 14] = [
        "",
        "(",
        ")",
        "=",
        ",",
        ";",
        "[",
        "[99999999999..0]",
        "/*",
        "é😀",
        "\n",
        "Flip(",
        "Top",
        " IN ",
    ];
    let (mut editor, mut random) = (bench(), StdRng::seed_from_u64(0));
    for round in 0..300 {
        if round % 10 == 0 {
            editor.open("Top.hdl");
        }
        let text = editor.text("Top.hdl");
        let start = text.floor_char_boundary(random.random_range(0..=text.len()));
        let end = text.floor_char_boundary(start + random.random_range(0..4));
        let piece = PIECES[random.random_range(0..PIECES.len())];
        editor.splice("Top.hdl", start..end, piece);
        let place = editor.place("Top.hdl", start);
        for method in
            ["completion", "hover", "definition", "references", "signatureHelp", "codeAction"]
        {
            let answer = editor.try_ask(&format!("textDocument/{method}"), place.clone());
            assert!(answer.is_ok(), "{method} at {start} of {:?}", editor.text("Top.hdl"));
        }
    }
}
