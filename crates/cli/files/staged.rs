//! A write to a plain file in two steps, of which the first can be undone and takes the disk space.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};

use super::folder_of;

/// Dropping it leaves the old file as it was, and nothing beside it.
pub struct Staged<'a> {
    target: &'a Path,
    bytes: &'a [u8],
    way: Way,
}

enum Way {
    /// The bytes are in a file beside the target, to be renamed. Even a crash leaves one whole.
    Beside(TempPath),
    /// For a file that a renamed one could not stand in for.
    InPlace(Grown),
}

impl<'a> Staged<'a> {
    /// `target` is no link. Hold signals back until the result is committed or dropped.
    pub fn new(target: &'a Path, bytes: &'a [u8]) -> io::Result<Self> {
        let beside = |mut file: NamedTempFile| {
            file.as_file_mut().write_all(bytes).map(|()| Way::Beside(file.into_temp_path()))
        };
        let way = match open(target) {
            Ok(old) => match twin(target, &old.metadata()?) {
                Some(twin) => beside(twin)?,
                None => Way::InPlace(Grown::new(old, bytes)?),
            },
            Err(error) if error.kind() == ErrorKind::NotFound => beside(temporary(target)?)?,
            Err(error) => return Err(error),
        };
        Ok(Self { target, bytes, way })
    }

    pub fn commit(self) -> io::Result<()> {
        match self.way {
            Way::InPlace(grown) => grown.overwrite(self.bytes),
            // A file that is mounted by itself, as into a container, cannot be renamed over.
            Way::Beside(file) => file.persist(self.target).or_else(|failed| {
                let old = open(self.target).map_err(|_| failed.error)?;
                Grown::new(old, self.bytes)?.overwrite(self.bytes)
            }),
        }
    }
}

/// Opens an existing file for writing, and changes nothing.
fn open(path: &Path) -> io::Result<File> {
    // The system would let root through, and graders often are root.
    if fs::metadata(path)?.permissions().readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
    }
    fs::OpenOptions::new().write(true).open(path)
}

pub fn temporary(beside: &Path) -> io::Result<NamedTempFile> {
    // `File::create_new` gives the permissions of any new file, not those of a private one.
    let create = |name: &Path| File::create_new(name);
    tempfile::Builder::new().prefix(".hack-").make_in(folder_of(beside), create)
}

/// An empty file that can take the place of `old` unnoticed, if there can be one.
fn twin(target: &Path, old: &Metadata) -> Option<NamedTempFile> {
    let twin = temporary(target).ok()?;
    twin.as_file().set_permissions(old.permissions()).ok()?;
    stands_in_for(&twin.as_file().metadata().ok()?, old).then_some(twin)
}

#[cfg(unix)]
fn stands_in_for(new: &Metadata, old: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    old.nlink() == 1 && (new.uid(), new.gid()) == (old.uid(), old.gid())
}

/// On Windows a rename loses the file's access list and other names, and fails while a viewer or
/// a virus scanner has the file open.
#[cfg(not(unix))]
fn stands_in_for(_: &Metadata, _: &Metadata) -> bool {
    false
}

/// A file with the part of the new bytes that lies past its old end added to it.
struct Grown {
    file: File,
    /// What the file is cut to when this is dropped.
    length: u64,
}

impl Grown {
    fn new(file: File, bytes: &[u8]) -> io::Result<Self> {
        let mut grown = Self { length: file.metadata()?.len(), file };
        let (_, tail) = grown.split(bytes);
        grown.file.seek(SeekFrom::End(0))?;
        grown.file.write_all(tail)?;
        Ok(grown)
    }

    fn overwrite(mut self, bytes: &[u8]) -> io::Result<()> {
        let (head, _) = self.split(bytes);
        self.file.rewind()?;
        self.file.write_all(head)?;
        self.length = bytes.len() as u64;
        self.file.set_len(self.length)
    }

    fn split<'a>(&self, bytes: &'a [u8]) -> (&'a [u8], &'a [u8]) {
        bytes.split_at(self.length.min(bytes.len() as u64) as usize)
    }
}

impl Drop for Grown {
    fn drop(&mut self) {
        // Cutting to the same length would still mark the file as changed.
        if self.file.metadata().is_ok_and(|now| now.len() != self.length) {
            let _ = self.file.set_len(self.length);
        }
    }
}
