//! Gives a test the keys that it has asked for, and tells when it waits for more.

use std::collections::VecDeque;

use hack_machine::{Keys, Machine};
use hack_platform::key::{READS_OF_PAUSE, READS_OF_PRESS};
use hack_platform::os;
use hack_run::RepeatFinder;
use hack_source::Diagnostic;

const MOST_UNREAD_KEYS: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct Typist {
    unread: VecDeque<u16>,
    repeats: RepeatFinder,
    /// The devices' replies at the last look.
    replies: u64,
}

impl Typist {
    pub fn press(&mut self, machine: &mut dyn Machine, key: u16) -> Result<(), Diagnostic> {
        if self.unread.len() == MOST_UNREAD_KEYS {
            let error = format!("the test has pressed {MOST_UNREAD_KEYS} keys that nothing reads");
            return Err(Diagnostic::error(error));
        }
        self.unread.push_back(key);
        if machine.input().is_held() {
            // The next read then stops the machine, for `Typist::go_on`.
            machine.input_mut().play(Keys::default());
        }
        Ok(())
    }

    pub fn hold(&mut self, machine: &mut dyn Machine, key: u16) {
        self.unread.clear();
        self.repeats.forget();
        machine.input_mut().hold(key);
    }

    /// The machine has read all of a keystroke, and is about to read again.
    pub fn go_on(&mut self, machine: &mut dyn Machine) {
        self.repeats.forget();
        let Some(key) = self.unread.pop_front() else { return machine.input_mut().hold(0) };
        // A `readChar` may first wait for no key. A program that polls sees the key at once.
        let is_typed = machine.calls().iter().any(|it| it.function.starts_with(os::READ_PREFIX));
        let (before, after) = if is_typed { (READS_OF_PAUSE, 1) } else { (0, READS_OF_PAUSE) };
        machine.input_mut().play(Keys::from_iter([(0, before), (key, READS_OF_PRESS), (0, after)]));
    }

    /// Whether a machine that has just read the keyboard is sure to do so for ever.
    pub fn is_waited_for(&mut self, machine: &dyn Machine) -> bool {
        let input = machine.input();
        let replies = input.taken().saturating_sub(input.reads());
        // The clock may end the wait.
        if std::mem::replace(&mut self.replies, replies) != replies || !input.is_held() {
            self.repeats.forget();
            return false;
        }
        self.repeats.repeats(machine.hidden_state(), machine.ram())
    }
}
