//! From files to a program.

mod linking;
mod mutations;
