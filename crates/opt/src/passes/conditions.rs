//! Branches on the parts of `a & b` and `a | b` in turn, so that no boolean is made. Both parts are
//! still evaluated if they have effects; `sink` delays those that have none.

use crate::analysis::facts::Facts;
use crate::ir::cfg::Cfg;
use crate::ir::{Binary, Block, Edge, Exit, Function, Op, Test, Unary, Val, ZERO};

pub fn split_conditions(function: &mut Function, facts: &Facts) {
    let (ops, uses) = (function.arithmetic(), function.use_counts());
    let op = |value: Val| ops[value.reg()?.index()].as_ref();
    let boolean = |value: Val| value.reg().is_some() && facts.range(value).is_boolean();
    // A boolean that is at hand is cheaper to combine than to test.
    let is_test = |mut value: Val| {
        while let Some(&Op::Unary(Unary::Not, inner)) = op(value) {
            value = inner;
        }
        match op(value) {
            Some(Op::Binary(Binary::Compare(_), ..)) => true,
            Some(&Op::Binary(Binary::And | Binary::Or, a, b)) => boolean(a) || boolean(b),
            _ => false,
        }
    };
    let mut work: Vec<_> = function.block_ids().collect();
    while let Some(id) = work.pop() {
        // `a = b` for two tests: branch on one, and then on the other.
        if let Exit::Branch(test @ (Test::Eq | Test::Ne), [a, b], ref edges) =
            function.block(id).exit
            && boolean(a)
            && boolean(b)
            && is_test(a)
            && is_test(b)
        {
            let (edges, exit_site) = (edges.clone(), function.block(id).exit_site);
            let seconds = [test, test.negated()].map(|test| {
                let exit = Exit::Branch(test, [b, ZERO], edges.clone());
                Edge::bare(function.add_block(Block { exit, exit_site, ..Block::default() }))
            });
            function.block_mut(id).exit = Exit::Branch(Test::Eq, [a, ZERO], seconds);
            continue;
        }
        let Exit::Branch(test, [value, Val::Const(mut c @ -1..=0)], ref edges) =
            function.block(id).exit
        else {
            continue;
        };
        let [mut equal, mut unequal] = match test {
            Test::Eq => edges.clone(),
            Test::Ne => [edges[1].clone(), edges[0].clone()],
            _ => continue,
        };
        if c == -1 && boolean(value) {
            c = 0;
            std::mem::swap(&mut equal, &mut unequal);
        }
        let branch = |value, c, edges| Exit::Branch(Test::Eq, [value, Val::Const(c)], edges);
        let private = value.reg().is_some_and(|reg| uses[reg.index()] == 1);
        let exit = match op(value) {
            Some(&Op::Unary(Unary::Not, inner)) => branch(inner, !c, [equal, unequal]),
            Some(&Op::Binary(binary @ (Binary::And | Binary::Or), a, b))
                if private && (is_test(a) || is_test(b)) =>
            {
                // All ones from `&`, or none from `|`, needs both parts to be so. The other two
                // cases need either part to be so, if one of them is all ones or none.
                let needs_both = (binary == Binary::And) == (c == -1);
                if !(needs_both || boolean(a) || boolean(b)) {
                    continue;
                }
                let (exit, exit_site) =
                    (branch(b, c, [equal.clone(), unequal.clone()]), function.block(id).exit_site);
                let second = function.add_block(Block { exit, exit_site, ..Block::default() });
                work.push(second);
                let second = Edge::bare(second);
                branch(a, c, if needs_both { [second, unequal] } else { [equal, second] })
            }
            _ => {
                if c == 0 {
                    function.block_mut(id).exit =
                        Exit::Branch(Test::Eq, [value, ZERO], [equal, unequal]);
                }
                continue;
            }
        };
        function.block_mut(id).exit = exit;
        work.push(id);
    }
}

/// Makes one test of `x < 0` and then `x > 511`, or any other bound that is a power of two.
pub fn test_by_masks(function: &mut Function) {
    let cfg = Cfg::of(function);
    // The value, the least that is too great, and the edges for smaller values and for the others.
    let bound = |block: &Block| {
        let Exit::Branch(test, [value, Val::Const(c)], [yes, no]) = block.exit.clone() else {
            return None;
        };
        let limit = i32::from(c) + i32::from(matches!(test, Test::Le | Test::Gt));
        match test {
            Test::Lt | Test::Le => Some((value, limit, yes, no)),
            Test::Gt | Test::Ge => Some((value, limit, no, yes)),
            _ => None,
        }
    };
    for &id in &cfg.order {
        let Some((value, 0, negative, natural)) = bound(function.block(id)) else { continue };
        let next = function.block(natural.to);
        if let Some((same, limit @ 2..0x4000, inside, outside)) = bound(next)
            && (same, &outside, limit.count_ones()) == (value, &negative, 1)
            && next.insts.is_empty()
            && next.params.is_empty()
            && cfg.preds(natural.to).len() == 1
        {
            let site = function.block(id).exit_site;
            let high_bits =
                function.emit(id, Op::Binary(Binary::And, value, Val::Const(-limit as i16)), site);
            function.close(id, Exit::Branch(Test::Eq, [high_bits, ZERO], [inside, outside]), site);
        }
    }
}
