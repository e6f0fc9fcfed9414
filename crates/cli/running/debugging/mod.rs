//! A run under the debugger, with either of its faces: the `prompt` or an editor's `dap`.

mod dap;
mod lines;
mod prompt;
#[cfg(feature = "window")]
mod window;

use std::path::Path;
use std::time::Duration;

use hack_debugger::{Cause, Debugger, Host, Prompt, Reply};
use hack_run::End;

pub use self::dap::{Adapter, Launch};
pub use self::prompt::at_prompt;
use super::{Reports, Run};
use crate::failure::{Failure, Result};
use crate::link::Pace;
use crate::{files, interrupt, terminal};

/// The cycles between two looks at what the user has sent.
const SLICE: u64 = 1 << 22;
/// How long a stopped program's face may wait for the user, between two looks for a signal.
const PATIENCE: Duration = Duration::from_millis(50);

/// What takes the user's orders, and tells of stops. A failure to tell ends the run.
trait Face {
    /// Obeys what has come, and waits for so long if nothing has. Tells whether to go on.
    fn attend(&mut self, subject: &mut Subject<'_>, patience: Duration) -> bool;

    fn stopped(&mut self, subject: &mut Subject<'_>, cause: Cause);

    /// A command that the window has given.
    fn obey(&mut self, subject: &mut Subject<'_>, line: &str);
}

/// A program that is being debugged.
pub struct Subject<'a> {
    run: Run<'a>,
    debugger: Debugger,
    prompt: Prompt,
    /// The end that the user has had in full, which is told only once however often it is met.
    announced: Option<End>,
}

impl<'a> Subject<'a> {
    pub fn new(mut run: Run<'a>) -> Self {
        let (flags, sources) = (run.plan.flags, run.loaded.build.sources.clone());
        let debugger = Debugger::new(&run.loaded.code, sources, &mut run.session, !flags.headless);
        Self { run, debugger, prompt: Prompt::new(flags.as_typed), announced: None }
    }

    /// Runs a slice of the motion under way, and passes on what the program prints.
    fn work(&mut self, face: &mut dyn Face, cycles: u64, until_key_read: bool) {
        let cause = self.debugger.work(&mut self.run.session, cycles, until_key_read);
        // The face finds out for itself if nobody reads any more.
        let _ = self.run.relay();
        match cause {
            Some(cause) => self.stop(face, cause),
            None if self.run.transcript.on_terminal => {
                let _ = self.run.transcript.show_open_line(self.run.session.console());
            }
            None => {}
        }
    }

    fn stop(&mut self, face: &mut dyn Face, cause: Cause) {
        let _ = self.run.transcript.close(self.run.session.console());
        if cause == Cause::Ended && self.announced.as_ref() != self.run.session.end() {
            self.announced = self.run.session.end().cloned();
            let _ = self.run.announce_end();
        }
        face.stopped(self, cause);
    }

    fn interrupt(&mut self, face: &mut dyn Face) {
        if self.debugger.is_running() {
            let cause = self.debugger.interrupt(&self.run.session);
            self.stop(face, cause);
        }
    }

    fn obey(
        &mut self,
        line: &str,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> hack_debugger::Result<Reply> {
        let Self { run: Run { session, loaded, plan, .. }, debugger, prompt, .. } = self;
        let save = |name: &str, bytes: &[u8]| {
            let path = Path::new(name);
            if files::is_stdout(path) {
                return Err("a screenshot needs a file".to_owned());
            }
            let inputs =
                loaded.inputs.iter().map(AsRef::as_ref).chain(plan.flags.replay.as_deref());
            (files::check_outputs([path], inputs).and_then(|()| files::write(path, bytes)))
                .map_err(|failure| failure.message().unwrap_or("cannot write it").to_owned())
        };
        prompt.obey(line, debugger, session, Host { is_interrupted, save: &save })
    }

    /// Until the user has had enough. What the run's flags ask for is then written.
    fn drive(&mut self, face: &mut dyn Face) -> Result {
        interrupt::deferred(|| {
            if self.run.plan.flags.headless {
                self.drive_headless(face);
                return self.conclude();
            }
            #[cfg(feature = "window")]
            return window::drive(self, face);
            #[cfg(not(feature = "window"))]
            Err(super::window::no_window())
        })
    }

    /// Ctrl+C stops the program, and any other signal ends the run.
    fn attend(&mut self, face: &mut dyn Face, patience: Duration) -> bool {
        if interrupt::take_ctrl_c() {
            self.interrupt(face);
        }
        let patience = if self.debugger.is_running() { Duration::ZERO } else { patience };
        face.attend(self, patience) && !interrupt::is_ending()
    }

    fn drive_headless(&mut self, face: &mut dyn Face) {
        let mut pace = Pace::new(self.run.plan.clock_hz);
        while self.attend(face, PATIENCE) {
            if self.debugger.is_running() {
                let slice = if self.run.link.is_some() { pace.begin() } else { SLICE };
                self.work(face, slice, false);
                let Run { link, session, .. } = &mut self.run;
                if let Some((link, devices)) = link.as_ref().zip(session.devices()) {
                    pace.end(devices.link.take_traffic(), link);
                }
            }
        }
    }

    /// A fault is what the user came to see, and no failure of the debugger's.
    fn conclude(&mut self) -> Result {
        if self.debugger.has_edits() && self.run.plan.flags.record.is_some() {
            terminal::warning("a recording does not hold what `set` has changed");
        }
        match self.run.conclude(Reports::default()) {
            Err(Failure::Reported) => Ok(()),
            outcome => outcome,
        }
    }
}
