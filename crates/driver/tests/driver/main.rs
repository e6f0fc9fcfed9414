//! From files to a program.

mod linking;
mod mutations;
mod sizes;
mod unit_tests;
