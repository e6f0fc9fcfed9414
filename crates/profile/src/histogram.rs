//! How many frames took each number of cycles.

use rustc_hash::FxHashMap;

use crate::report::Spread;

/// Frames under this many cycles come too fast for a hash table.
const SHORT: u64 = 1 << SIGNIFICANT_BITS;
/// The most lengths of longer frames that are told apart. It takes five thousand million cycles
/// to have so many.
const MOST_LENGTHS: usize = 100_000;
/// What is kept of each length after that: enough for an error under 0.05%.
const SIGNIFICANT_BITS: u32 = 12;

#[derive(Debug, Default)]
pub(crate) struct Histogram {
    short: Vec<u64>,
    long: FxHashMap<u64, u64>,
    /// What stays exact of the long frames, once their lengths are rounded.
    exact: Option<Exact>,
}

#[derive(Clone, Copy, Debug)]
struct Exact {
    least: u64,
    worst: u64,
    sum: u64,
}

impl Exact {
    fn of(counts: impl Iterator<Item = (u64, u64)>) -> Exact {
        counts.fold(Exact { least: u64::MAX, worst: 0, sum: 0 }, Exact::with)
    }

    fn with(self, (cycles, frames): (u64, u64)) -> Exact {
        Exact {
            least: self.least.min(cycles),
            worst: self.worst.max(cycles),
            sum: self.sum + cycles * frames,
        }
    }
}

fn rounded_up(cycles: u64) -> u64 {
    cycles.next_multiple_of(1 << (cycles.ilog2() + 1 - SIGNIFICANT_BITS))
}

impl Histogram {
    #[inline]
    pub fn add(&mut self, cycles: u64) {
        match self.short.get_mut(cycles.min(SHORT) as usize) {
            Some(frames) => *frames += 1,
            None => self.add_slowly(cycles),
        }
    }

    fn add_slowly(&mut self, cycles: u64) {
        if cycles < SHORT {
            self.short.resize(cycles as usize, 0);
            self.short.push(1);
        } else if let Some(exact) = &mut self.exact {
            *exact = exact.with((cycles, 1));
            *self.long.entry(rounded_up(cycles)).or_default() += 1;
        } else {
            *self.long.entry(cycles).or_default() += 1;
            if self.long.len() > MOST_LENGTHS {
                self.start_rounding();
            }
        }
    }

    fn start_rounding(&mut self) {
        let long = std::mem::take(&mut self.long);
        self.exact = Some(Exact::of(long.iter().map(|(&cycles, &frames)| (cycles, frames))));
        for (cycles, frames) in long {
            *self.long.entry(rounded_up(cycles)).or_default() += frames;
        }
    }

    /// None if there are no frames.
    pub fn spread(&self) -> Option<Spread> {
        let short = (0..).zip(self.short.iter().copied()).filter(|&(_, frames)| frames > 0);
        let long = self.long.iter().map(|(&cycles, &frames)| (cycles, frames));
        let of_long = self.exact.unwrap_or_else(|| Exact::of(long.clone()));
        let Exact { least, worst, sum } = short.clone().fold(of_long, Exact::with);
        let mut sorted: Vec<(u64, u64)> = short.chain(long).collect();
        sorted.sort_unstable();
        let frames: u64 = sorted.iter().map(|(_, frames)| frames).sum();
        let mut below = 0;
        let &(p99, _) = sorted.iter().find(|(_, count)| {
            below += count;
            below >= frames - frames / 100
        })?;
        Some(Spread {
            least,
            mean: sum as f64 / frames as f64,
            p99: p99.min(worst),
            p99_is_rounded: self.exact.is_some() && p99 >= SHORT,
            worst,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn histogram(frames: impl IntoIterator<Item = u64>) -> Histogram {
        let mut histogram = Histogram::default();
        frames.into_iter().for_each(|cycles| histogram.add(cycles));
        histogram
    }

    #[test]
    fn the_percentile_leaves_out_one_frame_in_a_hundred() {
        let spread = |others: &[u64]| histogram([10; 98].iter().chain(others).copied()).spread();
        let expected =
            Spread { least: 10, mean: 100.1, p99: 20, p99_is_rounded: false, worst: 9010 };
        assert_eq!(spread(&[9010, 20]), Some(expected));
        assert_eq!(spread(&[9010]).unwrap().p99, 9010);
        assert_eq!(histogram([]).spread(), None);
    }

    #[test]
    fn up_to_the_limit_every_figure_is_exact() {
        let spread = histogram(1..=100_000).spread();
        let (mean, p99_is_rounded) = (50_000.5, false);
        assert_eq!(
            spread,
            Some(Spread { least: 1, mean, p99: 99_000, p99_is_rounded, worst: 100_000 })
        );
    }

    #[test]
    fn past_the_limit_only_the_percentile_is_rounded_and_says_so() {
        let histogram = histogram(5001..=1_005_000);
        let spread = histogram.spread().unwrap();
        assert_eq!((spread.least, spread.mean, spread.worst), (5001, 505_000.5, 1_005_000));
        assert!(spread.p99_is_rounded && (995_000..995_497).contains(&spread.p99), "{spread:?}");
        assert!(histogram.long.len() < 20_000);
    }
}
