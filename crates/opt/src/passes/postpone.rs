//! Steps a loop's counter as late as possible, so that its old and new values can share a cell.
//! Until then, the word at the new value is reached from the old one.

use crate::ir::cfg::{Cfg, Loops};
use crate::ir::{Address, Binary, BlockId, Function, Inst, Op, Reg, Val};

/// A counter's next value, `old + by`.
#[derive(Clone, Copy)]
struct Step {
    old: Reg,
    by: i16,
    header: BlockId,
}

pub fn postpone(function: &mut Function) {
    let cfg = Cfg::of(function);
    let (loops, homes) = (Loops::of(&cfg), function.homes());
    let steps = with_old_value_in_use(function, &cfg, &steps(function, &cfg, &loops, &homes));
    let step_of = |value: Val| steps[value.reg()?.index()];

    // The last block that comes before all the uses that cannot do without the new value.
    let mut places: Vec<Option<BlockId>> = vec![None; steps.len()];
    for &id in &cfg.order {
        let mut note = |value: Val| {
            let (Some(reg), Some(step)) = (value.reg(), step_of(value)) else { return };
            let mut place = places[reg.index()].unwrap_or(id);
            while !cfg.dominates(place, id) || loops.innermost(place) != Some(step.header) {
                place = cfg.idom(place);
            }
            places[reg.index()] = Some(place);
        };
        let block = function.block(id);
        for inst in &block.insts {
            match inst.op {
                Op::Load(at, _) if from_old(at, step_of(at.base)).is_some() => {}
                Op::Store(at, _, value) if from_old(at, step_of(at.base)).is_some() => note(value),
                ref op => op.operands(&mut note),
            }
        }
        block.exit.operands(note);
    }

    let mut due: Vec<Vec<Inst>> = vec![Vec::new(); function.blocks.len()];
    let mut is_stepped = vec![false; steps.len()];
    for &id in &cfg.order {
        let block = function.block_mut(id);
        for mut inst in std::mem::take(&mut block.insts) {
            if let Some(place) = places[inst.dest.index()] {
                due[place.index()].push(inst);
                continue;
            }
            if let Op::Load(at, _) | Op::Store(at, ..) = &mut inst.op
                && let Some(reg) = at.base.reg()
                && let Some(place) = places[reg.index()]
                && !(is_stepped[reg.index()] && cfg.dominates(place, id))
            {
                *at = from_old(*at, step_of(at.base)).unwrap_or(*at);
            }
            inst.op.operands(|operand| {
                let mut waiting = due[id.index()].iter();
                if let Some(nth) = waiting.position(|step| operand == step.dest.into()) {
                    let step = due[id.index()].remove(nth);
                    is_stepped[step.dest.index()] = true;
                    block.insts.push(step);
                }
            });
            block.insts.push(inst);
        }
        due[id.index()].iter().for_each(|step| is_stepped[step.dest.index()] = true);
        block.insts.append(&mut due[id.index()]);
    }
}

/// By register, the steps of one that go round their loop.
fn steps(function: &Function, cfg: &Cfg, loops: &Loops, homes: &[BlockId]) -> Vec<Option<Step>> {
    let ops = function.arithmetic();
    let mut steps = vec![None; ops.len()];
    for &header in &loops.headers {
        let edges = cfg.latches(header).flat_map(|latch| function.block(latch).exit.edges());
        for edge in edges.filter(|edge| edge.to == header) {
            for (next, &old) in edge.args.iter().zip(&function.block(header).params) {
                if let Some(next) = next.reg()
                    && let Some(Op::Binary(Binary::Add, from, Val::Const(by @ (1 | -1)))) =
                        ops[next.index()]
                    && from == old.into()
                    && loops.innermost(homes[next.index()]) == Some(header)
                {
                    steps[next.index()] = Some(Step { old, by, header });
                }
            }
        }
    }
    steps
}

/// The steps after which the old value is still used. The others share a cell where they are.
fn with_old_value_in_use(
    function: &Function,
    cfg: &Cfg,
    steps: &[Option<Step>],
) -> Vec<Option<Step>> {
    let mut kept = vec![None; steps.len()];
    let mut latest_step: Vec<Option<(Reg, BlockId)>> = vec![None; steps.len()];
    for &id in &cfg.order {
        let mut note = |value: Val, latest_step: &[Option<(Reg, BlockId)>]| {
            if let Some((next, home)) = value.reg().and_then(|old| latest_step[old.index()])
                && cfg.dominates(home, id)
            {
                kept[next.index()] = steps[next.index()];
            }
        };
        let block = function.block(id);
        for inst in &block.insts {
            inst.op.operands(|value| note(value, &latest_step));
            if let Some(step) = steps[inst.dest.index()] {
                latest_step[step.old.index()] = Some((inst.dest, id));
            }
        }
        block.exit.operands(|value| note(value, &latest_step));
    }
    kept
}

/// The same address from the counter's old value, if that costs no more.
fn from_old(at: Address, step: Option<Step>) -> Option<Address> {
    let Step { old, by, .. } = step?;
    let offset = at.offset.checked_add(by).filter(|offset| (-1..=1).contains(offset))?;
    Some(Address { base: old.into(), offset })
}
