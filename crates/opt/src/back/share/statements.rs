//! Runs of items that may change places.

use std::ops::Range;

use hack_asm::Jump;
use hack_asm::debug::DebugMap;
use hack_platform::SP;

use super::code::{Code, Phrase};

/// No more than these are looked at together, which bounds the time.
const MOST: usize = 32;

/// Items with no jump, which neither need D from before them nor leave it for what follows.
pub type Statement = Range<usize>;

/// The statements that lead straight to the item `end`, in order.
pub fn before(code: &Code, end: usize) -> Vec<Statement> {
    let is_straight = |&at: &usize| {
        let item = &code.items[at];
        !item.is_fixed && code.phrase_of(item.op).is_some_and(|it| it.jump() == Jump::Never)
    };
    let places = std::iter::once(end).chain((0..end).rev().take_while(is_straight));
    let cuts: Vec<usize> = places.filter(|&at| !code.items[at].needs_d).take(MOST + 1).collect();
    cuts.windows(2).rev().map(|pair| pair[1]..pair[0]).collect()
}

/// The cells that are read at a stop: the stack's top, how far the rolled loops are, and the
/// statics that the user has named.
pub struct Cursors(Vec<u16>);

impl Cursors {
    pub fn of(map: &DebugMap, named: &[u16]) -> Cursors {
        let mut cells: Vec<u16> =
            map.rolled.iter().map(|run| run.cursor).chain([SP.into()]).collect();
        cells.extend(named);
        cells.sort_unstable();
        Cursors(cells)
    }
}

/// Whether the order of two statements does not matter. No pointer reaches a cell.
pub fn commute(code: &Code, one: &Statement, other: &Statement, cursors: &Cursors) -> bool {
    let phrases =
        |it: &Statement| code.items[it.clone()].iter().filter_map(|it| code.phrase_of(it.op));
    let disturbs = |writer: &Phrase, reader: &Phrase| {
        let is_seen = |cell| {
            reader.cells.contains(cell) || reader.may_stop && cursors.0.binary_search(cell).is_ok()
        };
        writer.may_stop && reader.may_stop || writer.written.iter().any(is_seen)
    };
    phrases(one)
        .all(|one| phrases(other).all(|other| !disturbs(one, other) && !disturbs(other, one)))
}

/// Fills the place of `statements`, which are next to each other, with them in this order.
pub fn arrange(code: &mut Code, statements: &[Statement]) {
    if !statements.is_sorted_by_key(|it| it.start) {
        let start = statements.iter().map(|it| it.start).min().unwrap_or_default();
        let mut items: Vec<_> =
            statements.iter().flat_map(|it| code.items[it.clone()].to_vec()).collect();
        code.items[start..start + items.len()].swap_with_slice(&mut items);
    }
}
