//! Reads the fields that a loop does not change once, before it. Any of its stores might land on
//! one, so the way in checks that they all lie above those fields, and has a copy of the loop as
//! it was for when they do not. An object is made before its arrays, so they mostly do.

use hack_platform::{HEAP, KEYBOARD, SCREEN};
use rustc_hash::{FxHashMap, FxHashSet};

use super::hoist::add_all_preheaders;
use crate::analysis::effects::Effects;
use crate::analysis::facts::Facts;
use crate::analysis::frequency::Frequency;
use crate::analysis::range::Range;
use crate::analysis::size;
use crate::ir::{
    Access, Address, Binary, Block, BlockId, Edge, Exit, Function, Inst, Op, Pointer, Reg, SiteId,
    Test, Val, ZERO, ssa,
};
use crate::plan::Plan;

const MOST_CHECKS: usize = 10;
const MOST_WORDS: usize = 2000;
/// The cycles, and the words, of a check and of a read before the loop.
const CHECK: f32 = 8.0;
const READ: f32 = 6.0;
/// What a read saves in the loop, with what follows from a fixed array or bound.
const SAVED: f32 = 4.0;

/// What must hold of two sums that the loop does not change.
#[derive(Clone, PartialEq)]
struct Check(Test, [Vec<Val>; 2]);

struct Version {
    header: BlockId,
    /// What moves in front of the loop, in order.
    moved: Vec<Inst>,
    /// The pointers that must lie below the screen.
    objects: Vec<Val>,
    checks: Vec<Check>,
}

/// Takes the outermost loops that can be done.
pub fn steady(function: &mut Function, facts: &Facts, effects: &Effects, plan: &Plan) {
    let frequency = Frequency::of(function);
    let Frequency { cfg, loops, .. } = &frequency;
    let (homes, ops, bodies) = (function.homes(), function.arithmetic(), loops.bodies(cfg));
    let mut versions: Vec<Version> = Vec::new();
    let mut is_taken = vec![false; function.blocks.len()];
    for &header in loops.headers.iter().rev() {
        let body = &bodies[header.index()];
        if is_taken[header.index()]
            || !plan.wants_speed(frequency.worth(header))
            || body.len() > MOST_WORDS / 4
        {
            continue;
        }
        let is_inside = |reg: Reg| cfg.dominates(header, homes[reg.index()]);
        let mut survey = Survey {
            function,
            facts,
            ops: &ops,
            is_inside: &is_inside,
            body,
            same: FxHashMap::default(),
        };
        let Some(version) = survey.version(header, effects) else { continue };
        let reads = version.moved.iter().filter(|it| matches!(it.op, Op::Load(..)));
        let runs: Vec<f32> =
            reads.clone().map(|it| frequency.runs(homes[it.dest.index()])).collect();
        let distinct = reads.filter(|it| survey.same[&it.dest] == it.dest).count();
        let checks = version.objects.len() + version.checks.len();
        let before = CHECK * checks as f32 + READ * distinct as f32;
        let saved = SAVED * runs.iter().sum::<f32>() - before * frequency.entries(header);
        let words = if checks == 0 { 0 } else { size::of_blocks(function, body.iter().copied()) };
        let most = runs.into_iter().fold(frequency.runs(header), f32::max);
        // The copy is cold code, which is much the smaller.
        if saved > 0.0
            && words <= MOST_WORDS
            && plan.buys(most / 2.0, 2.0 * saved / most, words as f32 + READ)
        {
            body.iter().for_each(|id| is_taken[id.index()] = true);
            versions.push(version);
        }
    }
    let preheaders = add_all_preheaders(function, cfg, versions.iter().map(|it| it.header));
    for (version, (preheader, entry)) in versions.iter().zip(preheaders) {
        write(function, version, &bodies[version.header.index()], preheader, entry);
    }
    if !versions.is_empty() {
        ssa::restore(function);
    }
}

struct Survey<'a> {
    function: &'a Function,
    facts: &'a Facts,
    ops: &'a [Option<Op>],
    is_inside: &'a dyn Fn(Reg) -> bool,
    body: &'a [BlockId],
    /// The loop's values that would not change, each with the first that equals it.
    same: FxHashMap<Reg, Reg>,
}

impl<'a> Survey<'a> {
    fn insts(&self) -> impl DoubleEndedIterator<Item = &'a Inst> + use<'a> {
        let function = self.function;
        self.body.iter().flat_map(move |&id| &function.block(id).insts)
    }

    /// The value, if it would not change.
    fn fixed(&self, value: Val) -> Option<Val> {
        match value {
            Val::Reg(reg) if (self.is_inside)(reg) => self.same.get(&reg).map(|&it| it.into()),
            _ => Some(value),
        }
    }

    /// Fills `same`, given the words that the loop writes by name.
    fn find_fixed(&mut self, effects: &Effects, written: &[Address], may_read_arrays: bool) {
        let writes = effects.of_blocks(self.body.iter().map(|&id| self.function.block(id)));
        let mut numbered: FxHashMap<Op, Reg> = FxHashMap::default();
        self.same.clear();
        for inst in self.insts() {
            let (mut op, mut is_fixed) = (inst.op.clone(), true);
            op.operands_mut(|operand| {
                self.fixed(*operand).map_or_else(|| is_fixed = false, |it| *operand = it)
            });
            is_fixed &= match &mut op {
                Op::Load(at, access) => {
                    let is_element = *access == Access::Unknown(Pointer::That)
                        || at
                            .base
                            .reg()
                            .is_some_and(|reg| self.ops[reg.index()].is_some() && self.is_sum(reg));
                    let near = if at.base == ZERO { HEAP..SCREEN } else { 0..KEYBOARD - SCREEN };
                    *access = Access::Memory;
                    (may_read_arrays || !is_element)
                        && near.contains(&(at.offset as u16))
                        && !written.contains(at)
                }
                Op::Get(id) => !writes.has(*id),
                op => op.is_arithmetic() && !matches!(op, Op::Binary(Binary::Div, ..)),
            };
            if is_fixed {
                self.same.insert(inst.dest, *numbered.entry(op).or_insert(inst.dest));
            }
        }
    }

    /// The range of a fixed value in front of the loop. That of one made inside may owe something to
    /// a branch, and it stands for its equals on other branches too.
    fn range_before(&self, value: Val) -> Range {
        if value.reg().is_some_and(self.is_inside) { Range::ANY } else { self.facts.range(value) }
    }

    fn is_sum(&self, reg: Reg) -> bool {
        matches!(self.ops[reg.index()], Some(Op::Binary(Binary::Add, _, Val::Reg(_))))
    }

    /// Adds the fixed parts of `value` to `terms`. False unless the rest is one natural number.
    fn split(&self, value: Val, is_natural: bool, terms: &mut Vec<Val>) -> bool {
        if let Some(reg) = value.reg()
            && let Some(Op::Binary(Binary::Add, a, b)) = self.ops[reg.index()]
            && let Some(known) = self.facts.operands[reg.index()]
            && let Some((term, rest, range)) =
                self.fixed(a).map(|a| (a, b, known.b)).or(self.fixed(b).map(|b| (b, a, known.a)))
            && terms.len() < 4
        {
            terms.push(term);
            if self.split(rest, range.is_natural(), terms) {
                return true;
            }
            terms.pop();
        }
        is_natural
    }

    fn version(&mut self, header: BlockId, effects: &Effects) -> Option<Version> {
        let mut stores = Vec::new();
        for inst in self.insts() {
            match inst.op {
                Op::Store(at, ..) => {
                    stores.push((at, self.facts.operands[inst.dest.index()]?.sum()))
                }
                Op::Call(callee, _) if effects.of_call(callee).heap => return None,
                _ => {}
            }
        }
        self.find_fixed(effects, &[], stores.is_empty());
        let named = |&(at, _): &(Address, _)| Some(Address { base: self.fixed(at.base)?, ..at });
        let written: Vec<Address> = stores.iter().filter_map(named).collect();
        if written.len() > MOST_WORDS / 16 {
            return None;
        }
        self.find_fixed(effects, &written, stores.is_empty());

        let mut fields: Vec<Address> = Vec::new();
        for inst in self.insts().filter(|inst| self.same.get(&inst.dest) == Some(&inst.dest)) {
            if let Op::Load(at, _) = inst.op {
                fields.push(Address { base: self.fixed(at.base)?, ..at });
            }
        }
        if fields.is_empty() {
            return None;
        }
        let mut checks: Vec<Check> = Vec::new();
        for &(store, range) in &stores {
            let mut terms = vec![Val::Const(store.offset)];
            let exact = self.fixed(store.base);
            terms.extend(exact);
            for field in &fields {
                let highest = i32::from(self.range_before(field.base).high.min(SCREEN as i16))
                    + i32::from(field.offset);
                let is_apart = exact == Some(field.base) || i32::from(range.low) > highest;
                let is_lower =
                    |other: &Address| other.base == field.base && other.offset > field.offset;
                if is_apart || exact.is_none() && fields.iter().any(is_lower) {
                    continue;
                }
                if terms.len() == 1
                    && !(self.split(store.base, false, &mut terms) && terms.len() > 1)
                {
                    return None;
                }
                let test = if exact.is_some() { Test::Ne } else { Test::Gt };
                let check =
                    Check(test, [terms.clone(), vec![Val::Const(field.offset), field.base]]);
                checks.extend(Some(check).filter(|check| !checks.contains(check)));
                if checks.len() > MOST_CHECKS {
                    return None;
                }
            }
        }
        let mut objects: Vec<Val> = fields.iter().map(|field| field.base).collect();
        objects.retain(|&base| !self.range_before(base).is_below_screen());
        objects.sort();
        objects.dedup();
        let moved = self.needed(&checks);
        (objects.len() <= MOST_CHECKS).then_some(Version { header, moved, objects, checks })
    }

    /// The fixed reads, with all that they and the checks are computed from.
    fn needed(&self, checks: &[Check]) -> Vec<Inst> {
        let mut wanted: FxHashSet<Val> = checks.iter().flat_map(|it| it.1.concat()).collect();
        let mut needed = Vec::new();
        for inst in self.insts().rev().filter(|inst| self.same.contains_key(&inst.dest)) {
            if matches!(inst.op, Op::Load(..)) || wanted.contains(&inst.dest.into()) {
                let mut inst = inst.clone();
                inst.op.operands_mut(|operand| *operand = self.fixed(*operand).unwrap_or(*operand));
                inst.op.operands(|operand| _ = wanted.insert(operand));
                needed.push(inst);
            }
        }
        needed.reverse();
        needed
    }
}

/// This leaves SSA form.
fn write(
    function: &mut Function,
    version: &Version,
    body: &[BlockId],
    mut last: BlockId,
    entry: Edge,
) {
    let site = function.block(last).exit_site;
    let slow = Edge { to: function.copy_blocks(body)[&version.header], ..entry.clone() };
    let slow = function.rarely(slow, site);
    let moved: FxHashSet<Reg> = version.moved.iter().map(|inst| inst.dest).collect();
    body.iter()
        .for_each(|&id| function.block_mut(id).insts.retain(|inst| !moved.contains(&inst.dest)));
    let require = |function: &mut Function, last: &mut BlockId, test: Test, operands: [Val; 2]| {
        let next = function.add_block(Block::default());
        let exit = Exit::Branch(test, operands, [Edge::bare(next), slow.clone()]);
        function.close(std::mem::replace(last, next), exit, site);
    };
    let mut unchecked = version.objects.clone();
    for mut inst in version.moved.iter().cloned() {
        if let Op::Load(at, access) = &mut inst.op {
            if let Some(nth) = unchecked.iter().position(|&object| object == at.base) {
                unchecked.remove(nth);
                require(function, &mut last, Test::Ge, [at.base, ZERO]);
                require(function, &mut last, Test::Lt, [at.base, Val::Const(SCREEN as i16)]);
            }
            *access = Access::Memory;
        }
        function.block_mut(last).insts.push(inst);
    }
    for Check(test, sums) in &version.checks {
        let operands = sums.each_ref().map(|terms| sum(function, last, terms, site));
        require(function, &mut last, *test, operands);
    }
    function.close(last, Exit::Jump(entry), site);
}

fn sum(function: &mut Function, block: BlockId, terms: &[Val], site: SiteId) -> Val {
    terms
        .iter()
        .rev()
        .fold(ZERO, |sum, &term| function.emit(block, Op::Binary(Binary::Add, sum, term), site))
}
