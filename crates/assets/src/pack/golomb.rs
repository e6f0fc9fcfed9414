//! A quick coding for small or slowly changing numbers: exponential Golomb codes. `Golomb.jack`
//! reads it.

use super::{Decoder, Stream, literal};

/// Codes each word's excess over the least, or else its difference from the one before, with the
/// sign as the lowest bit.
pub fn encode(words: &[i16]) -> Stream {
    let least = words.iter().copied().min().unwrap_or(0);
    let excesses: Vec<i16> = words.iter().map(|word| word.wrapping_sub(least)).collect();
    let before = std::iter::once(&0).chain(words);
    let differences = words.iter().zip(before).map(|(word, before)| word.wrapping_sub(*before));
    let differences: Vec<i16> = differences.map(|change| change << 1 ^ change >> 15).collect();
    let (values, order, base, sums) = (0..12)
        .flat_map(|order| [(&excesses, order, least, false), (&differences, order, 0, true)])
        .min_by_key(|&(values, order, ..)| length(values, order))
        .expect("there are orders to try");
    let base = literal(base.wrapping_sub(1 << order));
    let setup = Some(format!("_golomb({order}, {base}, {sums})"));
    Stream { decoder: Decoder::Golomb, setup, words: codes(values, order), cycles: 0 }
}

/// The words that [`codes`] gives.
fn length(values: &[i16], order: u32) -> u32 {
    let bits = |value: &i16| 2 * (u32::from(*value as u16) + (1 << order)).ilog2() + 1 - order;
    values.iter().map(bits).sum::<u32>().div_ceil(16)
}

/// The codes' bits, highest first. The zeros that fill the last word begin a code that never ends.
fn codes(values: &[i16], order: u32) -> Vec<i16> {
    let mut bits = Vec::new();
    for value in values {
        let number = u32::from(*value as u16) + (1 << order);
        bits.extend((order..number.ilog2()).map(|_| 0));
        bits.extend((0..=number.ilog2()).rev().map(|bit| (number >> bit & 1) as i16));
    }
    bits.resize(bits.len().next_multiple_of(16), 0);
    bits.chunks(16).map(|bits| bits.iter().fold(0, |word, bit| word << 1 | bit)).collect()
}
