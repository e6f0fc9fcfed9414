//! Writes out each turn of a loop with a few, so that its counter becomes a constant.

use crate::analysis::counted::{Sums, turns};
use crate::analysis::foldable::saving;
use crate::analysis::frequency::Frequency;
use crate::analysis::size;
use crate::ir::{BlockId, Function, Reg, Val, ssa};
use crate::plan::Plan;

const MOST_TURNS: u16 = 32;
const MOST_WORDS: usize = 1500;
/// So few turns often compute the same things, which `fold` then shares.
const FEW_TURNS: usize = 4;

/// Takes the innermost loops.
pub fn flatten(function: &mut Function, plan: &Plan) {
    let frequency = Frequency::of(function);
    let Frequency { cfg, loops, .. } = &frequency;
    let (sums, bodies) = (Sums::of(function, cfg), loops.bodies(cfg));
    let mut chosen = Vec::new();
    for header in loops.innermost_headers() {
        let Some(count @ ..=MOST_TURNS) = turns(function, cfg, loops, &sums, header) else {
            continue;
        };
        let (count, body) = (usize::from(count), &bodies[header.index()]);
        let saved = saving(
            function,
            body.iter().copied(),
            constant_params(function, &frequency, header, body),
        );
        let words = size::of_blocks(function, body.iter().copied());
        let total = count * words.saturating_sub(saved.words).max(1);
        let cycles = count * saved.cycles * if count <= FEW_TURNS { 2 } else { 1 };
        let entries = frequency.entries(header).min(frequency.worth(header));
        if total <= MOST_WORDS && plan.buys(entries, cycles as f32, total as f32 - words as f32) {
            chosen.push((header, count));
        }
    }
    for &(header, count) in &chosen {
        let body = &bodies[header.index()];
        function.block_mut(header).insts.retain(|it| !it.op.counts_turns());
        // The loop itself stays after the last copy, where folding finds that nothing reaches it.
        let mut before: Vec<BlockId> = cfg.entries(header).collect();
        for _ in 0..count {
            let copies = function.copy_blocks(body);
            function.redirect(before, header, copies[&header]);
            before = cfg.latches(header).map(|latch| copies[&latch]).collect();
            function.redirect(before.iter().copied(), copies[&header], header);
        }
    }
    if !chosen.is_empty() {
        ssa::restore(function);
    }
}

/// The header's parameters that start as constants, and are computed from nothing else.
fn constant_params(
    function: &Function,
    frequency: &Frequency,
    header: BlockId,
    body: &[BlockId],
) -> Vec<Reg> {
    let params = &function.block(header).params;
    let passed = |nth: usize, pred: BlockId| {
        let edges = function.block(pred).exit.edges().iter();
        edges.filter(move |edge| edge.to == header).map(move |edge| edge.args[nth])
    };
    let is_constant = |&nth: &usize| {
        let mut fixed = vec![params[nth]];
        let is_fixed =
            |value: Val, fixed: &[Reg]| value.reg().is_none_or(|reg| fixed.contains(&reg));
        for inst in body.iter().flat_map(|&id| &function.block(id).insts) {
            let mut all = inst.op.is_arithmetic() && fixed.len() < 16;
            inst.op.operands(|operand| all &= is_fixed(operand, &fixed));
            fixed.extend(all.then_some(inst.dest));
        }
        let mut entering = frequency.cfg.entries(header).flat_map(|pred| passed(nth, pred));
        let mut returning = frequency.cfg.latches(header).flat_map(|pred| passed(nth, pred));
        entering.all(|it| it.reg().is_none()) && returning.all(|it| is_fixed(it, &fixed))
    };
    (0..params.len().min(16)).filter(is_constant).map(|nth| params[nth]).collect()
}
