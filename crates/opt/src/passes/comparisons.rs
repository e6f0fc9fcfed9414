//! Lowers comparisons to the CPU's only test, the sign of one word. `a - b` has the right sign
//! unless it overflows, so where ranges allow an overflow, the operands' signs are tested first.

use crate::analysis::facts::{Facts, Operands};
use crate::ir::{Binary, Block, BlockId, Edge, Exit, Function, Op, SiteId, Test, Val, ZERO, both};

/// Turns each comparison that is needed as a value into a branch.
pub fn branch_for_values(function: &mut Function) {
    let ops = function.arithmetic();
    let uses = function.use_counts();
    let comparison = |value: Val| match ops[value.reg()?.index()] {
        Some(Op::Binary(Binary::Compare(test), a, b)) => Some((test, [a, b])),
        _ => None,
    };
    // `(x < 0) & 15` chooses between two values at once.
    let choice = |op: &Op| match *op {
        Op::Binary(Binary::And, mask, value @ Val::Const(_))
            if mask.reg().is_some_and(|reg| uses[reg.index()] == 1) =>
        {
            comparison(mask).map(|comparison| (mask, comparison, value))
        }
        _ => None,
    };
    let mut absorbed = vec![false; uses.len()];
    for (mask, ..) in function.insts().filter_map(|inst| choice(&inst.op)) {
        mask.reg().into_iter().for_each(|reg| absorbed[reg.index()] = true);
    }
    for id in function.block_ids() {
        let Block { insts, exit, exit_site, .. } = function.block_mut(id);
        let (insts, exit, exit_site) = (std::mem::take(insts), std::mem::take(exit), *exit_site);
        let mut current = id;
        for inst in insts.into_iter().filter(|inst| !absorbed[inst.dest.index()]) {
            let plain = comparison(inst.dest.into()).map(|found| (ZERO, found, Val::Const(-1)));
            let Some((_, (test, operands), value)) = plain.or(choice(&inst.op)) else {
                function.block_mut(current).insts.push(inst);
                continue;
            };
            let to = function.add_block(Block { params: vec![inst.dest], ..Block::default() });
            let edges = [value, ZERO].map(|value| Edge { to, args: vec![value] });
            let block = function.block_mut(std::mem::replace(&mut current, to));
            (block.exit, block.exit_site) = (Exit::Branch(test, operands, edges), inst.site);
        }
        let block = function.block_mut(current);
        (block.exit, block.exit_site) = (exit, exit_site);
    }
}

/// Makes every branch test one value against zero. Needs `Facts`.
pub fn test_signs(function: &mut Function, facts: &Facts) {
    for id in function.block_ids() {
        let Exit::Branch(test, [a, b], edges) = function.block(id).exit.clone() else { continue };
        if b == ZERO {
            continue;
        }
        let any = |value| facts.range(value);
        let known = facts.branches[id.index()];
        let known = known.unwrap_or(Operands { a: any(a), b: any(b), orderings: Test::Always });
        let site = function.block(id).exit_site;
        let mut lowering = Lowering { function, site };
        // Each way out gets a block, so that its copies are made once.
        let edges = edges.map(|edge| lowering.block(Exit::Jump(edge)));
        let first = lowering.compare(test, [a, b], known, edges);
        function.block_mut(id).exit = Exit::Jump(Edge::bare(first));
    }
}

struct Lowering<'a> {
    function: &'a mut Function,
    site: SiteId,
}

impl Lowering<'_> {
    fn block(&mut self, exit: Exit) -> BlockId {
        self.function.add_block(Block { exit, exit_site: self.site, ..Block::default() })
    }

    fn if_negative(&mut self, value: Val, negative: BlockId, natural: BlockId) -> BlockId {
        self.block(Exit::Branch(Test::Lt, [value, ZERO], [negative, natural].map(Edge::bare)))
    }

    fn compare(
        &mut self,
        test: Test,
        [a, b]: [Val; 2],
        known: Operands,
        [yes, no]: [BlockId; 2],
    ) -> BlockId {
        let dest = self.function.regs.fresh();
        let subtract =
            self.block(Exit::Branch(test, [dest.into(), ZERO], [yes, no].map(Edge::bare)));
        let difference =
            crate::ir::Inst { dest, op: Op::Binary(Binary::Sub, a, b), site: self.site };
        self.function.block_mut(subtract).insts.push(difference);
        if matches!(test, Test::Eq | Test::Ne) {
            return subtract;
        }
        let outcome = |ordering| if both(test, ordering) == Test::Never { no } else { yes };
        let (less, greater) = (outcome(Test::Lt), outcome(Test::Gt));
        let (low, high) = known.a.difference(known.b, known.orderings);
        let (underflows, overflows) = (low < i16::MIN.into(), high > i16::MAX.into());
        // Only a negative `a` underflows, against a natural `b`; overflow is the other way round.
        let mut when_a_negative = subtract;
        if underflows {
            let natural_b = known.b.is_natural();
            when_a_negative = if natural_b { less } else { self.if_negative(b, subtract, less) };
        }
        let mut when_a_natural = subtract;
        if overflows {
            let negative_b = known.b.high < 0;
            when_a_natural =
                if negative_b { greater } else { self.if_negative(b, greater, subtract) };
        }
        if known.a.is_natural() || when_a_negative == when_a_natural {
            when_a_natural
        } else if known.a.high < 0 {
            when_a_negative
        } else {
            self.if_negative(a, when_a_negative, when_a_natural)
        }
    }
}
