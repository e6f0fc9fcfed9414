//! Time as the computer's own cycles give it, so that a run is the same at any speed.

#[derive(Clone, Copy)]
pub(crate) struct Clock {
    hertz: u128,
}

impl Clock {
    pub fn new(hertz: u64) -> Clock {
        Clock { hertz: hertz.max(1).into() }
    }

    /// The whole milliseconds that `cycle` cycles take.
    pub fn millis(self, cycle: u64) -> u64 {
        u64::try_from(u128::from(cycle) * 1000 / self.hertz).unwrap_or(u64::MAX)
    }

    /// The first cycle after `cycle` that completes another `period` milliseconds.
    pub fn next_tick(self, cycle: u64, period: u64) -> u64 {
        let millis = (u128::from(self.millis(cycle) / period) + 1) * u128::from(period);
        u64::try_from((millis * self.hertz).div_ceil(1000)).unwrap_or(u64::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_tick_is_the_first_cycle_with_another_time() {
        for (hertz, period) in [(1, 1), (999, 1), (1001, 1), (32_768, 1), (2500, 1000)] {
            let clock = Clock::new(hertz);
            let time = |cycle| clock.millis(cycle) / period;
            for cycle in (0..6000).step_by(7) {
                let first = (cycle..).find(|&later| time(later) != time(cycle));
                assert_eq!(Some(clock.next_tick(cycle, period)), first, "{hertz} Hz");
            }
        }
    }
}
