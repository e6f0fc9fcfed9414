//! Orders a function's blocks. A taken branch costs no more than one that falls through, so the aim
//! is only to save the two cycles of each plain jump, the most frequent first.

use hack_asm::{Comp, Dest};

use super::instructions::{Action, FunctionCode, Leave, Mark};
use crate::ir::cfg::{Cfg, Loops};
use crate::ir::{BlockId, ENTRY, StaticInfo, Test};
use crate::plan::Plan;

/// A guess at a loop's turns.
const TURNS: f64 = 8.0;
/// How far an edge is followed through blocks with no code.
const MOST_HOPS: usize = 64;
/// A hot block of up to this many instructions is copied rather than jumped to.
const MOST_COPIED: usize = 24;
const JUMP_CYCLES: f32 = 2.0;

/// Leads each edge past blocks that only jump. Their call marks move onto the edge.
pub fn skip_empty_blocks(code: &mut FunctionCode) {
    for id in code.cfg().order.into_iter().rev() {
        for nth in 0..code.block(id).leave.targets().len() {
            for _ in 0..MOST_HOPS {
                let through = code.block(id).leave.targets()[nth];
                let passed = code.block(through);
                let Leave::Goto(to) = passed.leave else { break };
                if !passed.code.is_empty() || to == through {
                    break;
                }
                let marks = passed.marks.iter().map(|mark| mark.function);
                let marks: Vec<_> = marks.chain(passed.leave_marks[0].iter().copied()).collect();
                let block = &mut code.blocks[id.index()];
                block.leave_marks[nth].extend(marks);
                block.leave.targets_mut()[nth] = to;
            }
        }
    }
}

/// The chance of each way out of a block.
fn chances(code: &FunctionCode, loops: &Loops, id: BlockId) -> [f64; 2] {
    let Leave::Branch(_, _, test, targets) = code.block(id).leave else { return [1.0, 0.0] };
    let by_test = match test {
        Test::Eq if code.block(id).expects_zero => [0.95, 0.05],
        Test::Ne if code.block(id).expects_zero => [0.05, 0.95],
        Test::Lt | Test::Eq => [0.3, 0.7],
        Test::Ge | Test::Ne => [0.7, 0.3],
        _ => [0.5, 0.5],
    };
    let weight = |nth: usize| match code.block(targets[nth]).leave {
        _ if code.block(targets[nth]).is_rare && !code.block(id).is_rare => 0.002,
        Leave::Stop(_) if loops.depth(targets[nth]) == 0 => 0.001,
        _ if loops.depth(targets[nth]) < loops.depth(id) => by_test[nth] / TURNS,
        _ => by_test[nth],
    };
    [0, 1].map(|nth| weight(nth) / (weight(0) + weight(1)))
}

/// The edges by the cycles that falling through them would save, the most first.
fn edges_by_gain(code: &mut FunctionCode, cfg: &Cfg) -> Vec<(f64, BlockId, BlockId)> {
    let loops = Loops::of(cfg);
    let mut frequency = vec![0.0; code.blocks.len()];
    frequency[ENTRY.index()] = 1.0;
    let mut edges = Vec::new();
    for &id in &cfg.order {
        let turns = if loops.innermost(id) == Some(id) { TURNS } else { 1.0 };
        let runs = f64::clamp(frequency[id.index()] * turns, 1e-9, 1e30);
        let chances = chances(code, &loops, id);
        code.blocks[id.index()].prefers_second = chances[1] > chances[0];
        let targets = code.block(id).leave.targets();
        for (&to, chance) in targets.iter().zip(chances) {
            frequency[to.index()] += runs * chance;
            // A branch that falls through neither way pays only on its rarer side, and it has two
            // chances to avoid that.
            let either_way = chances[0].min(chances[1]) / 2.0 + chance / 100.0;
            let gain = if targets.len() == 1 { 1.0 } else { either_way };
            edges.push((runs * gain, id, to));
        }
    }
    edges.sort_by(|a, b| b.0.total_cmp(&a.0));
    edges
}

pub fn arrange(code: &mut FunctionCode, statics: &[StaticInfo], plan: &Plan) {
    chain(code);
    if copy_short_targets(code, plan) {
        super::peephole::improve(code, statics);
        chain(code);
    }
}

fn chain(code: &mut FunctionCode) {
    let cfg = code.cfg();
    let count = code.blocks.len();
    let (mut next, mut has_previous) = (vec![None; count], vec![false; count]);
    // For a block at either end of a chain, the block at its other end.
    let mut other_end: Vec<BlockId> = (0..count as u32).map(BlockId).collect();
    for (_, from, to) in edges_by_gain(code, &cfg) {
        if next[from.index()].is_none()
            && !has_previous[to.index()]
            && other_end[from.index()] != to
        {
            (next[from.index()], has_previous[to.index()]) = (Some(to), true);
            let (head, tail) = (other_end[from.index()], other_end[to.index()]);
            (other_end[head.index()], other_end[tail.index()]) = (tail, head);
        }
    }
    let heads = cfg.order.iter().copied().filter(|head| !has_previous[head.index()]);
    code.order =
        heads.flat_map(|head| std::iter::successors(Some(head), |id| next[id.index()])).collect();
}

/// Replaces a hot jump to a short block by a copy of that block, if that ends in no jump of its own:
/// it returns, or mostly goes round its loop.
fn copy_short_targets(code: &mut FunctionCode, plan: &Plan) -> bool {
    let (cfg, mut changed) = (code.cfg(), false);
    let loops = Loops::of(&cfg);
    for (at, &id) in code.order.iter().enumerate() {
        let Leave::Goto(to) = code.blocks[id.index()].leave else { continue };
        let (block, target) = (code.block(id), code.block(to));
        let is_free = match target.leave {
            Leave::Return { .. } => true,
            Leave::Branch(..) => {
                chances(code, &loops, to).iter().any(|&chance| chance > 0.75)
                    && !cfg.dominates(to, id)
            }
            Leave::Goto(next) => next != to && !cfg.dominates(to, id) && cfg.dominates(next, to),
            Leave::Stop(_) => false,
        };
        let runs = if block.is_rare { 0.0 } else { block.runs };
        // Where A is near the next field, the copy need not find its object again.
        let last_cell =
            block.code.iter().rfind(|ins| matches!(ins.action, Action::At(_) | Action::Number(_)));
        let is_near = match (last_cell, &target.code[..]) {
            (Some(last), [first, second, ..]) => {
                last.action == first.action && second.action == Action::Do(Dest::A, Comp::MPlusOne)
            }
            _ => false,
        };
        if code.order.get(at + 1) == Some(&to) && !is_near
            || !is_free
            || target.code.len() > MOST_COPIED
            || !plan.buys(runs, JUMP_CYCLES, target.code.len().max(1) as f32)
        {
            continue;
        }
        let target = target.clone();
        let block = &mut code.blocks[id.index()];
        let after_calls =
            block.code.iter().filter(|ins| matches!(ins.action, Action::Call(_))).count();
        block
            .marks
            .extend(block.leave_marks[0].iter().map(|&function| Mark { after_calls, function }));
        block.marks.extend(
            target
                .marks
                .iter()
                .map(|mark| Mark { after_calls: after_calls + mark.after_calls, ..*mark }),
        );
        block.code.extend(target.code);
        (block.leave, block.leave_site, block.leave_marks) =
            (target.leave, target.leave_site, target.leave_marks);
        block.expects_zero = target.expects_zero;
        changed = true;
    }
    changed
}
