//! The breakpoints of one test's run.

use std::collections::HashMap;

use hack_machine::{Machine, Stop, Tracer, Vm};

use crate::coverage::Tracker;
use crate::signals::Signal;

/// One stop takes about as long as setting so many breakpoints.
const BREAKPOINTS_A_STOP: usize = 16;

#[derive(Clone, Copy)]
pub(crate) enum Event {
    /// The test's function has been called.
    Starts,
    /// It has returned.
    Ends,
    Signal(Signal),
}

/// As a tracer, it hears whether a run has stopped at one.
pub(crate) struct Stops {
    events: HashMap<u32, Event>,
    pub tracker: Tracker,
    is_at_breakpoint: bool,
    /// The stops at statements since the breakpoints were set. Each is needed only once.
    spent: usize,
}

impl Stops {
    /// `functions` says what the call of each means.
    pub fn new(vm: &Vm, functions: &HashMap<&str, Event>, tracker: Tracker) -> Self {
        let event =
            |(name, at): (&str, std::ops::Range<u32>)| Some((at.start, *functions.get(name)?));
        let events = vm.functions().filter_map(event).collect();
        Self { events, tracker, is_at_breakpoint: false, spent: 0 }
    }

    pub fn set(&mut self, machine: &mut dyn Machine) {
        let positions: Vec<u32> =
            self.events.keys().copied().chain(self.tracker.pending()).collect();
        machine.set_breakpoints(&positions);
        self.spent = 0;
    }

    /// What the machine has just stopped for, once.
    pub fn take_event(&mut self, machine: &mut dyn Machine) -> Option<Event> {
        std::mem::take(&mut self.is_at_breakpoint).then_some(())?;
        let position = machine.position();
        self.tracker.visit(position);
        let event = self.events.get(&position).copied();
        match event {
            Some(Event::Starts) => {
                self.events.remove(&position);
                let back = machine.vm().and_then(|vm| vm.return_positions().next());
                self.events.extend(back.map(|position| (position, Event::Ends)));
                self.set(machine);
            }
            Some(_) => {}
            None if self.spent * BREAKPOINTS_A_STOP < self.tracker.pending().len() => {
                self.spent += 1
            }
            None => self.set(machine),
        }
        event
    }
}

impl Tracer for Stops {
    fn run(&mut self, machine: &mut dyn Machine, cycles: u64) -> Stop {
        let stop = machine.run(cycles);
        self.is_at_breakpoint = stop == Stop::Breakpoint;
        stop
    }

    fn hears_every_turn(&self) -> bool {
        false
    }
}
