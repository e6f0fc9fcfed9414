//! Divides by a constant, and squares, with a few comparisons and perhaps a table in RAM, for the
//! operands that are usual. The others go to the routines.

use crate::analysis::facts::Facts;
use crate::analysis::frequency::Frequency;
use crate::analysis::range::Range;
use crate::back::{SQUARES, TABLE_WORDS};
use crate::ir::{Binary, Block, BlockId, Edge, Exit, Function, Inst, Op, Test, Unary, Val, ZERO};
use crate::plan::Plan;

/// How many stretches of the table's length the comparisons tell apart on each side of zero: at
/// most, and over all of a function's divisions.
const MOST_STRETCHES: i32 = 16;
const ALL_STRETCHES: i32 = 160;
/// About what one takes, and what the routine takes more.
const STRETCH_WORDS: f32 = 15.0;
const SAVED_CYCLES: f32 = 45.0;
/// The routine is as quick for a larger power, which leaves few bits.
const MOST_BITS: u32 = 7;

/// The cycles saved and the words spent by squaring so.
const SQUARED: (f32, f32) = (40.0, 30.0);

pub fn use_tables(function: &mut Function, facts: &Facts, plan: &Plan) {
    if plan.has_ram_tables {
        divide(function, facts, plan);
        square(function, plan);
    }
}

fn square(function: &mut Function, plan: &Plan) {
    let operand = |inst: &Inst| match inst.op {
        Op::Binary(Binary::Mul, a, b) if a == b => Some(a),
        _ => None,
    };
    if !function.insts().any(|inst| operand(inst).is_some()) {
        return;
    }
    let frequency = Frequency::of(function);
    function.rebuild_blocks(|function, origin, current, inst| {
        // Filling the table takes some thousands of cycles.
        let Some(x) = operand(&inst)
            .filter(|_| plan.buys(frequency.worth(origin) / 16.0, SQUARED.0, SQUARED.1))
        else {
            function.block_mut(current).insts.push(inst);
            return current;
        };
        let mut tree = Tree::new(function, &inst, x);
        let (after, routine) = (tree.after, tree.function.rarely(tree.routine.clone(), inst.site));
        let sides = [1, -1].map(|sign| {
            let small = tree.leaf(&[&|x| size(x, sign)], |size| Op::Unary(Unary::Square, size));
            tree.fork(sign, SQUARES as i16, [small, routine.clone()])
        });
        function.close(current, Exit::Branch(Test::Ge, [x, ZERO], sides), inst.site);
        after
    });
}

fn size(x: Val, sign: i16) -> Op {
    if sign < 0 { Op::Unary(Unary::Neg, x) } else { Op::Copy(x) }
}

/// A division by a constant, whose dividends are told apart in stretches of one length.
#[derive(Clone, Copy)]
struct Division {
    x: Val,
    range: Range,
    divisor: i16,
    /// The table's, or else the divisor, so that a stretch has one quotient.
    length: i16,
}

impl Division {
    fn of(inst: &Inst, facts: &Facts) -> Option<Division> {
        let Op::Binary(Binary::Div, x, Val::Const(divisor @ 2..)) = inst.op else { return None };
        let range = facts.operands[inst.dest.index()]?.a;
        let is_shift = divisor.count_ones() == 1;
        let length =
            if is_shift && divisor.ilog2() <= MOST_BITS { TABLE_WORDS as i16 } else { divisor };
        // `arithmetic` does as well with a small or a long shift of a natural number.
        let is_simple =
            is_shift && range.is_natural() && (range.high < length || length == divisor);
        (!is_simple).then_some(Division { x, range, divisor, length })
    }

    /// How many stretches it takes to hold the dividends of this sign.
    fn stretches(self, sign: i16) -> i32 {
        let size =
            i32::from(sign) * i32::from(if sign > 0 { self.range.high } else { self.range.low });
        size.max(0) / i32::from(self.length) + 1
    }
}

fn divide(function: &mut Function, facts: &Facts, plan: &Plan) {
    let count = function.insts().filter_map(|inst| Division::of(inst, facts)).count() as i32;
    let Some(most) = ALL_STRETCHES.checked_div(count).map(|it| it.clamp(1, MOST_STRETCHES)) else {
        return;
    };
    let frequency = Frequency::of(function);
    function.rebuild_blocks(|function, origin, current, inst| {
        // Without the table few dividends are served, and negative ones are not worth it.
        let served =
            |it: Division, sign: i16| if sign < 0 && it.length == it.divisor { 0 } else { most };
        let is_bought = |&it: &Division| {
            let stretches = [1, -1].map(|sign| it.stretches(sign).min(served(it, sign)));
            plan.buys(
                frequency.worth(origin),
                SAVED_CYCLES,
                STRETCH_WORDS * (stretches[0] + stretches[1]) as f32,
            )
        };
        let Some(division) = Division::of(&inst, facts).filter(is_bought) else {
            function.block_mut(current).insts.push(inst);
            return current;
        };
        let mut tree = Tree::new(function, &inst, division.x);
        let sides = [1, -1].map(|sign| tree.side(division, sign, served(division, sign)));
        let after = tree.after;
        // `narrow` removes a side that cannot be.
        function.close(current, Exit::Branch(Test::Ge, [division.x, ZERO], sides), inst.site);
        after
    });
}

/// The blocks that stand for one instruction.
struct Tree<'a> {
    function: &'a mut Function,
    inst: &'a Inst,
    x: Val,
    after: BlockId,
    /// To the instruction as it was.
    routine: Edge,
}

impl<'a> Tree<'a> {
    fn new(function: &'a mut Function, inst: &'a Inst, x: Val) -> Tree<'a> {
        let after = function.add_block(Block { params: vec![inst.dest], ..Block::default() });
        let mut tree = Tree { function, inst, x, after, routine: Edge::bare(after) };
        tree.routine = tree.leaf(&[], |_| inst.op.clone());
        tree
    }

    /// Takes the first way if the operand's size, with this sign, is under `bound`.
    fn fork(&mut self, sign: i16, bound: i16, edges: [Edge; 2]) -> Edge {
        let test = if sign < 0 { Test::Gt } else { Test::Lt };
        let exit = Exit::Branch(test, [self.x, Val::Const(sign * bound)], edges);
        Edge::bare(self.function.add_block(Block {
            exit,
            exit_site: self.inst.site,
            ..Block::default()
        }))
    }

    /// Computes `last` of what `steps` make of the dividend, and goes on with that.
    fn leaf(&mut self, steps: &[&dyn Fn(Val) -> Op], last: impl Fn(Val) -> Op) -> Edge {
        let (id, site) = (self.function.add_block(Block::default()), self.inst.site);
        let value =
            steps.iter().fold(self.x, |value, step| self.function.emit(id, step(value), site));
        let args = vec![self.function.emit(id, last(value), site)];
        self.function.close(id, Exit::Jump(Edge { to: self.after, args }), site);
        Edge::bare(id)
    }

    /// For the dividends of this sign, of which the `served` stretches need no routine.
    fn side(&mut self, division: Division, sign: i16, served: i32) -> Edge {
        let (all, length) = (division.stretches(sign), i32::from(division.length));
        let served = served.min(all);
        if served == 0 {
            return self.routine.clone();
        }
        let first = if division.length == division.divisor { 0 } else { 1 };
        let mut rest = self.routine.clone();
        if first < served {
            rest = self.stretches(division, sign, first, served);
        }
        if first < served && served < all {
            rest = self.fork(sign, (served * length) as i16, [rest, self.routine.clone()]);
        }
        if first == 0 {
            return rest;
        }
        let small = self.stretches(division, sign, 0, 1);
        self.fork(sign, division.length, [small, rest])
    }

    /// For sizes in the stretches `from..to`. Small ones are found soonest.
    fn stretches(&mut self, division: Division, sign: i16, from: i32, to: i32) -> Edge {
        let Division { divisor, length, .. } = division;
        if from + 1 < to {
            let middle = if to > 4 * from.max(1) { 4 * from.max(1) } else { (from + to) / 2 };
            let edges = [
                self.stretches(division, sign, from, middle),
                self.stretches(division, sign, middle, to),
            ];
            return self.fork(sign, middle as i16 * length, edges);
        }
        let whole = Val::Const(sign * from as i16 * (length / divisor));
        if length == divisor {
            return self.leaf(&[], |_| Op::Copy(whole));
        }
        let (by, ones) = (divisor.ilog2() as u8, (length - divisor) as u16);
        let steps: [&dyn Fn(Val) -> Op; 3] = [
            &|x| size(x, sign),
            &|size| Op::Binary(Binary::And, size, Val::Const(ones as i16)),
            &|part| Op::Unary(Unary::ShiftRight { by, ones }, part),
        ];
        self.leaf(&steps, |part| {
            Op::Binary(if sign < 0 { Binary::Sub } else { Binary::Add }, whole, part)
        })
    }
}
