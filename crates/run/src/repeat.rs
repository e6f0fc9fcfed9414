//! Proves that a program goes round the same states, however long the round is. This is Brent's
//! method, over the states at keyboard reads or at even gaps.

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
