//! The folder behind a program's disk.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use hack_devices::{FileName, Folder, MOST_FILE_BYTES};

use super::folder_of;
use super::staged::temporary;
use crate::failure::{self, Failure, Result};
use crate::{interrupt, terminal};

/// It is made when the first file is stored.
pub struct DiskFolder {
    path: PathBuf,
    /// Whether the user has yet to be told where a folder of our choosing is.
    is_unannounced: bool,
    has_warned: bool,
}

impl DiskFolder {
    /// The folder that the user has named. If it is missing, the one above it must be there.
    pub fn named(path: &Path) -> Result<Self> {
        let nearest = if path.exists() { path } else { folder_of(path) };
        if !fs::metadata(nearest).map_err(|it| Failure::named_file(nearest, &it))?.is_dir() {
            return Err(Failure::Usage(format!("{} is not a folder", nearest.display())));
        }
        Ok(Self { path: path.to_owned(), is_unannounced: false, has_warned: false })
    }

    /// That of a built-in program, in the user's data directory.
    pub fn default_for(program: &str) -> Option<Self> {
        use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
        let path = choose_native_strategy().ok()?.data_dir().join("hack").join(program);
        Some(Self { path, is_unannounced: true, has_warned: false })
    }

    fn path(&mut self) -> &Path {
        if std::mem::take(&mut self.is_unannounced) {
            let path = self.path.display();
            terminal::note(format!("files are kept in {path}; `--disk` names another folder"));
        }
        &self.path
    }
}

/// Neither kind of link counts, since its other end may be anywhere.
pub fn is_plain(found: &Metadata) -> bool {
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(found) > 1 {
        return false;
    }
    found.is_file()
}

/// The new file is complete on the disk before it takes the old one's name. Unlike an output that the
/// user names, it is never written in place, where a kill could tear it.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    let mut new = temporary(path)?;
    if let Ok(old) = fs::symlink_metadata(path) {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    Ok(new.into_temp_path().persist(path)?)
}

impl Folder for DiskFolder {
    fn names(&mut self) -> Vec<FileName> {
        let entries = fs::read_dir(self.path()).into_iter().flatten().flatten();
        let files = entries.filter(|entry| entry.metadata().is_ok_and(|it| is_plain(&it)));
        files.filter_map(|entry| FileName::new(entry.file_name().to_str()?)).collect()
    }

    fn load(&mut self, name: &FileName) -> Option<Vec<u8>> {
        let path = self.path().join(name.as_str());
        fs::symlink_metadata(&path).ok().filter(is_plain)?;
        let mut bytes = Vec::new();
        fs::File::open(path).ok()?.take(MOST_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    fn may_store(&mut self, name: &FileName) -> bool {
        match fs::symlink_metadata(self.path().join(name.as_str())) {
            Ok(old) => is_plain(&old) && !old.permissions().readonly(),
            Err(error) => error.kind() == ErrorKind::NotFound,
        }
    }

    fn store(&mut self, name: &FileName, bytes: &[u8]) -> bool {
        let path = self.path().join(name.as_str());
        let Err(error) = interrupt::held(|| replace(&path, bytes)) else { return true };
        if !std::mem::replace(&mut self.has_warned, true) {
            let (path, cause) = (path.display(), failure::cause(&error));
            terminal::warning(format!("the program could not store {path}: {cause}"));
        }
        false
    }
}
