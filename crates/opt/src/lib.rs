//! The whole-program optimiser and code generator: VM code in, assembly and a debug map out.
//!
//! `front` builds the IR, `pipeline` runs the `passes` over it, and `back` writes the assembly.
//! A `plan` says what a ROM word is worth, and `fit` looks for the best one that fits.

mod analysis;
mod back;
mod counts;
mod fit;
mod front;
mod ir;
mod passes;
mod pipeline;
mod plan;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicBool, Ordering};

use hack_asm::Compiled;
use hack_platform::ROM_WORDS;
use hack_source::{Diagnostic, Span};
use hack_vm::{NamedStatic, Program, StaticAddresses};

pub use counts::Counts;
use plan::Plan;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The fastest program that fits this many words.
    Speed(usize),
    Size,
}

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The rate that `Sys.wait` is built for.
    pub clock_hz: u64,
    pub goal: Goal,
    pub counts: Option<&'a Counts>,
    /// Whether the program is known to need its counts, which spares a build without them.
    pub is_tight: bool,
    pub named: &'a [NamedStatic],
    /// Once another thread sets this, the build ends before its next stage.
    pub cancel: Option<&'a AtomicBool>,
}

impl Options<'_> {
    fn go_on(&self) -> Result<(), Declined> {
        let is_cancelled = self.cancel.is_some_and(|it| it.load(Ordering::Relaxed));
        if is_cancelled { Err(Declined::Cancelled) } else { Ok(()) }
    }
}

pub struct Optimised {
    /// Too large for the ROM only if the smallest build is.
    pub compiled: Compiled,
    /// Of [`Options::named`].
    pub named: StaticAddresses,
    /// Whether speed had to be given up for the program to fit.
    traded: bool,
    unit: ir::Unit,
}

impl Optimised {
    fn words(&self) -> usize {
        self.compiled.listing.word_count()
    }

    /// What the user should know of this build.
    pub fn note(&self) -> Option<Diagnostic> {
        let words = self.words();
        (self.traded && words <= ROM_WORDS).then(|| {
            Diagnostic::note(format!(
                "to fit the ROM, speed was traded for size, where that costs least: {words} of {ROM_WORDS} words"
            ))
        })
    }

    /// The IR that the code was generated from.
    pub fn ir_text(&self) -> String {
        self.unit.to_string()
    }
}

/// Why a program is not optimised. If it is still wanted, it needs the standard mapping.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Declined {
    Cancelled,
    NoMain,
    /// The code depends on the book's stack frames.
    Stack {
        function: String,
        span: Option<Span>,
    },
    LowAddress {
        address: u16,
        span: Option<Span>,
    },
    /// Statics and frames need this many words, which do not fit below the heap.
    Variables(usize),
    /// This function has more values in use at once than a frame, or the ROM, has room for.
    Crowded(String),
}

impl Declined {
    /// Code with no `Main.main` is a course exercise, which expects the standard mapping anyway.
    pub fn note(&self) -> Option<Diagnostic> {
        let (reason, span) = match self {
            Declined::Cancelled | Declined::NoMain => return None,
            Declined::Stack { function, span } => {
                (format!("the stack of `{function}` cannot be followed"), *span)
            }
            Declined::LowAddress { address, span } => {
                (format!("it uses address {address}, below the heap"), *span)
            }
            Declined::Variables(words) => {
                (format!("its variables need {words} words, more than fit below the heap"), None)
            }
            Declined::Crowded(function) => {
                (format!("`{function}` has too many values in use at once"), None)
            }
        };
        let note = Diagnostic::note(format!("the program is not optimised, because {reason}"));
        Some(span.into_iter().fold(note, |note, span| note.at(span, "here")))
    }
}

pub fn compile(program: &Program, options: &Options<'_>) -> Result<Optimised, Declined> {
    let names = front::Names::of(program.classes());
    let mut source = front::read(program, &names, options.named)?;
    let counts = options.counts.filter(|_| options.goal != Goal::Size);
    if let Some(counts) = counts.filter(|_| options.is_tight) {
        front::measure(&mut source, counts);
        return build(&source, &names, options);
    }
    let guessed = build(&source, &names, options)?;
    // While there is room, all that may be hot is made fast, and a profile has nothing to add.
    let Some(counts) = counts.filter(|_| guessed.traded) else { return Ok(guessed) };
    front::measure(&mut source, counts);
    let counted = build(&source, &names, options).ok();
    options.go_on()?;
    Ok(counted.filter(|it| it.words() <= ROM_WORDS).unwrap_or(guessed))
}

fn build(
    source: &front::Source,
    names: &front::Names,
    options: &Options<'_>,
) -> Result<Optimised, Declined> {
    let attempt = |plan: &Plan| {
        let (mut unit, table) = front::translate(source, plan)?;
        let mut names = names.clone();
        pipeline::optimise(&mut unit, &table, &mut names, plan, || options.go_on())?;
        let (compiled, statics) = back::generate(&unit, &table, &names, plan, options.clock_hz)?;
        let named = source.named.iter().map(|id| id.map(|id| statics[id.index()])).collect();
        let traded = options.goal != Goal::Size && plan.is_tight();
        Ok(Optimised { compiled, named, traded, unit })
    };
    match options.goal {
        Goal::Speed(room) => {
            fit::fastest(room, source.steps() > room / 5, options.is_tight, attempt)
        }
        Goal::Size => attempt(&Plan::smallest()),
    }
}
