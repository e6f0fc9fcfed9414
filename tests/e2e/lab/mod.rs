//! Logic Lab: its rules against a search of our own, and its real ROM as a user works it.

pub mod app;
mod cost;
mod files;
mod grid;
mod puzzles;
mod rules;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;
pub mod working;
