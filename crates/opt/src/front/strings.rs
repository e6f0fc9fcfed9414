//! Moves string literals into the ROM table. They still make the same calls of `String`.

use hack_platform::os;

use super::heat::depths;
use super::steps::{Action, Routine, Slot, Source, Step, steps_at};
use super::table::{Run, Table};
use crate::ir::{Binary, CURSOR, FunctionId, Packing, Site, Static};
use crate::plan::Plan;

/// A shorter literal is no larger as it stands.
const SHORTEST: usize = 2;

pub fn pack(source: &mut Source, table: &mut Table, plan: Plan) {
    let (Some(new), Some(append)) = (source.find(os::NEW_STRING), source.find(os::APPEND_CHAR))
    else {
        return;
    };
    let mut packer = Packer { source, table, new, append, progress: None };
    packer.progress = packer
        .needs_progress()
        .then(|| packer.source.new_static("(string literal cursor)".into(), true));
    for function in packer.source.call_graph().bottom_up() {
        let routine = packer.source.routine_mut(function);
        let (heat, depths) = (routine.heat, depths(routine));
        let old = std::mem::take(&mut routine.steps);
        let mut steps = Vec::with_capacity(old.len());
        let mut at = 0;
        while let Some(&step) = old.get(at) {
            let Some(numbers) = literal(&old[at..], new, append) else {
                steps.push(step);
                at += 1;
                continue;
            };
            let (literal, is_cold) =
                (&old[at..][..2 * numbers.len()], plan.packs_data(heat + depths[at]));
            steps.extend(packer.pack(function, literal, &numbers, is_cold));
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
        let maker = self.source.helper(name, |it| maker(it, packing, [new, append], progress));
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
        &[Pop(left), Push(left), Call(new, 1), Label(next)],
        &fetch,
        &[Call(append, 2)],
        &count_down,
        &[Push(left), IfGoto(next), Action::Return],
    ]
    .concat()
}
