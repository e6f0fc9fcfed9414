//! The user's chips: where their files are, and what `check`, `build` and `--cpu` make of them.

mod check;
mod shelf;
mod verilog;

use std::path::{Path, PathBuf};

use hack_gates::Design;
use hack_hdl::{ChipId, Library};
use hack_machine::Processor;
use hack_source::{Diagnostic, Severity};

pub use check::check;
pub use shelf::{ChipShelf, Tree};
pub use verilog::{only_verilog, write_verilog};

use crate::failure::{Failure, Result, cannot};
use crate::{files, terminal};

/// Chips that have been read from files that the user has named, or from beside those.
pub struct Chips {
    library: Library,
    /// One for each file that was asked for.
    tops: Vec<ChipId>,
    /// All that were read.
    pub files: Vec<PathBuf>,
    /// What is no one chip's.
    messages: Vec<Diagnostic>,
}

impl Chips {
    /// A part that has no file beside its user is sought in the folder `tree`.
    pub fn load(paths: &[PathBuf], tree: Option<&Path>) -> Result<Self> {
        let tree = tree.map(Tree::of).transpose()?;
        let mut read =
            |path: &Path| files::read_plain(path).map_err(|it| cannot("read", path, &it));
        let (mut library, mut shelf) =
            (Library::default(), ChipShelf::new(tree.as_ref(), &[], &mut read));
        let (mut tops, mut messages) = (Vec::new(), Vec::new());
        for path in paths {
            std::fs::metadata(path).map_err(|error| Failure::named_file(path, &error))?;
            match shelf.load(path, &mut library) {
                Ok(id) => tops.push(id),
                Err(error) => messages.push(error),
            }
        }
        messages.append(&mut shelf.notes);
        Ok(Self { library, tops, files: shelf.into_files(), messages })
    }

    /// Tells the user of the errors and warnings in the first chip and its parts, and makes
    /// something of it.
    fn make<T>(
        &self,
        make: impl FnOnce(&Design<'_>) -> std::result::Result<T, Diagnostic>,
    ) -> Result<T> {
        let library = &self.library;
        terminal::report(&self.messages, &library.sources);
        let &top = self.tops.first().ok_or(Failure::Reported)?;
        for chip in library.loaded().map(|id| &library[id]) {
            let told = chip.diagnostics.iter().filter(|it| it.severity > Severity::Note).cloned();
            let stub = (chip.is_not_started() && chip.file != library[top].file)
                .then(|| hack_gates::not_started(chip));
            terminal::report(&Vec::from_iter(told.chain(stub)), &library.sources);
        }
        make(&Design::new(library, top).ok_or(Failure::Reported)?).map_err(|error| {
            terminal::report(&[error], &library.sources);
            Failure::Reported
        })
    }

    /// With `is_alone` it is not to run in step with our CPU.
    pub fn processor(&self, is_alone: bool) -> Result<Processor> {
        self.make(|design| hack_gates::processor(design, is_alone))
    }
}
