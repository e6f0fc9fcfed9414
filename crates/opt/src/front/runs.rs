//! How often each step runs, before there is an IR: a guess, or what a profile has counted.

use std::ops::Range;

use hack_source::Span;

use super::steps::{Action, Routine, Source, Step};
use crate::Counts;
use crate::analysis::frequency::{GUESSED_TURNS, SIDE, in_loop};
use crate::ir::Hint;
use crate::plan::spread;

/// What a counted run is worth beside a guessed one.
const TRUST: f32 = 1024.0;
/// The most runs that are guessed for a function which a profile has not seen. That is enough to
/// be fast while there is room, and it gives way to what was seen.
const MOST_UNSEEN: f32 = 256.0;
/// About how many cycles a step takes, once it is optimised.
const STEP_CYCLES: f32 = 0.6;

/// The steps of each loop, and the steps that each forward branch may skip.
fn stretches(routine: &Routine) -> [Vec<Range<usize>>; 2] {
    let mut labels = vec![0; routine.labels as usize];
    for (at, step) in routine.steps.iter().enumerate() {
        if let Action::Label(label) = step.action {
            labels[label.0 as usize] = at;
        }
    }
    let (mut ends, mut skipped) = (vec![0; labels.len()], Vec::new());
    for (at, step) in routine.steps.iter().enumerate() {
        if let Action::Goto(label) | Action::IfGoto(label) = step.action {
            match labels[label.0 as usize] {
                to if to < at => ends[label.0 as usize] = at,
                to => skipped.push(at..to),
            }
        }
    }
    let loops = labels.into_iter().zip(ends).map(|(start, end)| start..end);
    let mut loops: Vec<_> = loops.filter(|steps| !steps.is_empty()).collect();
    loops.sort_by_key(|steps| steps.start);
    [loops, skipped]
}

/// How often each step of one function runs.
pub fn of_steps(routine: &Routine) -> Vec<f32> {
    let [loops, skipped] = stretches(routine);
    let mut branches = vec![0; routine.steps.len()];
    for steps in skipped {
        branches[steps.start] += 1;
        branches[steps.end] -= 1;
    }
    let (mut loops, mut open) = (loops.into_iter().peekable(), Vec::<(usize, f32)>::new());
    let mut depth = 0;
    let runs = |(at, change): (usize, i32)| {
        while open.pop_if(|&mut (end, _)| end < at).is_some() {}
        let mut runs = open.last().map_or(routine.runs, |&(_, runs)| runs);
        if let Some(steps) = loops.next_if(|steps| steps.start == at) {
            let turns = match routine.steps[at + 1].action {
                Action::Hint(Hint::Turns(turns)) => Some(turns.into()),
                _ => None,
            };
            runs = in_loop(runs, turns);
            open.push((steps.end, runs));
        }
        depth += change;
        // A loop's own test is one of the branches.
        (0..(depth - open.len() as i32).min(32)).fold(runs, |runs, _| runs * SIDE)
    };
    branches.into_iter().enumerate().map(runs).collect()
}

/// Gives each function the runs of its calls.
pub fn estimate(source: &mut Source) {
    let calls = source.call_graph();
    let mut called = vec![0.0; source.routines.len()];
    called[0] = 1.0;
    for group in calls.groups.iter().rev() {
        let outside = group.iter().map(|id| called[id.0 as usize]).sum();
        let runs = if calls.is_recursive(group[0]) { in_loop(outside, None) } else { outside };
        for &id in group {
            let routine = source.routine_mut(id);
            routine.runs = routine.counted.unwrap_or(runs);
            for (step, runs) in routine.steps.iter().zip(of_steps(routine)) {
                if let Action::Call(callee, _) = step.action
                    && calls.callees(id).binary_search(&callee).is_ok()
                {
                    called[callee.0 as usize] += runs;
                }
            }
        }
    }
}

/// Fixes each function's runs, and each loop's turns, by a profile.
pub fn measure(source: &mut Source, counts: &Counts) {
    estimate(source);
    for (nth, routine) in
        source.routines.iter_mut().filter(|routine| routine.span.is_some()).enumerate()
    {
        let calls = counts.calls(&routine.name).map(|calls| calls as f32);
        let runs = calls.map_or(routine.runs.min(MOST_UNSEEN), |calls| calls * TRUST);
        routine.counted = Some(runs * spread(nth));
        let [loops, _] = stretches(routine);
        let mut open: Vec<(usize, f32)> = Vec::new();
        let mut hints = Vec::new();
        for (nth, steps) in loops.iter().enumerate() {
            while open.pop_if(|&mut (end, _)| end < steps.start).is_some() {}
            let turns = calls.map_or(GUESSED_TURNS, |calls| {
                // The steps before the first inner loop stand for all of this one's own.
                let inner = loops.get(nth + 1).map_or(steps.end, |next| next.start.min(steps.end));
                let runs = counted_runs(&routine.steps[steps.start + 1..inner], counts);
                let outside = open.last().map_or(calls, |&(_, runs)| runs);
                open.push((steps.end, runs.max(outside)));
                (runs / outside).max(1.0)
            });
            hints.push((steps.start, Hint::Turns(turns as u16)));
        }
        let mut hints = hints.into_iter().peekable();
        for (at, step) in std::mem::take(&mut routine.steps).into_iter().enumerate() {
            routine.steps.push(step);
            let hint = hints.next_if(|&(start, _)| start == at);
            routine.steps.extend(hint.map(|(_, hint)| Step { action: Action::Hint(hint), ..step }));
        }
    }
}

fn counted_runs(steps: &[Step], counts: &Counts) -> f32 {
    let cycles = extent(steps).map_or(0.0, |span| counts.cycles(span));
    cycles / (STEP_CYCLES * steps.len().max(1) as f32)
}

/// The stretch of source that the steps come from.
pub fn extent(steps: &[Step]) -> Option<Span> {
    let spans = steps.iter().filter_map(|step| step.span);
    spans.reduce(|a, b| Span { start: a.start.min(b.start), end: a.end.max(b.end), ..a })
}
