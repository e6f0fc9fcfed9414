//! Finds the program that unit tests belong to.

use std::fs;
use std::path::{Path, PathBuf};

use hack_driver::{Prefer, Selection, TESTS};

use crate::files;
use crate::target::select;

/// A program that has unit tests.
pub struct TestedProgram {
    pub folder: PathBuf,
    /// The tests' folder.
    pub tests: PathBuf,
    /// The program's files and the tests'.
    pub selection: Selection,
}

impl TestedProgram {
    /// If `path` is a folder of unit tests, or one of its test files.
    pub fn of_tests(path: &Path, prefer: Option<Prefer>) -> Option<Self> {
        let is_file = path.is_file();
        let tests = if is_file { files::folder_of(path) } else { path };
        let folder = match tests.file_name() {
            Some(name) => (name == TESTS).then(|| files::folder_of(tests).to_owned())?,
            None => fs::canonicalize(tests).ok()?.ends_with(TESTS).then(|| tests.join(".."))?,
        };
        let mut entries = files::entries(tests).ok()??;
        entries.retain(|entry| entry.is_file());
        let selection = select(&folder, prefer).ok()?.with_tests(entries)?;
        let is_test = selection.tests().iter().any(|test| test.file_name() == path.file_name());
        (is_test || !is_file).then_some(Self { folder, tests: tests.to_owned(), selection })
    }
}
