//! From the host's pointer to the Hack screen's pixels, and from its presses to clicks.

use std::time::{Duration, Instant};

use hack_devices::{Click, DOUBLE_CLICK_MILLIS, DOUBLE_CLICK_PIXELS, MouseEvent};
use winit::dpi::PhysicalPosition;
use winit::event::MouseButton;

use crate::canvas::Placement;
use crate::picture::{HEIGHT, WIDTH};

const DOUBLE_TIME: Duration = Duration::from_millis(DOUBLE_CLICK_MILLIS);

#[derive(Debug, Default)]
pub(crate) struct Mouse {
    /// The screen's nearest pixel.
    pub place: [u16; 2],
    is_on_screen: bool,
    left: bool,
    right: bool,
    /// A left click that another would make double.
    single: Option<(Instant, [u16; 2])>,
}

impl Mouse {
    pub fn move_to(&mut self, to: PhysicalPosition<f64>, picture: Placement) -> MouseEvent {
        let pixel =
            |at: f64, edge: u32| ((at - f64::from(edge)) / f64::from(picture.scale)).floor();
        let (x, y) = (pixel(to.x, picture.left), pixel(to.y, picture.top));
        let nearest = [x.clamp(0.0, f64::from(WIDTH - 1)), y.clamp(0.0, f64::from(HEIGHT - 1))];
        (self.place, self.is_on_screen) = (nearest.map(|it| it as u16), nearest == [x, y]);
        MouseEvent::Moved(self.place)
    }

    /// A press on the border round the picture is none.
    pub fn set_button(&mut self, button: MouseButton, is_down: bool) -> MouseEvent {
        match button {
            MouseButton::Left => self.left = is_down && self.is_on_screen,
            MouseButton::Right => self.right = is_down && self.is_on_screen,
            _ => {}
        }
        MouseEvent::Buttons { left: self.left, right: self.right }
    }

    /// The click that a press makes.
    pub fn click(&mut self, button: MouseButton, now: Instant) -> Option<Click> {
        let is_near = |place: [u16; 2]| {
            place
                .iter()
                .zip(self.place)
                .all(|(then, now)| then.abs_diff(now) <= DOUBLE_CLICK_PIXELS)
        };
        let first = self.single.take();
        match button {
            _ if !self.is_on_screen => None,
            MouseButton::Left
                if first
                    .is_some_and(|(when, place)| now - when <= DOUBLE_TIME && is_near(place)) =>
            {
                Some(Click::Double)
            }
            MouseButton::Left => {
                self.single = Some((now, self.place));
                Some(Click::Left)
            }
            MouseButton::Right => Some(Click::Right),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PICTURE: Placement = Placement { left: 10, top: 20, scale: 2 };

    #[test]
    fn the_pointer_is_at_the_nearest_pixel_and_the_border_takes_no_click() {
        let (mut mouse, now) = (Mouse::default(), Instant::now());
        for (to, place, click) in [
            ((13.9, 20.0), [1, 0], Some(Click::Right)),
            ((9.5, 30.0), [0, 5], None),
            ((1033.0, 531.0), [511, 255], Some(Click::Right)),
            ((5000.0, -7.0), [511, 0], None),
        ] {
            assert_eq!(mouse.move_to(to.into(), PICTURE), MouseEvent::Moved(place));
            assert_eq!(mouse.click(MouseButton::Right, now), click);
        }
    }

    #[test]
    fn a_double_click_is_two_presses_close_in_time_and_place() {
        let (mut mouse, start) = (Mouse::default(), Instant::now());
        let presses = [(0, 50.0), (100, 52.0), (200, 52.0), (700, 52.0), (800, 70.0), (900, 70.0)];
        let clicks = presses.map(|(millis, x)| {
            mouse.move_to((x, 50.0).into(), PICTURE);
            mouse.click(MouseButton::Left, start + Duration::from_millis(millis)).unwrap() as u8
        });
        assert_eq!(clicks, [1, 3, 1, 1, 1, 3]);
    }
}
