//! Between our offsets in bytes and the editor's lines and columns.

use gen_lsp_types::Position;
use hack_source::{FileId, Sources, Span};

/// What a column counts.
#[derive(Clone, Copy, Default)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|it| it.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    pub fn units(self, letter: char) -> u32 {
        match self {
            Self::Utf8 => letter.len_utf8() as u32,
            Self::Utf16 => letter.len_utf16() as u32,
            Self::Utf32 => 1,
        }
    }

    /// A place past the end of a line or of the file is that end. One inside a character is its
    /// start.
    pub fn offset(self, sources: &Sources, file: FileId, position: Position) -> u32 {
        let line = sources.line_range(file, position.line.saturating_add(1));
        let mut column = 0;
        let mut letters = sources.text(file)[line.clone()].char_indices();
        let found = letters.find(|&(_, letter)| {
            column += self.units(letter);
            column > position.character
        });
        found.map_or(line.end, |(at, _)| line.start + at) as u32
    }
}

/// Finds a column without going along its line, which may be the whole file.
pub struct Columns {
    /// The end of each character outside ASCII, and how many more bytes than units lead up to it.
    wide: Vec<(u32, u32)>,
}

impl Columns {
    pub fn of(text: &str, encoding: Encoding) -> Self {
        let letters = if text.is_ascii() { "" } else { text }.char_indices();
        let wide = letters.filter(|(_, it)| !it.is_ascii()).scan(0, |excess, (at, letter)| {
            *excess += letter.len_utf8() as u32 - encoding.units(letter);
            Some(((at + letter.len_utf8()) as u32, *excess))
        });
        Self { wide: wide.collect() }
    }

    /// Where `span` starts.
    pub fn position(&self, sources: &Sources, span: Span) -> Position {
        let line = sources.line(span);
        let range = sources.line_range(span.file, line);
        let character = self.units_before(span.start.min(range.end as u32))
            - self.units_before(range.start as u32);
        Position { line: line - 1, character }
    }

    fn units_before(&self, offset: u32) -> u32 {
        let passed = &self.wide[..self.wide.partition_point(|&(end, _)| end <= offset)];
        offset - passed.last().map_or(0, |&(_, excess)| excess)
    }
}
