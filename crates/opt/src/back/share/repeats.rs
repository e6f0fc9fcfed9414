//! Finds the runs of items that come more than once, by lengthening each set of equal runs.

use rustc_hash::FxHashMap;

use super::code::{Code, Item, Op};

/// A longer run is shared in pieces, which bounds the time.
const LONGEST: usize = 96;
/// No shorter run pays.
const FEWEST_WORDS: usize = 3;
const BARRIER: u32 = 0;

/// Calls `found` with the starts, in order, and the length of each set of equal runs, unless a longer
/// set is sure to be better. The runs may overlap.
pub fn find(code: &Code, mut found: impl FnMut(&[usize], usize)) {
    let tokens = tokens(code);
    let token = |at: usize| tokens.get(at).copied().unwrap_or(BARRIER);
    let can_start = |&at: &usize| tokens[at] != BARRIER && code.size(code.items[at].op) > 0;
    let mut starts: Vec<usize> = (0..tokens.len()).filter(can_start).collect();
    let mut waiting = vec![(0..starts.len(), 0, 0)];
    while let Some((range, length, words)) = waiting.pop() {
        let set = &mut starts[range.clone()];
        let Some(&first) = set.first() else { continue };
        let last = code.items[first + length.max(1) - 1].op;
        let is_closed = length == LONGEST || length > 0 && code.is_final(last);
        let next = token(first + length);
        let all_go_on = next != BARRIER && set.iter().all(|&at| token(at + length) == next);
        let would_overlap = set.windows(2).any(|pair| pair[1] - pair[0] == length);
        let is_worth_a_look = is_closed
            || !all_go_on
            || would_overlap
            || matches!(last, Op::Call { .. })
            || code.size(code.items[first + length].op) == 0;
        if is_worth_a_look && words >= FEWEST_WORDS && code.size(last) > 0 {
            found(set, length);
        }
        if is_closed {
            continue;
        }
        if !all_go_on {
            set.sort_unstable_by_key(|&at| (token(at + length), at));
        }
        let mut from = range.start;
        for part in set.chunk_by(|&one, &other| token(one + length) == token(other + length)) {
            if part[part.len() - 1] - part[0] > length && token(part[0] + length) != BARRIER {
                let words = words + code.size(code.items[part[0] + length].op);
                waiting.push((from..from + part.len(), length + 1, words));
            }
            from += part.len();
        }
    }
}

fn tokens(code: &Code) -> Vec<u32> {
    let mut known = FxHashMap::default();
    let token = |item: &Item| match item.op {
        Op::Label(_) | Op::Comment(_) | Op::Probe(_) => BARRIER,
        _ if item.is_fixed => BARRIER,
        op => {
            let next = known.len() as u32 + 1;
            *known.entry(op).or_insert(next)
        }
    };
    code.items.iter().map(token).collect()
}
