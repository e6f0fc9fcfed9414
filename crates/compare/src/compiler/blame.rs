//! Finds the statement behind a mismatch. It need not be the one whose action was due: the code
//! may have taken a wrong turn before it, or have lost `this`.

use std::collections::VecDeque;

use hack_machine::{Fault, Machine, Stop};
use hack_vm::Op;

use super::pair::{Mismatch, Pair, has_object};
use super::walker::{Action, Event, Turn};

/// A wrong turn is sought so many events before the mismatch, and followed so many after it.
const EVENTS_BEFORE: u64 = 12;
const EVENTS_AFTER: usize = 8;
/// The steps that an event after a wrong turn may take, with the OS's.
const STEPS_AN_EVENT: u64 = 500_000;
const MOST_DETOURS: usize = 400;

#[derive(Clone, Copy)]
pub(super) enum Cause {
    /// The statement's own action is wrong.
    Action,
    /// The statement goes on at the second position, and not at the first.
    Turn(u32, u32),
    /// The statement, or the function's first commands, leave this value in THIS and not that.
    This { expected: u16, found: u16 },
    /// The function is not there.
    Missing,
    /// The function has too few locals.
    Locals { expected: u16, found: u16 },
}

pub(super) struct Blame<'a> {
    /// In the reference.
    pub position: u32,
    pub cause: Cause,
    pub mismatch: Mismatch<'a>,
    /// The commands under test that ran before the mismatch.
    pub commands: Vec<u32>,
}

/// `pair` is at the start, and has a mismatch after `index` events.
pub(super) fn blame<'a>(pair: &mut Pair<'a>, index: u64) -> Option<Blame<'a>> {
    let first = index.saturating_sub(EVENTS_BEFORE);
    for _ in 0..first {
        pair.step().ok()?;
    }
    pair.reference.turns = Some(VecDeque::new());
    let mut found = Vec::new();
    let (mismatch, depth) = loop {
        match pair.step() {
            Ok((event, None)) => found.extend(event),
            Ok(_) => return None,
            Err(mismatch) => {
                let depth = depth_of(pair, &mismatch.expected);
                break (*mismatch, depth);
            }
        }
    };
    let commands: Vec<u32> = pair.mine.commands.iter().copied().collect();
    let (position, cause) = missing(pair, &mismatch)
        .or_else(|| too_few_locals(pair, &mismatch))
        .or_else(|| lost_this(pair, &mismatch, depth))
        .or_else(|| {
            found.push(mismatch.found.clone());
            let at = found.len() - 1;
            while found.len() <= at + EVENTS_AFTER && is_action(&found[found.len() - 1]) {
                found.push(pair.next_of_mine(STEPS_AN_EVENT));
            }
            wrong_turn(pair, &found, first, at)
        })
        .unwrap_or_else(|| (statement_under_way(&mismatch, commands.len()), Cause::Action));
    Some(Blame { position, cause, mismatch, commands })
}

fn is_action(event: &Event<'_>) -> bool {
    matches!(event.action, Action::Store { .. } | Action::Call { .. } | Action::Return(_))
}

/// The depth of the call that the reference's latest event is in.
fn depth_of(pair: &Pair<'_>, event: &Event<'_>) -> usize {
    match (&event.action, pair.reference.vm.depth()) {
        (Action::Call { .. }, depth) => depth.saturating_sub(1),
        (Action::Return(_), depth) => depth + 1,
        (_, depth) => depth,
    }
}

fn missing(pair: &Pair<'_>, mismatch: &Mismatch<'_>) -> Option<(u32, Cause)> {
    let Action::Stop(Stop::Fault(Fault::Missing(name))) = &mismatch.found.action else {
        return None;
    };
    let form = pair.reference.form;
    let start = form.code.functions.iter().find(|function| function.name == Some(name))?.start;
    form.compared(start).map(|_| (start, Cause::Missing))
}

fn too_few_locals(pair: &Pair<'_>, mismatch: &Mismatch<'_>) -> Option<(u32, Cause)> {
    let Action::NoSuchLocal(index) = mismatch.found.action else { return None };
    let code = &pair.reference.form.code;
    let function = &code.functions[code.at(mismatch.expected.position)?.function];
    let (expected, found) = (function.locals, pair.mine.form.locals_of(function.name?)?);
    (index < expected).then_some((function.start, Cause::Locals { expected, found }))
}

fn lost_this(pair: &Pair<'_>, mismatch: &Mismatch<'_>, depth: usize) -> Option<(u32, Cause)> {
    let form = pair.reference.form;
    let start = form.code.functions[form.code.at(mismatch.expected.position)?.function].start;
    let (expected, found) = (mismatch.expected.this, mismatch.found.this);
    let object = pair.objects.get(depth).copied().unwrap_or_default();
    let position = if object.has_been_right { object.lost_at? } else { start };
    let is_prologue = mismatch.expected.position <= start + 2;
    (has_object(form, start) && expected != found && !is_prologue)
        .then_some((position, Cause::This { expected, found }))
}

/// Sends the reference another way at each of its latest jumps, and takes the jump after which it
/// does most of what the code under test did. `found` are that code's events from number `first`
/// on, with the mismatch at `at`.
fn wrong_turn<'a>(
    pair: &mut Pair<'a>,
    found: &[Event<'a>],
    first: u64,
    at: usize,
) -> Option<(u32, Cause)> {
    let turns = pair.reference.turns.take()?;
    let code = &pair.reference.form.code;
    let mut detours = Vec::new();
    for turn in turns.iter().rev() {
        let entry = code.at(turn.position)?;
        let labels = code.functions[entry.function].labels.iter().map(|label| label.1);
        let mut places: Vec<u32> = labels.chain([turn.position + 1]).collect();
        places.sort_by_key(|place| (place.abs_diff(turn.position), *place));
        places.dedup();
        // The two ways of the statement itself are likelier than a jump to another's label.
        let target = match entry.op {
            Op::IfGoto(label) => code.functions[entry.function].label(label),
            _ => None,
        };
        let is_own = |place: u32| place == turn.position + 1 || Some(place) == target;
        detours.extend(places.into_iter().map(|place| (turn, place, is_own(place))));
    }
    detours.sort_by_key(|&(_, _, is_own)| !is_own);
    let mut best = None;
    for (turn, place, is_own) in detours.into_iter().take(MOST_DETOURS) {
        let from = (turn.index - first) as usize;
        let Some((usual, rank)) = follow(pair, turn, place, &found[from..], at - from) else {
            continue;
        };
        let rank = (rank, is_own);
        if best.as_ref().is_none_or(|(best, _)| rank > *best) {
            best = Some((rank, (turn.position, Cause::Turn(usual, place))));
        }
    }
    best.map(|(_, blamed)| blamed)
}

/// Where `turn` led, and how well going to `place` explains `found`, if it gets past event `at`.
fn follow<'a>(
    pair: &mut Pair<'a>,
    turn: &Turn,
    place: u32,
    found: &[Event<'a>],
    at: usize,
) -> Option<(u32, (bool, usize))> {
    let vm = &mut pair.reference.vm;
    vm.restore(&turn.after).ok()?;
    let usual = vm.position();
    let command = vm.command_positions().iter().position(|&it| it == place && it != usual)?;
    vm.go_to(command)?;
    let (mut explained, mut has_same_tests) = (0, true);
    for (index, found) in found.iter().enumerate() {
        let event = match index {
            0 => pair.reference.go_on(turn.way.clone(), STEPS_AN_EVENT),
            _ => pair.reference.next(STEPS_AN_EVENT),
        };
        // A compiler may put off a push until after a call.
        let is_same_code = event.since_test == found.since_test
            || event.whole_way == found.whole_way
            || matches!(found.action, Action::Call { .. })
                && found.since_test.pushes < event.since_test.pushes;
        if !pair.agree(&event, found) || index <= at && !is_same_code {
            break;
        }
        has_same_tests &= index > at || event.tests.len() == found.tests.len();
        explained += 1;
    }
    (explained > at).then(|| (usual, (has_same_tests, explained - at)))
}

/// The statement that the code under test was in, going by the conditions that it has tested.
fn statement_under_way(Mismatch { expected, found, .. }: &Mismatch<'_>, commands: usize) -> u32 {
    match expected.tests.get(found.tests.len()) {
        // It has pushed nothing, so it is still busy with the result of a call.
        _ if commands == 1 => expected.first_position,
        Some(&untested) => untested,
        None if found.tests.len() > expected.tests.len() && !is_action(found) => {
            expected.tests.last().copied().unwrap_or(expected.position)
        }
        None => expected.position,
    }
}
