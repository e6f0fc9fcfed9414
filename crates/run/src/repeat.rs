//! Proves that a program goes round the same states, however long the round is. This is Brent's
//! method, over the states at keyboard reads or at even gaps.

use crate::machine::Machine;

/// The cycles between two samples. A counter that wraps makes a round of 65,536 turns, so with a
/// power of two the samples repeat after no more of them than a turn has instructions.
const GAP: u64 = 1 << 22;

#[derive(Default)]
pub(crate) struct RepeatFinder {
    registers: u64,
    ram: Vec<u16>,
    /// The word that differed last time. It most likely still does, which saves the comparison.
    witness: usize,
    states: u64,
    /// How many states the round has, once it is found.
    round: Option<u64>,
}

impl RepeatFinder {
    /// Whether this state has been shown before. A round is found within four times its length
    /// and lead-in. Only states whose number is a multiple of that length count, so that every
    /// build of a program stops at the same one of the reads in its loop.
    pub fn repeats(&mut self, registers: u64, ram: &[u16]) -> bool {
        if self.round.is_none() && self.states > 0 && self.is_kept(registers, ram) {
            self.round = Some(self.states + 1 - (1 << self.states.ilog2()));
        }
        self.states += 1;
        if self.states.is_power_of_two() {
            self.registers = registers;
            ram.clone_into(&mut self.ram);
        }
        self.round.is_some_and(|round| self.states.is_multiple_of(round))
    }

    fn is_kept(&mut self, registers: u64, ram: &[u16]) -> bool {
        if registers != self.registers || ram[self.witness] != self.ram[self.witness] {
            return false;
        }
        let difference = ram.iter().zip(&self.ram).position(|(now, before)| now != before);
        self.witness = difference.unwrap_or(self.witness);
        difference.is_none()
    }

    /// The keys have changed, so that earlier states prove nothing.
    pub fn forget(&mut self) {
        (self.states, self.round) = (0, None);
    }
}

/// Finds a round that reads no key and is too long for the CPU's own search.
#[derive(Default)]
pub(crate) struct Sampler {
    finder: RepeatFinder,
    key_reads: u64,
    next_cycle: u64,
    is_done: bool,
}

impl Sampler {
    pub fn next_cycle(&self) -> Option<u64> {
        (!self.is_done).then_some(self.next_cycle)
    }

    /// Takes a sample if one is due. It is true once, when the state has been seen before.
    pub fn finds_round(&mut self, machine: &dyn Machine) -> bool {
        if self.is_done || machine.cycles() < self.next_cycle {
            return false;
        }
        self.next_cycle = machine.cycles().saturating_add(GAP);
        if std::mem::replace(&mut self.key_reads, machine.key_reads()) != self.key_reads {
            self.finder.forget();
            return false;
        }
        self.is_done = self.finder.repeats(machine.registers(), machine.ram());
        self.is_done
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counter_repeats_only_once_it_has_wrapped() {
        let mut finder = RepeatFinder::default();
        let found = (0..1u32 << 20).find(|&turn| finder.repeats(0, &[7, turn as u16]));
        assert!((1 << 16..3 << 16).contains(&found.unwrap()));
    }
}
