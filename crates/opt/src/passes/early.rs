//! Branches as soon as the test is ready, with what came between copied to both sides. The tested
//! value, and those that were only waiting for a side, then need no cells. Unlike `sink`, this can
//! move a read that must stay, as the second of `(a[i] > 0) & (b[i] > 0)`.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::frequency::Frequency;
use crate::analysis::size;
use crate::ir::{
    Access, Binary, Block, Edge, Exit, Function, Inst, Op, Pointer, Reg, Unary, Val, ssa,
};
use crate::plan::Plan;

/// A store to a cell, and a load from it.
const SAVED_CYCLES: f32 = 4.0;
/// How many branches one instruction may pass, and how far from one it may start.
const MOST_MOVES: u8 = 3;
const FARTHEST: usize = 16;

pub fn branch_early(function: &mut Function, plan: &Plan) {
    let frequency = Frequency::of(function);
    let (cfg, uses) = (&frequency.cfg, function.use_counts());
    let mut moves: FxHashMap<Reg, u8> = FxHashMap::default();
    for &id in cfg.order.iter().filter(|&&id| plan.wants_speed(frequency.worth(id))) {
        let Exit::Branch(_, tested, edges) = function.block(id).exit.clone() else { continue };
        let is_own = |edge: &Edge| edge.args.is_empty() && cfg.preds(edge.to).len() == 1;
        let sides =
            edges.iter().all(is_own).then(|| edges.each_ref().map(|it| function.block(it.to)));
        let mut reads = function.block(id).insts.iter().rev().take(FARTHEST);
        let tests_read =
            reads.any(|it| matches!(it.op, Op::Load(..)) && tested.contains(&it.dest.into()));
        let is_wanted = |inst: &Inst| match (&inst.op, sides) {
            _ if moves.get(&inst.dest) == Some(&MOST_MOVES) => false,
            // On a side that others share, the code would need a jump of its own.
            (Op::Load(_, Access::Unknown(_)), _) => sides.is_some() || tests_read,
            (&Op::Binary(Binary::Add, a, b), Some(_)) if a == b && tested.contains(&a) => true,
            (&Op::Unary(Unary::ShiftLeft(_), a), Some(_)) if tested.contains(&a) => true,
            (_, Some(sides)) => {
                uses[inst.dest.index()] <= 2 && sides.iter().all(|side| uses_once(side, inst.dest))
            }
            _ => false,
        };
        let going = movable(function.block(id), tested, &uses, is_wanted);
        let words = function
            .block(id)
            .insts
            .iter()
            .filter(|it| going.contains(&it.dest))
            .map(size::of_inst);
        if going.is_empty()
            || !plan.buys(frequency.worth(id), SAVED_CYCLES, words.sum::<usize>() as f32)
        {
            continue;
        }
        let moved: Vec<Inst> =
            function.block_mut(id).insts.extract_if(.., |it| going.contains(&it.dest)).collect();
        moved.iter().for_each(|inst| *moves.entry(inst.dest).or_default() += 1);
        for (nth, edge) in edges.into_iter().enumerate() {
            let mut side = edge.to;
            if !is_own(&edge) {
                let exit_site = function.block(id).exit_site;
                side = function.add_block(Block {
                    exit: Exit::Jump(edge),
                    exit_site,
                    ..Block::default()
                });
                function.block_mut(id).exit.edges_mut()[nth] = Edge::bare(side);
            }
            function.block_mut(side).insts.splice(0..0, moved.iter().cloned());
        }
    }
    if !moves.is_empty() {
        ssa::restore(function);
    }
}

fn uses_once(block: &Block, reg: Reg) -> bool {
    let mut count = 0;
    block.operands(|operand| count += usize::from(operand == reg.into()));
    count == 1
}

/// The wanted instructions that can move to the block's end, with those that serve only them.
fn movable(
    block: &Block,
    tested: [Val; 2],
    uses: &[u32],
    is_wanted: impl Fn(&Inst) -> bool,
) -> FxHashSet<Reg> {
    let mut needed: FxHashSet<Val> = tested.into_iter().collect();
    let (mut going, mut served) = (FxHashSet::default(), FxHashSet::default());
    let (mut passes_read, mut passes_field) = (false, false);
    for inst in block.insts.iter().rev().take(FARTHEST) {
        let may_move = match inst.op {
            // `guard` may rely on it to fault before the other fields are read.
            Op::Load(_, Access::Unknown(Pointer::This)) => !passes_field,
            Op::Load(_, Access::Unknown(_)) => !passes_read,
            Op::Enter(_) | Op::Hint(_) => false,
            ref op if op.has_effect() => break,
            _ => true,
        };
        let only_serves = served.contains(&inst.dest.into()) && uses[inst.dest.index()] == 1;
        if may_move && !needed.contains(&inst.dest.into()) && (only_serves || is_wanted(inst)) {
            going.insert(inst.dest);
            inst.op.operands(|operand| _ = served.insert(operand));
        } else {
            passes_field |= matches!(inst.op, Op::Load(at, access) if at.base.reg().is_some() || access != Access::Memory);
            passes_read |= matches!(inst.op, Op::Load(_, Access::Unknown(_)));
            inst.op.operands(|operand| _ = needed.insert(operand));
        }
    }
    going
}
