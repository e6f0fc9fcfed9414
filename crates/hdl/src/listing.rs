//! Which of a folder's files is a chip's.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::EXTENSION;

/// The extension may be in either case.
pub fn is_chip_file(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(EXTENSION))
}

/// The chips' files in one folder, for a [`Shelf`](crate::Shelf) to find parts in.
#[derive(Clone, Default)]
pub struct Listing(FxHashMap<String, Vec<PathBuf>>);

impl FromIterator<PathBuf> for Listing {
    /// Other files are left out.
    fn from_iter<I: IntoIterator<Item = PathBuf>>(files: I) -> Self {
        let mut listing = Self::default();
        for file in files.into_iter().filter(|it| is_chip_file(it)) {
            if let Some(name) = name_of(&file) {
                listing.0.entry(name.to_ascii_lowercase()).or_default().push(file);
            }
        }
        listing
    }
}

impl Listing {
    /// The file of just that name, or else one that differs from it only in case.
    pub fn find(&self, chip: &str) -> Option<&Path> {
        let alike = self.0.get(&chip.to_ascii_lowercase())?.iter().map(PathBuf::as_path);
        let is_odd = |file: &Path| file.extension().is_some_and(|it| it != EXTENSION);
        alike.min_by_key(|&file| (name_of(file) != Some(chip), is_odd(file), file))
    }

    /// In alphabetical order.
    pub fn names(&self) -> Vec<String> {
        let names = self.0.values().flatten().filter_map(|it| name_of(it));
        let mut names = Vec::from_iter(names.map(String::from));
        names.sort_unstable();
        names
    }
}

pub(crate) fn name_of(file: &Path) -> Option<&str> {
    file.file_stem()?.to_str()
}
