//! The Jack compiler's front end: from Jack to VM code, with diagnostics.
//!
//! `syntax` reads each file, and `resolve` says what its names mean to `check`, `codegen`,
//! `variables` and `view`.

mod check;
mod codegen;
mod report;
mod resolve;
mod syntax;
mod variables;
pub mod view;
mod xml;

use std::path::Path;
use std::sync::Arc;

use hack_source::{Diagnostic, FileId, Fix, Sources};
use hack_vm::Module;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::report::{Lint, Report};
use crate::resolve::{Classes, Names};
use crate::syntax::ast::Class;
use crate::syntax::nesting::{self, Outline};
use crate::syntax::{Parsed, Text};

pub use syntax::ast::{PRIMITIVES, STATEMENTS};
pub use syntax::nesting::MAX_NESTING;
pub use syntax::{Node, Rule, Tree, Trees};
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
    compile_with(sources, inputs, others, &Trees::default())
}

/// As [`compile`], but parses only the files that `trees` does not have.
pub fn compile_with(
    sources: &Sources,
    inputs: &[Input],
    others: &[Module],
    trees: &Trees,
) -> (Vec<Module>, Vec<Diagnostic>) {
    let units: Vec<Unit<'_>> = inputs.par_iter().map(|&input| Unit::new(sources, input)).collect();
    let depth = units
        .iter()
        .filter_map(|unit| unit.outline.as_ref().ok())
        .map(|outline| outline.depth)
        .max();
    nesting::with_stack_for(depth.unwrap_or(0), || compile_units(sources, &units, others, trees))
        .unwrap_or_else(|error| (Vec::new(), vec![error]))
}

fn compile_units(
    sources: &Sources,
    units: &[Unit<'_>],
    others: &[Module],
    trees: &Trees,
) -> (Vec<Module>, Vec<Diagnostic>) {
    let parsed: Vec<Parsed<'_>> = units.par_iter().map(|unit| unit.parse(sources, trees)).collect();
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
    let check = |(unit, parsed): (&Unit<'_>, &Parsed<'_>), names: &Option<Names<'_>>| {
        let mut report = Report::default();
        for error in &parsed.errors {
            report.error(|| error.clone());
        }
        if let Some(names) = names {
            unit.check_file(names.class, first_files[unit.name], sources, &mut report);
            check::class(names, unit.text.text, &mut report);
        }
        if unit.origin != Origin::User {
            report.drop_warnings();
        }
        report
    };
    let names: Vec<Option<Names<'_>>> =
        parsed.par_iter().map(|parsed| Some(Names::of(parsed.class.as_ref()?, &classes))).collect();
    let mut reports: Vec<Report> =
        units.par_iter().zip(&parsed).zip(&names).map(|(file, names)| check(file, names)).collect();
    if reports.iter().any(Report::has_errors) {
        return (Vec::new(), report::merge(sources, reports));
    }
    // With no errors, every file has its class.
    let names: Vec<&Names<'_>> = names.iter().flatten().collect();
    let mut users: Vec<_> = (units.iter().zip(names.iter().copied().zip(&mut reports)))
        .filter_map(|(unit, class)| (unit.origin == Origin::User).then_some(class))
        .collect();
    let module = |(unit, names): (&Unit<'_>, &&Names<'_>)| {
        let (commands, starts) = codegen::class(names);
        Module {
            name: unit.name.to_owned(),
            commands,
            built_in: unit.origin == Origin::Os,
            variables: Some(Arc::new(variables::of(names, starts))),
        }
    };
    let (modules, ()) = rayon::join(
        || units.par_iter().zip(&names).map(module).collect(),
        || check::conditions::check(&mut users),
    );
    (modules, report::merge(sources, reports))
}

/// The class that a file must hold.
fn class_name(sources: &Sources, file: FileId) -> &str {
    Path::new(sources.name(file)).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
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
        Self { text, name: class_name(sources, file), origin, outline: nesting::outline(text) }
    }

    fn parse(&self, sources: &'a Sources, trees: &Trees) -> Parsed<'a> {
        let known = trees.get(sources, self.text.file).filter(|tree| tree.class().is_some());
        let tree = || known.map_or_else(|| Tree::of_class(self.text), Ok);
        let read = |outline| Ok(Parsed::of(&tree()?, outline));
        (self.outline.clone().and_then(read))
            .unwrap_or_else(|error| Parsed { class: None, errors: vec![error] })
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
                    .with_fix(view::is_name(self.name).then(|| Fix::write(span, self.name)))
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
