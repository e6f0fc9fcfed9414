//! The VM language, its interpreter and the book's translator.

mod command;

pub use command::{Command, Module, Op, Program, Segment};
