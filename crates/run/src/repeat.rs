//! Proves that a program which polls the keyboard goes round the same states, however long the
//! round is. This is Brent's method, over the states at keyboard reads.

#[derive(Default)]
pub(crate) struct RepeatFinder {
    registers: u64,
    ram: Vec<u16>,
    /// The word that differed last time. It most likely still does, which saves the comparison.
    witness: usize,
    states: u64,
}

impl RepeatFinder {
    /// Whether this state has been shown before. A round is found within three times its length
    /// and lead-in.
    pub fn repeats(&mut self, registers: u64, ram: &[u16]) -> bool {
        if self.states > 0
            && registers == self.registers
            && ram[self.witness] == self.ram[self.witness]
        {
            match ram.iter().zip(&self.ram).position(|(now, before)| now != before) {
                Some(address) => self.witness = address,
                None => return true,
            }
        }
        self.states += 1;
        if self.states.is_power_of_two() {
            self.registers = registers;
            ram.clone_into(&mut self.ram);
        }
        false
    }

    /// The keys have changed, so that earlier states prove nothing.
    pub fn forget(&mut self) {
        self.states = 0;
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
