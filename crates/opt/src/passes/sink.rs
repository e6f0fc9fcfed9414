//! Moves a computation past a branch when only one side needs it.

use crate::ir::cfg::{Cfg, Loops};
use crate::ir::{Access, BlockId, Function, Inst, Op, Reg, Val};

/// How many blocks one instruction may pass, which keeps the pass linear.
const MOST_MOVES: u8 = 24;
/// A value with more uses than this stays.
const MOST_USES: usize = 8;

#[derive(Clone, Copy)]
enum User {
    Inst(Reg),
    Exit(BlockId),
}

pub fn sink(function: &mut Function) {
    let cfg = Cfg::of(function);
    function.split_edges(|from, to| !cfg.dominates(to, from));
    let cfg = Cfg::of(function);
    let loops = Loops::of(&cfg);
    let mut homes = function.homes();
    let mut users = vec![Vec::new(); homes.len()];
    for id in function.block_ids() {
        let mut note =
            |value: Val, user| value.reg().into_iter().for_each(|r| users[r.index()].push(user));
        for inst in &function.block(id).insts {
            inst.op.operands(|operand| note(operand, User::Inst(inst.dest)));
        }
        function.block(id).exit.operands(|operand| note(operand, User::Exit(id)));
    }
    let mut moves = vec![0; homes.len()];
    for &id in &cfg.order {
        let sides: Vec<BlockId> = (function.block(id).exit.edges().iter().map(|edge| edge.to))
            .filter(|&side| cfg.preds(side).len() == 1)
            .collect();
        if sides.is_empty() {
            continue;
        }
        let mut memory_changes = false;
        let mut sorted: [Vec<Inst>; 3] = Default::default();
        for inst in std::mem::take(&mut function.block_mut(id).insts).into_iter().rev() {
            memory_changes |= matches!(inst.op, Op::Store(..) | Op::Call(..));
            let index = inst.dest.index();
            let movable = inst.op.is_arithmetic()
                || matches!(inst.op, Op::Load(_, Access::Memory)) && !memory_changes;
            // After the loop, a counter's old value would need a cell beside its new one.
            let mut uses_old_counter = false;
            if let Some(header) =
                loops.innermost(id).filter(|&header| cfg.preds(header).contains(&id))
            {
                let is_counter = |reg| function.block(header).params.contains(&reg);
                inst.op
                    .operands(|operand| uses_old_counter |= operand.reg().is_some_and(is_counter));
            }
            let needs_it_alone = |&side: &BlockId| {
                let depth = loops.depth(side).cmp(&loops.depth(id));
                (depth.is_eq() || depth.is_lt() && !uses_old_counter)
                    && users[index].iter().all(|&user| match user {
                        User::Inst(reg) => cfg.dominates(side, homes[reg.index()]),
                        User::Exit(block) => cfg.dominates(side, block),
                    })
            };
            let may_move = movable && moves[index] < MOST_MOVES && users[index].len() <= MOST_USES;
            match may_move.then(|| sides.iter().position(needs_it_alone)).flatten() {
                Some(nth) => {
                    homes[index] = sides[nth];
                    moves[index] += 1;
                    sorted[nth + 1].push(inst);
                }
                None => sorted[0].push(inst),
            }
        }
        for (block, insts) in [id].into_iter().chain(sides).zip(sorted) {
            function.block_mut(block).insts.splice(0..0, insts.into_iter().rev());
        }
    }
}
