//! Why a machine stops.

use hack_platform::device::Request;
use hack_platform::os::Hook;

use crate::{Fault, InputLog, MemoryFault};

/// Why a run ended. The next run goes on from there. A *step* is an instruction or a VM command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// All the cycles asked for have run.
    Limit,
    /// A step with a breakpoint is next. The next run starts by taking it.
    Breakpoint,
    /// The last step wrote this watched word, if only with the value that it had. Of several that
    /// one VM command writes, it is the lowest.
    Written(u16),
    /// An OS function has been called, with these first two arguments.
    Called(Hook, [u16; 2]),
    /// The next step uses this address, all 16 bits, past the keyboard. The next run does so as
    /// the hardware would.
    WildAddress(u16),
    /// The next step makes this request. It is taken once the input log has a reply for it.
    Request(Request),
    /// The last step read the keyboard.
    KeyRead,
    /// The next step reads the keyboard, and the keys are used up.
    KeysUsedUp,
    /// The program has no more steps.
    PastEnd,
    /// The machine goes round the same states for ever, with a still screen and no keyboard read.
    /// The VM interpreter sees that only of an empty loop, and of a `Sys.init` that has returned.
    Halted,
    /// As `Halted` while the held key stays the same, but the loop reads the keyboard.
    WaitingForKey,
    Fault(Fault),
    /// Only in [`Mode::Checked`](crate::Mode::Checked): the next step relies on a fresh heap being
    /// 0. Each step of the user's code gives this at most once.
    Warning(Box<MemoryFault>),
}

/// The stops that may be asked for. All are off at first, and may change between runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StopAt {
    /// [`Stop::Called`].
    pub hooks: bool,
    /// [`Stop::Request`]. While this is off, a request is dropped, as on the hardware.
    pub request: bool,
    /// [`Stop::KeyRead`].
    pub key_read: bool,
    /// [`Stop::WildAddress`].
    pub wild_address: bool,
    /// [`Stop::PastEnd`] on the CPU. While this is off, the rest of the ROM holds `@0`.
    pub past_end: bool,
    /// [`Stop::Halted`] and [`Stop::WaitingForKey`] in a loop. While this is off, the CPU skips
    /// such loops at next to no cost, to the exact cycle, state and count of keyboard reads.
    pub idle: bool,
}

/// The last of the stops, in their order, that the next step has caused and must not cause again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reported {
    #[default]
    Nothing,
    Breakpoint,
    Probe,
    WildAddress,
    Request,
}

impl Reported {
    /// Whether `stop` is still to be reported, as it is taken to be from now on.
    pub fn is_news(&mut self, stop: Reported) -> bool {
        std::mem::replace(self, stop.max(*self)) < stop
    }

    /// Whether the step that makes `request` must wait: it is still to be reported, or answered.
    pub fn holds_back(&mut self, request: Request, input: &InputLog) -> bool {
        self.is_news(Reported::Request) || input.next_reply(request.operation).is_none()
    }
}
