//! One program, as `hack check` has found it.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use hack_driver::{
    Build, Executable, File, Level, Memo, OS, Options, Project, Rom, Selection, shown,
};
use hack_source::{Diagnostic, FileId};

use crate::chips::{Chips, Neighbours};
use crate::columns::{Columns, Encoding};

/// Reads a file, from the editor if it is open there. The error is only the cause.
pub type Read<'a> = &'a dyn Fn(&Path) -> Result<Vec<u8>, String>;

/// A file, and what reading it gave.
pub type Input = (PathBuf, Result<Vec<u8>, String>);

pub fn unreadable(path: &Path, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot read {}: {cause}", shown(path)))
}

/// Which call of `hack check` a file is judged by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Folder(PathBuf),
    /// With `--prefer vm`, for a `.vm` file that has a `.jack` file beside it.
    VmCode(PathBuf),
    /// The unit tests of the program in this folder.
    Tests(PathBuf),
    Alone(PathBuf),
    /// The chip in this file, with its parts.
    Chip(PathBuf),
}

impl Key {
    /// What all of its files are, or are below.
    pub fn root(&self) -> &Path {
        match self {
            Key::Folder(path) | Key::VmCode(path) | Key::Tests(path) | Key::Alone(path) => path,
            Key::Chip(file) => file.parent().unwrap_or(file),
        }
    }
}

pub struct Program {
    pub key: Key,
    /// No other state of any program has had it.
    pub serial: u64,
    pub selection: Selection,
    pub build: Build<'static>,
    /// Absent if there is an error.
    pub code: Option<Executable>,
    /// For HDL, of which the build has only the texts and the messages.
    pub chips: Option<Chips>,
    /// All that was read, the assets last.
    inputs: Vec<Input>,
    /// By [`FileId`]. The OS and the generated classes have none.
    paths: Vec<Option<PathBuf>>,
    columns: Vec<OnceCell<Columns>>,
    standard_rom: OnceCell<Option<Rom>>,
}

impl Program {
    pub fn check(key: Key, serial: u64, selection: Selection, read: Read<'_>, memo: Memo) -> Self {
        let mut build = Build::for_editor(&OS, memo);
        if let Key::Chip(path) = &key {
            let mut shelf = Neighbours::new(&selection.read, read);
            let chips = Chips::load(path, &mut shelf).map_err(|it| build.diagnostics.push(it)).ok();
            if let Some(chips) = &chips {
                (build.sources, build.diagnostics) =
                    (chips.library.sources.clone(), chips.diagnostics());
            }
            return Self { chips, ..Self::new(key, serial, selection, build, shelf.inputs) };
        }
        let mut inputs = Vec::new();
        let mut take = |path: &Path| {
            let bytes = read(path);
            inputs.push((path.to_owned(), bytes.clone()));
            Ok::<_, String>(File { name: shown(path), bytes: bytes? })
        };
        let mut project = Project::default();
        for path in &selection.read {
            match take(path) {
                Ok(file) => project.files.push(file),
                Err(cause) => build.diagnostics.push(unreadable(path, &cause)),
            }
        }
        let code = build.load(&project, &mut |name| take(&key.root().join(name))).ok();
        match (&code, &key) {
            (Some(Executable::Vm(it)), Key::Tests(_)) => build.check_tests(it, &selection),
            (Some(Executable::Vm(it)), _) => build.check_start(it, matches!(key, Key::Alone(_))),
            _ => {}
        }
        Self { code, ..Self::new(key, serial, selection, build, inputs) }
    }

    fn new(
        key: Key,
        serial: u64,
        selection: Selection,
        build: Build<'static>,
        inputs: Vec<Input>,
    ) -> Self {
        let named: HashMap<_, _> = inputs.iter().map(|(path, _)| (shown(path), path)).collect();
        let path = |file| named.get(build.sources.name(file)).map(|&path| path.clone());
        let paths: Vec<_> = build.sources.files().map(path).collect();
        let columns = paths.iter().map(|_| OnceCell::new()).collect();
        let (code, chips, standard_rom) = Default::default();
        Self { key, serial, selection, build, code, chips, inputs, paths, columns, standard_rom }
    }

    /// Whether a check would find the same.
    pub fn is_current(&self, selection: &Selection, read: Read<'_>) -> bool {
        (&selection.read, &selection.passed_over)
            == (&self.selection.read, &self.selection.passed_over)
            && self.inputs.iter().all(|(path, bytes)| read(path) == *bytes)
    }

    /// The same program with other texts in some files, and perhaps another name for one.
    pub fn altered(&self, texts: &HashMap<FileId, String>, moved: Option<(&Path, &Path)>) -> Self {
        let renamed = |path: &Path| match moved {
            Some((old, new)) if old == path => new.to_owned(),
            _ => path.to_owned(),
        };
        let mut inputs: HashMap<_, _> =
            self.inputs.iter().map(|(path, bytes)| (renamed(path), bytes.clone())).collect();
        for (&file, text) in texts {
            inputs.extend(self.path(file).map(|path| (renamed(path), Ok(text.clone().into()))));
        }
        let selection = self.selection.read.iter().map(|path| renamed(path)).collect();
        let read = |path: &Path| inputs.get(path).cloned().unwrap_or(Err(String::new()));
        Self::check(self.key.clone(), self.serial, selection, &read, self.build.clone().into_memo())
    }

    pub fn path(&self, file: FileId) -> Option<&Path> {
        self.paths.get(file.0 as usize)?.as_deref()
    }

    pub fn file(&self, path: &Path) -> Option<FileId> {
        self.build.sources.files().find(|&file| self.path(file) == Some(path))
    }

    /// Whether this is the program that speaks for `path`, which other programs may also read.
    pub fn owns(&self, path: &Path) -> bool {
        match &self.key {
            Key::Chip(file) => file == path,
            Key::Folder(_) | Key::Alone(_) => true,
            Key::VmCode(_) => {
                self.selection.passed_over.iter().any(|it| it.file_stem() == path.file_stem())
            }
            Key::Tests(_) => self.selection.tests().iter().any(|test| test == path),
        }
    }

    pub fn columns(&self, file: FileId, encoding: Encoding) -> &Columns {
        self.columns[file.0 as usize]
            .get_or_init(|| Columns::of(self.build.sources.text(file), encoding))
    }

    /// That of `-O0`, in which each VM command has words of its own.
    pub fn standard_rom(&self) -> Option<&Rom> {
        let options = Options { level: Level::Standard, ..Options::default() };
        match self.code.as_ref()? {
            Executable::Rom(rom) => Some(rom),
            Executable::Vm(program) => self
                .standard_rom
                .get_or_init(|| self.build.clone().rom(program, &options).ok())
                .as_ref(),
        }
    }
}
