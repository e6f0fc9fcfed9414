//! The product as a user meets it: the `hack` binary, its files and its messages.

#[path = "../common/mod.rs"]
mod common;

mod arithmetic;
mod assets;
#[cfg(unix)]
mod browser;
mod budgets;
mod built_in;
mod chips;
mod commands;
mod compare;
mod console;
mod counts;
mod course;
mod debug;
mod devices;
#[cfg(all(feature = "window", target_os = "linux"))]
mod display;
mod duel;
mod fault_values;
mod faults;
mod fmt;
mod grading;
mod lab;
mod language;
#[cfg(feature = "lsp")]
mod lsp;
mod memory;
mod messy;
mod names;
mod optimiser;
mod os;
mod os_screen;
mod outputs;
mod own_os;
#[cfg(unix)]
mod page;
mod profile;
mod recordings;
mod released;
mod running;
mod script_files;
mod script_reports;
mod scripts;
mod units;
mod warnings;
#[cfg(unix)]
mod web;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;
