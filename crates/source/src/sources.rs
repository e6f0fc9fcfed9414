//! The texts of one build, and places in them.

use std::ops::Range;

use crate::Diagnostic;

/// The size of the largest source file that is read.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// Names a file of a [`Sources`], which counts them from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in one file's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// From the start of `self` to the end of `last`.
    pub fn to(self, last: Span) -> Self {
        Self { end: last.end, ..self }
    }

    /// The empty place just before it.
    pub fn before(self) -> Self {
        Self { end: self.start, ..self }
    }

    /// The empty place just after it.
    pub fn after(self) -> Self {
        Self { start: self.end, ..self }
    }

    /// Whether a cursor at `offset` is in it, or at either end.
    pub fn touches(self, offset: u32) -> bool {
        (self.start..=self.end).contains(&offset)
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug)]
struct File {
    name: String,
    text: String,
    line_starts: Vec<u32>,
}

/// Every text that a build has read.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<File>,
}

impl Sources {
    /// Adds a text under the name that messages call it by.
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> FileId {
        let text = text.into();
        let bytes = text.as_bytes();
        let ends_line = |&at: &usize| {
            bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')
        };
        let later_lines = (0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(later_lines).collect();
        self.files.push(File { name: name.into(), text, line_starts });
        FileId(self.files.len() as u32 - 1)
    }

    /// Adds a file as it was saved: UTF-8, or UTF-16 with a byte order mark. A stray byte becomes
    /// U+FFFD. A file over [`MAX_FILE_BYTES`] is refused, so one byte more is all that need be
    /// read.
    pub fn add_bytes(
        &mut self,
        name: impl Into<String>,
        bytes: &[u8],
    ) -> Result<FileId, Diagnostic> {
        let name = name.into();
        if bytes.len() > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(Diagnostic::error(format!(
                "`{name}` is too large: a source file may have at most {limit} MiB"
            )));
        }
        Ok(self.add(name, encoding_rs::UTF_8.decode(bytes).0))
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.file(file).name
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.file(file).text
    }

    /// The line on which `span` starts, from 1.
    pub fn line(&self, span: Span) -> u32 {
        self.file(span.file).line_starts.partition_point(|&start| start <= span.start) as u32
    }

    /// The bytes of line `line`, counted from 1, without its line ending.
    pub fn line_range(&self, file: FileId, line: u32) -> Range<usize> {
        let File { text, line_starts, .. } = self.file(file);
        let start_of =
            |index: u32| line_starts.get(index as usize).map_or(text.len(), |&at| at as usize);
        let start = start_of(line.saturating_sub(1));
        start..start + text[start..start_of(line)].trim_end_matches(['\r', '\n']).len()
    }

    /// Where `span` starts.
    pub fn position(&self, span: Span) -> Position {
        let file = self.file(span.file);
        let line = self.line(span);
        let line_start = file.line_starts[line as usize - 1] as usize;
        let before = file.text.get(line_start..span.start as usize).unwrap_or_default();
        Position { line, column: before.chars().count() as u32 + 1 }
    }

    fn file(&self, file: FileId) -> &File {
        &self.files[file.0 as usize]
    }
}
