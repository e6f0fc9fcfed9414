//! Copies a small block that ends in a branch onto an edge that leads to it: to settle a branch on
//! a value that the edge fixes, and to rotate loops.

use super::hoist::add_preheader;
use crate::analysis::facts::Facts;
use crate::analysis::frequency::Frequency;
use crate::analysis::size;
use crate::ir::cfg::{Cfg, Loops};
use crate::ir::{Binary, Block, BlockId, Edge, Exit, Function, Inst, Op, Test, Val, ssa};
use crate::plan::Plan;

const BRANCH_CYCLES: f32 = 6.0;
/// The most instructions copied to rotate a loop.
const MOST_ROTATED: usize = 12;

fn size(block: &Block) -> usize {
    let cost = |inst: &Inst| match inst.op {
        Op::Enter(_) | Op::Get(_) | Op::Hint(_) => 0,
        Op::Call(..) => 5,
        _ => 1,
    };
    block.insts.iter().map(cost).sum()
}

/// Gives the edge its own copy of its target. This leaves SSA form.
fn copy_target(function: &mut Function, from: BlockId, nth: usize) -> BlockId {
    let target = function.block(from).exit.edges()[nth].to;
    let copy = function.add_block(function.block(target).clone());
    function.block_mut(from).exit.edges_mut()[nth].to = copy;
    copy
}

/// Threads the edges on which the next branch is settled, as after an inlined `return true;`.
pub fn thread(function: &mut Function, facts: &Facts, plan: &Plan) {
    if facts.onward.iter().all(|ways| *ways == [None; 2]) {
        return;
    }
    let frequency = Frequency::of(function);
    let mut chosen = Vec::new();
    for &id in &frequency.cfg.order {
        for (nth, edge) in function.block(id).exit.edges().iter().enumerate() {
            let Some(way) = facts.onward[id.index()][nth] else { continue };
            let words: usize = function.block(edge.to).insts.iter().map(size::of_inst).sum();
            let runs = frequency.runs(id).min(frequency.runs(edge.to));
            // Leaving a header alone keeps its loop with one way in.
            if frequency.cfg.latches(edge.to).next().is_none()
                && plan.buys(runs, BRANCH_CYCLES, words as f32)
            {
                chosen.push((id, nth, way));
            }
        }
    }
    // Later edges first, so that a copy takes over the edges already moved.
    for &(id, nth, way) in chosen.iter().rev() {
        let copy = copy_target(function, id, nth);
        let exit = &mut function.block_mut(copy).exit;
        *exit = Exit::Jump(exit.edges()[way].clone());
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
/// range analysis that the loop's bound is sound. A loop that ends in a test already is turned
/// again only for a second bound, as in `(i < m) & (j < n)`.
pub fn rotate(function: &mut Function, plan: &Plan) {
    let cfg = Cfg::of(function);
    for header in Loops::of(&cfg).headers.into_iter().filter(|&it| cfg.entries(it).count() > 1) {
        add_preheader(function, &cfg, header);
    }
    let frequency = Frequency::of(function);
    let Frequency { cfg, loops, .. } = &frequency;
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
            || cfg.latches(header).all(leaves) && !is_bound(block)
            || size(block) > MOST_ROTATED
            || !plan.wants_speed(frequency.runs(header))
                && !enters_surely(function, entries[0], header)
        {
            continue;
        }
        if let Some(nth) =
            function.block(entries[0]).exit.edges().iter().position(|e| e.to == header)
        {
            let copy = copy_target(function, entries[0], nth);
            let mut targets = function.block(header).exit.edges().iter().map(|edge| edge.to);
            if let Some(next) =
                targets.find(|&to| to.index() < cfg.len() && loops.contains(header, to))
            {
                hand_over(function, header, copy, next, cfg.preds(next).len() == 1);
            }
            changed = true;
        }
    }
    if changed {
        ssa::restore(function);
    }
}

/// Whether the block only tests a parameter, and has no effect.
fn is_bound(block: &Block) -> bool {
    let Exit::Branch(test, operands, _) = block.exit else { return false };
    let has_param =
        operands.iter().any(|it| it.reg().is_some_and(|reg| block.params.contains(&reg)));
    has_param && !matches!(test, Test::Eq | Test::Ne) && block.insts.is_empty()
}

/// Gives the loop's hint to `next`, which is now its header. That also works out the old one's sums
/// afresh, if it can: carried round the loop they would look like more counters.
fn hand_over(
    function: &mut Function,
    old: BlockId,
    copy: BlockId,
    next: BlockId,
    has_one_way_in: bool,
) {
    let is_turns = |inst: &mut Inst| inst.op.counts_turns();
    function.block_mut(copy).insts.retain_mut(|inst| !is_turns(inst));
    let mut taken: Vec<Inst> = function.block_mut(old).insts.extract_if(.., is_turns).collect();
    let mut carried = Vec::new();
    for inst in function.block(old).insts.iter().filter(|_| has_one_way_in) {
        match inst.op {
            Op::Binary(Binary::Add | Binary::Sub, a, b)
                if !carried.contains(&a) && !carried.contains(&b) =>
            {
                taken.push(inst.clone());
            }
            _ => carried.push(inst.dest.into()),
        }
    }
    function.block_mut(next).insts.splice(0..0, taken);
}

/// Whether the first test folds away, so that rotating costs no ROM.
fn enters_surely(function: &Function, entry: BlockId, header: BlockId) -> bool {
    let target = function.block(header);
    let mut edges = function.block(entry).exit.edges().iter();
    size(target) == 0 && edges.any(|edge| edge.to == header && settles(edge, target))
}
