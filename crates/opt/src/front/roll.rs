//! Turns a run of statements that differ only in their constants into a loop over the ROM table.

mod column;

use std::ops::Range;

use hack_platform::{HEAP, os};

use super::runs::{self, extent};
use super::steps::{Action, Slot, Source, Step, steps_at};
use super::table::{Run, Table};
use crate::analysis::calls::CallGraph;
use crate::ir::{Binary, CURSOR, Exposure, FunctionId, Hint, Site, Static};
use crate::plan::Plan;
use column::{Coding, Column};

/// The most statements in the pattern that repeats.
const LONGEST_PERIOD: usize = 4;
const FEWEST_TURNS: usize = 3;
/// ROM words for a loop's counting and testing.
const LOOP_WORDS: usize = 24;
/// Cycles for the same in each turn.
const LOOP_CYCLES: usize = 14;

pub fn roll(source: &mut Source, table: &mut Table, plan: &Plan) {
    let calls = source.call_graph();
    for function in calls.bottom_up() {
        let runs = runs::of_steps(source.routine(function));
        let old = std::mem::take(&mut source.routine_mut(function).steps);
        let mut roller = Roller { source, table, calls: &calls, function, place: None };
        let mut steps = Vec::with_capacity(old.len());
        let mut copied = 0;
        for stretch in statements(&old).chunk_by(|first, next| first.end == next.start) {
            let statements: Vec<&[Step]> =
                stretch.iter().map(|range| &old[range.clone()]).collect();
            let mut at = 0;
            while at < statements.len() {
                let (length, pattern) = roller.pattern(&statements[at..]);
                let runs = runs[stretch[at].start];
                for (first, part) in pattern.into_iter().flat_map(|it| it.parts(plan, runs)) {
                    let first = at + first;
                    steps.extend(&old[copied..stretch[first].start]);
                    roller.write(&part, &mut steps);
                    copied = stretch[first + part.statements() - 1].end;
                }
                at += length;
            }
        }
        steps.extend(&old[copied..]);
        source.routine_mut(function).steps = steps;
    }
}

/// The stretches without jumps that leave the stack as they found it and never reach under it.
fn statements(steps: &[Step]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let (mut start, mut depth) = (0, 0_usize);
    for (at, step) in steps.iter().enumerate() {
        let (taken, left) = step.action.stack_effect();
        if step.action.is_control() || taken > depth {
            (start, depth) = (at + 1, 0);
            continue;
        }
        depth = depth - taken + left;
        // An array store empties the stack half way.
        if depth == 0 && step.action != Action::Pop(Slot::Pointer(1)) {
            found.push(start..at + 1);
            start = at + 1;
        }
    }
    found
}

fn alike(first: &[Step], second: &[Step]) -> bool {
    let same = |(a, b): (&Step, &Step)| {
        a.action == b.action || matches!((a.action, b.action), (Action::Const(_), Action::Const(_)))
    };
    first.len() == second.len() && first.iter().zip(second).all(same)
}

/// About how many ROM words a statement takes as code. `Memory.peek` and `poke` are `free` calls.
fn words(statement: &[Step], free: [Option<FunctionId>; 2]) -> usize {
    let cost = |(at, step): (usize, &Step)| match step.action {
        Action::Push(Slot::Temp(_))
        | Action::Pop(Slot::Temp(_) | Slot::Pointer(_) | Slot::That(_)) => 0,
        Action::Call(callee, _) if free.contains(&Some(callee)) => 0,
        // An address that is read and then written is worked out once.
        Action::Const(_) | Action::Push(_)
            if is_repeat(&statement[..statement.len().min(at + 3)], at) =>
        {
            0
        }
        Action::Const(-1..=1) => 1,
        Action::Const(_) | Action::Push(_) | Action::Pop(_) => 2,
        Action::Fill(_) => 3,
        Action::Call(_, arguments) => 2 + 2 * usize::from(arguments),
        _ => 0,
    };
    statement.iter().enumerate().map(cost).sum()
}

/// Whether the step at `at` is part of the sum that the statement starts with, coming again.
fn is_repeat(steps: &[Step], at: usize) -> bool {
    let is_sum = |from: usize| {
        let actions = |from: usize| steps.iter().skip(from).take(3).map(|step| step.action);
        actions(0).nth(2) == Some(Action::Binary(Binary::Add)) && actions(0).eq(actions(from))
    };
    at > 3 && (is_sum(at) || is_sum(at - 1))
}

struct Pattern<'a> {
    /// The statements of each turn of the loop.
    turns: Vec<&'a [&'a [Step]]>,
    /// One for each constant of a turn.
    columns: Vec<Column>,
    free: [Option<FunctionId>; 2],
}

impl<'a> Pattern<'a> {
    /// `may_use_bytes` makes the table smaller, and slower to read.
    fn new(turns: &[&'a [&'a [Step]]], may_use_bytes: bool, free: [Option<FunctionId>; 2]) -> Self {
        let constants = turns.iter().map(|turn| {
            turn.iter().copied().flatten().filter_map(|step| match step.action {
                Action::Const(value) => Some(value),
                _ => None,
            })
        });
        Pattern { columns: column::choose(constants, may_use_bytes), turns: turns.to_vec(), free }
    }

    fn statements(&self) -> usize {
        self.turns.len() * self.turns[0].len()
    }

    /// The words and the cycles that the table adds to each turn.
    fn costs(&self) -> [f32; 2] {
        let words: usize = self.columns.iter().map(Column::words).sum();
        let cycles: usize = self.columns.iter().map(Column::cycles).sum();
        [words as f32 / self.turns.len() as f32, (cycles + LOOP_CYCLES) as f32]
    }

    fn words(&self, turn: &[&[Step]]) -> usize {
        turn.iter().map(|statement| words(statement, self.free)).sum()
    }

    fn straight_words(&self) -> usize {
        self.turns.iter().map(|turn| self.words(turn)).sum()
    }

    fn is_smaller(&self) -> bool {
        let columns: usize = self.columns.iter().map(Column::words).sum();
        (self.words(self.turns[0]) + LOOP_WORDS + columns) * 8 < self.straight_words() * 7
    }

    /// The loops to write, each with its first statement. As far as the plan affords, the last
    /// turns stay as they are, and those before them get a quicker table.
    fn parts(self, plan: &Plan, runs: f32) -> Vec<(usize, Self)> {
        let count = self.turns.len();
        let ([small_words, small_cycles], [words, cycles]) =
            (self.costs(), Self::new(&self.turns, false, self.free).costs());
        let straight_words = self.straight_words() as f32 / count as f32;
        let faster = match words > small_words {
            true if words < straight_words => {
                plan.buys_some(count, runs, small_cycles - cycles, words - small_words)
            }
            true => plan.buys_some(count, runs, small_cycles, straight_words - small_words),
            false => count,
        };
        let straight = plan.buys_some(count, runs, cycles, straight_words - words).min(faster);
        if faster == 0 {
            return vec![(0, self)];
        }
        let parts = [(0..count - faster, true), (count - faster..count - straight, false)];
        let parts = parts.into_iter().filter(|(turns, _)| turns.len() >= FEWEST_TURNS);
        let parts = parts.map(|(turns, bytes)| {
            (turns.start * self.turns[0].len(), Self::new(&self.turns[turns], bytes, self.free))
        });
        parts.filter(|(_, part)| part.is_smaller()).collect()
    }

    fn body(&self) -> impl Iterator<Item = &Step> {
        self.turns[0].iter().copied().flatten()
    }
}

struct Roller<'a> {
    source: &'a mut Source,
    table: &'a mut Table,
    calls: &'a CallGraph,
    function: FunctionId,
    /// Where this function's loops keep their cursor while they call other functions.
    place: Option<Static>,
}

impl Roller<'_> {
    /// How many statements to move on by, and the loop for them if one pays.
    fn pattern<'a>(&self, statements: &'a [&'a [Step]]) -> (usize, Option<Pattern<'a>>) {
        let mut refused = 1;
        for period in 1..=LONGEST_PERIOD.min(statements.len() / FEWEST_TURNS) {
            let pairs = statements.iter().zip(&statements[period..]);
            let count = 1 + pairs.take_while(|(a, b)| alike(a, b)).count() / period;
            if count < FEWEST_TURNS {
                continue;
            }
            let turns: Vec<_> = statements.chunks_exact(period).take(count).collect();
            let ours = |name| self.source.find(name).filter(|&id| self.source.routine(id).built_in);
            let pattern = Pattern::new(&turns, true, [os::PEEK, os::POKE].map(ours));
            if pattern.is_smaller() && self.is_safe(&pattern) {
                return (count * period, Some(pattern));
            }
            // Trying again at each statement of a long run would take quadratic time.
            refused = refused.max(count / 2 * period);
        }
        (refused, None)
    }

    /// The loop's cursor is a static, so it must not be re-entered. And an address of the
    /// compiler's own RAM must stay in sight, since it calls for the standard mapping.
    fn is_safe(&self, pattern: &Pattern) -> bool {
        let poke = self.source.find(os::POKE);
        let pokes_low = |steps: &&[Step]| match steps {
            [address, _, call, _] => matches!(
                (address.action, call.action),
                (Action::Const(at), Action::Call(callee, _)) if (at as u16) < HEAP && Some(callee) == poke
            ),
            _ => false,
        };
        let reenters = |step: &Step| matches!(step.action, Action::Call(callee, _) if self.calls.reenters(self.function, callee));
        !pattern.body().any(reenters) && !pattern.turns.iter().copied().flatten().any(pokes_low)
    }

    /// Where the loop's progress is kept.
    fn progress(&mut self, pattern: &Pattern) -> Static {
        if !pattern.body().any(|step| matches!(step.action, Action::Call(..))) {
            return CURSOR;
        }
        let name = format!("({} cursor)", self.source.routine(self.function).name);
        *self.place.get_or_insert_with(|| self.source.new_static(name, Exposure::Observed))
    }

    /// Puts the constants in the table; returns the cursor before the first turn and after each.
    fn store(&mut self, pattern: &Pattern) -> Vec<i16> {
        if !pattern.columns.iter().any(Column::is_stored) {
            return (0..=pattern.turns.len()).map(|turn| turn as i16).collect();
        }
        self.table.align();
        let mut cursors = vec![self.table.end()];
        for (turn, statements) in pattern.turns.iter().enumerate() {
            let site = Site { function: self.function, span: extent(statements[0]), caller: None };
            pattern.columns.iter().for_each(|column| column.store(turn, self.table, site));
            cursors.push(self.table.end());
        }
        cursors
    }

    /// Lets a backtrace name the very place. `cursors` has the value of `progress` in each turn.
    fn note_places(&mut self, pattern: &Pattern, progress: Static, cursors: &[i16]) {
        let mut runs: Vec<Run> = Vec::new();
        for (turn, &cursor) in pattern.turns.iter().zip(cursors) {
            let steps = turn.iter().copied().flatten().filter(|step| step.action.may_fault());
            for (nth, step) in steps.enumerate() {
                runs.extend((nth == runs.len()).then(|| Run::new(progress)));
                runs[nth].statements.extend(step.span.map(|span| (cursor as u16, span)));
            }
        }
        self.table.runs.extend(runs);
    }

    fn write(&mut self, pattern: &Pattern, steps: &mut Vec<Step>) {
        use Action::{Const, Pop, Push};
        let (progress, cursors) = (self.progress(pattern), self.store(pattern));
        self.note_places(pattern, progress, &cursors[1..]);
        let (progress, cursor) = (Slot::Static(progress), Slot::Static(CURSOR));
        let again = self.source.routine_mut(self.function).new_label();
        let mut before = vec![Const(cursors[0]), Pop(progress)];
        let turns = Hint::Turns(pattern.turns.len().try_into().unwrap_or(u16::MAX));
        let mut each_turn = vec![Action::Label(again), Action::Hint(turns), Push(progress)];
        if !pattern.columns.iter().any(Column::is_stored) {
            each_turn.extend([Const(1), Action::Binary(Binary::Add)]);
        }
        each_turn.push(Pop(cursor));
        let mut operands = Vec::new();
        for column in &pattern.columns {
            if let Coding::Fixed(value) = column.coding {
                operands.push(Const(value));
                continue;
            }
            let variable = self.source.routine_mut(self.function).new_local();
            before.extend([Const(column.start()), Pop(variable)]);
            each_turn.extend(column.read(variable, self.source));
            operands.push(Push(variable));
        }
        each_turn.extend([Push(cursor), Pop(progress)]);
        let span = extent(pattern.turns[0][0]);
        steps.extend(steps_at(span, before.into_iter().chain(each_turn)));
        let mut operands = operands.into_iter();
        steps.extend(pattern.body().map(|&step| match step.action {
            Const(_) => Step { action: operands.next().unwrap_or(step.action), ..step },
            _ => step,
        }));
        let end = Const(cursors[pattern.turns.len()]);
        let test = [Push(progress), end, Action::Binary(Binary::Sub), Action::IfGoto(again)];
        steps.extend(steps_at(span, test));
    }
}
