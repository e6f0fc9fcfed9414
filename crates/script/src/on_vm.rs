//! The course's VM emulator. Our OS stands for its built-in one, in which a call is one step.

use std::collections::HashSet;

use hack_asm::debug::Hook;
use hack_source::{Diagnostic, Sources, Span};
use hack_vm::interpreter::{Fault, Frame, Interpreter, Mode, Stop};
use hack_vm::{Op, Program};

use crate::java::{Objection, Objections};
use crate::script::Emulator;
use crate::simulator::{Simulator, Trouble, foreign, place, wild};
use crate::variable::{Value, Variable};
use crate::{Failure, Note};

/// A long backtrace keeps this many calls at each end.
const CALLS_AT_EACH_END: usize = 5;

pub(crate) struct OnVm {
    vm: Interpreter,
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

impl OnVm {
    pub fn new(program: &Program, sources: Sources) -> Result<Self, Failure> {
        // At a clock of zero, `Sys.wait` takes no time.
        let mut vm = Interpreter::new(program, Mode::Script, 0).map_err(|errors| Failure {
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
        let reads = self.vm.key_reads();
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
            if self.halted || !self.vm.in_built_in() || self.vm.key_reads() > reads + 1 {
                return Ok(());
            }
        }
    }

    /// Notes what the course's emulator would say to the next command.
    fn inspect(&mut self) {
        let span = || self.vm.backtrace().next()?.span;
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
        let function = self.vm.backtrace().next().map_or("(", |frame| frame.function);
        let is_outermost = self.vm.backtrace().nth(1).is_none();
        let end_loop = "end it with a loop: `label END`, `goto END`";
        let help = match stop {
            Stop::PastEnd if self.has_returned => {
                "a function that nothing called has returned, so the script takes too many steps"
                    .to_owned()
            }
            Stop::PastEnd | Stop::Fault(Fault::NoReturn) => match function {
                "Sys.init" => format!("`Sys.init` has come to its end; {end_loop}"),
                _ if function.starts_with('(') => {
                    format!("the program has come to its end; take fewer steps, or {end_loop}")
                }
                _ => format!("`{function}` has come to its end without a `return`"),
            },
            Stop::Fault(Fault::BrokenFrame) if function == "Sys.init" && is_outermost => {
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
        let frames: Vec<_> = self.vm.backtrace().collect();
        let lines = |frames: &[Frame<'_>]| -> String {
            frames.iter().map(|frame| place(frame.function, frame.span, &self.sources)).collect()
        };
        let hidden = CALLS_AT_EACH_END..frames.len().saturating_sub(CALLS_AT_EACH_END);
        if hidden.len() <= 1 {
            return lines(&frames);
        }
        let (inner, outer) = (lines(&frames[..hidden.start]), lines(&frames[hidden.end..]));
        format!("{inner}  ... {} more calls ...\n{outer}", hidden.len())
    }

    /// A function becomes the current one when its `function` command has run.
    fn current_function(&self) -> &str {
        let entering = usize::from(self.vm.place_in_function() == 0);
        let name = self.vm.backtrace().nth(entering).map(|frame| frame.function);
        name.filter(|name| !name.starts_with('(')).unwrap_or_default()
    }
}

fn misnamed_functions(program: &Program) -> HashSet<Span> {
    let files: HashSet<&str> = program.modules.iter().map(|module| module.name.as_str()).collect();
    let is_misnamed = |name: &str| name.split_once('.').is_none_or(|it| !files.contains(it.0));
    let commands = program.modules.iter().flat_map(|module| &module.commands);
    commands
        .filter(|command| matches!(&command.op, Op::Function { name, .. } if is_misnamed(name)))
        .map(|command| command.span)
        .collect()
}

impl Simulator for OnVm {
    fn emulator(&self) -> Emulator {
        Emulator::Vm
    }

    fn ram(&mut self) -> &mut [u16] {
        self.vm.ram_mut()
    }

    fn key(&self) -> u16 {
        self.vm.key()
    }

    fn set_key(&mut self, code: u16) {
        self.vm.set_key(code);
    }

    fn register(&self, variable: Variable) -> Option<Value> {
        Some(Value::Text(match variable {
            Variable::CurrentFunction => self.current_function().to_owned(),
            Variable::Line => format!("{}.{}", self.current_function(), self.line),
            _ => return None,
        }))
    }

    fn set_register(&mut self, variable: Variable, value: u16) -> Result<(), Diagnostic> {
        if variable != Variable::Line {
            return Err(foreign(Emulator::Vm));
        }
        self.halted = false;
        self.vm
            .go_to(value.into())
            .ok_or_else(|| Diagnostic::error(format!("the program has no command {value}")))
    }

    fn step(&mut self, count: u64, budget: &mut u64) -> Result<(), Trouble> {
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
