//! A running program: its keys, console text, faults, recording and animation.
//!
//! The window, headless runs and the profiler all drive one [`Session`], a slice of cycles at a
//! time.

mod console;
mod fault;
mod heap;
mod keys;
mod machine;
mod on_cpu;
mod on_vm;
mod options;
mod past_end;
mod picture;
mod recording;
mod repeat;
mod round;
mod session;
mod stuck;
mod typist;

pub use console::Console;
pub use fault::{Call, Fault};
pub use heap::live_blocks_table;
pub use keys::{Keys, Press};
pub use machine::Tracer;
pub use options::{Input, Options};
pub use picture::png;
pub use recording::{Recording, Setting};
pub use session::{End, Session, Status};
