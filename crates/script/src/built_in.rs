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

/// Of a script that tests no OS class, the note names the built-in ones that the user's code calls.
pub(crate) fn note(script: &str, program: &Program) -> Option<Note> {
    let module = |class: &str| program.modules.iter().find(|module| module.name == class);
    let subject = os_class_tested_by(script).and_then(module);
    let reliance = if subject.is_some() { Reliance::MissingFile } else { Reliance::OurOs };
    let (brief, message) = match subject {
        Some(subject) if !subject.built_in => return None,
        Some(subject) => {
            let class = &subject.name;
            let brief = format!("tested the built-in `{class}`");
            let message = Diagnostic::note(format!("this {brief}, and none of yours"));
            let help = format!("put `{class}.jack` or `{class}.vm` in the folder that is loaded");
            (brief, message.with_help(help))
        }
        None => {
            let is_built_in = |class: &&str| module(class).is_some_and(|it| it.built_in);
            let called = called_classes(program);
            let used = os::CLASSES.into_iter().filter(|it| called.contains(it)).filter(is_built_in);
            let used: Vec<String> = used.map(|class| format!("`{class}`")).collect();
            let brief = format!("with the built-in {}", used.join(", "));
            let message = Diagnostic::note(format!("the program ran {brief}"));
            (!used.is_empty()).then_some((brief, message))?
        }
    };
    Some(Note::new(brief, &message, &Sources::default()).of(reliance))
}

fn called_classes(program: &Program) -> BTreeSet<&str> {
    let callers = program.modules.iter().filter(|module| !module.built_in);
    callers.flat_map(Module::calls).map(|(name, _)| os::class_of(name)).collect()
}
