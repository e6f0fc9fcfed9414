//! The frames in order, in a bounded number of bars.

use serde::Serialize;

use crate::frames::Clock;

/// With one more, each pair of bars becomes one. It is even.
const MOST_BARS: usize = 2048;

/// Frames in a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Bar {
    frames: u64,
    work: Cycles,
    waiting: Cycles,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
struct Cycles {
    sum: u64,
    most: u64,
}

impl Bar {
    fn join(self, next: Bar) -> Bar {
        let join = |a: Cycles, b: Cycles| Cycles { sum: a.sum + b.sum, most: a.most.max(b.most) };
        Bar {
            frames: self.frames + next.frames,
            work: join(self.work, next.work),
            waiting: join(self.waiting, next.waiting),
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Timeline {
    /// All but the last have as many frames as each other.
    pub bars: Vec<Bar>,
    /// How often pairs have been joined.
    halvings: u32,
}

impl Timeline {
    #[inline]
    pub fn add(&mut self, frame: Clock) {
        let one = |cycles| Cycles { sum: cycles, most: cycles };
        let bar = Bar { frames: 1, work: one(frame.work), waiting: one(frame.waiting) };
        match self.bars.last_mut() {
            Some(last) if last.frames < 1 << self.halvings => *last = last.join(bar),
            _ => self.push(bar),
        }
    }

    #[cold]
    fn push(&mut self, bar: Bar) {
        if self.bars.len() == MOST_BARS {
            self.bars = self.bars.chunks(2).map(|pair| pair[0].join(pair[1])).collect();
            self.halvings += 1;
        }
        self.bars.push(bar);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bar_has_the_sum_and_the_most_of_its_frames() {
        let frames: Vec<Clock> =
            (0..10_001).map(|at| Clock { work: at * 7919 % 1000, waiting: at * 31 % 77 }).collect();
        let mut timeline = Timeline::default();
        frames.iter().for_each(|&frame| timeline.add(frame));
        let bar = |frames: &[Clock]| {
            let cycles = |kind: fn(&Clock) -> u64| Cycles {
                sum: frames.iter().map(kind).sum(),
                most: frames.iter().map(kind).max().unwrap(),
            };
            let (work, waiting) = (cycles(|it| it.work), cycles(|it| it.waiting));
            Bar { frames: frames.len() as u64, work, waiting }
        };
        assert_eq!(timeline.bars, frames.chunks(8).map(bar).collect::<Vec<_>>());
    }
}
