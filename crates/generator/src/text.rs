//! A class's source, in lines, with the parts that it can do without.

use std::fmt;
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    /// A line that has been dropped is empty.
    lines: Vec<String>,
    /// A part comes after the parts inside it.
    parts: Vec<Range<usize>>,
    bytes: usize,
}

impl Text {
    pub fn line(&mut self, line: impl Into<String>) {
        let line = line.into();
        self.bytes += line.len();
        self.lines.push(line);
    }

    /// Fills in a line that was left empty.
    pub fn set_line(&mut self, index: usize, line: String) {
        self.bytes += line.len();
        self.lines[index] = line;
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Marks the lines from `first` on as a part that may be dropped.
    pub fn end_part(&mut self, first: usize) {
        self.parts.push(first..self.lines.len());
    }

    pub fn optional_line(&mut self, line: impl Into<String>) {
        self.line(line);
        self.end_part(self.lines.len() - 1);
    }

    pub fn append(&mut self, other: Text) {
        let shift = self.lines.len();
        self.parts.extend(other.parts.into_iter().map(|part| part.start + shift..part.end + shift));
        self.lines.extend(other.lines);
        self.bytes += other.bytes;
    }

    pub fn append_part(&mut self, other: Text) {
        let first = self.lines.len();
        self.append(other);
        self.end_part(first);
    }

    pub fn part_count(&self) -> usize {
        self.parts.len()
    }

    /// False if nothing was left of the part.
    pub fn drop_part(&mut self, part: usize) -> bool {
        let lines = &mut self.lines[self.parts[part].clone()];
        let had_text = lines.iter().any(|line| !line.is_empty());
        lines.fill(String::new());
        had_text
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut depth = 0;
        for line in self.lines.iter().filter(|line| !line.is_empty()) {
            depth -= usize::from(line.starts_with('}'));
            writeln!(out, "{}{line}", "    ".repeat(depth))?;
            depth += usize::from(line.ends_with('{'));
        }
        Ok(())
    }
}

/// A constant as a term.
pub fn number(value: impl Into<i32>) -> String {
    match value.into() as i16 {
        value @ 0.. => value.to_string(),
        value => format!("({value})"),
    }
}

/// An expression for `term` plus a constant, wrapping at 16 bits.
pub fn plus(term: &str, offset: i32) -> String {
    match offset as i16 {
        0 => term.to_owned(),
        offset @ -32767..0 => format!("{term} - {}", -offset),
        offset => format!("{term} + {}", number(offset)),
    }
}
