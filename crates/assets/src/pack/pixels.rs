//! A model of screen words. `Pixels.jack` is its mirror.
//!
//! Most words repeat a neighbour, so four of those are offered first, each value once. A word that
//! is none of them is spelled out, with each pixel `?` in the context of eight others:
//!
//! ```text
//!         x x
//!       x x x
//! x x x ?
//! ```

use super::coder::Coder;
use super::{Decoder, Stream};

/// The contexts from here on are for offers.
const OFFERS: usize = 256;

pub fn encode(words: &[i16], width: usize) -> Option<Stream> {
    let mut coder = Coder::new();
    let mut last_taken = 0;
    for (at, &word) in words.iter().enumerate() {
        let back = |distance: usize| at.checked_sub(distance).map_or(0, |at| words[at]);
        let offers @ [second, left, first, _] = [2 * width, 1, width, 4 * width].map(back);
        let is_taken = |place: &usize| {
            let offer = offers[*place];
            let seconded = offers[place + 1..].iter().filter(|&&other| other == offer).count();
            let context = OFFERS + 16 * last_taken + 4 * place + seconded;
            !offers[..*place].contains(&offer) && coder.answer(context, word == offer)
        };
        last_taken = (0..offers.len()).find(is_taken).unwrap_or(offers.len());
        if last_taken == offers.len() {
            spell(&mut coder, word, left, [first, second]);
        }
        coder.end_step()?;
    }
    Some(coder.finish(Decoder::Pixels, format!("_pixels({})", words.len())))
}

/// The rows `above` count as white beyond the end of the word.
fn spell(coder: &mut Coder, word: i16, left: i16, above: [i16; 2]) {
    let row = u32::from(word as u16) << 16 | u32::from(left as u16);
    let [first, second] = above.map(|word| u32::from(word as u16));
    for x in 0..16 {
        let near = [(second, x + 1..x + 3), (first, x..x + 3), (row, x + 13..x + 16)];
        let pixels = near.into_iter().flat_map(|(row, places)| places.map(move |x| row >> x & 1));
        let context = pixels.fold(0, |context, pixel| context << 1 | pixel as usize);
        coder.answer(context, word >> x & 1 == 1);
    }
}
