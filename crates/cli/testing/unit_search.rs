//! Which unit tests a path names.

use std::collections::HashMap;
use std::path::Path;

use hack_driver::{Kind, Prefer, Selection, TESTS, may_hold_test};

use super::inputs::text_of;
use super::names::Real;
use super::units::Units;
use super::{Found, What};
use crate::files;
use crate::target::select;
use crate::tested::TestedProgram;

/// A folder whose Jack is there for scripts to load, and has no tests, is left to them.
pub fn in_folder(folder: &Path, prefer: Option<Prefer>) -> Option<Found> {
    let program = TestedProgram::of_tests(folder, prefer)?;
    let is_likely = |file: &Path| text_of(file).is_none_or(|(it, id)| may_hold_test(it.text(id)));
    let has_tests = program.selection.tests().iter().any(|file| is_likely(file));
    has_tests.then(|| found(Units { program, only: None }))
}

/// Whether `file` seems to hold tests, but lies too deep in a program's folder of them to be run.
pub fn is_too_deep(file: &Path, prefer: Option<Prefer>) -> bool {
    let folder = files::folder_of(file);
    let is_tests_of_program = |above: &Path| {
        let has_code = |it: Selection| it.with_tests(vec![file.to_owned()]).is_some();
        above.ends_with(TESTS) && select(files::folder_of(above), prefer).is_ok_and(has_code)
    };
    Kind::of(file) == Some(Kind::Jack)
        && !folder.ends_with(TESTS)
        && !folder.join("Main.jack").exists()
        && folder.ancestors().skip(1).any(is_tests_of_program)
        && text_of(file).is_some_and(|(it, id)| may_hold_test(it.text(id)))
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
