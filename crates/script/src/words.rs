//! Cuts `.tst` text into words and marks.

use hack_source::{Diagnostic, FileId, Span};
use pest::Parser;

/// This bounds the memory that a script takes.
const MOST_WORDS: usize = 2_000_000;

#[derive(pest_derive::Parser)]
#[grammar = "script.pest"]
struct Grammar;

#[derive(Clone, Copy)]
pub(crate) struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
    /// Whether it is one of `, ; ! { }`, which end a phrase.
    pub is_mark: bool,
}

/// Reads a word at a time, since the parser's tree of a whole file takes 200 bytes a word.
pub(crate) fn words(file: FileId, text: &str) -> Result<Vec<Word<'_>>, Diagnostic> {
    let (mut words, mut at) = (Vec::new(), 0);
    loop {
        let token = Grammar::parse(Rule::next, &text[at..]).ok().and_then(|mut it| it.next());
        let token =
            token.ok_or_else(|| Diagnostic::error("this file cannot be read as a test script"))?;
        let (rule, whole) = (token.as_rule(), token.as_span());
        let content = token.into_inner().next().map_or(whole, |string| string.as_span());
        let span = Span::new(file, at + content.start()..at + content.end());
        at += whole.end();
        match rule {
            Rule::EOI => return Ok(words),
            Rule::unclosed => {
                let error = Diagnostic::error("this comment is never closed");
                return Err(error.at(span, "no `*/` follows"));
            }
            _ if words.len() == MOST_WORDS => {
                let error = format!("a script has at most {MOST_WORDS} words and marks");
                return Err(Diagnostic::error(error).at(span, "the first that is too many"));
            }
            _ => words.push(Word { text: content.as_str(), span, is_mark: rule == Rule::mark }),
        }
    }
}
