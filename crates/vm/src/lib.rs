//! The VM language, its interpreter and the book's translator.

mod branches;
mod command;
mod delay;
mod flow;
pub mod interpreter;
mod link;
mod lints;
mod loops;
mod parser;
mod text;
mod translator;

pub use command::{Command, Module, Op, Program, Segment};
pub use delay::delay_routine;
pub use link::{link_errors, missing_functions};
pub use lints::lint;
pub use loops::{Loop, loops};
pub use parser::parse;
pub use translator::translate;

/// The first word of the statics.
const STATICS: u16 = 16;
/// The first word of the stack, which ends at the heap.
const STACK: u16 = 256;
/// The words that a call saves: the return address, LCL, ARG, THIS and THAT.
const FRAME_WORDS: u16 = 5;
/// A list of errors ends at this many: a file with more is probably not VM code at all.
const MOST_ERRORS: usize = 50;
