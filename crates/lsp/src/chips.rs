//! A chip with its parts, as `hack check` has found it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hack_driver::shown;
use hack_gates::Judge;
use hack_hdl::view::Kinds;
use hack_hdl::{ChipFile, ChipId, Library, Listing, Shelf};
use hack_source::Diagnostic;

use crate::program::{Input, Read, unreadable};

pub struct Chips {
    pub library: Arc<Library>,
    pub top: ChipId,
    pub kinds: Kinds,
    /// Whether the program's messages include the verdicts.
    pub are_judged: bool,
}

impl Chips {
    pub fn load(path: &Path, shelf: &mut Neighbours<'_>) -> Result<Self, Diagnostic> {
        let mut library = Library::default();
        let top = library.load(ChipFile { name: shown(path), bytes: shelf.take(path)? }, shelf)?;
        let kinds = Kinds::of(top, &mut library, shelf);
        Ok(Self { library: Arc::new(library), top, kinds, are_judged: false })
    }

    /// Those that `hack check` loads, parts first. Any later ones are only for the cursor.
    pub fn checked(&self) -> impl Iterator<Item = ChipId> + use<> {
        let top = self.top;
        self.library.loaded().take_while(move |&id| id <= top)
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.checked().flat_map(|id| self.library[id].diagnostics.clone()).collect()
    }

    /// The work of comparing each chip with the built-in one. It heeds `cancel` between chips.
    pub fn verdicts(&self) -> impl FnOnce(&AtomicBool) -> Vec<Diagnostic> + use<> {
        let (library, chips) = (self.library.clone(), self.checked());
        move |cancel| {
            let mut judge = Judge::new(&library);
            let chips = chips.take_while(|_| !cancel.load(Ordering::Relaxed));
            chips.filter_map(|id| judge.compare(id)?.diagnostic(&library, id)).collect()
        }
    }
}

/// The files of one folder.
pub struct Neighbours<'a> {
    listing: Listing,
    read: Read<'a>,
    /// Those that have been found, by the names that messages have for them.
    paths: HashMap<String, PathBuf>,
    pub inputs: Vec<Input>,
}

impl<'a> Neighbours<'a> {
    pub fn new(files: &[PathBuf], read: Read<'a>) -> Self {
        let listing = files.iter().cloned().collect();
        Self { listing, read, paths: HashMap::new(), inputs: Vec::new() }
    }

    fn take(&mut self, path: &Path) -> Result<Vec<u8>, Diagnostic> {
        let bytes = (self.read)(path);
        self.inputs.push((path.to_owned(), bytes.clone()));
        bytes.map_err(|cause| unreadable(path, &cause))
    }
}

impl Shelf for Neighbours<'_> {
    fn find(&mut self, chip: &str, _: &str) -> Result<Option<String>, Diagnostic> {
        let Some(path) = self.listing.find(chip) else { return Ok(None) };
        self.paths.insert(shown(path), path.to_owned());
        Ok(Some(shown(path)))
    }

    fn read(&mut self, file: &str) -> Result<Vec<u8>, Diagnostic> {
        self.take(&self.paths[file].clone())
    }

    fn names(&mut self, _: &str) -> Vec<String> {
        self.listing.names()
    }
}
