//! Keeps a headless run to its clock while it waits on the link. Otherwise its cycles, keys and
//! time-outs would be gone before the partner could answer.

use std::time::{Duration, Instant};

use hack_devices::Traffic;

use super::Connection;

/// A slice after words have moved is short, since an answer may come at once.
const SHORTEST_SLICE: u64 = 1 << 12;
const SLICES_A_SECOND: u64 = 100;
/// A program may sleep so long between two looks at the link, and still count as waiting.
const WAITING_SECONDS: u64 = 2;

pub struct Pace {
    clock_hz: u64,
    slice: u64,
    start: Instant,
    /// For how many more cycles the program is taken to be waiting.
    waiting: u64,
}

impl Pace {
    pub fn new(clock_hz: u64) -> Self {
        Self { clock_hz, slice: 0, start: Instant::now(), waiting: 0 }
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
            Traffic::None => self.waiting = self.waiting.saturating_sub(self.slice),
            Traffic::Waiting => self.waiting = WAITING_SECONDS * self.clock_hz,
            Traffic::Words => (self.slice, self.waiting) = (0, 0),
        }
        if self.waiting > 0 {
            let time = Duration::from_secs_f64(self.slice as f64 / self.clock_hz as f64);
            connection.wait(time.saturating_sub(self.start.elapsed()));
        }
    }
}
