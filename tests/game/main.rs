//! Hackenstein 3D, played by keys on its real ROM and judged by what its screen shows.

#[path = "../common/mod.rs"]
mod common;

mod frames;
mod game;
mod levels;
mod maze;
mod modes;
mod play;
mod rays;
mod screen;
