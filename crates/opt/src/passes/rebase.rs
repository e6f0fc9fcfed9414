//! Lets a loop count in `i + a` instead of `i`, where `a` does not change: an index becomes a
//! moving pointer, or a counter ends at zero. Runs after `comparisons`, when no use of `i` minds
//! wrapping.

use rustc_hash::FxHashMap;

use super::hoist::add_preheaders;
use crate::ir::Binary::{Add, Sub};
use crate::ir::cfg::{Cfg, Loops};
use crate::ir::{BlockId, Function, Inst, Op, Reg, Regs, SiteId, Val};
use crate::plan::Plan;

/// The most registers in one counter, and the most counters tried in one loop.
const MOST_MEMBERS: usize = 24;
const MOST_COUNTERS: usize = 12;

/// What is added to a counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Shift {
    by: Val,
    negative: bool,
}

impl Shift {
    fn apply(self, value: Val) -> Op {
        Op::Binary(if self.negative { Sub } else { Add }, value, self.by)
    }

    fn opposite(self) -> Shift {
        Shift { negative: !self.negative, ..self }
    }
}

/// One use of a counter.
#[derive(Clone, Copy)]
enum Use {
    /// A sum or difference with something that the loop does not change.
    Shifted(Shift),
    Address(i16),
    Other,
}

impl Use {
    /// Cycles saved if the counter is shifted so.
    fn gain(self, shift: Shift) -> i64 {
        let cost = |offset: i16| offset.unsigned_abs().min(3).saturating_sub(1).into();
        match (self, shift.by) {
            (Use::Shifted(own), Val::Const(-1..=1)) if own == shift => 0,
            (Use::Shifted(own), _) if own == shift => 3,
            (Use::Shifted(Shift { by: Val::Const(-1..=1), .. }), _) => -2,
            (Use::Shifted(_), _) => 0,
            (Use::Address(offset), Val::Const(by)) if !shift.negative => {
                let (before, after): (i64, i64) = (cost(offset), cost(offset.wrapping_sub(by)));
                before - after
            }
            (Use::Address(_) | Use::Other, _) => -3,
        }
    }
}

#[derive(Clone, Copy)]
struct Rebased {
    header: BlockId,
    shift: Shift,
    /// For an instruction, the operand that is the counter's last value.
    carrier: Option<Val>,
}

pub fn rebase(function: &mut Function, plan: Plan) {
    add_preheaders(function);
    // A counter's old value is then worked out on the way out of its loop, not on every turn.
    let loops = Loops::of(&Cfg::of(function));
    function.split_edges(|from, to| loops.depth(to) < loops.depth(from));
    let cfg = Cfg::of(function);
    let loops = Loops::of(&cfg);
    let mut search = Search {
        function,
        cfg: &cfg,
        loops: &loops,
        homes: function.homes(),
        ops: function.arithmetic(),
        rebased: FxHashMap::default(),
    };
    let bodies = loops.bodies(&cfg);
    for &header in loops.headers.iter().rev() {
        if plan.wants_speed(function.heat + loops.depth(header)) {
            for &param in function.block(header).params.iter().take(MOST_COUNTERS) {
                search.consider(header, &bodies[header.index()], param);
            }
        }
    }
    let Search { homes, rebased, .. } = search;
    if !rebased.is_empty() {
        rewrite(function, &cfg, &loops, &homes, &rebased);
    }
}

struct Search<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    loops: &'a Loops,
    homes: Vec<BlockId>,
    ops: Vec<Option<Op>>,
    rebased: FxHashMap<Reg, Rebased>,
}

/// A counter's registers, each with its carrier.
type Members = FxHashMap<Reg, Option<Val>>;

fn is_invariant(value: Val, header: BlockId, cfg: &Cfg, homes: &[BlockId]) -> bool {
    value.reg().is_none_or(|reg| !cfg.dominates(header, homes[reg.index()]))
}

impl Search<'_> {
    /// Whether `value` is the header's parameter after some sums; notes the registers on the way.
    fn trace(&self, value: Val, header: BlockId, members: &mut Members, fuel: &mut usize) -> bool {
        let Val::Reg(reg) = value else { return false };
        if members.contains_key(&reg) {
            return true;
        }
        let home = self.homes[reg.index()];
        let is_other_counter = home == header && self.function.block(header).params.contains(&reg);
        if *fuel == 0
            || !self.loops.contains(header, home)
            || is_other_counter
            || self.rebased.contains_key(&reg)
        {
            return false;
        }
        *fuel -= 1;
        let carriers = match self.ops[reg.index()] {
            Some(Op::Binary(Add, a, b)) => vec![a, b],
            Some(Op::Binary(Sub, a, _)) => vec![a],
            _ => {
                members.insert(reg, None);
                return self.trace_arguments(reg, self.cfg.preds(home), header, members, fuel);
            }
        };
        carriers.into_iter().any(|carrier| {
            let mut attempt = members.clone();
            attempt.insert(reg, Some(carrier));
            let found = self.trace(carrier, header, &mut attempt, fuel);
            if found {
                *members = attempt;
            }
            found
        })
    }

    fn trace_arguments(
        &self,
        param: Reg,
        preds: &[BlockId],
        header: BlockId,
        members: &mut Members,
        fuel: &mut usize,
    ) -> bool {
        let home = self.homes[param.index()];
        let Some(position) = self.function.block(home).params.iter().position(|&p| p == param)
        else {
            return false;
        };
        let edges = preds.iter().flat_map(|&pred| self.function.block(pred).exit.edges());
        edges
            .filter(|edge| edge.to == home)
            .all(|edge| self.trace(edge.args[position], header, members, fuel))
    }

    fn consider(&mut self, header: BlockId, body: &[BlockId], param: Reg) {
        let mut members = Members::from_iter([(param, None)]);
        let latches: Vec<BlockId> = self.cfg.latches(header).collect();
        if self.rebased.contains_key(&param)
            || !self.trace_arguments(param, &latches, header, &mut members, &mut { MOST_MEMBERS })
        {
            return;
        }
        let uses = self.uses(header, body, &members);
        let candidates = uses.iter().filter_map(|&(usage, _)| match usage {
            Use::Shifted(shift) => Some(shift),
            Use::Address(offset) => Some(Shift { by: Val::Const(offset), negative: false }),
            Use::Other => None,
        });
        let gain = |&shift: &Shift| {
            uses.iter().map(|&(usage, weight)| usage.gain(shift) * weight).sum::<i64>()
        };
        if let Some(shift) =
            candidates.take(MOST_MEMBERS).max_by_key(gain).filter(|shift| gain(shift) > 0)
        {
            let entries =
                members.into_iter().map(|(reg, carrier)| (reg, Rebased { header, shift, carrier }));
            self.rebased.extend(entries);
        }
    }

    /// Whether the block is reached only when another latch has failed to go round again.
    fn is_second_look(&self, header: BlockId, id: BlockId) -> bool {
        let is_latch = |block| self.cfg.preds(header).contains(&block);
        matches!(self.cfg.preds(id), &[pred] if is_latch(pred) && is_latch(id))
    }

    /// The counter's uses in the loop, each with a guess at how often it runs.
    fn uses(&self, header: BlockId, body: &[BlockId], members: &Members) -> Vec<(Use, i64)> {
        let member = |value: Val| value.reg().is_some_and(|reg| members.contains_key(&reg));
        let fixed = |value| is_invariant(value, header, self.cfg, &self.homes);
        let mut uses = Vec::new();
        for &id in body {
            let every_turn = self.cfg.latches(header).all(|latch| self.cfg.dominates(id, latch));
            let rare = self.is_second_look(header, id);
            let deeper = (self.loops.depth(id) - self.loops.depth(header)).min(8);
            let mut note = |usage| {
                uses.push((
                    usage,
                    (if rare {
                        1
                    } else if every_turn {
                        8
                    } else {
                        4
                    }) << (3 * deeper),
                ))
            };
            let block = self.function.block(id);
            for inst in block.insts.iter().filter(|inst| !members.contains_key(&inst.dest)) {
                match inst.op {
                    Op::Binary(binary @ (Add | Sub), a, by)
                    | Op::Binary(binary @ (Add | Sub), by, a)
                        if member(a) && fixed(by) =>
                    {
                        note(Use::Shifted(Shift { by, negative: binary == Sub }));
                    }
                    Op::Load(at, _) | Op::Store(at, ..) if member(at.base) => {
                        note(Use::Address(at.offset))
                    }
                    ref op => op.operands(|operand| {
                        if member(operand) {
                            note(Use::Other);
                        }
                    }),
                }
            }
            let inside =
                block.exit.edges().iter().filter(|edge| self.loops.contains(header, edge.to));
            let passed =
                inside.flat_map(|edge| edge.args.iter().zip(&self.function.block(edge.to).params));
            let strays =
                passed.filter(|(_, param)| !members.contains_key(param)).map(|(arg, _)| arg);
            strays
                .chain(block.exit.inputs())
                .filter(|&&value| member(value))
                .for_each(|_| note(Use::Other));
        }
        uses
    }
}

struct Rewriter<'a> {
    regs: &'a mut Regs,
    rebased: &'a FxHashMap<Reg, Rebased>,
}

impl Rewriter<'_> {
    fn of(&self, value: Val) -> Option<Rebased> {
        self.rebased.get(&value.reg()?).copied()
    }

    fn shifted(&mut self, value: Val, shift: Shift, out: &mut Vec<Inst>, site: SiteId) -> Val {
        let by = self.original(shift.by, out, site);
        self.regs.emit(out, Shift { by, ..shift }.apply(value), site)
    }

    /// The value that a register had before it was rebased.
    fn original(&mut self, value: Val, out: &mut Vec<Inst>, site: SiteId) -> Val {
        self.of(value)
            .map_or(value, |counter| self.shifted(value, counter.shift.opposite(), out, site))
    }
}

fn rewrite(
    function: &mut Function,
    cfg: &Cfg,
    loops: &Loops,
    homes: &[BlockId],
    rebased: &FxHashMap<Reg, Rebased>,
) {
    let params: Vec<Vec<Reg>> = function.blocks.iter().map(|block| block.params.clone()).collect();
    let mut rewriter = Rewriter { regs: &mut function.regs, rebased };
    let mut set_up: Vec<Vec<Inst>> = vec![Vec::new(); params.len()];
    for &id in &cfg.order {
        let block = &mut function.blocks[id.index()];
        let out = &mut block.insts;
        for mut inst in std::mem::take(out) {
            let (site, mut carrier) =
                (inst.site, rebased.get(&inst.dest).and_then(|own| own.carrier));
            let takes_shift = |counter: Val, other: Val| {
                let found = rewriter.of(counter).filter(|_| carrier.is_none());
                found.filter(|found| {
                    loops.contains(found.header, id)
                        && is_invariant(other, found.header, cfg, homes)
                })
            };
            // The shift moves into the other operand, which is worked out before the loop.
            if let Op::Binary(binary @ (Add | Sub), a, b) = &mut inst.op
                && let Some((counter, other)) = match (takes_shift(*a, *b), takes_shift(*b, *a)) {
                    (Some(counter), _) => Some((counter, b)),
                    (_, Some(counter)) => Some((counter, a)),
                    _ => None,
                }
            {
                let preheader = cfg.idom(counter.header);
                let before = &mut set_up[preheader.index()];
                let shift = if *binary == Add { counter.shift.opposite() } else { counter.shift };
                let original = rewriter.original(*other, before, site);
                *other = rewriter.shifted(original, shift, before, site);
            } else {
                inst.op.operands_mut(|operand| {
                    if carrier.take_if(|carrier| carrier == operand).is_none() {
                        *operand = rewriter.original(*operand, out, site);
                    }
                });
            }
            out.push(inst);
        }
        let site = block.exit_site;
        block
            .exit
            .inputs_mut()
            .iter_mut()
            .for_each(|input| *input = rewriter.original(*input, out, site));
        for edge in block.exit.edges_mut() {
            for (arg, param) in edge.args.iter_mut().zip(&params[edge.to.index()]) {
                match rebased.get(param) {
                    Some(counter) if loops.contains(counter.header, id) => {}
                    counter => {
                        *arg = rewriter.original(*arg, out, site);
                        *arg = counter.map_or(*arg, |counter| {
                            rewriter.shifted(*arg, counter.shift, out, site)
                        });
                    }
                }
            }
        }
    }
    for (block, before) in function.blocks.iter_mut().zip(set_up) {
        block.insts.extend(before);
    }
}
