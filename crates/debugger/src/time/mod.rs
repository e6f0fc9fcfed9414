//! The run as a line of time, on which the machine can be put anywhere.
//!
//! The run is deterministic, and the machine logs its input. So the past is a snapshot and a replay
//! on the bare machine, of which the session's console and devices hear nothing. The session runs
//! only at the *frontier*, the furthest cycle that has been reached.

mod search;
mod snapshots;
mod typist;

use std::collections::BTreeMap;
use std::ops::Bound;

use hack_machine::{Machine, Stop, StopAt};
use hack_platform::KEYBOARD;
use hack_platform::device::Operation;
use hack_run::{End, Session, Status};

pub(crate) use self::search::{Quarry, Search};
use self::snapshots::{Moment, Snapshots};
pub(crate) use self::typist::Gift;
use self::typist::Typist;
use crate::heap::{Doors, Heap};
use crate::{Code, Place, View};

/// The cycles from one snapshot to the next, where none has been dropped.
const GAP: u64 = 1 << 20;

/// Where a run must stop to be looked at.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Traps {
    pub positions: Vec<u32>,
    addresses: Vec<u16>,
    pub at_every_step: bool,
}

impl Traps {
    /// Stops after whatever may change it.
    pub fn watch(&mut self, place: Place) {
        match place {
            Place::Word(address) if address != KEYBOARD => self.addresses.push(address),
            _ => self.at_every_step = true,
        }
    }
}

/// How a stretch of running has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Leg {
    /// At a trap, or for some lesser reason.
    Over,
    /// In the past, just after a write to this watched word.
    Written(u16),
    /// At the frontier, where nothing will change without a key.
    Starved,
    /// The same, but a person may press one.
    Idle,
}

pub(crate) struct Timeline {
    pub code: Code,
    heap: Heap,
    doors: Doors,
    snapshots: Snapshots,
    /// What the user has set, by cycle. A replay sets it again.
    edits: BTreeMap<u64, Vec<(Place, u16)>>,
    frontier: u64,
    typist: Typist,
    /// As the machine has them.
    armed: Traps,
}

impl Timeline {
    /// `session` is at its start. With `has_person`, a wait for a key may end by itself.
    pub fn new(code: Code, session: &mut Session, has_person: bool) -> Timeline {
        let (heap, edits, armed) = Default::default();
        let mut timeline = Timeline {
            doors: Doors::of(&code),
            snapshots: Snapshots::new(session.machine().live_blocks().is_some()),
            typist: Typist::new(has_person),
            frontier: 0,
            code,
            heap,
            edits,
            armed,
        };
        timeline.keep(session);
        timeline
    }

    /// Starts the program again, with no history.
    pub fn restart(&mut self, session: &mut Session) {
        session.reset();
        self.snapshots.drop_from(0);
        (self.heap, self.edits, self.frontier) = Default::default();
        self.typist.forget();
        self.keep(session);
    }

    pub fn view<'a>(&'a self, session: &'a Session) -> View<'a> {
        View { code: &self.code, machine: session.machine(), heap: &self.heap }
    }

    pub fn is_at_frontier(&self, session: &Session) -> bool {
        session.machine().cycles() >= self.frontier
    }

    pub fn has_history(&self) -> bool {
        self.frontier > 0
    }

    /// Whether no change at the frontier could make the program go on. A ROM's end is only a loop,
    /// from which another PC or word may lead on.
    pub fn is_over(&self, session: &Session) -> bool {
        let is_final = matches!(session.end(), Some(End::Halted | End::PastEnd | End::Fault(_)));
        is_final && !self.code.is_rom()
    }

    pub fn arm(&mut self, session: &mut Session, mut traps: Traps) {
        traps.positions.extend(self.doors.positions());
        // The CPU decodes its program anew at each change.
        if traps.positions != self.armed.positions {
            session.machine_mut().set_breakpoints(&traps.positions);
        }
        if traps.addresses != self.armed.addresses {
            session.machine_mut().set_watches(&traps.addresses);
        }
        self.armed = traps;
    }

    /// Runs towards the cycle `until`, as far as the next trap at most. It may not move at all.
    pub fn run(&mut self, session: &mut Session, until: u64, until_key_read: bool) -> Leg {
        let machine = session.machine();
        let now = machine.cycles();
        let next_edit = self.edits.range((Bound::Excluded(now), Bound::Unbounded)).next();
        // The steps into and out of a wait have nothing to stop at between them.
        let step = machine.vm().map_or(1, |vm| vm.waiting().max(1));
        let until = (until.min((now / GAP + 1).saturating_mul(GAP)))
            .min(next_edit.map_or(u64::MAX, |(&cycle, _)| cycle))
            .min(if self.armed.at_every_step { now.saturating_add(step) } else { u64::MAX });
        let leg = match now < self.frontier {
            true => self.replay(session, until.min(self.frontier) - now, until_key_read),
            false => self.explore(session, until - now, until_key_read),
        };
        let then = session.machine().cycles();
        if then > now {
            self.frontier = self.frontier.max(then);
            if let Some(vm) = session.machine().vm() {
                self.heap.arrive(vm, &self.doors, &self.code);
            }
            self.apply_edits(session.machine_mut());
            if then / GAP > now / GAP && !self.snapshots.has(then) {
                self.keep(session);
            }
        }
        leg
    }

    fn replay(&mut self, session: &mut Session, cycles: u64, key_read: bool) -> Leg {
        let request = session.devices().is_some();
        let machine = session.machine_mut();
        machine.set_stop_at(StopAt { request, key_read, ..StopAt::default() });
        match machine.run(cycles) {
            Stop::Written(address) => return Leg::Written(address),
            Stop::Request(request) if request.operation == Operation::Palette => {
                session.devices().into_iter().for_each(|devices| devices.replay(request, 0));
            }
            _ => {}
        }
        Leg::Over
    }

    fn explore(&mut self, session: &mut Session, cycles: u64, until_key_read: bool) -> Leg {
        self.typist.follow_window(session);
        let until_key_read = until_key_read || self.typist.seeks_wait();
        let is_idle = session.run(cycles, until_key_read, &mut self.typist) == Status::Idle;
        self.typist.after_leg(session, is_idle)
    }

    /// Puts the machine at a cycle that it has been at, and leaves no traps set.
    pub fn seek(&mut self, session: &mut Session, cycle: u64) {
        self.arm(session, Traps::default());
        let now = session.machine().cycles();
        let moment = self.snapshots.at_or_before(cycle);
        if !(moment.cycle..=cycle).contains(&now) {
            session
                .machine_mut()
                .restore(&moment.machine)
                .expect("a changed past has no snapshots");
            session.devices().into_iter().for_each(|devices| devices.palette = moment.palette);
            self.heap = moment.heap.clone();
            self.apply_edits(session.machine_mut());
        }
        while session.machine().cycles() < cycle.min(self.frontier) {
            self.run(session, cycle, false);
        }
    }

    fn keep(&mut self, session: &mut Session) {
        self.snapshots.add(Moment {
            cycle: session.machine().cycles(),
            machine: session.machine_mut().snapshot(),
            heap: self.heap.clone(),
            palette: session.palette(),
        });
    }

    fn apply_edits(&self, machine: &mut dyn Machine) {
        for &(place, value) in self.edits.get(&machine.cycles()).into_iter().flatten() {
            match (place, machine.as_cpu()) {
                (Place::A, Some(cpu)) => cpu.set_a(value),
                (Place::D, Some(cpu)) => cpu.set_d(value),
                (Place::Pc, Some(cpu)) => cpu.set_pc(value),
                (Place::Word(address), Some(cpu)) => cpu.set_word(address, value),
                (Place::Word(address), None) => {
                    machine.as_vm().into_iter().for_each(|vm| vm.set_cell(address, value));
                }
                (_, None) => {}
            }
        }
    }

    /// `place` is not the keyboard's word.
    pub fn set(&mut self, session: &mut Session, place: Place, value: u16) {
        self.branch(session);
        let edits = self.edits.entry(session.machine().cycles()).or_default();
        edits.retain(|&(edited, _)| edited != place);
        edits.push((place, value));
        self.apply_edits(session.machine_mut());
    }

    /// The last cycle, up to `now`, at which the user has set `place`.
    pub fn last_edit(&self, place: Place, now: u64) -> Option<u64> {
        let mut edits = self.edits.range(..=now).rev();
        edits.find(|(_, all)| all.iter().any(|&(it, _)| it == place)).map(|(&cycle, _)| cycle)
    }

    pub fn has_edits(&self) -> bool {
        !self.edits.is_empty()
    }

    pub fn give_keys(&mut self, session: &mut Session, gift: Gift) {
        self.branch(session);
        self.typist.give(session.machine_mut().input_mut(), gift);
    }

    /// The key that is down in the window. It counts from the frontier on.
    pub fn set_window_key(&mut self, code: u16) {
        self.typist.window_key = code;
    }

    pub fn begin_motion(&mut self) {
        self.typist.forget_states();
    }

    /// Makes this moment the frontier, since a change is about to give it another future.
    fn branch(&mut self, session: &mut Session) {
        let now = session.machine().cycles();
        if now < self.frontier || !self.is_over(session) {
            session.carry_on();
        }
        if now < self.frontier {
            self.frontier = now;
            self.snapshots.drop_from(now + 1);
            self.edits.split_off(&(now + 1));
            // The keys of a list or a recording are still to come, but those of a person are not.
            if self.typist.forget() || session.is_live() {
                session.machine_mut().input_mut().hold(0);
            }
        }
    }
}
