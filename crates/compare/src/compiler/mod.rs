//! Jack against the VM code that a compiler made of it.

mod blame;
mod dialect;
mod pair;
mod report;
mod statements;
mod walker;

use std::collections::HashSet;

use hack_machine::Machine;
use hack_source::{Diagnostic, Sources};
use hack_vm::{Module, Program};

use self::dialect::Choice;
use self::pair::{Numbering, Pair};
use self::report::Reporter;
use self::statements::Statements;
use self::walker::Form;
use crate::{Agreement, End, Options, Outcome};

/// Runs `reference`, and a copy in which `mine` take the places of the classes of their names, which
/// were compiled from Jack. It fails if either cannot be loaded.
pub fn compiler(
    reference: &Program,
    mine: &[Module],
    options: &Options,
    sources: &Sources,
) -> Result<Outcome, Vec<Diagnostic>> {
    let classes: Vec<&str> = mine.iter().map(|module| module.name.as_str()).collect();
    let own =
        |module: &Module| mine.iter().find(|it| it.name == module.name).unwrap_or(module).clone();
    let program = Program { modules: reference.modules.iter().map(own).collect() };
    let compared =
        reference.modules.iter().filter(|module| classes.contains(&module.name.as_str()));
    let comparison = Comparison {
        mine: &Form::new(&program, &classes)?,
        statements: Statements::of(compared),
        classes: &classes,
        options,
        sources,
    };
    comparison.outcome(reference)
}

struct Comparison<'a> {
    mine: &'a Form<'a>,
    classes: &'a [&'a str],
    statements: Statements,
    options: &'a Options,
    sources: &'a Sources,
}

/// An agreement, or the number of events before a mismatch.
type Attempt = Result<Agreement, u64>;

impl Comparison<'_> {
    /// Makes each choice that lets the run get further, until it agrees or no choice helps.
    fn outcome(&self, reference: &Program) -> Result<Outcome, Vec<Diagnostic>> {
        let (mut program, mut choices) = (reference.clone(), Vec::new());
        let mut numbering = Numbering::Books;
        let mut best = self.attempt(&program, numbering)?;
        // A wrong index looks like another numbering at first, so that counts only if all agrees.
        let mut by_the_book = None;
        let agreement = loop {
            let agreed = match best {
                Ok(agreement) => break agreement,
                Err(agreed) => agreed,
            };
            if let Some((choice, rewritten, attempt)) =
                self.better(&program, &choices, numbering, agreed)?
            {
                choices.push(choice);
                (program, best) = (rewritten, attempt);
            } else if let Some((program, agreed)) = by_the_book {
                return self.explain(&program, agreed);
            } else {
                (by_the_book, numbering) = (Some((program.clone(), agreed)), Numbering::Own);
                best = self.attempt(&program, numbering)?;
            }
        };
        let mut liberties: Vec<&str> = choices.into_iter().map(Choice::describe).collect();
        if numbering == Numbering::Own {
            liberties.push("variables are not numbered from 0 in order of declaration");
        }
        let note = |liberty| {
            Diagnostic::note(format!("in this VM code, {liberty}")).with_help(
                "the course's compiler differs there, so the Jack was run in the same way",
            )
        };
        let notes = liberties.into_iter().map(note).collect();
        Ok(Outcome::Agree(Agreement { notes, ..agreement }))
    }

    /// The first further choice with which more than so many events agree.
    fn better(
        &self,
        program: &Program,
        made: &[Choice],
        numbering: Numbering,
        agreed: u64,
    ) -> Result<Option<(Choice, Program, Attempt)>, Vec<Diagnostic>> {
        for choice in Choice::ALL.into_iter().filter(|choice| !made.contains(choice)) {
            let mut rewritten = program.clone();
            for module in &mut rewritten.modules {
                if self.classes.contains(&module.name.as_str()) {
                    module.commands = choice.rewrite(&module.commands, self.sources);
                }
            }
            if rewritten != *program {
                let attempt = self.attempt(&rewritten, numbering)?;
                if attempt.as_ref().err().is_none_or(|&later| later > agreed) {
                    return Ok(Some((choice, rewritten, attempt)));
                }
            }
        }
        Ok(None)
    }

    fn attempt(&self, program: &Program, numbering: Numbering) -> Result<Attempt, Vec<Diagnostic>> {
        let reference = Form::new(program, self.classes)?;
        let mut pair = Pair::new([&reference, self.mine], numbering, self.options, self.sources)?;
        Ok(pair.run().map(|end| self.agreement(&pair, end)).map_err(|mismatch| mismatch.index))
    }

    fn agreement(&self, pair: &Pair<'_>, end: End) -> Agreement {
        let walker = &pair.reference;
        let ran = walker.form.code.entries().filter(|it| walker.has_run[it.0 as usize]);
        let reached: HashSet<_> = ran.filter_map(|it| self.statements.around(it.1.span)).collect();
        let (steps, total) = (walker.vm.cycles(), self.statements.count());
        Agreement { steps, end, reached: reached.len(), total, notes: Vec::new() }
    }

    /// Runs again, to look round the mismatch that comes after `agreed` events.
    fn explain(&self, program: &Program, agreed: u64) -> Result<Outcome, Vec<Diagnostic>> {
        let Comparison { mine, options, sources, ref statements, .. } = *self;
        let reference = Form::new(program, self.classes)?;
        let mut pair = Pair::new([&reference, mine], Numbering::Books, options, sources)?;
        let blame = blame::blame(&mut pair, agreed);
        let reporter = Reporter { pair: &pair, statements, sources };
        let difference = blame.and_then(|blame| reporter.difference(&blame));
        difference.map(Outcome::Differ).ok_or_else(|| {
            vec![Diagnostic::error("the two differ outside the classes that are compared")]
        })
    }
}
