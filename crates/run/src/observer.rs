//! What the parts of a session have in common.

use hack_machine::{Machine, Stop, StopAt};
use hack_platform::device::Operation;

use crate::FaultReport;

/// How a run has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Halted,
    CycleLimit,
    KeysUsedUp,
    /// A replay has come to a request that its recording does not hold.
    NoReply(Operation),
    /// The recording has all the replies that one may have.
    RecordingFull,
    /// The program ran past its last instruction.
    PastEnd,
    /// The program waits for a key, and none is left.
    NoKey(FaultReport),
    Fault(FaultReport),
}

/// The machine's next stretch. Some stops cost time, so each is asked for only when it is needed.
#[derive(Clone, Copy)]
pub(crate) struct Leg {
    /// The cycle at which it ends, at the latest.
    pub until: u64,
    pub stop_at: StopAt,
}

impl Leg {
    pub fn end_by(&mut self, cycle: u64) {
        self.until = self.until.min(cycle);
    }
}

/// Why the run cannot simply go on.
pub(crate) enum Verdict {
    End(End),
    /// Nothing will change until a person changes the key.
    Idle,
    NeedsLine,
}

pub(crate) trait Observer {
    /// The machine is at reset, for the first time or again.
    fn start(&mut self, machine: &mut dyn Machine);

    /// Asks for the stops that it needs.
    fn prepare(&mut self, machine: &mut dyn Machine, leg: &mut Leg);

    fn observe(&mut self, machine: &mut dyn Machine, stop: &Stop) -> Option<Verdict>;
}
