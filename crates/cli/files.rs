//! Reading files of bounded size, and writing files whole or not at all.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use hack_source::{Diagnostic, FileId, Sources};
use tempfile::NamedTempFile;

use crate::failure::{Failure, Result};
use crate::terminal;

/// Reads at most a byte past the limit on sources, which is enough to have the file refused.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(hack_source::MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads a text file named on the command line, and reports what `parse` finds wrong with it.
pub fn parse<T>(
    path: &Path,
    parse: fn(&Sources, FileId) -> std::result::Result<T, Diagnostic>,
) -> Result<T> {
    let bytes = read(path).map_err(|error| Failure::named_file(path, &error))?;
    let mut sources = Sources::default();
    let file = sources.add_bytes(path.display().to_string(), &bytes);
    file.and_then(|file| parse(&sources, file)).map_err(|error| {
        terminal::report(&[error], &sources);
        Failure::Reported
    })
}

/// Whether `path` is `-`, which stands for stdout.
pub fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

/// The folder that `path` is in.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result {
    write_all([(path, bytes)])
}

/// Writes every file beside its place first, so that a failure leaves the old ones as they were.
pub fn write_all<'a>(files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Result {
    let mut staged = Vec::new();
    for (path, bytes) in files {
        let failed = |error| Failure::io("write", path, &error);
        if is_stdout(path) {
            terminal::print(bytes)?;
        } else if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            // A device or a pipe must not be replaced, and a folder fails here.
            fs::write(path, bytes).map_err(failed)?;
        } else {
            let (mut file, target) = stage(path).map_err(failed)?;
            file.as_file_mut().write_all(bytes).map_err(failed)?;
            staged.push((file.into_temp_path(), target));
        }
    }
    staged.into_iter().try_for_each(|(file, target)| {
        file.persist(&target).map_err(|failed| Failure::io("write", &target, &failed.error))
    })
}

/// Fails now if `path` could not be written later, after a long run.
pub fn check_writable(path: &Path) -> Result {
    let outcome = match fs::metadata(path) {
        _ if is_stdout(path) => Ok(()),
        Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => Ok(()),
        _ => stage(path).map(drop),
    };
    outcome.map_err(|error| Failure::io("write", path, &error))
}

/// A temporary file, and the path that it is to be renamed to: `path`, or what that links to.
fn stage(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    // `File::create_new` gives the permissions of any new file, not those of a private one.
    let file = tempfile::Builder::new()
        .prefix(".hack-")
        .make_in(folder_of(&target), |name| fs::File::create_new(name))?;
    if let Ok(old) = fs::metadata(&target) {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok((file, target))
}
