//! What a word is as a function of up to three others, bit by bit.

use hack_machine::circuit::Value;

const MOST_LEAVES: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Cut {
    /// In order, and each makes a difference.
    pub leaves: Vec<Value>,
    /// Bit `row` is the result where each leaf has its own bit of `row`.
    table: u8,
}

/// A leaf by its place, and whether it is inverted.
pub(super) type Leaf = (usize, bool);

/// One operation that does what a cut does.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Constant(bool),
    Same(Leaf),
    And { operands: [Leaf; 2], is_inverted: bool },
    Xor { is_inverted: bool },
}

impl Cut {
    pub fn trivial(value: Value) -> Cut {
        Cut { leaves: vec![value], table: 0b10 }
    }

    fn new(leaves: Vec<Value>, result: impl Fn(usize) -> bool) -> Cut {
        let table = (0..1 << leaves.len()).map(|row| u8::from(result(row)) << row).sum();
        Cut { leaves, table }
    }

    fn at(&self, row: usize) -> bool {
        self.table >> row & 1 != 0
    }

    /// The result in a `row` of other `leaves`. Its own that are not among them are 0.
    fn among(&self, leaves: &[Value], row: usize) -> bool {
        let is_set = |leaf: &Value| {
            leaves.iter().position(|it| it == leaf).is_some_and(|at| row >> at & 1 != 0)
        };
        self.at(self.leaves.iter().rev().fold(0, |own, leaf| own << 1 | usize::from(is_set(leaf))))
    }

    pub fn inverted_if(&self, inverts: bool) -> Cut {
        Cut::new(self.leaves.clone(), |row| self.at(row) != inverts)
    }

    pub fn and(&self, other: &Cut) -> Option<Cut> {
        let mut leaves = [&self.leaves[..], &other.leaves].concat();
        leaves.sort_unstable();
        leaves.dedup();
        (leaves.len() <= MOST_LEAVES).then_some(())?;
        let both =
            Cut::new(leaves.clone(), |row| self.among(&leaves, row) && other.among(&leaves, row));
        let matters =
            |at: &usize| (0..1 << leaves.len()).any(|row| both.at(row) != both.at(row ^ 1 << at));
        let needed = Vec::from_iter((0..leaves.len()).filter(matters).map(|at| leaves[at]));
        Some(Cut::new(needed.clone(), |row| both.among(&needed, row)))
    }

    pub fn shape(&self) -> Option<Shape> {
        Some(match self.leaves.len() {
            0 => Shape::Constant(self.at(0)),
            1 => Shape::Same((0, self.at(0))),
            2 if self.table.count_ones() == 2 => Shape::Xor { is_inverted: self.at(0) },
            2 => {
                let is_inverted = self.table.count_ones() == 3;
                let odd_row = (0..4).find(|&row| self.at(row) != is_inverted)?;
                Shape::And { operands: [0, 1].map(|at| (at, odd_row >> at & 1 == 0)), is_inverted }
            }
            _ => return None,
        })
    }
}
