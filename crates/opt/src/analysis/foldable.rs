//! What code gains when some of its values become constants.

use rustc_hash::FxHashSet;

use super::size;
use crate::ir::{Binary, BlockId, Exit, Function, Op, Reg, Val};

/// About what a routine for `*` or `/` takes more than code for a constant.
const ROUTINE_CYCLES: usize = 30;

#[derive(Clone, Copy, Debug, Default)]
pub struct Saving {
    pub words: usize,
    pub cycles: usize,
}

/// `blocks` come before those that they dominate.
pub fn saving(
    function: &Function,
    blocks: impl IntoIterator<Item = BlockId>,
    constants: impl IntoIterator<Item = Reg>,
) -> Saving {
    let mut fixed: FxHashSet<Reg> = constants.into_iter().collect();
    let (mut words, mut cycles) = (0, 0);
    for block in blocks.into_iter().map(|id| function.block(id)) {
        for inst in &block.insts {
            let (mut any, mut all) = (false, true);
            inst.op.operands(|operand| {
                let is_fixed = operand.reg().map(|reg| fixed.contains(&reg));
                (any, all) = (any || is_fixed == Some(true), all && is_fixed != Some(false));
            });
            match inst.op {
                _ if !any => continue,
                Op::Binary(Binary::Mul | Binary::Div, ..) => cycles += ROUTINE_CYCLES,
                _ => {}
            }
            if all && inst.op.is_arithmetic() {
                fixed.insert(inst.dest);
                words += size::of_inst(inst);
            } else {
                words += 1;
            }
        }
        let is_fixed = |value: &Val| value.reg().is_none_or(|reg| fixed.contains(&reg));
        if matches!(&block.exit, Exit::Branch(_, operands, _) if operands.iter().all(is_fixed)) {
            words += 6;
        }
    }
    Saving { words, cycles: cycles + words }
}
