//! Checks each line that a script writes against the next one of a `.cmp` file.

use hack_source::{Diagnostic, FileId, Sources, Span};

use crate::table::Column;

pub(crate) struct Comparison {
    file: FileId,
    /// How much of the file has been compared.
    bytes: usize,
    lines: usize,
}

impl Comparison {
    pub fn new(file: FileId) -> Self {
        Self { file, bytes: 0, lines: 0 }
    }

    pub fn next_line(
        &mut self,
        sources: &Sources,
        columns: &[Column],
        written: &str,
    ) -> Result<(), Diagnostic> {
        let (start, rest) = (self.bytes, &sources.text(self.file)[self.bytes..]);
        self.lines += 1;
        let headline = format!("comparison failure at line {}", self.lines);
        if rest.is_empty() {
            let error = Diagnostic::error(format!(
                "{headline}: {} has no more lines",
                sources.name(self.file)
            ));
            return Err(error.with_help(format!("the script wrote {written}")));
        }
        let (expected, ending) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
        self.bytes +=
            expected.len() + if ending.starts_with("\r\n") { 2 } else { ending.len().min(1) };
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
            .at(Span::new(self.file, start + at.start..start + at.end), "")
            .with_help(format!("expected {expected}\n     got {written}")))
    }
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
fn column_at(columns: &[Column], place: usize) -> Option<(usize, &Column)> {
    let mut end = 1;
    columns.iter().enumerate().find(|(_, column)| {
        end += column.span() + 1;
        place < end
    })
}
