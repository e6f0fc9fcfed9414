//! Which unit tests a path names.

use std::collections::HashMap;
use std::path::Path;

use hack_driver::{Prefer, may_hold_test};

use super::inputs::text_of;
use super::names::Real;
use super::units::Units;
use super::{Found, What};
use crate::tested::TestedProgram;

/// A folder whose Jack is there for scripts to load, and has no tests, is left to them.
pub fn in_folder(folder: &Path, prefer: Option<Prefer>) -> Option<Found> {
    let program = TestedProgram::of_tests(folder, prefer)?;
    let is_likely = |file: &Path| text_of(file).is_none_or(|(it, id)| may_hold_test(it.text(id)));
    let has_tests = program.selection.tests().iter().any(|file| is_likely(file));
    has_tests.then(|| found(Units { program, only: None }))
}

pub fn in_file(file: &Path, prefer: Option<Prefer>) -> Option<Found> {
    let program = TestedProgram::of_tests(file, prefer)?;
    Some(found(Units { program, only: Some([file.file_name()?.to_owned()].into()) }))
}

fn found(units: Units) -> Found {
    Found { path: units.program.tests.clone(), what: What::Units(Box::new(units)) }
}

/// Joins what several PATHs name in one program, so that it is built and measured once.
pub fn merged(all: Vec<Found>) -> Vec<Found> {
    let (mut merged, mut places) = (Vec::<Found>::new(), HashMap::new());
    for found in all {
        if let What::Units(units) = &found.what
            && let Ok(program) = Real::of(&units.program.folder)
            && let place = *places.entry(program).or_insert(merged.len())
            && let Some(Found { what: What::Units(first), .. }) = merged.get_mut(place)
        {
            let both = first.only.take().zip(units.only.as_ref());
            first.only = both.map(|(one, other)| one.union(other).cloned().collect());
        } else {
            merged.push(found);
        }
    }
    merged
}
