//! A machine at one moment.

use crate::input::Mark;
use crate::{cpu, vm};

/// All that running changes. The input is not copied: the machine's log keeps it.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) input: Mark,
    pub(crate) state: Saved,
}

#[derive(Clone)]
pub(crate) enum Saved {
    Cpu(cpu::Saved),
    Vm(Box<vm::Saved>),
}

/// A snapshot is not of this run: the keys that led to it have been replaced since, or it is of
/// another kind of machine. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stale;
