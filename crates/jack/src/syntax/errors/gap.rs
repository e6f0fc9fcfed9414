//! Looking at the tokens round a mistake.

use hack_source::{Diagnostic, Fix, Span};

use crate::syntax::{Node, Rule, Text};

/// Longer tokens are described, not quoted.
const LONGEST_QUOTE: usize = 40;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub rule: Rule,
    pub text: &'a str,
    pub span: Span,
}

impl<'a> From<Node<'_, 'a>> for Token<'a> {
    fn from(node: Node<'_, 'a>) -> Self {
        Token { rule: node.rule(), text: node.text(), span: node.span() }
    }
}

/// The gap before one token.
#[derive(Clone, Copy)]
pub struct Gap<'a> {
    pub text: Text<'a>,
    pub tokens: &'a [Token<'a>],
    pub index: usize,
}

impl<'a> Gap<'a> {
    pub fn token(self, offset: isize) -> Option<Token<'a>> {
        self.tokens.get(self.index.checked_add_signed(offset)?).copied()
    }

    /// The gap so many tokens further on.
    pub fn on(self, offset: isize) -> Self {
        Gap { index: self.index.saturating_add_signed(offset).min(self.tokens.len()), ..self }
    }

    /// The token that comes `count` before the gap, from 1.
    pub fn before(self, count: isize) -> &'a str {
        self.token(-count).map_or("", |token| token.text)
    }

    /// The token that comes `count` after the gap, from 1.
    pub fn after(self, count: isize) -> &'a str {
        self.token(count - 1).map_or("", |token| token.text)
    }

    pub fn is(self, offset: isize, rule: Rule) -> bool {
        self.token(offset).is_some_and(|token| token.rule == rule)
    }

    /// The next token, or the end of the last.
    pub fn here(self) -> Span {
        self.token(0).map_or_else(|| self.end_of_previous(), |token| token.span)
    }

    pub fn end_of_previous(self) -> Span {
        let end = self.token(-1).map_or(0, |token| token.span.end as usize);
        Span::new(self.text.file, end..end)
    }

    /// The tokens on both sides of the gap.
    pub fn around(self) -> Span {
        self.token(-1).map_or(self.here(), |token| token.span.to(self.here()))
    }

    /// The next two tokens.
    pub fn next_two(self) -> Span {
        self.token(1).map_or(self.here(), |token| self.here().to(token.span))
    }

    pub fn starts_line(self) -> bool {
        self.text.text[self.end_of_previous().to(self.here()).range()].contains(['\n', '\r'])
    }

    pub fn found(self) -> String {
        match self.token(0) {
            None => "the end of the file".to_owned(),
            Some(Token { rule: Rule::string, .. }) => "a string".to_owned(),
            Some(Token { text, .. }) if text.len() > LONGEST_QUOTE => "something else".to_owned(),
            Some(Token { rule: Rule::keyword, text, .. }) => format!("the keyword `{text}`"),
            Some(Token { rule: Rule::symbol, text, .. })
                if !text.starts_with(|sign: char| sign.is_ascii_graphic()) =>
            {
                format!("the character U+{:04X}", text.chars().next().map_or(0, u32::from))
            }
            Some(Token { text, .. }) => format!("`{text}`"),
        }
    }

    pub fn expected(self, what: &str) -> Diagnostic {
        let error = Diagnostic::error(format!("expected {what}, found {}", self.found()));
        error.at(self.here(), format!("expected {what}"))
    }

    /// Puts `text` straight after the previous token.
    pub fn add(self, text: &str) -> Fix {
        Fix::new(format!("Add `{}`", text.trim()), self.end_of_previous(), text)
    }

    /// Puts `keyword` before the next token.
    pub fn start_with(self, keyword: &str) -> Fix {
        Fix::new(format!("Add `{keyword}`"), self.here().before(), format!("{keyword} "))
    }

    /// For a sign that belongs straight after the previous token.
    pub fn lacks(self, sign: &str) -> Diagnostic {
        let error = Diagnostic::error(format!("expected {sign}, found {}", self.found()));
        error.at(self.end_of_previous(), format!("expected {sign} here"))
    }
}
