//! The course's `.tst` test scripts, for its hardware simulator and its CPU and VM emulators.
//!
//! [`run`] takes a script to a [`Report`]. The files that a script names come from a [`Folder`],
//! and those that it writes are in the report.

mod built_in;
mod case;
mod chip;
mod chip_loading;
mod comparison;
mod java;
mod junit;
mod memory;
mod note;
mod parser;
mod runner;
mod script;
mod subject;
mod table;
#[cfg(test)]
mod tests;
mod ticktock;
mod variable;
mod vmstep;
mod waiting;
mod waves;
mod words;

use std::collections::BTreeMap;

use hack_driver::Executable;
use hack_hdl::{ChipId, Library};
use hack_source::{Diagnostic, FileId, Sources};

pub use built_in::os_class_tested_by;
pub use case::{Case, Standing};
pub use junit::junit_xml;
pub use note::{Note, Reliance};
pub use waves::{Waves, vcd};

/// The steps after which a script is taken never to end, unless the user says otherwise.
pub const DEFAULT_LIMIT: u64 = 100_000_000;
/// A failure's details are cut off after so many characters.
const LONGEST_DETAILS: usize = 64 << 10;

/// What a script can reach. Names are relative to the script.
pub trait Folder {
    /// Builds a file, or a folder of Jack and VM code. The script's own folder is `.`.
    fn load(&mut self, name: &str) -> Result<Loaded, Unavailable>;

    /// Builds a program for a chip's ROM. It belongs to the script, and is not under test.
    fn load_fixture(&mut self, name: &str) -> Result<Loaded, Unavailable> {
        self.load(name)
    }

    /// Loads a chip's file with its parts. None if there is no such file. The script reads or sets
    /// the parts in `looked_into`, which it can do only while they are built in.
    fn load_chip(
        &mut self,
        name: &str,
        looked_into: &[&str],
        library: &mut Library,
    ) -> Result<Option<ChipId>, Diagnostic>;

    /// A file's bytes, and what messages call it.
    fn read(&mut self, name: &str) -> Result<(String, Vec<u8>), Unavailable>;

    /// Fails if the script may not write this file.
    fn check_output(&mut self, name: &str) -> Result<(), Unavailable>;
}

/// Why a file cannot be had.
#[derive(Clone, Debug)]
pub struct Unavailable {
    /// It is given its place in the script.
    pub error: Box<Diagnostic>,
    /// The build's own messages, ready to print.
    pub details: String,
}

impl From<Diagnostic> for Unavailable {
    fn from(error: Diagnostic) -> Self {
        Self { error: Box::new(error), details: String::new() }
    }
}

/// A program, with the texts that its spans are in.
pub struct Loaded {
    pub code: Executable,
    pub sources: Sources,
    /// On how its files were chosen.
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The script ended, and so many lines matched; none if it has no `compare-to`.
    Passed {
        lines: usize,
    },
    /// The chip under test has no parts yet, or no file and a name that is not built in.
    NotStarted,
    /// The script has come to a loop that only a person can end.
    Interactive,
    Failed(Failure),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// Whether the script ran well and its output differs.
    pub is_mismatch: bool,
    /// At least one.
    pub errors: Vec<Diagnostic>,
    /// What the loaded program has to add, ready to print: its errors, or a backtrace.
    pub details: String,
}

impl Failure {
    pub fn headline(&self) -> &str {
        self.errors.first().map_or("", |error| &error.headline)
    }

    /// All that there is to say, with a final line break.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let errors = self.errors.iter().map(|error| error.render(sources, colour) + "\n");
        errors.chain([case::harmless(&self.details)]).collect()
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Failure { is_mismatch: false, errors: vec![error], details: String::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub verdict: Verdict,
    /// Each `output-file` with its text, up to and including a line that differs.
    pub outputs: Vec<(String, String)>,
    pub notes: Vec<Note>,
    /// That of the last ROM that the script loaded and ran.
    pub setup: Option<Setup>,
    /// Those of the last chip that it loaded, if they were asked for.
    pub waves: Option<Waves>,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The most steps: instructions, VM commands, a chip's share of gates, and turns of a loop that
    /// takes none of those.
    pub limit: u64,
    pub records_waves: bool,
    /// Whether the notes are for a grader.
    pub is_graded: bool,
}

impl Settings {
    pub fn with_limit(limit: u64) -> Self {
        Self { limit, records_waves: false, is_graded: false }
    }
}

/// How a script starts a ROM, for another tool to do the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    /// As the script names it.
    pub program: String,
    /// The RAM words that were set before the first step, by address.
    pub settings: BTreeMap<u16, u16>,
}

impl From<Verdict> for Report {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, outputs: Vec::new(), notes: Vec::new(), setup: None, waves: None }
    }
}

/// The files and folders that the script `file` names as its inputs. One that steps may also load
/// its own folder, or the `.asm` file of its name.
pub fn inputs(sources: &Sources, file: FileId) -> Vec<String> {
    parser::inputs(file, sources.text(file))
}

/// Runs the script `file`. What a message quotes of a comparison file is added to `sources`.
pub fn run(
    sources: &mut Sources,
    file: FileId,
    folder: &mut dyn Folder,
    settings: Settings,
) -> Report {
    // Which emulator a script is for shows only when it loads a program.
    let variables = [ticktock::VARIABLES, vmstep::VARIABLES].concat();
    let text = sources.text(file).to_owned();
    let script = match parser::parse(file, &text, &variables) {
        Ok(script) => script,
        Err(errors) => {
            let failure = Failure { is_mismatch: false, errors, details: String::new() };
            return Verdict::Failed(failure).into();
        }
    };
    let blank: Box<dyn subject::Subject> = match script.is_for_chips {
        true => Box::new(chip::NoChip),
        false => Box::new(ticktock::CpuEmulator::new(&[], Default::default(), Sources::default())),
    };
    runner::run(&script, blank, sources, folder, settings)
}
