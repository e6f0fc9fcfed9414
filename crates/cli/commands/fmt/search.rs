//! Finds the Jack files below the PATHs.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use hack_driver::{Kind, is_hidden};
use walkdir::{DirEntry, WalkDir};

use crate::failure::{Failure, Result};
use crate::files::Identity;

/// Each file once, by its first name, or what stands in its way. A wrong PATH fails the whole call.
pub fn jack_files(paths: &[PathBuf]) -> Result<Vec<Result<PathBuf>>> {
    let mut all = Vec::new();
    for path in paths {
        match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Err(Failure::named_file(path, &error));
            }
            Err(error) => all.push(Err(Failure::io("read", path, &error))),
            Ok(found) if found.is_dir() => all.extend(in_folder(path)),
            Ok(_) if is_jack(path) => all.push(plain_file(path.clone())),
            Ok(_) => {
                let message = format!("{} is not a folder or a .jack file", path.display());
                return Err(Failure::Usage(message));
            }
        }
    }
    let mut seen = HashSet::new();
    all.retain(|found| {
        found.as_deref().ok().and_then(Identity::of).is_none_or(|it| seen.insert(it))
    });
    Ok(all)
}

/// Hidden names are left out, and so are links to folders, which may lead to other people's code.
fn in_folder(root: &Path) -> Vec<Result<PathBuf>> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.path());
    let entries = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_shown);
    let mut found: Vec<_> = entries
        .filter_map(|entry| match entry.map(DirEntry::into_path) {
            Ok(path) => (is_jack(&path) && !path.is_dir()).then(|| plain_file(path)),
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                let error = error.into_io_error().unwrap_or(ErrorKind::Other.into());
                Some(Err(Failure::io("search", &path, &error)))
            }
        })
        .collect();
    if found.is_empty() {
        found.push(Err(Failure::Error(format!("{} has no .jack file", root.display()))));
    }
    found
}

/// Opening a pipe or a device may block, or never come to an end.
fn plain_file(path: PathBuf) -> Result<PathBuf> {
    match fs::metadata(&path) {
        Ok(found) if found.is_file() => Ok(path),
        Ok(_) => Err(Failure::Error(format!("{} is no plain file", path.display()))),
        Err(error) => Err(Failure::io("read", &path, &error)),
    }
}

fn is_jack(path: &Path) -> bool {
    Kind::of(path) == Some(Kind::Jack)
}
