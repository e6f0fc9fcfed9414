//! Orders the statements before each call so that the calls of a function end alike, and their
//! ends can be shared.
//!
//! The calls are sorted into ever smaller groups. At each step a call puts last, of the statements
//! that it has left, the one whose sharing would save its group most.

use rustc_hash::FxHashMap;

use super::code::{Code, Label, Op};
use super::statements::{self, Cursors, Statement};

struct Call {
    /// In their old order, each with a number that equal ones share.
    left: Vec<(Statement, usize)>,
    /// Last first.
    placed: Vec<Statement>,
}

pub fn reorder(code: &mut Code, cursors: &Cursors) {
    let ops: Vec<Op> = code.items.iter().map(|item| item.op).collect();
    let (mut numbers, mut calls) = (FxHashMap::default(), Vec::new());
    let mut callees: Vec<(Label, usize)> = Vec::new();
    for (at, &op) in ops.iter().enumerate() {
        let Op::Call { to, .. } = op else { continue };
        let numbered = |it: Statement| {
            let next = numbers.len();
            (it.clone(), *numbers.entry(&ops[it]).or_insert(next))
        };
        let left = statements::before(code, at).into_iter().map(numbered).collect();
        callees.push((to, calls.len()));
        calls.push(Call { left, placed: Vec::new() });
    }
    let mut counts = vec![0; numbers.len()];
    let mut waiting = groups(callees);
    while let Some(group) = waiting.pop() {
        let numbers: Vec<usize> =
            group.iter().flat_map(|&at| &calls[at].left).map(|it| it.1).collect();
        numbers.iter().for_each(|&number| counts[number] += 1);
        let choose = |&at: &usize| {
            let Call { left, placed } = &mut calls[at];
            let mut common: Vec<usize> =
                (0..left.len()).filter(|&it| counts[left[it].1] > 1).collect();
            common.sort_by_key(|&it| {
                let (statement, number) = &left[it];
                let words: usize = ops[statement.clone()].iter().map(|&op| code.size(op)).sum();
                ((counts[*number] - 1) * words, *number)
            });
            let can_be_last = |&it: &usize| {
                left[it + 1..]
                    .iter()
                    .all(|later| statements::commute(code, &left[it].0, &later.0, cursors))
            };
            let (statement, number) = left.remove(common.into_iter().rfind(can_be_last)?);
            placed.push(statement);
            Some((number, at))
        };
        waiting.extend(groups(group.iter().filter_map(choose).collect()));
        numbers.iter().for_each(|&number| counts[number] = 0);
    }
    for Call { left, placed } in calls {
        let order: Vec<_> =
            left.into_iter().map(|it| it.0).chain(placed.into_iter().rev()).collect();
        statements::arrange(code, &order);
    }
}

/// The calls that have the same key as another.
fn groups(mut keyed: Vec<(usize, usize)>) -> Vec<Vec<usize>> {
    keyed.sort_unstable();
    let groups = keyed.chunk_by(|one, other| one.0 == other.0).filter(|group| group.len() > 1);
    groups.map(|group| group.iter().map(|it| it.1).collect()).collect()
}
