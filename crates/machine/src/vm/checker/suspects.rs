//! Wrong reads whose value may yet come to nothing. Jack has no short circuit, so sound code such
//! as `(j > 0) & (a[j - 1] > x)` reads outside its array, and then discards what it found.

use hack_platform::THAT;

use super::rules::Finding;
use crate::vm::bytecode::Step;

#[derive(Clone)]
pub(super) struct Suspect {
    /// The word of the stack that depends on the read.
    pub slot: u16,
    /// The step that read.
    pub pc: u32,
    pub finding: Finding,
}

/// In rising order of slot.
#[derive(Clone, Default)]
pub(super) struct Suspects(Vec<Suspect>);

impl Suspects {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, suspect: Suspect) {
        self.0.push(suspect);
    }

    /// Gives up the first, if `step` is more than a part of the same expression. `top` is the
    /// address of the stack's last word.
    pub fn convict(&mut self, step: Step, top: u16) -> Option<Suspect> {
        use Step::*;
        match step {
            _ if self.is_empty() => None,
            PushConstant(_) | PushCell(_) | PushBased { .. } => None,
            Neg | Not | Add | Sub | And | Or | Eq | Gt | Lt => None,
            PopCell(cell) if cell == THAT.into() && self.is_sound(top) => None,
            _ => Some(self.0.remove(0)),
        }
    }

    /// `step` has made one word of the `operands` that lay from `slot` up.
    pub fn combine(&mut self, step: Step, slot: u16, operands: [u16; 2]) {
        let decides = |value| {
            let mut operands = [slot, slot.wrapping_add(1)].into_iter().zip(operands);
            operands.any(|(slot, operand)| self.is_sound(slot) && operand == value)
        };
        if step == Step::And && decides(0) || step == Step::Or && decides(0xFFFF) {
            self.0.retain(|suspect| suspect.slot < slot);
        } else {
            self.0.iter_mut().for_each(|suspect| suspect.slot = suspect.slot.min(slot));
            self.0.dedup_by_key(|suspect| suspect.slot);
        }
    }

    fn is_sound(&self, slot: u16) -> bool {
        !self.0.iter().rev().take(2).any(|suspect| suspect.slot == slot)
    }
}
