//! Makes a program start a test, where it would start `Main.main`.

use std::collections::{HashMap, HashSet};

use hack_platform::os;
use hack_vm::{Command, Module, Op, Program, Segment};

/// What our own `Sys.init` calls first.
const SET_UPS: [&str; 5] =
    ["Memory.init", "Math.init", os::SCREEN_INIT, os::OUTPUT_INIT, "Keyboard.init"];
/// A name that no source can have.
const UNUSED_INIT: &str = "Sys.init (unused)";

pub(crate) struct Start {
    program: Program,
    /// The functions of the set-up that call `Main.main`.
    callers: HashSet<String>,
}

impl Start {
    pub fn new(mut program: Program) -> Self {
        let mut callers = callers_of_main(&program);
        if callers.is_empty() {
            replace_init(&mut program);
            callers.insert(os::INIT.to_owned());
        }
        Self { program, callers }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Other calls of `Main.main` stay, so that a test may run the whole program.
    pub fn at(&self, test: &str) -> Program {
        let (mut program, mut is_caller) = (self.program.clone(), false);
        for command in program.modules.iter_mut().flat_map(|module| &mut module.commands) {
            match &mut command.op {
                Op::Function { name, .. } => is_caller = self.callers.contains(name),
                Op::Call { name, .. } if is_caller && name == os::MAIN => *name = test.to_owned(),
                _ => {}
            }
        }
        program
    }
}

/// Of the functions that `Sys.init` leads to, other than by way of `Main.main`.
fn callers_of_main(program: &Program) -> HashSet<String> {
    let mut bodies = HashMap::new();
    for body in program.modules.iter().flat_map(Module::bodies) {
        if let Op::Function { name, .. } = &body[0].op {
            bodies.insert(name.as_str(), body);
        }
    }
    let (mut work, mut callers) = (vec![os::INIT], HashSet::new());
    while let Some(function) = work.pop() {
        let body = bodies.remove(function).unwrap_or_default();
        for (callee, _) in body.iter().filter_map(Command::call) {
            match callee {
                os::MAIN => _ = callers.insert(function.to_owned()),
                _ => work.push(callee),
            }
        }
    }
    callers
}

/// A `Sys` of the user's that never calls `Main.main` does not show where its set-up ends, so it
/// gets the course's.
fn replace_init(program: &mut Program) {
    let functions = || program.modules.iter().flat_map(Module::functions);
    let in_sys = functions().find(|(name, _)| os::class_of(name) == os::class_of(os::INIT));
    let span = in_sys.or_else(|| functions().next()).map(|(_, span)| span).unwrap_or_default();
    let set_ups = SET_UPS.into_iter().filter(|&it| functions().any(|(name, _)| name == it));
    let call =
        |name: &str| [Op::Call { name: name.into(), arguments: 0 }, Op::Pop(Segment::Temp, 0)];
    let mut ops = vec![Op::Function { name: os::INIT.into(), locals: 0 }];
    ops.extend(set_ups.chain([os::MAIN]).flat_map(call));
    ops.extend([Op::Push(Segment::Constant, 0), Op::Return]);
    for command in program.modules.iter_mut().flat_map(|module| &mut module.commands) {
        if let Op::Function { name, .. } = &mut command.op
            && name == os::INIT
        {
            *name = UNUSED_INIT.into();
        }
    }
    let commands = ops.into_iter().map(|op| Command { op, span }).collect();
    let name = "(start-up)".into();
    program.modules.push(Module { name, commands, built_in: true, variables: None });
}
