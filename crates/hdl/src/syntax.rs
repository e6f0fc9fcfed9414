//! A chip's file as it is written. Any text gives a [`File`], with the statements that could be read.

mod mistakes;
mod parser;
mod sketch;
mod tokens;

use hack_source::{Diagnostic, Span};

pub use parser::parse;
pub(crate) use sketch::sketch;
pub(crate) use tokens::Token;
pub use tokens::is_name;

#[derive(Clone, Debug, Default)]
pub struct File {
    pub name: Option<Name>,
    pub inputs: Vec<Declaration>,
    pub outputs: Vec<Declaration>,
    /// That of `PARTS:`.
    pub parts_word: Option<Span>,
    pub parts: Vec<Part>,
    pub built_in: Option<BuiltInClass>,
    pub errors: Vec<Diagnostic>,
    /// On what only one of the course's tools takes.
    pub objections: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// `a` or `a[16]`, after IN or OUT.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Name,
    pub width: u32,
    pub span: Span,
}

impl From<Bus> for Declaration {
    fn from(Bus { name, range, span }: Bus) -> Self {
        Self { name, width: range.map_or(1, |(width, _)| width), span }
    }
}

/// `BUILTIN Class;`
#[derive(Clone, Debug)]
pub struct BuiltInClass {
    pub class: Option<Name>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub chip: Name,
    pub connections: Vec<Connection>,
    pub span: Span,
}

/// `pin=wire`: the part's pin, and what the chip connects to it.
#[derive(Clone, Debug)]
pub struct Connection {
    pub pin: Bus,
    pub wire: Bus,
}

/// `x`, `x[3]` or `x[0..7]`.
#[derive(Clone, Debug)]
pub struct Bus {
    pub name: Name,
    /// The first and the last bit.
    pub range: Option<(u32, u32)>,
    pub span: Span,
}

/// `a`, `a[3]` or `a[0..7]`.
pub(crate) fn spelled(name: &str, range: Option<(u32, u32)>) -> String {
    match range {
        None => name.to_owned(),
        Some((low, high)) if low == high => format!("{name}[{low}]"),
        Some((low, high)) => format!("{name}[{low}..{high}]"),
    }
}
