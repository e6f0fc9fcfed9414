//! Keeps a headless run to its clock while it waits on the link. Otherwise its cycles, keys and
//! time-outs would be gone before the partner could answer.

use std::time::{Duration, Instant};

use hack_devices::Traffic;

use super::Connection;

/// A slice after words have moved is short, since an answer may come at once.
const SHORTEST_SLICE: u64 = 1 << 12;
const SLICES_A_SECOND: u64 = 100;

pub struct Pace {
    clock_hz: u64,
    slice: u64,
    start: Instant,
}

impl Pace {
    pub fn new(clock_hz: u64) -> Self {
        Self { clock_hz, slice: 0, start: Instant::now() }
    }

    /// Starts a slice, and gives its cycles.
    pub fn begin(&mut self) -> u64 {
        let longest = self.clock_hz.div_ceil(SLICES_A_SECOND);
        self.slice = (self.slice * 2).max(SHORTEST_SLICE).min(longest);
        self.start = Instant::now();
        self.slice
    }

    pub fn end(&mut self, traffic: Traffic, connection: &Connection) {
        match traffic {
            Traffic::None => {}
            Traffic::Words => self.slice = 0,
            Traffic::Waiting => {
                let time = Duration::from_secs_f64(self.slice as f64 / self.clock_hz as f64);
                connection.wait(time.saturating_sub(self.start.elapsed()));
            }
        }
    }
}
