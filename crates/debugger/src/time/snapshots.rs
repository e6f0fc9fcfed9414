//! A bounded number of snapshots: close together near the machine, and ever wider apart from it.

use hack_devices::Palette;
use hack_machine::Snapshot;

use super::GAP;
use crate::heap::Heap;

/// One takes 130 kB, and up to 300 kB more for a heap of very many blocks.
const MOST: usize = 400;
/// With the memory checker's state, one takes up to a megabyte more.
const MOST_CHECKED: usize = 150;

pub(super) struct Moment {
    pub cycle: u64,
    pub machine: Snapshot,
    pub heap: Heap,
    pub palette: Palette,
}

pub(super) struct Snapshots {
    /// In order, from the run's start.
    moments: Vec<Moment>,
    most: usize,
}

impl Snapshots {
    pub fn new(is_checked: bool) -> Snapshots {
        Snapshots { moments: Vec::new(), most: if is_checked { MOST_CHECKED } else { MOST } }
    }

    fn count_before(&self, cycle: u64) -> usize {
        self.moments.partition_point(|moment| moment.cycle < cycle)
    }

    pub fn has(&self, cycle: u64) -> bool {
        self.at_or_before(cycle).cycle == cycle
    }

    pub fn at_or_before(&self, cycle: u64) -> &Moment {
        &self.moments[self.count_before(cycle.saturating_add(1)) - 1]
    }

    /// `moment` is where the machine is. The one that goes, if there are too many, is that which
    /// leaves the smallest gap for its distance from there.
    pub fn add(&mut self, moment: Moment) {
        let now = moment.cycle;
        self.moments.insert(self.count_before(now), moment);
        if self.moments.len() > self.most {
            let loss = |index: &usize| {
                let [before, cycle, after] = [0, 1, 2].map(|it| self.moments[index + it - 1].cycle);
                (u128::from(after - before) << 32) / u128::from(cycle.abs_diff(now).max(GAP))
            };
            let least = (1..self.moments.len() - 1).min_by_key(loss);
            least.map(|index| self.moments.remove(index));
        }
    }

    pub fn drop_from(&mut self, cycle: u64) {
        self.moments.truncate(self.count_before(cycle));
    }
}
