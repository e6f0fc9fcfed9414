//! A cycle-exact Hack computer: interpreter and JIT.
//!
//! ```
//! use hack_cpu::{Cpu, Stop};
//!
//! // @7, D=A, @0, M=D, then @4 and 0;JMP for ever.
//! let mut cpu = Cpu::new(&[7, 0xEC10, 0, 0xE308, 4, 0xEA87]);
//! cpu.stop_at.idle = true;
//! assert_eq!(cpu.run(u64::MAX), Stop::Halted);
//! assert_eq!(cpu.ram()[0], 7);
//! ```

mod countdown;
mod cpu;
mod idle;
mod interpreter;
#[cfg(feature = "jit")]
mod jit;
mod keyboard;
mod machine;
mod phrases;
mod program;
mod stop;
mod word;

pub use cpu::{Cpu, Engine};
pub use keyboard::KeyRun;
pub use stop::{Observer, Stop, StopAt};

const ROM_WORDS: usize = 32768;
const SCREEN: u16 = 16384;
const KEYBOARD: u16 = 24576;
/// Addresses are 15 bits wide, as on the buses.
const ADDRESS_MASK: u16 = 0x7FFF;
