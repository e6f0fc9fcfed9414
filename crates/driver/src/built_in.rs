//! The programs that the binary carries, so that they play with no checkout.

use include_dir::{Dir, include_dir};

use crate::{File, Kind, Project};

static PROGRAMS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/$JACK_ROOT/jack-src");

/// A program of ours. It halts only when its user quits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuiltIn {
    /// Its folder in `jack-src/`.
    pub name: &'static str,
    pub title: &'static str,
    /// Whether it takes letters in both cases.
    pub keys_as_typed: bool,
}

impl BuiltIn {
    /// The first is played when none is named.
    pub const ALL: &[BuiltIn] = &[
        BuiltIn { name: "hackenstein", title: "Hackenstein 3D", keys_as_typed: false },
        BuiltIn { name: "logic-lab", title: "Logic Lab", keys_as_typed: true },
        BuiltIn { name: "duel", title: "Register Duel", keys_as_typed: true },
    ];

    /// Its classes and manifest.
    pub fn project(self, level: Option<File>) -> Project {
        let files = PROGRAMS.get_dir(self.name).into_iter().flat_map(Dir::files);
        let sources =
            files.filter(|it| matches!(Kind::of(it.path()), Some(Kind::Jack | Kind::Manifest)));
        Project { files: sources.map(copy).collect(), level }
    }

    /// A file that its manifest names.
    pub fn asset(self, path: &str) -> Result<File, String> {
        PROGRAMS.get_file(format!("{}/{path}", self.name)).map(copy).ok_or("no such file".into())
    }
}

fn copy(file: &include_dir::File<'_>) -> File {
    File { name: file.path().display().to_string(), bytes: file.contents().to_vec() }
}
