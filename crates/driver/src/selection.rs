//! Which files make the program that a path names.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use hack_platform::os;
use hack_source::Diagnostic;
use hack_vm::{Module, Program};

use crate::Kind;

/// The folder, in a program's own, that holds its unit tests.
pub const TESTS: &str = "tests";

/// Which to take where a class has both a `.jack` and a `.vm` file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefer {
    Jack,
    Vm,
}

/// Why a path names no one program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoProgram {
    OtherKind(PathBuf),
    Several { folder: PathBuf, first: PathBuf },
    Empty(PathBuf),
}

impl fmt::Display for NoProgram {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const KINDS: &str = ".jack, .vm, .asm or .hack file";
        match self {
            Self::OtherKind(path) => write!(out, "{} is not a folder or a {KINDS}", path.display()),
            Self::Several { folder, first } => {
                let (folder, first) = (folder.display(), first.display());
                write!(out, "{folder} holds several programs; name one, such as {first}")
            }
            Self::Empty(folder) => write!(out, "{} has no {KINDS}", folder.display()),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// In order of name, with any test files last.
    pub read: Vec<PathBuf>,
    /// Where a class has both a `.jack` and a `.vm` file, the one that is not read.
    pub passed_over: Vec<PathBuf>,
    prefer: Option<Prefer>,
    tests: Vec<PathBuf>,
}

/// Just these files.
impl FromIterator<PathBuf> for Selection {
    fn from_iter<I: IntoIterator<Item = PathBuf>>(paths: I) -> Self {
        Self { read: paths.into_iter().collect(), ..Self::default() }
    }
}

impl Selection {
    pub fn of_file(path: &Path, prefer: Option<Prefer>) -> Result<Self, NoProgram> {
        match Kind::of(path) {
            Some(Kind::Manifest) | None => Err(NoProgram::OtherKind(path.to_owned())),
            Some(_) => Ok(Self { read: vec![path.to_owned()], prefer, ..Self::default() }),
        }
    }

    /// Of the `files` directly in `folder`, its Jack and VM code with the manifest; or else its one
    /// `.asm` file; or else its one `.hack` file. Hidden files are left out.
    pub fn of_folder(
        folder: &Path,
        mut files: Vec<PathBuf>,
        prefer: Option<Prefer>,
    ) -> Result<Self, NoProgram> {
        files.retain(|path| !is_hidden(path));
        files.sort();
        let of = |kinds: &[Kind]| -> Vec<PathBuf> {
            let is_wanted = |path: &&PathBuf| Kind::of(path).is_some_and(|it| kinds.contains(&it));
            files.iter().filter(is_wanted).cloned().collect()
        };
        if of(&[Kind::Jack, Kind::Vm]).is_empty() {
            let roms = [of(&[Kind::Asm]), of(&[Kind::Hack])].into_iter().find(|it| !it.is_empty());
            return match roms.as_deref() {
                Some([one]) => Self::of_file(one, prefer),
                Some([first, ..]) => {
                    Err(NoProgram::Several { folder: folder.to_owned(), first: first.clone() })
                }
                _ => Err(NoProgram::Empty(folder.to_owned())),
            };
        }
        let (winners, loser) = match prefer {
            Some(Prefer::Vm) => (of(&[Kind::Vm]), Kind::Jack),
            Some(Prefer::Jack) | None => (of(&[Kind::Jack]), Kind::Vm),
        };
        let classes: HashSet<_> = winners.iter().map(|path| path.file_stem()).collect();
        let sources = of(&[Kind::Jack, Kind::Vm, Kind::Manifest]).into_iter();
        let (passed_over, read) = sources
            .partition(|path| Kind::of(path) == Some(loser) && classes.contains(&path.file_stem()));
        Ok(Self { read, passed_over, prefer, tests: Vec::new() })
    }

    /// A folder's program with the Jack among the `files` directly in its folder [`TESTS`].
    ///
    /// `None` if those are not unit tests: there is no Jack among them, they have a `Main` and so
    /// are a program of their own, or this program is machine code.
    pub fn with_tests(&self, mut files: Vec<PathBuf>) -> Option<Self> {
        let is_code = |path: &PathBuf| matches!(Kind::of(path), Some(Kind::Jack | Kind::Vm));
        let is_main = |path: &PathBuf| class_in(path) == Some(os::class_of(os::MAIN));
        let is_program = files.iter().any(|path| is_code(path) && is_main(path));
        files.retain(|path| Kind::of(path) == Some(Kind::Jack) && !is_hidden(path));
        files.sort();
        (!is_program && !files.is_empty() && self.read.iter().any(is_code)).then(|| Self {
            read: [&self.read[..], &files].concat(),
            tests: files,
            ..self.clone()
        })
    }

    /// The files that [`Selection::with_tests`] has added to those that are read.
    pub fn tests(&self) -> &[PathBuf] {
        &self.tests
    }

    /// A note if Jack is compiled where the user may take it that their own VM code is run.
    pub fn note(&self) -> Option<Diagnostic> {
        let own = self.read.iter().filter(|path| !self.tests.contains(path));
        let jack = own.filter(|path| Kind::of(path) == Some(Kind::Jack));
        Some(Diagnostic::note(match self.prefer {
            None => format!(
                "compiled the Jack, and passed over {}; `--prefer vm` takes the VM code",
                listed(self.passed_over.iter())?
            ),
            Some(Prefer::Vm) => format!("compiled {}, for want of a `.vm` file", listed(jack)?),
            Some(Prefer::Jack) => return None,
        }))
    }

    /// A note if `program`, built from one file of this `folder`, calls a class of another.
    pub fn left_out_of(&self, program: &Program, folder: &Path) -> Option<Diagnostic> {
        let calls = program.modules.iter().flat_map(Module::calls);
        let mut missed: HashSet<&str> = calls.map(|(name, _)| os::class_of(name)).collect();
        missed.remove(os::class_of(os::MAIN));
        program.modules.iter().for_each(|module| _ = missed.remove(module.name.as_str()));
        let is_missed = |path: &&PathBuf| class_in(path).is_some_and(|it| missed.contains(it));
        let neighbour = self.read.iter().chain(&self.passed_over).filter(is_missed).min()?;
        Some(Diagnostic::note(format!(
            "`{}` is left out; name the folder, `{}`, to build all of its files",
            shown(neighbour),
            folder.display()
        )))
    }

    /// Whether a file other than `one` may start the program.
    pub fn has_start_beside(&self, one: &Path) -> bool {
        let others = self.read.iter().filter(|other| other.file_stem() != one.file_stem());
        let starts = [os::MAIN, os::INIT].map(os::class_of);
        others.filter_map(|other| class_in(other)).any(|class| starts.contains(&class))
    }
}

pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn class_in(path: &Path) -> Option<&str> {
    path.file_stem()?.to_str()
}

/// The first few of `paths` for a message, if there are any.
fn listed<'a>(mut paths: impl Iterator<Item = &'a PathBuf>) -> Option<String> {
    const NAMED: usize = 3;
    let names: Vec<_> = paths.by_ref().take(NAMED).map(|it| format!("`{}`", shown(it))).collect();
    match paths.count() {
        0 => (!names.is_empty()).then(|| names.join(", ")),
        more => Some(format!("{} and {more} more", names.join(", "))),
    }
}

/// What messages call a file.
pub fn shown(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).display().to_string()
}
