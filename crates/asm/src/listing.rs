//! Assembly as data: what back ends produce and the assembler turns into words.

use crate::Compute;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Line {
    /// `(name)`
    Label(String),
    /// `@number`, below 32768.
    Number(u16),
    /// `@name`
    Symbol(String),
    /// `dest=comp;jump`
    Compute(Compute),
    /// `// text`
    Comment(String),
}

impl Line {
    /// Whether the line takes a ROM word.
    pub fn is_instruction(&self) -> bool {
        !matches!(self, Line::Label(_) | Line::Comment(_))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub lines: Vec<Line>,
}

impl Listing {
    /// How many ROM words the listing takes.
    pub fn word_count(&self) -> usize {
        self.lines.iter().filter(|line| line.is_instruction()).count()
    }
}
