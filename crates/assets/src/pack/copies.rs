//! A quick coding for screen words: headers that each copy earlier words and announce some literal
//! ones. `Copies.jack` reads it.

use super::{Decoder, Stream};

/// Where a bitmap's words can be copied from, as rows up and words left; as in `Copies.jack`.
const SOURCES: [(usize, usize); 8] =
    [(0, 1), (0, 2), (1, 0), (2, 0), (3, 0), (4, 0), (8, 0), (16, 0)];
const MAX_COPIED: usize = 255;
const MAX_LITERALS: usize = 15;

/// A header is `copied + 256 * source + 2048 * literals`. The fewest are found from the end back.
pub fn encode(words: &[i16], width: usize) -> Stream {
    #[derive(Clone, Copy, Default)]
    struct Plan {
        cost: usize,
        header: usize,
    }
    // The cheapest way on from each place: with a header next, and with literals next.
    let mut from_header = vec![Plan::default(); words.len() + 1];
    let mut from_literals = from_header.clone();
    let mut matching = [0; SOURCES.len()];
    for at in (0..words.len()).rev() {
        let literals =
            |count: usize| Plan { cost: count + from_header[at + count].cost, header: count << 11 };
        let mut plans: Vec<Plan> = (1..=MAX_LITERALS.min(words.len() - at)).map(literals).collect();
        let only_literals = plans.iter().copied().min_by_key(|plan| plan.cost).unwrap_or_default();
        for (source, (up, left)) in SOURCES.into_iter().enumerate() {
            let same = at / width >= up
                && at % width >= left
                && words[at - up * width - left] == words[at];
            matching[source] = if same { (matching[source] + 1).min(MAX_COPIED) } else { 0 };
            let rest = from_literals[at + matching[source]];
            if same {
                plans.push(Plan { header: rest.header + (source << 8) + matching[source], ..rest });
            }
        }
        let best = plans.into_iter().min_by_key(|plan| plan.cost).unwrap_or_default();
        from_header[at] = Plan { cost: best.cost + 1, ..best };
        let no_literals = Plan { header: 0, ..from_header[at] };
        from_literals[at] =
            if only_literals.cost < no_literals.cost { only_literals } else { no_literals };
    }
    let mut stream = Vec::new();
    let mut at = 0;
    while at < words.len() {
        let header = from_header[at].header;
        let literals = at + (header & MAX_COPIED);
        at = literals + (header >> 11);
        stream.push(header as i16);
        stream.extend(&words[literals..at]);
    }
    Stream { decoder: Decoder::Copies, setup: None, words: stream, cycles: 0 }
}
