//! How many cycles the wall clock has earned, and how many were really run.

use std::time::{Duration, Instant};

use crate::Speed;

/// Time lost beyond this is not made up, so that a stall is not followed by a rush.
const LONGEST_DEBT: Duration = Duration::from_millis(200);
const RATE_PERIOD: Duration = Duration::from_millis(500);

#[derive(Debug)]
pub(crate) struct Pace {
    clock_hz: f64,
    pub speed: Speed,
    owed: f64,
    reckoned: Instant,
    counted: u64,
    counted_from: Instant,
    rate: Option<f64>,
}

impl Pace {
    pub fn new(clock_hz: u64, speed: Speed, now: Instant) -> Pace {
        let clock_hz = clock_hz as f64;
        Pace {
            clock_hz,
            speed,
            owed: 0.0,
            reckoned: now,
            counted: 0,
            counted_from: now,
            rate: None,
        }
    }

    /// Starts afresh, after a time in which nothing was meant to run.
    pub fn resume(&mut self, now: Instant) {
        (self.owed, self.reckoned, self.counted, self.counted_from) = (0.0, now, 0, now);
    }

    /// The cycles to run now.
    pub fn due(&mut self, now: Instant) -> u64 {
        let passed = now.duration_since(std::mem::replace(&mut self.reckoned, now));
        let Speed::Factor(factor) = self.speed else { return u64::MAX };
        let hz = self.clock_hz * factor;
        let most = (hz * LONGEST_DEBT.as_secs_f64()).max(2.0);
        self.owed = (self.owed + hz * passed.as_secs_f64()).min(most);
        self.owed as u64
    }

    pub fn ran(&mut self, cycles: u64, now: Instant) {
        self.owed = if self.speed == Speed::Max { 0.0 } else { self.owed - cycles as f64 };
        self.counted = self.counted.saturating_add(cycles);
        let period = now.duration_since(self.counted_from);
        if period >= RATE_PERIOD {
            self.rate = Some(self.counted as f64 / period.as_secs_f64());
            (self.counted, self.counted_from) = (0, now);
        }
    }

    /// Multiplies the speed; from full speed, the rate that it reached.
    pub fn scale(&mut self, by: f64) {
        let factor = match self.speed {
            Speed::Factor(factor) => factor,
            Speed::Max => self.rate.map_or(1.0, |hz| (hz / self.clock_hz).log2().floor().exp2()),
        };
        self.speed = Speed::Factor((factor * by).clamp(1.0 / 1_048_576.0, 1_048_576.0));
    }

    /// The measured rate, and the speed that was asked for unless it is the clock's.
    pub fn describe(&self) -> Option<String> {
        let rate = match self.rate? {
            hz if hz >= 1e9 => format!("{:.2} GHz", hz / 1e9),
            hz if hz >= 999_950.0 => format!("{:.1} MHz", hz / 1e6),
            hz if hz >= 999.5 => format!("{:.1} kHz", hz / 1e3),
            hz => format!("{hz:.0} Hz"),
        };
        Some(match self.speed {
            Speed::Factor(1.0) => rate,
            Speed::Factor(factor) => format!("{rate} (speed {factor})"),
            Speed::Max => format!("{rate} (speed max)"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run_a_second(pace: &mut Pace, start: Instant) -> u64 {
        let tick = |index: u64| {
            let now = start + Duration::from_millis(8 * index);
            let due = pace.due(now);
            pace.ran(due, now);
            due
        };
        (1..=125).map(tick).sum()
    }

    #[test]
    fn fractions_of_a_cycle_add_up() {
        let start = Instant::now();
        let mut pace = Pace::new(100, Speed::Factor(0.5), start);
        assert!((49..=50).contains(&run_a_second(&mut pace, start)));
    }

    #[test]
    fn the_rate_is_the_measured_one() {
        let start = Instant::now();
        let mut pace = Pace::new(25_000_000, Speed::Factor(1.0), start);
        run_a_second(&mut pace, start);
        assert_eq!(pace.describe().unwrap(), "25.0 MHz");
        pace.resume(start);
        pace.scale(2.0);
        pace.ran(3_000_000, start + Duration::from_secs(1));
        assert_eq!(pace.describe().unwrap(), "3.0 MHz (speed 2)");
    }

    #[test]
    fn a_long_stall_is_not_made_up() {
        let start = Instant::now();
        let mut pace = Pace::new(1000, Speed::Factor(1.0), start);
        assert_eq!(pace.due(start + Duration::from_secs(60)), 200);
    }
}
