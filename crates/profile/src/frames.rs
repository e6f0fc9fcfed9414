//! What the frames cost, in memory that does not grow with their number.

use std::ops::Range;

use crate::histogram::Histogram;
use crate::timeline::Timeline;

/// Cycles, in the two kinds that they come in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Clock {
    pub work: u64,
    pub waiting: u64,
}

impl Clock {
    pub fn cycles(self) -> u64 {
        self.work + self.waiting
    }

    pub fn advance(&mut self, cycles: u64, is_waiting: bool) {
        let waited = if is_waiting { cycles } else { 0 };
        (self.work, self.waiting) = (self.work + cycles - waited, self.waiting + waited);
    }
}

/// The first of the frames that worked hardest.
#[derive(Clone, Debug, Default)]
pub(crate) struct WorstFrame {
    /// From 1, once there is a frame.
    pub number: u64,
    /// Its period of the work clock.
    pub work: Range<u64>,
    pub waiting: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Frames {
    /// The number of the frame under way. Number 0 is start-up, and does not count as a frame.
    pub current: u64,
    pub began: Clock,
    pub worst: WorstFrame,
    pub work: Histogram,
    pub waiting: Histogram,
    pub elapsed: Histogram,
    pub timeline: Timeline,
}

impl Frames {
    /// How many are whole.
    pub fn count(&self) -> u64 {
        self.current.saturating_sub(1)
    }

    /// Ends the frame under way, and tells whether it is the worst so far.
    pub fn end(&mut self, now: Clock) -> bool {
        let (number, began) = (self.current, self.began);
        (self.current, self.began) = (number + 1, now);
        if number == 0 {
            return false;
        }
        let frame = Clock { work: now.work - began.work, waiting: now.waiting - began.waiting };
        self.work.add(frame.work);
        self.waiting.add(frame.waiting);
        self.elapsed.add(frame.cycles());
        self.timeline.add(frame);
        let is_worst = number == 1 || frame.work > self.worst.work.end - self.worst.work.start;
        if is_worst {
            self.worst = WorstFrame { number, work: began.work..now.work, waiting: frame.waiting };
        }
        is_worst
    }
}
