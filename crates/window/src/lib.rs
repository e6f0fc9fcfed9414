//! The window that shows the screen, takes the keys and the mouse, and sounds the speaker.
//!
//! It knows nothing of ROMs or files: it drives a [`Computer`] in step with the wall clock.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "this is a shell")]

mod app;
mod canvas;
mod gpu;
mod keys;
mod layout;
mod mouse;
mod pace;
mod picture;
mod player;
mod quiet;
mod sound;

use std::fmt;

use hack_devices::{MouseEvent, Palette, Tone};
use winit::event_loop::EventLoop;

/// What the window runs.
pub trait Computer {
    /// Runs `cycles` more cycles. With `until_key_read`, it stops early, just after the first
    /// read of the keyboard. It is not called after [`Status::Ended`], until a reset or a reload.
    fn advance(&mut self, cycles: u64, until_key_read: bool) -> Status;

    /// Cycles run so far.
    fn cycles(&self) -> u64;

    /// Reads of the keyboard so far.
    fn key_reads(&self) -> u64;

    /// The 8,192 words of the screen.
    fn screen(&self) -> &[u16];

    /// Holds a key down, or none for 0.
    fn set_key(&mut self, code: u16);

    fn mouse(&mut self, event: MouseEvent);

    fn palette(&self) -> Palette;

    /// The tones to be heard that have been queued since the last call.
    fn take_tones(&mut self) -> Vec<Tone>;

    /// Starts the program again.
    fn reset(&mut self);

    /// Saves the screen. Returns a few words for the title, on where it went or why it did not.
    fn screenshot(&mut self) -> String;

    /// Asked about ten times a second. Returns whether a new program has been loaded.
    fn poll_reload(&mut self) -> bool {
        false
    }

    /// Asked at every tick, so that a debugger can stop the program and let it go on. Gives the
    /// status, if it has one to give.
    fn attend(&mut self) -> Option<Status> {
        None
    }

    /// Ctrl+P. Returns whether it has seen to the pause itself.
    fn toggle_pause(&mut self) -> bool {
        false
    }

    /// A click on this pixel, while [`Status::Held`].
    fn point_at(&mut self, _pixel: [u16; 2]) {}

    /// Called last, once, when a window that was opened has closed. Whatever is to be kept must be
    /// saved here: when the user quits from a macOS menu, the process ends inside [`run`].
    fn close(&mut self) {}
}

/// How things stand after [`Computer::advance`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    /// Running, but only to wait for a key, so that even at full speed the host may sleep.
    Waiting,
    /// The program has halted or faulted, as these few words say in the title. The window stays
    /// open on the last screen.
    Ended(String),
    /// A debugger has stopped the program, as these few words say in the title.
    Held(String),
    /// The window is to close.
    Close,
}

/// How fast to run, against the clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Speed {
    Factor(f64),
    Max,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// The program's name, for the title.
    pub name: String,
    pub clock_hz: u64,
    pub speed: Speed,
    /// Whether letters arrive as typed, and not always in upper case.
    pub keys_as_typed: bool,
}

/// The keys that work the window, as lines for a help text.
pub const KEY_HELP: &str = "\
Ctrl+P  pause or go on
Ctrl+R  reset
Ctrl++  twice as fast
Ctrl+-  half as fast
Ctrl+0  back to the first speed
Ctrl+M  as fast as possible, or back
Ctrl+S  save a screenshot
Ctrl+Q  close";

/// Why there is no window.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// No display could be reached.
    NoDisplay,
    /// There is a display, but a window could not be opened or drawn on it.
    Drawing(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::NoDisplay => write!(f, "there is no display to open a window on"),
            Error::Drawing(cause) => write!(f, "cannot draw a window: {cause}"),
        }
    }
}

impl std::error::Error for Error {}

/// Runs `computer` in a window, until that is closed. Call it once, on the main thread.
pub fn run(computer: &mut dyn Computer, options: &Options) -> Result<(), Error> {
    let events = EventLoop::new().map_err(|_| Error::NoDisplay)?;
    let mut app = app::App::new(computer, options);
    events.run_app(&mut app).map_err(|error| Error::Drawing(error.to_string()))?;
    app.finish()
}
