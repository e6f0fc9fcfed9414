//! Hackenstein 3D, played by keys on its real ROM and judged by what its screen shows.

#[path = "../common/mod.rs"]
mod common;

mod bot;
mod figures;
mod frames;
mod game;
mod levels;
mod maze;
mod modes;
mod play;
mod raid;
mod raid_devices;
mod raid_frames;
mod raid_rules;
mod rays;
mod screen;
