//! The one interface to the CPU and the VM interpreter.

use std::sync::Arc;

use hack_asm::debug::{ClassVariables, Variable};
use hack_platform::SCREEN;
use hack_source::Span;

use crate::{Call, Cpu, InputLog, LiveBlocks, Snapshot, Stale, Stop, StopAt, Vm};

/// A program with the computer that runs it. A *position* counts its steps from 0: on the CPU it
/// is a ROM address.
pub trait Machine {
    /// Runs `cycles` more cycles, or fewer if something stops it.
    fn run(&mut self, cycles: u64) -> Stop;

    fn set_stop_at(&mut self, stop_at: StopAt);

    /// Replaces the breakpoints. The CPU throws its native code away, so set them seldom.
    fn set_breakpoints(&mut self, positions: &[u32]);

    /// Replaces the RAM words that give [`Stop::Written`]. The same holds as of breakpoints.
    fn set_watches(&mut self, addresses: &[u16]);

    /// Starts again, with RAM and all counts at zero. The keys to come, the breakpoints and the
    /// watches stay.
    fn reset(&mut self);

    fn snapshot(&mut self) -> Snapshot;

    /// Goes back or on to a snapshot of this machine. From there it gets the keys and replies that
    /// it got before, until the input is changed.
    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Stale>;

    fn cycles(&self) -> u64;

    /// Counts cycles as run, for turns of a loop that are known to change nothing.
    fn skip_cycles(&mut self, cycles: u64);

    /// All the words below the keyboard's.
    fn ram(&self) -> &[u16];

    /// The memory checker does not see these writes, as it does those of [`Machine::set_word`].
    fn ram_mut(&mut self) -> &mut [u16];

    fn input(&self) -> &InputLog;

    fn input_mut(&mut self) -> &mut InputLog;

    /// That of the next step.
    fn position(&self) -> u32;

    fn span_at(&self, position: u32) -> Option<Span>;

    /// The calls under way, innermost first.
    fn calls(&self) -> Vec<Call<'_>>;

    /// What the program's Jack declares.
    fn classes(&self) -> &[Arc<ClassVariables>];

    /// Whether the program is VM code, or a ROM that was built from it with its debug map.
    fn is_compiled(&self) -> bool;

    /// A hash of the state that is neither in RAM nor in the input.
    fn hidden_state(&self) -> u64;

    /// Equal for two machines that take the same cycles over the same keys. Recordings store it.
    fn fingerprint(&self) -> u64;

    /// The heap's blocks by the call that made them, the most words first, if memory is checked.
    fn live_blocks(&self) -> Option<Vec<LiveBlocks>> {
        None
    }

    /// For what only a ROM has: registers, jumps, and idle loops that cost nothing.
    fn as_cpu(&mut self) -> Option<&mut Cpu> {
        None
    }

    fn cpu(&self) -> Option<&Cpu> {
        None
    }

    /// For what only VM code has: statics by name, and calls that can be tried.
    fn as_vm(&mut self) -> Option<&mut Vm> {
        None
    }

    fn vm(&self) -> Option<&Vm> {
        None
    }

    fn screen(&self) -> &[u16] {
        &self.ram()[usize::from(SCREEN)..]
    }

    /// A word of RAM or, past that, the key. It does not count as a read of the keyboard.
    fn word(&self, address: u16) -> u16 {
        self.ram().get(usize::from(address)).copied().unwrap_or_else(|| self.input().key())
    }

    /// Sets a word of RAM or, past that, holds a key.
    fn set_word(&mut self, address: u16, value: u16) {
        match self.ram_mut().get_mut(usize::from(address)) {
            Some(word) => *word = value,
            None => self.input_mut().hold(value),
        }
    }

    /// The arguments and then the locals of a call, with their values. Only Jack names them, and
    /// optimised code does not keep them.
    fn variables(&self, call: &Call<'_>) -> Vec<(&Variable, u16)> {
        let mut functions = self.classes().iter().flat_map(|class| &class.functions);
        let function = functions.find(|function| function.name == call.function);
        let Some((function, bases)) = function.zip(call.bases) else { return Vec::new() };
        let from = |base: u16| (0..).map(move |index| self.word(base.wrapping_add(index)));
        let arguments = function.arguments.iter().zip(from(bases.arguments));
        arguments.chain(function.locals.iter().zip(from(bases.locals))).collect()
    }
}

/// Runs a machine on another's behalf, as the profiler does in order to hear every jump.
pub trait Tracer {
    /// Does what [`Machine::run`] does.
    fn run(&mut self, machine: &mut dyn Machine, cycles: u64) -> Stop;

    /// The machine has been reset.
    fn reset(&mut self) {}

    /// Whether it must hear every turn of a loop, so that none may be skipped.
    fn hears_every_turn(&self) -> bool {
        true
    }
}

/// Hears nothing.
impl Tracer for () {
    fn run(&mut self, machine: &mut dyn Machine, cycles: u64) -> Stop {
        machine.run(cycles)
    }

    fn hears_every_turn(&self) -> bool {
        false
    }
}
