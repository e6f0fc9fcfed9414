//! A profile's figures, in the shape of its JSON. Fields may be added, but never changed.

use serde::Serialize;

use crate::frames::FrameRun;

pub(crate) const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Report {
    pub version: u32,
    pub program: String,
    pub clock_hz: u64,
    pub cycles: u64,
    pub waiting_cycles: u64,
    pub rom_words: u64,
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

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Function {
    pub name: String,
    #[serde(flatten)]
    pub cost: Cost,
    /// The part of the total that was spent in `Sys.wait`.
    pub waiting_cycles: u64,
    /// The same part of the self cycles, for the table.
    #[serde(skip)]
    pub self_waiting_cycles: u64,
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
    pub worst: u64,
}

impl Spread {
    /// None if there are no frames.
    pub fn of(runs: &[FrameRun], cycles: impl Fn(&FrameRun) -> u64) -> Option<Spread> {
        let mut sorted: Vec<(u64, u64)> = runs.iter().map(|run| (cycles(run), run.count)).collect();
        sorted.sort_unstable();
        let frames: u64 = sorted.iter().map(|(_, count)| count).sum();
        let sum: u64 = sorted.iter().map(|(cycles, count)| cycles * count).sum();
        let mut below = 0;
        let p99 = sorted.iter().find(|(_, count)| {
            below += count;
            below >= frames - frames / 100
        });
        Some(Spread {
            least: sorted.first()?.0,
            mean: sum as f64 / frames as f64,
            p99: p99?.0,
            worst: sorted.last()?.0,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_percentile_leaves_out_one_frame_in_a_hundred() {
        let spread = |runs: &[(u64, u64)]| {
            let runs: Vec<_> =
                runs.iter().map(|&(work, count)| FrameRun { work, waiting: 0, count }).collect();
            Spread::of(&runs, |run| run.work)
        };
        let expected = Spread { least: 10, mean: 20.1, p99: 20, worst: 1010 };
        assert_eq!(spread(&[(1010, 1), (10, 98), (20, 1)]), Some(expected));
        assert_eq!(spread(&[(1010, 1), (10, 98)]).unwrap().p99, 1010);
        assert_eq!(spread(&[]), None);
    }
}
