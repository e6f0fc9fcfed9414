//! A profile's figures, in the shape of its JSON. Fields may be added, but never changed.

use std::ops::Add;

use serde::Serialize;

pub(crate) const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Report {
    pub version: u32,
    pub program: String,
    pub clock_hz: u64,
    pub cycles: u64,
    pub waiting_cycles: u64,
    pub rom_words: u64,
    /// The cycles in stacks that there was no room for.
    pub other_stacks_cycles: u64,
    /// By falling self cycles.
    pub functions: Vec<Function>,
    /// By falling self cycles.
    pub lines: Vec<Line>,
    pub frames: Option<FrameReport>,
}

impl Report {
    pub fn work(&self) -> u64 {
        self.cycles - self.waiting_cycles
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Cost {
    pub self_cycles: u64,
    pub total_cycles: u64,
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        Cost {
            self_cycles: self.self_cycles + other.self_cycles,
            total_cycles: self.total_cycles + other.total_cycles,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Function {
    pub name: String,
    #[serde(flatten)]
    pub cost: Cost,
    /// The part of the total that was spent in `Sys.wait`.
    pub waiting_cycles: u64,
    /// The cost without that, for the table.
    #[serde(skip)]
    pub work: Cost,
    pub calls: u64,
    pub rom_words: u64,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Line {
    pub file: String,
    pub line: u32,
    pub function: String,
    #[serde(flatten)]
    pub cost: Cost,
    /// As for a function.
    pub waiting_cycles: u64,
    #[serde(skip)]
    pub work: Cost,
    pub rom_words: u64,
    /// The line's source, for the table.
    #[serde(skip)]
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct FrameReport {
    pub count: u64,
    /// The function whose call ends a frame; none for a keyboard read.
    pub ended_by: Option<String>,
    pub work: Spread,
    pub waiting: Spread,
    /// Work and waiting together.
    pub elapsed: Spread,
    pub per_second: f64,
    pub per_second_without_waiting: f64,
    pub worst: WorstFrameReport,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct WorstFrameReport {
    pub number: u64,
    pub work: u64,
    pub waiting: u64,
    /// By falling self cycles.
    pub functions: Vec<Share>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Share {
    pub name: String,
    #[serde(flatten)]
    pub cost: Cost,
}

/// Cycles a frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Spread {
    pub least: u64,
    pub mean: f64,
    /// The least figure that 99% of frames do not exceed.
    pub p99: u64,
    /// Whether there were too many different frames to tell apart, so that it is up to 0.05% high.
    pub p99_is_rounded: bool,
    pub worst: u64,
}
