//! Which moment of the screen to show.
//!
//! The Hack screen has no second buffer, so at an arbitrary moment a frame is half drawn. A frame
//! is likely whole once the screen has stood still for a while, or else when the program reads the
//! keyboard. A program that does neither is shown as it draws.

use std::time::{Duration, Instant};

use hack_devices::Palette;
use hack_platform::{ROW_WORDS, SCREEN_HEIGHT, SCREEN_WIDTH, SCREEN_WORDS as WORDS, WORD_PIXELS};

pub(crate) const WIDTH: u32 = SCREEN_WIDTH as u32;
pub(crate) const HEIGHT: u32 = SCREEN_HEIGHT as u32;

/// How long an old picture is kept in the hope of a whole new one.
const LONGEST_HOLD: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub(crate) struct Picture {
    shown: Vec<u16>,
    palette: Palette,
    latest: Vec<u16>,
    /// The screen at this tick's first keyboard read.
    at_key_read: Option<Vec<u16>>,
    /// Cycles since the screen changed.
    still_for: u64,
    was_still: bool,
    whole_at: Instant,
    /// Whether `shown` has changed since it was last drawn.
    pub is_new: bool,
}

impl Picture {
    pub fn new(now: Instant) -> Picture {
        Picture {
            shown: vec![0; WORDS],
            palette: Palette::default(),
            latest: vec![0; WORDS],
            at_key_read: None,
            still_for: 0,
            was_still: false,
            whole_at: now,
            is_new: false,
        }
    }

    pub fn wants_key_read(&self) -> bool {
        self.at_key_read.is_none()
    }

    /// Takes in the screen after `cycles` more cycles.
    pub fn observe(&mut self, screen: &[u16], cycles: u64, at_key_read: bool) {
        if self.latest == screen {
            self.still_for = self.still_for.saturating_add(cycles);
        } else {
            screen.clone_into(&mut self.latest);
            self.still_for = 0;
        }
        if at_key_read {
            self.at_key_read = Some(screen.to_vec());
        }
    }

    /// Ends a tick. A screen counts as still after `still` cycles with no change.
    pub fn choose(&mut self, still: u64, now: Instant) {
        let is_still = self.still_for >= still;
        let was_still = std::mem::replace(&mut self.was_still, is_still);
        match self.at_key_read.take() {
            _ if is_still => {
                self.whole_at = now;
                self.show_latest();
            }
            // A program that rests between frames may read keys while its sprites are erased.
            Some(screen) if !was_still => {
                self.whole_at = now;
                self.is_new |= self.shown != screen;
                self.shown = screen;
            }
            _ if now.duration_since(self.whole_at) > LONGEST_HOLD => self.show_latest(),
            _ => {}
        }
    }

    pub fn show_latest(&mut self) {
        self.is_new |= self.shown != self.latest;
        self.shown.clone_from(&self.latest);
    }

    pub fn set_palette(&mut self, palette: Palette) {
        self.is_new |= std::mem::replace(&mut self.palette, palette) != palette;
    }

    pub fn palette(&self) -> Palette {
        self.palette
    }

    pub fn words(&self) -> &[u16] {
        &self.shown
    }

    pub fn is_ink(&self, x: u32, y: u32) -> bool {
        let word = self.shown.get(y as usize * ROW_WORDS + x as usize / WORD_PIXELS);
        word.is_some_and(|word| word >> (x as usize % WORD_PIXELS) & 1 == 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tick(picture: &mut Picture, slices: &[(u16, bool)], now: Instant) -> u16 {
        for &(word, at_key_read) in slices {
            picture.observe(&[word; WORDS], 10, at_key_read);
        }
        picture.choose(10, now);
        picture.shown[0]
    }

    #[test]
    fn a_busy_program_is_shown_as_at_its_keyboard_read() {
        let now = Instant::now();
        assert_eq!(tick(&mut Picture::new(now), &[(1, false), (2, true), (3, false)], now), 2);
    }

    #[test]
    fn a_resting_program_is_shown_at_rest() {
        let now = Instant::now();
        let mut picture = Picture::new(now);
        assert_eq!(tick(&mut picture, &[(1, true), (2, false), (2, false)], now), 2);
        assert_eq!(tick(&mut picture, &[(3, true), (4, false)], now), 2);
        assert_eq!(tick(&mut picture, &[(4, false)], now), 4);
    }

    #[test]
    fn a_long_drawing_is_shown_as_it_grows() {
        let now = Instant::now();
        let mut picture = Picture::new(now);
        assert_eq!(tick(&mut picture, &[(1, false)], now), 0);
        assert_eq!(tick(&mut picture, &[(2, false)], now + 2 * LONGEST_HOLD), 2);
        assert_eq!(tick(&mut picture, &[(3, false)], now + 2 * LONGEST_HOLD), 3);
    }
}
