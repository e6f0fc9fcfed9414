//! Which of the files that a script loads are the student's: those that it tests, and no others.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hack_driver::{Kind, Prefer, Selection, shown};
use hack_platform::os;
use hack_script::{Case, Note};
use hack_source::{Diagnostic, Sources, words};

use super::assignment::Task;
use super::marks::Mark;
use super::submission::{Submission, is_work};
use crate::files;
use crate::target::select;
use crate::testing::folder::MOST_PROGRAM_BYTES;
use crate::testing::names::{self, Real};

/// One student's answer to one script.
pub struct Work<'a> {
    task: &'a Task,
    /// There is none while the script is tried out.
    submission: Option<&'a Submission<'a>>,
    /// The student's file that is being tested.
    subject: Option<&'a Path>,
    findings: Findings,
}

#[derive(Default)]
pub struct Findings {
    /// Whether the script has asked for a file of the student's.
    pub is_wanted: bool,
    /// Why there was none to test, as a mark and in words.
    pub lack: Option<(Mark, String)>,
    pub notes: Vec<Note>,
}

/// What a `load` gets.
pub enum Program {
    /// The teacher's own.
    Fixture,
    /// The student's files in `folder`, perhaps with the teacher's class that calls them.
    Submitted { folder: PathBuf, selection: Selection, driver: Option<PathBuf> },
    /// Any machine code, which lets a try-out see how the script goes on.
    StandIn,
}

impl<'a> Work<'a> {
    pub fn new(task: &'a Task, submission: Option<&'a Submission<'a>>) -> Self {
        Self { task, submission, subject: None, findings: Findings::default() }
    }

    pub fn subject(&self) -> Option<&'a Path> {
        self.subject
    }

    pub fn into_findings(self) -> Findings {
        self.findings
    }

    pub fn may_read(&self, path: &Path) -> Result<Real, Diagnostic> {
        self.submission.ok_or_else(|| Diagnostic::error("there is no student"))?.may_read(path)
    }

    /// The student's file called `name`, which is under test from now on.
    pub fn find(&mut self, name: &str) -> Result<Option<&'a Path>, Diagnostic> {
        let name = &*Path::new(name).file_name().unwrap_or_default().to_string_lossy();
        self.subject = None;
        self.findings.is_wanted = true;
        let found = self.submission.map(|it| it.candidates(name, &self.task.place));
        let called = |file| Case::printable(&shown(file));
        match found.as_deref().unwrap_or_default() {
            [] => {
                let lack = (Mark::Missing, format!("missing: there is no {name}"));
                self.findings.lack.get_or_insert(lack);
            }
            [(rank, one), (next, other), ..] if rank == next => {
                let (one, other) = (called(one), called(other));
                let why = format!("ambiguous: {one} and {other} fit alike; keep only one");
                self.findings.lack = Some((Mark::Ambiguous, why.clone()));
                return Err(Diagnostic::error(why));
            }
            [(_, file), others @ ..] => {
                self.subject = Some(file);
                if let Some((_, other)) = others.first() {
                    let brief = format!("took {}, not {}", called(file), called(other));
                    let note = Note::new(&brief, &Diagnostic::note(&brief), &Sources::default());
                    self.findings.notes.push(note);
                }
            }
        }
        Ok(self.subject)
    }

    /// What `load name` means for this student.
    pub fn program(&mut self, name: &str, prefer: Option<Prefer>) -> Result<Program, Diagnostic> {
        self.subject = None;
        let teachers = names::find(files::folder_of(&self.task.script), name);
        if is_only_vm_code(&teachers) {
            return Ok(Program::Fixture);
        }
        if self.submission.is_none() && matches!(Kind::of(name), Some(Kind::Asm | Kind::Hack)) {
            self.findings.is_wanted = true;
            return Ok(Program::StandIn);
        }
        let extension = if prefer == Some(Prefer::Vm) { "vm" } else { "jack" };
        let main = os::class_of(os::MAIN);
        let driver = names::find(&teachers, &format!("{main}.jack"));
        let class = class_under_test(&self.task.script).filter(|_| driver.is_file());
        let wanted = match is_work(Path::new(name)) {
            true => name.to_owned(),
            false => format!("{}.{extension}", class.unwrap_or(main)),
        };
        let (Some(file), Some(submission)) = (self.find(&wanted)?, self.submission) else {
            return Err(Diagnostic::error(format!("the student has no {wanted}")));
        };
        let folder = files::folder_of(file);
        let selection = match class {
            Some(_) => Ok(with_helpers(file, submission)),
            None if wanted == name => Selection::of_file(file, prefer),
            None => {
                let files = submission.beside(file).map(Path::to_owned).collect();
                Selection::of_folder(folder, files, prefer)
            }
        };
        let selection = selection.map_err(|why| Diagnostic::error(why.to_string()))?;
        Ok(Program::Submitted { folder: folder.into(), selection, driver: class.map(|_| driver) })
    }
}

/// VM code that the teacher has without its Jack is a translator's input, and no student's work.
fn is_only_vm_code(path: &Path) -> bool {
    let read = select(path, None).unwrap_or_default().read;
    let is_written =
        |it: &PathBuf| Kind::of(it) == Some(Kind::Vm) && !it.with_extension("jack").exists();
    path.exists() && !read.is_empty() && read.iter().all(is_written)
}

/// `List` for `ListTest.tst`, and an OS class for any script whose name starts with it.
fn class_under_test(script: &Path) -> Option<&str> {
    let stem = script.file_stem()?.to_str()?;
    let class = hack_script::os_class_tested_by(stem).or_else(|| stem.strip_suffix("Test"))?;
    (!class.is_empty() && class != os::class_of(os::MAIN)).then_some(class)
}

/// A class with those beside it that it names. The student's other OS classes stay out, so that
/// an unfinished one costs only its own test.
fn with_helpers(class: &Path, submission: &Submission<'_>) -> Selection {
    let is_helper = |name: &str| name != os::class_of(os::MAIN) && !os::CLASSES.contains(&name);
    let others =
        submission.beside(class).filter(|it| *it != class && Kind::of(it) == Kind::of(class));
    let others = others.filter_map(|file| Some((file.file_stem()?.to_str()?, file)));
    let mut others: BTreeMap<&str, &Path> = others.filter(|(name, _)| is_helper(name)).collect();
    let (mut taken, mut next, mut bytes_read) = (vec![class], 0, 0);
    while let Some(file) = taken.get(next).filter(|_| bytes_read <= MOST_PROGRAM_BYTES) {
        // The build says what is wrong with a file that cannot be read.
        let bytes = submission.may_read(file).ok().and_then(|it| files::read_plain(it.path()).ok());
        let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
        taken.extend(words(&text).filter_map(|word| others.remove(word)));
        (next, bytes_read) = (next + 1, bytes_read + text.len());
    }
    taken.into_iter().map(Path::to_owned).collect()
}
