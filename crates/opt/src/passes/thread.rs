//! Copies a small block that ends in a branch onto an edge that leads to it: to settle a branch on
//! a value that the edge fixes, and to rotate loops.

use crate::ir::cfg::{Cfg, Loops};
use crate::ir::{Block, BlockId, Edge, Exit, Function, Inst, Op, Val, ssa};
use crate::plan::Plan;

/// The most instructions copied to settle a branch, and to rotate a loop.
const MOST_THREADED: usize = 3;
const MOST_ROTATED: usize = 12;

fn size(block: &Block) -> usize {
    let cost = |inst: &Inst| match inst.op {
        Op::Enter(_) | Op::Get(_) => 0,
        Op::Call(..) => 5,
        _ => 1,
    };
    block.insts.iter().map(cost).sum()
}

/// Gives the edge its own copy of its target. This leaves SSA form.
fn copy_target(function: &mut Function, from: BlockId, nth: usize) {
    let target = function.block(from).exit.edges()[nth].to;
    let copy = function.add_block(function.block(target).clone());
    function.block_mut(from).exit.edges_mut()[nth].to = copy;
}

/// Threads the edges that pass a constant to a branch, as an inlined `return true;` does.
pub fn thread(function: &mut Function, plan: Plan) {
    let cfg = Cfg::of(function);
    let loops = Loops::of(&cfg);
    let mut chosen = Vec::new();
    for &id in &cfg.order {
        for (nth, edge) in function.block(id).exit.edges().iter().enumerate() {
            let target = function.block(edge.to);
            let fast = plan.wants_speed(function.heat + loops.depth(edge.to));
            let small = size(target) <= if fast { MOST_THREADED } else { 0 };
            // Leaving a header alone keeps its loop with one way in.
            if small && cfg.latches(edge.to).next().is_none() && settles(edge, target) {
                chosen.push((id, nth));
            }
        }
    }
    // Later edges first, so that a copy takes over the edges already moved.
    for &(id, nth) in chosen.iter().rev() {
        copy_target(function, id, nth);
    }
    if !chosen.is_empty() {
        ssa::restore(function);
    }
}

fn settles(edge: &Edge, target: &Block) -> bool {
    let Exit::Branch(_, operands, _) = target.exit else { return false };
    let constant = |value: Val| {
        let position = target.params.iter().position(|&param| value == param.into());
        position.map_or(value, |position| edge.args[position]).constant().is_some()
    };
    operands.into_iter().all(constant)
}

/// Tests a hot `while` once on the way in, and then at its foot. The first test also tells the
/// range analysis that the loop's bound is sound.
pub fn rotate(function: &mut Function, plan: Plan) {
    let cfg = Cfg::of(function);
    let loops = Loops::of(&cfg);
    let mut changed = false;
    for &header in &loops.headers {
        let block = function.block(header);
        let leaves = |id: BlockId| {
            let mut targets = function.block(id).exit.edges().iter().map(|edge| edge.to);
            targets.any(|to| to.index() >= cfg.len() || !loops.contains(header, to))
        };
        let entries: Vec<BlockId> = cfg.entries(header).collect();
        if entries.len() != 1
            || !leaves(header)
            || cfg.latches(header).any(|latch| latch == header)
            || size(block) > MOST_ROTATED
            || !plan.wants_speed(function.heat + loops.depth(header))
                && !enters_surely(function, entries[0], header)
        {
            continue;
        }
        if let Some(nth) =
            function.block(entries[0]).exit.edges().iter().position(|e| e.to == header)
        {
            copy_target(function, entries[0], nth);
            changed = true;
        }
    }
    if changed {
        ssa::restore(function);
    }
}

/// Whether the first test folds away, so that rotating costs no ROM.
fn enters_surely(function: &Function, entry: BlockId, header: BlockId) -> bool {
    let target = function.block(header);
    let mut edges = function.block(entry).exit.edges().iter();
    size(target) == 0 && edges.any(|edge| edge.to == header && settles(edge, target))
}
