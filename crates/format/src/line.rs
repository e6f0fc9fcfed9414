//! A line of the result.

use crate::text;
use crate::tokens::Token;

/// No run of spaces is made longer, so that the result grows in step with the source.
pub const MOST_SPACES: usize = 160;

#[derive(Clone, Copy)]
pub struct Word<'t> {
    pub token: &'t Token<'t>,
    /// The spaces before it. Those of a line's first word are its indent.
    pub space: usize,
}

/// It has at least one word. Only a comment or a string may carry it over to further lines.
pub struct Line<'t> {
    pub blank_lines_before: usize,
    pub words: Vec<Word<'t>>,
}

impl Line<'_> {
    /// The column at which each word starts.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.words.iter().scan(0, |end, word| {
            let start = *end + word.space;
            *end = text::column_after(start, word.token.text);
            Some(start)
        })
    }
}
