//! From VM code to the IR.

mod build;
mod names;
mod roll;
mod runs;
mod stack;
mod steps;
mod strings;
pub mod table;

pub use names::Names;
pub use runs::measure;
pub use steps::{Source, read};

use rayon::prelude::*;

use crate::Declined;
use crate::ir::{FunctionId, Unit};
use crate::plan::Plan;
use table::Table;

/// Moves the program's data into a ROM table as far as `plan` asks, and builds the IR.
pub fn translate(source: &Source, plan: &Plan) -> Result<(Unit, Table), Declined> {
    let mut source = source.clone();
    let mut table = Table::default();
    runs::estimate(&mut source);
    strings::pack(&mut source, &mut table, plan);
    roll::roll(&mut source, &mut table, plan);
    let ids = 0..source.routines.len() as u32;
    let functions: Vec<_> =
        ids.into_par_iter().map(|id| build::function(&source, FunctionId(id))).collect();
    let functions = functions.into_iter().collect::<Result<_, _>>()?;
    Ok((Unit { functions, statics: source.statics, folded: Vec::new() }, table))
}
