//! What a read of the keyboard gives.

use std::collections::VecDeque;

/// The keyboard gives `code` for its next `reads` reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyRun {
    pub code: u16,
    pub reads: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Keyboard {
    held: u16,
    /// Replaces the held key. No run in it is empty.
    script: Option<VecDeque<KeyRun>>,
    pub reads: u64,
    /// Whether native code must leave each read to the interpreter.
    #[cfg(feature = "jit")]
    pub stops_the_run: bool,
}

impl Keyboard {
    pub fn hold(&mut self, code: u16) {
        (self.held, self.script) = (code, None);
    }

    pub fn play(&mut self, script: impl IntoIterator<Item = KeyRun>) {
        self.script = Some(script.into_iter().filter(|run| run.reads > 0).collect());
    }

    pub fn is_scripted(&self) -> bool {
        self.script.is_some()
    }

    /// The next reads that are sure to give one code; none once the script is used up.
    pub fn upcoming(&self) -> KeyRun {
        match &self.script {
            None => KeyRun { code: self.held, reads: u64::MAX },
            Some(script) => script.front().copied().unwrap_or(KeyRun { code: 0, reads: 0 }),
        }
    }

    /// Counts `reads` of the upcoming reads as done.
    pub fn consume(&mut self, reads: u64) {
        self.reads = self.reads.saturating_add(reads);
        if let Some(script) = &mut self.script
            && let Some(run) = script.front_mut()
        {
            run.reads -= reads;
            if run.reads == 0 {
                script.pop_front();
            }
        }
    }
}
