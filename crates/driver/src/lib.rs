//! From named files in memory to a ROM with its debug map, or to any stage on the way.
//!
//! A [`Selection`] says which files a shell is to read, and a [`BuiltIn`] program brings its own.
//! A [`Build`] gathers the texts and the messages of one program. [`Build::load`] takes a
//! [`Project`] to VM code linked with the OS, and [`Build::rom`] takes that to machine code.

mod built_in;
mod counts;
mod definitions;
mod editing;
mod front;
mod link;
mod listing;
mod os;
mod project;
mod rom;
mod selection;
mod sizes;
mod start;
mod unit_tests;

use hack_source::{Diagnostic, FileId, Sources};
use hack_vm::{NamedStatic, Program};

pub use built_in::BuiltIn;
pub use editing::Memo;
pub use hack_assets::{File, MANIFEST};
pub use os::{ASSERT, OS, Os};
pub use project::{Kind, Project};
pub use rom::{Level, Options, Rom, RomError};
pub use selection::{NoProgram, Prefer, Selection, TESTS, is_hidden, shown};
pub use sizes::Sizes;
pub use unit_tests::{UnitTest, may_hold_test};

/// A stage has failed, for the reasons in [`Build::diagnostics`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failed;

/// A project that has been read and checked.
#[derive(Clone, Debug)]
pub enum Executable {
    /// From Jack or VM code, with the OS classes that it needs.
    Vm(Program),
    /// From a `.asm` or `.hack` file.
    Rom(Rom),
}

/// The texts and messages of one program.
#[derive(Clone, Debug)]
pub struct Build<'a> {
    pub sources: Sources,
    /// Errors, warnings and notes, in the order found.
    pub diagnostics: Vec<Diagnostic>,
    os: &'a Os,
    is_library: bool,
    counts: Option<hack_opt::Counts>,
    /// Where the manifest's counts are from.
    counts_file: Option<FileId>,
    named: Vec<NamedStatic>,
    /// Only an editor's build has one.
    memo: Option<Memo>,
}

impl<'a> Build<'a> {
    pub fn new(os: &'a Os) -> Self {
        Self {
            sources: os.sources.clone(),
            diagnostics: Vec::new(),
            os,
            is_library: false,
            counts: None,
            counts_file: None,
            named: Vec::new(),
            memo: None,
        }
    }

    /// A build whose VM code is written out for any caller, so that every asset keeps its data.
    pub fn of_library(os: &'a Os) -> Self {
        Self { is_library: true, ..Self::new(os) }
    }

    /// Makes later ROMs keep these statics, and list them in [`Rom::named`].
    pub fn name_statics(&mut self, named: Vec<NamedStatic>) {
        self.named = named;
    }

    /// Whether `file` is not one of the OS's.
    pub fn is_users(&self, file: FileId) -> bool {
        !self.os.files.contains(&file)
    }

    /// Keeps the errors of a stage that has failed.
    fn keep<T>(
        &mut self,
        result: Result<T, impl IntoIterator<Item = Diagnostic>>,
    ) -> Result<T, Failed> {
        result.map_err(|errors| {
            self.diagnostics.extend(errors);
            Failed
        })
    }

    fn add(&mut self, file: &File) -> Result<FileId, Failed> {
        let added = self.sources.add_bytes(&file.name, &file.bytes);
        self.keep(added.map_err(Some))
    }
}
