//! What a script can read and set, and the values that it writes.

use std::fmt;

use hack_asm::{KEYBOARD, ROM_WORDS};
use hack_source::did_you_mean;

/// The VM's registers, in the order of their addresses.
const REGISTERS: [&str; 5] = ["sp", "local", "argument", "this", "that"];
const TEMP: u16 = 5;
const NAMES: [&str; 14] = [
    "A",
    "D",
    "PC",
    "RAM",
    "ROM",
    "time",
    "sp",
    "local",
    "argument",
    "this",
    "that",
    "temp",
    "currentFunction",
    "line",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variable {
    /// Up to the keyboard's address. The VM's registers and `temp` are such words too.
    Ram(u16),
    /// A word of the segment whose base is in `RAM[register]`.
    Segment {
        register: u16,
        index: u16,
    },
    A,
    D,
    Pc,
    Rom(u16),
    Time,
    CurrentFunction,
    Line,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Value {
    Number(i64),
    Text(String),
}

impl From<u16> for Value {
    fn from(word: u16) -> Self {
        Value::Number((word as i16).into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Number(number) => number.fmt(out),
            Value::Text(text) => text.fmt(out),
        }
    }
}

impl Variable {
    /// Fails with the reason in words.
    pub fn parse(text: &str) -> Result<Variable, String> {
        let (name, index) =
            text.split_once('[').map_or((text, None), |(name, rest)| (name, Some(rest)));
        let up_to = |last: u16| {
            let number = index.and_then(|index| index.strip_suffix(']')?.parse().ok());
            number
                .filter(|&number| number <= last)
                .ok_or_else(|| format!("write `{name}[0]` to `{name}[{last}]`"))
        };
        let register = REGISTERS.iter().position(|&known| known == name).map(|at| at as u16);
        Ok(match (name, register, index) {
            ("RAM", ..) => Variable::Ram(up_to(KEYBOARD)?),
            ("ROM", ..) => Variable::Rom(up_to(ROM_WORDS as u16 - 1)?),
            ("temp", ..) => Variable::Ram(TEMP + up_to(7)?),
            (_, Some(register), None) => Variable::Ram(register),
            (_, Some(register @ 1..), Some(_)) => {
                Variable::Segment { register, index: up_to(KEYBOARD)? }
            }
            ("A", _, None) => Variable::A,
            ("D", _, None) => Variable::D,
            ("PC", _, None) => Variable::Pc,
            ("time", _, None) => Variable::Time,
            ("currentFunction", _, None) => Variable::CurrentFunction,
            ("line", _, None) => Variable::Line,
            _ if NAMES.contains(&name) => return Err(format!("`{name}` takes no index")),
            _ => {
                return Err(match did_you_mean(name, NAMES) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => format!("the variables are {}", NAMES.join(", ")),
                });
            }
        })
    }
}

/// Reads a decimal number, or one after `%D`, `%X` or `%B`. The last two give a word's 16 bits.
pub(crate) fn number(text: &str) -> Option<i64> {
    let bits =
        |digits, radix| u16::from_str_radix(digits, radix).ok().map(|word| (word as i16).into());
    match text.split_at_checked(2) {
        Some(("%X", digits)) => bits(digits, 16),
        Some(("%B", digits)) => bits(digits, 2),
        Some(("%D", digits)) => digits.parse().ok(),
        _ => text.parse().ok(),
    }
}
