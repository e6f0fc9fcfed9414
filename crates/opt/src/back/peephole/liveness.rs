//! Removes writes to A, D and the function's own cells that nothing reads.

use fixedbitset::FixedBitSet;
use hack_asm::{Comp, Dest};

use crate::back::instructions::{Action, Cell, CodeBlock, FunctionCode, Leave};
use crate::back::trees::Callee;
use crate::ir::FunctionId;

/// Positions in a set of live places; the frame's cells follow.
const A: usize = 0;
const D: usize = 1;
const FIRST_CELL: usize = 2;

pub fn remove_dead(code: &mut FunctionCode) {
    let cfg = code.cfg();
    let none = FixedBitSet::with_capacity(FIRST_CELL + code.cells as usize);
    let mut at_start = vec![none.clone(); code.blocks.len()];
    let at_end = |block: &CodeBlock, at_start: &[FixedBitSet]| {
        let mut live = none.clone();
        block.leave.targets().iter().for_each(|to| live.union_with(&at_start[to.index()]));
        live
    };
    let frame = Frame { function: code.function, parameters: code.parameters as usize };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &id in cfg.order.iter().rev() {
            let mut live = at_end(code.block(id), &at_start);
            frame.sweep(code.block(id), &mut live);
            changed |= live != at_start[id.index()];
            at_start[id.index()] = live;
        }
    }
    for &id in &cfg.order {
        let block = &mut code.blocks[id.index()];
        let mut live = at_end(block, &at_start);
        let mut kept = frame.sweep(block, &mut live).into_iter();
        block
            .code
            .retain_mut(|ins| kept.next().flatten().map(|action| ins.action = action).is_some());
    }
}

struct Frame {
    function: FunctionId,
    parameters: usize,
}

impl Frame {
    /// Takes `live` from the block's end to its start; returns what is left of each instruction.
    fn sweep(&self, block: &CodeBlock, live: &mut FixedBitSet) -> Vec<Option<Action>> {
        let mut at = None;
        let pointed: Vec<Option<Cell>> = (block.code.iter())
            .map(|ins| {
                let before = at;
                at = match ins.action {
                    Action::At(cell) => Some(cell),
                    Action::Do(dest, _) if !dest.writes(Dest::A) => at,
                    _ => None,
                };
                before
            })
            .collect();
        if matches!(block.leave, Leave::Branch(..) | Leave::Return { with_value: true }) {
            live.insert(D);
        }
        let backward = block.code.iter().zip(pointed).rev();
        let mut kept: Vec<_> = backward.map(|(ins, at)| self.step(ins.action, at, live)).collect();
        kept.reverse();
        kept
    }

    fn step(&self, action: Action, at: Option<Cell>, live: &mut FixedBitSet) -> Option<Action> {
        let mut overwrite = |place: usize| {
            let was_live = live.contains(place);
            live.remove(place);
            was_live
        };
        let (dest, comp) = match action {
            Action::Number(_) | Action::At(_) => return overwrite(A).then_some(action),
            Action::Do(dest, comp) => (dest, comp),
            Action::Rotate(_) => {
                live.remove(A);
                live.insert(D);
                return Some(action);
            }
            Action::Call(callee) => {
                live.remove_range(A..FIRST_CELL);
                if callee == Callee::Function(self.function) {
                    live.insert_range(FIRST_CELL..FIRST_CELL + self.parameters);
                }
                return Some(action);
            }
        };
        let own = match at {
            Some(Cell::Frame(function, cell)) if function == self.function => {
                Some(FIRST_CELL + cell as usize)
            }
            _ => None,
        };
        let mut needed = dest;
        for (register, place) in [(Dest::A, Some(A)), (Dest::D, Some(D)), (Dest::M, own)] {
            if dest.writes(register) && place.is_some_and(|place| !overwrite(place)) {
                needed = needed.without(register);
            }
        }
        if needed == Dest::None {
            // A read through a pointer may be a read of the keyboard.
            if !comp.reads_m() || at.is_some() {
                return None;
            }
            needed = dest;
        }
        live.extend((comp.reads_a() || comp.reads_m() || needed.writes(Dest::M)).then_some(A));
        live.extend(comp.reads_d().then_some(D));
        live.extend(own.filter(|_| comp.reads_m()));
        (!matches!((needed, comp), (Dest::D, Comp::D) | (Dest::A, Comp::A)))
            .then_some(Action::Do(needed, comp))
    }
}
