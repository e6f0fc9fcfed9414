//! Reading files of bounded size, and writing files whole or not at all.

mod destination;
mod disk;
mod identity;
mod output;
mod staged;

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use hack_source::{Diagnostic, FileId, Sources};

use crate::failure::{Failure, Result};
use crate::terminal;

pub use destination::{MOST_LINKS, is_plain_file, names_a_folder};
pub use disk::{DiskFolder, is_plain};
pub use identity::Identity;
pub use output::{check_outputs, check_writable, write, write_all};

/// The name of an output that stands for stdout.
pub const STDOUT: &str = "-";

/// Reads at most a byte past the limit on sources, which is enough to have the file refused.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(hack_source::MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Opening a pipe or a device may block, or never come to an end.
pub fn check_plain(path: &Path) -> io::Result<()> {
    if fs::metadata(path)?.is_file() {
        return Ok(());
    }
    Err(io::Error::other("it is not a plain file"))
}

pub fn read_plain(path: &Path) -> io::Result<Vec<u8>> {
    check_plain(path).and_then(|()| read(path))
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

/// The paths in a folder named on the command line, or `None` if it is a file.
pub fn entries(path: &Path) -> Result<Option<Vec<PathBuf>>> {
    let list = || fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>();
    let listed = fs::metadata(path).and_then(|it| it.is_dir().then(list).transpose());
    listed.map_err(|error| Failure::named_file(path, &error))
}

pub fn is_stdout(path: &Path) -> bool {
    path == Path::new(STDOUT)
}

/// The folder that `path` is in.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
