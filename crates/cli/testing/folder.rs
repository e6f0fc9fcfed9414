//! The files that one script asks for.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use hack_driver::{Build, File, Kind, Os, Prefer, Project, Selection, shown};
use hack_script::{Folder, Loaded, Note, Unavailable};
use hack_source::{Diagnostic, Sources};

use super::names::{self, Real};
use super::rules::{Reading, Rules, cannot};
use crate::failure::Failure;
use crate::files;
use crate::target::select;

/// These bound a script's memory, and its time outside steps.
pub const MOST_READ_BYTES: usize = 64 << 20;
pub const MOST_PROGRAM_BYTES: usize = 4 << 20;

pub struct ScriptFolder<'a> {
    script: &'a Path,
    rules: &'a Rules,
    os: &'a Os,
    prefer: Option<Prefer>,
    bytes_read: usize,
    /// Where each name that has passed [`Folder::check_output`] leads.
    outputs: HashMap<String, Real>,
}

impl<'a> ScriptFolder<'a> {
    pub fn new(script: &'a Path, rules: &'a Rules, os: &'a Os, prefer: Option<Prefer>) -> Self {
        Self { script, rules, os, prefer, bytes_read: 0, outputs: HashMap::new() }
    }

    pub fn read_script(&mut self) -> Result<File, Diagnostic> {
        self.open(self.script, Reading::Script)
    }

    /// The file that the script's `output-file` of this name has been allowed.
    pub fn take_output(&mut self, name: &str) -> Option<Real> {
        self.outputs.remove(name)
    }

    fn home(&self) -> &'a Path {
        files::folder_of(self.script)
    }

    /// Every read comes through here.
    fn open(&mut self, path: &Path, why: Reading) -> Result<File, Diagnostic> {
        let real = self.rules.may_read(self.home(), path, why)?;
        // A link to an open pipe has no real path to show what it is.
        let bytes = names::check_plain(path).and_then(|()| names::read_plain(real.path()));
        let bytes = bytes.map_err(|error| cannot("read", path, &error))?;
        self.bytes_read += bytes.len();
        if self.bytes_read > MOST_READ_BYTES {
            let most = MOST_READ_BYTES >> 20;
            return Err(Diagnostic::error(format!("a script may read at most {most} MiB in all")));
        }
        Ok(File { name: shown(path), bytes })
    }

    fn project(&mut self, selection: &Selection) -> Result<Project, Diagnostic> {
        let files = selection.read.iter().map(|path| self.open(path, Reading::Named));
        let files = files.collect::<Result<Vec<File>, _>>()?;
        if files.iter().map(|file| file.bytes.len()).sum::<usize>() > MOST_PROGRAM_BYTES {
            let most = MOST_PROGRAM_BYTES >> 20;
            let error = format!("a script may load a program of at most {most} MiB");
            return Err(Diagnostic::error(error));
        }
        Ok(Project { files, level: None })
    }
}

impl Folder for ScriptFolder<'_> {
    fn load(&mut self, name: &str) -> Result<Loaded, Unavailable> {
        let path = names::find(self.home(), name);
        if !path.is_dir() {
            self.rules.may_read(self.home(), &path, Reading::Named)?;
        }
        if let Err(error) = fs::metadata(&path) {
            let mut missing = cannot("read", &path, &error);
            missing.help.extend(recipe(&path));
            return Err(missing.into());
        }
        let selection = select(&path, self.prefer).map_err(|failure| match failure {
            Failure::Error(message) | Failure::Usage(message) => Diagnostic::error(message),
            Failure::Reported | Failure::ClosedPipe => Diagnostic::error("the program is missing"),
        })?;
        let project = self.project(&selection)?;
        let (mut build, mut refusal) = (Build::new(self.os), None);
        let code = build.load(&project, &mut |name| {
            // One refusal is enough, and the limit on reading must end the reading.
            let file =
                refusal.take().map_or_else(|| self.open(&path.join(name), Reading::Asset), Err);
            file.map_err(|error| refusal.insert(error).headline.clone())
        });
        let code = match (code, refusal) {
            (_, Some(refusal)) => return Err(refusal.into()),
            (Ok(code), _) => code,
            (Err(_), _) => {
                let errors = build.diagnostics.iter().filter(|found| found.is_error());
                return Err(Unavailable {
                    error: Box::new(Diagnostic::error("the program has errors")),
                    details: errors.map(|it| it.render(&build.sources, false) + "\n").collect(),
                });
            }
        };
        let brief = match self.prefer {
            Some(Prefer::Vm) => "compiled Jack that has no .vm file",
            _ => "compiled the Jack, and passed over its .vm files",
        };
        let note = selection.note().map(|it| Note::new(brief, &it, &Sources::default()));
        Ok(Loaded { code, sources: build.sources, notes: note.into_iter().collect() })
    }

    fn read(&mut self, name: &str) -> Result<(String, Vec<u8>), Unavailable> {
        let File { name, bytes } = self.open(&names::find(self.home(), name), Reading::Named)?;
        Ok((name, bytes))
    }

    fn check_output(&mut self, name: &str) -> Result<(), Unavailable> {
        self.outputs.insert(name.to_owned(), self.rules.may_write(self.home(), name)?);
        Ok(())
    }
}

/// How to make `path`, if its source is there.
fn recipe(path: &Path) -> Option<String> {
    let source = match Kind::of(path)? {
        Kind::Hack => path.with_extension("asm"),
        Kind::Asm => files::folder_of(path).to_owned(),
        _ => return None,
    };
    let inputs = select(&source, Some(Prefer::Vm)).ok()?.read;
    let is_source = |input: &PathBuf| source.is_file() || Kind::of(input) == Some(Kind::Vm);
    inputs.iter().any(is_source).then(|| {
        let level = if source.is_file() { "" } else { " -O0" };
        format!(
            "make it with your own tool, or with `hack build{level} {} -o {}`",
            source.display(),
            shown(path)
        )
    })
}
