//! VM code against the assembly that a translator made of it.

mod clash;
mod doubts;
mod effects;
mod ledger;
mod lockstep;
mod names;
mod plan;
mod report;
mod route;
mod start_up;
mod trace;

use hack_driver::Rom;
use hack_machine::{Mode, Vm};
use hack_source::{Diagnostic, Sources};
use hack_vm::{Module, Program};

pub use self::clash::label_clash;
use self::doubts::Blame;
use self::effects::{Effects, Overflow, Overflowed};
use self::lockstep::{Lockstep, MOST_JOINED};
use self::names::Names;
use self::plan::Plan;
use self::report::Reporter;
use self::start_up::{StartUp, Started};
use crate::code::Code;
use crate::outcome::cut_short;
use crate::{Agreement, Difference, End, Options, Outcome};

const DEFAULT_LIMIT: u64 = 2_000_000;

/// Runs `reference` on the VM interpreter and `mine`, which was assembled from a file, on the CPU.
/// It fails if `reference` cannot be loaded.
pub fn translator(
    reference: &Program,
    mine: &Rom,
    options: &Options,
    sources: &Sources,
) -> Result<Outcome, Vec<Diagnostic>> {
    let names = Names::new(mine);
    let (program, built_in) = translated_part(reference, &names);
    let vm = load(&program)?;
    let mut plan = Plan::new(Code::new(&program, &vm)?, &vm, mine, names);
    let compare = |plan: &Plan<'_>| {
        Comparison { program: &program, built_in: &built_in, plan, options, sources }.outcome()
    };
    let outcome = compare(&plan)?;
    if matches!(outcome, Outcome::Differ(_)) && plan.named_statics().next().is_some() {
        plan.forget_statics();
        if let agreement @ Outcome::Agree(Agreement { end: End::Finished, .. }) = compare(&plan)? {
            return Ok(agreement);
        }
    }
    Ok(outcome)
}

/// The program without the classes of our OS that the translator was not given, and the names of
/// the rest of them. Those run as they are written, as they do in the translation.
fn translated_part(program: &Program, names: &Names<'_>) -> (Program, Vec<String>) {
    let is_translated = |module: &&Module| {
        !module.built_in || module.functions().any(|(name, _)| names.function(name).is_some())
    };
    let modules = || program.modules.iter().filter(is_translated);
    let as_written = modules().map(|module| Module { built_in: false, ..module.clone() });
    let built_in = modules().filter(|module| module.built_in).map(|module| module.name.clone());
    (Program { modules: as_written.collect() }, built_in.collect())
}

fn load(program: &Program) -> Result<Vm, Vec<Diagnostic>> {
    Vm::new(program, Mode::Run, 0)
}

struct Comparison<'a> {
    program: &'a Program,
    built_in: &'a [String],
    plan: &'a Plan<'a>,
    options: &'a Options,
    sources: &'a Sources,
}

/// A run that has come to a difference.
struct Failed {
    blame: Blame,
    /// How many commands it had accepted.
    count: u64,
    /// The comparisons near the difference that overflow.
    overflows: Vec<Overflowed>,
}

impl Failed {
    fn progress(&self) -> (u64, u64) {
        (self.blame.index, self.count)
    }
}

impl Comparison<'_> {
    fn outcome(&self) -> Result<Outcome, Vec<Diagnostic>> {
        let mut inverted: Vec<Overflowed> = Vec::new();
        let mut failed = match self.attempt(&inverted)? {
            Ok(outcome) => return Ok(outcome),
            Err(failed) => failed,
        };
        // A translator may subtract as the book does, so the run is tried with the other answer.
        while let Some(overflow) = failed.overflows.pop() {
            inverted.push(overflow);
            match self.attempt(&inverted)? {
                Ok(outcome) => return Ok(outcome),
                Err(later) if later.progress() > failed.progress() => failed = later,
                Err(_) => drop(inverted.pop()),
            }
        }
        self.explain(failed.blame, &kinds(&inverted))
    }

    fn start<'a>(
        &'a self,
        inverted: &'a [Overflow],
    ) -> Result<Result<Lockstep<'a>, Box<Difference>>, Vec<Diagnostic>> {
        let Comparison { plan, options, sources, .. } = *self;
        let mut vm = load(self.program)?;
        let started = StartUp { plan, options, sources }.start(&mut vm);
        Ok(started.map(|Started { trace, ram }| {
            Lockstep::new(plan, Effects::new(plan, vm, inverted), trace, &ram)
        }))
    }

    fn attempt(&self, inverted: &[Overflowed]) -> Result<Result<Outcome, Failed>, Vec<Diagnostic>> {
        let kinds = kinds(inverted);
        let mut run = match self.start(&kinds)? {
            Ok(run) => run,
            Err(difference) => return Ok(Ok(Outcome::Differ(*difference))),
        };
        Ok(match run.run(self.options.limit.unwrap_or(DEFAULT_LIMIT)) {
            Ok(end) => {
                let notes = inverted.first().map(overflow_note).into_iter().collect();
                Ok(Outcome::Agree(Agreement { notes, ..self.agreement(&run, end) }))
            }
            Err(blame) => {
                let mut overflows = run.effects.overflows;
                overflows.retain(|it| {
                    it.index + MOST_JOINED as u64 >= blame.index && !kinds.contains(&it.kind)
                });
                overflows.reverse();
                Err(Failed { blame, count: run.count, overflows })
            }
        })
    }

    fn agreement(&self, run: &Lockstep<'_>, end: End) -> Agreement {
        let users =
            self.plan.code.entries().filter(|it| !self.built_in.contains(&it.1.module.name));
        let has_run: Vec<bool> =
            users.map(|(position, _)| run.has_run[position as usize]).collect();
        let (reached, total) = (has_run.iter().filter(|&&it| it).count(), has_run.len());
        Agreement { steps: run.count, end, reached, total, notes: Vec::new() }
    }

    /// Runs again, up to the command to blame.
    fn explain(&self, blame: Blame, inverted: &[Overflow]) -> Result<Outcome, Vec<Diagnostic>> {
        let mut run = match self.start(inverted)? {
            Ok(run) => run,
            Err(difference) => return Ok(Outcome::Differ(*difference)),
        };
        let _ = run.run(blame.index);
        let Some(effect) = run.effects.get(0).cloned() else {
            return Ok(Outcome::Agree(self.agreement(&run, End::Finished)));
        };
        let class = &effect.entry.module.name;
        if self.built_in.contains(class) {
            let function = self.plan.code.functions[effect.entry.function].name.unwrap_or(class);
            let reason =
                format!("the assembly has other code for `{function}` than the built-in OS");
            let help = "if you translated an OS too, put its .vm files in the folder";
            let end = End::Cut(cut_short(&reason, None).with_help(help));
            return Ok(Outcome::Agree(self.agreement(&run, end)));
        }
        let reporter = Reporter { run: &mut run, effect, sources: self.sources };
        Ok(Outcome::Differ(reporter.difference(blame.charge)))
    }
}

fn kinds(comparisons: &[Overflowed]) -> Vec<Overflow> {
    comparisons.iter().map(|comparison| comparison.kind).collect()
}

fn overflow_note(&Overflowed { span, operands: [x, y], .. }: &Overflowed) -> Diagnostic {
    Diagnostic::note("a comparison gives the wrong answer where its subtraction overflows")
        .at(span, format!("here, for {x} and {y}"))
        .with_help("the course's tests allow this, so the VM code was given the same answer")
}
