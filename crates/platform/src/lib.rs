//! The facts of the Hack platform that several tools need. Each has its one home here.

pub mod device;
pub mod key;
mod memory;
pub mod os;

pub use memory::*;
