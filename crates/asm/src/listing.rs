//! Assembly as data: what back ends produce and the assembler turns into words.

use std::collections::{HashMap, HashSet};
use std::fmt;

use hack_platform::{KEYBOARD, ROM_WORDS, SCREEN, STATICS};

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
    /// `.word bits`: an instruction that the book has no spelling for. No back end emits one.
    Raw(u16),
    /// `// text`, or a blank line when empty.
    Comment(String),
}

impl Line {
    /// Whether the line takes a ROM word.
    pub fn is_instruction(&self) -> bool {
        !matches!(self, Line::Label(_) | Line::Comment(_))
    }
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Line::Label(name) => write!(out, "({name})"),
            Line::Number(number) => write!(out, "    @{number}"),
            Line::Symbol(name) => write!(out, "    @{name}"),
            Line::Compute(compute) => write!(out, "    {compute}"),
            Line::Raw(word) => write!(out, "    .word {word:016b}"),
            Line::Comment(text) if text.is_empty() => Ok(()),
            Line::Comment(text) => write!(out, "// {}", text.replace(['\n', '\r'], " ")),
        }
    }
}

const REGISTERS: [&str; 16] = [
    "R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7", "R8", "R9", "R10", "R11", "R12", "R13", "R14",
    "R15",
];
const POINTERS: [&str; 5] = ["SP", "LCL", "ARG", "THIS", "THAT"];

/// The address that `name` stands for in every program, if any.
pub fn predefined(name: &str) -> Option<u16> {
    let place = |names: &[&str]| names.iter().position(|&known| known == name).map(|at| at as u16);
    match name {
        "SCREEN" => Some(SCREEN),
        "KBD" => Some(KEYBOARD),
        _ => place(&REGISTERS).or_else(|| place(&POINTERS)),
    }
}

/// All the names that [`predefined`] knows.
pub fn predefined_names<'a>() -> impl Iterator<Item = &'a str> {
    REGISTERS.into_iter().chain(POINTERS).chain(["SCREEN", "KBD"])
}

/// A name that a listing gives a value to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol<'a> {
    pub name: &'a str,
    pub kind: SymbolKind,
    pub value: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// Its value is an address in the ROM.
    Label,
    /// Its value is an address in RAM.
    Variable,
}

/// Why a listing makes no ROM. `line` is an index into [`Listing::lines`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListingError {
    TooLarge {
        words: usize,
    },
    /// A label has the name of an earlier one, or a predefined name.
    Redefined {
        line: usize,
        name: String,
    },
    /// An `@` stands for a value that needs more than 15 bits.
    OutOfRange {
        line: usize,
        value: usize,
    },
}

impl fmt::Display for ListingError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge { words } => write!(
                out,
                "the program takes {words} words, {} more than the ROM's {ROM_WORDS}",
                words - ROM_WORDS
            ),
            Self::Redefined { name, .. } => write!(out, "`{name}` is defined twice"),
            Self::OutOfRange { value, .. } => {
                write!(out, "`@` takes 0 to 32767, and this stands for {value}")
            }
        }
    }
}

impl std::error::Error for ListingError {}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub lines: Vec<Line>,
}

impl Listing {
    /// How many ROM words the listing takes.
    pub fn word_count(&self) -> usize {
        self.lines.iter().filter(|line| line.is_instruction()).count()
    }

    /// The labels and then the variables, each in order of the value that [`Listing::words`] gives.
    pub fn symbols(&self) -> Vec<Symbol<'_>> {
        let (mut symbols, mut address) = (Vec::new(), 0u16);
        for line in &self.lines {
            if let Line::Label(name) = line {
                symbols.push(Symbol { name, kind: SymbolKind::Label, value: address });
            }
            address = address.saturating_add(line.is_instruction().into());
        }
        let mut known: HashSet<&str> =
            symbols.iter().map(|label| label.name).chain(predefined_names()).collect();
        let variables = self.lines.iter().filter_map(|line| match line {
            Line::Symbol(name) if known.insert(name) => Some(name),
            _ => None,
        });
        let placed = variables.zip(STATICS..=u16::MAX);
        symbols.extend(placed.map(|(name, value)| Symbol {
            name,
            kind: SymbolKind::Variable,
            value,
        }));
        symbols
    }

    /// The ROM. Symbols that are no label become variables from 16, in order of first use.
    pub fn words(&self) -> Result<Vec<u16>, ListingError> {
        let mut symbols = HashMap::new();
        let mut size = 0;
        for (line, content) in self.lines.iter().enumerate() {
            if let Line::Label(name) = content
                && (predefined(name).is_some() || symbols.insert(name.as_str(), size).is_some())
            {
                return Err(ListingError::Redefined { line, name: name.clone() });
            }
            size += usize::from(content.is_instruction());
        }
        if size > ROM_WORDS {
            return Err(ListingError::TooLarge { words: size });
        }

        let labels = symbols.len();
        let mut words = Vec::with_capacity(size);
        for (line, content) in self.lines.iter().enumerate() {
            let load = |value: usize| match value {
                0..ROM_WORDS => Ok(value as u16),
                _ => Err(ListingError::OutOfRange { line, value }),
            };
            words.push(match content {
                Line::Label(_) | Line::Comment(_) => continue,
                Line::Compute(compute) => compute.word(),
                Line::Raw(word) => *word,
                Line::Number(number) => load(usize::from(*number))?,
                Line::Symbol(name) => match predefined(name) {
                    Some(address) => address,
                    None => {
                        let next_variable = usize::from(STATICS) + symbols.len() - labels;
                        load(*symbols.entry(name).or_insert(next_variable))?
                    }
                },
            });
        }
        Ok(words)
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(out, "{line}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_have_the_values_that_the_rom_has() {
        let mut lines = ["sum", "END", "R2", "i", "sum"].map(|it| Line::Symbol(it.into())).to_vec();
        lines.insert(3, Line::Label("END".into()));
        let listing = Listing { lines };
        let symbols = listing.symbols().into_iter().map(|it| (it.name, it.kind, it.value));
        let (label, variable) = (SymbolKind::Label, SymbolKind::Variable);
        assert!(symbols.eq([("END", label, 3), ("sum", variable, 16), ("i", variable, 17)]));
        assert_eq!(listing.words(), Ok(vec![16, 3, 2, 17, 16]));
    }
}
