//! Which OS classes a program gets, and whether its calls lead anywhere.

use std::collections::{HashMap, HashSet};

use hack_platform::os;
use hack_source::{Diagnostic, FileId, Span};
use hack_vm::{Command, Module, Op, Program, Segment};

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
    skip_needless_set_up(&mut linked);
    Program { modules: linked }
}

/// Our own `Screen` and `Output` make tables at start-up. A program that can never draw or print
/// gets an `init` that does nothing, and so has the same heap at every `-O`.
fn skip_needless_set_up(modules: &mut [Module]) {
    const SET_UPS: [&str; 2] = [os::SCREEN_INIT, os::OUTPUT_INIT];
    let mut bodies: HashMap<&str, &[Command]> = HashMap::new();
    for body in modules.iter().flat_map(Module::bodies) {
        if let Op::Function { name, .. } = &body[0].op {
            bodies.entry(name).or_insert(body);
        }
    }
    // A script may start at any function of the user's.
    let users = modules.iter().filter(|module| !module.built_in).flat_map(Module::calls);
    let mut work: Vec<&str> = users.map(|(name, _)| name).chain([os::INIT]).collect();
    let mut reached = HashSet::new();
    while let Some(name) = work.pop() {
        if !SET_UPS.contains(&name) && reached.insert(name) {
            let commands = bodies.get(name).copied().unwrap_or_default().iter();
            work.extend(commands.filter_map(Command::call).map(|(callee, _)| callee));
        }
    }
    let is_used = |init: &str| reached.iter().any(|name| os::class_of(name) == os::class_of(init));
    // Making the table for drawing may fail, and say so.
    let (draws, prints) = (is_used(os::SCREEN_INIT), is_used(os::OUTPUT_INIT));
    let needless =
        SET_UPS.into_iter().zip([draws, draws || prints]).filter(|&(_, is_used)| !is_used);
    for (init, _) in needless {
        modules
            .iter_mut()
            .filter(|module| module.built_in)
            .for_each(|module| empty_function(module, init));
    }
}

fn empty_function(module: &mut Module, function: &str) {
    let is_start =
        |command: &Command| matches!(&command.op, Op::Function { name, .. } if name == function);
    let Some(start) = module.commands.iter().position(is_start) else { return };
    let length = module.bodies().find(|body| is_start(&body[0])).map_or(1, <[_]>::len);
    let span = module.commands[start].span;
    let nothing = [Op::Push(Segment::Constant, 0), Op::Return].map(|op| Command { op, span });
    module.commands.splice(start + 1..start + length, nothing);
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
