//! Jack has no `%`, so programs write `x - ((x / y) * y)`. That needs neither the quotient nor the
//! product: multiples of `y` are taken off, from the largest down.

use crate::analysis::frequency::Frequency;
use crate::ir::{Binary, Block, BlockId, Edge, Exit, Function, Inst, Op, Reg, Test, Val, ZERO};
use crate::plan::Plan;

/// What is saved; and the words of the routine, and for a constant of each bit of the quotient.
const SAVED_CYCLES: f32 = 60.0;
const ROUTINE_WORDS: f32 = 100.0;
const BIT_WORDS: f32 = 10.0;
/// The counts of the quotient's bits at which a small dividend enters.
const ENTRIES: [u32; 2] = [3, 7];

pub fn find_remainders(function: &mut Function, plan: &Plan) {
    if !function.insts().any(|inst| matches!(inst.op, Op::Binary(Binary::Div, ..))) {
        return;
    }
    let (ops, uses, frequency) =
        (function.arithmetic(), function.use_counts(), Frequency::of(function));
    let private = |value: Val| {
        value.reg().filter(|it| uses[it.index()] == 1).and_then(|it| ops[it.index()].as_ref())
    };
    let operands = |inst: &Inst| {
        let Op::Binary(Binary::Sub, x, product) = inst.op else { return None };
        let &Op::Binary(Binary::Mul, a, b) = private(product)? else { return None };
        let is_quotient =
            |&[quotient, y]: &[Val; 2]| private(quotient) == Some(&Op::Binary(Binary::Div, x, y));
        [[a, b], [b, a]].into_iter().find(is_quotient).map(|[_, y]| (x, y))
    };
    function.rebuild_blocks(|function, origin, current, mut inst| {
        let runs = frequency.worth(origin);
        match operands(&inst) {
            Some((x, Val::Const(y @ 3..)))
                if plan.buys(runs, SAVED_CYCLES, BIT_WORDS * y.leading_zeros() as f32) =>
            {
                return by_constant(function, current, &inst, x, y);
            }
            Some((x, y @ Val::Reg(_)))
                if plan.has_ram_tables && plan.buys(runs, SAVED_CYCLES, ROUTINE_WORDS) =>
            {
                inst.op = Op::Binary(Binary::Rem, x, y);
            }
            _ => {}
        }
        function.block_mut(current).insts.push(inst);
        current
    });
}

/// A block that has one parameter.
fn block_with_value(function: &mut Function) -> (BlockId, Reg) {
    let value = function.regs.fresh();
    (function.add_block(Block { params: vec![value], ..Block::default() }), value)
}

fn passing(to: BlockId, value: Val) -> Edge {
    Edge { to, args: vec![value] }
}

/// Each step takes off a multiple, or puts one back if the last took too much. Returns the block in
/// which the function goes on.
fn by_constant(function: &mut Function, current: BlockId, inst: &Inst, x: Val, y: i16) -> BlockId {
    let site = inst.site;
    let add = |function: &mut Function, id, value: Val, more: i16| {
        function.emit(id, Op::Binary(Binary::Add, value, Val::Const(more)), site)
    };
    let (done, rest) = block_with_value(function);
    let (mending, short) = block_with_value(function);
    let mended = add(function, mending, short.into(), y);
    function.close(mending, Exit::Jump(passing(done, mended)), site);
    // For what is left with so many bits to go: if it is natural, and if it is not.
    let mut steps = vec![[done, mending]];
    for bit in 0..y.leading_zeros() {
        let next = steps[bit as usize];
        steps.push([-1, 1].map(|sign| {
            let (id, value) = block_with_value(function);
            let value = add(function, id, value.into(), sign * (y << bit));
            function.close(
                id,
                Exit::Branch(Test::Ge, [value, ZERO], next.map(|to| passing(to, value))),
                site,
            );
            id
        }));
    }
    let mut natural = passing(steps[steps.len() - 1][0], x);
    for bits in ENTRIES.into_iter().rev().filter(|&bits| bits + 1 < y.leading_zeros()) {
        let exit = Exit::Branch(
            Test::Lt,
            [x, Val::Const(y << bits)],
            [passing(steps[bits as usize][0], x), natural],
        );
        natural =
            Edge::bare(function.add_block(Block { exit, exit_site: site, ..Block::default() }));
    }
    let after = function.add_block(Block { params: vec![inst.dest], ..Block::default() });
    function.close(done, Exit::Jump(passing(after, rest.into())), site);
    let negative = function.add_block(Block::default());
    let quotient = function.emit(negative, Op::Binary(Binary::Div, x, Val::Const(y)), site);
    let product = function.emit(negative, Op::Binary(Binary::Mul, quotient, Val::Const(y)), site);
    let rest = function.emit(negative, Op::Binary(Binary::Sub, x, product), site);
    function.close(negative, Exit::Jump(passing(after, rest)), site);
    let edges = [natural, function.rarely(Edge::bare(negative), site)];
    function.close(current, Exit::Branch(Test::Ge, [x, ZERO], edges), site);
    after
}
