//! Reads a value from a static that holds it, so that it needs no cell of its own. This undoes
//! `forward` where that gained nothing: a static costs the same as any other operand. Needs
//! `Effects`.

use crate::analysis::effects::Effects;
use crate::analysis::held::{self, Held};
use crate::ir::{Function, Inst, Op, Regs, SiteId, Val};

pub fn reload(function: &mut Function, effects: &Effects) {
    let mut is_param = vec![false; function.regs.count()];
    for param in function.blocks.iter().flat_map(|block| &block.params) {
        is_param[param.index()] = true;
    }
    let reread =
        |operand: &mut Val, held: &Held, regs: &mut Regs, out: &mut Vec<Inst>, site: SiteId| {
            if operand.reg().is_some_and(|reg| !is_param[reg.index()])
                && let Some(id) = held.static_holding(*operand)
            {
                *operand = regs.emit(out, Op::Get(id), site);
            }
        };
    held::walk(function, effects, |block, regs, held| {
        for inst in std::mem::take(&mut block.insts) {
            let mut changed = inst.clone();
            changed
                .op
                .operands_mut(|operand| reread(operand, held, regs, &mut block.insts, inst.site));
            held.step(&inst, effects);
            block.insts.push(changed);
        }
        block
            .exit
            .operands_mut(|operand| reread(operand, held, regs, &mut block.insts, block.exit_site));
    });
}
