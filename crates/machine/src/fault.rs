//! What a program does wrong.

use std::fmt;

use hack_vm::Segment;

use crate::{Difference, MemoryFault};

/// The step that is at fault has not run, and but for [`Fault::Memory`] the program can go no
/// further. A ROM shows only those faults that its debug map has probes for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    StackOverflow,
    StackUnderflow,
    /// This function was called and does not exist.
    Missing(String),
    /// The code ran on into the next function.
    NoReturn,
    /// A `return` found no frame, or one that has been overwritten.
    BrokenFrame,
    /// Only in [`Mode::Checked`](crate::Mode::Checked). The next run goes on as the hardware would,
    /// but leaves out a write through null. Each step of the user's code gives this at most once,
    /// with all that it calls in our OS.
    Memory(Box<MemoryFault>),
    /// Only in [`Mode::Script`](crate::Mode::Script): a local or an argument past the `count`.
    NoSuchIndex {
        segment: Segment,
        index: u16,
        count: u16,
    },
    /// Only in [`Mode::Script`](crate::Mode::Script): `this` or `that` where it may not be.
    OutsideSegment {
        segment: Segment,
        address: u16,
    },
    /// Only with a [`Processor`](crate::Processor) that runs in step with ours.
    Processor(Box<Difference>),
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::StackOverflow => out.write_str("stack overflow: the stack ends at RAM[2047]"),
            Fault::StackUnderflow => {
                out.write_str("stack underflow: this command takes more than the stack holds")
            }
            Fault::Missing(name) => write!(out, "call to `{name}`, a function that does not exist"),
            Fault::NoReturn => {
                out.write_str("missing `return` or final loop: the code runs on into the next function")
            }
            Fault::BrokenFrame => out.write_str(
                "nowhere to return to: the call's frame has been overwritten, or nothing called this code, which must then end in a loop",
            ),
            Fault::Memory(fault) => fault.fmt(out),
            Fault::Processor(difference) => difference.fmt(out),
            Fault::NoSuchIndex { segment, index, count } => {
                write!(out, "there is no `{segment} {index}`: this call has {count} of them")
            }
            Fault::OutsideSegment { segment, address } => {
                let allowed =
                    if *segment == Segment::This { "the heap" } else { "the heap and the screen" };
                write!(out, "`{segment}` is used at address {}, outside {allowed}", *address as i16)
            }
        }
    }
}
