//! Counts over the whole run and in its worst frame, at no cost when a frame ends.
//!
//! A counter notices that a new frame has begun when it is next added to. Only then does it set
//! aside its part of the worst frame.

use std::ops::Range;

use crate::frames::Frames;

#[derive(Clone, Copy, Debug, Default)]
struct Counter {
    total: u64,
    /// The last frame that added to it, and the total before that frame.
    frame: u64,
    before: u64,
}

/// Sums wrap, so a counter may be taken from before it is added to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Counters {
    counters: Vec<Counter>,
    /// What the worst frame added to the counters that have moved on since.
    set_aside: Vec<(usize, u64)>,
}

impl Counters {
    #[inline]
    pub fn add(&mut self, index: usize, amount: u64, frames: &Frames) {
        if index >= self.counters.len() {
            self.grow(index + 1);
        }
        let counter = &mut self.counters[index];
        if counter.frame != frames.current {
            if counter.frame == frames.worst.number {
                self.set_aside.push((index, counter.total.wrapping_sub(counter.before)));
            }
            (counter.frame, counter.before) = (frames.current, counter.total);
        }
        counter.total = counter.total.wrapping_add(amount);
    }

    #[inline]
    pub fn subtract(&mut self, index: usize, amount: u64, frames: &Frames) {
        self.add(index, amount.wrapping_neg(), frames);
    }

    /// Adds a period of the work clock that ends now, and may have begun frames ago.
    #[inline]
    pub fn add_period(&mut self, index: usize, period: Range<u64>, frames: &Frames) {
        let earlier = frames.began.work.saturating_sub(period.start);
        self.add(index, period.end - period.start - earlier, frames);
        if earlier > 0 {
            let counter = &mut self.counters[index];
            counter.total = counter.total.wrapping_add(earlier);
            counter.before = counter.before.wrapping_add(earlier);
            let worst = &frames.worst.work;
            if period.start < worst.end {
                self.set_aside.push((index, worst.end - worst.start.max(period.start)));
            }
        }
    }

    #[cold]
    fn grow(&mut self, length: usize) {
        self.counters.resize(length, Counter::default());
    }

    /// For when a frame has turned out worse than all before it.
    pub fn forget_worst(&mut self) {
        self.set_aside.clear();
    }

    /// Each of `length` counters, which are all that there are.
    pub fn in_run(&self, length: usize) -> Vec<u64> {
        let mut counts: Vec<u64> = self.counters.iter().map(|counter| counter.total).collect();
        counts.resize(length, 0);
        counts
    }

    /// As [`Counters::in_run`].
    pub fn in_worst_frame(&self, length: usize, frames: &Frames) -> Vec<u64> {
        let counters = self.counters.iter().enumerate();
        let unmoved = counters
            .filter(|(_, counter)| counter.frame == frames.worst.number)
            .map(|(index, counter)| (index, counter.total.wrapping_sub(counter.before)));
        let mut counts = vec![0u64; length];
        for (index, amount) in unmoved.chain(self.set_aside.iter().copied()) {
            counts[index] = counts[index].wrapping_add(amount);
        }
        counts
    }
}
