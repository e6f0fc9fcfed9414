//! Whether two paths name the same file.

use std::fs;
use std::path::Path;

/// A plain file, however its name is spelled: through links, with `..`, or in another case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity(file_id::FileId);

impl Identity {
    /// `None` unless `path` leads to a plain file.
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        file_id::get_file_id(path).ok().map(Self)
    }
}
