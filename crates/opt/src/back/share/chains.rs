//! Moves code that ends in a jump or a call to just before its target, where it needs no jump.
//!
//! A *piece* is entered only by jumps, and left by one. The code after a call is a piece of its
//! own, since a return may go anywhere.

use std::ops::Range;

use super::code::{Code, Item, Op};
use super::jumps;

struct Piece {
    items: Range<usize>,
    /// Whether it has a heading or fixed words, and so stays where it is.
    is_anchor: bool,
    /// Whether another piece may be put before it.
    is_open: bool,
    before: Option<usize>,
    after: Option<usize>,
}

pub fn chain(code: &mut Code) {
    let mut pieces = pieces(code);
    let mut heads = vec![None; code.labels.len()];
    for (index, piece) in pieces.iter().enumerate().filter(|(_, piece)| piece.is_open) {
        for item in code.items[piece.items.clone()].iter().take_while(|it| code.size(it.op) == 0) {
            if let Op::Label(label) = item.op {
                heads[label] = Some(index);
            }
        }
    }
    let link = |(from, piece): (usize, &Piece)| {
        let [rest @ .., jump] = &code.items[piece.items.clone()] else { return None };
        // Without a word of its own, a call's return address could become that of another.
        let before = rest.last().filter(|_| rest.iter().any(|it| code.size(it.op) > 0))?;
        let to = heads[jumps::needless_at(code, before, jump)?]?;
        // The shortest go first, for the reader's sake.
        Some((piece.items.len(), from, to))
    };
    let mut links: Vec<_> = pieces.iter().enumerate().filter_map(link).collect();
    links.sort_unstable();
    // For each end of a chain: the other end, and the piece at which the chain stays, if any.
    let mut ends: Vec<_> =
        pieces.iter().enumerate().map(|(at, it)| (at, it.is_anchor.then_some(at))).collect();
    for (_, from, to) in links {
        let ((first, anchor), (last, other)) = (ends[from], ends[to]);
        if pieces[to].before.is_none() && first != to && anchor.and(other).is_none() {
            (pieces[from].after, pieces[to].before) = (Some(to), Some(from));
            (ends[first], ends[last]) = ((last, anchor.or(other)), (first, anchor.or(other)));
        }
    }
    let mut firsts: Vec<usize> =
        (0..pieces.len()).filter(|&at| pieces[at].before.is_none()).collect();
    firsts.sort_by_key(|&first| ends[first].1.unwrap_or(first));
    let order =
        firsts.into_iter().flat_map(|it| std::iter::successors(Some(it), |&at| pieces[at].after));
    let mut items: Vec<_> = std::mem::take(&mut code.items).into_iter().map(Some).collect();
    code.items =
        order.flat_map(|at| pieces[at].items.clone()).filter_map(|at| items[at].take()).collect();
}

fn pieces(code: &Code) -> Vec<Piece> {
    let mut start = 0;
    let piece = |items: &[Item]| {
        let has_heading = matches!(items[0].op, Op::Comment(_));
        let is_fixed = items.iter().any(|item| item.is_fixed);
        // The last piece may run off the end.
        let is_loose = !code.is_final(items[items.len() - 1].op);
        let is_anchor = start == 0 || has_heading || is_fixed || is_loose;
        let is_open = start > 0 && (has_heading || !is_fixed);
        start += items.len();
        Piece { items: start - items.len()..start, is_anchor, is_open, before: None, after: None }
    };
    code.items.split_inclusive(|item| code.is_final(item.op)).map(piece).collect()
}
