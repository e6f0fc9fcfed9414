//! A stopped machine, read in the program's own terms: its calls, and its words.

use hack_machine::Machine;
use hack_platform::{ARG, FRAME_WORDS, LCL, SP, THAT, THIS};

use crate::code::Role;
use crate::expression::{self, Place, Value};
use crate::heap::Heap;
use crate::{Code, Expression, Function, Language, Result};

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub code: &'a Code,
    pub machine: &'a dyn Machine,
    pub(crate) heap: &'a Heap,
}

/// A call under way, or the one place of a program that has no calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Of its next step or, in a caller, of its call.
    pub position: u32,
    /// How many calls are under way while it runs.
    pub(crate) depth: usize,
    /// Where its caller goes on.
    pub(crate) exit: Option<u32>,
    /// SP to THAT, as it has them.
    pub(crate) registers: [u16; 5],
}

impl Frame {
    pub(crate) fn register(&self, register: u8) -> u16 {
        self.registers[usize::from(register)]
    }
}

impl<'a> View<'a> {
    pub(crate) fn depth(&self) -> usize {
        self.machine.vm().map_or(0, |vm| vm.depth())
    }

    pub(crate) fn innermost(&self) -> Frame {
        Frame {
            position: self.machine.position(),
            depth: self.depth(),
            exit: self.exits().next(),
            registers: [SP, LCL, ARG, THIS, THAT].map(|it| self.machine.word(it.into())),
        }
    }

    /// The start-up code's is left out: it has no function.
    fn exits(&self) -> impl Iterator<Item = u32> + use<'a> {
        let (exits, code) = (self.machine.vm().map(|vm| vm.return_positions()), self.code);
        exits.into_iter().flatten().take_while(move |&exit| (exit as usize) < code.steps.len())
    }

    /// At least one, innermost first.
    pub(crate) fn frames(&self) -> Vec<Frame> {
        let mut exits = self.exits().skip(1);
        let caller = |callee: &Frame| {
            let saved = callee.register(LCL).wrapping_sub(FRAME_WORDS);
            let register = |register: u8| match register {
                SP => callee.register(ARG),
                _ => self.machine.word(saved.wrapping_add(register.into())),
            };
            Some(Frame {
                position: callee.exit? - 1,
                depth: callee.depth - 1,
                exit: exits.next(),
                registers: [SP, LCL, ARG, THIS, THAT].map(register),
            })
        };
        std::iter::successors(Some(self.innermost()), caller).collect()
    }

    /// Just after a write: the position of the step that made it, or of the user's call that led
    /// there. A step that has also jumped is not known.
    pub(crate) fn last_store(&self) -> Option<u32> {
        let before = self.machine.position().checked_sub(1)?;
        self.code.steps.get(before as usize).filter(|step| step.role == Role::Store)?;
        let frames = self.frames();
        let users = frames.iter().position(|frame| self.is_users(frame)).filter(|&it| it > 0);
        Some(users.map_or(before, |index| frames[index].position))
    }

    pub fn function(&self, frame: &Frame) -> Option<&'a Function> {
        self.code.function_at(frame.position)
    }

    pub fn is_users(&self, frame: &Frame) -> bool {
        self.function(frame).is_some_and(|function| !function.is_system)
    }

    /// Reads an expression with the names that the step at `position` sees.
    pub(crate) fn parse(&self, text: &str, position: u32) -> Result<Expression> {
        expression::parse(text, self, self.code.function_at(position))
    }

    pub fn evaluate(&self, text: &str, frame: &Frame) -> Result<Value> {
        self.parse(text, frame.position)?.evaluate(self, frame)
    }

    pub(crate) fn read(&self, place: Place) -> u16 {
        match (place, self.machine.cpu(), self.machine.vm()) {
            (Place::Word(address), _, Some(vm)) if place.is_spare_static() => vm.cell(address),
            (Place::Word(address), ..) => self.machine.word(address),
            (Place::A, cpu, _) => cpu.map_or(0, |cpu| cpu.a()),
            (Place::D, cpu, _) => cpu.map_or(0, |cpu| cpu.d()),
            (Place::Pc, ..) => self.machine.position() as u16,
        }
    }

    pub(crate) fn value_at(&self, place: Place, type_name: &str) -> Value {
        Value { word: self.read(place), type_name: type_name.to_owned(), place: Some(place) }
    }

    /// As in `Main.share`; in a ROM, the address and the label above it, as in `ROM[7] (LOOP+2)`.
    pub fn name(&self, frame: &Frame) -> String {
        let position = frame.position;
        if !self.code.is_rom() {
            return self.function(frame).map_or("(end)", |function| &function.name).to_owned();
        }
        let above = self.code.steps.get(..=position as usize).unwrap_or_default();
        let label =
            (0..).zip(above.iter().rev()).find_map(|(by, it)| Some((it.labels.last()?, by)));
        match label {
            Some((label, 0)) => format!("ROM[{position}] ({label})"),
            Some((label, offset)) => format!("ROM[{position}] ({label}+{offset})"),
            None => format!("ROM[{position}]"),
        }
    }

    /// As in `Main.share(parts = 0) at Main.jack:7`.
    pub fn describe(&self, frame: &Frame) -> String {
        let mut text = self.name(frame);
        if let Some(function) = self.function(frame).filter(|it| it.locals.is_some()) {
            let argument = |(name, value): &(String, Value)| match function.language {
                Language::Jack => format!("{name} = {}", self.brief(value)),
                _ => self.brief(value),
            };
            let arguments = self.arguments(frame);
            let given = arguments.iter().skip(function.is_constructor().into());
            text += &format!("({})", given.map(argument).collect::<Vec<_>>().join(", "));
        }
        match self.code.span_at(frame.position) {
            Some(_) => format!("{text} at {}", self.code.place(frame.position)),
            None => text,
        }
    }
}
