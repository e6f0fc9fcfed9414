//! On any text that parses, only blanks change, and a second run changes nothing.

use hack_generator::Program;
use hack_jack::{Rule, Tree};
use hack_source::Sources;
use rand::prelude::*;

use crate::{formatted, try_format};

const BLANKS: &[&str] = &[
    " ", " ", "  ", "\t", "\n", "\n", "\n\n\n\n", "\r\n", "\r", " \n\t ", "\r \n", "\u{a0}", "\x0c",
];
const COMMENTS: &[&str] = &[
    " /**/",
    " /* é */",
    " // a /* \" \n",
    "      //\t\r\n",
    "\n// own line\n",
    " /** a\n * b\n */",
    "\n  /* a  \r\n\r\n\tb\r c */",
];

/// So many, or as many as `HACK_SEEDS` says.
fn seeds(count: u64) -> impl Iterator<Item = (u64, StdRng)> {
    let count = std::env::var("HACK_SEEDS").map_or(count, |it| it.parse().unwrap());
    (0..count).map(|seed| (seed, StdRng::seed_from_u64(seed)))
}

fn tokens(text: &str) -> Vec<(Rule, String)> {
    let mut sources = Sources::default();
    let file = sources.add("Main.jack", text);
    let tree = Tree::parse(&sources, file);
    let tokens = tree.nodes().filter(|node| node.rule().is_token());
    tokens.map(|token| (token.rule(), token.text().to_owned())).collect()
}

/// The tokens, and each comment's words.
fn content(text: &str) -> Vec<String> {
    let content = |(rule, text): (Rule, String)| match rule {
        Rule::blank => None,
        Rule::comment => Some(text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")),
        _ => Some(text),
    };
    tokens(text).into_iter().filter_map(content).collect()
}

#[track_caller]
fn assert_only_blanks_change(text: &str) {
    assert!(content(&formatted(text)) == content(text), "{text}");
}

/// Puts one of `fillers` after some of the tokens.
fn scrambled(text: &str, fillers: &[&str], rng: &mut StdRng) -> String {
    let chance = *[0.02, 0.2, 0.9].choose(rng).unwrap();
    let mut filler = || if rng.random_bool(chance) { fillers.choose(rng).unwrap() } else { "" };
    tokens(text).into_iter().map(|(_, token)| token + filler()).collect()
}

#[test]
fn generated_programs_with_blanks_and_comments_anywhere() {
    let fillers = [BLANKS, COMMENTS].concat();
    for (seed, mut rng) in seeds(12) {
        for (_, text) in Program::generate(seed).files() {
            assert_only_blanks_change(&scrambled(&text, &fillers, &mut rng));
        }
    }
}

#[test]
fn the_spaces_of_a_class_on_one_line_do_not_matter() {
    for (seed, mut rng) in seeds(6) {
        for (_, text) in Program::generate(seed).files() {
            let code = tokens(&text).into_iter().filter(|(rule, _)| !rule.is_trivia());
            let line: String = code.map(|(_, token)| token + " ").collect();
            assert_eq!(formatted(&scrambled(&line, &[" ", "\t"], &mut rng)), formatted(&line));
        }
    }
}

/// It has each thing that the formatter treats apart, so that small changes meet them.
const SAMPLE: &str = r#"/** A
 * class. */
class A {
    field int   a;    // one
    field Array b;    // two
                      // more
    function int f() { return 1; }
    method void g(int x,
        int y) {
        let t[ 9] =   5; // a
        let t[10] = -10; // b
        let x    = "s\"";
        let size = - -1;
        do h( 1,  2, 300);  /* c
                               d */
        do h(10, 20,   3);
        do h(
            1,   20, 3,
            100,  2, 3);
        if (x = 1)  { do h(1,  2); }
        if (x = 10) { do h(10, 2); }
        let t[0] =  1;
        let t[1] = 10;
        if (x >  9) { let t[x +  9] = 1; }
        if (x > 10) { let t[x + 10] = 1; }
        if (x) {
            /* e */ return;
        } else { if (y
            & x) {
            while (x) {}
        }}
    }
}
"#;

#[test]
fn mutated_texts_are_formatted_or_have_syntax_errors() {
    let pieces =
        [BLANKS, BLANKS, COMMENTS, &["\"", "\\", "/*", "*/", "//", "-", "1", "x", ",", ";", "}"]];
    let (pieces, mut parsed, mut tried) = (pieces.concat(), 0, 0);
    for (_, mut rng) in seeds(3000) {
        let mut text = SAMPLE.to_owned();
        for _ in 0..rng.random_range(1..6) {
            let start = text.floor_char_boundary(rng.random_range(0..text.len()));
            let end = text.floor_char_boundary(start + rng.random_range(0..2));
            text.replace_range(
                start..end,
                if rng.random() { pieces.choose(&mut rng).unwrap() } else { "" },
            );
        }
        let mut sources = Sources::default();
        let file = sources.add("Main.jack", &*text);
        match hack_jack::syntax_xml(&sources, file) {
            Ok(_) => {
                assert_only_blanks_change(&text);
                parsed += 1;
            }
            Err(errors) => assert_eq!(try_format(&text), Err(errors)),
        }
        tried += 1;
    }
    assert!(parsed > tried / 5, "only {parsed} of {tried} texts parse");
}
