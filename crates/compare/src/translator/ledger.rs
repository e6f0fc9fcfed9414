//! RAM as the VM commands leave it and as the instructions do, and which words must be the same.
//! Changes are on trial until they are kept or dropped.

use std::ops::Range;

use hack_platform::{HEAP, KEYBOARD, SCRATCH, SP, STACK, STATICS, TEMP};
use hack_vm::Op;

use super::effects::{Cell, Effect};
use super::trace::Step;

/// A translator may keep what it likes in so many words above the highest that the stack has been.
pub(super) const SCRATCH_ABOVE_STACK: u16 = 8;

/// A value popped to a static whose variable has no known name.
#[derive(Clone, Copy)]
pub(super) struct Homeless {
    pub cell: Cell,
    pub value: u16,
    /// The variable that the instructions have put it in.
    pub home: Option<u16>,
}

/// Words with the changes that are on trial.
struct Journal {
    words: Vec<u16>,
    old_values: Vec<(u16, u16)>,
}

impl Journal {
    fn get(&self, address: u16) -> u16 {
        self.words[usize::from(address)]
    }

    fn set(&mut self, address: u16, value: u16) {
        let old = std::mem::replace(&mut self.words[usize::from(address)], value);
        self.old_values.push((address, old));
    }

    fn has_set(&self, address: u16) -> bool {
        self.old_values.iter().any(|change| change.0 == address)
    }

    fn undo(&mut self) {
        for (address, old) in self.old_values.drain(..).rev() {
            self.words[usize::from(address)] = old;
        }
    }
}

pub(super) struct Ledger {
    expected: Journal,
    found: Journal,
    /// By address, whether it is known to hold a static.
    is_static: [bool; STACK as usize],
    /// The highest SP before the trial, and in it.
    highest_sp: [u16; 2],
    /// The words that were left unequal, as the top of the stack is while it is in D.
    unsettled: Vec<u16>,
    /// The return addresses that are on trial, for which any value will do.
    return_slots: Vec<u16>,
    /// What a `return` on trial passes over where ARG is above the stack, as it is with no caller.
    passed_over: Range<u16>,
    pub homeless: Vec<Homeless>,
}

impl Ledger {
    pub fn new(ram: &[u16], statics: impl Iterator<Item = u16>) -> Self {
        let journal = || Journal { words: [ram, &[0]].concat(), old_values: Vec::new() };
        let mut is_static = [false; STACK as usize];
        statics.for_each(|address| is_static[usize::from(address)] = true);
        Self {
            expected: journal(),
            found: journal(),
            is_static,
            highest_sp: [ram[usize::from(SP)]; 2],
            unsettled: Vec::new(),
            return_slots: Vec::new(),
            passed_over: 0..0,
            homeless: Vec::new(),
        }
    }

    pub fn expected(&self, address: u16) -> u16 {
        self.expected.get(address)
    }

    pub fn found(&self, address: u16) -> u16 {
        self.found.get(address)
    }

    pub fn expect(&mut self, effect: &Effect<'_>) {
        for &(cell, value) in &effect.writes {
            match cell {
                Cell::At(address) => {
                    self.expected.set(address, value);
                    self.return_slots.retain(|&slot| slot != address);
                }
                Cell::Unnamed(_) => self.homeless.push(Homeless { cell, value, home: None }),
            }
        }
        match (effect.entry.op, effect.return_slot) {
            (Op::Call { .. }, Some(slot)) => self.return_slots.push(slot),
            (Op::Return, Some(slot)) => self.passed_over = slot..effect.sp - 1,
            _ => {}
        }
        self.expected.set(SP.into(), effect.sp);
        self.highest_sp[1] = self.highest_sp[1].max(effect.sp);
    }

    pub fn record(&mut self, step: Step) {
        let Some((address, value)) = step.write else { return };
        self.found.set(address, value);
        if (STATICS..STACK).contains(&address) && !self.is_static[usize::from(address)] {
            let waiting = self.homeless.iter_mut().filter(|it| it.value == value);
            waiting.for_each(|homeless| homeless.home = Some(address));
        }
    }

    /// Whether the book says what this word holds now. Many translators borrow `temp` words, which
    /// does no harm until the program reads them.
    pub fn matters(&self, address: u16) -> bool {
        if TEMP.contains(&address) {
            self.expected.has_set(address)
        } else if (SCRATCH.start..STACK).contains(&address) {
            self.is_static[usize::from(address)]
        } else {
            let end = self.highest_sp[1].saturating_add(SCRATCH_ABOVE_STACK).min(HEAP);
            !(self.expected(SP.into()).max(STACK)..end).contains(&address)
                && !self.passed_over.contains(&address)
        }
    }

    pub fn is_wrong(&self, address: u16) -> bool {
        self.expected(address) != self.found(address)
            && self.matters(address)
            && !self.return_slots.contains(&address)
    }

    /// Whether a command on trial writes this word, or an earlier one has left it to be written.
    pub fn is_due(&self, address: u16) -> bool {
        self.expected.has_set(address) || self.unsettled.contains(&address)
    }

    pub fn has_written(&self, address: u16) -> bool {
        self.found.has_set(address)
    }

    /// Whether SP is right, and each word that the command writes has been written with something.
    pub fn has_done(&self, effect: &Effect<'_>) -> bool {
        let is_written = |&(cell, _): &(Cell, u16)| match cell {
            Cell::At(address) => self.has_written(address),
            Cell::Unnamed(_) => true,
        };
        self.found(SP.into()) == effect.sp && effect.writes.iter().all(is_written)
    }

    /// A word may come more than once.
    pub fn wrong_words(&self) -> impl Iterator<Item = u16> {
        let changes = self.expected.old_values.iter().chain(&self.found.old_values);
        let touched = changes.map(|change| change.0).chain(self.unsettled.iter().copied());
        touched.filter(|&address| self.is_wrong(address))
    }

    pub fn agrees(&self) -> bool {
        self.expected(SP.into()) == self.found(SP.into()) && self.agrees_but_for(&[])
    }

    /// As [`Ledger::agrees`], with the top of the stack in `d`, and not yet counted in SP.
    pub fn agrees_with_top_in(&self, d: u16) -> bool {
        let top = self.found(SP.into());
        top < KEYBOARD
            && self.expected(SP.into()) == top + 1
            && self.expected(top) == d
            && self.agrees_but_for(&[SP.into(), top])
    }

    fn agrees_but_for(&self, excused: &[u16]) -> bool {
        self.wrong_words().all(|address| excused.contains(&address))
            && self.homeless.iter().all(|homeless| homeless.home.is_some())
    }

    pub fn keep(&mut self) {
        for &slot in &self.return_slots {
            self.expected.set(slot, self.found.get(slot));
        }
        let mut unsettled: Vec<u16> = self.wrong_words().collect();
        unsettled.sort_unstable();
        unsettled.dedup();
        self.unsettled = unsettled;
        self.expected.old_values.clear();
        self.found.old_values.clear();
        self.highest_sp[0] = self.highest_sp[1];
        self.drop_trial();
    }

    pub fn drop_trial(&mut self) {
        self.expected.undo();
        self.found.undo();
        self.return_slots.clear();
        self.homeless.clear();
        self.passed_over = 0..0;
        self.highest_sp[1] = self.highest_sp[0];
    }
}
