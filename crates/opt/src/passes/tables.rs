//! Divides by a power of two, and squares, with a few comparisons and a table in RAM, for the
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
        let after = function.add_block(Block { params: vec![inst.dest], ..Block::default() });
        let mut tree = Tree { function, inst: &inst, x, by: 0, most: 0, after, routine: Edge::bare(after) };
        let routine = tree.leaf(&[], |_| inst.op.clone());
        let routine = tree.function.rarely(routine, inst.site);
        let sides = [(1, Test::Lt), (-1, Test::Gt)].map(|(sign, test)| {
            let small = tree.leaf(&[&|x| size(x, sign)], |size| Op::Unary(Unary::Square, size));
            let exit = Exit::Branch(
                test,
                [x, Val::Const(sign * SQUARES as i16)],
                [small, routine.clone()],
            );
            Edge::bare(tree.function.add_block(Block {
                exit,
                exit_site: inst.site,
                ..Block::default()
            }))
        });
        function.close(current, Exit::Branch(Test::Ge, [x, ZERO], sides), inst.site);
        after
    });
}

fn size(x: Val, sign: i16) -> Op {
    if sign < 0 { Op::Unary(Unary::Neg, x) } else { Op::Copy(x) }
}

fn divide(function: &mut Function, facts: &Facts, plan: &Plan) {
    let division = |inst: &Inst| match inst.op {
        Op::Binary(Binary::Div, x, Val::Const(divisor @ 2..)) if divisor.count_ones() == 1 => {
            let range = facts.operands[inst.dest.index()]?.a;
            let is_small = range.is_natural() && i32::from(range.high) < TABLE_WORDS.into();
            (divisor.ilog2() <= MOST_BITS && !is_small).then_some((x, divisor.ilog2() as u8, range))
        }
        _ => None,
    };
    let count = function.insts().filter_map(division).count() as i32;
    let Some(most) = ALL_STRETCHES.checked_div(count).map(|it| it.clamp(1, MOST_STRETCHES)) else { return };
    let frequency = Frequency::of(function);
    function.rebuild_blocks(|function, origin, current, inst| {
        let is_bought = |&(.., range): &(Val, u8, Range)| {
            let sides = [range.high.into(), -i32::from(range.low)]
                .map(|size: i32| stretches(size).min(most));
            plan.buys(
                frequency.worth(origin),
                SAVED_CYCLES,
                STRETCH_WORDS * (sides[0] + sides[1]) as f32,
            )
        };
        let Some((x, by, range)) = division(&inst).filter(is_bought) else {
            function.block_mut(current).insts.push(inst);
            return current;
        };
        let after = function.add_block(Block { params: vec![inst.dest], ..Block::default() });
        let mut tree = Tree { function, inst: &inst, x, by, most, after, routine: Edge::bare(after) };
        let routine = tree.leaf(&[], |_| inst.op.clone());
        tree.routine = routine;
        let natural = tree.side(1, 0, stretches(range.high.into()).max(1));
        let negative = tree.side(-1, 0, stretches(-i32::from(range.low)).max(1));
        // `narrow` removes a side that cannot be.
        function.close(current, Exit::Branch(Test::Ge, [x, ZERO], [natural, negative]), inst.site);
        after
    });
}

/// How many it takes to hold the sizes up to `most`.
fn stretches(most: i32) -> i32 {
    if most > 0 { most / i32::from(TABLE_WORDS) + 1 } else { 0 }
}

struct Tree<'a> {
    function: &'a mut Function,
    inst: &'a Inst,
    x: Val,
    by: u8,
    /// The stretches that are told apart.
    most: i32,
    after: BlockId,
    routine: Edge,
}

impl Tree<'_> {
    /// Computes `last` of what `steps` make of the dividend, and goes on with that.
    fn leaf(&mut self, steps: &[&dyn Fn(Val) -> Op], last: impl Fn(Val) -> Op) -> Edge {
        let (id, site) = (self.function.add_block(Block::default()), self.inst.site);
        let value =
            steps.iter().fold(self.x, |value, step| self.function.emit(id, step(value), site));
        let args = vec![self.function.emit(id, last(value), site)];
        self.function.close(id, Exit::Jump(Edge { to: self.after, args }), site);
        Edge::bare(id)
    }

    /// For dividends of this sign whose size lies in the stretches `from..to`. Small ones are
    /// found soonest.
    fn side(&mut self, sign: i16, from: i32, to: i32) -> Edge {
        let (by, length) = (self.by, i32::from(TABLE_WORDS));
        if from >= self.most {
            return self.routine.clone();
        }
        if from + 1 == to {
            let (ones, whole) =
                (TABLE_WORDS - (1 << by), Val::Const(sign * (from * length >> by) as i16));
            let steps: [&dyn Fn(Val) -> Op; 3] = [
                &|x| size(x, sign),
                &|size| Op::Binary(Binary::And, size, Val::Const(ones as i16)),
                &|part| Op::Unary(Unary::ShiftRight { by, ones }, part),
            ];
            return self.leaf(&steps, |part| {
                Op::Binary(if sign < 0 { Binary::Sub } else { Binary::Add }, whole, part)
            });
        }
        let middle = match from {
            0 => 1,
            _ if to.min(self.most + 1) > 4 * from => 4 * from,
            _ => (from + to.min(self.most + 1)) / 2,
        };
        let edges = [self.side(sign, from, middle), self.side(sign, middle, to)];
        let test = if sign < 0 { Test::Gt } else { Test::Lt };
        let exit = Exit::Branch(test, [self.x, Val::Const(sign * (middle * length) as i16)], edges);
        Edge::bare(self.function.add_block(Block {
            exit,
            exit_site: self.inst.site,
            ..Block::default()
        }))
    }
}
