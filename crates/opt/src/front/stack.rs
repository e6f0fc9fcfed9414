//! Follows a function's stack. Code whose stack cannot be followed has no SSA form.

use super::steps::{Action, Routine, Slot};
use crate::Declined;

#[derive(Clone, Copy, PartialEq, Eq)]
struct State {
    depth: usize,
    /// Whether THIS and THAT have been set here, and so are not the caller's.
    pointers: [bool; 2],
}

/// The stack's depth at each label that can be reached.
pub fn depths_at_labels(routine: &Routine) -> Result<Vec<Option<usize>>, Declined> {
    let mut positions = vec![0; routine.labels as usize];
    for (at, step) in routine.steps.iter().enumerate() {
        if let Action::Label(label) = step.action {
            positions[label.0 as usize] = at;
        }
    }
    let mut known: Vec<Option<State>> = vec![None; positions.len()];
    let mut work = vec![(0, State { depth: 0, pointers: [false; 2] })];
    while let Some((start, mut state)) = work.pop() {
        for step in &routine.steps[start..] {
            let lost = || Declined::Stack { function: routine.name.clone(), span: step.span };
            let (taken, left) = step.action.stack_effect();
            state.depth = state.depth.checked_sub(taken).ok_or_else(lost)? + left;
            let needed = match step.action {
                Action::Push(Slot::Pointer(index)) => Some(index),
                Action::Push(Slot::This(_)) | Action::Pop(Slot::This(_)) => Some(0),
                Action::Push(Slot::That(_)) | Action::Pop(Slot::That(_)) => Some(1),
                _ => None,
            };
            if needed.is_some_and(|index| !state.pointers[usize::from(index)]) {
                return Err(lost());
            }
            match step.action {
                Action::Pop(Slot::Pointer(index)) => state.pointers[usize::from(index)] = true,
                Action::Label(label) => {
                    let slot = &mut known[label.0 as usize];
                    if let Some(old) = *slot {
                        if old.depth != state.depth {
                            return Err(lost());
                        }
                        state.pointers =
                            [0, 1].map(|index| old.pointers[index] && state.pointers[index]);
                    }
                    if slot.replace(state) == Some(state) {
                        break;
                    }
                }
                Action::IfGoto(label) => work.push((positions[label.0 as usize], state)),
                Action::Goto(label) => {
                    work.push((positions[label.0 as usize], state));
                    break;
                }
                Action::Return | Action::Halt => break,
                _ => {}
            }
        }
    }
    Ok(known.into_iter().map(|state| state.map(|state| state.depth)).collect())
}
