//! Finds the least price of a ROM word at which a program fits.
//!
//! An attempt notes all that it was offered, and so foretells its size at other prices. That misses
//! what only a purchase brings on offer, so each attempt corrects the last one's forecast.

use crate::plan::{LEAST_PRICE, Offer, Plan};
use crate::{Declined, Optimised};

/// Each costs a build's time. The smallest build may come on top.
const MOST_ATTEMPTS: usize = 5;
/// As parts of the spare room: what an attempt aims to leave, and what is little enough to stop.
const AIM: f32 = 0.04;
const FULL: f32 = 0.1;

struct Attempt {
    price: f32,
    words: f32,
    /// By rising limit.
    offers: Vec<Offer>,
}

impl Attempt {
    /// The words that are bought at `price` and were not here, or less those given up.
    fn growth(&self, price: f32) -> f32 {
        let bought = |price: f32| {
            self.offers.iter().filter(|it| it.limit >= price).map(|it| it.words as f32).sum::<f32>()
        };
        bought(price) - bought(self.price)
    }

    /// The least price at which the growth is at most `words`.
    fn price_for(&self, words: f32) -> f32 {
        let mut excess = self.growth(LEAST_PRICE) - words;
        let mut price = LEAST_PRICE;
        for offer in &self.offers {
            if excess <= 0.0 {
                break;
            }
            (price, excess) = (offer.limit.next_up(), excess - offer.words as f32);
        }
        if excess > 0.0 { f32::INFINITY } else { price }
    }

    /// The real words for each that this attempt foretold of `other`.
    fn rate(&self, other: &Attempt) -> f32 {
        let rate = (other.words - self.words) / self.growth(other.price);
        if rate.is_finite() { rate } else { 1.0 }
    }
}

/// The fastest build that takes at most `room` words, or else the smallest. For a program that
/// `is_large`, the search starts with a small build, which is much quicker than one far too big.
/// If it `is_tight`, only what that build leaves counts as spare, so the search comes closer.
pub fn fastest(
    room: usize,
    is_large: bool,
    is_tight: bool,
    build_at: impl Fn(&Plan) -> Result<Optimised, Declined>,
) -> Result<Optimised, Declined> {
    let (mut price, mut has_ram_tables) =
        (if is_large { f32::INFINITY } else { LEAST_PRICE }, true);
    // The nearest attempts so far, of those that fit and of those that do not.
    let (mut under, mut over): (Option<(Attempt, Optimised)>, Option<Attempt>) = (None, None);
    let mut spare = room as f32;
    for _ in 0..MOST_ATTEMPTS {
        let mut plan = Plan::at(price);
        plan.has_ram_tables &= has_ram_tables;
        let build = match build_at(&plan) {
            Ok(build) => build,
            Err(Declined::Variables(_)) if plan.has_ram_tables => {
                has_ram_tables = false;
                continue;
            }
            Err(Declined::Variables(_) | Declined::Crowded(_)) if price.is_finite() => break,
            Err(declined) => return Err(declined),
        };
        let (words, fits) = (build.words() as f32, build.words() <= room);
        if fits && !plan.is_tight() || !fits && price.is_infinite() {
            return Ok(build);
        }
        if is_tight && price.is_infinite() {
            spare -= words;
        }
        let latest = Attempt { price, words, offers: plan.into_offers() };
        let (fitting, too_big) = (under.as_ref().map(|it| &it.0), over.as_ref());
        let other = if fits { too_big.or(fitting) } else { fitting.or(too_big) };
        let rate = other.map_or(1.0, |other| latest.rate(other));
        // Code that folds may be no larger than its table, and then all of it may fit.
        let may_all_fit =
            over.is_none() && words + rate.max(0.0) * latest.growth(LEAST_PRICE) <= room as f32;
        if fits && words + FULL * spare >= room as f32 && !may_all_fit && price.is_finite() {
            return Ok(build);
        }
        let aim = f32::max(
            room as f32 - AIM * spare,
            if fits { (words + room as f32) / 2.0 } else { 0.0 },
        );
        price = if fits && may_all_fit {
            LEAST_PRICE
        } else {
            latest.price_for((aim - words) / rate.clamp(0.5, 4.0))
        };
        match fits {
            true => under = Some((latest, build)),
            false => over = Some(latest),
        }
        // A forecast outside what is known to lie between is no use.
        let (low, high) =
            (over.as_ref().map_or(0.0, |it| it.price), under.as_ref().map(|it| it.0.price));
        match high {
            Some(high) if price >= high && low == 0.0 => break,
            Some(high) if price <= low || price >= high => {
                price = (low * high.min(low * 1e4)).sqrt()
            }
            _ => {}
        }
    }
    under.map_or_else(|| build_at(&Plan::smallest()), |(_, build)| Ok(build))
}
