//! Watches a run for what it does wrong.

use std::collections::VecDeque;

use hack_machine::{Machine, Stop};
use hack_platform::os::Hook;

use crate::observer::{End, Leg, Observer, Verdict};
use crate::report::FaultReport;

/// The cycles that `Sys.error` gets to show its code on the screen and halt.
const ERROR_CYCLES: u64 = 2_000_000;

#[derive(Default)]
pub(crate) struct Faults {
    /// Whether any wild address is a fault.
    is_strict: bool,
    /// A call of `Sys.error` under way, and the cycle at which its time is up.
    pub dying: Option<(FaultReport, u64)>,
    /// What the run has gone on from, and the user is yet to be told of.
    pub findings: VecDeque<FaultReport>,
    /// Whether any of those was a fault, and not a warning.
    pub has_passed_fault: bool,
    has_warned: bool,
}

impl Faults {
    pub fn new(is_strict: bool, _keeps_going: bool) -> Self {
        Self { is_strict, ..Self::default() }
    }

    fn wild_address(&mut self, machine: &dyn Machine, address: u16) -> Option<FaultReport> {
        let report = || FaultReport::wild_address(machine, address);
        if self.is_strict {
            return Some(report());
        }
        // A negative address wraps round onto live RAM, which Jack code never means to do.
        if machine.is_compiled() && (address as i16) < 0 {
            let help = "the cause may be earlier, such as a call through null; \
                        `hack run --check` stops at its line";
            return Some(report().with_help(help));
        }
        if !std::mem::replace(&mut self.has_warned, true) {
            let help =
                "the run goes on as on the hardware, with no further warning; `--check` stops here";
            self.findings.push_back(report().into_warning(help));
        }
        None
    }
}

impl Observer for Faults {
    fn start(&mut self, _: &mut dyn Machine) {
        self.dying = None;
    }

    fn prepare(&mut self, machine: &mut dyn Machine, leg: &mut Leg) {
        leg.stop_at.hooks = true;
        leg.stop_at.wild_address |= !self.has_warned || machine.is_compiled();
    }

    fn observe(&mut self, machine: &mut dyn Machine, stop: &Stop) -> Option<Verdict> {
        let report = match *stop {
            Stop::Called(Hook::Error, [code, _]) if self.dying.is_none() => {
                let deadline = machine.cycles().saturating_add(ERROR_CYCLES);
                self.dying = Some((FaultReport::sys_error(machine, code as i16), deadline));
                return None;
            }
            Stop::Fault(ref fault) => FaultReport::of(machine, fault),
            Stop::WildAddress(address) => self.wild_address(machine, address)?,
            _ => return None,
        };
        Some(Verdict::End(End::Fault(report)))
    }
}
