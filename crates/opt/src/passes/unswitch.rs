//! Makes a choice that a loop does not change once, before it, with a copy of the loop for each way.
//! Of many such choices all are made at once, with one copy for the usual ways and one for the rest.

use super::hoist::add_all_preheaders;
use crate::analysis::frequency::Frequency;
use crate::analysis::size;
use crate::ir::{Block, BlockId, Edge, Exit, Function, Val, ssa};
use crate::plan::Plan;

/// The test, and the jump that ends one of its sides.
const SAVED_CYCLES: f32 = 6.0;
/// The gain is a sure one, so that of this many turns is set against the copy.
const LEEWAY: f32 = 3.0;
const MOST_CHOICES: usize = 24;

pub fn unswitch(function: &mut Function, plan: &Plan) {
    let frequency = Frequency::of(function);
    let Frequency { cfg, loops, .. } = &frequency;
    let (homes, bodies) = (function.homes(), loops.bodies(cfg));
    let mut chosen = Vec::new();
    let mut is_taken = vec![false; function.blocks.len()];
    for &header in loops.headers.iter().filter(|&&header| loops.height(header) <= 1) {
        let body = &bodies[header.index()];
        if body.iter().any(|id| is_taken[id.index()]) {
            continue;
        }
        let is_fixed =
            |value: &Val| value.reg().is_none_or(|reg| !cfg.dominates(header, homes[reg.index()]));
        let is_choice = |&&id: &&BlockId| matches!(&function.block(id).exit, Exit::Branch(_, operands, _) if operands.iter().all(is_fixed));
        let mut choices: Vec<BlockId> = body.iter().filter(is_choice).copied().collect();
        choices.sort_by(|&a, &b| frequency.runs(b).total_cmp(&frequency.runs(a)));
        let test_of = |id: BlockId| function.block(id).exit.inputs().to_vec();
        let mut tests: Vec<Vec<Val>> = choices.iter().map(|&id| test_of(id)).collect();
        tests.sort();
        tests.dedup();
        // Of many choices, the side that skips nothing is taken to be the usual one.
        let usual = |id: BlockId| {
            let is_join =
                |edge: &Edge| cfg.preds(edge.to).len() > 1 || !loops.contains(header, edge.to);
            let edges = function.block(id).exit.edges();
            (is_join(&edges[0]) != is_join(&edges[1]))
                .then_some((id, usize::from(is_join(&edges[0]))))
        };
        let mut ways: Vec<(BlockId, usize)> =
            choices.iter().filter_map(|&id| usual(id)).take(MOST_CHOICES).collect();
        let is_single = tests.len() <= 2 || ways.len() <= 2;
        if is_single {
            let Some(&first) = choices.first() else { continue };
            let is_same =
                |&&id: &&BlockId| same_test(&function.block(id).exit, &function.block(first).exit);
            ways = choices.iter().filter(is_same).map(|&id| (id, 0)).collect();
        }
        let words = size::of_blocks(function, body.iter().copied());
        let runs = frequency.worth(header) - frequency.entries(header);
        let share =
            |&(id, _): &(BlockId, usize)| (frequency.runs(id) / frequency.runs(header)).max(0.5);
        let saved = SAVED_CYCLES * ways.iter().map(share).sum::<f32>();
        if !plan.buys(runs / LEEWAY, saved * LEEWAY, words as f32) {
            continue;
        }
        is_taken[header.index()] = true;
        chosen.push((header, ways, is_single));
    }
    let preheaders = add_all_preheaders(function, cfg, chosen.iter().map(|it| it.0));
    for (&(header, ref ways, is_single), (mut last, entry)) in chosen.iter().zip(preheaders) {
        let copies = function.copy_blocks(&bodies[header.index()]);
        let site = function.block(last).exit_site;
        let other = Edge { to: copies[&header], ..entry.clone() };
        for (nth, &(id, way)) in ways.iter().enumerate() {
            let Exit::Branch(test, operands, edges) = function.block(id).exit.clone() else {
                continue;
            };
            function.block_mut(id).exit = Exit::Jump(edges[way].clone());
            if is_single {
                let exit = &mut function.block_mut(copies[&id]).exit;
                *exit = Exit::Jump(exit.edges()[1].clone());
            }
            if nth == 0 || !is_single {
                let next = function.add_block(Block::default());
                let test = if way == 0 { test } else { test.negated() };
                let exit = Exit::Branch(test, operands, [Edge::bare(next), other.clone()]);
                function.close(std::mem::replace(&mut last, next), exit, site);
            }
        }
        function.close(last, Exit::Jump(entry), site);
    }
    if !chosen.is_empty() {
        ssa::restore(function);
    }
}

fn same_test(first: &Exit, second: &Exit) -> bool {
    matches!((first, second), (Exit::Branch(a, x, _), Exit::Branch(b, y, _)) if (a, x) == (b, y))
}
