//! Which values statics and memory words are known to hold.

use hack_platform::{HEAP, SCREEN};

use super::effects::{Effects, Writes};
use crate::ir::cfg::{Cfg, Loops};
use crate::ir::{Access, Address, Block, CURSOR, Function, Inst, Op, Regs, Static, Val, ZERO};

/// The oldest knowledge is dropped past this, which keeps the analysis linear.
const MOST_ENTRIES: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Static(Static),
    Memory(Address),
}

#[derive(Clone, Debug, Default)]
pub struct Held(Vec<(Storage, Val)>);

impl Held {
    pub fn value_in(&self, place: Storage) -> Option<Val> {
        self.0.iter().find(|entry| entry.0 == place).map(|entry| entry.1)
    }

    /// A read that gives `value` for no more than a cell of its own would cost.
    pub fn direct_read(&self, value: Val) -> Option<Op> {
        self.0.iter().rev().filter(|entry| entry.1 == value).find_map(|entry| match entry.0 {
            Storage::Static(id) => Some(Op::Get(id)),
            Storage::Memory(at)
                if at.base == ZERO && (HEAP..SCREEN).contains(&(at.offset as u16)) =>
            {
                Some(Op::Load(at, Access::Memory))
            }
            _ => None,
        })
    }

    /// Moves past one instruction.
    pub fn step(&mut self, inst: &Inst, effects: &Effects) {
        match inst.op {
            Op::Get(id) => self.learn(Storage::Static(id), inst.dest.into()),
            // Only a read that is proved to be of plain memory asks what is held.
            Op::Load(at, _) => self.learn(Storage::Memory(at), inst.dest.into()),
            Op::Set(id, value) => self.learn(Storage::Static(id), value),
            Op::Store(at, _, value) => {
                // Any pointer may alias any word: only another offset from one base is safe.
                self.0
                    .retain(|entry| !matches!(entry.0, Storage::Memory(to) if to.base != at.base));
                self.learn(Storage::Memory(at), value);
            }
            Op::Fetch(_) => self.0.retain(|entry| entry.0 != Storage::Static(CURSOR)),
            Op::Call(callee, _) => self.forget(effects.of_call(callee)),
            _ => {}
        }
    }

    fn learn(&mut self, place: Storage, value: Val) {
        self.0.retain(|entry| entry.0 != place);
        if self.0.len() == MOST_ENTRIES {
            self.0.remove(0);
        }
        self.0.push((place, value));
    }

    fn forget(&mut self, writes: &Writes) {
        self.0.retain(|entry| match entry.0 {
            Storage::Static(id) => !writes.has(id),
            Storage::Memory(_) => !writes.heap,
        });
    }
}

/// Calls `visit` on each block with what is held at its start. It must step through the block.
pub fn walk(
    function: &mut Function,
    effects: &Effects,
    mut visit: impl FnMut(&mut Block, &mut Regs, &mut Held),
) {
    let cfg = Cfg::of(function);
    let bodies = Loops::of(&cfg).bodies(&cfg);
    let mut at_end: Vec<Option<Held>> = vec![None; function.blocks.len()];
    for &id in &cfg.order {
        let mut entries = cfg.entries(id).map(|pred| at_end[pred.index()].as_ref());
        let mut held = entries.next().flatten().cloned().unwrap_or_default();
        for other in entries {
            held.0.retain(|entry| other.is_some_and(|other| other.0.contains(entry)));
        }
        held.forget(&effects.of_blocks(bodies[id.index()].iter().map(|&id| function.block(id))));
        visit(&mut function.blocks[id.index()], &mut function.regs, &mut held);
        at_end[id.index()] = Some(held);
    }
}
