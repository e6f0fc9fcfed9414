//! Writes a listing and its debug map side by side.

use std::sync::Arc;

use hack_asm::debug::{CallMark, Event, Flow, NamedCell, Probe, Site, SiteId, Unwind, When, Word};
use hack_asm::{Comp, Compiled, Compute, Dest, Jump, Line};
use rustc_hash::FxHashMap;

use crate::back::runtime::RETURN_ADDRESS;
use crate::ir::FunctionId;

#[derive(Default)]
pub struct Writer {
    pub compiled: Compiled,
    /// What the next words are noted as.
    pub site: SiteId,
    pub unwind: Unwind,
    /// Calls in the source that are counted at the next word.
    pub marks: Vec<FunctionId>,
    /// Whether the next words may be made slower, and the same for each so far.
    pub is_cold: bool,
    pub may_slow: Vec<bool>,
    site_ids: FxHashMap<Site, SiteId>,
    labels: u32,
}

impl Writer {
    /// It wraps only in a program that no ROM could hold.
    fn here(&self) -> u16 {
        self.compiled.map.words.len() as u16
    }

    pub fn intern(&mut self, site: Site) -> SiteId {
        *self.site_ids.entry(site).or_insert_with(|| {
            self.compiled.map.sites.push(site);
            SiteId(self.compiled.map.sites.len() as u32 - 1)
        })
    }

    pub fn new_label(&mut self, purpose: &str) -> String {
        self.labels += 1;
        format!("${purpose}{}", self.labels)
    }

    pub fn line(&mut self, line: Line) {
        if line.is_instruction() {
            let word = Word { site: self.site, flow: Flow::Plain, unwind: self.unwind };
            self.compiled.map.words.push(word);
            self.may_slow.push(self.is_cold);
            let marks = std::mem::take(&mut self.marks);
            self.mark_last(&marks, When::Executed);
        }
        self.compiled.listing.lines.push(line);
    }

    pub fn mark_last(&mut self, functions: &[FunctionId], when: When) {
        let address = self.here().wrapping_sub(1);
        self.compiled.map.calls.extend(functions.iter().map(|&function| CallMark {
            address,
            when,
            function,
        }));
    }

    pub fn probe(&mut self, event: Event) {
        let address = self.here();
        self.compiled.map.probes.push(Probe { address, event, site: self.site });
    }

    /// Loads the address of a word that has a name in the source.
    pub fn cell(&mut self, address: u16, name: Option<Arc<str>>) {
        let site = self.site;
        self.compiled.map.cells.extend(name.map(|name| NamedCell { site, address, name }));
        self.line(Line::Number(address));
    }

    pub fn heading(&mut self, title: &str) {
        self.line(Line::Comment(String::new()));
        self.line(Line::Comment(title.into()));
    }

    pub fn compute(&mut self, dest: Dest, comp: Comp) {
        self.line(Line::Compute(Compute::assign(dest, comp)));
    }

    pub fn jump_by(&mut self, label: String, branch: Compute) {
        self.line(Line::Symbol(label));
        self.line(Line::Compute(branch));
    }

    pub fn jump(&mut self, label: String) {
        self.jump_by(label, Compute::branch(Comp::Zero, Jump::Always));
    }

    fn set_last_flow(&mut self, flow: Flow) {
        self.compiled.map.words.last_mut().into_iter().for_each(|word| word.flow = flow);
    }

    pub fn call(&mut self, label: String) {
        let back = self.new_label("back");
        self.line(Line::Symbol(back.clone()));
        self.compute(Dest::D, Comp::A);
        self.jump(label);
        self.set_last_flow(Flow::Call);
        self.line(Line::Label(back));
    }

    /// Ends the run as the emulator knows it: with a loop that changes nothing.
    pub fn halt(&mut self) {
        let label = self.new_label("halt");
        self.line(Line::Label(label.clone()));
        self.jump(label);
    }

    /// Writes code in the notation of the runtime, with `scope` before its local names.
    pub fn text(&mut self, scope: &str, text: &str) {
        let name =
            |name: &str| if name.starts_with('.') { format!("{scope}{name}") } else { name.into() };
        for word in text.split_whitespace() {
            if let Some(operand) = word.strip_prefix('@') {
                self.line(
                    operand.parse().map_or_else(|_| Line::Symbol(name(operand)), Line::Number),
                );
            } else if let Some(label) = word.strip_prefix('(') {
                self.line(Line::Label(name(label.trim_end_matches(')'))));
            } else if let Some(compute) = Compute::from_text(word) {
                self.line(Line::Compute(compute));
            } else {
                let (meaning, flow) = match word {
                    "CALL" => ("D=-1;JMP".into(), Flow::Call),
                    "BACK" => ("0;JMP".into(), Flow::Return),
                    "RET" => (format!("@R{RETURN_ADDRESS} A=M 0;JMP"), Flow::Return),
                    _ => unreachable!("`{word}` is in the compiler's own text"),
                };
                self.text(scope, &meaning);
                self.set_last_flow(flow);
            }
        }
    }
}
