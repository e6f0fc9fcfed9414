//! Lowers comparisons to the CPU's only test, the sign of one word. `a - b` has the right sign
//! unless it overflows, so where ranges allow an overflow, the operands' signs are tested first.

use rustc_hash::FxHashMap;

use crate::analysis::facts::{Facts, Operands};
use crate::analysis::frequency::Frequency;
use crate::analysis::range::{Gap, Range};
use crate::ir::{
    Binary, Block, BlockId, Edge, Exit, Function, Inst, Op, SiteId, Test, Val, ZERO, both, mirrored,
};
use crate::plan::Plan;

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
    function.rebuild_blocks(|function, _, current, inst| {
        if absorbed[inst.dest.index()] {
            return current;
        }
        let plain = comparison(inst.dest.into()).map(|found| (ZERO, found, Val::Const(-1)));
        let Some((_, (test, operands), value)) = plain.or(choice(&inst.op)) else {
            function.block_mut(current).insts.push(inst);
            return current;
        };
        let to = function.add_block(Block { params: vec![inst.dest], ..Block::default() });
        let edges = [value, ZERO].map(|value| Edge { to, args: vec![value] });
        let block = function.block_mut(current);
        (block.exit, block.exit_site) = (Exit::Branch(test, operands, edges), inst.site);
        to
    });
}

/// Makes every branch test one value against zero. Only a plan that wants speed needs preheaders.
pub fn test_signs(function: &mut Function, facts: &Facts, plan: &Plan) {
    let (frequency, homes) = (Frequency::of(function), function.homes());
    let Frequency { cfg, loops, .. } = &frequency;
    let is_dead_end: Vec<bool> =
        function.blocks.iter().map(|block| matches!(block.exit, Exit::Stop(_))).collect();
    let recurses: Vec<bool> =
        loops.bodies(cfg).iter().map(|body| function.recurses_in(body)).collect();
    let mut bounds = Bounds { preheaders: FxHashMap::default(), known: FxHashMap::default() };
    for id in function.block_ids().filter(|&id| cfg.reaches(id)) {
        let Exit::Branch(mut test, [mut a, mut b], edges) = function.block(id).exit.clone() else {
            continue;
        };
        let Some(mut known) = facts.branches[id.index()] else { continue };
        let site = function.block(id).exit_site;
        let fast = plan.wants_speed(frequency.runs(id));
        let leaves_loop =
            |edge: &Edge| loops.innermost(id).is_some_and(|it| !loops.contains(it, edge.to));
        let is_simpler =
            may_overflow(test, known) != (false, false) || fast && edges.iter().any(leaves_loop);
        if let Some((test, last)) = as_equality(test, known.gap).filter(|_| is_simpler) {
            let difference = function.emit(id, Op::Binary(Binary::Sub, a, b), site);
            let rest =
                function.emit(id, Op::Binary(Binary::Add, difference, Val::Const(-last)), site);
            function.block_mut(id).exit = Exit::Branch(test, [rest, ZERO], edges);
            continue;
        }
        if b == ZERO {
            continue;
        }
        // The outermost loop in which a value stays the same.
        let steady_in = |value: Val| {
            let home = homes[value.reg()?.index()];
            loops
                .around(id)
                .take_while(|&it| !cfg.dominates(it, home) && !recurses[it.index()])
                .last()
        };
        let depth = |value| steady_in(value).map_or(u32::MAX, |header| loops.depth(header));
        // The sign of `a` is tested first, which is free if it has just been worked out.
        let last = function
            .block(id)
            .insts
            .iter()
            .rfind(|it| it.op.has_result() && !matches!(it.op, Op::Get(_)));
        let is_in_d = last.is_some_and(|last| b == last.dest.into());
        if b.reg().is_some() && (depth(a) < depth(b) || is_in_d) {
            (test, a, b) = (mirrored(test), b, a);
            known = Operands { a: known.b, b: known.a, gap: known.gap.negated() };
        }
        let is_rare = |edge: &Edge| {
            leaves_loop(edge)
                || is_dead_end[edge.to.index()]
                || frequency.is_rare(edge.to) && !frequency.is_rare(id)
        };
        let rare = [is_rare(&edges[0]), is_rare(&edges[1])];
        let rare = (fast && rare[0] != rare[1]).then_some(usize::from(rare[1]));
        let mut lowering = Lowering { function, site, fast };
        // Each way out gets a block, so that its copies are made once.
        let edges = edges.map(|edge| lowering.block(Exit::Jump(edge)));
        let sign_unknown = known.b.low < 0 && known.b.high >= 0;
        let first = match steady_in(b) {
            Some(header) if fast && sign_unknown && may_overflow(test, known) != (false, false) => {
                let past = matches!(test, Test::Gt | Test::Le);
                let clamped = bounds.clamped(&mut lowering, cfg.idom(header), b, past);
                let test = if matches!(test, Test::Lt | Test::Le) { Test::Lt } else { Test::Ge };
                let [negative, natural] =
                    clamped.map(|bound| lowering.subtract(test, [a, bound], edges));
                lowering.by_sign(a, known.a, negative, natural)
            }
            _ => lowering.compare(test, [a, b], known, edges, rare.map(|nth| edges[nth])),
        };
        function.block_mut(id).exit = Exit::Jump(Edge::bare(first));
    }
}

/// A test against the one difference that lies on one side of the comparison, if there is only one.
/// Thus `i < n` is `i != n` where `i` cannot pass `n`, and that cannot overflow.
fn as_equality(test: Test, gap: Gap) -> Option<(Test, i16)> {
    let only = |test: Test| {
        gap.given(test).filter(|it| it.low == it.high).and_then(|it| it.low.try_into().ok())
    };
    let found =
        only(test).map(|it| (Test::Eq, it)).or(only(test.negated()).map(|it| (Test::Ne, it)));
    let is_ordered = !matches!(test, Test::Eq | Test::Ne);
    found.filter(|&(_, last): &(Test, i16)| {
        is_ordered && gap.high - gap.low <= 0xFFFF && last.unsigned_abs() <= 1
    })
}

/// Whether the difference may be under the least value, and over the greatest.
fn may_overflow(test: Test, known: Operands) -> (bool, bool) {
    let Gap { low, high, .. } = known.gap;
    let ordered = !matches!(test, Test::Eq | Test::Ne);
    (ordered && low < i16::MIN.into(), ordered && high > i16::MAX.into())
}

/// A bound that a loop does not change is clamped to each side of zero before the loop. A value is
/// then compared with the one on its own side, which cannot overflow.
struct Bounds {
    /// The block that now ends each preheader.
    preheaders: FxHashMap<BlockId, BlockId>,
    known: FxHashMap<(BlockId, Val, bool), [Val; 2]>,
}

impl Bounds {
    /// The bound for negative values and for natural ones; `past` asks for `bound + 1`.
    fn clamped(
        &mut self,
        lowering: &mut Lowering,
        preheader: BlockId,
        bound: Val,
        past: bool,
    ) -> [Val; 2] {
        *self.known.entry((preheader, bound, past)).or_insert_with(|| {
            let (function, site) = (&mut *lowering.function, lowering.site);
            let last = self.preheaders.entry(preheader).or_insert(preheader);
            let params = [(); 2].map(|()| function.regs.fresh());
            let exit = std::mem::take(&mut function.block_mut(*last).exit);
            let to = function.add_block(Block {
                params: params.into(),
                exit,
                exit_site: site,
                insts: Vec::new(),
            });
            let block = &mut function.blocks[std::mem::replace(last, to).index()];
            let next = Op::Binary(Binary::Add, bound, Val::Const(past.into()));
            let next = function.regs.emit(&mut block.insts, next, site);
            let edges = [vec![next, ZERO], vec![ZERO, next]].map(|args| Edge { to, args });
            block.exit = Exit::Branch(Test::Lt, [bound, ZERO], edges);
            params.map(Val::from)
        })
    }
}

struct Lowering<'a> {
    function: &'a mut Function,
    site: SiteId,
    fast: bool,
}

impl Lowering<'_> {
    fn block(&mut self, exit: Exit) -> BlockId {
        self.function.add_block(Block { exit, exit_site: self.site, ..Block::default() })
    }

    fn by_sign(
        &mut self,
        value: Val,
        range: Range,
        negative: BlockId,
        natural: BlockId,
    ) -> BlockId {
        if range.is_natural() || negative == natural {
            natural
        } else if range.high < 0 {
            negative
        } else {
            self.block(Exit::Branch(Test::Lt, [value, ZERO], [negative, natural].map(Edge::bare)))
        }
    }

    fn subtract(&mut self, test: Test, [a, b]: [Val; 2], targets: [BlockId; 2]) -> BlockId {
        let dest = self.function.regs.fresh();
        let block = self.block(Exit::Branch(test, [dest.into(), ZERO], targets.map(Edge::bare)));
        let difference = Inst { dest, op: Op::Binary(Binary::Sub, a, b), site: self.site };
        self.function.block_mut(block).insts.push(difference);
        block
    }

    /// `rare` is the way out that is seldom taken, if one is.
    fn compare(
        &mut self,
        test: Test,
        [a, b]: [Val; 2],
        known: Operands,
        [yes, no]: [BlockId; 2],
        rare: Option<BlockId>,
    ) -> BlockId {
        let outcome = |ordering| if both(test, ordering) == Test::Never { no } else { yes };
        let (less, greater) = (outcome(Test::Lt), outcome(Test::Gt));
        // Only a negative `a` underflows, against a natural `b`; overflow is the other way round.
        let (underflows, overflows) = may_overflow(test, known);
        let signs_first = |this: &mut Self, alike: BlockId| {
            let when_a_negative =
                this.by_sign(b, known.b, alike, if underflows { less } else { alike });
            let when_a_natural =
                this.by_sign(b, known.b, if overflows { greater } else { alike }, alike);
            this.by_sign(a, known.a, when_a_negative, when_a_natural)
        };
        // If the difference can be wrong one way only, and that way is rare, the signs can wait.
        let doubtful = if underflows { greater } else { less };
        if underflows != overflows && rare == Some(doubtful) {
            let second_look = signs_first(self, doubtful);
            let targets = [yes, no].map(|to| if to == doubtful { second_look } else { to });
            return self.subtract(test, [a, b], targets);
        }
        // For a natural `a`, only one outcome is in doubt, so only that one looks at `b`'s sign.
        if self.fast && underflows && overflows {
            let [negative, natural] = [greater, less].map(|doubtful| {
                let second_look = self.by_sign(b, known.b, greater, less);
                self.subtract(
                    test,
                    [a, b],
                    [yes, no].map(|to| if to == doubtful { second_look } else { to }),
                )
            });
            return self.by_sign(a, known.a, negative, natural);
        }
        let subtract = self.subtract(test, [a, b], [yes, no]);
        signs_first(self, subtract)
    }
}
