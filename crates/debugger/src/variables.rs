//! The variables, segments and registers of a frame, each with its name.

use hack_asm::SymbolKind;
use hack_platform::{ARG, FRAME_WORDS, HEAP, LCL, SP, STACK, STATICS, TEMP, THAT, THIS};

use crate::{Frame, Function, Language, Place, Value, View};

/// A segment whose length is not known is shown for so many words.
const SHOWN_WORDS: u16 = 8;

impl View<'_> {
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
            let symbols = symbols.filter(|(_, kind, _)| *kind == SymbolKind::Variable);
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
}
