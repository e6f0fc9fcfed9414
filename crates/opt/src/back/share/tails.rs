//! Merges the equal ends of blocks that go on to the same place in one function.
//!
//! Nothing records which way the merged code was reached, so a word at which a run may stop merges
//! only with one of the same site. Any other is charged to the function that the two have in common.

use hack_asm::debug::{DebugMap, SiteId, Word};
use rustc_hash::FxHashMap;

use super::code::{Code, Item, Label, Op, RegionId};
use super::jumps;

/// A merge of whole blocks may make those before them end alike.
const ROUNDS: usize = 3;
const GOTO_WORDS: usize = 2;

pub fn merge(code: &mut Code, map: &mut DebugMap) {
    for _ in 0..ROUNDS {
        let merges = find(code, map);
        if merges.is_empty() {
            break;
        }
        apply(code, map, &merges);
        jumps::tidy(code);
    }
}

/// The items `start..end` give way to a jump to the item `kept`.
struct Merge {
    start: usize,
    end: usize,
    kept: usize,
    /// Each item that goes, with the one that does its work.
    pairs: Vec<(usize, usize)>,
}

/// The ends that stay, read backwards. A node is the index of an item.
#[derive(Default)]
struct Ends(FxHashMap<(Node, Op, Vec<Word>), usize>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Return(RegionId),
    Label(RegionId, Label),
    Item(usize),
}

/// What must be the same for an item to merge.
fn key(code: &Code, map: &DebugMap, node: Node, item: &Item) -> (Node, Op, Vec<Word>) {
    let may_stop = code.phrase_of(item.op).is_none_or(|phrase| phrase.may_stop);
    let origins = item.origins.iter().filter(|_| may_stop);
    (node, item.op, origins.flat_map(|it| &map.words[it.first..=it.last]).copied().collect())
}

fn find(code: &Code, map: &DebugMap) -> Vec<Merge> {
    let items = &code.items;
    let is_part = |at: usize| {
        !items[at].is_fixed
            && matches!(items[at].op, Op::Phrase(_) | Op::Count(_) | Op::Call { .. })
    };
    // The items of the block that runs on into `end`, last first.
    let block = |end: usize| {
        (0..end).rev().take_while(move |&at| is_part(at) && !code.is_final(items[at].op))
    };
    let (mut ends, mut merges) = (Ends::default(), Vec::new());
    let keep = |ends: &mut Ends, mut node, parts: &mut dyn Iterator<Item = usize>| {
        for at in parts {
            node = Node::Item(*ends.0.entry(key(code, map, node, &items[at])).or_insert(at));
        }
    };
    for (at, item) in items.iter().enumerate() {
        if let Op::Label(label) = item.op {
            keep(&mut ends, Node::Label(item.region, label), &mut block(at));
        }
    }
    for (at, item) in items.iter().enumerate() {
        if item.is_fixed || !code.is_final(item.op) {
            continue;
        }
        let target = code.goto_target(item.op);
        let root = target.map_or(Node::Return(item.region), |to| Node::Label(item.region, to));
        let parts = || target.is_none().then_some(at).into_iter().chain(block(at));
        let (mut node, mut pairs) = (root, Vec::new());
        for part in parts() {
            let Some(&kept) = ends.0.get(&key(code, map, node, &items[part])) else { break };
            pairs.push((part, kept));
            node = Node::Item(kept);
        }
        // No label may come between a count and its word.
        while pairs.pop_if(|&mut (_, kept)| kept > 0 && is_count(&items[kept - 1])).is_some() {}
        let size =
            |start: usize| items[start..=at].iter().map(|it| code.size(it.op)).sum::<usize>();
        match pairs.last() {
            Some(&(start, kept)) if size(start) > GOTO_WORDS => {
                merges.push(Merge { start, end: at + 1, kept, pairs });
            }
            _ => keep(&mut ends, root, &mut parts()),
        }
    }
    merges
}

fn is_count(item: &Item) -> bool {
    matches!(item.op, Op::Count(_))
}

fn apply(code: &mut Code, map: &mut DebugMap, merges: &[Merge]) {
    let mut labels = vec![None; code.items.len()];
    let mut is_gone = vec![false; code.items.len()];
    for merge in merges {
        for &(gone, kept) in &merge.pairs {
            for (gone, kept) in code.items[gone].origins.iter().zip(&code.items[kept].origins) {
                for (gone, kept) in (gone.first..=gone.last).zip(kept.first..) {
                    map.words[kept].site = common(map, map.words[gone].site, map.words[kept].site);
                }
            }
        }
        let region = code.items[merge.kept].region;
        let label = *labels[merge.kept].get_or_insert_with(|| code.numbered_label("tail", region));
        code.items[merge.end - 1].op = code.goto(label);
        is_gone[merge.start..merge.end - 1].fill(true);
    }
    for ((item, label), is_gone) in
        std::mem::take(&mut code.items).into_iter().zip(labels).zip(is_gone)
    {
        code.items.extend(label.map(|label| Item::new(Op::Label(label), item.region, Vec::new())));
        code.items.extend((!is_gone).then_some(item));
    }
}

/// The later of the two places at which the sites' chains part. Of code before a loop and code at
/// its end, that is the one that runs more.
fn common(map: &DebugMap, one: SiteId, other: SiteId) -> SiteId {
    let chain = |site: SiteId| {
        let mut chain: Vec<_> =
            std::iter::successors(Some(site), |&id| map.site(id).caller).collect();
        chain.reverse();
        chain
    };
    let (ones, others) = (chain(one), chain(other));
    match ones.iter().zip(&others).find(|(one, other)| one != other) {
        None if ones.len() < others.len() => one,
        None => other,
        Some((&one, &other)) => std::cmp::max_by_key(one, other, |&it| map.site(it).span),
    }
}
