//! The parser that pest makes from `jack.pest`.

use hack_source::{Diagnostic, FileId, Span};
use pest::Parser;
use pest::iterators::Pairs;

#[derive(pest_derive::Parser)]
#[grammar = "jack.pest"]
struct Jack;

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// One file's text.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub file: FileId,
    pub text: &'a str,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub rule: Rule,
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Text<'a> {
    pub fn span(self, pair: &Pair<'_>) -> Span {
        let bytes = pair.as_span();
        Span::new(self.file, bytes.start()..bytes.end())
    }

    /// The grammar matches any text, so this fails only where pest finds the stack too small.
    pub fn tree(self) -> Result<Pairs<'a, Rule>, Diagnostic> {
        Jack::parse(Rule::file, self.text).map_err(|_| {
            Diagnostic::error("this file is nested too deeply for the memory at hand")
                .at(Span::new(self.file, 0..0), "")
        })
    }

    pub fn tokens(self) -> Vec<Token<'a>> {
        let pairs = Jack::parse(Rule::tokens, self.text).into_iter().flatten();
        pairs
            .filter(|pair| pair.as_rule() != Rule::EOI)
            .map(|pair| Token { rule: pair.as_rule(), text: pair.as_str(), span: self.span(&pair) })
            .collect()
    }
}
