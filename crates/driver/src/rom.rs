//! From VM code to machine code.

use std::cmp::Reverse;
use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use hack_asm::debug::DebugMap;
use hack_asm::{Compiled, Listing};
use hack_opt::{Declined, Goal, Optimised};
use hack_platform::ROM_WORDS;
use hack_source::Diagnostic;
use hack_vm::{NamedStatic, Program, StaticAddresses};

use crate::definitions::definitions;
use crate::{Build, Failed, Sizes, start};

/// How many functions a program that is too large is told of.
const LARGEST_FUNCTIONS: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    /// The book's mapping: `-O0`.
    Standard,
    /// The fastest that fits: `-O2`.
    #[default]
    Speed,
    /// The smallest: `-Os`.
    Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub level: Level,
    /// The rate that `Sys.wait` is built for.
    pub clock_hz: u64,
    /// The words that `-O2` may fill.
    pub room: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { level: Level::default(), clock_hz: 25_000_000, room: ROM_WORDS }
    }
}

/// A program that fits the ROM.
#[derive(Clone, Debug)]
pub struct Rom {
    pub words: Vec<u16>,
    pub listing: Listing,
    pub map: Arc<DebugMap>,
    /// Those of [`Build::name_statics`], each with its address unless no code uses it.
    pub named: Vec<(NamedStatic, Option<u16>)>,
}

impl Rom {
    pub fn new(words: Vec<u16>, Compiled { listing, map }: Compiled) -> Self {
        Self { words, listing, map: Arc::new(map), named: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RomError {
    /// The program is sound but does not fit, as this error says. The VM interpreter can run it.
    TooLarge(Diagnostic),
    Failed,
}

impl From<Failed> for RomError {
    fn from(_: Failed) -> Self {
        Self::Failed
    }
}

impl Build<'_> {
    pub fn rom(&mut self, program: &Program, options: &Options) -> Result<Rom, RomError> {
        self.diagnostics.extend(start::check(program));
        let (mut compiled, addresses) = self.compile(program, options, None)?;
        compiled.map.definitions = definitions(program, &compiled.map);
        compiled.map.classes = program.classes();
        let size = compiled.listing.word_count();
        if size > ROM_WORDS {
            return Err(RomError::TooLarge(too_large(size, &compiled.map, options.level)));
        }
        let words =
            compiled.listing.words().map_err(|error| Some(Diagnostic::error(error.to_string())));
        let named = self.named.iter().cloned().zip(addresses).collect();
        Ok(Rom { named, ..Rom::new(self.keep(words)?, compiled) })
    }

    /// The optimiser's form of the program, as text.
    pub fn ir(&mut self, program: &Program, options: &Options) -> Result<String, Failed> {
        let text = self.optimise(program, options, None)?.map(|optimised| optimised.ir_text());
        self.keep(text.ok_or(Some(Diagnostic::error("the standard mapping has no IR"))))
    }

    pub(crate) fn compile(
        &mut self,
        program: &Program,
        options: &Options,
        cancel: Option<&AtomicBool>,
    ) -> Result<(Compiled, StaticAddresses), Failed> {
        match self.optimise(program, options, cancel)? {
            Some(optimised) => Ok((optimised.compiled, optimised.named)),
            None => self.keep(hack_vm::translate_naming(program, options.clock_hz, &self.named)),
        }
    }

    /// `None` if the program is to have the standard mapping.
    fn optimise(
        &mut self,
        program: &Program,
        options: &Options,
        cancel: Option<&AtomicBool>,
    ) -> Result<Option<Optimised>, Failed> {
        let goal = match options.level {
            Level::Standard => return Ok(None),
            Level::Speed => Goal::Speed(options.room),
            Level::Size => Goal::Size,
        };
        let result = hack_opt::compile(
            program,
            &hack_opt::Options {
                clock_hz: options.clock_hz,
                goal,
                counts: self.counts.as_ref(),
                is_tight: self.counts_file.is_some(),
                named: &self.named,
                cancel,
            },
        );
        self.diagnostics.extend(match &result {
            Ok(optimised) => optimised.note(),
            Err(Declined::Cancelled) => return Err(Failed),
            Err(declined) => declined.note(),
        });
        Ok(result.ok())
    }
}

fn too_large(size: usize, map: &DebugMap, level: Level) -> Diagnostic {
    let mut sizes: Vec<(String, usize)> = Sizes::of(map).functions.into_iter().collect();
    sizes.sort_by_key(|&(_, words)| Reverse(words));
    let mut largest = String::from("the largest functions, in words:");
    for (name, words) in sizes.iter().take(LARGEST_FUNCTIONS) {
        let _ = write!(largest, "\n{words:7}  {name}");
    }
    let error = Diagnostic::error(format!(
        "the program does not fit the ROM: it takes {size} words, {} more than {ROM_WORDS}",
        size - ROM_WORDS
    ));
    match level {
        Level::Standard => {
            error.with_help(largest).with_help("without `-O0` it would be far smaller")
        }
        Level::Speed | Level::Size => error.with_help(largest),
    }
}
