//! The sizes of each program's last ROM, for the figures above each subroutine.

use std::collections::BTreeMap;

use hack_driver::{Executable, Sizes};

use crate::program::{Key, Program};

/// A build's result.
pub struct Built {
    pub serial: u64,
    /// Absent if no ROM can be made.
    pub sizes: Option<Sizes>,
}

#[derive(Default)]
pub struct Figures(BTreeMap<Key, Built>);

impl Figures {
    /// The last build of a program, which may have changed since.
    pub fn latest(&self, key: &Key) -> Option<&Built> {
        self.0.get(key)
    }

    /// Whether a build would give newer figures.
    pub fn are_due(&self, program: &Program) -> bool {
        matches!(program.code, Some(Executable::Vm(_)))
            && self.latest(&program.key).is_none_or(|it| it.serial != program.serial)
    }

    /// Tells whether figures that the editor may be showing have changed.
    pub fn take(&mut self, key: Key, built: Built) -> bool {
        self.0.insert(key, built).is_some()
    }

    pub fn keep_only(&mut self, live: &BTreeMap<Key, Program>) {
        self.0.retain(|key, _| live.contains_key(key));
    }
}
