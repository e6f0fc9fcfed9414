//! The Hack machine. A [`Cpu`] runs a ROM and a [`Vm`] runs VM code; each is a [`Machine`].
//!
//! ```
//! use hack_machine::{Cpu, Machine, Stop};
//!
//! // @7, D=A, @0, M=D, then @4 and 0;JMP for ever.
//! let mut cpu = Cpu::new(&[7, 0xEC10, 0, 0xE308, 4, 0xEA87]);
//! cpu.stop_at.idle = true;
//! assert_eq!(cpu.run(u64::MAX), Stop::Halted);
//! assert_eq!(cpu.ram()[0], 7);
//! ```

mod call;
pub mod circuit;
mod cpu;
mod fault;
mod input;
mod keys;
mod machine;
mod snapshot;
mod stop;
mod track;
mod vm;

pub use call::{Call, backtrace, backtrace_with};
pub use cpu::{Cpu, Difference, Engine, Listener, Processor, ProcessorPin, Word};
pub use fault::Fault;
pub use input::{Counts, InputLog, Replies};
pub use keys::{Keys, Press};
pub use machine::{Machine, Tracer};
pub use snapshot::{Snapshot, Stale};
pub use stop::{Stop, StopAt};
pub use vm::{
    Access, BlockHistory, LiveBlocks, MemoryFault, Misuse, Mode, NoValue, Outcome, Trial, Vm,
};
