//! Finds a loop that waits on a link that is down, and on nothing else.

use hack_machine::Machine;

use crate::repeat::RepeatFinder;

#[derive(Default)]
pub(crate) struct DeadEnd {
    finder: RepeatFinder,
    key_reads: u64,
}

impl DeadEnd {
    /// Hears of every request, and whether it waits on such a link.
    pub fn is_reached(&mut self, machine: &dyn Machine, is_in_vain: bool) -> bool {
        let reads = machine.input().reads();
        if std::mem::replace(&mut self.key_reads, reads) != reads || !is_in_vain {
            self.finder.forget();
            return false;
        }
        self.finder.repeats(machine.hidden_state(), machine.ram())
    }
}
