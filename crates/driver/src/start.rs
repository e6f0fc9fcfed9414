//! Whether anything starts a program.

use hack_platform::os;
use hack_source::{Diagnostic, Span};
use hack_vm::{Module, Op, Program, Segment};

use crate::Build;

impl Build<'_> {
    /// Warns if nothing starts `program`, as [`Build::rom`] does, unless it is only a part of one:
    /// some OS classes, or one class that is named `alone` and shows no sign of being the start.
    pub fn check_start(&mut self, program: &Program, alone: bool) {
        let is_os = |module: &Module| os::CLASSES.contains(&module.name.as_str());
        let has_main_class =
            users(program).any(|module| module.name.eq_ignore_ascii_case(os::class_of(os::MAIN)));
        let is_part = alone && !has_main_class && like_start(program).is_none();
        if !is_part && !users(program).all(is_os) {
            self.diagnostics.extend(check(program));
        }
    }
}

pub(crate) fn check(program: &Program) -> Option<Diagnostic> {
    let find =
        |name| program.modules.iter().flat_map(Module::functions).find(|found| found.0 == name);
    let calls_main =
        program.modules.iter().flat_map(Module::calls).any(|(name, _)| name == os::MAIN);
    let warning = |why: &str| Diagnostic::warning(format!("nothing starts the program: {why}"));
    match (find(os::INIT), find(os::MAIN)) {
        (Some(_), Some(_)) if calls_main => None,
        (Some((_, start)), Some(_)) => Some(
            Diagnostic::warning("nothing calls `Main.main`")
                .at(start, "the program starts here, in your own `Sys`"),
        ),
        (None, Some((_, main))) => Some(
            warning("your `Sys` has no `init`")
                .at(main, "this is for `Sys.init` to call")
                .with_help("a class of yours replaces the whole OS class of that name"),
        ),
        (start, None) if calls_main || start.is_none() && !is_exercise(program) => {
            let mut warning = warning("it has no `Main.main` to start at");
            if let Some((name, span)) = like_start(program) {
                warning = warning.at(span, format!("this is `{name}`"));
            }
            Some(warning.with_help(if start.is_some() {
                "add `function void main()` to a class `Main`, or name the folder that has all the classes"
            } else {
                "add `function Main.main 0` or `function Sys.init 0`, or name the folder that has all the files"
            }))
        }
        (_, None) => None,
    }
}

fn users(program: &Program) -> impl Iterator<Item = &Module> {
    program.modules.iter().filter(|module| !module.built_in)
}

/// A function that may have been meant as the start.
fn like_start(program: &Program) -> Option<(&str, Span)> {
    let is_like = |name: &str| {
        let own_name = name.rsplit('.').next().unwrap_or_default();
        own_name.eq_ignore_ascii_case("main") || name.eq_ignore_ascii_case(os::INIT)
    };
    users(program).flat_map(Module::functions).find(|(name, _)| is_like(name))
}

/// Whether this is VM code that is meant to start at its first command, as in the course's projects
/// 7 and 8: bare commands, or one file whose first function has its arguments set by a script.
fn is_exercise(program: &Program) -> bool {
    let mut ops = users(program).flat_map(|module| &module.commands).map(|command| &command.op);
    let is_function = |op: &Op| matches!(op, Op::Function { .. });
    if !ops.next().is_some_and(is_function) {
        return true;
    }
    let mut body = ops.take_while(|op| !is_function(op));
    users(program).count() == 1
        && like_start(program).is_none()
        && body.any(|op| matches!(op, Op::Push(Segment::Argument, _)))
}
