//! From the host's key events to the one word that the Hack keyboard shows.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use winit::keyboard::PhysicalKey;

/// How long a change waits for a program that is not reading the keyboard.
const PATIENCE: Duration = Duration::from_secs(2);

/// A key that works the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Control {
    Pause,
    Reset,
    Faster,
    Slower,
    FirstSpeed,
    MaxSpeed,
    Screenshot,
    Close,
}

impl Control {
    /// What `character` does while Ctrl or Cmd is down. The Hack keyboard has neither.
    pub fn of_chord(character: char) -> Option<Control> {
        Some(match character.to_ascii_lowercase() {
            'p' => Control::Pause,
            'r' => Control::Reset,
            '+' | '=' => Control::Faster,
            '-' => Control::Slower,
            '0' => Control::FirstSpeed,
            'm' => Control::MaxSpeed,
            's' => Control::Screenshot,
            'q' => Control::Close,
            _ => return None,
        })
    }
}

/// The newest held key wins, and each change lasts until the program has read it.
#[derive(Debug, Default)]
pub(crate) struct Keyboard {
    /// Oldest first.
    held: Vec<(PhysicalKey, u16)>,
    /// Changes that the program has yet to be shown, with when they happened.
    changes: VecDeque<(u16, Instant)>,
    shown: u16,
    /// The count of reads when `shown` was put up.
    shown_at: Option<u64>,
    /// When the change to `shown` happened.
    shown_since: Option<Instant>,
}

impl Keyboard {
    pub fn press(&mut self, key: PhysicalKey, code: u16, now: Instant) {
        self.held.retain(|&(held, _)| held != key);
        self.held.push((key, code));
        self.note_change(now);
    }

    pub fn release(&mut self, key: PhysicalKey, now: Instant) {
        self.held.retain(|&(held, _)| held != key);
        self.note_change(now);
    }

    pub fn release_all(&mut self, now: Instant) {
        self.held.clear();
        self.note_change(now);
    }

    /// Drops what a program that has gone did not read.
    pub fn forget_changes(&mut self) {
        self.changes.clear();
        (self.shown, self.shown_at) = (self.newest(), None);
    }

    /// The code to show to a program that has read the keyboard `reads` times.
    pub fn code(&mut self, reads: u64, now: Instant) -> u16 {
        while let Some(&(code, when)) = self.changes.front()
            && (self.shown_at != Some(reads) || now.duration_since(when) > PATIENCE)
        {
            (self.shown, self.shown_at, self.shown_since) = (code, Some(reads), Some(when));
            self.changes.pop_front();
        }
        self.shown
    }

    /// Whether a change from before `when` is still to be read by a program that has made `reads`.
    pub fn is_behind(&self, when: Instant, reads: u64) -> bool {
        self.shown_at == Some(reads) && self.shown_since.is_some_and(|since| since <= when)
            || self.changes.front().is_some_and(|&(_, change)| change <= when)
    }

    fn newest(&self) -> u16 {
        self.held.last().map_or(0, |&(_, code)| code)
    }

    fn note_change(&mut self, now: Instant) {
        let last = self.changes.back().map_or(self.shown, |&(code, _)| code);
        if self.newest() != last {
            self.changes.push_back((self.newest(), now));
        }
    }
}

#[cfg(test)]
mod tests {
    use winit::keyboard::KeyCode;

    use super::*;

    const A: PhysicalKey = PhysicalKey::Code(KeyCode::KeyA);
    const B: PhysicalKey = PhysicalKey::Code(KeyCode::KeyB);

    #[test]
    fn the_newest_held_key_wins() {
        let (mut keyboard, now) = (Keyboard::default(), Instant::now());
        keyboard.press(A, 65, now);
        keyboard.press(B, 66, now);
        keyboard.release(B, now);
        assert_eq!([0, 1, 2, 3].map(|reads| keyboard.code(reads, now)), [65, 66, 65, 65]);
        keyboard.release_all(now);
        assert_eq!(keyboard.code(4, now), 0);
    }

    #[test]
    fn taps_last_until_they_are_read() {
        let (mut keyboard, now) = (Keyboard::default(), Instant::now());
        for _ in 0..2 {
            keyboard.press(A, 65, now);
            keyboard.release(A, now);
        }
        let seen = [0, 0, 0, 1, 1, 2, 3].map(|reads| keyboard.code(reads, now));
        assert_eq!(seen, [65, 65, 65, 0, 0, 65, 0]);
    }

    #[test]
    fn it_is_behind_until_the_earlier_changes_are_read() {
        let (mut keyboard, now) = (Keyboard::default(), Instant::now());
        keyboard.press(A, 65, now);
        keyboard.release(A, now + PATIENCE / 2);
        let mut is_behind = |reads| {
            keyboard.code(reads, now);
            keyboard.is_behind(now + PATIENCE / 4, reads)
        };
        assert_eq!([0, 0, 1].map(&mut is_behind), [true, true, false]);
    }

    #[test]
    fn a_tap_that_nothing_reads_goes_stale() {
        let (mut keyboard, now) = (Keyboard::default(), Instant::now());
        keyboard.press(A, 65, now);
        keyboard.release(A, now);
        assert_eq!(keyboard.code(0, now), 65);
        assert_eq!(keyboard.code(0, now + 2 * PATIENCE), 0);
    }
}
