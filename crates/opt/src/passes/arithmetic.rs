//! Turns multiplication and division by constants into shifts and sums, and knows xor.

use crate::analysis::facts::{Facts, Operands};
use crate::analysis::frequency::Frequency;
use crate::ir::{Binary, Function, Inst, Op, Regs, SiteId, Test, Unary, Val, ZERO};
use crate::plan::Plan;

/// ROM words that shifts and sums may take in cold code: about those of a call.
const MOST_COLD_WORDS: usize = 14;

pub fn specialise(function: &mut Function, facts: &Facts, plan: &Plan) {
    let (frequency, ops) = (Frequency::of(function), function.arithmetic());
    for id in function.block_ids() {
        let fast = plan.wants_speed(frequency.runs(id));
        let block = &mut function.blocks[id.index()];
        for mut inst in std::mem::take(&mut block.insts) {
            let mut out =
                Out { regs: &mut function.regs, insts: &mut block.insts, site: inst.site };
            let value = match (&mut inst.op, facts.operands[inst.dest.index()]) {
                (&mut Op::Binary(Binary::Mul, x, Val::Const(c)), _) => out.multiply(x, c, fast),
                (&mut Op::Binary(Binary::Div, x, Val::Const(c)), Some(known)) => {
                    out.divide(x, c, known)
                }
                (&mut Op::Binary(binary, a, b), _) => {
                    xor_of(binary, [a, b], &ops).map(|it| out.xor(it))
                }
                _ => None,
            };
            block.insts.push(Inst { op: value.map_or(inst.op, Op::Copy), ..inst });
        }
    }
}

/// The operands of `(a | b) & ~(a & b)`, `(a | b) - (a & b)` or `(a & ~b) | (~a & b)`.
fn xor_of(outer: Binary, [x, y]: [Val; 2], ops: &[Option<Op>]) -> Option<[Val; 2]> {
    let op = |value: Val| ops[value.reg()?.index()].as_ref();
    let parts = |value: Val, wanted: Binary| match *op(value)? {
        Op::Binary(binary, a, b) if binary == wanted => Some([a, b]),
        _ => None,
    };
    let not = |value: Val| match (value, op(value)) {
        (Val::Const(value), _) => Some(Val::Const(!value)),
        (_, Some(&Op::Unary(Unary::Not, inner))) => Some(inner),
        _ => None,
    };
    let is_not = |a: Val, b: Val| not(a) == Some(b) || not(b) == Some(a);
    let found = |[x, y]: [Val; 2]| match outer {
        Binary::And => parts(x, Binary::Or)
            .filter(|&it| not(y).and_then(|y| parts(y, Binary::And)) == Some(it)),
        Binary::Or => {
            let ([a, b], [c, d]) = (parts(x, Binary::And)?, parts(y, Binary::And)?);
            let [c, d] =
                [[c, d], [d, c]].into_iter().find(|&[c, d]| is_not(a, c) && is_not(b, d))?;
            [[a, d], [c, b]].into_iter().min_by_key(|pair| {
                pair.iter().filter(|it| it.reg().and(not(**it)).is_some()).count()
            })
        }
        _ => None,
    };
    match outer {
        Binary::Sub => parts(x, Binary::Or).filter(|&it| parts(y, Binary::And) == Some(it)),
        _ => found([x, y]).or_else(|| found([y, x])),
    }
}

/// A factor as signed powers of two, highest first: `(bit, negative)`.
type Terms = Vec<(u8, bool)>;

/// `runs` writes a run of ones as one addition and one subtraction.
fn terms(factor: u16, runs: bool) -> Terms {
    let (mut rest, mut terms) = (u32::from(factor), Terms::new());
    for bit in 0..16 {
        if rest & 1 == 1 {
            let negative = runs && rest & 2 != 0 && rest != 3;
            terms.push((bit, negative));
            rest += u32::from(negative);
        }
        rest >>= 1;
    }
    terms.reverse();
    terms
}

fn words(terms: &Terms) -> usize {
    terms.first().map_or(0, |&(bit, negative)| usize::from(bit) + usize::from(negative))
        + 3 * terms.len()
}

struct Out<'a> {
    regs: &'a mut Regs,
    insts: &'a mut Vec<Inst>,
    site: SiteId,
}

impl Out<'_> {
    fn emit(&mut self, op: Op) -> Val {
        self.regs.emit(self.insts, op, self.site)
    }

    fn shift_left(&mut self, x: Val, by: u8) -> Val {
        if by == 0 { x } else { self.emit(Op::Unary(Unary::ShiftLeft(by), x)) }
    }

    /// The sum without its carries, which needs no temporary.
    fn xor(&mut self, [a, b]: [Val; 2]) -> Val {
        let common = self.emit(Op::Binary(Binary::And, a, b));
        let carries = self.shift_left(common, 1);
        let rest = self.emit(Op::Binary(Binary::Sub, a, carries));
        self.emit(Op::Binary(Binary::Add, rest, b))
    }

    /// Horner's rule over the factor's terms.
    fn multiply(&mut self, x: Val, factor: i16, fast: bool) -> Option<Val> {
        let mut negated = terms(factor.wrapping_neg() as u16, false);
        negated.iter_mut().for_each(|(_, negative)| *negative = true);
        let ways = [terms(factor as u16, false), terms(factor as u16, true), negated];
        let best = ways
            .into_iter()
            .min_by_key(words)
            .filter(|best| fast || words(best) <= MOST_COLD_WORDS)?;
        let (&(mut at, negative), rest) = best.split_first()?;
        let mut sum = if negative { self.emit(Op::Unary(Unary::Neg, x)) } else { x };
        for &(bit, negative) in rest {
            let shifted = self.shift_left(sum, at - bit);
            sum =
                self.emit(Op::Binary(if negative { Binary::Sub } else { Binary::Add }, shifted, x));
            at = bit;
        }
        Some(self.shift_left(sum, at))
    }

    fn divide(&mut self, x: Val, divisor: i16, known: Operands) -> Option<Val> {
        if divisor < 0 {
            let positive = divisor.checked_neg()?;
            let quotient = self.divide(x, positive, known);
            let quotient = quotient
                .unwrap_or_else(|| self.emit(Op::Binary(Binary::Div, x, Val::Const(positive))));
            return Some(self.emit(Op::Unary(Unary::Neg, quotient)));
        }
        (divisor.count_ones() == 1 && divisor > 1 && known.a.is_natural()).then(|| {
            let by = divisor.trailing_zeros() as u8;
            let bits = known.a.ones >> by;
            if bits.count_ones() != 1 {
                return self.emit(Op::Unary(Unary::ShiftRight { by, ones: known.a.ones }, x));
            }
            let is_set = match known.a.ones == bits << by {
                true => Op::Binary(Binary::Compare(Test::Ne), x, ZERO),
                false => Op::Binary(
                    Binary::Compare(Test::Ne),
                    self.emit(Op::Binary(Binary::And, x, Val::Const((bits << by) as i16))),
                    ZERO,
                ),
            };
            let is_set = self.emit(is_set);
            self.emit(Op::Binary(Binary::And, is_set, Val::Const(bits as i16)))
        })
    }
}
