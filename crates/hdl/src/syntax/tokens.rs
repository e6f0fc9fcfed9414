//! A file's words and signs, for where its statements cannot be read.

use hack_source::{FileId, Span};
use pest::Parser;

#[derive(pest_derive::Parser)]
#[grammar = "hdl.pest"]
pub(super) struct Grammar;

#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub rule: Rule,
    /// Empty at the file's end.
    pub text: &'a str,
    pub span: Span,
    /// Whether a line ends between it and the token before.
    pub starts_line: bool,
}

impl<'a> Token<'a> {
    /// The first at or after `from`.
    pub fn at(file: FileId, text: &'a str, from: usize) -> Self {
        let pair = Grammar::parse(Rule::token, &text[from..]).ok().and_then(|mut it| it.next());
        let (rule, start, end) = pair.map_or((Rule::EOI, text.len(), text.len()), |it| {
            (it.as_rule(), from + it.as_span().start(), from + it.as_span().end())
        });
        let starts_line = text[from..start].contains(['\n', '\r']);
        Token { rule, text: &text[start..end], span: Span::new(file, start..end), starts_line }
    }

    /// All from `from` on. A comment that is never closed is the last.
    pub fn all(file: FileId, text: &'a str, from: usize) -> impl Iterator<Item = Self> {
        let next = move |last: &Self| {
            (last.rule != Rule::unclosed).then(|| Self::at(file, text, last.end()))
        };
        std::iter::successors(Some(Self::at(file, text, from)), next)
            .take_while(|it| it.rule != Rule::EOI)
    }

    pub fn start(self) -> usize {
        self.span.start as usize
    }

    pub fn end(self) -> usize {
        self.span.end as usize
    }

    pub fn is_name(self) -> bool {
        self.rule == Rule::name
    }

    pub fn is_section(self) -> bool {
        matches!(self.text, "IN" | "OUT" | "PARTS:" | "BUILTIN" | "CLOCKED")
    }
}

/// Whether a chip or a pin can be called `text`.
pub fn is_name(text: &str) -> bool {
    let first = Token::at(FileId::default(), text, 0);
    first.is_name() && first.text == text && !text.contains('_')
}
