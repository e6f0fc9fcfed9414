//! Builds a listing and its debug map in step.

use std::fmt::Display;

use hack_asm::debug::{CallMark, Event, Flow, FunctionId, Probe, Site, SiteId, Unwind, Word};
use hack_asm::{Compiled, Compute, Line};
use hack_source::Span;

#[derive(Default)]
pub(super) struct Writer {
    compiled: Compiled,
    /// What is known of the words written next.
    word: Word,
}

impl Writer {
    pub fn add_function(&mut self, name: String) -> FunctionId {
        self.compiled.map.functions.push(name);
        FunctionId(self.compiled.map.functions.len() as u32 - 1)
    }

    /// Says where the next words come from.
    pub fn enter(&mut self, function: FunctionId, span: Option<Span>, unwind: Unwind) {
        let sites = &mut self.compiled.map.sites;
        let site = Site { function, span, caller: None };
        if sites.last() != Some(&site) {
            sites.push(site);
        }
        self.word = Word { site: SiteId(sites.len() as u32 - 1), flow: Flow::Plain, unwind };
    }

    /// Of the next word. It has no meaning in a program too large for the ROM.
    pub fn address(&self) -> u16 {
        self.compiled.map.words.len() as u16
    }

    pub fn push(&mut self, line: Line) {
        if line.is_instruction() {
            self.compiled.map.words.push(self.word);
        }
        self.compiled.listing.lines.push(line);
    }

    /// Writes the instructions of `text`, which name only predefined symbols.
    pub fn code(&mut self, text: &'static str) {
        for instruction in text.split_ascii_whitespace() {
            self.push(match instruction.strip_prefix('@') {
                Some(name) => {
                    name.parse().map_or_else(|_| Line::Symbol(name.to_owned()), Line::Number)
                }
                None => {
                    Line::Compute(Compute::from_text(instruction).expect("the book's spelling"))
                }
            });
        }
    }

    /// Writes an `@` line and then `text`.
    pub fn with(&mut self, address: Line, text: &'static str) {
        self.push(address);
        self.code(text);
    }

    pub fn label(&mut self, name: &str) {
        self.push(Line::Label(name.to_owned()));
    }

    pub fn comment(&mut self, text: impl Display) {
        self.push(Line::Comment(text.to_string()));
    }

    /// Says what the jump just written does to the call stack.
    pub fn flow(&mut self, flow: Flow) {
        if let Some(word) = self.compiled.map.words.last_mut() {
            word.flow = flow;
        }
    }

    pub fn probe(&mut self, event: Event) {
        let probe = Probe { address: self.address(), event, site: self.word.site };
        self.compiled.map.probes.push(probe);
    }

    pub fn mark(&mut self, mark: CallMark) {
        self.compiled.map.calls.push(mark);
    }

    pub fn finish(self) -> Compiled {
        self.compiled
    }
}
