//! Finds the least price of a ROM word at which a program fits.

use crate::plan::{LEAST_PRICE, Plan, Purchase};
use crate::{Declined, Optimised};

/// Each costs a build's time. The smallest build may come on top.
const MOST_ATTEMPTS: usize = 5;
/// As parts of the room: what an attempt aims at, and what is full enough to stop.
const AIM: f32 = 0.975;
const FULL: f32 = 0.93;

/// An attempt that did not fit.
struct Overflow {
    words: f32,
    purchases: Vec<Purchase>,
}

impl Overflow {
    /// The words that were bought, and would not be at `price`.
    fn given_up(&self, price: f32) -> f32 {
        let dearer = self.purchases.iter().take_while(|it| it.limit < price);
        dearer.map(|it| it.words as f32).sum()
    }

    /// The price at which `words` of those are given up.
    fn price_to_give_up(&self, words: f32) -> f32 {
        let mut sum = 0.0;
        let last = self.purchases.iter().find(|it| {
            sum += it.words as f32;
            sum >= words
        });
        last.map_or(f32::INFINITY, |it| it.limit.next_up())
    }
}

/// The fastest build that takes at most `room` words, or else the smallest.
pub fn fastest(
    room: usize,
    attempt: impl Fn(&Plan) -> Result<Optimised, Declined>,
) -> Result<Optimised, Declined> {
    let (mut price, mut has_ram_tables) = (LEAST_PRICE, true);
    let mut overflow: Option<Overflow> = None;
    let mut best: Option<(f32, Optimised)> = None;
    // The real words for each that the passes reckon with.
    let mut rate = 1.0;
    for _ in 0..MOST_ATTEMPTS {
        let mut plan = Plan::at(price);
        plan.has_ram_tables &= has_ram_tables;
        let build = match attempt(&plan) {
            Ok(build) => build,
            Err(Declined::Variables(_)) if plan.has_ram_tables => {
                has_ram_tables = false;
                continue;
            }
            Err(Declined::Variables(_) | Declined::Crowded(_)) => break,
            Err(declined) => return Err(declined),
        };
        let (words, fits) = (build.words() as f32, build.words() <= room);
        if fits && (!plan.is_tight() || words >= FULL * room as f32) || !fits && price.is_infinite()
        {
            return Ok(build);
        }
        if let Some(last) = &overflow {
            rate = ((last.words - words) / last.given_up(price).max(1.0)).clamp(0.1, 10.0);
        }
        if fits {
            best = Some((price, build));
        } else {
            overflow = Some(Overflow { words, purchases: plan.into_purchases() });
        }
        let Some(last) = &overflow else { break };
        price = last.price_to_give_up((last.words - AIM * room as f32) / rate);
        if best.as_ref().is_some_and(|&(known, _)| price >= known) {
            break;
        }
    }
    best.map_or_else(|| attempt(&Plan::smallest()), |(_, build)| Ok(build))
}
