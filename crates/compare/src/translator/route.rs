//! Whether the code of a command has come to its end. RAM is often right a few instructions
//! sooner, and a wrong jump among those must not count against the next command.

use hack_vm::Op;

use super::effects::Effect;
use super::plan::Plan;
use super::trace::Step;

/// A label further on than this is not of the same command.
const NEARBY: u16 = 96;

/// Where a command is to leave the CPU.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    /// After its code.
    Onward,
    /// After its code, which has branches: a comparison.
    PastBranches,
    /// After a test that does not jump to this address: an `if-goto` that is not taken.
    NotTo(Option<u16>),
    /// At the end of a jump to this address or, if that is not known, to any label.
    To(Option<u16>),
}

impl Goal {
    /// `word` reads RAM as it is before the command.
    pub fn of(effect: &Effect<'_>, plan: &Plan<'_>, word: impl Fn(u16) -> u16) -> Goal {
        let destination = plan.binding(effect.position).destination;
        match effect.entry.op {
            Op::Eq | Op::Lt | Op::Gt => Goal::PastBranches,
            Op::IfGoto(_) if !effect.is_taken => Goal::NotTo(destination),
            Op::IfGoto(_) | Op::Goto(_) | Op::Call { .. } => Goal::To(destination),
            Op::Return => Goal::To(effect.return_slot.map(word)),
            _ => Goal::Onward,
        }
    }
}

pub(super) struct Route<'a> {
    plan: &'a Plan<'a>,
    goal: Goal,
    /// Where a shared routine is to come back to.
    resume: Option<u16>,
    /// Where the branches meet again.
    join: u16,
    has_tested: bool,
    is_lost: bool,
    pub has_arrived: bool,
}

impl<'a> Route<'a> {
    pub fn new(plan: &'a Plan<'a>, goal: Goal) -> Self {
        let has_arrived = goal == Goal::Onward;
        Self { plan, goal, resume: None, join: 0, has_tested: false, is_lost: false, has_arrived }
    }

    pub fn follow(&mut self, step: Step) {
        if let Goal::To(destination) = self.goal {
            let has_label = || self.plan.names.has_label_at(step.next);
            self.has_arrived =
                step.has_jumped() && destination.map_or_else(has_label, |it| it == step.next);
            return;
        }
        self.has_tested |= step.is_conditional();
        if self.resume.is_some() {
            self.resume.take_if(|resume| *resume == step.next && step.has_jumped());
        } else if step.can_jump() {
            self.branch(step);
        } else if !step.word.is_constant() && step.word.writes_d() && !step.word.reads_m() {
            self.resume = step.pc.checked_sub(1).and_then(|load| self.nearby_label(load));
        }
        self.has_arrived = !self.is_lost
            && self.resume.is_none()
            && step.next >= self.join
            && (self.has_tested || self.goal == Goal::Onward);
    }

    fn branch(&mut self, step: Step) {
        let strays = step.next != step.pc + 1;
        match self.goal {
            Goal::PastBranches => {
                // The branches end at the furthest label that any of them names.
                let mut address = step.pc.saturating_sub(1);
                while address < self.join.clamp(step.pc, step.pc + NEARBY) {
                    self.join = self.join.max(self.nearby_label(address).unwrap_or(0));
                    address += 1;
                }
                self.is_lost |= strays && !(step.pc..=self.join).contains(&step.next);
            }
            Goal::NotTo(label) => {
                let skips_a_jump = step.a == step.pc + 3 && label.is_some_and(|it| it != step.a);
                if skips_a_jump {
                    self.join = step.a;
                }
                self.is_lost |= strays && !skips_a_jump;
            }
            Goal::Onward | Goal::To(_) => {}
        }
    }

    /// The label that the word at `address` loads, if that comes soon after it.
    fn nearby_label(&self, address: u16) -> Option<u16> {
        let label = self.plan.names.label_loaded_at(address)?;
        (address + 1..=address + NEARBY).contains(&label).then_some(label)
    }
}
