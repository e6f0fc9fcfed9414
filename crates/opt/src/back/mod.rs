//! From the IR to assembly.
//!
//! The Hack CPU has no registers to allocate, so each value gets a fixed RAM cell in its function's
//! frame, and frames that are never in use together overlap.

mod cells;
mod instructions;
mod layout;
mod link;
mod peephole;
mod ram;
mod runtime;
mod select;
mod share;
mod state;
mod trees;

use hack_asm::Compiled;
use rayon::prelude::*;

use crate::Declined;
use crate::analysis::calls::CallGraph;
use crate::front::Names;
use crate::front::table::Table;
use crate::ir::verify::{Form, check, verify};
use crate::ir::{FunctionId, Unit};
use crate::plan::Plan;

/// The shift table lies in RAM below the heap. For each count of bits, it has an entry for each
/// multiple of that power of two below this, and those for different counts interleave.
pub const TABLE_WORDS: u16 = 512;

/// The table of squares follows it.
pub const SQUARES: u16 = 256;

const NEEDS: [Form; 4] = [Form::Reached, Form::NoCopies, Form::NoBooleans, Form::SignTests];

/// Also gives the address of each static that is in use or exposed.
pub fn generate(
    unit: &Unit,
    table: &Table,
    names: &Names,
    plan: &Plan,
    clock_hz: u64,
) -> Result<(Compiled, Vec<u16>), Declined> {
    let calls = CallGraph::of(unit);
    let mut ids: Vec<FunctionId> = calls.bottom_up().collect();
    ids.sort();
    let function_code = |id| {
        let function = unit.function(id);
        check(function, ["before", "code generation"], || verify(function, &NEEDS));
        let body = trees::grow(function, &unit.statics, plan);
        let mut code = cells::allocate(&body)
            .and_then(|cells| select::select(unit, id, &body, &cells, &calls, plan))
            .ok_or_else(|| Declined::Crowded(function.name.clone()))?;
        peephole::improve(&mut code, &unit.statics);
        layout::arrange(&mut code, &unit.statics, plan);
        peephole::finish(&mut code);
        Ok(code)
    };
    // Collected in order first, so that the refusal is the same on any number of threads.
    let codes: Vec<Result<_, Declined>> = ids.into_par_iter().map(function_code).collect();
    let codes: Vec<instructions::FunctionCode> = codes.into_iter().collect::<Result<_, _>>()?;
    let ram = ram::Ram::plan(unit, &calls, &codes)?;
    let (mut compiled, may_slow) = link::link(unit, &codes, table, &ram, names, plan, clock_hz);
    let named = unit.statics.iter().zip(&ram.statics).filter(|(it, _)| it.exposure.is_named());
    let named: Vec<u16> = named.map(|(_, &address)| address).collect();
    share::share(&mut compiled, &may_slow, &named);
    Ok((compiled, ram.statics))
}
