//! The lines that a script writes.

use crate::variable::{Reference, Value, Variable};

/// The most characters in a column's width or padding.
const WIDEST: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Decimal,
    Hex,
    Binary,
    Text,
}

/// `name%Fleft.width.right`
pub(crate) struct Column<'a> {
    pub name: String,
    pub variable: Reference<'a>,
    format: Format,
    left: usize,
    width: usize,
    right: usize,
}

impl<'a> Column<'a> {
    /// Fails with the reason in words.
    pub fn parse(text: &'a str, known: &'a [Variable<'a>]) -> Result<Self, String> {
        let (name, layout) = text.split_once('%').unwrap_or((text, "B1.1.1"));
        let variable = Reference::parse(name, known)?;
        let (format, sizes) = match layout.split_at_checked(1) {
            Some(("D", sizes)) => (Format::Decimal, sizes),
            Some(("X", sizes)) => (Format::Hex, sizes),
            Some(("B", sizes)) => (Format::Binary, sizes),
            Some(("S", sizes)) => (Format::Text, sizes),
            _ => return Err("after `%` stands D, X, B or S".to_owned()),
        };
        if format != Format::Text && variable.variable.is_text {
            return Err(format!("`{name}` is text, so its format is `%S`"));
        }
        let size = |text: &str| text.parse().ok().filter(|&size| size <= WIDEST);
        match sizes.split('.').map(size).collect::<Option<Vec<usize>>>().as_deref() {
            Some(&[left, width, right]) if width > 0 => {
                Ok(Column { name: name.to_owned(), variable, format, left, width, right })
            }
            _ => Err(format!(
                "write the spaces before, the width and the spaces after, each up to {WIDEST}, as in `{name}%D1.6.1`"
            )),
        }
    }

    /// The characters between its bars.
    pub fn span(&self) -> usize {
        self.left + self.width + self.right
    }

    pub fn heading(&self) -> String {
        format!("{:^span$.span$}|", self.name, span = self.span())
    }

    pub fn cell(&self, value: &Value) -> String {
        let text = match (self.format, value) {
            (Format::Hex, &Value::Number(number)) => format!("{:04x}", number as u16),
            (Format::Binary, &Value::Number(number)) => format!("{:016b}", number as u16),
            _ => value.to_string(),
        };
        let Column { left, width, right, .. } = *self;
        let kept: String = text.chars().skip(text.chars().count().saturating_sub(width)).collect();
        match self.format {
            Format::Text => format!("{:left$}{kept:<width$}{:right$}|", "", ""),
            _ => format!("{:left$}{kept:>width$}{:right$}|", "", ""),
        }
    }
}
