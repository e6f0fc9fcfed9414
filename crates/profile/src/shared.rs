//! Finds what a word of [shared code](hack_asm::debug::Sharing) is doing.
//!
//! Each meaning of such a word has a *slot* of its own in the index, after the slots of the ROM's
//! words, and is counted there.

use hack_asm::debug::{Meaning, Sharing, VisitId};

/// A visit, as its fragment and its rank among that fragment's visits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Visit {
    pub fragment: u32,
    pub rank: u32,
}

/// Where the slots of a fragment's word are listed, in the order of their visits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    pub fragment: u32,
    pub first: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Slots {
    /// The meanings that have slots, in the order of those: by visit, and then by address.
    pub meanings: Vec<Meaning>,
    /// Indexes into `meanings`, by address and then by visit.
    pub choices: Vec<u32>,
    pub fragments: usize,
    visits: Vec<Visit>,
}

impl Slots {
    pub fn new(sharing: &Sharing) -> Slots {
        let fragments = sharing.visits.iter().map(|it| it.fragment as usize + 1).max().unwrap_or(0);
        let mut counts = vec![0; fragments];
        let visits = sharing.visits.iter().map(|it| {
            let count = &mut counts[it.fragment as usize];
            *count += 1;
            Visit { fragment: it.fragment, rank: *count - 1 }
        });
        let mut meanings = sharing.meanings.clone();
        meanings.retain(|it| it.visit.is_some());
        meanings.sort_by_key(|it| (it.visit, it.address));
        let mut choices: Vec<u32> = (0..meanings.len() as u32).collect();
        choices.sort_by_key(|&at| meanings[at as usize].address);
        Slots { meanings, choices, fragments, visits: visits.collect() }
    }

    pub fn visit(&self, id: VisitId) -> Visit {
        self.visits[id.0 as usize]
    }

    /// The address of each word of a fragment, with its choice.
    pub fn words(&self) -> impl Iterator<Item = (usize, Choice)> {
        self.choices.iter().zip(0..).filter_map(|(&at, first)| {
            let meaning = &self.meanings[at as usize];
            let Visit { fragment, rank } = self.visit(meaning.visit?);
            (rank == 0).then_some((meaning.address.into(), Choice { fragment, first }))
        })
    }
}
