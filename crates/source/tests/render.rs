//! Reading files as people save them, and drawing any place in them.

use hack_source::{Diagnostic, MAX_FILE_BYTES, Position, Sources, Span};

fn rendered(text: &str, bytes: std::ops::Range<usize>) -> String {
    let mut sources = Sources::default();
    let file = sources.add("A.jack", text);
    Diagnostic::error("wrong").at(Span::new(file, bytes), "here").render(&sources, false)
}

#[test]
fn encodings_give_one_text() {
    let utf16 = |order: fn(u16) -> [u8; 2]| "\u{feff}é=1".encode_utf16().flat_map(order).collect();
    let saved: [Vec<u8>; 4] =
        ["é=1".into(), "\u{feff}é=1".into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
    let mut sources = Sources::default();
    for bytes in saved {
        let file = sources.add_bytes("A", &bytes).unwrap();
        assert_eq!(sources.text(file), "é=1");
    }
    let file = sources.add_bytes("A", b"a\xe9b").unwrap();
    assert_eq!(sources.text(file), "a\u{fffd}b");
    let refusal = sources.add_bytes("A", &vec![b' '; MAX_FILE_BYTES + 1]).unwrap_err();
    assert!(refusal.headline.contains("16 MiB"));
}

#[test]
fn every_line_ending_counts_once() {
    let mut sources = Sources::default();
    let file = sources.add("A", "a\r\nb\rc\néd");
    assert_eq!(sources.position(Span::new(file, 9..10)), Position { line: 4, column: 2 });
}

#[test]
fn shows_the_line_and_the_place() {
    let expected = "error: wrong\n --> A.jack:2:5\n  |\n2 | let x;\n  |     ^ here";
    assert_eq!(rendered("{\nlet x;\n}", 6..7), expected);
    assert_eq!(rendered("{\r\nlet x;\r\n}", 7..8), expected);
    assert_eq!(rendered("{\rlet x;\r}", 6..7), expected);
}

#[test]
fn a_huge_line_is_cut_and_keeps_its_column() {
    let text = format!("{}x{}", "é".repeat(100_000), "é".repeat(100_000));
    let shown = rendered(&text, 200_000..200_001);
    assert!(shown.contains("A.jack:1:100001") && shown.len() < 500, "{shown}");
}

#[test]
fn any_span_of_awkward_text_is_drawn_without_control_characters() {
    let long = format!("{}\u{9b}\n", "\t界e\u{301}".repeat(40));
    for text in ["", "\n", "\r", "a\r\n\r\n", "\t\u{1b}[2J\0界\u{9b}\r\u{202e}x\u{7f}\u{c}", &long]
    {
        for start in 0..text.len() + 2 {
            for length in [0, 1, 2, 7, 200, 1000] {
                let shown = rendered(text, start..start + length);
                assert!(shown.contains("A.jack:"), "{text:?} at {start}: {shown}");
                assert!(!shown.contains(|letter: char| letter.is_control() && letter != '\n'));
            }
        }
    }
}
