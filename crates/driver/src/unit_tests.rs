//! Which subroutines of a program's test files are tests.

use std::collections::HashSet;

use hack_asm::debug::FunctionVariables;
use hack_source::{Diagnostic, Span, words};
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
        let named =
            self.in_test_files(program, selection).filter(|it| own_name(it.0).starts_with(PREFIX));
        named
            .map(|(name, span, it)| UnitTest { name: name.into(), span, flaw: flaw(it, span) })
            .collect()
    }

    /// Warns of each subroutine that nothing calls, and that only a capital keeps from being a test.
    pub fn check_test_names(&mut self, program: &Program, selection: &Selection) {
        let called: HashSet<&str> =
            program.modules.iter().flat_map(Module::calls).map(|it| it.0).collect();
        let doubt = |(name, span, _): (&str, Span, _)| {
            let (start, rest) = own_name(name).split_at_checked(PREFIX.len())?;
            (start != PREFIX && start.eq_ignore_ascii_case(PREFIX) && !called.contains(name)).then(
                || {
                    Diagnostic::warning(format!("`{name}` is not run"))
                        .at(span, format!("a test's name starts with `{PREFIX}`, in small letters"))
                        .suggesting(span, Some(&format!("{PREFIX}{rest}")))
                },
            )
        };
        let doubts: Vec<_> = self.in_test_files(program, selection).filter_map(doubt).collect();
        self.diagnostics.extend(doubts);
    }

    fn in_test_files<'p>(
        &self,
        program: &'p Program,
        selection: &Selection,
    ) -> impl Iterator<Item = (&'p str, Span, &'p FunctionVariables)> {
        let files: HashSet<String> = selection.tests().iter().map(|path| shown(path)).collect();
        let all =
            program.modules.iter().flat_map(subroutines).map(|((name, span), it)| (name, span, it));
        all.filter(move |(_, span, _)| files.contains(self.sources.name(span.file)))
    }

    /// As [`Build::check_test_names`], and adds an error for each test that cannot be run.
    pub fn check_tests(&mut self, program: &Program, selection: &Selection) {
        self.check_test_names(program, selection);
        let flaws = self.unit_tests(program, selection).into_iter().filter_map(|test| test.flaw);
        self.diagnostics.extend(flaws);
    }
}

/// Whether Jack that may not compile declares or calls anything that is named as a test.
pub fn may_hold_test(text: &str) -> bool {
    let mut before_brackets = text.rsplit('(').skip(1).map(str::trim_end);
    before_brackets.any(|it| words(it).next_back().is_some_and(|name| name.starts_with(PREFIX)))
}

fn own_name(function: &str) -> &str {
    function.split_once('.').map_or("", |(_, name)| name)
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
