//! Wrong reads whose value may yet come to nothing. Jack has no short circuit, so sound code such
//! as `(j > 0) & (a[j - 1] > x)` reads outside its array, and then discards what it found.

use hack_platform::{SP, THAT};

use super::bytecode::Step;
use super::memory_fault::MemoryFault;
use super::state::VmState;

#[derive(Clone)]
struct Suspect {
    /// The word of the stack that depends on the read.
    slot: u16,
    /// The step that read.
    pc: u32,
    fault: Box<MemoryFault>,
}

/// In rising order of slot.
#[derive(Clone, Default)]
pub(super) struct Suspects(Vec<Suspect>);

impl Suspects {
    /// The step that is about to run makes a wrong read.
    pub fn add(&mut self, state: &VmState, fault: Box<MemoryFault>) {
        self.0.push(Suspect { slot: state.ram[SP], pc: state.pc, fault });
    }

    /// The step of the read that is reported, if any is.
    pub fn first_read(&self) -> Option<u32> {
        self.0.first().map(|suspect| suspect.pc)
    }

    /// Fails if `step`, which is about to run, is more than a part of the same expression.
    #[inline]
    pub fn follow(&mut self, step: Step, state: &VmState) -> Result<(), Box<MemoryFault>> {
        if self.0.is_empty() {
            return Ok(());
        }
        let top = state.ram[SP].wrapping_sub(1);
        let under = top.wrapping_sub(1);
        let is_sound = |slot| !self.0.iter().rev().take(2).any(|suspect| suspect.slot == slot);
        let decides =
            |value| [top, under].into_iter().any(|it| is_sound(it) && state.ram[it] == value);
        match step {
            Step::PushConstant(_)
            | Step::PushCell(_)
            | Step::PushBased { .. }
            | Step::Neg
            | Step::Not => {}
            Step::PopCell(cell) if cell == THAT.into() && is_sound(top) => {}
            Step::And if decides(0) => self.0.retain(|suspect| suspect.slot < under),
            Step::Or if decides(0xFFFF) => self.0.retain(|suspect| suspect.slot < under),
            Step::Add | Step::Sub | Step::And | Step::Or | Step::Eq | Step::Gt | Step::Lt => {
                self.0.iter_mut().for_each(|suspect| suspect.slot = suspect.slot.min(under));
                self.0.dedup_by_key(|suspect| suspect.slot);
            }
            _ => return Err(self.0[0].fault.clone()),
        }
        Ok(())
    }
}
