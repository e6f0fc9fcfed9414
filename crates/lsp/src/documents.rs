//! The texts that the editor has open. They win over the disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{Position, TextDocumentContentChangeEvent as Change, Uri};
use ropey::Rope;
use url::Url;

use crate::columns::Encoding;

pub const BYTE_ORDER_MARK: char = '\u{FEFF}';

pub struct Document {
    /// As the editor spells it.
    pub uri: Uri,
    pub version: i32,
    pub text: String,
}

pub type Documents = BTreeMap<PathBuf, Document>;

/// `None` for a text that is no file, and so has no program.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    Url::parse(&uri.0).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

pub fn uri_of(path: &Path, open: &Documents) -> Option<Uri> {
    match open.get(path) {
        Some(document) => Some(document.uri.clone()),
        None => Some(Uri(Url::from_file_path(path).ok()?.into())),
    }
}

impl Document {
    /// Each change may be one of thousands, and moves the places of the next.
    pub fn change(&mut self, changes: Vec<Change>, encoding: Encoding) {
        let mut rope = Rope::from_str(&self.text);
        for change in changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => rope = whole.text.into(),
                Change::TextDocumentContentChangePartial(part) => {
                    let [start, end] =
                        [part.range.start, part.range.end].map(|it| index(&rope, it, encoding));
                    rope.remove(start.min(end)..end.max(start));
                    rope.insert(start.min(end), &part.text);
                }
            }
        }
        self.text = rope.into();
    }
}

/// As [`Encoding::offset`], in characters.
fn index(rope: &Rope, position: Position, encoding: Encoding) -> usize {
    let (number, column) = (position.line as usize, position.character as usize);
    let Some(line) = rope.get_line(number) else { return rope.len_chars() };
    let ending =
        line.chars_at(line.len_chars()).reversed().take_while(|it| matches!(it, '\r' | '\n'));
    let within = match encoding {
        Encoding::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
        Encoding::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
        Encoding::Utf32 => column,
    };
    rope.line_to_char(number) + within.min(line.len_chars() - ending.count())
}
