//! Walks both forms of a program, for as long as their actions agree.

use std::collections::HashMap;

use hack_machine::{Fault, Machine, Stop};
use hack_platform::{HEAP, SP, THIS, os};
use hack_source::{Diagnostic, Sources};
use hack_vm::{Op, Segment};

use super::walker::{Action, Event, Form, Walker};
use crate::outcome::cut_short;
use crate::{End, Options};

/// Most of these are the OS's, which run at full speed.
const DEFAULT_LIMIT: u64 = 20_000_000;
/// Between two actions, the code under test may take so many times the reference's steps, and
/// so many more.
const SLOWNESS: u64 = 4;
const SPARE_STEPS: u64 = 20_000;
/// A stack this near the heap may overflow with one compiler and not with another.
const NEARLY_FULL: u16 = HEAP - 256;

/// Whether variables have the book's indexes, which count up in order of declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Numbering {
    Books,
    Own,
}

/// A variable: a segment and an index, in a function or a class.
type Variable<'a> = (&'a str, Segment, u16);

/// The first two events that do not agree.
pub(super) struct Mismatch<'a> {
    pub expected: Event<'a>,
    pub found: Event<'a>,
    /// How many pairs agreed.
    pub index: u64,
}

/// What `this` has been in one call.
#[derive(Clone, Copy, Default)]
pub(super) struct Object {
    pub has_been_right: bool,
    /// The reference's position when it went wrong.
    pub lost_at: Option<u32>,
}

pub(super) struct Pair<'a> {
    pub reference: Walker<'a>,
    pub mine: Walker<'a>,
    sources: &'a Sources,
    limit: u64,
    /// With [`Numbering::Own`], each variable's counterpart, and the other way round.
    counterparts: Option<[HashMap<Variable<'a>, u16>; 2]>,
    /// By depth of call.
    pub objects: Vec<Object>,
}

impl<'a> Pair<'a> {
    pub fn new(
        [reference, mine]: [&'a Form<'a>; 2],
        numbering: Numbering,
        options: &Options,
        sources: &'a Sources,
    ) -> Result<Self, Vec<Diagnostic>> {
        Ok(Self {
            reference: Walker::new(reference, options)?,
            mine: Walker::new(mine, options)?,
            sources,
            limit: options.limit.unwrap_or(DEFAULT_LIMIT),
            counterparts: (numbering == Numbering::Own).then(Default::default),
            objects: Vec::new(),
        })
    }

    pub fn run(&mut self) -> Result<End, Box<Mismatch<'a>>> {
        loop {
            if let Some(end) = self.step()?.1 {
                return Ok(end);
            }
        }
    }

    /// Takes one event of each. It gives that of the code under test, and any end.
    pub fn step(&mut self) -> Result<(Option<Event<'a>>, Option<End>), Box<Mismatch<'a>>> {
        let (index, start) = (self.reference.count, self.reference.vm.cycles());
        let expected = self.reference.next(self.limit.saturating_sub(start));
        if let Action::Stop(stop) = &expected.action
            && *stop != Stop::Halted
        {
            return Ok((None, Some(self.end_at(stop))));
        }
        let found = self.next_of_mine(self.reference.vm.cycles() - start);
        let end = match (&expected.action, &found.action) {
            (Action::Stop(_), Action::Stop(Stop::Halted | Stop::Limit)) => Some(End::Finished),
            (_, Action::Stop(stop @ Stop::Fault(Fault::StackOverflow)))
                if self.reference.vm.word(SP.into()) > NEARLY_FULL =>
            {
                Some(self.end_at(stop))
            }
            _ if self.agree(&expected, &found) => None,
            _ => return Err(Box::new(Mismatch { expected, found, index })),
        };
        self.watch_this(&expected);
        Ok((Some(found), end))
    }

    /// `steps` is what the reference took. Locals beyond the source's are the compiler's own.
    pub fn next_of_mine(&mut self, steps: u64) -> Event<'a> {
        let end = self.mine.vm.cycles() + steps * SLOWNESS + SPARE_STEPS;
        loop {
            let event = self.mine.next(end.saturating_sub(self.mine.vm.cycles()));
            let is_spare = |index: u16| {
                let declared = self.mine.form.code.at(event.position).and_then(|entry| {
                    let name = self.mine.form.code.functions[entry.function].name;
                    self.reference.form.locals_of(name?)
                });
                self.counterparts.is_none() && declared.is_some_and(|count| index >= count)
            };
            match event.action {
                Action::Store { segment: Segment::Local, place, .. } if is_spare(place) => {}
                _ => return event,
            }
        }
    }

    /// `expected` is the reference's latest event.
    pub fn agree(&mut self, expected: &Event<'a>, found: &Event<'a>) -> bool {
        let Some(entry) = self.reference.form.code.at(expected.position) else { return false };
        let text = &self.sources.text(entry.span.file)[entry.span.range()];
        match (&expected.action, &found.action) {
            (
                &Action::Store { segment, place, value },
                &Action::Store { segment: other, place: other_place, value: other_value },
            ) => {
                let is_in_heap = |segment| matches!(segment, Segment::This | Segment::That);
                let scope = match segment {
                    Segment::Local => self.reference.form.code.functions[entry.function].name,
                    Segment::Static | Segment::This => Some(entry.module.name.as_str()),
                    _ => None,
                };
                let base =
                    if segment == Segment::This { self.reference.vm.word(THIS.into()) } else { 0 };
                let is_same_place = match (&mut self.counterparts, scope) {
                    (Some([there, back]), Some(scope)) if expected.this == found.this => {
                        let [index, other] = [place, other_place].map(|it| it.wrapping_sub(base));
                        *there.entry((scope, segment, index)).or_insert(other) == other
                            && *back.entry((scope, segment, other)).or_insert(index) == index
                    }
                    _ => place == other_place,
                };
                value == other_value
                    && (segment == other || is_in_heap(segment) && is_in_heap(other))
                    && is_same_place
            }
            // The calls that the source does not spell out make room for an object or a string.
            (Action::Call { name, arguments }, Action::Call { name: other, arguments: sizes })
                if let ([least], [size]) = (&arguments[..], &sizes[..])
                    && name == other
                    && [os::ALLOC, os::NEW_STRING].contains(name)
                    && !text.ends_with(')') =>
            {
                self.reference.set_argument(*size.max(least));
                *size as i16 >= *least as i16
            }
            (Action::Return(_), Action::Return(_)) if self.returns_nothing(expected.position) => {
                true
            }
            (expected, found) => expected == found,
        }
    }

    /// Our compiler gives the 0 of a bare `return` the span of the statement.
    pub fn returns_nothing(&self, position: u32) -> bool {
        let span = |position| self.reference.form.code.at(position).map(|entry| entry.span);
        span(position) == span(position.saturating_sub(1))
    }

    /// A wrong `this` does no harm until it is used, which may be some statements later.
    fn watch_this(&mut self, event: &Event<'a>) {
        let depth = self.reference.vm.depth();
        let own_depth = match event.action {
            Action::Return(_) => return self.objects.truncate(depth + 1),
            Action::Call { .. } => depth.saturating_sub(1),
            _ => depth,
        };
        self.objects.resize(own_depth + 1, Object::default());
        let [expected, found] = [&self.reference, &self.mine].map(|it| it.vm.word(THIS.into()));
        let object = &mut self.objects[own_depth];
        object.has_been_right |= expected == found;
        object.lost_at = object.lost_at.or(Some(event.position)).filter(|_| expected != found);
    }

    fn end_at(&self, stop: &Stop) -> End {
        let vm = &self.reference.vm;
        match stop {
            Stop::Limit => End::Limit { reads_keys: vm.input().reads() > 0 },
            Stop::KeysUsedUp => End::KeysUsedUp,
            Stop::Fault(fault) => {
                End::Cut(cut_short(&fault.to_string(), vm.span_at(vm.position())))
            }
            _ => End::Finished,
        }
    }
}

/// Whether the function that starts at `start` is a method or a constructor.
pub(super) fn has_object(form: &Form<'_>, start: u32) -> bool {
    let mut prologue = (start + 1..=start + 3).map_while(|position| form.code.at(position));
    prologue.any(|entry| *entry.op == Op::Pop(Segment::Pointer, 0))
}
