//! Builds ROMs in the background, one at a time, for the figures above each subroutine.
#![allow(clippy::disallowed_types, reason = "a build waits for a pause in the typing")]

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::thread;
use std::time::{Duration, Instant};

use hack_driver::{Executable, Options, Sizes};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::inbox::Event;
use crate::program::{Key, Program};

/// How long no key must be typed before a build starts.
const PAUSE: Duration = Duration::from_millis(300);
/// As much as `hack build` has on its main thread.
const STACK_BYTES: usize = 8 << 20;

/// A build's result.
pub struct Built {
    key: Key,
    pub serial: u64,
    /// Absent if no ROM can be made.
    pub sizes: Option<Sizes>,
}

struct Job {
    serial: u64,
    cancel: Arc<AtomicBool>,
}

pub struct Figures {
    /// It leaves a core to the checks, which must not queue behind a build.
    pool: ThreadPool,
    news: SyncSender<Event>,
    running: Option<Job>,
    latest: BTreeMap<Key, Built>,
    last_edit: Option<Instant>,
}

impl Figures {
    pub fn new(news: SyncSender<Event>) -> std::io::Result<Self> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let pool = ThreadPoolBuilder::new().num_threads((cores - 1).max(1)).stack_size(STACK_BYTES);
        let pool = pool.build().map_err(std::io::Error::other)?;
        Ok(Self { pool, news, running: None, latest: BTreeMap::new(), last_edit: None })
    }

    pub fn note_edit(&mut self) {
        self.last_edit = Some(Instant::now());
    }

    /// The last build of a program, which may have changed since.
    pub fn latest(&self, key: &Key) -> Option<&Built> {
        self.latest.get(key)
    }

    /// Whether a build would give newer figures.
    pub fn are_due(&self, program: &Program) -> bool {
        matches!(program.code, Some(Executable::Vm(_)))
            && self.latest(&program.key).is_none_or(|it| it.serial != program.serial)
    }

    /// Tells whether figures that the editor may be showing have changed.
    pub fn take(&mut self, built: Built) -> bool {
        if self.running.take().is_some_and(|job| job.cancel.load(Ordering::Relaxed)) {
            return false;
        }
        self.latest.insert(built.key.clone(), built).is_some()
    }

    /// Cancels a build that is not of one of the `wanted`, or starts one that is. Gives the time
    /// after which it is to be called again, unless an event comes first.
    pub fn steer(
        &mut self,
        wanted: &[&Program],
        live: &BTreeMap<Key, Program>,
    ) -> Option<Duration> {
        self.latest.retain(|key, _| live.contains_key(key));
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
        let Some(Executable::Vm(code)) = program.code.clone() else { return };
        let (key, serial, mut build) = (program.key.clone(), program.serial, program.build.clone());
        let (cancel, news) = (Arc::new(AtomicBool::new(false)), self.news.clone());
        self.running = Some(Job { serial, cancel: cancel.clone() });
        self.pool.spawn(move || {
            let work = AssertUnwindSafe(|| build.sizes(&code, &Options::default(), &cancel).ok());
            let sizes = panic::catch_unwind(work).ok().flatten();
            // The server may have ended.
            let _ = news.send(Event::Built(Built { key, serial, sizes }));
        });
    }
}
