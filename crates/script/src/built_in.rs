//! Which of our OS classes a test runs, where a student may take it that they are their own.

use std::collections::BTreeSet;

use hack_platform::os;
use hack_source::{Diagnostic, Sources};
use hack_vm::{Module, Program};

use crate::{Note, Reliance};

/// A script whose name starts with an OS class's, as `MathTest` does, is a test of that class.
pub fn os_class_tested_by(script: &str) -> Option<&'static str> {
    os::CLASSES.into_iter().find(|class| {
        script.strip_prefix(class).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    })
}

/// Says that the class under test is ours, or else names those of ours that the user's code calls.
/// A test of one OS class is meant to run on the others, so only a grader is told of that.
pub(crate) fn note(script: &str, program: &Program, is_graded: bool) -> Option<Note> {
    let module = |class: &str| program.modules.iter().find(|module| module.name == class);
    let subject = os_class_tested_by(script).and_then(module);
    let (brief, message, reliance) = match subject {
        Some(subject) if subject.built_in => {
            let class = &subject.name;
            let brief = format!("tested the built-in `{class}`");
            let message = Diagnostic::note(format!("this {brief}, and none of yours"));
            let help = format!("put `{class}.jack` or `{class}.vm` in the folder that is loaded");
            (brief, message.with_help(help), Reliance::MissingFile)
        }
        Some(_) if !is_graded => return None,
        _ => {
            let is_built_in = |class: &&str| module(class).is_some_and(|it| it.built_in);
            // The `Main` of such a test is the teacher's.
            let called = called_classes(program, subject.map(|_| os::class_of(os::MAIN)));
            let used = os::CLASSES.into_iter().filter(|it| called.contains(it)).filter(is_built_in);
            let used: Vec<String> = used.map(|class| format!("`{class}`")).collect();
            let brief = format!("with the built-in {}", used.join(", "));
            let message = Diagnostic::note(format!("the program ran {brief}"));
            (!used.is_empty()).then_some((brief, message, Reliance::OurOs))?
        }
    };
    Some(Note::new(brief, &message, &Sources::default()).of(reliance))
}

fn called_classes<'a>(program: &'a Program, left_out: Option<&str>) -> BTreeSet<&'a str> {
    let callers = program.modules.iter().filter(|it| !it.built_in && Some(&*it.name) != left_out);
    callers.flat_map(Module::calls).map(|(name, _)| os::class_of(name)).collect()
}
