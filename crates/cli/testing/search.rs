//! Finds the scripts and the unit tests below the PATHs.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use hack_driver::{Prefer, TESTS, is_hidden, shown};
use hack_source::Diagnostic;
use walkdir::{DirEntry, WalkDir};

use super::names::{Real, has_extension};
use super::unit_search;
use super::units::Units;
use crate::failure::{Failure, Result, cause};
use crate::{files, terminal};

pub struct Found {
    pub path: PathBuf,
    pub what: What,
}

pub enum What {
    Script,
    Units(Box<Units>),
    /// What is wrong with a folder, which stands in the report where its scripts should.
    Error(Diagnostic),
}

/// Each script and each program's tests once, those of a folder in order of name. Hidden files and
/// folders are left out.
pub fn search(paths: &[PathBuf], prefer: Option<Prefer>) -> Result<Vec<Found>> {
    let mut all = Vec::new();
    for path in paths {
        match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Err(Failure::named_file(path, &error));
            }
            Err(error) => all.push(unreadable(path, &error)),
            Ok(found) if found.is_dir() => all.extend(search_folder(path, prefer)),
            Ok(_) if is_script(path) => all.push(Found { path: path.clone(), what: What::Script }),
            Ok(_) if let Some(tests) = unit_search::in_file(path, prefer) => all.push(tests),
            Ok(_) => {
                let message = format!(
                    "{} is not a folder or a .tst file, nor a file of unit tests",
                    path.display()
                );
                return Err(Failure::Usage(message));
            }
        }
    }
    let mut all = unit_search::merged(all);
    // One script that is linked into two folders is two tests.
    let mut seen = HashSet::new();
    all.retain(|Found { path, what }| {
        let folder = fs::canonicalize(files::folder_of(path));
        matches!(what, What::Units(_))
            || seen
                .insert(folder.ok().zip(path.file_name()).map_or(path.clone(), |(a, b)| a.join(b)))
    });
    Ok(all)
}

/// Links are followed last, so that a folder with two names goes by its own.
fn search_folder(root: &Path, prefer: Option<Prefer>) -> Vec<Found> {
    let (mut found, mut entered) = (Vec::new(), HashSet::new());
    let mut starts = VecDeque::from([root.to_owned()]);
    while let Some(start) = starts.pop_front() {
        let is_wanted = |entry: &DirEntry| {
            let mut is_first = || Real::of(entry.path()).ok().is_none_or(|it| entered.insert(it));
            match entry.depth() {
                0 => is_first(),
                _ if is_hidden(entry.path()) => false,
                _ => !entry.file_type().is_dir() || is_first(),
            }
        };
        for entry in WalkDir::new(&start).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            let entry = match entry {
                Ok(entry) if entry.depth() == 0 || entry.file_type().is_dir() => {
                    found.extend(unit_search::in_folder(entry.path(), prefer));
                    continue;
                }
                Ok(entry) => entry.into_path(),
                Err(error) => {
                    let path = error.path().unwrap_or(&start).to_owned();
                    let error = error.into_io_error().unwrap_or(ErrorKind::Other.into());
                    found.push(unreadable(&path, &error));
                    continue;
                }
            };
            match fs::metadata(&entry) {
                Ok(it) if it.is_dir() => {
                    starts.extend(Some(entry).filter(|it| !leads_up(it, root)))
                }
                Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                    found.push(unreadable(&entry, &error));
                }
                Ok(it) if it.is_file() && unit_search::is_too_deep(&entry, prefer) => {
                    let name = shown(&entry);
                    terminal::warning(format!(
                        "{name} is not run: unit tests lie directly in `{TESTS}`"
                    ));
                }
                _ if !is_script(&entry) => {}
                Ok(it) if it.is_file() => found.push(Found { path: entry, what: What::Script }),
                _ => terminal::note(format!("{} is left out: it is no plain file", shown(&entry))),
            }
        }
    }
    if found.is_empty() {
        let error = Diagnostic::error(format!("{} has no .tst file or unit test", root.display())).with_help(format!(
            "a unit test is a `function void test...()` in a program's folder `{TESTS}`, which must have no `Main`"
        ));
        found.push(Found { path: root.to_owned(), what: What::Error(error) });
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    found
}

/// Whether a link leads to a folder that holds the link itself, or the PATH that is searched.
fn leads_up(link: &Path, root: &Path) -> bool {
    let Ok(target) = Real::of(link) else { return true };
    [files::folder_of(link), root].iter().any(|it| Real::of(it).is_ok_and(|it| it.is_in(&target)))
}

fn is_script(path: &Path) -> bool {
    has_extension(path, &["tst"])
}

fn unreadable(path: &Path, error: &io::Error) -> Found {
    let error = Diagnostic::error(format!("cannot search {}: {}", path.display(), cause(error)));
    Found { path: path.to_owned(), what: What::Error(error) }
}
