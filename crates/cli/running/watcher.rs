//! Builds a program again when its files change.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use hack_driver::{Build, OS};

use crate::failure::{Failure, Result};
use crate::target::{Loaded, Target};
use crate::terminal;

const POLL: Duration = Duration::from_millis(100);

/// A file, with its size and time of change if it exists.
type Stamp = (PathBuf, Option<(u64, SystemTime)>);

pub struct Watcher<'a> {
    target: Target,
    /// Takes a checked program on to what is run.
    prepare: &'a dyn Fn(&mut Loaded) -> Result,
    /// The files that the manifest named at the last build, and those of the user's CPU.
    assets: Vec<PathBuf>,
    built: Vec<Stamp>,
    seen: Vec<Stamp>,
    looked: Instant,
}

impl<'a> Watcher<'a> {
    pub fn new(target: Target, prepare: &'a dyn Fn(&mut Loaded) -> Result) -> Self {
        let (assets, built, seen) = Default::default();
        Self { target, prepare, assets, built, seen, looked: Instant::now() }
    }

    /// The first build that succeeds. Only a wrong call ends the wait for it.
    pub fn first(&mut self) -> Result<Loaded> {
        match self.build() {
            Ok(loaded) => Ok(loaded),
            Err(failure @ Failure::Usage(_)) => Err(failure),
            Err(failure) => {
                failure.report();
                Ok(self.next())
            }
        }
    }

    /// Waits for a change that builds.
    pub fn next(&mut self) -> Loaded {
        if self.stamps() == self.built {
            terminal::note("waiting for a change; Ctrl+C stops");
        }
        loop {
            if let Some(loaded) = self.rebuild() {
                return loaded;
            }
            thread::sleep(POLL);
        }
    }

    /// The new program, if the files have changed and it builds.
    pub fn rebuild(&mut self) -> Option<Loaded> {
        if !self.has_changed() {
            return None;
        }
        terminal::note("a file has changed; building again");
        self.build().map_err(Failure::report).ok()
    }

    /// A change counts once it has stood for a poll, since editors save in several steps.
    pub fn has_changed(&mut self) -> bool {
        if self.looked.elapsed() < POLL / 2 {
            return false;
        }
        self.looked = Instant::now();
        let stamps = self.stamps();
        let before = std::mem::replace(&mut self.seen, stamps);
        self.seen == before && self.seen != self.built
    }

    fn build(&mut self) -> Result<Loaded> {
        // The sources are stamped before they are read, so that no later change is missed.
        self.assets.clear();
        self.built = self.stamps();
        let loaded = self.target.load_with(Build::new(&OS), &mut self.assets);
        self.built.extend(self.assets.iter().cloned().map(stamp));
        let mut loaded = loaded?;
        let prepared = (self.prepare)(&mut loaded);
        self.assets.extend(loaded.chips.iter().cloned());
        self.built.extend(loaded.chips.iter().cloned().map(stamp));
        prepared.map(|()| loaded)
    }

    fn stamps(&self) -> Vec<Stamp> {
        let sources = self.target.selection().unwrap_or_default().read;
        sources.into_iter().chain(self.assets.iter().cloned()).map(stamp).collect()
    }
}

fn stamp(path: PathBuf) -> Stamp {
    let found = fs::metadata(&path).and_then(|found| Ok((found.len(), found.modified()?)));
    (path, found.ok())
}
