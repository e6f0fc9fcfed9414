//! What a script may touch. Graders run strangers' scripts, so each is held to its own folder.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use hack_driver::{Kind, shown};
use hack_source::Diagnostic;

use super::Inputs;
use super::names::{self, Real};
use crate::failure::cannot;
use crate::files;

/// Why a file is read, which decides what it may be if it lies outside the script's folder.
#[derive(Clone, Copy)]
pub enum Reading {
    Script,
    /// A program, a chip or a comparison file.
    Named,
    /// A file that a program's manifest names.
    Asset,
}

pub struct Rules {
    is_trusted: bool,
    /// The current folder and the PATHs.
    workplaces: Vec<Real>,
    inputs: Inputs,
}

impl Rules {
    pub fn new(is_trusted: bool, named: &[PathBuf], inputs: Inputs) -> Self {
        let places = named.iter().map(PathBuf::as_path).chain([Path::new(".")]);
        Self { is_trusted, workplaces: places.filter_map(|it| Real::of(it).ok()).collect(), inputs }
    }

    /// Where `path` leads, if a script in the folder `home` may read it.
    pub fn may_read(&self, home: &Path, path: &Path, why: Reading) -> Result<Real, Diagnostic> {
        let real = Real::of(path).map_err(|error| cannot("read", path, &error))?;
        let (is_harmless, rule) = match why {
            Reading::Script => (real.is_one_of(&["tst"]), "a script is read only from a .tst file"),
            Reading::Asset => {
                (real.is_one_of(&["png", "dta"]), "assets are read only from .png and .dta files")
            }
            Reading::Named => (
                real.is_one_of(&["cmp", hack_hdl::EXTENSION])
                    || Kind::of(names::folded_name(real.path())).is_some(),
                "it may read only programs, chips and .cmp files",
            ),
        };
        self.confine(home, path, real, is_harmless, rule)
    }

    /// Where the output `name` leads, if a script in the folder `home` may write it.
    pub fn may_write(&self, home: &Path, name: &str) -> Result<Real, Diagnostic> {
        let path = home.join(name);
        let real = Real::of(&path).map_err(|error| cannot("write", &path, &error))?;
        let is_harmless = real.is_one_of(&["out"])
            && names::has_extension(real.path(), &["out"])
            && self.workplaces.iter().any(|place| real.is_in(place));
        let rule = "it may write only .out files below the current folder or a PATH";
        let real = self.confine(home, &path, real, is_harmless, rule)?;
        if let Some(what) = self.inputs.at_stake(&real) {
            return Err(Diagnostic::error(format!(
                "this would overwrite {}, {what}",
                shown(&path)
            )));
        }
        match files::check_plain(real.path()) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(cannot("write", &path, &error))
            }
            _ => Ok(real),
        }
    }

    /// Whether a script of the run, or a program that is tested, reads this file.
    pub fn is_input(&self, file: &Real) -> bool {
        self.inputs.has(file)
    }

    fn confine(
        &self,
        home: &Path,
        path: &Path,
        real: Real,
        is_harmless: bool,
        rule: &str,
    ) -> Result<Real, Diagnostic> {
        if self.is_trusted || is_harmless || Real::of(home).is_ok_and(|home| real.is_in(&home)) {
            return Ok(real);
        }
        Err(Diagnostic::error(format!(
            "{} is outside what the script may touch; `--trust` lifts this rule",
            shown(path)
        ))
        .with_help(format!("outside a script's own folder, {rule}")))
    }
}
