//! The files that one student has handed in. Nothing about them is trusted.

use std::cmp::Reverse;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use hack_driver::{Kind, is_hidden, shown};
use hack_hdl::is_chip_file;
use hack_script::Case;
use hack_source::Diagnostic;
use walkdir::{DirEntry, WalkDir};

use super::place::Place;
use crate::failure::{cannot, cause};
use crate::files;
use crate::testing::names::{Real, has_extension};

/// These bound the time and the memory that a student's folder takes.
const MOST_ENTRIES: usize = 100_000;
const MOST_WORK_FILES: usize = 10_000;
const MOST_DEPTH: usize = 32;
const MOST_GAPS: usize = 3;

const ARCHIVES: &[&str] = &["zip", "7z", "rar", "tar", "gz", "tgz"];

pub struct Submission<'a> {
    root: &'a Path,
    real: Real,
    /// It may lie within the student's folder.
    teacher: &'a Real,
    /// Those that [`is_work`] admits, in order.
    files: Vec<PathBuf>,
    /// The first few places that were not searched, where a missing file may be.
    pub gaps: Vec<String>,
}

impl<'a> Submission<'a> {
    /// The error says why it cannot be graded.
    pub fn of(root: &'a Path, teacher: &'a Real) -> Result<Self, String> {
        let unreadable = |error| format!("it cannot be read: {}", cause(&error));
        match fs::symlink_metadata(root).map_err(unreadable)? {
            it if it.is_symlink() => return Err("it is a link, not a folder".into()),
            it if it.is_dir() => drop(fs::read_dir(root).map_err(unreadable)?),
            _ if has_extension(root, ARCHIVES) => return Err("it is an archive; unpack it".into()),
            _ => return Err("it is a file, not a folder".into()),
        }
        let real = Real::of(root).map_err(unreadable)?;
        let mut submission = Self { root, real, teacher, files: Vec::new(), gaps: Vec::new() };
        submission.list()?;
        submission.files.sort();
        Ok(submission)
    }

    fn list(&mut self) -> Result<(), String> {
        // With every level open at once, the walk holds no folder's entries in memory.
        let walk = WalkDir::new(self.root).min_depth(1).max_depth(MOST_DEPTH);
        let mut walk = walk.max_open(MOST_DEPTH + 1).into_iter();
        for _ in 0..=MOST_ENTRIES {
            match walk.next() {
                None => return Ok(()),
                Some(Ok(entry)) if !self.is_left_out(&entry) => self.add(entry),
                Some(Ok(entry)) if entry.file_type().is_dir() => walk.skip_current_dir(),
                Some(Ok(_)) => {}
                Some(Err(error)) => {
                    let path = error.path().unwrap_or(self.root).to_owned();
                    let error = error.into_io_error().unwrap_or(ErrorKind::Other.into());
                    self.add_gap(&path, &format!("cannot be searched: {}", cause(&error)));
                }
            }
            if self.files.len() > MOST_WORK_FILES {
                return Err(format!("it holds more than {MOST_WORK_FILES} chips and programs"));
            }
        }
        Err(format!("it holds more than {MOST_ENTRIES} files and folders"))
    }

    fn is_left_out(&self, entry: &DirEntry) -> bool {
        is_hidden(entry.path())
            || self.real.path().join(self.inner(entry.path())) == self.teacher.path()
    }

    fn add(&mut self, entry: DirEntry) {
        let path = entry.path();
        if entry.file_type().is_dir() {
            if entry.depth() == MOST_DEPTH {
                self.add_gap(path, "lies too deep to be searched");
            }
        } else if is_work(path) {
            self.files.push(entry.into_path());
        } else if entry.file_type().is_symlink() {
            self.add_gap(path, "is a link, and was not followed");
        } else if has_extension(path, ARCHIVES) {
            self.add_gap(path, "is an archive, and was not unpacked");
        }
    }

    /// Keeps the first in order of name, whatever order the system lists them in.
    fn add_gap(&mut self, path: &Path, why: &str) {
        self.gaps.push(format!("{} {why}", Case::printable(&shown(self.inner(path)))));
        self.gaps.sort();
        self.gaps.truncate(MOST_GAPS);
    }

    fn inner<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(self.root).unwrap_or(path)
    }

    /// The files called `name` whose folders are most like `place`, each with how far down the
    /// ranking it is: nearer the top first, and then spelled in the same case.
    pub fn candidates(&self, name: &str, place: &Place) -> Vec<(impl Ord + use<>, &Path)> {
        let named = self.files.iter().filter(|it| is_called(it, name));
        let mut ranked: Vec<_> = named
            .filter_map(|file| {
                let own = Place::of(self.inner(file).parent()?);
                let rank = (own.depth(), !file.ends_with(name));
                Some((Reverse(place.likeness(&own)?), rank, file.as_path()))
            })
            .collect();
        ranked.sort();
        let best = ranked.first().map(|it| it.0);
        ranked.into_iter().filter(|it| Some(it.0) == best).map(|it| (it.1, it.2)).collect()
    }

    /// The files in the same folder as `file`, itself among them.
    pub fn beside(&self, file: &Path) -> impl Iterator<Item = &Path> {
        let is_beside = move |it: &&Path| files::folder_of(it) == files::folder_of(file);
        self.files.iter().map(PathBuf::as_path).filter(is_beside)
    }

    /// Where `path` leads, if that is to a file of this student's.
    pub fn may_read(&self, path: &Path) -> Result<Real, Diagnostic> {
        let name = Case::printable(&shown(path));
        let real = Real::of(path).map_err(|error| cannot("read", Path::new(&name), &error))?;
        if real.is_in(&self.real) && !real.is_in(self.teacher) {
            return Ok(real);
        }
        Err(Diagnostic::error(format!("{name} leads outside the student's own files")))
    }
}

/// Whether a script could test such a file.
pub fn is_work(path: &Path) -> bool {
    Kind::of(path).is_some() || is_chip_file(path)
}

fn is_called(file: &Path, name: &str) -> bool {
    file.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name))
}
