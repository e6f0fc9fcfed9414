//! Register Duel.

mod bench;
mod computer;
mod games;
mod meetings;
mod model;
pub mod screen;
mod seat;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;
