//! The ranges of what passes between functions: arguments, results and statics.

use fixedbitset::FixedBitSet;

use super::calls::CallGraph;
use super::facts::{Escape, Facts};
use super::range::Range;
use crate::ir::cfg::Cfg;
use crate::ir::{CURSOR, ENTRY, Exit, FunctionId, Op, START, Static, Unit};

/// The default knows nothing. Each summary is sound given the last, so a few rounds refine it.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    parameters: Vec<Vec<Option<Range>>>,
    /// What the arguments of a call that comes back must have been.
    accepted: Vec<Vec<Option<Range>>>,
    results: Vec<Option<Range>>,
    statics: Vec<Option<Range>>,
}

fn known(ranges: &[Option<Range>], index: usize) -> Range {
    ranges.get(index).copied().flatten().unwrap_or(Range::ANY)
}

fn slot(ranges: &mut Vec<Option<Range>>, index: usize) -> &mut Option<Range> {
    ranges.resize(ranges.len().max(index + 1), None);
    &mut ranges[index]
}

fn include(slot: &mut Option<Range>, range: Range) {
    *slot = Some(slot.map_or(range, |old| old.join(range)));
}

/// Moves each bound that has moved on to the next of a few that often hold.
fn widened(old: Range, new: Range) -> Range {
    const STOPS: [i16; 6] = [i16::MIN, -1, 0, 16383, i16::MAX - 1, i16::MAX];
    let below = STOPS.into_iter().rfind(|&stop| stop <= new.low).filter(|_| new.low < old.low);
    let above = STOPS.into_iter().find(|&stop| stop >= new.high).filter(|_| new.high > old.high);
    Range::new(below.unwrap_or(old.low).into(), above.unwrap_or(old.high).into(), u16::MAX)
        .unwrap_or(Range::ANY)
}

impl Summary {
    /// `escapes` has a list for each function.
    pub fn gather(unit: &Unit, calls: &CallGraph, escapes: &[Vec<(Escape, Range)>]) -> Summary {
        let count = unit.functions.len();
        let mut summary = Summary {
            parameters: vec![Vec::new(); count],
            accepted: vec![Vec::new(); count],
            results: vec![None; count],
            statics: vec![None; unit.statics.len()],
        };
        for index in read_before_written(unit, calls).ones() {
            let is_preset = unit.statics[index].is_preset();
            summary.statics[index] = Some(if is_preset { Range::ANY } else { Range::only(0) });
        }
        summary.statics[CURSOR.index()] = Some(Range::ANY);
        for (function, list) in escapes.iter().enumerate() {
            for &(escape, range) in list {
                let slot = match escape {
                    Escape::Static(id) => &mut summary.statics[id.index()],
                    Escape::Result => &mut summary.results[function],
                    Escape::Argument(callee, index) => {
                        slot(&mut summary.parameters[callee.0 as usize], index)
                    }
                    Escape::Accepted(index) => slot(&mut summary.accepted[function], index),
                };
                include(slot, range);
            }
        }
        for group in calls.groups.iter().rev().filter(|group| calls.is_recursive(group[0])) {
            summary.settle_recursion(unit, group, escapes);
        }
        summary
    }

    /// Starts the parameters of functions that call each other from what other callers pass, and
    /// widens them until they hold. So `low` and `high` stay within the array that was sorted.
    fn settle_recursion(
        &mut self,
        unit: &Unit,
        group: &[FunctionId],
        escapes: &[Vec<(Escape, Range)>],
    ) {
        const MOST_FUNCTIONS: usize = 4;
        const MOST_ROUNDS: usize = 6;
        if group.len() > MOST_FUNCTIONS {
            return;
        }
        let swap = |summary: &mut Summary, id: &FunctionId, list| {
            std::mem::replace(&mut summary.parameters[id.0 as usize], list)
        };
        let sound: Vec<_> = group.iter().map(|id| swap(self, id, Vec::new())).collect();
        let others = (0..).zip(escapes).filter(|&(id, _)| !group.contains(&FunctionId(id)));
        others.for_each(|(_, list)| _ = self.admit(group, list, false));
        for round in 0..MOST_ROUNDS {
            let mut changed = false;
            for &id in group.iter().rev() {
                let function = unit.function(id);
                // One that nothing has called yet has nothing to pass on.
                if self.parameters[id.0 as usize].len() >= function.block(ENTRY).params.len() {
                    let passed = Facts::of(function, &Cfg::of(function), self).escapes;
                    changed |= self.admit(group, &passed, round > 0);
                }
            }
            if !changed {
                return;
            }
        }
        group.iter().zip(sound).for_each(|(id, list)| drop(swap(self, id, list)));
    }

    /// Takes in the arguments that are passed to `group`. Returns whether any was new.
    fn admit(&mut self, group: &[FunctionId], escapes: &[(Escape, Range)], widens: bool) -> bool {
        let mut changed = false;
        for &(escape, range) in escapes {
            let Escape::Argument(callee, index) = escape else { continue };
            if group.contains(&callee) {
                let slot = slot(&mut self.parameters[callee.0 as usize], index);
                let old = *slot;
                include(slot, range);
                changed |= *slot != old;
                if let Some((old, new)) =
                    old.zip(slot.as_mut()).filter(|(old, new)| widens && old != *new)
                {
                    *new = widened(old, *new);
                }
            }
        }
        changed
    }

    pub fn accepted(&self, function: FunctionId, index: usize) -> Range {
        self.accepted.get(function.0 as usize).map_or(Range::ANY, |list| known(list, index))
    }

    pub fn parameter(&self, function: FunctionId, index: usize) -> Range {
        self.parameters.get(function.0 as usize).map_or(Range::ANY, |list| known(list, index))
    }

    /// Follows a change to a function's parameters.
    pub fn retain_parameters(&mut self, function: FunctionId, kept: &[bool]) {
        let lists = [&mut self.parameters, &mut self.accepted];
        for list in lists.into_iter().filter_map(|it| it.get_mut(function.0 as usize)) {
            crate::ir::retain_marked(list, kept);
        }
    }

    pub fn result(&self, function: FunctionId) -> Range {
        known(&self.results, function.0 as usize)
    }

    pub fn static_range(&self, id: Static) -> Range {
        known(&self.statics, id.index())
    }
}

/// The statics whose first value the program may see. That is zero, unless they are preset.
pub fn read_before_written(unit: &Unit, calls: &CallGraph) -> FixedBitSet {
    let none = FixedBitSet::with_capacity(unit.statics.len());
    let mut early_reads = vec![none.clone(); unit.functions.len()];
    let mut sure_writes = early_reads.clone();
    let all_reads = all_reads(unit, calls);
    for id in calls.bottom_up().filter(|&id| calls.is_recursive(id) || unit.function(id).is_fatal())
    {
        early_reads[id.0 as usize].clone_from(&all_reads[id.0 as usize]);
    }
    for id in calls.bottom_up().filter(|&id| !calls.is_recursive(id)) {
        let function = unit.function(id);
        let cfg = Cfg::of(function);
        let (mut reads, mut at_return) = (none.clone(), None::<FixedBitSet>);
        // What the dominators of the block in hand have written.
        let mut path = vec![(ENTRY, none.clone())];
        for &block in &cfg.tree_order {
            while path.pop_if(|(owner, _)| !cfg.dominates(*owner, block)).is_some() {}
            let mut written = path.last().map_or(&none, |(_, written)| written).clone();
            for inst in &function.block(block).insts {
                match inst.op {
                    Op::Get(id) if !written.contains(id.index()) => reads.insert(id.index()),
                    Op::Set(id, _) => written.insert(id.index()),
                    Op::Call(callee, _) => {
                        reads.extend(early_reads[callee.0 as usize].difference(&written));
                        written.union_with(&sure_writes[callee.0 as usize]);
                    }
                    _ => {}
                }
            }
            if let Exit::Return(_) = function.block(block).exit {
                at_return.get_or_insert_with(|| written.clone()).intersect_with(&written);
            }
            path.push((block, written));
        }
        if !function.is_fatal() {
            early_reads[id.0 as usize] = reads;
            sure_writes[id.0 as usize] = at_return.unwrap_or_default();
        }
    }
    early_reads.swap_remove(START.0 as usize)
}

/// The statics that each function, or anything that it calls, may read.
fn all_reads(unit: &Unit, calls: &CallGraph) -> Vec<FixedBitSet> {
    let mut all = vec![FixedBitSet::with_capacity(unit.statics.len()); unit.functions.len()];
    // Calls of `Sys.error` close cycles that the groups do not show, so one sweep is not enough.
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for group in &calls.groups {
            let mut reads = all[group[0].0 as usize].clone();
            for inst in group.iter().flat_map(|&id| unit.function(id).insts()) {
                match inst.op {
                    Op::Get(id) => reads.insert(id.index()),
                    Op::Call(callee, _) => reads.union_with(&all[callee.0 as usize]),
                    _ => {}
                }
            }
            changed |= reads != all[group[0].0 as usize];
            group.iter().for_each(|id| all[id.0 as usize].clone_from(&reads));
        }
    }
    all
}
