//! Where the file of a part is: beside the chip that uses it, or else in a tree that the user names.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use hack_driver::{is_hidden, shown};
use hack_hdl::{ChipFile, ChipId, EXTENSION, Library, Shelf};
use hack_script::Case;
use hack_source::Diagnostic;
use walkdir::WalkDir;

use crate::failure::{Failure, Result};
use crate::files;

pub fn is_chip(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(EXTENSION))
}

/// Some chips' files, in order, by their names in lower case. Names written where files have no
/// case find them too.
#[derive(Default)]
pub struct Tree(HashMap<String, Vec<PathBuf>>);

impl Tree {
    /// Those in `folder` and below. Hidden ones, and links to folders, are left out.
    pub fn of(folder: &Path) -> Result<Self> {
        match files::entries(folder)? {
            Some(_) => Ok(Self::down_to(folder, usize::MAX)),
            None => Err(Failure::Usage(format!("{} is not a folder of chips", folder.display()))),
        }
    }

    fn down_to(folder: &Path, depth: usize) -> Self {
        let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).sort_by_file_name();
        let entries = walk.into_iter().filter_entry(|it| !is_hidden(it.path())).flatten();
        let mut tree = Self::default();
        for entry in entries.filter(|it| is_chip(it.path()) && !it.file_type().is_dir()) {
            tree.0.entry(stem(entry.path()).to_lowercase()).or_default().push(entry.into_path());
        }
        tree
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let mut all = Vec::from_iter(self.0.values().flatten().cloned());
        all.sort();
        all
    }

    /// Those with the very name come first.
    fn candidates(&self, chip: &str) -> Vec<&PathBuf> {
        let mut found = Vec::from_iter(self.0.get(&chip.to_lowercase()).into_iter().flatten());
        found.sort_by_key(|path| stem(path) != chip);
        found
    }

    /// The file of `chip`, wherever it is.
    pub fn find(&self, chip: &str) -> Option<PathBuf> {
        self.candidates(chip).first().copied().cloned()
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

type Reader<'a> = &'a mut dyn FnMut(&Path) -> std::result::Result<Vec<u8>, Diagnostic>;

pub struct ChipShelf<'a> {
    tree: Option<&'a Tree>,
    /// The parts that are not to be sought in the tree.
    kept_built_in: &'a [&'a str],
    read: Reader<'a>,
    folders: HashMap<PathBuf, Tree>,
    /// What messages call each file, however its folder has been reached, and the other way round.
    names: HashMap<PathBuf, String>,
    paths: HashMap<String, PathBuf>,
    /// On chips that the tree has twice.
    pub notes: Vec<Diagnostic>,
}

impl<'a> ChipShelf<'a> {
    pub fn new(tree: Option<&'a Tree>, kept_built_in: &'a [&'a str], read: Reader<'a>) -> Self {
        let (folders, names, paths, notes) = Default::default();
        Self { tree, kept_built_in, read, folders, names, paths, notes }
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

    fn beside(&mut self, user: &str) -> &Tree {
        let folder = self.paths.get(user).map_or(Path::new("."), |it| files::folder_of(it));
        self.folders.entry(folder.to_owned()).or_insert_with(|| Tree::down_to(folder, 1))
    }

    /// The first in order of path, as `01/Xor.hdl` comes before the course's `demo/Xor.hdl`.
    fn in_tree(&mut self, chip: &str) -> Option<PathBuf> {
        let found = self.tree.filter(|_| !self.kept_built_in.contains(&chip))?.candidates(chip);
        if let [first, second, ..] = found[..] {
            let note = Diagnostic::note(format!(
                "took {} for `{chip}`, and not {}",
                shown(first),
                shown(second)
            ));
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        found.first().copied().cloned()
    }
}

impl Shelf for ChipShelf<'_> {
    fn find(&mut self, chip: &str, user: &str) -> std::result::Result<Option<String>, Diagnostic> {
        let found = self.beside(user).find(chip).or_else(|| self.in_tree(chip));
        Ok(found.map(|path| self.name(&path)))
    }

    fn read(&mut self, file: &str) -> std::result::Result<Vec<u8>, Diagnostic> {
        (self.read)(&self.paths[file])
    }

    fn names(&mut self, user: &str) -> Vec<String> {
        let far = self.tree.map(Tree::files).unwrap_or_default();
        self.beside(user).files().iter().chain(&far).map(|path| stem(path)).collect()
    }
}
