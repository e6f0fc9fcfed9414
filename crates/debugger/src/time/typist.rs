//! The keys at the frontier: those that `key` gives, and the window's. It also finds out when the
//! program can do nothing more without another.

use std::collections::VecDeque;

use hack_machine::{InputLog, Keys, Machine, Press, Stop, Tracer};
use hack_platform::key::{READS_OF_PAUSE, READS_OF_PRESS};
use hack_run::{RepeatFinder, Session};

use super::Leg;

/// The reads of a key that stays down until the next, or until the program waits for its release.
const HELD: u64 = u64::MAX;

const PAUSE: Press = Press { code: 0, reads: READS_OF_PAUSE };

/// What `key` gives.
pub(crate) enum Gift {
    Held(u16),
    /// Each key is pressed and released, as `Keyboard.readChar` needs.
    Text(Vec<u16>),
    /// For just so many reads, as with `--keys`.
    Counted(Keys),
}

fn stroke(code: u16) -> [Press; 2] {
    [Press { code, reads: READS_OF_PRESS }, PAUSE]
}

#[derive(Default)]
pub(super) struct Typist {
    has_person: bool,
    pub window_key: u16,
    /// The window's key as it was last passed on. Only a change may replace a key that was given.
    passed_key: u16,
    queue: VecDeque<Press>,
    /// The press that the machine has, and its count of reads when it got it.
    given: Option<(Press, u64)>,
    states: RepeatFinder,
    has_repeated: bool,
}

impl Typist {
    pub fn new(has_person: bool) -> Typist {
        Typist { has_person, ..Typist::default() }
    }

    /// Drops the keys that are left, and tells whether the machine has one of them.
    pub fn forget(&mut self) -> bool {
        self.queue.clear();
        self.passed_key = 0;
        self.given.take().is_some()
    }

    pub fn forget_states(&mut self) {
        self.states.forget();
        self.has_repeated = false;
    }

    /// A held key that no read has seen yet becomes a stroke, so that it is not lost.
    pub fn give(&mut self, input: &mut InputLog, gift: Gift) {
        let mut last = self.given.map(|(press, _)| press);
        let held = self.given.take_if(|(press, _)| press.reads == HELD);
        let unread = held.filter(|&(_, reads)| reads == input.reads()).map(|(press, _)| press);
        let unread = unread.or_else(|| self.queue.pop_back_if(|press| press.reads == HELD));
        self.queue.extend(unread.into_iter().flat_map(|press| stroke(press.code)));
        last = self.queue.back().copied().or(last);
        // One key comes up before the next goes down.
        let pause = last.filter(|press| press.code != 0).map(|_| PAUSE);
        match gift {
            Gift::Held(code) => {
                self.queue.extend(pause.filter(|_| code != 0));
                self.queue.push_back(Press { code, reads: HELD });
            }
            Gift::Text(codes) => {
                self.queue.extend(pause.into_iter().chain(codes.into_iter().flat_map(stroke)));
            }
            Gift::Counted(keys) => self.queue.extend(keys.presses()),
        }
        if self.given.is_none() {
            self.feed(input);
        }
    }

    fn feed(&mut self, input: &mut InputLog) {
        let next = self.queue.pop_front();
        match next {
            None => input.hold(0),
            Some(Press { code, reads: HELD }) => input.hold(code),
            Some(press) => input.play(Keys::from_iter([(press.code, press.reads)])),
        }
        let is_release = |press: &Press| *press == Press { code: 0, reads: HELD };
        self.given = next.filter(|press| !is_release(press)).map(|press| (press, input.reads()));
        self.forget_states();
    }

    pub fn follow_window(&mut self, session: &mut Session) {
        if self.window_key != self.passed_key && session.is_live() {
            if self.forget() {
                session.machine_mut().input_mut().hold(0);
            }
            self.passed_key = self.window_key;
            session.set_key(self.window_key);
        }
    }

    fn is_holding(&self) -> bool {
        self.given.is_some_and(|(press, _)| press.reads == HELD)
    }

    /// Whether the run must stop at each keyboard read, to see whether it has been there before.
    pub fn seeks_wait(&self) -> bool {
        self.is_holding() || !self.has_person && self.given.is_none()
    }

    /// A program that waits while a key is held gets its release.
    pub fn after_leg(&mut self, session: &mut Session, is_idle: bool) -> Leg {
        let is_waiting = std::mem::take(&mut self.has_repeated) || is_idle;
        if !is_waiting {
            Leg::Over
        } else if self.is_holding() {
            self.feed(session.machine_mut().input_mut());
            session.carry_on();
            Leg::Over
        } else if self.has_person {
            Leg::Idle
        } else {
            Leg::Starved
        }
    }
}

impl Tracer for Typist {
    fn run(&mut self, machine: &mut dyn Machine, cycles: u64) -> Stop {
        match machine.run(cycles) {
            Stop::KeysUsedUp if self.given.is_some() => {
                self.feed(machine.input_mut());
                Stop::Limit
            }
            Stop::KeyRead if self.seeks_wait() && machine.input().is_held() => {
                self.has_repeated = self.states.repeats(machine.hidden_state(), machine.ram());
                Stop::KeyRead
            }
            // Time or a partner may end the wait. With no window, the mouse cannot.
            Stop::Request(request) if self.has_person || !request.operation.is_of_mouse() => {
                self.forget_states();
                Stop::Request(request)
            }
            stop => stop,
        }
    }

    fn hears_every_turn(&self) -> bool {
        false
    }
}
