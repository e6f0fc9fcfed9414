//! An adaptive binary arithmetic coder that needs no multiplication. `Coder.jack` is its mirror.
//!
//! A model asks yes-or-no questions, each in one of 336 contexts, and a context learns the odds of
//! its answers. The rarer answer gets a width at the top of the range. That width is its chance
//! times a typical range, and not times the true one, which costs a few percent.

use super::{Decoder, Stream};

const CONTEXTS: usize = 336;
/// The range is doubled until it is at least this.
const MIN_RANGE: u32 = 8192;
const TYPICAL_RANGE: u32 = 11000;
/// A context's counts are halved when it has seen this many answers.
const MAX_SEEN: u32 = 63;
/// The decoder's queue. One step of a model may read no more words than it holds.
const QUEUE: usize = 32;

/// The decoder's time, roughly, for an answer, for a bit of the code and for a model's step.
const ANSWER_CYCLES: usize = 170;
const BIT_CYCLES: usize = 50;
const STEP_CYCLES: usize = 300;
/// Data that would take longer is left to the quick codings. This is 0.36 s at 25 MHz.
const MAX_CYCLES: usize = 9_000_000;

#[derive(Clone, Copy, Default)]
struct Odds {
    seen: u32,
    /// How many of those were not the usual answer.
    rare: u32,
    usual: bool,
}

pub struct Coder {
    odds: [Odds; CONTEXTS],
    range: u32,
    /// The bottom of the range, highest bit first: a bit for each that the decoder has read.
    low: Vec<u8>,
    /// How many words the decoder had read before this step.
    read: usize,
    cycles: usize,
}

impl Coder {
    pub fn new() -> Self {
        Self { odds: [Odds::default(); CONTEXTS], range: 1, low: Vec::new(), read: 0, cycles: 0 }
    }

    /// Codes `answer`, and gives it back.
    pub fn answer(&mut self, context: usize, answer: bool) -> bool {
        while self.range < MIN_RANGE {
            self.range *= 2;
            self.low.push(0);
            self.cycles += BIT_CYCLES;
        }
        self.cycles += ANSWER_CYCLES;
        let odds = self.odds[context];
        let width = TYPICAL_RANGE / (3 * odds.seen + 2) * (3 * odds.rare + 1);
        self.range -= width;
        if answer != odds.usual {
            self.raise(self.range);
            self.range = width;
        }
        self.odds[context] = odds.after(answer);
        answer
    }

    /// Codes a number as `Signed.jack` reads it, in one of 64 settings.
    pub fn signed(&mut self, setting: usize, number: i16) {
        let size = usize::from(number.unsigned_abs());
        let bits = if size < 3 { 0 } else { (size - 2).ilog2() as usize };
        let class = size.min(3) + bits;
        for asked in 0..=class {
            self.answer(if asked < 3 { 4 * setting + asked } else { 256 + asked }, asked < class);
        }
        for bit in (0..bits).rev() {
            self.answer(288 + bit, (size - 2) >> bit & 1 == 1);
        }
        if number != 0 {
            self.answer(4 * setting + 3, number < 0);
        }
    }

    /// Counts time that the decoder's model spends beyond its usual step.
    pub fn spend(&mut self, cycles: usize) {
        self.cycles += cycles;
    }

    /// Ends a step of the model, or gives up if the decoder would be too slow or run out of words.
    pub fn end_step(&mut self) -> Option<()> {
        let before = std::mem::replace(&mut self.read, self.low.len().div_ceil(16));
        self.cycles += STEP_CYCLES;
        (self.read - before <= QUEUE && self.cycles <= MAX_CYCLES).then_some(())
    }

    /// The decoder supplies zeros after the last word, so the code ends in as many as it can.
    pub fn finish(mut self, decoder: Decoder, setup: String) -> Stream {
        let spare = self.range.ilog2();
        self.raise((1 << spare) - 1);
        self.low.truncate(self.low.len() - spare as usize);
        self.low.truncate(self.low.iter().rposition(|&bit| bit == 1).map_or(0, |last| last + 1));
        self.low.resize(self.low.len().next_multiple_of(16), 0);
        let word = |bits: &[u8]| bits.iter().fold(0, |word, &bit| word << 1 | i16::from(bit));
        let words = self.low.chunks(16).map(word).collect();
        Stream { decoder, setup: Some(setup), words, cycles: self.cycles }
    }

    /// Adds to the bottom of the range.
    fn raise(&mut self, mut carry: u32) {
        for bit in self.low.iter_mut().rev() {
            if carry == 0 {
                break;
            }
            carry += u32::from(*bit);
            *bit = (carry % 2) as u8;
            carry /= 2;
        }
    }
}

impl Odds {
    fn after(mut self, answer: bool) -> Self {
        if answer != self.usual {
            if self.seen == 2 * self.rare {
                self.usual = answer;
            } else {
                self.rare += 1;
            }
        }
        self.seen += 1;
        if self.seen == MAX_SEEN {
            self.seen /= 2;
            self.rare /= 2;
        }
        self
    }
}
