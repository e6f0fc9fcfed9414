//! Proves that a program goes round the same states, however long the round is. This is Brent's
//! method, over the states at keyboard reads or at even gaps.

/// A state, kept to be known again.
#[derive(Default)]
pub(crate) struct KeptState {
    registers: u64,
    ram: Vec<u16>,
    /// The word that differed last time. It most likely still does, which saves the comparison.
    witness: usize,
}

impl KeptState {
    pub fn keep(&mut self, registers: u64, ram: &[u16]) {
        self.registers = registers;
        ram.clone_into(&mut self.ram);
    }

    /// One must have been kept.
    pub fn is(&mut self, registers: u64, ram: &[u16]) -> bool {
        if registers != self.registers || ram[self.witness] != self.ram[self.witness] {
            return false;
        }
        // Comparing whole slices is far quicker than the search.
        if ram == self.ram {
            return true;
        }
        self.witness = ram.iter().zip(&self.ram).take_while(|(now, before)| now == before).count();
        false
    }
}

#[derive(Default)]
pub struct RepeatFinder {
    kept: KeptState,
    states: u64,
    /// How many states the round has, once it is found.
    round: Option<u64>,
}

impl RepeatFinder {
    /// Whether this state has been shown before. A round is found within four times its length
    /// and lead-in. Only states whose number is a multiple of that length count, so that every
    /// build of a program stops at the same one of the reads in its loop.
    pub fn repeats(&mut self, registers: u64, ram: &[u16]) -> bool {
        if self.round.is_none() && self.states > 0 && self.kept.is(registers, ram) {
            self.round = Some(self.states + 1 - (1 << self.states.ilog2()));
        }
        self.states += 1;
        if self.states.is_power_of_two() {
            self.kept.keep(registers, ram);
        }
        self.round.is_some_and(|round| self.states.is_multiple_of(round))
    }

    /// The input has changed, so that earlier states prove nothing.
    pub fn forget(&mut self) {
        (self.states, self.round) = (0, None);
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
