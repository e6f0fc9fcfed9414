//! A model of a picture's runs. `Runs.jack` is its mirror.
//!
//! A column repeats one that lies some way back, or is new. A new column's lists are coded by how
//! they differ from those of the column before, as a fax codes its rows.

use std::collections::HashMap;

use super::coder::Coder;
use super::{Decoder, Stream};

/// The first setting for each kind of number.
const DISTANCES: usize = 0;
const COUNTS: usize = 3;
const EDGES: usize = 4;

/// The decoder's time, roughly, to try one of the guide's runs as a guess.
const GUESS_CYCLES: usize = 30;

pub fn encode(words: &[i16], columns: usize, paired: bool) -> Option<Stream> {
    let lists = 1 + usize::from(paired);
    let mut coder = Coder::new();
    let mut last_seen = HashMap::new();
    let mut last_distance = 0;
    let mut guides: [&[i16]; 2] = [&[], &[]];
    for (column, &start) in words[..columns].iter().enumerate() {
        let distance = last_seen.insert(start, column).map_or(0, |last| column - last);
        coder.signed(DISTANCES + last_distance.min(2), distance as i16);
        last_distance = distance;
        let mut at = start as usize;
        for guide in &mut guides[..lists] {
            let edges = &words[at + 1..][..2 * words[at] as usize];
            if distance == 0 {
                list(&mut coder, edges, guide);
            }
            *guide = edges;
            at += 1 + edges.len();
        }
        coder.end_step()?;
    }
    Some(coder.finish(Decoder::Runs, format!("_runs(to, {columns}, {lists})")))
}

/// Each edge is guessed to be the guide's first of its kind beyond the last edge, if it has one.
fn list(coder: &mut Coder, edges: &[i16], guide: &[i16]) {
    let more = (edges.len() as i16 - guide.len() as i16) / 2;
    coder.signed(COUNTS, more);
    coder.spend(edges.len() * guide.len() / 4 * GUESS_CYCLES);
    let settings = EDGES + if more == 0 { 3 } else { 0 };
    let (mut last, mut miss) = (-1, 0i16);
    for (place, &edge) in edges.iter().enumerate() {
        let guess = guide.iter().skip(place % 2).step_by(2).find(|&&other| other > last);
        let setting = settings + usize::from(miss.unsigned_abs()).min(2);
        miss = edge - guess.unwrap_or(&last);
        coder.signed(setting, miss);
        last = edge;
    }
}
