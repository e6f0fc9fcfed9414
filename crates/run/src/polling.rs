//! Skips the turns of a loop that only polls the devices, so that it leaves the host idle.
//!
//! No request is made ahead of time. The loop is seen to have come back to a state, with each device
//! giving one answer, and so it must go the same way for as long as those answers stand.

use hack_devices::Devices;
use hack_machine::{Counts, Machine};
use hack_platform::device::Operation;

use crate::observer::Leg;
use crate::repeat::KeptState;

/// A state is kept at so many requests since anything changed, and at each doubling. Keeping one costs
/// about as much as those requests.
const FIRST_KEPT: u64 = 8;

#[derive(Default)]
pub(crate) struct Polling {
    requests: u64,
    state: KeptState,
    /// The cycle and the input at which the machine was in that state.
    kept_at: Option<(u64, Counts)>,
}

impl Polling {
    /// Something has happened that a skip would leave out, or that starts another loop.
    pub fn forget(&mut self) {
        (self.requests, self.kept_at) = (0, None);
    }

    /// The machine is about to poll. Moves it on to the same poll in a later turn, within `leg`.
    /// In a replay there are no `devices` to ask.
    pub fn skip(&mut self, machine: &mut dyn Machine, leg: &Leg, devices: Option<&Devices>) {
        self.requests += 1;
        let now = machine.cycles();
        if let Some((then, counts)) = &self.kept_at
            && now > *then
            && self.state.is(machine.hidden_state(), machine.ram())
        {
            let taken = machine.input().counts();
            let stops_within = leg.stop_at.key_read && taken.reads != counts.reads;
            let polled = Operation::ALL.iter().filter(|it| taken.of(**it) != counts.of(**it));
            let changes = polled.filter_map(|&it| Some(devices?.steady_until(it, now)));
            let end = if stops_within { now } else { changes.fold(leg.until, u64::min) };
            let (period, steady) = (now - then, |it| devices?.steady_answer(it, now));
            let turns =
                machine.input_mut().repeat(counts, end.saturating_sub(now + 1) / period, steady);
            machine.skip_cycles(turns * period);
        } else if self.requests >= FIRST_KEPT && self.requests.is_power_of_two() {
            self.state.keep(machine.hidden_state(), machine.ram());
        } else {
            return;
        }
        self.kept_at = Some((machine.cycles(), machine.input().counts()));
    }
}
