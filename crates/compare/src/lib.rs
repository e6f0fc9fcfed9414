//! Finds the first place where a tool's output differs from the program that the tool was given.
//!
//! | Function | Reference | Output under test | Compared by |
//! |---|---|---|---|
//! | [`assembler`] | Assembly | A `.hack` text | Each word |
//! | [`translator`] | VM code | Assembly | RAM after each VM command |
//! | [`compiler`] | Jack | VM code | Each assignment, call and return |
//!
//! The spans of both forms are in one [`Sources`](hack_source::Sources).

mod assembler;
mod code;
mod compiler;
mod outcome;
mod translator;

use hack_machine::{Keys, Machine};

pub use assembler::assembler;
pub use compiler::compiler;
pub use outcome::{Agreement, Difference, End, Outcome};
pub use translator::{label_clash, translator};

/// What both forms of a program are given.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Addresses with their first values. That of the keyboard holds a key.
    pub settings: Vec<(u16, u16)>,
    pub keys: Option<Keys>,
    /// How many VM commands of the reference may run. Each comparison has a default of its own.
    pub limit: Option<u64>,
}

impl Options {
    fn prepare(&self, machine: &mut dyn Machine) {
        self.settings.iter().for_each(|&(address, value)| machine.set_word(address, value));
        if let Some(keys) = &self.keys {
            machine.input_mut().play(keys.clone());
        }
    }

    fn setting(&self, address: u16) -> Option<u16> {
        self.settings.iter().rfind(|setting| setting.0 == address).map(|setting| setting.1)
    }
}
