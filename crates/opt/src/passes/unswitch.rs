//! Makes a choice that a loop does not change once, before it, with a copy of the loop for each way.

use super::hoist::add_preheader;
use crate::analysis::frequency::Frequency;
use crate::analysis::size;
use crate::ir::{BlockId, Edge, Exit, Function, Val, ssa};
use crate::plan::Plan;

/// The test, and the jump that ends one of its sides.
const SAVED_CYCLES: f32 = 6.0;

pub fn unswitch(function: &mut Function, plan: &Plan) {
    let frequency = Frequency::of(function);
    let Frequency { cfg, loops, .. } = &frequency;
    let (homes, bodies) = (function.homes(), loops.bodies(cfg));
    let mut changed = false;
    for header in loops.innermost_headers() {
        let body = &bodies[header.index()];
        let is_fixed =
            |value: &Val| value.reg().is_none_or(|reg| !cfg.dominates(header, homes[reg.index()]));
        let is_choice = |&&id: &&BlockId| matches!(&function.block(id).exit, Exit::Branch(_, operands, _) if operands.iter().all(is_fixed));
        let choices = body.iter().filter(is_choice);
        let Some(&choice) =
            choices.max_by(|&&a, &&b| frequency.runs(a).total_cmp(&frequency.runs(b)))
        else {
            continue;
        };
        let words = size::of_blocks(function, body.iter().copied());
        if !plan.buys(
            frequency.worth(choice) - frequency.entries(header),
            SAVED_CYCLES,
            words as f32,
        ) {
            continue;
        }
        let Exit::Branch(test, operands, ways) = function.block(choice).exit.clone() else {
            continue;
        };
        let (preheader, entry) = add_preheader(function, cfg, header);
        let copies = function.copy_blocks(body);
        let other_way = function.block(copies[&choice]).exit.edges()[1].clone();
        function.block_mut(choice).exit = Exit::Jump(ways[0].clone());
        function.block_mut(copies[&choice]).exit = Exit::Jump(other_way);
        let edges = [entry.clone(), Edge { to: copies[&header], ..entry }];
        function.close(
            preheader,
            Exit::Branch(test, operands, edges),
            function.block(choice).exit_site,
        );
        changed = true;
    }
    if changed {
        ssa::restore(function);
    }
}
