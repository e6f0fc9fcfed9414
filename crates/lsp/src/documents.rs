//! The texts that the editor has open. They win over the disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{TextDocumentContentChangeEvent as Change, Uri};
use hack_source::Sources;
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
    pub fn change(&mut self, change: Change, encoding: Encoding) {
        match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => self.text = whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let mut sources = Sources::default();
                let file = sources.add("", self.text.as_str());
                let [start, end] = [part.range.start, part.range.end]
                    .map(|position| encoding.offset(&sources, file, position) as usize);
                self.text.replace_range(start.min(end)..end.max(start), &part.text);
            }
        }
    }
}
