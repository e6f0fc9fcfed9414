//! Whose work the code does that several places share.
//!
//! A *fragment* is a run of instructions that stands for equal runs in several places. Each way
//! to reach it is a *visit*, and in each visit its words mean something else.

use super::{Word, peek};

/// The name that the words of fragments have while no visit is known.
pub const SHARED_CODE: &str = "(shared code)";

/// An index into [`Sharing::visits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VisitId(pub u32);

/// During a visit, the RAM word `cell` holds `value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub cell: u16,
    pub value: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    /// Fragments are numbered from 0. None is entered again while it is under way.
    pub fragment: u32,
    /// Absent for a fragment in which nothing can stop the program.
    pub key: Option<Key>,
    /// The visit to another fragment that is under way round this one.
    pub within: Option<VisitId>,
}

/// What the word at `address` means in one visit. A fragment's word has one for each of its visits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meaning {
    pub address: u16,
    /// Absent for a word outside all fragments, which is listed for what it starts.
    pub visit: Option<VisitId>,
    pub word: Word,
    /// The visit that is made if the word's fragment is the next to be entered.
    pub starts: Option<VisitId>,
    /// Whether the word runs before the visit's key is stored.
    pub is_early: bool,
}

/// A call that is not the word before its return address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DistantCall {
    pub returns_to: u16,
    /// The visit that goes on when it returns.
    pub visit: Option<VisitId>,
    pub word: Word,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sharing {
    pub visits: Vec<Visit>,
    /// In order of address, and then of visit.
    pub meanings: Vec<Meaning>,
    /// In order of return address.
    pub calls: Vec<DistantCall>,
}

impl Sharing {
    pub fn visit(&self, id: VisitId) -> &Visit {
        &self.visits[id.0 as usize]
    }

    fn may_be_under_way(&self, visit: Option<VisitId>, ram: &[u16]) -> bool {
        std::iter::successors(visit, |&id| self.visit(id).within)
            .filter_map(|id| self.visit(id).key)
            .all(|key| peek(ram, key.cell) == key.value)
    }

    /// What the word at `address` means just now. `listed` is its entry in the map, whose site
    /// stays where the RAM does not tell.
    pub(super) fn running(&self, address: u16, listed: Word, ram: &[u16]) -> Word {
        let all = self.meanings[self.meanings.partition_point(|it| it.address < address)..].iter();
        let possible = all.take_while(|it| it.address == address).filter(|it| {
            let outer = it.visit.and_then(|id| self.visit(id).within);
            self.may_be_under_way(if it.is_early { outer } else { it.visit }, ram)
        });
        let agreed = |one: Word, other: Word| Word {
            site: if one.site == other.site { one.site } else { listed.site },
            unwind: if one.unwind == other.unwind { one.unwind } else { listed.unwind },
            ..listed
        };
        possible.map(|it| it.word).reduce(agreed).unwrap_or(listed)
    }

    /// The distant call under way that returns to `address`.
    pub(super) fn call(&self, address: u16, ram: &[u16]) -> Option<Word> {
        let all = self.calls[self.calls.partition_point(|it| it.returns_to < address)..].iter();
        let mut calls = all.take_while(|it| it.returns_to == address);
        calls.find(|it| self.may_be_under_way(it.visit, ram)).map(|it| it.word)
    }
}
