//! VM code under test, stepped and judged as by the course's VM emulator. Our OS stands for its
//! built-in one, in which a call is one step.

use std::collections::HashSet;

use hack_asm::debug::is_made_up;
use hack_machine::{Fault, Machine, Mode, Stop, Vm, backtrace};
use hack_platform::os::{self, Hook};
use hack_platform::{KEYBOARD, TEMP};
use hack_source::{Diagnostic, Sources, Span};
use hack_vm::{Module, Program};

use crate::java::{Objection, Objections};
use crate::memory::{address, wild};
use crate::script::Step;
use crate::subject::{Subject, Trouble};
use crate::variable::{Indexes, Reference, Value, Variable};
use crate::{Failure, Note};

/// It has the CPU emulator's `RAM` too.
pub(crate) const VARIABLES: &[Variable<'_>] = &[
    Variable::word("sp", Indexes::None),
    Variable::word("local", Indexes::Optional(KEYBOARD)),
    Variable::word("argument", Indexes::Optional(KEYBOARD)),
    Variable::word("this", Indexes::Optional(KEYBOARD)),
    Variable::word("that", Indexes::Optional(KEYBOARD)),
    Variable::word("temp", Indexes::Needed(TEMP.end - TEMP.start - 1)),
    Variable { name: "currentFunction", indexes: Indexes::None, is_text: true, least: None },
    Variable { name: "line", indexes: Indexes::None, is_text: true, least: Some(0) },
];

/// A long backtrace keeps this many calls at each end.
const CALLS_AT_EACH_END: usize = 5;

pub(crate) struct VmEmulator {
    vm: Vm,
    sources: Sources,
    /// The place in its function of the command that ran last.
    line: u32,
    /// Whether our `Sys.halt` has been called, after which steps change nothing.
    halted: bool,
    /// Whether the command that ran last was a `return`.
    has_returned: bool,
    /// The `function` commands whose class is not that of a file.
    misnamed: HashSet<Span>,
    remarks: String,
    objections: Objections,
}

impl VmEmulator {
    pub fn new(program: &Program, sources: Sources) -> Result<Self, Failure> {
        // At a clock of zero, `Sys.wait` takes no time.
        let mut vm = Vm::new(program, Mode::Script, 0).map_err(|errors| Failure {
            details: errors.iter().map(|error| error.render(&sources, false) + "\n").collect(),
            ..Diagnostic::error("the program has errors").into()
        })?;
        (vm.stop_at.hooks, vm.stop_at.wild_address) = (true, true);
        Ok(Self {
            vm,
            sources,
            line: 0,
            halted: false,
            has_returned: false,
            misnamed: misnamed_functions(program),
            remarks: String::new(),
            objections: Objections::default(),
        })
    }

    /// Runs a command, and all of the built-in function that it calls. One that waits for a key
    /// goes on at the next step, so that the script can press it.
    fn vmstep(&mut self, budget: &mut u64) -> Result<(), Trouble> {
        self.line = self.vm.place_in_function();
        self.inspect();
        let reads = self.vm.input().reads();
        loop {
            *budget = budget.checked_sub(1).ok_or(Trouble::Limit)?;
            let returns = self.vm.is_at_return();
            match self.vm.run(1) {
                Stop::Called(hook, [argument, _]) => self.called(hook, argument),
                stop @ (Stop::Fault(_) | Stop::WildAddress(_) | Stop::PastEnd) => {
                    let details = self.backtrace() + &self.remarks;
                    return Err(Failure { details, ..self.explain(stop).into() }.into());
                }
                _ => {}
            }
            self.has_returned = returns;
            if self.halted || !self.vm.in_built_in() || self.vm.input().reads() > reads + 1 {
                return Ok(());
            }
        }
    }

    /// Notes what the course's emulator would say to the next command.
    fn inspect(&mut self) {
        let span = || self.vm.innermost_calls().next()?.span;
        if let Some((segment, value)) = self.vm.stray_pointer() {
            self.objections.add(Objection::StrayPointer { segment, value }, span(), &self.sources);
        }
        if self.line == 0 && span().is_some_and(|span| self.misnamed.contains(&span)) {
            self.objections.add(Objection::MisnamedFunction, span(), &self.sources);
        }
    }

    fn explain(&self, stop: Stop) -> Diagnostic {
        let error = Diagnostic::error(match &stop {
            Stop::Fault(fault) => fault.to_string(),
            Stop::WildAddress(address) => format!("the program uses {}", wild(*address)),
            _ => "there are no more commands to run".to_owned(),
        });
        let calls = self.vm.calls();
        let function = calls.first().map(|call| &*call.function).filter(|it| !is_made_up(it));
        let end_loop = "end it with a loop: `label END`, `goto END`";
        let help = match stop {
            Stop::PastEnd if self.has_returned => {
                "a function that nothing called has returned, so the script takes too many steps"
                    .to_owned()
            }
            Stop::PastEnd | Stop::Fault(Fault::NoReturn) => match function {
                Some(os::INIT) => format!("`Sys.init` has come to its end; {end_loop}"),
                Some(function) => format!("`{function}` has come to its end without a `return`"),
                None => format!("the program has come to its end; take fewer steps, or {end_loop}"),
            },
            Stop::Fault(Fault::BrokenFrame) if function == Some(os::INIT) && calls.len() == 1 => {
                format!("`Sys.init` has no caller to return to; {end_loop}")
            }
            _ => return error,
        };
        error.with_help(help)
    }

    fn called(&mut self, hook: Hook, argument: u16) {
        self.halted = hook == Hook::Halt && self.vm.in_built_in();
        if hook == Hook::Error && self.remarks.is_empty() {
            self.remarks = format!(
                "the program had called Sys.error({})\n{}",
                argument as i16,
                self.backtrace()
            );
        }
    }

    fn backtrace(&self) -> String {
        backtrace(&self.vm.calls(), CALLS_AT_EACH_END, &self.sources)
    }

    /// A function becomes the current one when its `function` command has run.
    fn current_function(&self) -> String {
        let entering = usize::from(self.vm.place_in_function() == 0);
        let name = self.vm.innermost_calls().nth(entering).map(|call| call.function);
        name.filter(|name| !is_made_up(name)).unwrap_or_default().into_owned()
    }
}

fn misnamed_functions(program: &Program) -> HashSet<Span> {
    let files: HashSet<&str> = program.modules.iter().map(|module| module.name.as_str()).collect();
    let is_misnamed = |name: &str| name.split_once('.').is_none_or(|it| !files.contains(it.0));
    let functions = program.modules.iter().flat_map(Module::functions);
    functions.filter(|(name, _)| is_misnamed(name)).map(|(_, span)| span).collect()
}

impl Subject for VmEmulator {
    fn get(&self, variable: Reference<'_>) -> Result<Value, Diagnostic> {
        Ok(match variable.parts() {
            ("currentFunction", _) => Value::Text(self.current_function()),
            ("line", _) => Value::Text(format!("{}.{}", self.current_function(), self.line)),
            _ => self.vm.word(address(&self.vm, variable, Step::Vmstep)?).into(),
        })
    }

    fn set(&mut self, variable: Reference<'_>, value: u16) -> Result<(), Diagnostic> {
        if variable.parts() != ("line", None) {
            self.vm.set_word(address(&self.vm, variable, Step::Vmstep)?, value);
            return Ok(());
        }
        self.halted = false;
        self.vm
            .go_to(value.into())
            .ok_or_else(|| Diagnostic::error(format!("the program has no command {value}")))
    }

    fn step_command(&self) -> Step {
        Step::Vmstep
    }

    fn machine(&mut self) -> Option<&mut dyn Machine> {
        Some(&mut self.vm)
    }

    fn step(&mut self, _: Step, count: u64, budget: &mut u64) -> Result<(), Trouble> {
        for done in 0..count {
            if self.halted {
                *budget = budget.checked_sub(count - done).ok_or(Trouble::Limit)?;
                break;
            }
            self.vmstep(budget)?;
        }
        Ok(())
    }

    fn notes(&self) -> &[Note] {
        &self.objections.notes
    }

    fn remarks(&self) -> String {
        self.remarks.clone()
    }
}
