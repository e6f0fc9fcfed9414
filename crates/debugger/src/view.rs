//! A stopped machine, read in the program's own terms: its calls, and their variables.

use hack_machine::Machine;
use hack_platform::{ARG, FRAME_WORDS, HEAP, LCL, SP, STACK, STATICS, TEMP, THAT, THIS};

use crate::code::Role;
use crate::expression::{self, Place, Value};
use crate::heap::Heap;
use crate::{Code, Expression, Function, Language, Result};

/// A segment whose length is not known is shown for so many words.
const SHOWN_WORDS: u16 = 8;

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

    /// The words of a segment, named as in VM code.
    fn segment(&self, name: &str, base: u16, count: u16) -> Vec<(String, Value)> {
        let word = |index| self.value_at(Place::in_ram(base.wrapping_add(index)), "int");
        (0..count.min(HEAP)).map(|index| (format!("{name} {index}"), word(index))).collect()
    }

    /// A Jack function's, with `this` for a method or a constructor, or the `argument` segment.
    pub fn arguments(&self, frame: &Frame) -> Vec<(String, Value)> {
        let Some(function) = self.function(frame) else { return Vec::new() };
        let Some(variables) = function.variables() else { return self.argument_segment(frame) };
        let made = self.evaluate("this", frame).ok().filter(|_| function.is_constructor());
        let mut all = Vec::from_iter(made.map(|object| ("this".to_owned(), object)));
        all.extend((0..).zip(&variables.arguments).map(|(index, it)| {
            let place = Place::in_ram(frame.register(ARG).wrapping_add(index));
            (it.name.clone(), self.value_at(place, &it.type_name))
        }));
        all
    }

    /// A Jack function's, the `local` segment, or an assembly program's variables.
    pub fn locals(&self, frame: &Frame) -> Vec<(String, Value)> {
        let Some(variables) = self.function(frame).and_then(Function::variables) else {
            let symbols = self.code.symbols.iter();
            let symbols = symbols.filter(|(_, kind, _)| *kind == hack_asm::SymbolKind::Variable);
            let variables = symbols
                .map(|(name, _, at)| (name.clone(), self.value_at(Place::in_ram(*at), "int")));
            return variables.chain(self.local_segment(frame)).collect();
        };
        let local = |index| Place::in_ram(frame.register(LCL).wrapping_add(index));
        let all = (0..).zip(&variables.locals);
        all.map(|(at, it)| (it.name.clone(), self.value_at(local(at), &it.type_name))).collect()
    }

    /// Those of the frame's class or VM file.
    pub fn statics(&self, frame: &Frame) -> Vec<(String, Value)> {
        let Some(class) = self.function(frame).and_then(Function::class) else {
            return self.static_segment(frame);
        };
        // A variable of the call may hide the bare name.
        let value = |name| self.evaluate(&format!("{}.{name}", class.name), frame).ok();
        class.statics.iter().filter_map(|it| Some((it.name.clone(), value(&it.name)?))).collect()
    }

    pub fn registers(&self, frame: &Frame) -> Vec<(String, Value)> {
        let names: &[&str] = match self.code.is_rom() {
            true => &["A", "D", "M", "PC"],
            false => &["SP", "LCL", "ARG", "THIS", "THAT"],
        };
        // The `$` keeps them apart from any variable of the same name.
        let value = |name: &&str| self.evaluate(&format!("${name}"), frame).ok();
        names.iter().filter_map(|name| Some(((*name).to_owned(), value(name)?))).collect()
    }

    /// Every segment of VM code, after the working stack with its bottom first.
    pub fn segments(&self, frame: &Frame) -> Vec<(&'static str, Vec<(String, Value)>)> {
        let Some(function) = self.function(frame).filter(|it| it.language != Language::Assembly)
        else {
            return Vec::new();
        };
        let pointed = |name, register| {
            let base = frame.register(register);
            let words = self.heap.words_from(base).unwrap_or(SHOWN_WORDS).min(8 * SHOWN_WORDS);
            (name, self.segment(name, base, if base < STATICS { 0 } else { words }))
        };
        let floor = match function.locals.filter(|_| frame.register(LCL) > STACK) {
            Some(locals) => frame.register(LCL).saturating_add(locals),
            None => STACK,
        };
        let stack = (floor..frame.register(SP).min(HEAP))
            .map(|address| (format!("RAM[{address}]"), self.value_at(Place::Word(address), "int")));
        vec![
            ("stack", stack.collect()),
            ("argument", self.argument_segment(frame)),
            ("local", self.local_segment(frame)),
            ("static", self.static_segment(frame)),
            pointed("this", THIS),
            pointed("that", THAT),
            ("pointer", self.segment("pointer", THIS.into(), 2)),
            ("temp", self.segment("temp", TEMP.start, TEMP.len() as u16)),
        ]
    }

    /// Where a script has set the pointers, no call says how long a segment is.
    fn unframed_words(&self, frame: &Frame, register: u8) -> u16 {
        if self.code.is_rom() || frame.register(register) < STACK { 0 } else { SHOWN_WORDS }
    }

    fn argument_segment(&self, frame: &Frame) -> Vec<(String, Value)> {
        let base = frame.register(ARG);
        let count = match frame.depth {
            0 => self.unframed_words(frame, ARG),
            _ => frame.register(LCL).saturating_sub(base.saturating_add(FRAME_WORDS)),
        };
        self.segment("argument", base, count)
    }

    fn local_segment(&self, frame: &Frame) -> Vec<(String, Value)> {
        let declared = self.function(frame).and_then(|function| function.locals);
        let count = declared.unwrap_or_else(|| self.unframed_words(frame, LCL));
        self.segment("local", frame.register(LCL), count)
    }

    fn static_segment(&self, frame: &Frame) -> Vec<(String, Value)> {
        let Some((vm, function)) = self.machine.vm().zip(self.function(frame)) else {
            return Vec::new();
        };
        let value = |index| {
            let place = Place::Word(vm.static_address(&function.module, index)?);
            Some((format!("static {index}"), self.value_at(place, "int")))
        };
        (0..=u16::MAX).map_while(value).collect()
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
