//! The range of every value of a function, narrowed by the branches that lead to each use.

mod known;
mod pairs;

use smallvec::SmallVec;

use super::range::{Gap, Range};
use super::summary::Summary;
use crate::ir::cfg::Cfg;
use crate::ir::{
    Binary, BlockId, ENTRY, Edge, Exit, Few, Function, FunctionId, Inst, Op, Packing, Reg, Static,
    Test, Val,
};
use known::Known;

/// Two operands as they are at one use.
#[derive(Clone, Copy, Debug)]
pub struct Operands {
    pub a: Range,
    pub b: Range,
    pub gap: Gap,
}

impl Operands {
    pub fn sum(self) -> Range {
        self.a.binary(Binary::Add, self.b, self.gap)
    }
}

/// A value that leaves the function.
#[derive(Clone, Copy, Debug)]
pub enum Escape {
    Argument(FunctionId, usize),
    Static(Static),
    Result,
    /// A parameter, at a return. A call that comes back has shown its argument to be like this.
    Accepted(usize),
}

pub struct Facts {
    /// At the definition; `None` where that never runs.
    pub values: Vec<Option<Range>>,
    /// By instruction, for binary operations; for loads and stores, the base and the offset.
    pub operands: Vec<Option<Operands>>,
    /// By block, for branches.
    pub branches: Vec<Option<Operands>>,
    pub escapes: Vec<(Escape, Range)>,
    /// By block and edge, the way that the branch of a short target then goes, if that is settled.
    pub onward: Vec<[Option<usize>; 2]>,
}

/// The most instructions in a block that [`Facts::onward`] looks through.
const MOST_ONWARD: usize = 24;

/// After this many rounds, a bound that still moves is given up.
const PATIENT_ROUNDS: u32 = 9;
/// After this many, all that loops carry is given up: a change could otherwise take a round to pass
/// each loop of a long function.
const MOST_ROUNDS: u32 = 14;

impl Facts {
    pub fn of(function: &Function, cfg: &Cfg, summary: &Summary) -> Facts {
        let (regs, blocks, homes) =
            (function.regs.count(), function.blocks.len(), function.homes());
        let pairs = pairs::of(function, cfg, &homes);
        let mut walk = Walk {
            function,
            cfg,
            summary,
            homes,
            orderings: pairs.iter().map(|pairs| vec![Test::Never; pairs.len()]).collect(),
            pairs,
            facts: Facts {
                values: vec![None; regs],
                operands: vec![None; regs],
                branches: vec![None; blocks],
                escapes: Vec::new(),
                onward: vec![[None; 2]; blocks],
            },
            known: Known::new(regs),
            edges: vec![Default::default(); blocks],
            changed: true,
        };
        let mut round = 0;
        while walk.changed {
            round += 1;
            walk.round(Phase::Widen(round));
        }
        if round > 2 {
            walk.round(Phase::Narrow);
        }
        walk.facts
    }

    pub fn range(&self, value: Val) -> Range {
        match value {
            Val::Const(value) => Range::only(value),
            Val::Reg(reg) => self.values.get(reg.index()).copied().flatten().unwrap_or(Range::ANY),
        }
    }
}

#[derive(Clone, Copy)]
enum Phase {
    Widen(u32),
    Narrow,
}

/// What is known on one edge.
#[derive(Clone, Default)]
struct Crossing {
    arguments: Few<Range>,
    /// Of the target's pairs.
    orderings: Few<Test>,
    /// `None` before the first visit. An impossible edge still leads on, so that a loop need not
    /// settle before the next can start.
    possible: Option<bool>,
}

struct Walk<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    summary: &'a Summary,
    homes: Vec<BlockId>,
    /// By block, the values that are compared where its ways meet, and how they have compared.
    pairs: Vec<Vec<[Reg; 2]>>,
    orderings: Vec<Vec<Test>>,
    facts: Facts,
    /// What the branches that dominate the block being visited show.
    known: Known,
    edges: Vec<[Crossing; 2]>,
    /// Whether an edge changed after its target was visited.
    changed: bool,
}

/// Makes `old` hold `new`. Returns whether that changed it.
fn update<T: PartialEq + Copy>(old: &mut Few<T>, new: impl Iterator<Item = T>) -> bool {
    let mut changed = false;
    for (at, item) in new.enumerate() {
        match old.get_mut(at) {
            Some(old) => changed |= std::mem::replace(old, item) != item,
            None => {
                old.push(item);
                changed = true;
            }
        }
    }
    changed
}

impl Walk<'_> {
    fn round(&mut self, phase: Phase) {
        self.changed = false;
        self.facts.escapes.clear();
        for &id in &self.cfg.tree_order {
            self.known.retract(|owner, _| !self.cfg.dominates(owner, id));
            if self.enter(id, phase) {
                self.visit(id);
            }
        }
        self.known.retract(|_, _| true);
    }

    fn define(&mut self, reg: Reg, range: Range) {
        self.known.define(reg, range);
        self.facts.values[reg.index()] = Some(range);
    }

    /// Takes the `nth` edge of `from` for granted inside `owner`; false if it cannot be taken.
    fn assume(&mut self, owner: BlockId, from: BlockId, nth: usize) -> bool {
        let Exit::Branch(test, operands, _) = self.function.block(from).exit else { return true };
        self.known.assume(owner, if nth == 0 { test } else { test.negated() }, operands)
    }

    /// Gives the parameters their ranges; false if no edge leads here.
    fn enter(&mut self, id: BlockId, phase: Phase) -> bool {
        let (function, cfg) = (self.function, self.cfg);
        let params = &function.block(id).params;
        if id == ENTRY {
            for (index, &param) in params.iter().enumerate() {
                self.define(param, self.summary.parameter(function.id(), index));
            }
            return true;
        }
        let edges_from = |pred: BlockId| {
            let edges = function.block(pred).exit.edges().iter().enumerate();
            edges.filter(move |(_, edge)| edge.to == id).map(move |(nth, _)| (pred, nth))
        };
        let edges = std::mem::take(&mut self.edges);
        let crossings = || {
            let ways = cfg.preds(id).iter().flat_map(|&pred| edges_from(pred));
            ways.map(|(pred, nth)| &edges[pred.index()][nth])
        };
        let best = crossings().filter_map(|crossing| crossing.possible).max();
        let crossings = || crossings().filter(|crossing| crossing.possible == best);
        if best.is_some() {
            let in_cycle = cfg.preds(id).iter().any(|&pred| cfg.visits_before(id, pred));
            for (nth, &param) in params.iter().enumerate() {
                let range = crossings()
                    .map(|it| it.arguments[nth])
                    .reduce(Range::join)
                    .unwrap_or(Range::ANY);
                let range = match (self.facts.values[param.index()], phase) {
                    (Some(old), Phase::Widen(round)) if in_cycle => {
                        self.widen(id, old, range, round)
                    }
                    _ => range,
                };
                self.define(param, range);
            }
            let mut entries = cfg.entries(id).flat_map(edges_from);
            if let (Some((pred, nth)), None) = (entries.next(), entries.next()) {
                self.assume(id, pred, nth);
            }
            for (nth, pair) in self.pairs[id.index()].iter().enumerate() {
                let test = &mut self.orderings[id.index()][nth];
                let old = match phase {
                    Phase::Widen(round) if in_cycle && round > MOST_ROUNDS => Test::Always,
                    _ if in_cycle => *test,
                    _ => Test::Never,
                };
                *test = Test::ALL
                    [crossings().fold(old as usize, |all, it| all | it.orderings[nth] as usize)];
                if *test != Test::Always {
                    self.known.assume(id, *test, pair.map(Val::Reg));
                }
            }
        }
        self.edges = edges;
        best.is_some()
    }

    /// Moves a growing bound to the next one that the loop's own tests suggest.
    fn widen(&self, header: BlockId, old: Range, new: Range, round: u32) -> Range {
        if round > MOST_ROUNDS {
            return Range::ANY;
        }
        if old.join(new) == old {
            return old;
        }
        let mut stops = SmallVec::<[i16; 32]>::from_slice(&[i16::MIN, i16::MAX]);
        if round <= PATIENT_ROUNDS {
            stops.extend([i16::MIN + 1, -1, 0, 1, i16::MAX - 1]);
            for block in self.cfg.latches(header).chain([header]) {
                let Some(known) = self.facts.branches[block.index()] else { continue };
                let inputs = self.function.block(block).exit.inputs();
                for (input, range) in inputs.iter().zip([known.a, known.b]) {
                    if input
                        .reg()
                        .is_none_or(|r| !self.cfg.dominates(header, self.homes[r.index()]))
                    {
                        stops.extend([range.low, range.low.saturating_add(1)]);
                        stops.extend([range.high, range.high.saturating_sub(1)]);
                    }
                }
            }
        }
        let below = stops.iter().copied().filter(|&stop| stop <= new.low).fold(i16::MIN, i16::max);
        let above = stops.iter().copied().filter(|&stop| stop >= new.high).fold(i16::MAX, i16::min);
        let low = if new.low < old.low { below } else { old.low };
        let high = if new.high > old.high { above } else { old.high };
        Range::new(low.into(), high.into(), u16::MAX).unwrap_or(Range::ANY)
    }

    fn visit(&mut self, id: BlockId) {
        let block = self.function.block(id);
        for inst in &block.insts {
            self.record(id, inst);
            self.facts.values[inst.dest.index()] = Some(self.evaluate(inst));
        }
        match block.exit {
            Exit::Branch(_, [a, b], _) => {
                self.facts.branches[id.index()] = Some(self.known.operands(a, b))
            }
            Exit::Return(value) => {
                self.facts
                    .escapes
                    .extend(value.map(|value| (Escape::Result, self.known.range(value))));
                for (index, &param) in self.function.block(ENTRY).params.iter().enumerate() {
                    self.facts
                        .escapes
                        .push((Escape::Accepted(index), self.known.range(param.into())));
                }
            }
            _ => {}
        }
        for (nth, edge) in block.exit.edges().iter().enumerate() {
            let before = self.known.depth();
            let possible = Some(self.assume(id, id, nth));
            let params = &self.function.block(edge.to).params;
            let passed = |reg: Reg| {
                params.iter().position(|&it| it == reg).map_or(reg.into(), |at| edge.args[at])
            };
            let (known, crossing) = (&self.known, &mut self.edges[id.index()][nth]);
            let pairs = self.pairs[edge.to.index()].iter();
            let orderings =
                pairs.map(|&[a, b]| known.operands(passed(a), passed(b)).gap.orderings());
            let changed =
                update(&mut crossing.arguments, edge.args.iter().map(|&it| known.range(it)))
                    | update(&mut crossing.orderings, orderings)
                    | (std::mem::replace(&mut crossing.possible, possible) != possible);
            self.changed |= changed && self.cfg.visits_before(edge.to, id);
            self.facts.onward[id.index()][nth] = self.onward(id, edge);
            self.known.retract(|_, depth| depth > before);
        }
    }

    /// The target's registers are not in use here, so they may be given their values on this edge.
    fn onward(&mut self, from: BlockId, edge: &Edge) -> Option<usize> {
        let target = self.function.block(edge.to);
        let Exit::Branch(test, [a, b], _) = target.exit else { return None };
        let is_join = self.cfg.preds(edge.to).len() > 1 && !self.cfg.visits_before(edge.to, from);
        if !is_join || target.insts.len() > MOST_ONWARD {
            return None;
        }
        for (&param, &argument) in target.params.iter().zip(&edge.args) {
            self.known.define(param, self.known.range(argument));
            self.known.define_sum(param, argument, 0);
        }
        target.insts.iter().for_each(|inst| _ = self.evaluate(inst));
        self.known.operands(a, b).gap.decides(test).map(|holds| usize::from(!holds))
    }

    /// Notes an instruction's operands, and learns from a call that comes back.
    fn record(&mut self, block: BlockId, inst: &Inst) {
        let (known, operands) = (&mut self.known, &mut self.facts.operands[inst.dest.index()]);
        match inst.op {
            Op::Binary(_, a, b) => *operands = Some(known.operands(a, b)),
            Op::Load(at, _) | Op::Store(at, ..) => {
                *operands = Some(known.operands(at.base, Val::Const(at.offset)))
            }
            Op::Set(id, a) => self.facts.escapes.push((Escape::Static(id), known.range(a))),
            Op::Call(callee, ref arguments) => {
                for (index, &argument) in arguments.iter().enumerate() {
                    self.facts
                        .escapes
                        .push((Escape::Argument(callee, index), known.range(argument)));
                }
                for (index, &argument) in arguments.iter().enumerate() {
                    known.narrow(block, argument, self.summary.accepted(callee, index));
                }
            }
            _ => {}
        }
    }

    fn evaluate(&mut self, inst: &Inst) -> Range {
        let range = match inst.op {
            Op::Copy(a) => self.known.range(a),
            Op::Unary(unary, a) => self.known.range(a).unary(unary),
            Op::Binary(binary, a, b) => {
                let known = self.known.operands(a, b);
                known.a.binary(binary, known.b, known.gap)
            }
            Op::Get(id) => self.summary.static_range(id),
            Op::Call(callee, _) => self.summary.result(callee),
            Op::Fetch(Packing::Byte) => Range::only(0).join(Range::only(255)),
            _ => Range::ANY,
        };
        self.known.define(inst.dest, range);
        match inst.op {
            Op::Binary(Binary::Add, from, Val::Const(more)) => {
                self.known.define_sum(inst.dest, from, more)
            }
            Op::Binary(Binary::And, a, Val::Const(mask)) => {
                self.known.define_bits(inst.dest, [Some((a, mask as u16)), None])
            }
            Op::Binary(Binary::Or, a, b) => {
                self.known.define_bits(inst.dest, [a, b].map(|it| Some((it, u16::MAX))))
            }
            _ => {}
        }
        range
    }
}
