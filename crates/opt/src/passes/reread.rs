//! Reads a field from its object again, after it was stored or read, so that its value needs no cell.

use rustc_hash::FxHashMap;

use crate::analysis::effects::Effects;
use crate::analysis::frequency::Frequency;
use crate::analysis::held::{self, Held, Storage};
use crate::ir::{Access, Address, BlockId, Function, Inst, Op, Reg, Val};

/// The cycles of filling a cell. A read through a pointer takes at least one more than one of a cell.
const FILL: f32 = 2.0;
/// Past this offset, a read needs D.
const NEAR: u16 = 3;

pub fn reread(function: &mut Function, effects: &Effects) {
    let mut fields: FxHashMap<Reg, (Address, BlockId)> = FxHashMap::default();
    let uses = function.use_counts();
    for (id, block) in function.block_ids().zip(&function.blocks) {
        let stores =
            block.insts.windows(2).filter_map(|pair| Some((pair[0].dest, just_stored(pair)?)));
        let loads =
            block.insts.windows(2).filter_map(|pair| Some((pair[0].dest, just_read(pair, &uses)?)));
        fields.extend(loads.chain(stores).map(|(value, at)| (value, (at, id))));
    }
    if fields.is_empty() {
        return;
    }
    let frequency = Frequency::of(function);
    // For each value, how many of its uses could do without its cell, and the runs of the reads.
    let mut served: FxHashMap<Reg, (u32, f32)> = FxHashMap::default();
    visit_uses(function, effects, &frequency, &fields, |id, value, is_in_d| {
        let (count, runs) = served.entry(value).or_default();
        (*count, *runs) = (*count + 1, *runs + if is_in_d { 0.0 } else { frequency.runs(id) });
        false
    });
    fields.retain(|value, &mut (at, home)| {
        let more = f32::from(at.offset.unsigned_abs().max(1));
        let is_cheaper = |&(count, runs): &(u32, f32)| {
            count + 1 == uses[value.index()] && runs * more < FILL * frequency.runs(home)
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

/// The near field that the first instruction reads for the second, and for later ones.
fn just_read(pair: &[Inst], uses: &[u32]) -> Option<Address> {
    let Op::Load(at, Access::Memory) = pair[0].op else { return None };
    let is_shared = |reg: Reg| uses[reg.index()] > 1;
    let is_operand = matches!(pair[1].op, Op::Binary(_, a, b) if a != b && [a, b].contains(&pair[0].dest.into()));
    let is_near = at.base.reg().is_some_and(is_shared) && at.offset.unsigned_abs() <= NEAR;
    (is_operand && is_near && is_shared(pair[0].dest)).then_some(at)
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
                && out.last().is_none_or(|it| it.dest != value)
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
