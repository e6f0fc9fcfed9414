//! Sets of 16-bit values: a signed interval, and the bits that may be one.

use crate::ir::{Binary, Test, Unary, both};

/// Never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i16,
    pub high: i16,
    pub ones: u16,
}

impl Range {
    pub const ANY: Range = Range { low: i16::MIN, high: i16::MAX, ones: u16::MAX };
    pub const BOOLEAN: Range = Range { low: -1, high: 0, ones: u16::MAX };

    pub fn only(value: i16) -> Range {
        Range { low: value, high: value, ones: value as u16 }
    }

    /// Tightens the bounds and the bits by each other; `None` if no value is left.
    pub fn new(mut low: i32, mut high: i32, mut ones: u16) -> Option<Range> {
        if ones < 0x8000 {
            (low, high) = (low.max(0), high.min(ones.into()));
        }
        if low > high {
            return None;
        }
        if low == high {
            return Some(Range::only(low as i16));
        }
        if low >= 0 {
            ones &= ((high as u32 + 1).next_power_of_two() - 1) as u16;
        }
        Some(Range { low: low as i16, high: high as i16, ones })
    }

    /// What the true results from `low` to `high` become in 16 bits.
    fn wrapping(low: i32, high: i32, ones: u16) -> Range {
        let fits = low >= i16::MIN.into() && high <= i16::MAX.into();
        let (low, high) = if fits { (low, high) } else { Range::ANY.bounds() };
        Range::new(low, high, ones).unwrap_or(Range::ANY)
    }

    pub fn bounds(self) -> (i32, i32) {
        (self.low.into(), self.high.into())
    }

    pub fn constant(self) -> Option<i16> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_boolean(self) -> bool {
        self.low >= -1 && self.high <= 0
    }

    pub fn is_natural(self) -> bool {
        self.low >= 0
    }

    pub fn join(self, other: Range) -> Range {
        let (low, high) = (self.low.min(other.low), self.high.max(other.high));
        Range { low, high, ones: self.ones | other.ones }
    }

    pub fn meet(self, other: Range) -> Option<Range> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        Range::new(low.into(), high.into(), self.ones & other.ones)
    }

    /// The orderings that a value of `self` may have to one of `other`.
    pub fn orderings(self, other: Range) -> Test {
        let less = usize::from(self.low < other.high);
        let equal = usize::from(self.low <= other.high && other.low <= self.high);
        let greater = usize::from(self.high > other.low);
        Test::ALL[less << 2 | equal << 1 | greater]
    }

    /// The part of `self` for which `test` can hold against `other`.
    pub fn given(self, test: Test, other: Range) -> Option<Range> {
        let ((low, high), (other_low, other_high)) = (self.bounds(), other.bounds());
        let excluded = |end: i32| i32::from(other_low == end && other_high == end);
        let (low, high) = match test {
            Test::Never => return None,
            Test::Always => return Some(self),
            Test::Eq => return self.meet(other),
            Test::Ne => (low + excluded(low), high - excluded(high)),
            Test::Lt => (low, high.min(other_high - 1)),
            Test::Le => (low, high.min(other_high)),
            Test::Gt => (low.max(other_low + 1), high),
            Test::Ge => (low.max(other_low), high),
        };
        Range::new(low, high, self.ones)
    }

    /// The true bounds of `self - other`, given their possible orderings.
    pub fn difference(self, other: Range, orderings: Test) -> (i32, i32) {
        let ((a_low, a_high), (b_low, b_high)) = (self.bounds(), other.bounds());
        let (low, high) = (a_low - b_high, a_high - b_low);
        match orderings {
            Test::Gt => (low.max(1), high),
            Test::Ge => (low.max(0), high),
            Test::Lt => (low, high.min(-1)),
            Test::Le => (low, high.min(0)),
            Test::Eq => (0, 0),
            _ => (low, high),
        }
    }

    pub fn unary(self, op: Unary) -> Range {
        let (low, high) = self.bounds();
        match op {
            Unary::Neg => Range::wrapping(-high, -low, carried(self.ones)),
            Unary::Not => Range::wrapping(!high, !low, u16::MAX),
            Unary::ShiftLeft(by) => Range::wrapping(low << by, high << by, self.ones << by),
            Unary::ShiftRight { by, .. } if low >= 0 => {
                Range::wrapping(low >> by, high >> by, self.ones >> by)
            }
            Unary::ShiftRight { by, .. } => Range::wrapping(0, i32::MAX, self.ones >> by),
        }
    }

    /// `orderings` are those that the operands may have to each other.
    pub fn binary(self, op: Binary, other: Range, orderings: Test) -> Range {
        if let (Some(a), Some(b)) = (self.constant(), other.constant()) {
            return Range::only(op.apply(a, b));
        }
        let ((a_low, a_high), (b_low, b_high)) = (self.bounds(), other.bounds());
        let either = self.ones | other.ones;
        match op {
            Binary::Add => {
                let ones = if self.ones & other.ones == 0 { either } else { carried(either) };
                Range::wrapping(a_low + b_low, a_high + b_high, ones)
            }
            Binary::Sub => {
                let (low, high) = self.difference(other, orderings);
                Range::wrapping(low, high, carried(either))
            }
            Binary::And | Binary::Or if self.is_boolean() && other.is_boolean() => Range::BOOLEAN,
            Binary::And => {
                let naturals = [self, other].into_iter().filter(|range| range.is_natural());
                let ones = self.ones & other.ones;
                match naturals.map(|range| range.high).min() {
                    Some(high) => Range::wrapping(0, high.into(), ones),
                    None => Range::wrapping(i16::MIN.into(), a_high.max(b_high), ones),
                }
            }
            Binary::Or => {
                let high = if a_high < 0 || b_high < 0 { -1 } else { (either & 0x7FFF).into() };
                Range::wrapping(a_low.min(b_low), high, either)
            }
            Binary::Mul => {
                let corners = [a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high];
                let zeros = self.ones.trailing_zeros() + other.ones.trailing_zeros();
                Range::spanning(corners, u16::MAX.checked_shl(zeros).unwrap_or(0))
            }
            Binary::Div if b_low > 0 || b_high < 0 => {
                let corners = [a_low / b_low, a_low / b_high, a_high / b_low, a_high / b_high];
                Range::spanning(corners, u16::MAX)
            }
            Binary::Div if b_low == 0 => Range::wrapping(a_low.min(0), a_high.max(0), u16::MAX),
            Binary::Div => Range::spanning([a_low, a_high, -a_low, -a_high], u16::MAX),
            Binary::Compare(test) => match both(test, orderings) {
                Test::Never => Range::only(0),
                possible if possible == orderings => Range::only(-1),
                _ => Range::BOOLEAN,
            },
        }
    }

    fn spanning(corners: [i32; 4], ones: u16) -> Range {
        let low = corners.into_iter().fold(i32::MAX, i32::min);
        Range::wrapping(low, corners.into_iter().fold(i32::MIN, i32::max), ones)
    }
}

/// A carry may reach every bit from the lowest one up.
fn carried(ones: u16) -> u16 {
    ones | ones.wrapping_neg()
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDGES: [i16; 15] =
        [i16::MIN, -32767, -257, -16, -2, -1, 0, 1, 2, 7, 48, 255, 16384, 32766, i16::MAX];

    fn contains(range: Range, value: i16) -> bool {
        (range.low..=range.high).contains(&value) && value as u16 & !range.ones == 0
    }

    /// Ranges made of two edge values, each with one of them.
    fn samples() -> impl Iterator<Item = (Range, i16)> {
        EDGES.into_iter().flat_map(|a| EDGES.map(|b| (Range::only(a).join(Range::only(b)), a)))
    }

    #[test]
    fn results_stay_inside_their_ranges() {
        use Binary::*;
        let ops: Vec<_> =
            [Add, Sub, And, Or, Mul, Div].into_iter().chain(Test::ALL.map(Compare)).collect();
        for (left, a) in samples() {
            let right_shift = Unary::ShiftRight { by: 3, ones: u16::MAX };
            for op in [Unary::Neg, Unary::Not, Unary::ShiftLeft(3), right_shift] {
                assert!(contains(left.unary(op), op.apply(a)), "{op:?} {left:?}");
            }
            for (right, b) in samples() {
                for &op in &ops {
                    let result = left.binary(op, right, left.orderings(right));
                    assert!(contains(result, op.apply(a, b)), "{left:?} {op:?} {right:?}");
                }
                for test in Test::ALL.into_iter().filter(|&test| crate::ir::holds(test, a, b)) {
                    assert!(left.given(test, right).is_some_and(|rest| contains(rest, a)));
                }
            }
        }
    }
}
