//! Reads a field that has just been stored from its object again, so that its value needs no cell.

use rustc_hash::FxHashMap;

use crate::analysis::effects::Effects;
use crate::analysis::frequency::Frequency;
use crate::analysis::held::{self, Held, Storage};
use crate::ir::{Access, Address, BlockId, Function, Inst, Op, Reg, Val};

/// A read through a pointer takes a cycle more than one of a cell, and a cell takes two to fill.
const MOST_READS: f32 = 2.0;

pub fn reread(function: &mut Function, effects: &Effects) {
    let mut fields: FxHashMap<Reg, (Address, BlockId)> = FxHashMap::default();
    for (id, block) in function.block_ids().zip(&function.blocks) {
        let stores =
            block.insts.windows(2).filter_map(|pair| Some((pair[0].dest, just_stored(pair)?)));
        fields.extend(stores.map(|(value, at)| (value, (at, id))));
    }
    if fields.is_empty() {
        return;
    }
    let (frequency, uses) = (Frequency::of(function), function.use_counts());
    // For each value, how many of its uses could do without its cell, and the runs of the reads.
    let mut served: FxHashMap<Reg, (u32, f32)> = FxHashMap::default();
    visit_uses(function, effects, &frequency, &fields, |id, value, is_in_d| {
        let (count, runs) = served.entry(value).or_default();
        (*count, *runs) = (*count + 1, *runs + if is_in_d { 0.0 } else { frequency.runs(id) });
        false
    });
    fields.retain(|value, &mut (_, home)| {
        let is_cheaper = |&(count, runs): &(u32, f32)| {
            count + 1 == uses[value.index()] && runs < MOST_READS * frequency.runs(home)
        };
        served.get(value).is_some_and(is_cheaper)
    });
    visit_uses(function, effects, &frequency, &fields, |_, _, is_in_d| !is_in_d);
}

/// The near field in which the second instruction stores the result of the first.
fn just_stored(pair: &[Inst]) -> Option<Address> {
    let Op::Store(at, Access::Memory, value) = pair[1].op else { return None };
    (value == pair[0].dest.into() && at.base.reg().is_some() && at.offset.unsigned_abs() <= 1)
        .then_some(at)
}

/// Tells `wants_read` of each use at which the field holds the value, and whether D does too.
fn visit_uses(
    function: &mut Function,
    effects: &Effects,
    frequency: &Frequency,
    fields: &FxHashMap<Reg, (Address, BlockId)>,
    mut wants_read: impl FnMut(BlockId, Reg, bool) -> bool,
) {
    let mut order = frequency.cfg.order.iter().copied();
    held::walk(function, effects, |block, regs, held| {
        let id = order.next().unwrap_or_default();
        let mut serve = |operand: &mut Val, held: &Held, out: &mut Vec<Inst>, site| {
            if let Some((&value, &(at, _))) =
                operand.reg().and_then(|reg| fields.get_key_value(&reg))
                && held.value_in(Storage::Memory(at)) == Some(*operand)
                && wants_read(
                    id,
                    value,
                    out.last().is_some_and(|it| it.op == Op::Store(at, Access::Memory, *operand)),
                )
            {
                *operand = regs.emit(out, Op::Load(at, Access::Memory), site);
            }
        };
        for inst in std::mem::take(&mut block.insts) {
            let mut changed = inst.clone();
            changed.op.operands_mut(|operand| serve(operand, held, &mut block.insts, inst.site));
            held.step(&inst, effects);
            block.insts.push(changed);
        }
        block
            .exit
            .inputs_mut()
            .iter_mut()
            .for_each(|it| serve(it, held, &mut block.insts, block.exit_site));
    });
}
