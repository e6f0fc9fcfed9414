//! Which statement last wrote a word, or drew a pixel.

use hack_platform::{KEYBOARD, ROW_WORDS, SCREEN, SCREEN_HEIGHT, SCREEN_WIDTH, WORD_PIXELS};

use crate::time::{Leg, Quarry, Traps};
use crate::{Place, Result, View};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Question {
    pub(crate) place: Place,
    /// The bits whose change is sought. With none, any write counts, even of the same value.
    mask: Option<u16>,
    bits: u16,
}

impl Question {
    /// Of a register or the key only a change can be seen.
    pub(crate) fn of(place: Place) -> Question {
        let is_written = matches!(place, Place::Word(address) if address != KEYBOARD);
        Question { place, mask: (!is_written).then_some(u16::MAX), bits: 0 }
    }

    /// A word has 16 pixels, and is written for any of them. So this is the pixel's last change.
    pub(crate) fn pixel(x: i16, y: i16) -> Result<Question> {
        let within = |it: i16, size| usize::try_from(it).ok().filter(|&it| it < size);
        let (x, y) = within(x, SCREEN_WIDTH).zip(within(y, SCREEN_HEIGHT)).ok_or_else(|| {
            format!(
                "the screen's pixels run from 0 0 to {} {}",
                SCREEN_WIDTH - 1,
                SCREEN_HEIGHT - 1
            )
        })?;
        let place = Place::Word(SCREEN + (y * ROW_WORDS + x / WORD_PIXELS) as u16);
        Ok(Question { place, mask: Some(1 << (x % WORD_PIXELS)), bits: 0 })
    }

    pub(crate) fn read(&self, view: &View<'_>) -> u16 {
        view.read(self.place) & self.mask.unwrap_or(u16::MAX)
    }
}

impl Quarry for Question {
    type Find = ();

    fn begin(&mut self, view: &View<'_>) {
        self.bits = self.read(view);
    }

    fn traps(&self) -> Traps {
        let mut traps = Traps::default();
        traps.watch(self.place);
        traps
    }

    fn look(&mut self, view: &View<'_>, leg: Leg, _: u64) -> Option<(u64, ())> {
        let bits = self.read(view);
        let has_changed = std::mem::replace(&mut self.bits, bits) != bits;
        let is_written = matches!(leg, Leg::Written(it) if self.place == Place::Word(it));
        let is_found = if self.mask.is_some() { has_changed } else { is_written };
        Some((view.machine.cycles().checked_sub(1).filter(|_| is_found)?, ()))
    }
}
