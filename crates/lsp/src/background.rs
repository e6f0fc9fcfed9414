//! Does the slow work on programs, one job at a time, while the server goes on answering.
#![allow(clippy::disallowed_types, reason = "a job waits for a pause in the typing")]

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::thread;
use std::time::{Duration, Instant};

use hack_driver::{Executable, Options, Sizes};
use hack_source::Diagnostic;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::inbox::Event;
use crate::program::{Key, Program};

/// How long no key must be typed before a job starts.
const PAUSE: Duration = Duration::from_millis(300);
/// As much as `hack build` has on its main thread.
const STACK_BYTES: usize = 8 << 20;

/// A job's result.
pub struct Finished {
    pub key: Key,
    pub serial: u64,
    pub outcome: Outcome,
}

pub enum Outcome {
    /// Absent if no ROM can be made.
    Sizes(Option<Sizes>),
    /// On how chips differ from the built-in ones.
    Verdicts(Vec<Diagnostic>),
}

struct Job {
    serial: u64,
    cancel: Arc<AtomicBool>,
}

pub struct Background {
    /// It leaves a core to the checks, which must not queue behind a job.
    pool: ThreadPool,
    news: SyncSender<Event>,
    running: Option<Job>,
    last_edit: Option<Instant>,
}

impl Background {
    pub fn new(news: SyncSender<Event>) -> std::io::Result<Self> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let pool = ThreadPoolBuilder::new().num_threads((cores - 1).max(1)).stack_size(STACK_BYTES);
        let pool = pool.build().map_err(std::io::Error::other)?;
        Ok(Self { pool, news, running: None, last_edit: None })
    }

    pub fn note_edit(&mut self) {
        self.last_edit = Some(Instant::now());
    }

    /// Makes way for the next job, and tells whether the last one was cancelled.
    pub fn end_job(&mut self) -> bool {
        self.running.take().is_some_and(|job| job.cancel.load(Ordering::Relaxed))
    }

    /// Cancels a job that is not for one of the `wanted`, or starts one for the first. Gives the
    /// time after which it is to be called again, unless an event comes first.
    pub fn steer(&mut self, wanted: &[&Program]) -> Option<Duration> {
        if let Some(job) = &self.running {
            if !wanted.iter().any(|program| program.serial == job.serial) {
                job.cancel.store(true, Ordering::Relaxed);
            }
            return None;
        }
        let next = wanted.first()?;
        let left = self.last_edit.and_then(|edit| PAUSE.checked_sub(edit.elapsed()));
        if left.is_none() {
            self.start(next);
        }
        left
    }

    fn start(&mut self, program: &Program) {
        if let Some(chips) = &program.chips {
            self.spawn(program, chips.verdicts(), Outcome::Verdicts);
        } else if let Some(Executable::Vm(code)) = program.code.clone() {
            let mut build = program.build.clone();
            let sizes = move |cancel: &_| build.sizes(&code, &Options::default(), cancel).ok();
            self.spawn(program, sizes, Outcome::Sizes);
        }
    }

    fn spawn<T: Default + 'static>(
        &mut self,
        program: &Program,
        work: impl FnOnce(&AtomicBool) -> T + Send + 'static,
        outcome: fn(T) -> Outcome,
    ) {
        let (key, serial) = (program.key.clone(), program.serial);
        let (cancel, news) = (Arc::new(AtomicBool::new(false)), self.news.clone());
        self.running = Some(Job { serial, cancel: cancel.clone() });
        self.pool.spawn(move || {
            let found = panic::catch_unwind(AssertUnwindSafe(|| work(&cancel)));
            let outcome = outcome(found.unwrap_or_default());
            // The server may have ended.
            let _ = news.send(Event::Finished(Finished { key, serial, outcome }));
        });
    }
}
