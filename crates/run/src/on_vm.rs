//! VM code on the VM interpreter.

use hack_source::Diagnostic;
use hack_vm::interpreter::{Fault, Interpreter, LiveBlocks, Stop, StopAt};

use crate::fault::{Call, Cause};
use crate::keys::Keys;
use crate::machine::{Machine, Pause, Tracer, Watch};
use crate::past_end;

pub(crate) struct OnVm(pub Interpreter);

impl Machine for OnVm {
    fn run(&mut self, cycles: u64, watch: Watch, _: &mut dyn Tracer) -> Pause {
        self.0.stop_at = StopAt {
            hooks: true,
            key_read: watch.key_reads,
            wild_address: watch.wild_addresses,
            idle: watch.idle_loops,
        };
        match self.0.run(cycles) {
            Stop::Limit => Pause::Limit,
            Stop::Called(hook, arguments) => Pause::Called(hook, arguments),
            Stop::Halted => Pause::Halted,
            Stop::PastEnd => Pause::PastEnd,
            Stop::KeyRead => Pause::KeyRead,
            Stop::KeysUsedUp => Pause::KeysUsedUp,
            Stop::WildAddress(address) => Pause::Wild(address),
            Stop::Fault(Fault::StackOverflow) => Pause::Fault(Cause::StackOverflow),
            Stop::Fault(Fault::Missing(name)) => Pause::Fault(Cause::Missing(name)),
            Stop::Fault(Fault::Memory(fault)) => Pause::Fault(Cause::Memory(*fault)),
            Stop::Fault(other) => Pause::Fault(Cause::Other(other.to_string())),
        }
    }

    fn skips_idle_loops(&self) -> bool {
        false
    }

    fn is_compiled(&self) -> bool {
        true
    }

    fn reset(&mut self) {
        self.0.reset();
    }

    fn cycles(&self) -> u64 {
        self.0.cycles()
    }

    fn ram(&self) -> &[u16] {
        self.0.ram()
    }

    fn set_ram(&mut self, address: u16, value: u16) {
        self.0.ram_mut()[usize::from(address)] = value;
    }

    fn registers(&self) -> u64 {
        self.0.hidden_state()
    }

    fn hold_key(&mut self, code: u16) {
        self.0.set_key(code);
    }

    fn play_keys(&mut self, keys: &Keys) {
        self.0.set_key_script(keys.presses().map(|press| (press.code, press.reads)));
    }

    fn key_reads(&self) -> u64 {
        self.0.key_reads()
    }

    fn backtrace(&self) -> Vec<Call> {
        let frames = self.0.backtrace();
        frames.map(|frame| Call { function: frame.function.to_owned(), span: frame.span }).collect()
    }

    fn callers(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.0.backtrace().skip(1).map(|frame| frame.function))
    }

    fn live_blocks(&self) -> Option<Vec<LiveBlocks>> {
        self.0.live_blocks()
    }

    fn past_end_note(&self) -> Diagnostic {
        past_end::of_vm_code(self.cycles(), self.0.backtrace().next().map(|frame| frame.function))
    }

    fn fingerprint(&self) -> u64 {
        self.0.fingerprint()
    }
}
