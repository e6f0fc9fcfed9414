//! Exact cycle profiles and their reports.
//!
//! A [`Profiler`] runs the CPU and hears every jump. Between two jumps the words run in order, so
//! that is enough to charge every cycle to a word, a line, a call stack and a frame.

mod compare;
mod counters;
mod figures;
mod folded;
mod frames;
mod histogram;
mod html;
mod index;
mod profile;
mod profiler;
mod report;
mod shared;
mod stacks;
mod table;
mod tally;
mod timeline;
mod totals;

pub use compare::Baseline;
pub use profile::Profile;
pub use profiler::Profiler;
