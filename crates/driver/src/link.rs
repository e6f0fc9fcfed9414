//! Which OS classes a program gets, and whether its calls lead anywhere.

use std::collections::HashSet;

use hack_platform::os;
use hack_source::{Diagnostic, FileId, Span};
use hack_vm::{Module, Op, Program};

/// The user's modules in order of name, then the OS classes that they lead to.
///
/// VM code with neither `Main.main` nor `Sys.init`, as in the course's project 7, starts at its
/// first command and so gets no `Sys.init` from us.
pub(crate) fn link(modules: Vec<Module>, has_jack: bool) -> Program {
    let (mut spare, mut linked): (Vec<_>, Vec<_>) =
        modules.into_iter().partition(|module| module.built_in);
    linked.sort_by(|a, b| a.name.cmp(&b.name));
    let users = linked.len();
    let defines =
        |function| linked.iter().flat_map(Module::functions).any(|(name, _)| name == function);
    let mut wanted = HashSet::new();
    if has_jack || defines(os::MAIN) {
        wanted.insert(os::class_of(os::INIT).to_owned());
    } else {
        spare.iter_mut().for_each(|module| remove_function(module, os::INIT));
    }
    let mut searched = 0;
    while searched < linked.len() {
        for (name, _) in linked[searched..].iter().flat_map(Module::calls) {
            if !wanted.contains(os::class_of(name)) {
                wanted.insert(os::class_of(name).to_owned());
            }
        }
        searched = linked.len();
        linked.extend(spare.extract_if(.., |module| wanted.contains(&module.name)));
    }
    linked[users..].sort_by(|a, b| a.name.cmp(&b.name));
    Program { modules: linked }
}

/// What the Jack compiler cannot see: faults of VM files, and calls to missing functions from the
/// files that are `unchecked`. A class may be compiled alone, so `Main.main` is not missed here.
pub(crate) fn check(program: &Program, unchecked: impl Fn(FileId) -> bool) -> Vec<Diagnostic> {
    let main_calls: Vec<Span> = program
        .modules
        .iter()
        .flat_map(Module::calls)
        .filter(|&(name, _)| name == os::MAIN)
        .map(|(_, span)| span)
        .collect();
    let is_news = |warning: &Diagnostic| {
        warning.labels.iter().any(|(span, _)| unchecked(span.file) && !main_calls.contains(span))
    };
    let mut diagnostics = hack_vm::link_errors(program);
    diagnostics.extend(hack_vm::missing_functions(program).into_iter().filter(is_news));
    diagnostics
}

fn remove_function(module: &mut Module, function: &str) {
    let mut inside = false;
    module.commands.retain(|command| {
        if let Op::Function { name, .. } = &command.op {
            inside = name == function;
        }
        !inside
    });
}
