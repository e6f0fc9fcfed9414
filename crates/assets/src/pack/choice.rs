//! Chooses the codings of all a manifest's data together, since the decoders are shared.

use super::decoder::{self, Decoder};
use super::{Coding, Data, Shape};

/// A ROM word is worth this many cycles of decoding.
const CYCLES_A_WORD: usize = 20_000;

/// The ROM words that the models must save to be given their block of the heap.
const HEAP_PRICE: usize = 500;

/// The ROM words that a model must save on a picture that may be drawn in any frame.
const REDRAW_PRICE: usize = 1600;

pub struct Packing<'a> {
    codings: Vec<Coding<'a>>,
    decoders: Vec<Decoder>,
    /// The class that has the decoders: the first that needs one.
    host: &'a str,
}

impl<'a> Packing<'a> {
    /// Each piece of data comes with the name of its class.
    pub fn choose(data: impl Iterator<Item = (&'a str, &'a Data)>) -> Self {
        let (classes, options): (Vec<&str>, Vec<Vec<Coding>>) =
            data.map(|(class, data)| (class, data.codings())).unzip();
        let (_, decoders, picks) = subsets()
            .filter_map(|decoders| {
                let cheapest = options.iter().map(|codings| cheapest(codings, &decoders));
                let (costs, picks): (Vec<usize>, Vec<usize>) = cheapest.collect::<Option<_>>()?;
                Some((costs.iter().sum::<usize>() + price(&decoders), decoders, picks))
            })
            .min_by_key(|&(cost, ..)| cost)
            .expect("any coding can be read with all of the decoders");
        let codings: Vec<Coding> =
            options.into_iter().zip(picks).map(|(mut all, pick)| all.swap_remove(pick)).collect();
        let first = codings.iter().position(|coding| coding.streams().next().is_some());
        Self { codings, decoders, host: first.map_or("", |first| classes[first]) }
    }

    /// For the piece of data at `place`, the body of a function `(Array to, int stride)`.
    pub fn body(&self, place: usize) -> Vec<String> {
        self.codings[place].body(self.host)
    }

    /// The body of one that runs `fill`, a call of that function, for one `part` of the data.
    pub fn part_body(&self, place: usize, fill: &str) -> Vec<String> {
        self.codings[place].part_body(self.host, fill, &format!("~{place}"))
    }

    /// The members that `class` must begin with.
    pub fn decoders_in(&self, class: &str) -> String {
        if class == self.host { decoder::members(&self.decoders, class) } else { String::new() }
    }
}

fn subsets() -> impl Iterator<Item = Vec<Decoder>> {
    (0..1 << Decoder::ALL.len())
        .map(|set| Decoder::ALL.into_iter().filter(|&it| set >> it as usize & 1 == 1).collect())
}

/// The cost and the place of the best of `codings` that `decoders` can read.
fn cheapest(codings: &[Coding], decoders: &[Decoder]) -> Option<(usize, usize)> {
    let is_readable = |coding: &Coding| coding.streams().all(|it| decoders.contains(&it.decoder));
    let readable = codings.iter().enumerate().filter(|(_, coding)| is_readable(coding));
    readable.map(|(place, coding)| (cost(coding), place)).min()
}

/// In ROM words, of which 15 words of data take 32.
fn cost(coding: &Coding) -> usize {
    let cycles: usize = coding.streams().map(|stream| stream.cycles).sum();
    let may_be_redrawn = matches!(coding.data.shape, Shape::Pixels(None));
    let redrawing = if may_be_redrawn && cycles > 0 { REDRAW_PRICE } else { 0 };
    coding.words() * 32 / 15 + cycles / CYCLES_A_WORD + redrawing
}

fn price(decoders: &[Decoder]) -> usize {
    let needs_heap = decoders.iter().any(|decoder| decoder.is_model());
    decoder::rom_words(decoders) + if needs_heap { HEAP_PRICE } else { 0 }
}
