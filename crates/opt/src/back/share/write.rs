//! Writes the listing of placed code, and brings the debug map up to date.

use hack_asm::debug::{
    self, CallMark, DebugMap, DistantCall, Flow, FunctionId, Key, Meaning, SHARED_CODE, Sharing,
    Site, SiteId, VisitId, When, Word,
};
use hack_asm::{Compiled, Line};
use hack_platform::ROM_WORDS;
use rustc_hash::FxHashMap;

use super::code::{Arrival, Code, Ins, Item, Op, Phrase, Visit};
use super::place::Calls;

pub fn write(code: &Code, calls: &Calls, compiled: &mut Compiled) {
    let Compiled { listing, map } = compiled;
    let old = std::mem::take(&mut map.words);
    let shared = if code.visits.is_empty() { Word::default() } else { shared_word(map) };
    let mut addresses = vec![0; code.labels.len()];
    listing.lines.clear();
    map.calls.clear();
    for item in &code.items {
        // It wraps only in a program that no ROM could hold.
        let address = map.words.len() as u16;
        match item.op {
            Op::Label(label) => {
                addresses[label] = address;
                listing.lines.push(Line::Label(code.labels[label].name.clone()));
            }
            Op::Comment(index) => listing.lines.push(Line::Comment(code.comments[index].clone())),
            Op::Probe(index) => map.probes[index].address = address,
            Op::Count(function) => {
                map.calls.push(CallMark { address, when: When::Executed, function });
            }
            Op::Phrase(id) => {
                let phrase = &code.phrases[id];
                listing.lines.extend(phrase.words.iter().map(|&ins| line(code, ins)));
                note_words(map, item, phrase, &old, shared);
            }
            Op::Call { .. } => unreachable!("calls are spelt out when the code is placed"),
        }
    }
    debug_assert!(map.words.len() > ROM_WORDS || return_apart(calls, &addresses));
    let Sharing { visits, meanings, calls: distant } = &mut map.sharing;
    *visits = self::visits(code, &addresses);
    meanings.sort_by_key(|it| (it.address, it.visit));
    distant.extend(calls.iter().map(|&(back, origin)| DistantCall {
        returns_to: addresses[back],
        visit: origin.visit,
        word: old[origin.last],
    }));
    distant
        .retain(|it| map.words.get(usize::from(it.returns_to.wrapping_sub(1))) != Some(&it.word));
    distant.sort_by_key(|it| it.returns_to);
}

/// A backtrace tells calls apart by where they return. One that was dropped has address 0.
fn return_apart(calls: &Calls, addresses: &[u16]) -> bool {
    let mut backs = FxHashMap::default();
    let mut placed = calls.iter().filter(|&&(back, _)| addresses[back] > 0);
    placed.all(|&(back, _)| *backs.entry(addresses[back]).or_insert(back) == back)
}

fn shared_word(map: &mut DebugMap) -> Word {
    let function = FunctionId(map.functions.len() as u32);
    map.functions.push(SHARED_CODE.into());
    map.sites.push(Site { function, span: None, caller: None });
    Word { site: SiteId(map.sites.len() as u32 - 1), ..Word::default() }
}

fn line(code: &Code, ins: Ins) -> Line {
    match ins {
        Ins::Load(operand) => code.operands[operand].clone(),
        Ins::Address(label) => Line::Symbol(code.labels[label].name.clone()),
        Ins::Do(compute, _) => Line::Compute(compute),
    }
}

fn note_words(map: &mut DebugMap, item: &Item, phrase: &Phrase, old: &[Word], shared: Word) {
    for (offset, &ins) in phrase.words.iter().enumerate() {
        let (address, is_last) = (map.words.len() as u16, offset + 1 == phrase.words.len());
        let flow = if let Ins::Do(_, flow) = ins { flow } else { Flow::Plain };
        let mut listed = Word { flow, ..shared };
        for origin in &item.origins {
            let source = if is_last { origin.last } else { origin.last.min(origin.first + offset) };
            let word = Word { flow, ..old[source] };
            let (visit, starts) = (origin.visit, origin.starts.filter(|_| is_last));
            if visit.is_none() {
                listed = word;
            }
            if visit.or(starts).is_some() {
                let is_early = item.is_early;
                map.sharing.meanings.push(Meaning { address, visit, word, starts, is_early });
            }
        }
        map.words.push(listed);
        if is_last {
            let marks = phrase.forks.iter();
            map.calls.extend(marks.map(|&(when, function)| CallMark { address, when, function }));
        }
    }
}

fn visits(code: &Code, addresses: &[u16]) -> Vec<debug::Visit> {
    let visit = |id: VisitId| &code.visits[id.0 as usize];
    let first_fragment = code.regions.iter().take_while(|region| region.entry.is_none()).count();
    let describe = |own| {
        // Whoever was passed a return address takes the place of the fragment that was called.
        let mut chain = std::iter::successors(Some(own), |it: &&Visit| it.from.map(visit));
        let keyed = match own.arrival {
            Arrival::Passed => {
                chain.find(|it| matches!(it.arrival, Arrival::Called(_))).unwrap_or(own)
            }
            _ => own,
        };
        let value = match keyed.arrival {
            Arrival::Called(back) => Some(addresses[back]),
            Arrival::Tagged(tag) => Some(tag),
            Arrival::Passed | Arrival::Unmarked => None,
        };
        let key = code.regions[own.region].cell.zip(value).map(|(cell, value)| Key { cell, value });
        debug::Visit { fragment: (own.region - first_fragment) as u32, key, within: keyed.from }
    };
    code.visits.iter().map(describe).collect()
}
