//! Makes operations on words, each once. A few Ands that amount to a simpler operation become that,
//! whichever way an `Xor`, say, was built.

use std::ops::{BitXor, Not};

use hack_machine::circuit::{Op, Value};
use rustc_hash::FxHashMap;

use super::cuts::{Cut, Leaf, Shape};

const MOST_CUTS: usize = 8;

/// A value or its opposite. Most inversions cancel, or cost nothing where they are used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Word {
    pub value: Value,
    pub is_inverted: bool,
}

impl BitXor<bool> for Word {
    type Output = Word;

    fn bitxor(self, inverts: bool) -> Word {
        Word { is_inverted: self.is_inverted != inverts, ..self }
    }
}

impl Not for Word {
    type Output = Word;

    fn not(self) -> Word {
        self ^ true
    }
}

#[derive(Default)]
pub(super) struct Builder {
    pub ops: Vec<Op>,
    known: FxHashMap<Op, Value>,
    /// How many operations each waits for, one after the other.
    depths: Vec<u32>,
    cuts: Vec<Vec<Cut>>,
}

impl Builder {
    pub fn op(&mut self, op: Op) -> Word {
        let value = *self.known.entry(op).or_insert_with(|| {
            let (value, mut depth) = (Value(self.ops.len() as u32), 0);
            op.for_each_operand(|it| depth = depth.max(self.depths[it.0 as usize] + 1));
            self.ops.push(op);
            self.depths.push(depth + u32::from(matches!(op, Op::Spread(..))));
            self.cuts.push(vec![Cut::trivial(value)]);
            value
        });
        Word { value, is_inverted: false }
    }

    /// With its inversion carried out.
    pub fn plain(&mut self, word: Word) -> Value {
        if word.is_inverted { self.op(Op::Not(word.value)).value } else { word.value }
    }

    /// As it is written, for words that are no slices.
    pub fn plain_and(&mut self, a: Word, b: Word) -> Word {
        let (a, b) = (a.min(b), a.max(b));
        match (a.is_inverted, b.is_inverted) {
            (false, false) => self.op(Op::And(a.value, b.value)),
            (false, true) => self.op(Op::AndNot(a.value, b.value)),
            (true, false) => self.op(Op::AndNot(b.value, a.value)),
            (true, true) => !self.op(Op::Or(a.value, b.value)),
        }
    }

    pub fn and(&mut self, a: Word, b: Word) -> Word {
        let [left, right] = [a, b].map(|word| {
            Vec::from_iter(
                self.cuts[word.value.0 as usize].iter().map(|it| it.inverted_if(word.is_inverted)),
            )
        });
        let mut cuts: Vec<Cut> = Vec::new();
        for cut in left.iter().flat_map(|a| right.iter().filter_map(|b| a.and(b))) {
            if !cuts.contains(&cut) {
                cuts.push(cut);
            }
        }
        let cost = |cut: &Cut| {
            let latest =
                cut.leaves.iter().map(|it| self.depths[it.0 as usize] + 1).max().unwrap_or(0);
            (latest + cut.leaves.len().saturating_sub(1) as u32, cut.leaves.len())
        };
        cuts.sort_by_key(cost);
        let simplest = cuts.iter().find_map(|cut| Some((cut.shape()?, cut)));
        let (shape, cut) = simplest.expect("the two operands are a cut with a shape");
        let word = self.make(shape, &cut.leaves);
        let own = &mut self.cuts[word.value.0 as usize];
        let room = MOST_CUTS.saturating_sub(own.len());
        let new =
            cuts.iter().map(|it| it.inverted_if(word.is_inverted)).filter(|it| !own.contains(it));
        let new = Vec::from_iter(new.take(room));
        own.extend(new);
        word
    }

    fn make(&mut self, shape: Shape, leaves: &[Value]) -> Word {
        let word = |(at, is_inverted): Leaf| Word { value: leaves[at], is_inverted };
        match shape {
            Shape::Constant(is_set) => self.op(Op::Constant(0)) ^ is_set,
            Shape::Same(leaf) => word(leaf),
            Shape::And { operands: [a, b], is_inverted } => {
                self.plain_and(word(a), word(b)) ^ is_inverted
            }
            Shape::Xor { is_inverted } => self.op(Op::Xor(leaves[0], leaves[1])) ^ is_inverted,
        }
    }
}
