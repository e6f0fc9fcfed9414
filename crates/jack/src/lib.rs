//! The Jack compiler's front end: from Jack to VM code, with diagnostics.

mod ast;
mod classes;
mod codegen;
mod conditions;
mod flow;
mod grammar;
mod lints;
mod literal;
mod nesting;
mod parse;
mod report;
mod scope;
mod syntax_errors;
mod truth;
mod xml;

use std::path::Path;

use hack_source::{Diagnostic, FileId, Sources};
use hack_vm::Module;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::ast::Class;
use crate::classes::Classes;
use crate::grammar::Text;
use crate::nesting::Outline;
use crate::parse::Parsed;
use crate::report::{Lint, Report};

pub use nesting::MAX_NESTING;
pub use xml::{syntax_xml, tokens_xml};

/// Who wrote a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A call that does not fit the class is an error, as it is for the Java compiler.
    User,
    /// Made by the build. It gets no warnings, and a call that does not fit it is a warning.
    Generated,
    /// Like `Generated`, and its module is [`Module::built_in`].
    Os,
}

/// One `.jack` file. Its name in [`Sources`], without folders and extension, is its class's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input {
    pub file: FileId,
    pub origin: Origin,
}

/// Compiles all of a program's Jack, with the OS classes that it does not replace. `others` is
/// the program's VM code, whose functions may be called.
///
/// Gives a module for each input, in order, or none if any diagnostic is an error.
pub fn compile(
    sources: &Sources,
    inputs: &[Input],
    others: &[Module],
) -> (Vec<Module>, Vec<Diagnostic>) {
    let units: Vec<Unit<'_>> = inputs.par_iter().map(|&input| Unit::new(sources, input)).collect();
    let depth = units
        .iter()
        .filter_map(|unit| unit.outline.as_ref().ok())
        .map(|outline| outline.depth)
        .max();
    nesting::with_stack_for(depth.unwrap_or(0), || compile_units(sources, &units, others))
        .unwrap_or_else(|error| (Vec::new(), vec![error]))
}

fn compile_units(
    sources: &Sources,
    units: &[Unit<'_>],
    others: &[Module],
) -> (Vec<Module>, Vec<Diagnostic>) {
    let parsed: Vec<Parsed<'_>> = units.par_iter().map(Unit::parse).collect();
    let mut classes = Classes::default();
    let mut first_files = FxHashMap::default();
    for (unit, parsed) in units.iter().zip(&parsed) {
        first_files.entry(unit.name).or_insert(unit.text.file);
        match &parsed.class {
            Some(class) if class.name.text == unit.name => classes.add_jack(class, unit.origin),
            _ => classes.add_unreadable(unit.name),
        }
    }
    for class in parsed.iter().filter_map(|parsed| parsed.class.as_ref()) {
        classes.add_unreadable(class.name.text);
    }
    for module in others {
        classes.add_vm(module);
    }
    let generate = |(unit, parsed): (&Unit<'_>, &Parsed<'_>)| {
        let mut report = Report::default();
        for error in &parsed.errors {
            report.error(|| error.clone());
        }
        let commands = parsed.class.as_ref().map(|class| {
            unit.check_file(class, first_files[unit.name], sources, &mut report);
            codegen::class(class, unit.text.text, &classes, &mut report)
        });
        if unit.origin != Origin::User {
            report.drop_warnings();
        }
        let built_in = unit.origin == Origin::Os;
        (
            Module {
                name: unit.name.to_owned(),
                commands: commands.unwrap_or_default(),
                built_in,
                variables: None,
            },
            report,
        )
    };
    let (mut modules, mut reports): (Vec<Module>, Vec<Report>) =
        units.par_iter().zip(&parsed).map(generate).unzip();
    if reports.iter().any(Report::has_errors) {
        modules.clear();
    } else {
        let mut users: Vec<_> = (units.iter().zip(&parsed).zip(&mut reports))
            .filter(|((unit, _), _)| unit.origin == Origin::User)
            .filter_map(|((_, parsed), report)| Some((parsed.class.as_ref()?, report)))
            .collect();
        conditions::check(&mut users, &classes);
    }
    (modules, report::merge(sources, reports))
}

struct Unit<'a> {
    text: Text<'a>,
    name: &'a str,
    origin: Origin,
    outline: Result<Outline, Diagnostic>,
}

impl<'a> Unit<'a> {
    fn new(sources: &'a Sources, Input { file, origin }: Input) -> Self {
        let text = Text { file, text: sources.text(file) };
        let name = Path::new(sources.name(file)).file_stem().and_then(|stem| stem.to_str());
        Self { text, name: name.unwrap_or_default(), origin, outline: nesting::outline(text) }
    }

    fn parse(&self) -> Parsed<'a> {
        match &self.outline {
            Ok(outline) => parse::parse(self.text, *outline),
            Err(error) => Parsed { class: None, errors: vec![error.clone()] },
        }
    }

    /// `first_file` is the first input that has this one's name.
    fn check_file(
        &self,
        class: &Class<'_>,
        first_file: FileId,
        sources: &Sources,
        report: &mut Report,
    ) {
        let (name, span) = (class.name.text, class.name.span);
        if name != self.name {
            report.error(|| {
                Diagnostic::error(format!("the class `{name}` is in a file of another name"))
                    .at(span, format!("expected `{}`", self.name))
                    .with_help(format!("rename the class, or the file to `{name}.jack`"))
            });
        } else if first_file != self.text.file {
            report.error(|| {
                Diagnostic::error(format!("the class `{name}` is declared twice"))
                    .at(span, format!("it is also in `{}`", sources.name(first_file)))
            });
        }
        if let Ok(Outline { open_comment: Some(span), .. }) = self.outline {
            report.warn(Lint::Unclosed, || {
                Diagnostic::warning("this comment is never closed").at(span, "no `*/` follows")
            });
        }
    }
}
