//! The pointer, its buttons, and the clicks that the program has yet to take.

use std::collections::VecDeque;

/// Past so many that wait, the oldest is dropped.
pub const MOST_CLICKS: usize = 64;
/// A second press makes a double click within this time, and so many of the screen's pixels.
pub const DOUBLE_CLICK_MILLIS: u64 = 400;
pub const DOUBLE_CLICK_PIXELS: u16 = 3;

/// With the number that `Mouse.nextClick` gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Click {
    Left = 1,
    Right = 2,
    /// The second of two with the left button.
    Double = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MouseEvent {
    /// To this x and y of the screen.
    Moved([u16; 2]),
    /// Which buttons are down now.
    Buttons { left: bool, right: bool },
    /// At this x and y, which the pointer may since have left.
    Clicked(Click, [u16; 2]),
}

#[derive(Default)]
pub struct Mouse {
    pub(crate) place: [u16; 2],
    pub(crate) buttons: u16,
    clicks: VecDeque<(Click, [u16; 2])>,
    /// The place of the last click that was taken.
    pub(crate) clicked_at: [u16; 2],
}

impl Mouse {
    pub fn handle(&mut self, event: MouseEvent) {
        match event {
            MouseEvent::Moved(place) => self.place = place,
            MouseEvent::Buttons { left, right } => {
                self.buttons = u16::from(left) + 2 * u16::from(right);
            }
            MouseEvent::Clicked(click, place) => {
                if self.clicks.len() == MOST_CLICKS {
                    self.clicks.pop_front();
                }
                self.clicks.push_back((click, place));
            }
        }
    }

    pub(crate) fn has_clicks(&self) -> bool {
        !self.clicks.is_empty()
    }

    pub(crate) fn next_click(&mut self) -> u16 {
        let Some((click, place)) = self.clicks.pop_front() else { return 0 };
        self.clicked_at = place;
        click as u16
    }

    pub(crate) fn forget_clicks(&mut self) {
        self.clicks.clear();
        self.clicked_at = [0, 0];
    }
}
