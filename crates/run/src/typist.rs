//! Types text into `Keyboard.readChar`, one key a call.

use std::collections::VecDeque;

use crate::console::{BACKSPACE, NEW_LINE};
use crate::keys::{Keys, Press};

const ESCAPE: u16 = 140;

#[derive(Default)]
pub(crate) struct Typist {
    codes: VecDeque<u16>,
    /// Whether the text has come to its end.
    pub finished: bool,
}

impl Typist {
    /// Queues a line, with or without its line break; an empty one is the end of the text. What
    /// the Hack keyboard has no key for is left out.
    pub fn add_line(&mut self, line: &[u8], as_typed: bool) {
        self.finished = line.is_empty();
        self.codes.extend(line.iter().filter_map(|&byte| match byte {
            b' '..=b'~' if as_typed => Some(byte.into()),
            b' '..=b'~' => Some(byte.to_ascii_uppercase().into()),
            b'\t' => Some(b' '.into()),
            b'\n' => Some(NEW_LINE),
            0x08 | 0x7F => Some(BACKSPACE),
            0x1B => Some(ESCAPE),
            _ => None,
        }));
        if self.codes.back().is_some_and(|&code| code != NEW_LINE) {
            self.codes.push_back(NEW_LINE);
        }
    }

    /// The next keystroke. Some versions of `readChar` first wait for no key, and some read a key
    /// several times before they wait for its release.
    pub fn next_stroke(&mut self) -> Option<Keys> {
        let code = self.codes.pop_front()?;
        let mut stroke = Keys::default();
        stroke.push(Press { code: 0, reads: 2 });
        stroke.push(Press { code, reads: 4 });
        Some(stroke)
    }
}
