//! One run of a program, as the window, headless runs and the profiler see it.
//!
//! A [`Session`] runs a machine a slice of cycles at a time. Its observers hear of every stop:
//! `keyboard`, `console`, `faults`, `ending`, the devices' `port` and the `picture` camera.

mod console;
mod dead_end;
mod ending;
mod faults;
mod feed;
mod frames;
mod heap;
mod keyboard;
mod names;
mod observer;
mod options;
mod picture;
mod polling;
mod port;
mod recording;
mod repeat;
mod replies;
mod report;
mod rerun;
mod round;
mod session;
mod stuck;
pub mod values;
mod words;

pub use console::Console;
pub use faults::ToldLines;
pub use heap::live_blocks_table;
pub use observer::End;
pub use options::{Input, Options};
pub use picture::png;
pub use recording::{Recording, Setting};
pub use repeat::RepeatFinder;
pub use report::FaultReport;
pub use session::{Session, Status};
pub use words::{Assignment, PlacedWords, Words};
