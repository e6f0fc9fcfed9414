//! Reads a value from a static, or a fixed address, that holds it, so that it needs no cell of its own. This undoes
//! `forward` where that gained nothing: a static costs the same as any other operand, and so does a
//! word that is updated in place.

use crate::analysis::effects::Effects;
use crate::analysis::held::{self, Held, Storage};
use crate::ir::{Access, Address, Function, Inst, Op, Regs, SiteId, Val};

pub fn reload(function: &mut Function, effects: &Effects) {
    let mut is_param = vec![false; function.regs.count()];
    for param in function.blocks.iter().flat_map(|block| &block.params) {
        is_param[param.index()] = true;
    }
    let reread =
        |operand: &mut Val, held: &Held, regs: &mut Regs, out: &mut Vec<Inst>, site: SiteId| {
            if operand.reg().is_some_and(|reg| !is_param[reg.index()])
                && let Some(read) = held.direct_read(*operand)
            {
                *operand = regs.emit(out, read, site);
            }
        };
    held::walk(function, effects, |block, regs, held| {
        let inherited = held.clone();
        let insts = std::mem::take(&mut block.insts);
        for (at, inst) in insts.iter().enumerate() {
            let mut changed = inst.clone();
            changed
                .op
                .operands_mut(|operand| reread(operand, held, regs, &mut block.insts, inst.site));
            if let Some(word) = updated_word(inst, insts.get(at + 1))
                && let Some(old @ Val::Reg(_)) = held.value_in(Storage::Memory(word))
                && inherited.value_in(Storage::Memory(word)) == Some(old)
            {
                let mut load = Some(Op::Load(word, Access::Memory));
                changed.op.operands_mut(|operand| {
                    if let Some(load) = load.take_if(|_| *operand == old) {
                        *operand = regs.emit(&mut block.insts, load, inst.site);
                    }
                });
            }
            held.step(inst, effects);
            block.insts.push(changed);
        }
        block
            .exit
            .operands_mut(|operand| reread(operand, held, regs, &mut block.insts, block.exit_site));
    });
}

/// The word that `next` stores the result of `inst` in.
fn updated_word(inst: &Inst, next: Option<&Inst>) -> Option<Address> {
    let Op::Store(word, Access::Memory, value) = next?.op else { return None };
    (inst.op.is_arithmetic() && value == inst.dest.into()).then_some(word)
}
