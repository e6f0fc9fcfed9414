//! Gives a recording's input to a repeat, and skips the turns of loops that only wait for it.

use hack_machine::{Counts, Keys, Machine, Press, StopAt};
use hack_platform::device::Operation;

use crate::Recording;
use crate::observer::Leg;
use crate::polling::Polling;
use crate::repeat::KeptState;

/// A key's reads are given in portions that double from this, with a look at the state between
/// them. So a round is found if it has a few reads, or counts them in a word that wraps.
const FIRST_PORTION: u64 = 12;

pub(crate) struct Feed<'a> {
    presses: Box<dyn Iterator<Item = Press> + 'a>,
    /// The key in hand, and the count of all reads at its end.
    key: (u16, u64),
    portion: u64,
    state: KeptState,
    /// The input that had been taken in that state.
    kept_at: Option<Counts>,
    polling: Polling,
    /// The last reply to each operation.
    replies: [u16; Operation::COUNT],
}

impl<'a> Feed<'a> {
    pub fn new(machine: &mut dyn Machine, input: &'a Recording) -> Self {
        machine.input_mut().play(Keys::default());
        machine.input_mut().play_replies(input.replies.clone().unwrap_or_default());
        let (key, portion, state, kept_at, polling, replies) = Default::default();
        let presses = Box::new(input.keys.presses());
        Self { presses, key, portion, state, kept_at, polling, replies }
    }

    /// The machine has used up its keys. Gives it more, if the recording has any.
    pub fn more_keys(&mut self, machine: &mut dyn Machine) -> Option<()> {
        if let Some(counts) = self.kept_at.take()
            && self.state.is(machine.hidden_state(), machine.ram())
        {
            self.give(machine, u64::MAX);
            machine.input_mut().repeat(&counts, u64::MAX, |_| None);
        }
        if self.reads_left(machine) == 0 {
            let Press { code, reads } = self.presses.next()?;
            (self.key, self.portion) = ((code, self.key.1.saturating_add(reads)), FIRST_PORTION);
        }
        if self.reads_left(machine) / 2 >= self.portion {
            self.state.keep(machine.hidden_state(), machine.ram());
            self.kept_at = Some(machine.input().counts());
        }
        self.give(machine, self.portion);
        self.portion = self.portion.saturating_mul(2);
        Some(())
    }

    fn reads_left(&self, machine: &dyn Machine) -> u64 {
        self.key.1.saturating_sub(machine.input().reads())
    }

    fn give(&self, machine: &mut dyn Machine, most: u64) {
        let reads = self.reads_left(machine).min(most);
        machine.input_mut().play(Keys::from_iter([(self.key.0, reads)]));
    }

    /// The machine is about to make a request. Tells whether the recording has the reply.
    pub fn reply(&mut self, machine: &mut dyn Machine, operation: Operation) -> Option<()> {
        let reply = machine.input().next_reply(operation)?;
        if std::mem::replace(&mut self.replies[operation.index()], reply) != reply {
            self.polling.forget();
        }
        self.polling.skip(machine, &Leg { until: u64::MAX / 2, stop_at: StopAt::default() }, None);
        Some(())
    }
}
