//! How one attempt at a build weighs speed against size: by the price of a ROM word, in cycles.

use std::sync::Mutex;

/// The least price. Below it, data that is read once would leave the table for next to nothing.
pub const LEAST_PRICE: f32 = 10.0;
/// However often code is thought to run, it gets no more words than this for each cycle that one
/// run saves. That bounds a build's time, and the harm of a wrong guess.
const MOST_WORDS_A_CYCLE: f32 = 12.0;
/// What the usual small choice for speed saves, in cycles for each word that it takes.
const SMALL_CHANGE: f32 = 3.0;
/// Like things are valued up to this factor apart, so that they are given up one by one.
const SPREAD: f32 = 1.6;

/// ROM words that could be spent for speed.
#[derive(Clone, Copy, Debug)]
pub struct Offer {
    /// The highest price at which they are.
    pub limit: f32,
    pub words: u32,
}

#[derive(Debug)]
pub struct Plan {
    price: f32,
    /// Whether RAM below the heap may hold the tables for shifts and squares.
    pub has_ram_tables: bool,
    offers: Mutex<Vec<Offer>>,
}

impl Plan {
    pub fn at(price: f32) -> Plan {
        Plan { price, has_ram_tables: price.is_finite(), offers: Mutex::default() }
    }

    pub fn smallest() -> Plan {
        Plan::at(f32::INFINITY)
    }

    /// Whether anything was given up to fit the ROM.
    pub fn is_tight(&self) -> bool {
        self.price > LEAST_PRICE
    }

    /// Whether code that runs so often is worth a word or two for a few cycles.
    pub fn wants_speed(&self, runs: f32) -> bool {
        runs * SMALL_CHANGE >= self.price
    }

    /// How many of `count` like stretches of code want speed, each for `words`.
    pub fn speeds_some(&self, count: usize, runs: f32, words: f32) -> usize {
        self.buys_some(count, runs, SMALL_CHANGE * words, words)
    }

    fn note(&self, offer: Offer) {
        if offer.limit >= LEAST_PRICE && offer.words > 0 {
            self.offers.lock().expect("no thread panics with the lock").push(offer);
        }
    }

    /// Whether `words` would be well spent to save `cycles` in each of `runs`.
    pub fn affords(&self, runs: f32, cycles: f32, words: f32) -> bool {
        words <= 0.0 || limit(runs, cycles, words) >= self.price
    }

    /// As [`Plan::affords`], for a caller that then spends them.
    pub fn buys(&self, runs: f32, cycles: f32, words: f32) -> bool {
        self.note(Offer { limit: limit(runs, cycles, words), words: words as u32 });
        self.affords(runs, cycles, words)
    }

    /// How many of `count` like things are bought, each for `words`.
    pub fn buys_some(&self, count: usize, runs: f32, cycles: f32, words: f32) -> usize {
        let worth = |nth: usize| 1.0 + (SPREAD - 1.0) * nth as f32 / count as f32;
        (0..count).filter(|&nth| self.buys(runs * worth(nth), cycles, words)).count()
    }

    /// By rising limit, and the same on any number of threads.
    pub fn into_offers(self) -> Vec<Offer> {
        let mut offers = self.offers.into_inner().expect("no thread panics with the lock");
        offers.sort_by(|a, b| a.limit.total_cmp(&b.limit).then(a.words.cmp(&b.words)));
        offers
    }
}

fn limit(runs: f32, cycles: f32, words: f32) -> f32 {
    if words <= cycles * MOST_WORDS_A_CYCLE { runs * cycles / words } else { 0.0 }
}

/// A factor that tells the `nth` of many like things from the others.
pub fn spread(nth: usize) -> f32 {
    const STEPS: usize = 64;
    // 39 is near the golden section of 64, so neighbours lie far apart.
    1.0 + (SPREAD - 1.0) * (nth * 39 % STEPS) as f32 / STEPS as f32
}
