//! `hack test --with`: a teacher's scripts, applied to each student's folder.

mod assignment;
mod class;
mod grader;
mod marks;
mod place;
mod sheet;
mod submission;
mod table;
mod work;

use std::path::{Path, PathBuf};

pub use assignment::Assignment;
pub use class::Class;
pub use grader::Grader;
pub use sheet::csv;
pub use table::table;
pub use work::{Findings, Program, Work};

use super::names::Real;
use crate::failure::{Failure, Result};
use crate::files;

/// Refuses an output among the submissions or the teacher's files.
pub fn check_output(flag: &str, output: &Path, teacher: &Path, submissions: &[PathBuf]) -> Result {
    if files::is_stdout(output) {
        return Ok(());
    }
    // A student's link may lead the name itself out of their folder.
    let places = [output, files::folder_of(output)].map(Real::of);
    let holds = |folder: &&Path| {
        Real::of(folder).is_ok_and(|folder| places.iter().flatten().any(|it| it.is_in(&folder)))
    };
    match class::searched(submissions).chain([teacher]).find(holds) {
        Some(folder) => Err(Failure::Usage(format!(
            "`{flag}` would write in {}, which grading leaves as it is; name a file outside it",
            folder.display()
        ))),
        None => Ok(()),
    }
}
