//! The files that one script asks for.

use std::collections::HashMap;
use std::fs;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use hack_driver::{Build, File, Kind, Os, Prefer, Project, Selection, shown};
use hack_hdl::{ChipId, Library};
use hack_script::{Case, Folder, Loaded, Note, Report, Settings, Unavailable, Verdict};
use hack_source::{Diagnostic, Sources};

use super::grading::{Findings, Program, Work};
use super::names::{self, Real};
use super::rules::{Reading, Rules};
use super::suggestion::suggest_comparison;
use crate::chips::{ChipShelf, Tree};
use crate::failure::{Failure, cannot};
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
    /// In grading, where what the script tests comes from.
    work: Option<Work<'a>>,
    /// Where to seek a chip that is not beside its user.
    tree: Option<&'a Tree>,
    /// On how the chips were chosen.
    notes: Vec<Note>,
}

/// Whose a file is. Outside grading, both lie with the script.
#[derive(Clone, Copy)]
enum Owner {
    Teacher,
    Student,
}

impl<'a> ScriptFolder<'a> {
    pub fn new(script: &'a Path, rules: &'a Rules, os: &'a Os, prefer: Option<Prefer>) -> Self {
        let (bytes_read, outputs, work, tree, notes) = Default::default();
        Self { script, rules, os, prefer, bytes_read, outputs, work, tree, notes }
    }

    pub fn with_chips(self, tree: Option<&'a Tree>) -> Self {
        Self { tree, ..self }
    }

    /// The script then tests a student's `work`, and writes nothing.
    pub fn grading(self, work: Work<'a>) -> Self {
        Self { work: Some(work), ..self }
    }

    /// The report's spans are in `sources`.
    pub fn run(&mut self, sources: &mut Sources, settings: Settings) -> Report {
        let script = self.open(self.script, Reading::Script, Owner::Teacher);
        let report = script.and_then(|script| {
            let file = sources.add_bytes(script.name, &script.bytes)?;
            // Even a fault of ours must not cost a grader the other scripts' verdicts.
            panic::catch_unwind(AssertUnwindSafe(|| {
                hack_script::run(sources, file, self, settings)
            }))
            .map_err(|_| Diagnostic::error("this script has met a fault in `hack` itself"))
        });
        let mut report = report.unwrap_or_else(|error| Verdict::Failed(error.into()).into());
        report.notes.append(&mut self.notes);
        suggest_comparison(self.script, self.work.as_ref().and_then(Work::subject), &mut report);
        report
    }

    /// What the run has found of the student's work.
    pub fn into_findings(self) -> Findings {
        self.work.map(Work::into_findings).unwrap_or_default()
    }

    /// The file that the script's `output-file` of this name has been allowed.
    pub fn take_output(&mut self, name: &str) -> Option<Real> {
        self.outputs.remove(name)
    }

    fn home(&self) -> &'a Path {
        files::folder_of(self.script)
    }

    /// Every file that a script gets comes through here.
    fn open(&mut self, path: &Path, why: Reading, owner: Owner) -> Result<File, Diagnostic> {
        let (real, name) = match (&self.work, owner) {
            (Some(work), Owner::Student) => (work.may_read(path)?, Case::printable(&shown(path))),
            _ => (self.rules.may_read(self.home(), path, why)?, shown(path)),
        };
        // A link to an open pipe has no real path to show what it is.
        let bytes = files::check_plain(path).and_then(|()| files::read_plain(real.path()));
        let bytes = bytes.map_err(|error| cannot("read", Path::new(&name), &error))?;
        self.bytes_read += bytes.len();
        if self.bytes_read > MOST_READ_BYTES {
            let most = MOST_READ_BYTES >> 20;
            return Err(Diagnostic::error(format!("a script may read at most {most} MiB in all")));
        }
        Ok(File { name, bytes })
    }

    /// Builds `selection`, whose assets are in `folder`, with the teacher's `driver` if it has one.
    fn build(
        &mut self,
        folder: &Path,
        selection: &Selection,
        owner: Owner,
        driver: Option<&Path>,
    ) -> Result<Loaded, Unavailable> {
        let paths = selection.read.iter().map(|path| (path.as_path(), owner));
        let paths = paths.chain(driver.map(|path| (path, Owner::Teacher)));
        let files = paths.map(|(path, owner)| self.open(path, Reading::Named, owner));
        let files = files.collect::<Result<Vec<File>, _>>()?;
        if files.iter().map(|file| file.bytes.len()).sum::<usize>() > MOST_PROGRAM_BYTES {
            let most = MOST_PROGRAM_BYTES >> 20;
            let error = format!("a script may load a program of at most {most} MiB");
            return Err(Diagnostic::error(error).into());
        }
        let (mut build, mut refusal) = (Build::new(self.os), None);
        let code = build.load(&Project { files, level: None }, &mut |name| {
            // One refusal is enough, and the limit on reading must end the reading.
            let open = || self.open(&folder.join(name), Reading::Asset, owner);
            let file = refusal.take().map_or_else(open, Err);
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
}

impl Folder for ScriptFolder<'_> {
    fn load(&mut self, name: &str) -> Result<Loaded, Unavailable> {
        let Some(work) = &mut self.work else { return self.load_fixture(name) };
        match work.program(name, self.prefer)? {
            Program::Fixture => self.load_fixture(name),
            Program::Submitted { folder, selection, driver } => {
                self.build(&folder, &selection, Owner::Student, driver.as_deref())
            }
            Program::StandIn => {
                let files = vec![File { name: "blank.asm".into(), bytes: b"@0".into() }];
                let mut build = Build::new(self.os);
                let code = build.load(&Project { files, level: None }, &mut |_| Err(String::new()));
                let code = code.map_err(|_| Diagnostic::error("the program is missing"))?;
                Ok(Loaded { code, sources: build.sources, notes: Vec::new() })
            }
        }
    }

    /// Builds a program that lies with the script, whatever a student has of that name.
    fn load_fixture(&mut self, name: &str) -> Result<Loaded, Unavailable> {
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
        self.build(&path, &selection, Owner::Teacher, None)
    }

    fn load_chip(
        &mut self,
        name: &str,
        looked_into: &[&str],
        library: &mut Library,
    ) -> Result<Option<ChipId>, Diagnostic> {
        let (tree, chip) = (self.tree, Path::new(name).file_stem().unwrap_or_default());
        let path = match &mut self.work {
            // There is nothing to learn from running the script on the built-in chip.
            Some(work) => work
                .find(name)?
                .ok_or_else(|| Diagnostic::error(format!("the student has no {name}")))?
                .to_owned(),
            None => {
                let local = Some(names::find(self.home(), name))
                    .filter(|it| fs::symlink_metadata(it).is_ok());
                let Some(path) =
                    local.or_else(|| tree?.listing.find(chip.to_str()?).map(Path::to_owned))
                else {
                    return Ok(None);
                };
                path
            }
        };
        let mut read = |path: &Path| Ok(self.open(path, Reading::Named, Owner::Student)?.bytes);
        let mut shelf = ChipShelf::new(tree, looked_into, &mut read);
        let (loaded, notes) = (shelf.load(&path, library), shelf.notes);
        self.notes.extend(notes.iter().map(|it| Note::new(&it.headline, it, &Sources::default())));
        loaded.map(Some)
    }

    fn read(&mut self, name: &str) -> Result<(String, Vec<u8>), Unavailable> {
        let path = names::find(self.home(), name);
        let File { name, bytes } = self.open(&path, Reading::Named, Owner::Teacher)?;
        Ok((name, bytes))
    }

    fn check_output(&mut self, name: &str) -> Result<(), Unavailable> {
        if self.work.is_none() {
            self.outputs.insert(name.to_owned(), self.rules.may_write(self.home(), name)?);
        }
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
