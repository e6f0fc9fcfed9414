//! All that comes into a machine from outside. A recording is this log, and going backwards is a
//! snapshot and a replay of it.

use crate::keys::{Keys, Press};

/// What the keyboard has given and will give, read after read.
#[derive(Clone, Debug)]
pub struct InputLog {
    /// Empty unless `keeps_past`, so that endless typing takes no memory.
    past: Keys,
    keeps_past: bool,
    future: Keys,
    /// What the reads after `future` give. With nothing, they stop the machine.
    held: Option<u16>,
    reads: u64,
    /// The most reads that there have been. Those from `reads` up to it are replayed.
    furthest: u64,
    /// The reads at which input that had been read was replaced, in order of time.
    rewrites: Vec<u64>,
}

/// A point in a log.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    reads: u64,
    rewrites: usize,
}

impl Default for InputLog {
    fn default() -> Self {
        let (past, future, rewrites) = Default::default();
        Self { past, keeps_past: false, future, held: Some(0), reads: 0, furthest: 0, rewrites }
    }
}

impl InputLog {
    /// Holds a key down (0 for none), in place of all that was to come.
    pub fn hold(&mut self, code: u16) {
        self.replace_future(Keys::default(), Some(code));
    }

    /// Gives `keys` to the next reads. The read after them gives
    /// [`Stop::KeysUsedUp`](crate::Stop::KeysUsedUp).
    pub fn play(&mut self, keys: Keys) {
        self.replace_future(keys, None);
    }

    fn replace_future(&mut self, future: Keys, held: Option<u16>) {
        if self.is_replaying() {
            self.rewrites.push(self.reads);
        }
        (self.future, self.held, self.furthest) = (future, held, self.reads);
    }

    /// What the next read would give.
    pub fn key(&self) -> u16 {
        self.upcoming().code
    }

    /// Reads of the keyboard so far, those of addresses past it included.
    pub fn reads(&self) -> u64 {
        self.reads
    }

    /// Keeps what is read from now on. Taking a snapshot does so too.
    pub fn keep_past(&mut self) {
        self.keeps_past = true;
    }

    /// What has been read since [`InputLog::keep_past`].
    pub fn past(&self) -> &Keys {
        &self.past
    }

    /// The next reads that are sure to give one code; none once the keys are used up.
    #[inline]
    pub(crate) fn upcoming(&self) -> Press {
        self.future.first().unwrap_or(match self.held {
            Some(code) => Press { code, reads: u64::MAX },
            None => Press { code: 0, reads: 0 },
        })
    }

    /// Whether only [`InputLog::hold`] or [`InputLog::play`] can change the key.
    pub(crate) fn is_held(&self) -> bool {
        self.held.is_some() && self.future.first().is_none()
    }

    pub(crate) fn is_replaying(&self) -> bool {
        self.reads < self.furthest
    }

    /// Counts `reads` of the [upcoming](InputLog::upcoming) reads as done.
    #[inline]
    pub(crate) fn consume(&mut self, reads: u64) {
        if reads == 0 {
            return;
        }
        let held = Press { code: self.held.unwrap_or(0), reads };
        let press = self.future.take_first(reads).unwrap_or(held);
        self.past.extend(self.keeps_past.then_some(press));
        self.reads = self.reads.saturating_add(reads);
        self.furthest = self.furthest.max(self.reads);
    }

    /// One read; nothing once the keys are used up.
    pub(crate) fn read(&mut self) -> Option<u16> {
        let Press { code, reads: 1.. } = self.upcoming() else { return None };
        self.consume(1);
        Some(code)
    }

    /// Counts from 0 again. What is to come stays.
    pub(crate) fn restart(&mut self) {
        (self.past, self.reads, self.furthest) = (Keys::default(), 0, 0);
        self.rewrites.push(0);
    }

    pub(crate) fn mark(&mut self) -> Mark {
        self.keep_past();
        Mark { reads: self.reads, rewrites: self.rewrites.len() }
    }

    /// Goes back or on to `mark`, unless the input that led there has been replaced.
    pub(crate) fn seek(&mut self, mark: Mark) -> Option<()> {
        let is_intact = self.rewrites.get(mark.rewrites..)?.iter().all(|&at| at >= mark.reads);
        if !is_intact || mark.reads > self.furthest {
            return None;
        }
        while self.reads < mark.reads {
            self.consume(self.upcoming().reads.min(mark.reads - self.reads));
        }
        self.past.give_back(&mut self.future, self.reads - mark.reads);
        self.reads = mark.reads;
        Some(())
    }
}
