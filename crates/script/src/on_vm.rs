//! The course's VM emulator. Our OS stands for its built-in one, in which a call is one step.

use hack_asm::debug::Hook;
use hack_source::{Diagnostic, Sources};
use hack_vm::Program;
use hack_vm::interpreter::{Interpreter, Mode, Stop};

use crate::Failure;
use crate::script::Emulator;
use crate::simulator::{Simulator, Trouble, foreign, place, wild};
use crate::variable::{Value, Variable};

/// A long backtrace keeps this many calls at each end.
const CALLS_AT_EACH_END: usize = 5;

pub(crate) struct OnVm {
    vm: Interpreter,
    sources: Sources,
    /// The place in its function of the command that ran last.
    line: u32,
    /// Whether our `Sys.halt` has been called, after which steps change nothing.
    halted: bool,
    remarks: String,
}

impl OnVm {
    pub fn new(program: &Program, sources: Sources) -> Result<Self, Failure> {
        // At a clock of zero, `Sys.wait` takes no time.
        let mut vm = Interpreter::new(program, Mode::Script, 0).map_err(|errors| Failure {
            details: errors.iter().map(|error| error.render(&sources, false) + "\n").collect(),
            ..Diagnostic::error("the program has errors").into()
        })?;
        (vm.stop_at.hooks, vm.stop_at.wild_address) = (true, true);
        Ok(Self { vm, sources, line: 0, halted: false, remarks: String::new() })
    }

    /// Runs a command, and all of the built-in function that it calls. One that waits for a key
    /// goes on at the next step, so that the script can press it.
    fn vmstep(&mut self, budget: &mut u64) -> Result<(), Trouble> {
        self.line = self.vm.place_in_function();
        let reads = self.vm.key_reads();
        loop {
            *budget = budget.checked_sub(1).ok_or(Trouble::Limit)?;
            let cause = match self.vm.run(1) {
                Stop::Called(hook, [argument, _]) => {
                    self.called(hook, argument);
                    None
                }
                Stop::Fault(fault) => Some(fault.to_string()),
                Stop::WildAddress(address) => Some(format!("the program uses {}", wild(address))),
                Stop::PastEnd => Some("there are no more commands to run".to_owned()),
                _ => None,
            };
            if let Some(cause) = cause {
                return Err(Failure {
                    details: self.backtrace() + &self.remarks,
                    ..Diagnostic::error(cause).into()
                }
                .into());
            }
            if self.halted || !self.vm.in_built_in() || self.vm.key_reads() > reads + 1 {
                return Ok(());
            }
        }
    }

    fn called(&mut self, hook: Hook, argument: u16) {
        self.halted = hook == Hook::Halt && self.vm.in_built_in();
        if hook == Hook::Error {
            self.remarks = format!(
                "the program had called Sys.error({})\n{}",
                argument as i16,
                self.backtrace()
            );
        }
    }

    fn backtrace(&self) -> String {
        let mut lines: Vec<String> = self
            .vm
            .backtrace()
            .map(|frame| place(frame.function, frame.span, &self.sources))
            .collect();
        let hidden = CALLS_AT_EACH_END..lines.len().saturating_sub(CALLS_AT_EACH_END);
        if hidden.len() > 1 {
            lines.splice(hidden.clone(), [format!("  ... {} more calls ...\n", hidden.len())]);
        }
        lines.concat()
    }

    /// A function becomes the current one when its `function` command has run.
    fn current_function(&self) -> &str {
        let entering = usize::from(self.vm.place_in_function() == 0);
        let name = self.vm.backtrace().nth(entering).map(|frame| frame.function);
        name.filter(|name| !name.starts_with('(')).unwrap_or_default()
    }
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

    fn remarks(&self) -> String {
        self.remarks.clone()
    }
}
