//! What goes into a run besides the program.

use hack_devices::Setup;
use hack_machine::{Engine, Keys, Processor};
use hack_vm::Loop;

use crate::recording::{Recording, Setting};

/// Where the keys come from.
#[derive(Clone, Debug, Default)]
pub enum Input {
    /// From a person, through `Session::set_key`.
    #[default]
    Live,
    /// From a list. The run ends when it is used up.
    Keys(Keys),
    /// From a recording, which also gives the settings, the replies and the last cycle.
    Replay(Box<Recording>),
    /// From `Session::type_line`, when the program asks for a character.
    Text {
        /// Whether letters keep their case.
        as_typed: bool,
        /// Whether a terminal shows the text as it is typed, so that the console should not.
        echoed: bool,
    },
}

#[derive(Default)]
pub struct Options {
    pub input: Input,
    /// With none, no request is answered.
    pub devices: Option<Setup>,
    pub engine: Engine,
    /// Runs a ROM in place of ours.
    pub processor: Option<Processor>,
    /// The cycle at which the run ends.
    pub cycle_limit: Option<u64>,
    pub settings: Vec<Setting>,
    /// Whether any wild address is a fault and, on the VM interpreter, the heap is checked too.
    pub strict: bool,
    /// Whether a `strict` run reports each faulty line once, and carries on.
    pub keeps_going: bool,
    /// Whether the input is kept for `Session::recording`. Cycles then pass while a person takes
    /// time over a key, so that a replay has the pause.
    pub is_recorded: bool,
    /// Whether to make an animation.
    pub is_filmed: bool,
    /// Times the animation, and `Sys.wait` on the VM interpreter.
    pub clock_hz: u64,
    /// The loops of the VM code that a ROM was made from.
    pub loops: Vec<Loop>,
}
