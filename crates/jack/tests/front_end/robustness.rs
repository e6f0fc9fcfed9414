//! Messy, huge and damaged input.

use hack_generator::Program;
use hack_jack::{MAX_NESTING, syntax_xml, tokens_xml};
use hack_source::Sources;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::{Compiled, in_method};

#[test]
fn every_way_of_saving_a_class_gives_the_same_code() {
    let clean = in_method(
        "// caf\u{e9}\n    let a = b /* ** / \u{e9} */ / 2; /** */ /***/\n    do Output.printInt(\"x y\");",
    );
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect()
    };
    let variants: [Vec<u8>; 10] = [
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace("  ", "\t").into(),
        clean.replace("  ", "\u{a0}").into(),
        clean.trim_end().into(),
        format!("\u{feff}{clean}// last").into(),
        format!("{clean}\u{1a}").into(),
        clean.chars().map(|letter| letter as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in variants {
        let mut sources = Sources::default();
        let file = sources.add_bytes("Main.jack", &bytes).unwrap();
        let compiled = Compiled::files(&[("mes jeux/é.1/Main.JACK", sources.text(file))]);
        assert_eq!(
            (compiled.code(), compiled.messages()),
            (Compiled::class(&clean).code(), String::new())
        );
    }
}

/// What opens a level, what comes innermost, and what closes a level.
const NESTS: [(&str, &str, &str); 8] = [
    ("(", "1", ")"),
    ("list[", "1", "]"),
    ("Array.new(", "1", ")"),
    ("-", "1", ""),
    ("~\u{a0}", "1", ""),
    ("é+(", "1", ")"),
    ("if (a) {} else {", "", "}"),
    ("while (a) { /* } */ do Array.new(\"}\");", "", "}"),
];

fn nested((open, core, close): (&str, &str, &str), depth: usize) -> String {
    let nest = format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
    in_method(&format!(
        "var int é; {}",
        if core.is_empty() { nest } else { format!("let a = {nest};") }
    ))
}

#[test]
fn nesting_up_to_the_limit_compiles() {
    for nest in NESTS {
        for depth in [60, MAX_NESTING - 3] {
            let compiled = Compiled::class(&nested(nest, depth));
            assert!(compiled.code().ends_with("return"));
            assert!(syntax_xml(&compiled.sources, Default::default()).is_ok());
        }
    }
}

#[test]
fn nesting_past_the_limit_is_refused_with_its_place() {
    let unclosed = ["{", "if (a) { )", "let a = -(", "- -", "'}' {"]
        .map(|open| in_method(&open.repeat(100_000)));
    for text in NESTS.map(|nest| nested(nest, 100_000)).iter().chain(&unclosed) {
        let messages = Compiled::class(text).messages();
        assert!(
            messages.starts_with("error: this is nested too deeply\n --> Main.jack:3:"),
            "{messages}"
        );
        assert!(messages.len() < 1000);
    }
}

#[test]
fn length_is_not_nesting() {
    let terms = 50_000;
    for link in [" - 1", " - -a", " + (1)", " - é"] {
        let compiled =
            Compiled::class(&in_method(&format!("var int é; let a = 0{};", link.repeat(terms))));
        assert!(compiled.modules[0].commands.len() > 2 * terms, "{link}");
    }
}

#[test]
fn counts_that_a_command_cannot_hold_are_refused() {
    let names: Vec<String> = (0..32768).map(|number| format!("v{number}")).collect();
    for statements in [
        format!("var int {};", names.join(",")),
        format!("let a = \"{}\";", "x".repeat(32768)),
        format!("do Far.away({}1);", "1,".repeat(32767)),
    ] {
        assert!(Compiled::class(&in_method(&statements)).messages().contains("error: too many "));
    }
}

/// Generated classes, each with its file's name and a few random edits.
pub fn mutations(count: usize) -> Vec<(String, String)> {
    const PIECES: [&str; 30] = [
        "{", "}", "(", ")", "[", "]", ";", ",", ".", "\"", "'", "\\", "/*", "*/", "//", "\n", "\r",
        "-", "=", "é", "\u{2028}", "\0", " else ", " var ", " method ", " class ", " return ",
        " this ", "99999", " do ",
    ];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let classes: Vec<(String, String)> =
        (0..6).flat_map(|seed| Program::generate(seed).files()).collect();
    let mut classes: Vec<_> = classes.into_iter().cycle().take(count).collect();
    for (_, text) in &mut classes {
        for _ in 0..random.random_range(1..4) {
            let start = text.floor_char_boundary(random.random_range(0..=text.len()));
            let length = [0, 1, 1, 5, 40, 10_000][random.random_range(0..6)];
            let piece = PIECES.get(random.random_range(0..40)).unwrap_or(&"");
            text.replace_range(start..text.floor_char_boundary(start + length), piece);
        }
    }
    classes
}

#[test]
fn no_mutation_panics_or_is_refused_without_a_place() {
    let mut refused = 0;
    for (name, text) in mutations(1500) {
        let compiled = Compiled::files(&[(&name, &text)]);
        let mut errors = compiled.diagnostics.iter().filter(|one| one.is_error()).peekable();
        assert_eq!(errors.peek().is_some(), compiled.modules.is_empty(), "{}", text);
        assert!(errors.all(|error| !error.labels.is_empty()));
        let has_tree = syntax_xml(&compiled.sources, Default::default()).is_ok();
        assert!(has_tree || compiled.modules.is_empty(), "{}", text);
        assert!(tokens_xml(&compiled.sources, Default::default()).is_ok() || !has_tree);
        for fix in compiled.diagnostics.iter().flat_map(|it| &it.fixes) {
            assert_ne!(crate::fixes::applied(&text, fix), text, "{fix:?}");
        }
        refused += usize::from(compiled.messages().contains("error: "));
    }
    assert!((750..1500).contains(&refused), "{refused}");
}
