//! What a call or a loop may write.

use fixedbitset::FixedBitSet;

use super::calls::CallGraph;
use crate::ir::{Address, CURSOR, Op, Static, Unit, Val};

#[derive(Clone, Debug, Default)]
pub struct Writes {
    pub heap: bool,
    statics: FixedBitSet,
}

impl Writes {
    pub fn has(&self, id: Static) -> bool {
        self.statics.contains(id.index())
    }

    pub fn add(&mut self, op: &Op, effects: &Effects) {
        match op {
            Op::Store(address, ..) => self.heap |= may_be_heap(*address),
            Op::Set(id, _) => self.statics.grow_and_insert(id.index()),
            Op::Fetch(_) => self.statics.grow_and_insert(CURSOR.index()),
            Op::Call(callee, _) => self.include(&effects.0[callee.0 as usize]),
            _ => {}
        }
    }

    fn include(&mut self, other: &Writes) {
        self.heap |= other.heap;
        self.statics.union_with(&other.statics);
    }
}

/// Objects may sit anywhere in RAM, but not at the keyboard or past it.
fn may_be_heap(address: Address) -> bool {
    !matches!(address.base, Val::Const(base)
        if base.wrapping_add(address.offset) >= hack_platform::KEYBOARD as i16)
}

/// What each function may have written when it returns.
pub struct Effects(Vec<Writes>);

impl Effects {
    pub fn of(unit: &Unit, calls: &CallGraph) -> Effects {
        let mut effects = Effects(vec![Writes::default(); unit.functions.len()]);
        for group in &calls.groups {
            let mut writes = Writes::default();
            for function in group.iter().map(|&id| unit.function(id)).filter(|f| f.returns()) {
                writes.heap |= function.makes_requests();
                function.insts().for_each(|inst| writes.add(&inst.op, &effects));
            }
            group.iter().for_each(|id| effects.0[id.0 as usize] = writes.clone());
        }
        effects
    }

    pub fn of_call(&self, callee: crate::ir::FunctionId) -> &Writes {
        &self.0[callee.0 as usize]
    }

    pub fn of_blocks<'a>(&self, blocks: impl Iterator<Item = &'a crate::ir::Block>) -> Writes {
        let mut writes = Writes::default();
        blocks.flat_map(|block| &block.insts).for_each(|inst| writes.add(&inst.op, self));
        writes
    }
}
