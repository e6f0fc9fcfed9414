//! One source of input: the keyboard, or the replies to one operation.

use crate::keys::{Keys, Press};

#[derive(Clone, Debug)]
pub(crate) struct Track {
    pub past: Keys,
    pub future: Keys,
    /// How many words have been taken.
    pub count: u64,
    /// The last of them, and at least how often in a row it has come.
    pub last: Press,
}

impl Default for Track {
    fn default() -> Self {
        let (past, future) = Default::default();
        Self { past, future, count: 0, last: Press { code: 0, reads: 0 } }
    }
}

impl Track {
    /// Takes `count` words that are alike: the first of the future or, with none, `otherwise`.
    #[inline]
    pub fn take(&mut self, count: u64, otherwise: u16, past_room: usize) {
        let taken =
            self.future.take_first(count).unwrap_or(Press { code: otherwise, reads: count });
        if self.past.presses().len() < past_room {
            self.past.extend([taken]);
        }
        self.count = self.count.saturating_add(count);
        let earlier = if self.last.code == taken.code { self.last.reads } else { 0 };
        self.last = Press { code: taken.code, reads: earlier.saturating_add(count) };
    }

    /// Goes back or on to where `count` words had been taken.
    pub fn seek(&mut self, count: u64) {
        while let Some(next) = self.future.first().filter(|_| self.count < count) {
            self.take(next.reads.min(count - self.count), 0, usize::MAX);
        }
        self.past.give_back(&mut self.future, self.count.saturating_sub(count));
        (self.count, self.last.reads) = (count, 0);
    }

    /// How often the words since `count` are sure to come again. They must be alike. `beyond` is
    /// what is sure to come after the future.
    pub fn repeats_since(&self, count: u64, beyond: impl FnOnce() -> Option<u16>) -> u64 {
        let taken = self.count - count;
        if taken == 0 {
            return u64::MAX;
        }
        let next = self.future.first().or_else(|| Some(Press { code: beyond()?, reads: u64::MAX }));
        let alike = next.filter(|next| next.code == self.last.code && taken <= self.last.reads);
        alike.map_or(0, |next| next.reads / taken)
    }

    /// Counts from 0 again. What is to come stays.
    pub fn restart(&mut self) {
        *self = Track { future: std::mem::take(&mut self.future), ..Track::default() };
    }
}
