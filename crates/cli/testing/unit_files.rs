//! The files of one program's unit tests. Like a script, they are a stranger's.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use hack_devices::FileName;
use hack_driver::{Build, Failed, File, Project, shown};
use hack_source::Diagnostic;
use hack_vm::Program;

use super::folder::{MOST_PROGRAM_BYTES, MOST_READ_BYTES};
use super::names::Real;
use super::rules::{Reading, Rules};
use crate::failure::{cannot, cause};
use crate::files;
use crate::tested::TestedProgram;

pub struct UnitFiles<'a> {
    program: &'a TestedProgram,
    rules: &'a Rules,
}

impl<'a> UnitFiles<'a> {
    pub fn new(program: &'a TestedProgram, rules: &'a Rules) -> Self {
        Self { program, rules }
    }

    /// Leaves the messages in `build`.
    pub fn build(&self, build: &mut Build<'_>) -> Result<Program, Failed> {
        let mut room = MOST_PROGRAM_BYTES;
        let paths = self.program.selection.read.iter();
        let files = paths.map(|path| self.read(path, Reading::Named, &mut room));
        let files = files.collect::<Result<_, _>>().map_err(|error| {
            build.diagnostics.push(error);
            Failed
        })?;
        let mut room = MOST_READ_BYTES;
        build.program(&Project { files, level: None }, &mut |name| {
            let file = self.read(&self.program.folder.join(name), Reading::Asset, &mut room);
            file.map_err(|error| error.headline)
        })
    }

    /// `room` is the bytes that may yet be read.
    fn read(&self, path: &Path, why: Reading, room: &mut usize) -> Result<File, Diagnostic> {
        let too_large = || Diagnostic::error("the program is too large to be tested");
        if *room == 0 {
            return Err(too_large());
        }
        files::check_plain(path).map_err(|error| cannot("read", path, &error))?;
        let real = self.rules.may_read(&self.program.folder, path, why).map_err(|_| {
            Diagnostic::error(format!(
                "{} leads outside the program's folder; `--trust` lifts this rule",
                shown(path)
            ))
        })?;
        let bytes = files::read_plain(real.path()).map_err(|error| cannot("read", path, &error))?;
        *room = room.saturating_sub(bytes.len());
        if *room == 0 { Err(too_large()) } else { Ok(File { name: shown(path), bytes }) }
    }

    pub fn read_picture(&self, name: &FileName) -> Result<Option<Vec<u8>>, String> {
        let path = self.program.tests.join(name.as_str());
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_file() => files::read(&path).map(Some).map_err(|it| cause(&it)),
            Ok(_) => Err("it is a link, or no plain file".into()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(cause(&error)),
        }
    }

    pub fn write_picture(&self, name: &FileName, png: &[u8]) -> Result<(), String> {
        let path = self.program.tests.join(name.as_str());
        let refuse = |why| Err(format!("`--bless` will not replace {}: {why}", shown(&path)));
        if fs::symlink_metadata(&path).is_ok_and(|old| !files::is_plain(&old)) {
            return refuse("it is a link, or has one");
        }
        if Real::of(&path).is_ok_and(|real| self.rules.is_input(&real)) {
            return refuse("it is an input of the tests");
        }
        files::write(&path, png).map_err(|failure| failure.message().unwrap_or_default().into())
    }
}
