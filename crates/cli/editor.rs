//! The files and the stream that the language server is given.

use std::path::{Path, PathBuf};
use std::{fs, io};

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

use crate::failure::cause;
use crate::{files, frames};

pub struct Editor {
    library: Option<PathBuf>,
}

impl Editor {
    pub fn new() -> Self {
        let library =
            choose_native_strategy().ok().map(|it| it.cache_dir().join("hack").join("classes"));
        Self { library }
    }
}

impl hack_lsp::Host for Editor {
    fn send(&self, message: &str) {
        frames::send(message);
    }

    fn files_in(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = files::entries(folder).ok().flatten().unwrap_or_default();
        entries.into_iter().filter(|path| path.is_file()).collect()
    }

    fn read(&self, file: &Path) -> Result<Vec<u8>, String> {
        // A pipe would hold the server up for good.
        match fs::metadata(file) {
            Ok(found) if !found.is_file() && !found.is_dir() => {
                Err("it is no plain file".to_owned())
            }
            _ => files::read(file).map_err(|error| cause(&error)),
        }
    }

    fn library(&self) -> Option<&Path> {
        self.library.as_deref()
    }

    fn store(&self, file: &Path, text: &str) -> io::Result<()> {
        if self.read(file).is_ok_and(|bytes| bytes == text.as_bytes()) {
            return Ok(());
        }
        let folder = files::folder_of(file);
        fs::create_dir_all(folder)?;
        let copy = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&copy, text)?;
        let mut permissions = copy.persist(file)?.metadata()?.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(file, permissions)
    }
}
