//! What a session needs of the CPU and of the VM interpreter.

use hack_asm::debug::Hook;
use hack_cpu::{Cpu, Stop};
use hack_source::Diagnostic;
use hack_vm::Loop;
use hack_vm::interpreter::LiveBlocks;

use crate::fault::{Call, Cause};
use crate::keys::Keys;

/// Runs the CPU on a session's behalf, as the profiler does in order to watch it.
pub trait Tracer {
    /// Does what [`Cpu::run`] does.
    fn run(&mut self, cpu: &mut Cpu, cycles: u64) -> Stop;

    /// The program starts again.
    fn reset(&mut self) {}
}

/// Watches nothing.
impl Tracer for () {
    fn run(&mut self, cpu: &mut Cpu, cycles: u64) -> Stop {
        cpu.run(cycles)
    }
}

/// Why a machine has stopped.
pub(crate) enum Pause {
    /// Nothing to act on.
    Limit,
    /// A watched OS function has been called.
    Called(Hook, [u16; 2]),
    Fault(Cause),
    /// An address past the keyboard is about to be used. The machine can go on.
    Wild(u16),
    KeyRead,
    KeysUsedUp,
    PastEnd,
    /// An endless loop that changes nothing.
    Halted,
    /// The same, until the key changes.
    WaitingForKey,
}

/// The pauses that cost time, and are asked for only when needed.
#[derive(Clone, Copy)]
pub(crate) struct Watch {
    pub key_reads: bool,
    pub wild_addresses: bool,
    pub idle_loops: bool,
}

pub(crate) trait Machine {
    fn run(&mut self, cycles: u64, watch: Watch, tracer: &mut dyn Tracer) -> Pause;
    /// Whether any number of turns of an idle loop can be run at no cost.
    fn skips_idle_loops(&self) -> bool;
    /// Whether the program was made from Jack or VM code.
    fn is_compiled(&self) -> bool;
    fn reset(&mut self);
    fn cycles(&self) -> u64;
    /// Words 0 to 24575.
    fn ram(&self) -> &[u16];
    fn set_ram(&mut self, address: u16, value: u16);
    /// All the state that is not in RAM.
    fn registers(&self) -> u64;
    fn hold_key(&mut self, code: u16);
    /// The read after the last of `keys` pauses the machine.
    fn play_keys(&mut self, keys: &Keys);
    fn key_reads(&self) -> u64;
    /// Innermost first.
    fn backtrace(&self) -> Vec<Call>;
    /// The functions that led to the one just called, innermost first.
    fn callers(&self) -> Box<dyn Iterator<Item = &str> + '_>;
    /// Known only while memory is checked.
    fn live_blocks(&self) -> Option<Vec<LiveBlocks>> {
        None
    }
    /// A note on the endless loop that the machine is in, unless that is how the program halts.
    fn stuck_note(&self, _loops: &[Loop], _has_ended: bool) -> Option<Diagnostic> {
        None
    }
    /// Why the machine has paused with [`Pause::PastEnd`].
    fn past_end_note(&self) -> Diagnostic;
    /// Equal for two machines that take the same cycles over the same keys.
    fn fingerprint(&self) -> u64;
}
