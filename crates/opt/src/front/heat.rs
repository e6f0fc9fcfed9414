//! A guess at how often code runs: the number of loops round it, through all its callers.

use super::steps::{Action, Routine, Source};

/// The number of loops round each step of one function.
pub fn depths(routine: &Routine) -> Vec<u32> {
    let mut loops = vec![None; routine.labels as usize];
    for (at, step) in routine.steps.iter().enumerate() {
        match step.action {
            Action::Label(label) => loops[label.0 as usize] = Some((at, at)),
            Action::Goto(label) | Action::IfGoto(label) => {
                loops[label.0 as usize].iter_mut().for_each(|(_, end)| *end = at);
            }
            _ => {}
        }
    }
    let mut change = vec![0; routine.steps.len()];
    for (start, end) in loops.into_iter().flatten() {
        change[start] += 1;
        change[end] -= 1;
    }
    let mut depth = 0;
    let running = change.into_iter().map(|change| {
        depth += change;
        depth as u32
    });
    running.collect()
}

pub fn estimate(source: &mut Source) {
    let calls = source.call_graph();
    source.routines.iter_mut().for_each(|routine| routine.heat = 0);
    for group in calls.groups.iter().rev() {
        let outside = group.iter().map(|&id| source.routine(id).heat).max().unwrap_or(0);
        let heat = outside + u32::from(calls.is_recursive(group[0]));
        for &id in group {
            source.routine_mut(id).heat = heat;
            for (at, depth) in depths(source.routine(id)).into_iter().enumerate() {
                if let Action::Call(callee, _) = source.routine(id).steps[at].action
                    && calls.callees(id).binary_search(&callee).is_ok()
                    && !calls.reenters(id, callee)
                {
                    let callee = source.routine_mut(callee);
                    callee.heat = callee.heat.max(heat + depth);
                }
            }
        }
    }
}
