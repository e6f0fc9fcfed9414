//! Where the file of a part is: beside the chip that uses it, or else in a tree that the user names.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use hack_driver::{is_hidden, shown};
use hack_hdl::{ChipFile, ChipId, Library, Listing, Shelf, is_chip_file};
use hack_script::Case;
use hack_source::Diagnostic;
use walkdir::{DirEntry, WalkDir};

use crate::failure::{Failure, Result};
use crate::files;

/// The chips' files in a folder and below. Hidden ones, and links to folders, are left out.
pub struct Tree {
    /// In order of path.
    pub files: Vec<PathBuf>,
    pub listing: Listing,
}

impl Tree {
    pub fn of(folder: &Path) -> Result<Self> {
        match files::entries(folder)? {
            Some(_) => Ok(Self::down_to(folder, usize::MAX)),
            None => Err(Failure::Usage(format!("{} is not a folder of chips", folder.display()))),
        }
    }

    fn down_to(folder: &Path, depth: usize) -> Self {
        let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).sort_by_file_name();
        let entries = walk.into_iter().filter_entry(|it| !is_hidden(it.path())).flatten();
        let chips = entries.filter(|it| is_chip_file(it.path()) && !it.file_type().is_dir());
        let files = Vec::from_iter(chips.map(DirEntry::into_path));
        Self { listing: files.iter().cloned().collect(), files }
    }
}

type Reader<'a> = &'a mut dyn FnMut(&Path) -> std::result::Result<Vec<u8>, Diagnostic>;

pub struct ChipShelf<'a> {
    tree: Option<&'a Tree>,
    /// The parts that are not to be sought in the tree.
    kept_built_in: &'a [&'a str],
    read: Reader<'a>,
    folders: HashMap<PathBuf, Listing>,
    /// What messages call each file, however its folder has been reached, and the other way round.
    names: HashMap<PathBuf, String>,
    paths: HashMap<String, PathBuf>,
    /// The chips that have been found in the tree.
    sought: HashSet<String>,
    /// On chips that the tree has twice.
    pub notes: Vec<Diagnostic>,
}

impl<'a> ChipShelf<'a> {
    pub fn new(tree: Option<&'a Tree>, kept_built_in: &'a [&'a str], read: Reader<'a>) -> Self {
        let (folders, names, paths, sought, notes) = Default::default();
        Self { tree, kept_built_in, read, folders, names, paths, sought, notes }
    }

    pub fn load(
        &mut self,
        path: &Path,
        library: &mut Library,
    ) -> std::result::Result<ChipId, Diagnostic> {
        let name = self.name(path);
        library.load(ChipFile { bytes: self.read(&name)?, name }, self)
    }

    pub fn into_files(self) -> Vec<PathBuf> {
        self.paths.into_values().collect()
    }

    fn name(&mut self, path: &Path) -> String {
        let folder = fs::canonicalize(files::folder_of(path));
        let real =
            folder.map_or(path.to_owned(), |it| it.join(path.file_name().unwrap_or_default()));
        let name = self.names.entry(real).or_insert_with(|| Case::printable(&shown(path)));
        self.paths.entry(name.clone()).or_insert_with(|| path.to_owned());
        name.clone()
    }

    fn beside(&mut self, user: &str) -> &Listing {
        let folder = self.paths.get(user).map_or(Path::new("."), |it| files::folder_of(it));
        self.folders.entry(folder.to_owned()).or_insert_with(|| Tree::down_to(folder, 1).listing)
    }

    /// The first in order of path, as `01/Xor.hdl` comes before the course's `demo/Xor.hdl`.
    fn in_tree(&mut self, chip: &str) -> Option<PathBuf> {
        let tree = self.tree.filter(|_| !self.kept_built_in.contains(&chip))?;
        let first = tree.listing.find(chip)?;
        if self.sought.insert(chip.to_owned())
            && let Some(other) =
                tree.files.iter().find(|it| *it != first && it.file_name() == first.file_name())
        {
            let note = format!("took {} for `{chip}`, and not {}", shown(first), shown(other));
            self.notes.push(Diagnostic::note(note));
        }
        Some(first.to_owned())
    }
}

impl Shelf for ChipShelf<'_> {
    fn find(&mut self, chip: &str, user: &str) -> std::result::Result<Option<String>, Diagnostic> {
        let found = self.beside(user).find(chip).map(Path::to_owned).or_else(|| self.in_tree(chip));
        Ok(found.map(|path| self.name(&path)))
    }

    fn read(&mut self, file: &str) -> std::result::Result<Vec<u8>, Diagnostic> {
        (self.read)(&self.paths[file])
    }

    fn names(&mut self, user: &str) -> Vec<String> {
        let far = self.tree.map(|tree| tree.listing.names()).unwrap_or_default();
        [self.beside(user).names(), far].concat()
    }
}
