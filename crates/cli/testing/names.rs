//! Where a name in a script leads, and what it says of its file.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::files::{self, MOST_LINKS};

/// `name` in `folder`. A script written where file names have no case finds its files here too.
pub fn find(folder: &Path, name: &str) -> PathBuf {
    let path = if name == "." { folder.to_owned() } else { folder.join(name) };
    if path.exists() {
        return path;
    }
    let is_alike = |other: &PathBuf| {
        path.file_name().zip(other.file_name()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    siblings(&path).filter(is_alike).min().unwrap_or(path)
}

/// All that is in the folder of `path`.
pub fn siblings(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(files::folder_of(path)).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// An absolute path with every link followed. Its last parts need not exist.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Real(PathBuf);

impl Real {
    pub fn of(path: &Path) -> io::Result<Self> {
        let (mut known, mut missing) = (path.to_owned(), Vec::new());
        let mut links = 0..MOST_LINKS;
        loop {
            // A link is not seen as one if its name ends in `/` or `/.`.
            known = known.components().collect();
            let error = match fs::canonicalize(&known) {
                Ok(mut real) => {
                    real.extend(missing.iter().rev());
                    return Ok(Self(real));
                }
                Err(error) => error,
            };
            let folder = files::folder_of(&known).to_owned();
            known = match (fs::read_link(&known), known.file_name()) {
                _ if error.kind() != ErrorKind::NotFound => return Err(error),
                (Ok(target), _) if links.next().is_some() => folder.join(target),
                (Err(_), Some(name)) => {
                    missing.push(name.to_owned());
                    folder
                }
                _ => return Err(error),
            };
        }
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn is_in(&self, folder: &Real) -> bool {
        self.0.starts_with(&folder.0)
    }

    /// The same for all spellings that some file system takes for one name.
    pub fn folded(&self) -> PathBuf {
        self.0.with_file_name(folded_name(&self.0))
    }

    /// Whether the name ends in one of `extensions`, however it is spelled.
    pub fn is_one_of(&self, extensions: &[&str]) -> bool {
        has_extension(Path::new(&folded_name(&self.0)), extensions)
    }
}

/// Windows ignores case, dots and spaces at the end, and takes `name:stream` for a part of `name`.
pub fn folded_name(path: &Path) -> String {
    let name = path.file_name().map(OsStr::to_string_lossy).unwrap_or_default();
    // By way of capitals, so that such letters as the long s meet their plain forms.
    let stem = name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']);
    stem.to_uppercase().to_lowercase()
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|it| extensions.iter().any(|one| it.eq_ignore_ascii_case(one)))
}
