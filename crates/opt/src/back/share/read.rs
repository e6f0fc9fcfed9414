//! Cuts a listing into items, and finds its functions.

use hack_asm::debug::{DebugMap, Event, Flow, SiteId, When};
use hack_asm::{Comp, Compiled, Dest, Jump, Line};
use hack_platform::os::Hook;
use rustc_hash::FxHashMap;

use super::code::{CALL_WORDS, Code, Ins, Item, JUMP, Label, Op, Origin, Region};

/// The map's addresses repeat after this many words.
const WRAP: usize = 1 << 16;

/// There is no code for a listing so long that its map's addresses are in doubt.
pub fn read(compiled: &Compiled, may_slow: &[bool]) -> Option<Code> {
    let map = &compiled.map;
    let mut code = Code::default();
    let (words, notes) = parse(&mut code, compiled)?;
    let (marks, probes) = (mark_addresses(map)?, probe_addresses(map)?);
    let mut notes = notes.into_iter().chain(probes).collect::<Vec<_>>();
    notes.sort_by_key(|&(address, _)| address);
    let (needs_a, mut is_cut) = (needs_a(&words), vec![false; words.len() + 1]);
    notes.iter().for_each(|&(address, _)| is_cut[address] = true);
    let mentions = mention_counts(&code, &words);
    let (mut notes, mut marks) = (notes.into_iter().peekable(), marks.into_iter().peekable());
    let mut start = 0;
    loop {
        let mut has_probe = false;
        while let Some((_, op)) = notes.next_if(|note| note.0 == start) {
            has_probe |= matches!(op, Op::Probe(_));
            code.items.push(Item::new(op, 0, Vec::new()));
        }
        if start == words.len() {
            break;
        }
        let call = call_at(&words[start..]).filter(|&(_, back)| {
            let end = start + CALL_WORDS;
            mentions[back] == 1 && notes.peek() == Some(&(end, Op::Label(back)))
        });
        let is_end = |&end: &usize| is_cut[end] || !needs_a[end] || jumps(words[end - 1]);
        let end = match call {
            Some(_) => start + CALL_WORDS,
            None => (start + 1..words.len()).find(is_end).unwrap_or(words.len()),
        };
        let is_fixed = has_probe
            || may_slow[start..end].contains(&false)
            || needs_a[start]
            || needs_a[end] && !is_always(words[end - 1])
            || call.is_none() && !is_movable(&words[start..end]);
        let mut forks = Vec::new();
        while let Some((_, index)) = marks.next_if(|mark| mark.0 < end) {
            let mark = map.calls[index];
            match (mark.when, call) {
                (When::Executed, _) | (When::Taken, Some(_)) => {
                    let count = Item::new(Op::Count(mark.function), 0, Vec::new());
                    code.items.push(Item { is_fixed, ..count });
                }
                _ => forks.push((mark.when, mark.function)),
            }
        }
        let (op, back) = match call {
            Some((to, back)) => {
                notes.next();
                (Op::Call { to, is_fragment: false }, back)
            }
            None => (code.forking_phrase(&words[start..end], &forks), 0),
        };
        let origin = Origin { visit: None, first: start, last: end - 1, starts: None };
        code.items.push(Item { back, is_fixed, ..Item::new(op, 0, vec![origin]) });
        start = end;
    }
    find_functions(&mut code, map);
    Some(code)
}

/// Labels, comments and probes, each with the address of the word that follows it.
type Notes = Vec<(usize, Op)>;

fn parse(code: &mut Code, compiled: &Compiled) -> Option<(Vec<Ins>, Notes)> {
    let mut labels = FxHashMap::default();
    for line in &compiled.listing.lines {
        if let Line::Label(name) = line {
            labels.insert(name.as_str(), code.new_label(name.clone(), 0));
        }
    }
    let (mut words, mut notes) = (Vec::new(), Vec::new());
    for line in &compiled.listing.lines {
        match line {
            Line::Label(name) => notes.push((words.len(), Op::Label(labels[name.as_str()]))),
            Line::Comment(text) => {
                notes.push((words.len(), Op::Comment(code.comments.len())));
                code.comments.push(text.clone());
            }
            Line::Symbol(name) if labels.contains_key(name.as_str()) => {
                words.push(Ins::Address(labels[name.as_str()]));
            }
            Line::Compute(compute) => {
                words.push(Ins::Do(*compute, compiled.map.words[words.len()].flow));
            }
            Line::Raw(_) => return None,
            _ => words.push(code.load(line)),
        }
    }
    Some((words, notes))
}

/// The address and the index of each mark, in order. The linker writes them in that order.
fn mark_addresses(map: &DebugMap) -> Option<Vec<(usize, usize)>> {
    let mut addresses: Vec<usize> = map.calls.iter().map(|mark| mark.address.into()).collect();
    if map.words.len() > WRAP {
        for at in 1..addresses.len() {
            addresses[at] += addresses[at - 1].saturating_sub(addresses[at]).next_multiple_of(WRAP);
        }
        let last_lap = map.words.len() - WRAP..map.words.len();
        if addresses.last().is_some_and(|last| !last_lap.contains(last)) {
            return None;
        }
    }
    let mut marks: Vec<(usize, usize)> = addresses.into_iter().zip(0..).collect();
    marks.sort_unstable();
    Some(marks)
}

/// A probe is at a word of its own function; one that ends the run, at a word of its own site.
fn probe_addresses(map: &DebugMap) -> Option<Notes> {
    let function = |site: SiteId| map.chain(site).last().map(|site| site.function);
    let place = |index: usize| {
        let probe = &map.probes[index];
        let fits = |&address: &usize| match probe.event {
            _ if map.words.len() <= WRAP => true,
            Event::Enter { .. } => function(map.words[address].site) == function(probe.site),
            _ => map.words[address].site == probe.site,
        };
        let address = (usize::from(probe.address)..map.words.len()).step_by(WRAP).find(fits)?;
        Some((address, Op::Probe(index)))
    };
    (0..map.probes.len()).map(place).collect()
}

/// Whether what A holds before each word may be used, and `false` for the end.
fn needs_a(words: &[Ins]) -> Vec<bool> {
    let mut needs = vec![false; words.len() + 1];
    for (at, &ins) in words.iter().enumerate().rev() {
        if let Ins::Do(it, _) = ins {
            let uses = it.comp.reads_a() || it.comp.reads_m() || it.dest.writes(Dest::M);
            needs[at] = uses || jumps(ins) || needs[at + 1] && !it.dest.writes(Dest::A);
        }
    }
    needs
}

fn mention_counts(code: &Code, words: &[Ins]) -> Vec<u32> {
    let mut counts = vec![0; code.labels.len()];
    for ins in words {
        if let Ins::Address(label) = *ins {
            counts[label] += 1;
        }
    }
    counts
}

fn jumps(ins: Ins) -> bool {
    matches!(ins, Ins::Do(it, _) if it.jump != Jump::Never)
}

fn is_always(ins: Ins) -> bool {
    matches!(ins, Ins::Do(it, _) if it.jump == Jump::Always)
}

/// The callee and the return address of the call that `words` start with.
fn call_at(words: &[Ins]) -> Option<(Label, Label)> {
    match *words {
        [Ins::Address(back), copy, Ins::Address(to), Ins::Do(JUMP, Flow::Call), ..] => {
            (copy == Ins::assign(Dest::D, Comp::A)).then_some((to, back))
        }
        _ => None,
    }
}

/// Code may move if it only jumps to a label or returns, and does nothing else with an address.
fn is_movable(words: &[Ins]) -> bool {
    match *words {
        [Ins::Address(_), Ins::Do(it, Flow::Plain)] => {
            it.jump != Jump::Never && !it.comp.reads_a() && !it.comp.reads_m()
        }
        _ => words.iter().all(|&ins| match ins {
            Ins::Load(_) => true,
            Ins::Address(_) => false,
            Ins::Do(_, flow) => !jumps(ins) || flow == Flow::Return && is_always(ins),
        }),
    }
}

/// A function reaches from a label that is called to the next such.
fn find_functions(code: &mut Code, map: &DebugMap) {
    let mut is_called = vec![false; code.labels.len()];
    for item in &code.items {
        if code.phrase_of(item.op).is_none_or(|phrase| phrase.flow() == Flow::Call) {
            code.mentions(item.op).for_each(|label| is_called[label] = true);
        }
    }
    code.regions.push(Region::default());
    let mut returns = vec![false];
    for at in 0..code.items.len() {
        let op = code.items[at].op;
        if matches!(op, Op::Label(label) if is_called[label]) {
            code.regions.push(Region::default());
            returns.push(false);
        }
        let region = code.regions.len() - 1;
        code.items[at].region = region;
        match op {
            Op::Label(label) => {
                code.labels[label].region = region;
                code.items[at].is_fixed = is_called[label];
            }
            Op::Probe(index) => {
                let event = &map.probes[index].event;
                code.regions[region].is_fatal |=
                    matches!(event, Event::Enter { hook: Hook::Error, .. });
            }
            Op::Phrase(id) => returns[region] |= code.phrases[id].flow() == Flow::Return,
            _ => {}
        }
    }
    code.regions.iter_mut().zip(returns).for_each(|(region, returns)| region.is_fatal &= !returns);
}
