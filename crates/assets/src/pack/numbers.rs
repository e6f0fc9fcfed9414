//! A model of tables. `Numbers.jack` is its mirror.
//!
//! It codes the words themselves, their differences, or the differences of those. The setting is
//! made of two bits from each of the last three numbers.

use super::coder::Coder;
use super::{Decoder, Stream};

pub fn encode(words: &[i16]) -> Option<Stream> {
    (0..3).filter_map(|order| of_order(words, order)).min_by_key(|stream| stream.words.len())
}

/// Codes the differences of an order.
fn of_order(words: &[i16], order: usize) -> Option<Stream> {
    let mut coder = Coder::new();
    let (mut last, mut last_slope, mut setting) = (0, 0, 0);
    for &word in words {
        let slope = word.wrapping_sub(last);
        let number = [word, slope, slope.wrapping_sub(last_slope)][order];
        coder.signed(setting, number);
        coder.end_step()?;
        (last, last_slope) = (word, slope);
        setting = setting << 2 & 63 | number as usize & 3;
    }
    Some(coder.finish(Decoder::Numbers, format!("_numbers({}, {order})", words.len())))
}
