//! The range of every value of a function, narrowed by the branches that lead to each use.

use rustc_hash::FxHashMap;

use super::range::Range;
use super::summary::Summary;
use crate::ir::cfg::Cfg;
use crate::ir::{
    BlockId, ENTRY, Exit, Function, FunctionId, Op, Packing, Reg, Static, Test, Val, both, mirrored,
};

/// Two operands as they are at one use.
#[derive(Clone, Copy, Debug)]
pub struct Operands {
    pub a: Range,
    pub b: Range,
    pub orderings: Test,
}

/// A value that leaves the function.
#[derive(Clone, Copy, Debug)]
pub enum Escape {
    Argument(FunctionId, usize),
    Static(Static),
    Result,
}

pub struct Facts {
    /// At the definition; `None` where that never runs.
    pub values: Vec<Option<Range>>,
    /// By instruction, for binary operations; for loads and stores, the base and the offset.
    pub operands: Vec<Option<Operands>>,
    /// By block, for branches.
    pub branches: Vec<Option<Operands>>,
    pub escapes: Vec<(Escape, Range)>,
}

/// After this many rounds, a bound that still moves is given up.
const PATIENT_ROUNDS: u32 = 9;
/// After this many, all that loops carry is given up: a change could otherwise take a round to pass
/// each loop of a long function.
const MOST_ROUNDS: u32 = 14;

impl Facts {
    pub fn of(function: &Function, cfg: &Cfg, summary: &Summary) -> Facts {
        let (regs, blocks) = (function.regs.count(), function.blocks.len());
        let mut walk = Walk {
            function,
            cfg,
            summary,
            homes: function.homes(),
            facts: Facts {
                values: vec![None; regs],
                operands: vec![None; regs],
                branches: vec![None; blocks],
                escapes: Vec::new(),
            },
            current: vec![Range::ANY; regs],
            relations: FxHashMap::default(),
            undo: Vec::new(),
            edges: vec![[None, None]; blocks],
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
#[derive(Clone, PartialEq)]
struct Crossing {
    arguments: Vec<Range>,
    /// An impossible edge still leads on, so that a loop need not settle before the next can start.
    possible: bool,
}

enum Undo {
    Range(Reg, Range),
    Relation((Val, Val), Test),
}

struct Walk<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    summary: &'a Summary,
    homes: Vec<BlockId>,
    facts: Facts,
    /// Ranges and orderings under the branches that dominate the block being visited.
    current: Vec<Range>,
    relations: FxHashMap<(Val, Val), Test>,
    undo: Vec<(BlockId, Undo)>,
    edges: Vec<[Option<Crossing>; 2]>,
    /// Whether an edge changed after its target was visited.
    changed: bool,
}

impl Walk<'_> {
    fn round(&mut self, phase: Phase) {
        self.changed = false;
        self.facts.escapes.clear();
        for &id in &self.cfg.tree_order {
            while self.undo.last().is_some_and(|(owner, _)| !self.cfg.dominates(*owner, id)) {
                self.undo_last();
            }
            if self.enter(id, phase) {
                self.visit(id);
            }
        }
        while !self.undo.is_empty() {
            self.undo_last();
        }
    }

    fn undo_last(&mut self) {
        match self.undo.pop() {
            Some((_, Undo::Range(reg, old))) => self.current[reg.index()] = old,
            Some((_, Undo::Relation(pair, Test::Always))) => drop(self.relations.remove(&pair)),
            Some((_, Undo::Relation(pair, old))) => drop(self.relations.insert(pair, old)),
            None => {}
        }
    }

    fn range(&self, value: Val) -> Range {
        match value {
            Val::Const(value) => Range::only(value),
            Val::Reg(reg) => self.current[reg.index()],
        }
    }

    fn operands(&self, a: Val, b: Val) -> Operands {
        let related = match (a == b, a < b) {
            (true, _) => Test::Eq,
            (_, true) => self.relations.get(&(a, b)).copied().unwrap_or(Test::Always),
            _ => self.relations.get(&(b, a)).map_or(Test::Always, |&test| mirrored(test)),
        };
        let (a, b) = (self.range(a), self.range(b));
        Operands { a, b, orderings: both(related, a.orderings(b)) }
    }

    fn define(&mut self, reg: Reg, range: Range) {
        self.current[reg.index()] = range;
        self.facts.values[reg.index()] = Some(range);
    }

    /// Takes the `nth` edge of `from` for granted inside `owner`; false if it cannot be taken.
    fn assume(&mut self, owner: BlockId, from: BlockId, nth: usize) -> bool {
        let Exit::Branch(test, [a, b], _) = self.function.block(from).exit else { return true };
        let known = self.operands(a, b);
        let test = both(known.orderings, if nth == 0 { test } else { test.negated() });
        let narrowed = (known.a.given(test, known.b), known.b.given(mirrored(test), known.a));
        let (Some(a_range), Some(b_range)) = narrowed else { return false };
        for (value, range) in [(a, a_range), (b, b_range)] {
            if let Val::Reg(reg) = value {
                let old = std::mem::replace(&mut self.current[reg.index()], range);
                self.undo.push((owner, Undo::Range(reg, old)));
            }
        }
        let (pair, test) = if a < b { ((a, b), test) } else { ((b, a), mirrored(test)) };
        let old = self.relations.insert(pair, test).unwrap_or(Test::Always);
        self.undo.push((owner, Undo::Relation(pair, old)));
        true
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
        let crossings = || {
            let edges = cfg.preds(id).iter().flat_map(|&pred| edges_from(pred));
            edges.filter_map(|(pred, nth)| self.edges[pred.index()][nth].as_ref())
        };
        let any_possible = crossings().any(|crossing| crossing.possible);
        let mut joined: Option<Vec<Range>> = None;
        for Crossing { arguments, .. } in crossings().filter(|c| c.possible == any_possible) {
            let ranges = joined.get_or_insert_with(|| arguments.clone());
            ranges.iter_mut().zip(arguments).for_each(|(all, &one)| *all = all.join(one));
        }
        let Some(ranges) = joined else { return false };
        let in_cycle = cfg.preds(id).iter().any(|&pred| cfg.visits_before(id, pred));
        for (&param, range) in params.iter().zip(ranges) {
            let range = match (self.facts.values[param.index()], phase) {
                (Some(old), Phase::Widen(round)) if in_cycle => self.widen(id, old, range, round),
                _ => range,
            };
            self.define(param, range);
        }
        let mut entries = cfg.entries(id).flat_map(edges_from);
        if let (Some((pred, nth)), None) = (entries.next(), entries.next()) {
            self.assume(id, pred, nth);
        }
        true
    }

    /// Moves a growing bound to the next one that the loop's own tests suggest.
    fn widen(&self, header: BlockId, old: Range, new: Range, round: u32) -> Range {
        if round > MOST_ROUNDS {
            return Range::ANY;
        }
        if old.join(new) == old {
            return old;
        }
        let mut stops = vec![i16::MIN, i16::MAX];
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
            let result = self.evaluate(inst.dest, &inst.op);
            self.define(inst.dest, result);
        }
        match block.exit {
            Exit::Branch(_, [a, b], _) => {
                self.facts.branches[id.index()] = Some(self.operands(a, b))
            }
            Exit::Return(Some(value)) => {
                self.facts.escapes.push((Escape::Result, self.range(value)))
            }
            _ => {}
        }
        for (nth, edge) in block.exit.edges().iter().enumerate() {
            let depth = self.undo.len();
            let possible = self.assume(id, id, nth);
            let arguments = edge.args.iter().map(|&arg| self.range(arg)).collect();
            let crossing = Some(Crossing { arguments, possible });
            let slot = &mut self.edges[id.index()][nth];
            self.changed |= *slot != crossing && self.cfg.visits_before(edge.to, id);
            *slot = crossing;
            while self.undo.len() > depth {
                self.undo_last();
            }
        }
    }

    fn evaluate(&mut self, dest: Reg, op: &Op) -> Range {
        match *op {
            Op::Copy(a) => self.range(a),
            Op::Unary(unary, a) => self.range(a).unary(unary),
            Op::Binary(binary, a, b) => {
                let known = self.operands(a, b);
                self.facts.operands[dest.index()] = Some(known);
                known.a.binary(binary, known.b, known.orderings)
            }
            Op::Load(at, _) | Op::Store(at, ..) => {
                self.facts.operands[dest.index()] =
                    Some(self.operands(at.base, Val::Const(at.offset)));
                Range::ANY
            }
            Op::Get(id) => self.summary.static_range(id),
            Op::Set(id, a) => {
                self.facts.escapes.push((Escape::Static(id), self.range(a)));
                Range::ANY
            }
            Op::Call(callee, ref arguments) => {
                for (index, &argument) in arguments.iter().enumerate() {
                    self.facts
                        .escapes
                        .push((Escape::Argument(callee, index), self.range(argument)));
                }
                self.summary.result(callee)
            }
            Op::Fetch(Packing::Byte) => Range::only(0).join(Range::only(255)),
            Op::Fetch(_) | Op::Delay(_) | Op::Enter(_) => Range::ANY,
        }
    }
}
