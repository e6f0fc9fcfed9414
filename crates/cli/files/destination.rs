//! Where the name of an output leads.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

use super::{Identity, folder_of, is_stdout};

/// The most links that Linux follows in one path.
pub const MOST_LINKS: usize = 40;

pub enum Destination {
    /// A plain file or the place for one, with links followed.
    File(PathBuf),
    Stream(Stream),
}

/// What can only be added to.
pub enum Stream {
    Stdout,
    Stderr,
    /// A device, a pipe, or a file that the caller has opened, such as `/dev/fd/3`.
    Other,
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Self> {
        if is_stdout(path) {
            return Ok(Self::Stream(Stream::Stdout));
        }
        let found = fs::metadata(path);
        if found.as_ref().is_ok_and(fs::Metadata::is_dir) || names_a_folder(path) {
            return Err(ErrorKind::IsADirectory.into());
        }
        let target = follow_links(path);
        let identity = Identity::of(path);
        let is_open_as = |number: &str| {
            is_descriptor(&target) && target.ends_with(number)
                || identity.is_some()
                    && identity == Identity::of(&Path::new("/dev/fd").join(number))
        };
        Ok(match found {
            _ if is_open_as("1") => Self::Stream(Stream::Stdout),
            _ if is_open_as("2") => Self::Stream(Stream::Stderr),
            Ok(found) if found.is_file() && !is_descriptor(&target) => Self::File(target),
            Ok(_) => Self::Stream(Stream::Other),
            Err(error) if error.kind() == ErrorKind::NotFound => Self::File(target),
            // Windows has no metadata for a device such as `NUL`, but opens it.
            Err(_) => open_stream(path).map(|_| Self::Stream(Stream::Other))?,
        })
    }
}

/// Whether writing to `path` replaces what is there, and does not add to it.
pub fn is_plain_file(path: &Path) -> bool {
    matches!(Destination::of(path), Ok(Destination::File(_)))
}

pub fn open_stream(path: &Path) -> io::Result<fs::File> {
    fs::OpenOptions::new().append(true).open(path)
}

pub fn names_a_folder(path: &Path) -> bool {
    path.to_string_lossy().ends_with(path::is_separator)
}

/// The end of a chain of links, which need not exist. It stops at an open descriptor, whose link
/// names a file that is the caller's to replace.
fn follow_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| {
        let target = fs::read_link(link).ok().filter(|_| !is_descriptor(link))?;
        Some(folder_of(link).join(target))
    };
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

fn is_descriptor(path: &Path) -> bool {
    let folder = fs::canonicalize(folder_of(path));
    cfg!(unix) && folder.is_ok_and(|it| fs::canonicalize("/dev/fd").is_ok_and(|own| own == it))
}
