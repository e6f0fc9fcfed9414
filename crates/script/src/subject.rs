//! The thing under test.

use hack_machine::Machine;
use hack_source::Diagnostic;

use crate::script::Step;
use crate::variable::{Reference, Value};
use crate::{Failure, Note, Waves};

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

/// Each kind lists its own [`Variable`](crate::variable::Variable)s, for the parser.
pub(crate) trait Subject {
    fn get(&self, variable: Reference<'_>) -> Result<Value, Diagnostic>;
    fn set(&mut self, variable: Reference<'_>, value: u16) -> Result<(), Diagnostic>;
    fn step_command(&self) -> Step;
    /// Takes `count` steps, and takes the work off `budget`.
    fn step(&mut self, step: Step, count: u64, budget: &mut u64) -> Result<(), Trouble>;

    /// Takes off `budget` the work that loading it and setting its variables have cost.
    fn pay(&mut self, _budget: &mut u64) -> Result<(), Trouble> {
        Ok(())
    }

    fn load_rom(&mut self, _words: &[u16]) -> Result<(), Diagnostic> {
        Err(Diagnostic::error("no chip with a ROM has been loaded"))
    }

    /// A count that stands still only while its inputs and all that it stores do. Only a chip has one.
    fn changes(&self) -> Option<u64> {
        None
    }

    /// Presses a key for a loop that waits for it. Tells whether there is a keyboard.
    fn hold_key(&mut self, _key: u16) -> bool {
        false
    }

    fn take_waves(&mut self) -> Option<Waves> {
        None
    }

    /// Its RAM and key outlast a `load`.
    fn machine(&mut self) -> Option<&mut dyn Machine> {
        None
    }

    /// Whether no step can change this variable, which is for a person to change.
    fn is_persons(&self, _variable: Reference<'_>) -> bool {
        false
    }

    /// On what it has done so far.
    fn notes(&self) -> &[Note] {
        &[]
    }

    /// What it has done that may explain a wrong output, ready to print.
    fn remarks(&self) -> String {
        String::new()
    }
}

/// The error for a command or variable that the thing which takes `own` does not have.
pub(crate) fn foreign(own: Step) -> Diagnostic {
    Diagnostic::error(match own {
        Step::Ticktock => "this is for VM code, and the program is a .asm or .hack file",
        Step::Vmstep => "this is for a .asm or .hack file, and the program is VM code",
        Step::Eval | Step::Tick | Step::Tock => "this is for a program: a chip takes `tick, tock`",
    })
}
