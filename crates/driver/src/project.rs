//! A program's files, and what their names mean.

use std::path::Path;

use crate::{File, MANIFEST};

/// What a file holds, by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Jack,
    Vm,
    Asm,
    Hack,
    Manifest,
}

impl Kind {
    /// The extension may be in either case.
    pub fn of(path: impl AsRef<Path>) -> Option<Kind> {
        let path = path.as_ref();
        if path.file_name()?.eq_ignore_ascii_case(MANIFEST) {
            return Some(Kind::Manifest);
        }
        let extension = path.extension()?;
        let kinds =
            [("jack", Kind::Jack), ("vm", Kind::Vm), ("asm", Kind::Asm), ("hack", Kind::Hack)];
        kinds
            .into_iter()
            .find(|(name, _)| extension.eq_ignore_ascii_case(name))
            .map(|(_, kind)| kind)
    }
}

/// The files of one program.
#[derive(Clone, Debug, Default)]
pub struct Project {
    /// `.jack` and `.vm` files and perhaps a manifest; or one `.asm` or `.hack` file.
    pub files: Vec<File>,
    /// A level to take the place of those that the manifest declares.
    pub level: Option<File>,
}

impl Project {
    /// A project of texts, each with its file name.
    pub fn of_texts<'a>(texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let file = |(name, text): (&str, &str)| File { name: name.into(), bytes: text.into() };
        Self { files: texts.into_iter().map(file).collect(), level: None }
    }

    pub fn files_of(&self, kind: Kind) -> impl Iterator<Item = &File> {
        self.files.iter().filter(move |file| Kind::of(&file.name) == Some(kind))
    }
}

/// The class that the file of this name holds.
pub(crate) fn class_name(file_name: &str) -> &str {
    Path::new(file_name).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}
