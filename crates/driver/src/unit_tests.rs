//! Which subroutines of a program's test files are tests.

use hack_asm::debug::FunctionVariables;
use hack_source::{Diagnostic, Span};
use hack_vm::{Module, Program};

use crate::{Build, Selection, shown};

/// How the name of a test starts.
const PREFIX: &str = "test";

/// A subroutine of a test file that is named as a test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnitTest {
    /// `BoardTest.testMove` and the like.
    pub name: String,
    pub span: Span,
    /// Why it cannot be run, unless it is a `function void` with no arguments.
    pub flaw: Option<Diagnostic>,
}

impl Build<'_> {
    /// Those of `program`, which was built from `selection`, by class and then from the top.
    pub fn unit_tests(&self, program: &Program, selection: &Selection) -> Vec<UnitTest> {
        let files: Vec<String> = selection.tests().iter().map(|path| shown(path)).collect();
        let mut tests = Vec::new();
        for module in &program.modules {
            for ((name, span), declared) in subroutines(module) {
                let is_test = name.split_once('.').is_some_and(|(_, it)| it.starts_with(PREFIX));
                if is_test && files.iter().any(|file| file == self.sources.name(span.file)) {
                    tests.push(UnitTest { name: name.into(), span, flaw: flaw(declared, span) });
                }
            }
        }
        tests
    }

    /// Adds an error for each of [`Build::unit_tests`] that cannot be run.
    pub fn check_tests(&mut self, program: &Program, selection: &Selection) {
        let flaws = self.unit_tests(program, selection).into_iter().filter_map(|test| test.flaw);
        self.diagnostics.extend(flaws);
    }
}

/// Whether Jack that may not compile declares or calls anything that is named as a test.
pub fn may_hold_test(text: &str) -> bool {
    let is_gap = |it: char| !it.is_ascii_alphanumeric() && it != '_';
    let mut before_brackets = text.rsplit('(').skip(1).map(str::trim_end);
    before_brackets.any(|it| it.rsplit(is_gap).next().is_some_and(|name| name.starts_with(PREFIX)))
}

fn subroutines(module: &Module) -> impl Iterator<Item = ((&str, Span), &FunctionVariables)> {
    module.functions().zip(module.variables.iter().flat_map(|class| &class.functions))
}

fn flaw(declared: &FunctionVariables, span: Span) -> Option<Diagnostic> {
    let FunctionVariables { name, arguments, result, has_object, .. } = declared;
    let why = match arguments.first() {
        Some(first) if first.name == "this" => "it is a method".to_owned(),
        _ if *has_object => "it is a constructor".to_owned(),
        Some(_) => "it takes arguments".to_owned(),
        None if result != "void" => format!("it returns `{result}`"),
        None => return None,
    };
    let error = Diagnostic::error(format!("`{name}` cannot be run as a test: {why}"));
    Some(error.at(span, "").with_help(format!(
        "make it a `function void` with no arguments; a helper's name must not start with `{PREFIX}`"
    )))
}
