//! What a script can read and set, and the values that it writes.

use std::fmt;

use hack_source::did_you_mean;

/// A name that the thing under test gives to scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Variable<'a> {
    pub name: &'a str,
    pub indexes: Indexes,
    pub is_text: bool,
    /// The least value that it can be set to; none if it cannot be set.
    pub least: Option<i16>,
}

/// What may follow a name in brackets. The numbers are the last index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Indexes {
    None,
    Needed(u16),
    Optional(u16),
    /// Nothing, a number, or empty brackets for 0.
    Any,
}

impl<'a> Variable<'a> {
    /// Stands for every name that no other variable has.
    pub const ANY_NAME: &'static str = "";

    /// Any 16 bits.
    pub const fn word(name: &'a str, indexes: Indexes) -> Self {
        Self { name, indexes, is_text: false, least: Some(i16::MIN) }
    }
}

/// A variable as a script names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reference<'a> {
    pub name: &'a str,
    pub variable: &'a Variable<'a>,
    pub index: Option<u16>,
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

impl<'a> Reference<'a> {
    /// Fails with the reason in words.
    pub fn parse(text: &'a str, known: &'a [Variable<'a>]) -> Result<Self, String> {
        let (name, index) =
            text.split_once('[').map_or((text, None), |(name, rest)| (name, Some(rest)));
        let names = || known.iter().map(|variable| variable.name);
        let variable = known
            .iter()
            .find(|variable| [name, Variable::ANY_NAME].contains(&variable.name))
            .ok_or_else(|| match did_you_mean(name, names()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("the variables are {}", Vec::from_iter(names()).join(", ")),
            })?;
        let index = match (variable.indexes, index) {
            (Indexes::None | Indexes::Optional(_) | Indexes::Any, None) => None,
            (Indexes::Any, Some("]")) => Some(0),
            (Indexes::Any, Some(index)) => {
                let number = index.strip_suffix(']').and_then(|it| it.parse().ok());
                let wrong = || "a script takes whole pins, and words such as `PC[]` and `RAM8[3]`";
                Some(number.ok_or_else(wrong)?)
            }
            (Indexes::None, Some(_)) => return Err(format!("`{name}` takes no index")),
            (Indexes::Needed(last) | Indexes::Optional(last), _) => {
                let number = index.and_then(|index| index.strip_suffix(']')?.parse().ok());
                let wrong = || format!("write `{name}[0]` to `{name}[{last}]`");
                Some(number.filter(|&number| number <= last).ok_or_else(wrong)?)
            }
        };
        Ok(Self { name, variable, index })
    }

    /// For a `match`.
    pub fn parts(self) -> (&'a str, Option<u16>) {
        (self.name, self.index)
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
