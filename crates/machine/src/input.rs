//! All that comes into a machine from outside. A recording is this log, and going backwards is a
//! snapshot and a replay of it.

use hack_platform::device::Operation;

use crate::keys::{Keys, Press};
use crate::track::Track;

/// By [`Operation::index`], the replies to each operation, kept as keys are. Apart from one another
/// they stay the same for long, in whatever order a loop asks for them.
pub type Replies = [Keys; Operation::COUNT];

/// What the keyboard and the devices have given and will give.
#[derive(Clone, Debug)]
pub struct InputLog {
    keys: Track,
    replies: Box<[Track; Operation::COUNT]>,
    /// How many changes each track's past may hold, so that endless input need take no memory.
    past_room: usize,
    /// What the reads after the keys' future give. With nothing, they stop the machine.
    held: Option<u16>,
    /// Reads and replies together, which tell how far the log has come.
    taken: u64,
    /// The most that has been taken. From `taken` up to it, input is replayed.
    furthest: u64,
    /// The values of `taken` at which input that had been taken was replaced, in order of time.
    rewrites: Vec<u64>,
}

/// How much has been taken from each source.
#[derive(Clone, Copy)]
pub struct Counts {
    pub reads: u64,
    replies: [u64; Operation::COUNT],
}

impl Counts {
    pub fn of(&self, operation: Operation) -> u64 {
        self.replies[operation.index()]
    }
}

/// A point in a log.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    counts: Counts,
    taken: u64,
    rewrites: usize,
}

impl Default for InputLog {
    fn default() -> Self {
        let (keys, replies, rewrites) = Default::default();
        Self { keys, replies, past_room: 0, held: Some(0), taken: 0, furthest: 0, rewrites }
    }
}

impl InputLog {
    /// Holds a key down (0 for none), in place of all the keys that were to come.
    pub fn hold(&mut self, code: u16) {
        self.leave_replay();
        (self.keys.future, self.held) = (Keys::default(), Some(code));
    }

    /// Gives `keys` to the next reads. The read after them gives
    /// [`Stop::KeysUsedUp`](crate::Stop::KeysUsedUp).
    pub fn play(&mut self, keys: Keys) {
        self.leave_replay();
        (self.keys.future, self.held) = (keys, None);
    }

    /// Gives `replies` to the next requests, in place of any that were to come.
    pub fn play_replies(&mut self, replies: Replies) {
        self.leave_replay();
        self.replies.iter_mut().zip(replies).for_each(|(track, future)| track.future = future);
    }

    /// Answers a [`Stop::Request`](crate::Stop::Request) that has no [`InputLog::next_reply`].
    pub fn reply(&mut self, operation: Operation, word: u16) {
        self.leave_replay();
        self.replies[operation.index()].future.extend([Press { code: word, reads: 1 }]);
    }

    /// New input in a replay makes another run, to which the old replies do not belong.
    fn leave_replay(&mut self) {
        if self.is_replaying() {
            self.rewrites.push(self.taken);
            self.replies.iter_mut().for_each(|track| track.future = Keys::default());
        }
        self.furthest = self.taken;
    }

    /// What the next read would give.
    pub fn key(&self) -> u16 {
        self.upcoming().code
    }

    /// What the next request of this kind will get, if the log has it.
    pub fn next_reply(&self, operation: Operation) -> Option<u16> {
        self.replies[operation.index()].future.first().map(|reply| reply.code)
    }

    /// Reads of the keyboard so far, those of addresses past it included.
    pub fn reads(&self) -> u64 {
        self.keys.count
    }

    /// Reads and answered requests so far.
    pub fn taken(&self) -> u64 {
        self.taken
    }

    pub fn counts(&self) -> Counts {
        Counts { reads: self.keys.count, replies: self.replies.each_ref().map(|it| it.count) }
    }

    /// Keeps what is taken from now on. Taking a snapshot does so too.
    pub fn keep_past(&mut self) {
        self.keep_past_up_to(usize::MAX);
    }

    /// As [`InputLog::keep_past`], until a source has changed so many times.
    pub fn keep_past_up_to(&mut self, changes: usize) {
        self.past_room = changes;
    }

    /// What has been read since [`InputLog::keep_past`].
    pub fn past(&self) -> &Keys {
        &self.keys.past
    }

    /// What has been replied since [`InputLog::keep_past`].
    pub fn past_replies(&self) -> [&Keys; Operation::COUNT] {
        self.replies.each_ref().map(|track| &track.past)
    }

    /// The changes in [`InputLog::past_replies`], which are what takes memory.
    pub fn kept_replies(&self) -> usize {
        self.replies.iter().map(|track| track.past.presses().len()).sum()
    }

    /// Takes the input since `since` again, up to `most` times, as long as each source is sure to
    /// give the one word that it gave. Past the log's end, `steady` says what an operation gives
    /// however often it is asked. Returns the number of times.
    pub fn repeat(
        &mut self,
        since: &Counts,
        most: u64,
        steady: impl Fn(Operation) -> Option<u16>,
    ) -> u64 {
        let mut times = most.min(self.keys.repeats_since(since.reads, || self.held));
        for (&operation, &count) in Operation::ALL.iter().zip(&since.replies) {
            let track = &self.replies[operation.index()];
            times = times.min(track.repeats_since(count, || steady(operation)));
        }
        self.consume(times * (self.keys.count - since.reads));
        for (&operation, &count) in Operation::ALL.iter().zip(&since.replies) {
            let track = &self.replies[operation.index()];
            self.take_replies(operation, times * (track.count - count));
        }
        times
    }

    /// The next reads that are sure to give one code; none once the keys are used up.
    #[inline]
    pub(crate) fn upcoming(&self) -> Press {
        self.keys.future.first().unwrap_or(match self.held {
            Some(code) => Press { code, reads: u64::MAX },
            None => Press { code: 0, reads: 0 },
        })
    }

    /// Whether only [`InputLog::hold`] or [`InputLog::play`] can change the key.
    pub fn is_held(&self) -> bool {
        self.held.is_some() && self.keys.future.first().is_none()
    }

    pub(crate) fn is_replaying(&self) -> bool {
        self.taken < self.furthest
    }

    /// Counts `reads` of the [upcoming](InputLog::upcoming) reads as done.
    #[inline]
    pub(crate) fn consume(&mut self, reads: u64) {
        if reads > 0 {
            self.keys.take(reads, self.held.unwrap_or(0), self.past_room);
            self.advance(reads);
        }
    }

    /// One read; nothing once the keys are used up.
    pub(crate) fn read(&mut self) -> Option<u16> {
        let Press { code, reads: 1.. } = self.upcoming() else { return None };
        self.consume(1);
        Some(code)
    }

    /// Takes the next reply. Where the log has none, the last one comes again.
    pub(crate) fn take_reply(&mut self, operation: Operation) -> u16 {
        self.take_replies(operation, 1);
        self.replies[operation.index()].last.code
    }

    fn take_replies(&mut self, operation: Operation, count: u64) {
        if count > 0 {
            let track = &mut self.replies[operation.index()];
            track.take(count, track.last.code, self.past_room);
            self.advance(count);
        }
    }

    #[inline]
    fn advance(&mut self, count: u64) {
        self.taken = self.taken.saturating_add(count);
        self.furthest = self.furthest.max(self.taken);
    }

    /// A light copy for guessing at what a program will do: the keys to come, and the last replies.
    #[cfg(feature = "jit")]
    pub(crate) fn for_guessing(&self) -> InputLog {
        let keys = Track { future: self.keys.future.clone(), ..Track::default() };
        let replies = self.replies.each_ref().map(|it| Track { last: it.last, ..Track::default() });
        InputLog { keys, replies: Box::new(replies), held: self.held, ..InputLog::default() }
    }

    /// Counts from 0 again. What is to come stays.
    pub(crate) fn restart(&mut self) {
        self.replies.iter_mut().chain([&mut self.keys]).for_each(Track::restart);
        (self.taken, self.furthest) = (0, 0);
        self.rewrites.push(0);
    }

    pub(crate) fn mark(&mut self) -> Mark {
        self.keep_past();
        Mark { counts: self.counts(), taken: self.taken, rewrites: self.rewrites.len() }
    }

    /// Goes back or on to `mark`, unless the input that led there has been replaced.
    pub(crate) fn seek(&mut self, mark: Mark) -> Option<()> {
        let is_intact = self.rewrites.get(mark.rewrites..)?.iter().all(|&at| at >= mark.taken);
        if !is_intact || mark.taken > self.furthest {
            return None;
        }
        self.keys.seek(mark.counts.reads);
        self.replies.iter_mut().zip(mark.counts.replies).for_each(|(it, count)| it.seek(count));
        self.taken = mark.taken;
        Some(())
    }
}
