//! Makes string literals from the ROM table, or by stores where that pays. A student's `String`
//! gets its calls. Our own gets only that of `new`, and the others are counted.

use hack_platform::os;

use super::runs;
use super::steps::{Action, Routine, Slot, Source, Step, steps_at};
use super::table::{Run, Table};
use crate::ir::{Binary, CURSOR, Exposure, FunctionId, Hint, Packing, Site, Static};
use crate::plan::{Plan, spread};

/// A shorter literal is no larger as it stands.
const SHORTEST: usize = 2;
const USUAL_LENGTH: u16 = 12;
/// The cycles saved and the words spent on a character: as a word of the table and not a byte, and
/// as a store and not a word.
const AS_WORD: (f32, f32) = (32.0, 1.07);
const AS_STORE: (f32, f32) = (41.0, 2.9);

pub fn pack(source: &mut Source, table: &mut Table, plan: &Plan) {
    let (Some(new), Some(append)) = (source.find(os::NEW_STRING), source.find(os::APPEND_CHAR))
    else {
        return;
    };
    let mut packer = Packer { source, table, new, append, progress: None };
    packer.progress = packer
        .needs_progress()
        .then(|| packer.source.new_static("(string literal cursor)".into(), Exposure::Observed));
    let mut count = 0;
    for function in packer.source.call_graph().bottom_up() {
        let routine = packer.source.routine_mut(function);
        let runs = runs::of_steps(routine);
        let old = std::mem::take(&mut routine.steps);
        let mut steps = Vec::with_capacity(old.len());
        let mut at = 0;
        while let Some(&step) = old.get(at) {
            let Some(numbers) = literal(&old[at..], new, append) else {
                steps.push(step);
                at += 1;
                continue;
            };
            let (literal, length) = (&old[at..][..2 * numbers.len()], numbers.len() as f32);
            let runs = runs[at] * spread(count);
            let buys =
                |(cycles, words): (f32, f32)| plan.buys(runs, cycles * length, words * length);
            let is_quick = buys(AS_WORD);
            if is_quick && packer.is_ours() && buys(AS_STORE) {
                steps.extend(packer.store(literal, &numbers));
            } else {
                steps.extend(packer.pack(function, literal, &numbers, !is_quick));
            }
            count += 1;
            at += literal.len();
        }
        packer.source.routine_mut(function).steps = steps;
    }
}

struct Packer<'a> {
    source: &'a mut Source,
    table: &'a mut Table,
    new: FunctionId,
    append: FunctionId,
    /// Tells a backtrace how far a literal has been read.
    progress: Option<Static>,
}

impl Packer<'_> {
    fn is_ours(&self) -> bool {
        self.source.routine(self.new).built_in && self.source.routine(self.append).built_in
    }

    fn store(&self, literal: &[Step], numbers: &[i16]) -> impl Iterator<Item = Step> + use<> {
        let mut actions = vec![Action::Const(numbers[0]), Action::Call(self.new, 1)];
        actions.extend([Action::Const(numbers[0]), Action::Fill(os::STRING_LENGTH)]);
        for (offset, &code) in (os::STRING_LENGTH + 1..=i16::MAX).zip(&numbers[1..]) {
            actions.extend([Action::Enter(self.append), Action::Const(code), Action::Fill(offset)]);
        }
        steps_at(literal[1].span, actions)
    }

    /// In a `.vm` file each character has a line of its own, and a student's `String` may fault at
    /// any of them.
    fn needs_progress(&self) -> bool {
        let has_lines = |steps: &[Step]| {
            steps[3].action == Action::Call(self.append, 2)
                && steps[1].action == Action::Call(self.new, 1)
                && steps[1].span != steps[3].span
        };
        !self.source.routine(self.append).built_in
            && self.source.routines.iter().any(|routine| routine.steps.windows(4).any(has_lines))
    }

    /// The steps that take the place of `literal`, which has a constant and a call for each number.
    fn pack(
        &mut self,
        function: FunctionId,
        literal: &[Step],
        numbers: &[i16],
        is_cold: bool,
    ) -> impl Iterator<Item = Step> + use<> {
        let site = Site { function, span: literal[1].span, caller: None };
        let in_bytes = is_cold && numbers.iter().all(|&number| u8::try_from(number).is_ok());
        let (name, packing) = if in_bytes {
            ("(packed string literal)", Packing::Byte)
        } else {
            self.table.align();
            ("(string literal)", Packing::Word)
        };
        let start = self.table.end();
        let mut statements = Vec::new();
        for (&number, steps) in numbers.iter().zip(literal.chunks_exact(2)) {
            match packing {
                Packing::Byte => self.table.push_byte(number as u8, site),
                Packing::Word => self.table.push_word(number, site),
            }
            statements.extend(steps[1].span.map(|span| (self.table.end() as u16, span)));
        }
        self.table.runs.extend(self.progress.map(|cursor| Run { cursor, statements }));
        let Self { new, append, progress, .. } = *self;
        let maker = match self.is_ours() {
            true => self.source.helper(name, |it| filler(it, packing, [new, append])),
            false => self.source.helper(name, |it| maker(it, packing, [new, append], progress)),
        };
        steps_at(site.span, [Action::Const(start), Action::Call(maker, 1)])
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
    [new, append]: [FunctionId; 2],
    progress: Option<Static>,
) -> Vec<Action> {
    use Action::{Call, Const, IfGoto, Label, Pop, Push};
    routine.arguments = 1;
    let (place, cursor) = (Slot::Argument(0), Slot::Static(CURSOR));
    let (left, next) = (routine.new_local(), routine.new_label());
    // A student's `String` may read the table too, so the cursor is put by during calls.
    let mut fetch =
        vec![Push(place), Pop(cursor), Action::Fetch(packing), Push(cursor), Pop(place)];
    fetch.extend(progress.into_iter().flat_map(|id| [Push(place), Pop(Slot::Static(id))]));
    let count_down = [Push(left), Const(1), Action::Binary(Binary::Sub), Pop(left)];
    [
        &fetch[..],
        &[
            Pop(left),
            Push(left),
            Call(new, 1),
            Label(next),
            Action::Hint(Hint::Turns(USUAL_LENGTH)),
        ],
        &fetch,
        &[Call(append, 2)],
        &count_down,
        &[Push(left), IfGoto(next), Action::Return],
    ]
    .concat()
}

/// As [`maker`], for our own `String`.
fn filler(routine: &mut Routine, packing: Packing, [new, append]: [FunctionId; 2]) -> Vec<Action> {
    use Action::{Call, Const, Fetch, Fill, IfGoto, Label, Pop, Push};
    routine.arguments = 1;
    let (place, cursor, add) =
        (Slot::Argument(0), Slot::Static(CURSOR), Action::Binary(Binary::Add));
    let (left, last, next) = (routine.new_local(), routine.new_local(), routine.new_label());
    [
        &[Push(place), Pop(cursor), Fetch(packing), Pop(left), Push(cursor), Pop(place)][..],
        &[Push(left), Call(new, 1), Push(left), Fill(os::STRING_LENGTH), Pop(last)],
        &[
            Push(last),
            Push(place),
            Pop(cursor),
            Label(next),
            Action::Hint(Hint::Turns(USUAL_LENGTH)),
        ],
        &[
            Action::Enter(append),
            Push(last),
            Const(1),
            add,
            Fetch(packing),
            Fill(os::STRING_LENGTH),
            Pop(last),
        ],
        &[Push(left), Const(-1), add, Pop(left), Push(left), IfGoto(next), Action::Return],
    ]
    .concat()
}
