//! A chip whose names have been looked up.

use std::fmt;
use std::ops::Range;

use hack_source::{Diagnostic, FileId, Span};

use crate::{BuiltIn, syntax};

/// Names a chip of a [`Library`](crate::Library). A chip's parts have lower ones than it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ChipId(pub(crate) usize);

#[derive(Clone, Debug)]
pub struct Chip {
    pub name: String,
    /// None for a built-in chip.
    pub file: Option<FileId>,
    pub syntax: syntax::File,
    pub inputs: Vec<Pin>,
    pub outputs: Vec<Pin>,
    pub internals: Vec<Pin>,
    pub body: Body,
    /// On its own file: errors, warnings, and notes on what the course's Java tool refuses.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether neither it nor a part at any depth has an error. Only then is its body complete.
    pub is_sound: bool,
}

#[derive(Clone, Debug)]
pub enum Body {
    BuiltIn(&'static BuiltIn),
    /// In the order of the text. A file that says `BUILTIN` has that chip as its one part.
    Parts(Vec<Part>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    pub name: String,
    pub width: u8,
    /// Whether every path between it and the chip's other side goes through a flip-flop.
    pub is_clocked: bool,
    /// Its name where it is declared, or for an internal pin where it is driven.
    pub span: Option<Span>,
}

/// Some adjacent bits of one pin, which is an index into a chip's inputs, outputs or internal pins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    pub pin: usize,
    pub low: u8,
    pub width: u8,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub chip: ChipId,
    /// That of the part's name.
    pub span: Span,
    /// They may overlap. Bits that none reaches are 0.
    pub feeds: Vec<Feed>,
    pub drives: Vec<Drive>,
}

/// A connection to a part's input.
#[derive(Clone, Copy, Debug)]
pub struct Feed {
    pub to: Bits,
    pub from: Source,
    pub span: Span,
}

/// A connection from a part's output.
#[derive(Clone, Copy, Debug)]
pub struct Drive {
    pub from: Bits,
    pub to: Target,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Constant(bool),
    /// 0 between tick and tock, and else 1.
    Clock,
    Input(Bits),
    Internal(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Output(Bits),
    Internal(usize),
}

impl Chip {
    pub fn parts(&self) -> &[Part] {
        match &self.body {
            Body::BuiltIn(_) => &[],
            Body::Parts(parts) => parts,
        }
    }

    /// Whether its file is still as the course hands it out, with no parts.
    pub fn is_not_started(&self) -> bool {
        self.is_sound && matches!(&self.body, Body::Parts(parts) if parts.is_empty())
    }

    /// That of its name in its file.
    pub fn span(&self) -> Option<Span> {
        self.syntax.name.as_ref().map(|name| name.span)
    }

    /// Whether the two have pins of the same names and widths, in any order.
    pub fn has_pins_of(&self, other: &Chip) -> bool {
        let same = |ours: &[Pin], theirs: &[Pin]| {
            let is_theirs =
                |a: &Pin| theirs.iter().any(|b| (&a.name, a.width) == (&b.name, b.width));
            ours.len() == theirs.len() && ours.iter().all(is_theirs)
        };
        same(&self.inputs, &other.inputs) && same(&self.outputs, &other.outputs)
    }

    /// `IN a, b[16]; OUT out;`
    pub fn interface(&self) -> String {
        let list = |(word, pins): (&str, &Vec<Pin>)| {
            let pins: Vec<String> = pins.iter().map(Pin::to_string).collect();
            (!pins.is_empty()).then(|| format!("{word} {};", pins.join(", ")))
        };
        let lists = [("IN", &self.inputs), ("OUT", &self.outputs)].into_iter().filter_map(list);
        lists.collect::<Vec<_>>().join(" ")
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.width {
            1 => out.write_str(&self.name),
            width => write!(out, "{}[{width}]", self.name),
        }
    }
}

impl Bits {
    pub(crate) fn whole(pin: usize, width: u8) -> Self {
        Self { pin, low: 0, width }
    }

    pub fn range(self) -> Range<usize> {
        self.low.into()..usize::from(self.low + self.width)
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (u64::BITS - u32::from(self.width)) << self.low
    }
}
