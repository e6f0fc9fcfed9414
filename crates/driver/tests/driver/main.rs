//! From files to a program.

mod linking;
mod mutations;
mod unit_tests;
