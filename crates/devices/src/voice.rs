//! Turns tones into samples, for the sound card and for WAV files alike.

use std::collections::VecDeque;
use std::f64::consts::TAU;

/// The longest time that tones may wait to be heard.
pub const MOST_QUEUED_MILLIS: u64 = 60_000;
const LOUDNESS: f64 = 0.2;
/// A tone swells and dies away in this time, so that it does not click.
const FADE_SECONDS: f64 = 0.002;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tone {
    /// 0 is a rest.
    pub hertz: u16,
    pub millis: u16,
}

impl Tone {
    /// Sample `index` of `length`: the first harmonics of a square wave, as far as `rate` can carry.
    pub(crate) fn sample(self, index: u64, length: u64, rate: u32) -> i16 {
        let (rate, hertz) = (f64::from(rate), f64::from(self.hertz));
        let harmonics = [1.0, 3.0, 5.0].into_iter().filter(|times| times * hertz < rate / 2.0);
        let phase = TAU * hertz * index as f64 / rate;
        let wave: f64 = harmonics.map(|times| (phase * times).sin() / times).sum();
        let fade = (index.min(length - index) as f64 / rate / FADE_SECONDS).min(1.0);
        (wave * fade * LOUDNESS * f64::from(i16::MAX)) as i16
    }
}

/// Plays tones one after another, as they come.
#[derive(Debug, Default)]
pub struct Voice {
    tones: VecDeque<Tone>,
    queued_millis: u64,
    /// The samples of the first tone that have been given.
    position: u64,
}

impl Voice {
    /// A computer that runs faster than its clock makes tones faster than they can be heard, and
    /// those that would wait too long are dropped.
    pub fn add(&mut self, tone: Tone) {
        if self.queued_millis + u64::from(tone.millis) <= MOST_QUEUED_MILLIS {
            self.queued_millis += u64::from(tone.millis);
            self.tones.push_back(tone);
        }
    }

    pub fn is_silent(&self) -> bool {
        self.tones.is_empty()
    }

    /// At `rate` samples a second. It is silence when no tone is left.
    pub fn next_sample(&mut self, rate: u32) -> i16 {
        while let Some(&tone) = self.tones.front() {
            let length = u64::from(tone.millis) * u64::from(rate) / 1000;
            if self.position < length {
                self.position += 1;
                return tone.sample(self.position - 1, length, rate);
            }
            self.tones.pop_front();
            (self.position, self.queued_millis) = (0, self.queued_millis - u64::from(tone.millis));
        }
        0
    }
}
