//! What the scripts write. It waits until all have run, so that none sees another's.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use tempfile::SpooledTempFile;

use super::names::Real;
use crate::failure::{Failure, Result};
use crate::files;

/// Past so many bytes the texts wait in a file with no name.
const MOST_IN_MEMORY: usize = 16 << 20;

pub struct Outputs {
    texts: SpooledTempFile,
    files: BTreeMap<Real, Waiting>,
}

struct Waiting {
    script: usize,
    /// Where the text starts, and its length.
    text: io::Result<(u64, usize)>,
}

impl Outputs {
    pub fn new() -> Self {
        Self { texts: SpooledTempFile::new(MOST_IN_MEMORY), files: BTreeMap::new() }
    }

    /// Scripts may share an output file, and then that of the one with the highest number stays.
    pub fn add(&mut self, script: usize, file: Real, text: &str) {
        if self.files.get(&file).is_none_or(|other| other.script <= script) {
            let start = self.texts.seek(SeekFrom::End(0));
            let stored = self.texts.write_all(text.as_bytes()).and(start);
            self.files.insert(file, Waiting { script, text: stored.map(|it| (it, text.len())) });
        }
    }

    /// Writes each file in turn.
    pub fn write(self) -> impl Iterator<Item = Result> {
        let mut texts = self.texts;
        self.files.into_iter().map(move |(file, Waiting { text, .. })| {
            let path = file.path();
            let cannot = |error| Failure::io("write", path, &error);
            let (start, length) = text.map_err(cannot)?;
            let mut bytes = vec![0; length];
            texts.seek(SeekFrom::Start(start)).map_err(cannot)?;
            texts.read_exact(&mut bytes).map_err(cannot)?;
            if may_have_other_names(path) {
                files::check_writable(path)?;
                fs::remove_file(path).map_err(cannot)?;
            }
            files::write(path, &bytes)
        })
    }
}

/// A write through a hard link would reach a file that may lie anywhere.
#[cfg(unix)]
fn may_have_other_names(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| std::os::unix::fs::MetadataExt::nlink(&file) > 1)
}

#[cfg(not(unix))]
fn may_have_other_names(path: &Path) -> bool {
    path.exists()
}
