//! Replaces a read of a static or a field by the value that it is known to hold.

use crate::analysis::effects::Effects;
use crate::analysis::held::{self, Storage};
use crate::ir::{Access, Function, Op, Val};

pub fn forward(function: &mut Function, effects: &Effects) {
    let mut replaced: Vec<Option<Val>> = vec![None; function.regs.count()];
    held::walk(function, effects, |block, _, held| {
        for inst in &mut block.insts {
            let current = |value: Val| value.reg().and_then(|reg| replaced[reg.index()]);
            inst.op.operands_mut(|operand| *operand = current(*operand).unwrap_or(*operand));
            let known = match inst.op {
                Op::Get(id) => held.value_in(Storage::Static(id)),
                Op::Load(at, Access::Memory) => held.value_in(Storage::Memory(at)),
                Op::Set(id, value) => {
                    held.value_in(Storage::Static(id)).filter(|&old| old == value)
                }
                _ => None,
            };
            match known {
                Some(value) => {
                    (inst.op, replaced[inst.dest.index()]) = (Op::Copy(value), Some(value))
                }
                None => held.step(inst, effects),
            }
        }
    });
}
