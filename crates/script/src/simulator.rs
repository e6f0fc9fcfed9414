//! What a script needs of the CPU and of the VM interpreter.

use hack_asm::KEYBOARD;
use hack_source::{Diagnostic, Sources, Span};

use crate::script::Emulator;
use crate::variable::{Value, Variable};
use crate::{Failure, Note};

/// Why a command was not carried out.
pub(crate) enum Trouble {
    /// The script has used up its steps.
    Limit,
    Failure(Failure),
}

impl<T: Into<Failure>> From<T> for Trouble {
    fn from(failure: T) -> Self {
        Trouble::Failure(failure.into())
    }
}

pub(crate) trait Simulator {
    fn emulator(&self) -> Emulator;
    /// Words 0 to 24575.
    fn ram(&mut self) -> &mut [u16];
    fn key(&self) -> u16;
    fn set_key(&mut self, code: u16);
    /// A variable that is not in RAM, if this simulator has it.
    fn register(&self, variable: Variable) -> Option<Value>;
    fn set_register(&mut self, variable: Variable, value: u16) -> Result<(), Diagnostic>;
    /// Takes `count` steps, and takes the work off `budget`.
    fn step(&mut self, count: u64, budget: &mut u64) -> Result<(), Trouble>;
    /// On what the program has done so far.
    fn notes(&self) -> &[Note];

    /// What the program has done that may explain a wrong output, ready to print.
    fn remarks(&self) -> String {
        String::new()
    }

    fn get(&mut self, variable: Variable) -> Result<Value, Diagnostic> {
        match self.address(variable)? {
            Some(KEYBOARD) => Ok(self.key().into()),
            Some(address) => Ok(self.ram()[usize::from(address)].into()),
            None => self.register(variable).ok_or_else(|| foreign(self.emulator())),
        }
    }

    fn set(&mut self, variable: Variable, value: u16) -> Result<(), Diagnostic> {
        match self.address(variable)? {
            Some(KEYBOARD) => self.set_key(value),
            Some(address) => self.ram()[usize::from(address)] = value,
            None => self.set_register(variable, value)?,
        }
        Ok(())
    }

    /// Where a variable is, if it is in RAM.
    fn address(&mut self, variable: Variable) -> Result<Option<u16>, Diagnostic> {
        match variable {
            Variable::Ram(address) => Ok(Some(address)),
            Variable::Segment { register, index } => {
                match self.ram()[usize::from(register)].wrapping_add(index) {
                    address @ ..=KEYBOARD => Ok(Some(address)),
                    address => Err(Diagnostic::error(format!(
                        "this word of the segment is at {}",
                        wild(address)
                    ))),
                }
            }
            _ => Ok(None),
        }
    }
}

/// The error for a command or variable of the emulator that is not `loaded`.
pub(crate) fn foreign(loaded: Emulator) -> Diagnostic {
    Diagnostic::error(match loaded {
        Emulator::Cpu => "this is for VM code, and the program is a .asm or .hack file",
        Emulator::Vm => "this is for a .asm or .hack file, and the program is VM code",
    })
}

/// An address past the keyboard, in words.
pub(crate) fn wild(address: u16) -> String {
    format!("address {}, outside memory (0 to {KEYBOARD})", address as i16)
}

/// One line of a backtrace.
pub(crate) fn place(function: &str, span: Option<Span>, sources: &Sources) -> String {
    match span {
        Some(span) => {
            format!("  at {function} ({}:{})\n", sources.name(span.file), sources.line(span))
        }
        None => format!("  at {function}\n"),
    }
}
