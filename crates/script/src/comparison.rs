//! Checks each line that a script writes against the next one of a `.cmp` file.

use std::ops::Range;

use hack_source::{Diagnostic, MAX_FILE_BYTES, Sources, Span};

use crate::table::Column;

/// It holds its own text, so that a script holds one such file at a time.
pub(crate) struct Comparison {
    /// The name that the script gave.
    pub asked_for: String,
    name: String,
    text: String,
    pub has_byte_order_mark: bool,
    /// The bytes of the line that was compared last.
    line: Range<usize>,
    /// Where the next line starts.
    next: usize,
    pub lines: usize,
}

impl Comparison {
    pub fn new(asked_for: &str, name: String, bytes: &[u8]) -> Result<Self, Diagnostic> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Diagnostic::error(format!(
                "`{name}` is too large: a comparison file may have at most {} MiB",
                MAX_FILE_BYTES >> 20
            )));
        }
        Ok(Self {
            asked_for: asked_for.to_owned(),
            name,
            text: encoding_rs::UTF_8.decode(bytes).0.into_owned(),
            has_byte_order_mark: encoding_rs::Encoding::for_bom(bytes).is_some(),
            line: 0..0,
            next: 0,
            lines: 0,
        })
    }

    pub fn rewind(&mut self) {
        (self.next, self.lines) = (0, 0);
    }

    /// The spaces that end the line that was compared last, if it has any.
    pub fn trailing_spaces(&self) -> Option<Range<usize>> {
        let end = self.line.start + trimmed(&self.text[self.line.clone()]).len();
        Some(end..self.line.end).filter(|spaces| !spaces.is_empty())
    }

    /// Adds the file as far as it has been compared to `sources`, for a message about `bytes`.
    pub fn span(&self, bytes: Range<usize>, sources: &mut Sources) -> Span {
        Span::new(sources.add(&self.name, &self.text[..self.next]), bytes)
    }

    pub fn next_line(
        &mut self,
        sources: &mut Sources,
        columns: &[Column],
        written: &str,
    ) -> Result<(), Diagnostic> {
        let (start, rest) = (self.next, &self.text[self.next..]);
        self.lines += 1;
        let headline = format!("comparison failure at line {}", self.lines);
        if rest.is_empty() {
            let error = Diagnostic::error(format!("{headline}: {} has no more lines", self.name));
            return Err(error.with_help(format!("the script wrote {written}")));
        }
        let (whole, ending) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
        self.line = start..start + whole.len();
        self.next =
            self.line.end + if ending.starts_with("\r\n") { 2 } else { ending.len().min(1) };
        let expected = trimmed(whole);
        let Some(place) = first_difference(written, expected) else { return Ok(()) };

        let at = expected
            .char_indices()
            .nth(place)
            .map_or(expected.len()..expected.len(), |(at, c)| at..at + c.len_utf8());
        let cause = match column_at(columns, place) {
            Some((count, column)) => {
                let [is, should] = [written, expected]
                    .map(|line| line.split('|').nth(count + 1).unwrap_or_default().trim());
                match should {
                    _ if is == should => format!("the spaces round {} differ", column.name),
                    "" => format!("{} is {is}, where nothing is expected", column.name),
                    _ => format!("{} is {is} and should be {should}", column.name),
                }
            }
            None => "the expected line is longer".to_owned(),
        };
        Err(Diagnostic::error(format!("{headline}, column {}: {cause}", place + 1))
            .at(self.span(start + at.start..start + at.end, sources), "")
            .with_help(format!("expected {expected}\n     got {written}")))
    }
}

/// A written line ends in `|`, so the spaces after an expected one mean nothing.
fn trimmed(line: &str) -> &str {
    line.trim_end_matches([' ', '\t'])
}

/// Where `written` first differs from `expected`, in characters from 0. A `*` matches any one.
fn first_difference(written: &str, expected: &str) -> Option<usize> {
    let agree = written
        .chars()
        .zip(expected.chars())
        .take_while(|&(is, should)| should == '*' || is == should);
    let same = agree.count();
    (same < written.chars().count().max(expected.chars().count())).then_some(same)
}

/// The column that the character at `place` of a line is in, and how many come before it.
fn column_at<'a>(columns: &'a [Column], place: usize) -> Option<(usize, &'a Column<'a>)> {
    let mut end = 1;
    columns.iter().enumerate().find(|(_, column)| {
        end += column.span() + 1;
        place < end
    })
}
