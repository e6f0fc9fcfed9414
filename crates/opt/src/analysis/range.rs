//! Sets of 16-bit values: a signed interval, and the bits that may be one.

use crate::ir::{Binary, Test, Unary, both};

/// The true differences that two values may have. Never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gap {
    pub low: i32,
    pub high: i32,
    /// One between those that is ruled out.
    hole: Option<i32>,
}

impl Gap {
    pub const ANY: Gap = Gap { low: -0xFFFF, high: 0xFFFF, hole: None };
    pub const ZERO: Gap = Gap { low: 0, high: 0, hole: None };

    pub fn between(a: Range, b: Range) -> Gap {
        let ((a_low, a_high), (b_low, b_high)) = (a.bounds(), b.bounds());
        Gap { low: a_low - b_high, high: a_high - b_low, hole: None }
    }

    pub fn shifted(self, by: i32) -> Gap {
        Gap { low: self.low + by, high: self.high + by, hole: self.hole.map(|hole| hole + by) }
    }

    pub fn negated(self) -> Gap {
        Gap { low: -self.high, high: -self.low, hole: self.hole.map(|hole| -hole) }
    }

    pub fn meet(self, other: Gap) -> Option<Gap> {
        let is_hole = |end: i32| i32::from(self.hole == Some(end) || other.hole == Some(end));
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        let (low, high) = (low + is_hole(low), high - is_hole(high));
        let hole = [other.hole, self.hole].into_iter().flatten().find(|&it| low < it && it < high);
        (low <= high).then_some(Gap { low, high, hole })
    }

    /// The part for which the comparison holds.
    pub fn given(self, test: Test) -> Option<Gap> {
        let allows = |ordering| both(test, ordering) != Test::Never;
        let bound = |far: i32, ordering| match allows(ordering) {
            true => far,
            false if allows(Test::Eq) => 0,
            false => -far.signum(),
        };
        let (low, high) = (bound(Gap::ANY.low, Test::Lt), bound(Gap::ANY.high, Test::Gt));
        self.meet(Gap { low, high, hole: (test == Test::Ne).then_some(0) })
    }

    pub fn orderings(self) -> Test {
        let equal = self.low <= 0 && self.high >= 0 && self.hole != Some(0);
        Test::ALL
            [usize::from(self.low < 0) << 2 | usize::from(equal) << 1 | usize::from(self.high > 0)]
    }

    /// Whether the comparison holds, if that is settled.
    pub fn decides(self, test: Test) -> Option<bool> {
        match both(test, self.orderings()) {
            Test::Never => Some(false),
            possible => (possible == self.orderings()).then_some(true),
        }
    }
}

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

    /// `self + by`, unless that may wrap.
    pub fn shifted(self, by: i32) -> Option<Range> {
        let (low, high) = (i32::from(self.low) + by, i32::from(self.high) + by);
        let fits = low >= i16::MIN.into() && high <= i16::MAX.into();
        fits.then(|| Range::wrapping(low, high, u16::MAX))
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

    /// Any field of an object at such an address is plain memory.
    pub fn is_below_screen(self) -> bool {
        self.is_natural() && self.high < hack_platform::SCREEN as i16
    }

    pub fn unary(self, op: Unary) -> Range {
        let (low, high) = self.bounds();
        match op {
            Unary::Neg => Range::wrapping(-high, -low, carried(self.ones)),
            Unary::Square if low >= 0 && high < 256 => {
                Range::wrapping(low * low, high * high, u16::MAX)
            }
            Unary::Square => Range::ANY,
            Unary::Not => Range::wrapping(!high, !low, u16::MAX),
            Unary::ShiftLeft(by) => Range::wrapping(low << by, high << by, self.ones << by),
            Unary::ShiftRight { by, .. } if low >= 0 => {
                Range::wrapping(low >> by, high >> by, self.ones >> by)
            }
            Unary::ShiftRight { by, .. } => Range::wrapping(0, i32::MAX, self.ones >> by),
        }
    }

    /// `gap` is how far the operands may lie apart.
    pub fn binary(self, op: Binary, other: Range, gap: Gap) -> Range {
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
            Binary::Sub => Range::wrapping(gap.low, gap.high, carried(either)),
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
            Binary::Rem => Range::wrapping(a_low.min(0), a_high.max(0), u16::MAX),
            Binary::Div if b_low > 0 || b_high < 0 => {
                let corners = [a_low / b_low, a_low / b_high, a_high / b_low, a_high / b_high];
                Range::spanning(corners, u16::MAX)
            }
            Binary::Div if b_low == 0 => Range::wrapping(a_low.min(0), a_high.max(0), u16::MAX),
            Binary::Div => Range::spanning([a_low, a_high, -a_low, -a_high], u16::MAX),
            Binary::Compare(test) => {
                gap.decides(test).map_or(Range::BOOLEAN, |holds| Range::only(-i16::from(holds)))
            }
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
            [Add, Sub, And, Or, Mul, Div, Rem].into_iter().chain(Test::ALL.map(Compare)).collect();
        for (left, a) in samples() {
            let right_shift = Unary::ShiftRight { by: 3, ones: u16::MAX };
            for op in [Unary::Neg, Unary::Not, Unary::Square, Unary::ShiftLeft(3), right_shift] {
                assert!(contains(left.unary(op), op.apply(a)), "{op:?} {left:?}");
            }
            for (right, b) in samples() {
                for &op in &ops {
                    let result = left.binary(op, right, Gap::between(left, right));
                    assert!(contains(result, op.apply(a, b)), "{left:?} {op:?} {right:?}");
                }
                for test in Test::ALL.into_iter().filter(|&test| crate::ir::holds(test, a, b)) {
                    assert!(left.given(test, right).is_some_and(|rest| contains(rest, a)));
                    let gap = Gap::between(left, right).given(test).unwrap();
                    let difference = i32::from(a) - i32::from(b);
                    assert!(
                        (gap.low..=gap.high).contains(&difference) && gap.hole != Some(difference)
                    );
                    assert_eq!(gap.decides(test), Some(true));
                }
            }
        }
    }
}
