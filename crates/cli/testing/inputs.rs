//! The files that no output of `hack test` may replace.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use hack_driver::Kind;
use hack_source::{FileId, Sources};
use rayon::prelude::*;

use super::names::{self, Real};
use super::{Found, What};
use crate::files::{self, Identity};
use crate::target::select;
use crate::tested::TestedProgram;

/// What people write by hand, beside the programs that [`Kind`] knows.
const HAND_MADE: &[&str] = &["hdl", "tst", "cmp", "dta", "png"];

/// All that the scripts and builds of a run may read. It is known before any runs, so that their order
/// makes no difference.
pub struct Inputs {
    files: HashSet<Identity>,
    /// Also of files that are missing, which one script must not supply to another.
    names: HashSet<PathBuf>,
}

impl Inputs {
    pub fn of(found: &[Found]) -> Self {
        let named = found.par_iter().flat_map_iter(|Found { path, what }| match what {
            What::Script => named_by(path),
            What::Units(units) => {
                let TestedProgram { folder, selection, .. } = &units.program;
                [&selection.read[..], std::slice::from_ref(folder)].concat()
            }
            What::Error(_) => Vec::new(),
        });
        let named: HashSet<Real> = named.filter_map(|path| Real::of(&path).ok()).collect();
        let all: Vec<PathBuf> = named.par_iter().flat_map_iter(|it| files_of(it.path())).collect();
        Self {
            files: all.iter().filter_map(|path| Identity::of(path)).collect(),
            names: all.iter().filter_map(|path| Some(Real::of(path).ok()?.folded())).collect(),
        }
    }

    pub fn has(&self, file: &Real) -> bool {
        Identity::of(file.path()).is_some_and(|it| self.files.contains(&it))
            || self.names.contains(&file.folded())
    }

    /// As [`Inputs::at_stake`], for a path as the user has spelled it.
    pub fn at_stake_in(&self, output: &Path) -> Option<&'static str> {
        self.at_stake(&Real::of(output).ok()?)
    }

    /// What a write to `output` would destroy, in words.
    pub fn at_stake(&self, output: &Real) -> Option<&'static str> {
        if self.has(output) {
            return Some("an input of the tests");
        }
        let name = names::folded_name(output.path());
        let is_source = Kind::of(&name).is_some() || output.is_one_of(HAND_MADE);
        let exists = || names::siblings(output.path()).any(|it| names::folded_name(&it) == name);
        (is_source && (output.path().exists() || exists()))
            .then_some("a source, script or comparison file")
    }
}

/// The script itself, what it names, and what it loads when it names nothing.
fn named_by(script: &Path) -> Vec<PathBuf> {
    let mut names = text_of(script).map_or(Vec::new(), |(it, file)| hack_script::inputs(&it, file));
    let stem = script.file_stem().unwrap_or_default().display();
    names.extend([".".to_owned(), format!("{stem}.asm")]);
    let found = names.iter().map(|name| names::find(files::folder_of(script), name));
    found.chain([script.to_owned()]).collect()
}

/// A file itself, or the program in a folder with its assets.
fn files_of(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let mut paths = select(path, None).unwrap_or_default().read;
    let manifest = paths.iter().find(|it| Kind::of(it) == Some(Kind::Manifest));
    if let Some((sources, manifest)) = manifest.and_then(|it| text_of(it)) {
        let assets = hack_assets::named_files(&sources, manifest);
        paths.extend(assets.iter().map(|name| path.join(name.replace('\\', "/"))));
    }
    paths
}

pub fn text_of(path: &Path) -> Option<(Sources, FileId)> {
    let mut sources = Sources::default();
    let file = sources.add_bytes("", &files::read_plain(path).ok()?).ok()?;
    Some((sources, file))
}
