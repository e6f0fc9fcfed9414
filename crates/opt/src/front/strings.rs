//! Moves string literals into the ROM table. They still make the same calls of `String`.

use super::heat::depths;
use super::steps::{Action, Routine, Slot, Source, Step, steps_at};
use super::table::Table;
use crate::ir::{Binary, CURSOR, FunctionId, Packing, Site};
use crate::plan::Plan;

/// A shorter literal is no larger as it stands.
const SHORTEST: usize = 2;

pub fn pack(source: &mut Source, table: &mut Table, plan: Plan) {
    let (Some(new), Some(append)) = (source.find("String.new"), source.find("String.appendChar"))
    else {
        return;
    };
    let calls = source.call_graph();
    for function in calls.bottom_up() {
        let (heat, depths) = (source.routine(function).heat, depths(source.routine(function)));
        let old = std::mem::take(&mut source.routine_mut(function).steps);
        let mut steps = Vec::with_capacity(old.len());
        let mut at = 0;
        while let Some(&step) = old.get(at) {
            let Some(numbers) = literal(&old[at..], new, append) else {
                steps.push(step);
                at += 1;
                continue;
            };
            let site = Site { function, span: step.span, caller: None };
            let bytes: Option<Vec<u8>> = numbers.iter().map(|&n| u8::try_from(n).ok()).collect();
            let bytes = bytes.filter(|_| plan.packs_data(heat + depths[at]));
            if bytes.is_none() {
                table.align();
            }
            let start = table.end();
            let (name, packing) = if let Some(bytes) = bytes {
                bytes.into_iter().for_each(|byte| table.push_byte(byte, site));
                ("(packed string literal)", Packing::Byte)
            } else {
                numbers.iter().for_each(|&word| table.push_word(word, site));
                ("(string literal)", Packing::Word)
            };
            let maker = source.helper(name, |routine| maker(routine, packing, new, append));
            steps.extend(steps_at(step.span, [Action::Const(start), Action::Call(maker, 1)]));
            at += 2 * numbers.len();
        }
        source.routine_mut(function).steps = steps;
    }
}

/// The length and the characters of the literal that `steps` starts with.
fn literal(steps: &[Step], new: FunctionId, append: FunctionId) -> Option<Vec<i16>> {
    let argument = |pair: &[Step], call: Action| match pair[0].action {
        Action::Const(value) if pair[1].action == call => Some(value),
        _ => None,
    };
    let mut pairs = steps.chunks_exact(2);
    let length = argument(pairs.next()?, Action::Call(new, 1))?;
    let count = usize::try_from(length).ok().filter(|&count| count >= SHORTEST)?;
    let mut numbers = vec![length];
    numbers.extend(pairs.take(count).map_while(|pair| argument(pair, Action::Call(append, 2))));
    (numbers.len() > count).then_some(numbers)
}

/// A function from a cursor to a new string.
fn maker(
    routine: &mut Routine,
    packing: Packing,
    new: FunctionId,
    append: FunctionId,
) -> Vec<Action> {
    use Action::{Call, Const, IfGoto, Label, Pop, Push};
    routine.arguments = 1;
    let (place, cursor) = (Slot::Argument(0), Slot::Static(CURSOR));
    let (left, next) = (routine.new_local(), routine.new_label());
    // A student's `String` may read the table too, so the cursor is put by during calls.
    let fetch = [Push(place), Pop(cursor), Action::Fetch(packing), Push(cursor), Pop(place)];
    let count_down = [Push(left), Const(1), Action::Binary(Binary::Sub), Pop(left)];
    [
        &fetch[..],
        &[Pop(left), Push(left), Call(new, 1), Label(next)],
        &fetch,
        &[Call(append, 2)],
        &count_down,
        &[Push(left), IfGoto(next), Action::Return],
    ]
    .concat()
}
