//! Gives a run its keys: a person's, a list's, or text that is typed into `Keyboard.readChar`.

use std::collections::VecDeque;

use hack_machine::{Keys, Machine, Stop};
use hack_platform::key::{BACKSPACE, ESCAPE, NEW_LINE, READS_OF_PAUSE, READS_OF_PRESS};
use hack_platform::os::{self, Hook};

use crate::observer::{End, Leg, Observer, Verdict};
use crate::repeat::RepeatFinder;
use crate::{FaultReport, Input};

#[derive(Default)]
pub(crate) struct Keyboard {
    pub input: Input,
    has_cycle_limit: bool,
    /// Text that is yet to be typed, one key a call.
    codes: VecDeque<u16>,
    has_text_ended: bool,
    /// Whether a keystroke of that text is still to be read.
    is_typing: bool,
    repeats: RepeatFinder,
    /// Whether the request that the machine has stopped at waits on a link that is down.
    pub is_request_in_vain: bool,
}

impl Keyboard {
    pub fn new(input: Input, has_cycle_limit: bool) -> Self {
        Self { input, has_cycle_limit, ..Self::default() }
    }

    fn takes_text(&self) -> bool {
        matches!(self.input, Input::Text { .. })
    }

    /// Whether only the program's asking for a character could bring another key, and nothing but
    /// the program can end the run.
    fn may_starve(&self) -> bool {
        self.takes_text() && !self.is_typing && !self.has_cycle_limit
    }

    /// The program polls for ever. A `readLine` that does not call `readChar` still gets its text.
    fn starve(&mut self, machine: &mut dyn Machine) -> Option<Verdict> {
        if machine.calls().iter().any(|call| call.function.starts_with(os::READ_PREFIX)) {
            self.type_key(machine)
        } else {
            no_key(machine)
        }
    }

    pub fn type_key(&mut self, machine: &mut dyn Machine) -> Option<Verdict> {
        let stroke = match self.codes.pop_front() {
            Some(code) => Keys::from_iter([(0, READS_OF_PAUSE), (code, READS_OF_PRESS)]),
            // The program goes on to its next keyboard read, so that its cursor is on the screen.
            None if self.has_text_ended => Keys::default(),
            None => return Some(Verdict::NeedsLine),
        };
        self.keys_change(stroke != Keys::default());
        machine.input_mut().play(stroke);
        None
    }

    /// Earlier states prove nothing from here on.
    fn keys_change(&mut self, is_typing: bool) {
        self.repeats.forget();
        self.is_typing = is_typing;
    }

    /// Queues a line, with or without its line break; an empty one is the end of the text. What
    /// the Hack keyboard has no key for is left out.
    pub fn add_line(&mut self, line: &[u8], as_typed: bool) {
        const ASCII_BACKSPACE: u8 = 0x08;
        const ASCII_ESCAPE: u8 = 0x1B;
        const ASCII_DELETE: u8 = 0x7F;
        self.has_text_ended = line.is_empty();
        self.codes.extend(line.iter().filter_map(|&byte| match byte {
            b' '..=b'~' if as_typed => Some(byte.into()),
            b' '..=b'~' => Some(byte.to_ascii_uppercase().into()),
            b'\t' => Some(b' '.into()),
            b'\n' => Some(NEW_LINE),
            ASCII_BACKSPACE | ASCII_DELETE => Some(BACKSPACE),
            ASCII_ESCAPE => Some(ESCAPE),
            _ => None,
        }));
        if self.codes.back().is_some_and(|&code| code != NEW_LINE) {
            self.codes.push_back(NEW_LINE);
        }
    }
}

fn no_key(machine: &dyn Machine) -> Option<Verdict> {
    Some(Verdict::End(End::NoKey(FaultReport::no_key(machine))))
}

impl Observer for Keyboard {
    fn start(&mut self, machine: &mut dyn Machine) {
        self.keys_change(false);
        match &self.input {
            Input::Keys(keys) => machine.input_mut().play(keys.clone()),
            Input::Replay(recording) => machine.input_mut().play(recording.keys.clone()),
            Input::Live | Input::Text { .. } => {}
        }
    }

    fn prepare(&mut self, _: &mut dyn Machine, leg: &mut Leg) {
        leg.stop_at.hooks = true;
        leg.stop_at.key_read |= self.may_starve();
    }

    fn observe(&mut self, machine: &mut dyn Machine, stop: &Stop) -> Option<Verdict> {
        match stop {
            Stop::KeysUsedUp if !self.takes_text() => Some(Verdict::End(End::KeysUsedUp)),
            Stop::WaitingForKey if !self.takes_text() => Some(Verdict::Idle),
            Stop::Called(Hook::ReadChar, _) if self.takes_text() => self.type_key(machine),
            Stop::KeyRead if self.may_starve() => {
                let repeats = self.repeats.repeats(machine.hidden_state(), machine.ram());
                if repeats { self.starve(machine) } else { None }
            }
            // Time or a partner may end the wait. A run that takes text has no mouse to do so.
            Stop::Request(request)
                if !request.operation.is_of_mouse() && !self.is_request_in_vain =>
            {
                self.repeats.forget();
                None
            }
            Stop::WaitingForKey if self.may_starve() => self.starve(machine),
            Stop::KeysUsedUp if self.is_typing => {
                self.keys_change(false);
                machine.input_mut().hold(0);
                None
            }
            Stop::KeysUsedUp | Stop::WaitingForKey => no_key(machine),
            _ => None,
        }
    }
}
