//! A run in a window.

use std::path::PathBuf;

use hack_devices::{MouseEvent, Palette, Tone};
use hack_machine::Tracer;
use hack_run::{End, Status};
use hack_window::{Computer, Speed};

use super::{Conclusion, Run, Watcher};
use crate::failure::{Failure, Result};
use crate::{files, interrupt, terminal};

pub fn window_keys() -> String {
    format!("Keys in the window:\n  {}", hack_window::KEY_HELP.replace('\n', "\n  "))
}

/// With no window to run in, the run is not concluded, so that old files stay as they are.
pub fn drive<'run, T: Tracer>(
    run: &mut Run<'run>,
    tracer: &mut T,
    watcher: Option<&mut Watcher<'_>>,
    conclude: Conclusion<'_, 'run, T>,
) -> Result {
    let options = run.window_options();
    let mut shown = Shown { run, tracer, watcher, conclude, outcome: Ok(()) };
    let driven = open(&mut shown, &options);
    Failure::worse(shown.outcome, driven)
}

pub(super) fn open(computer: &mut dyn Computer, options: &hack_window::Options) -> Result {
    hack_window::run(computer, options)
        .map_err(|error| Failure::Error(format!("{error}; `--headless` runs without one")))
}

/// What a window does with a run, whatever drives it.
impl Run<'_> {
    pub(super) fn window_options(&self) -> hack_window::Options {
        let flags = self.plan.flags;
        hack_window::Options {
            name: self.loaded.name.clone(),
            clock_hz: self.plan.clock_hz,
            speed: if flags.speed.is_finite() { Speed::Factor(flags.speed) } else { Speed::Max },
            keys_as_typed: flags.as_typed,
        }
    }

    pub(super) fn mouse(&mut self, event: MouseEvent) {
        if let Some(devices) = self.session.devices() {
            devices.mouse.handle(event);
        }
    }

    pub(super) fn take_tones(&mut self) -> Vec<Tone> {
        let devices = self.session.devices().filter(|_| !self.plan.flags.devices.mute);
        devices.map(|devices| devices.speaker.take_tones()).unwrap_or_default()
    }

    /// Gives a few words for the title.
    pub(super) fn save_next_screenshot(&self) -> String {
        let names = (1..u32::MAX).map(|number| PathBuf::from(format!("screenshot-{number}.png")));
        let path = names.into_iter().find(|path| !path.exists()).unwrap_or_default();
        match files::write(&path, &self.session.screenshot()) {
            Ok(()) => {
                terminal::say(format!("Wrote {}", path.display()));
                format!("saved {}", path.display())
            }
            Err(failure) => {
                failure.report();
                format!("cannot save {}", path.display())
            }
        }
    }
}

struct Shown<'a, 'run, 'watch, T> {
    run: &'a mut Run<'run>,
    tracer: &'a mut T,
    watcher: Option<&'a mut Watcher<'watch>>,
    conclude: Conclusion<'a, 'run, T>,
    outcome: Result,
}

// A stdout that nobody reads is no reason to close the window, so failures to print are let pass.
impl<T: Tracer> Computer for Shown<'_, '_, '_, T> {
    fn advance(&mut self, cycles: u64, until_key_read: bool) -> hack_window::Status {
        if interrupt::is_pending() {
            return hack_window::Status::Close;
        }
        let run = &mut *self.run;
        let status = run.session.run(cycles, until_key_read, self.tracer);
        let _ = run.relay();
        if run.transcript.on_terminal {
            let _ = run.transcript.show_open_line(run.session.console());
        }
        match status {
            Status::Running => return hack_window::Status::Running,
            Status::Idle | Status::NeedsLine => return hack_window::Status::Waiting,
            Status::Ended => drop(run.announce_end()),
        }
        if self.watcher.is_none() {
            run.hang_up();
        }
        // A program of ours halts only when its user quits.
        let closes_on_halt = run.loaded.built_in.is_some() || run.plan.flags.cycles.is_some();
        match run.session.end() {
            Some(End::Fault(fault) | End::NoKey(fault)) => {
                hack_window::Status::Ended(fault.diagnostic.headline.clone())
            }
            Some(End::CycleLimit | End::KeysUsedUp | End::NoReply(_) | End::RecordingFull) => {
                match self.watcher {
                    None => hack_window::Status::Close,
                    Some(_) => hack_window::Status::Ended("stopped".into()),
                }
            }
            _ if closes_on_halt && self.watcher.is_none() => hack_window::Status::Close,
            _ => hack_window::Status::Ended("halted".into()),
        }
    }

    fn cycles(&self) -> u64 {
        self.run.session.machine().cycles()
    }

    fn key_reads(&self) -> u64 {
        self.run.session.machine().input().reads()
    }

    fn screen(&self) -> &[u16] {
        self.run.session.machine().screen()
    }

    fn set_key(&mut self, code: u16) {
        self.run.session.set_key(code);
    }

    fn mouse(&mut self, event: MouseEvent) {
        self.run.mouse(event);
    }

    fn palette(&self) -> Palette {
        self.run.session.palette()
    }

    fn take_tones(&mut self) -> Vec<Tone> {
        self.run.take_tones()
    }

    fn reset(&mut self) {
        self.run.session.reset();
        self.tracer.reset();
    }

    fn screenshot(&mut self) -> String {
        self.run.save_next_screenshot()
    }

    fn poll_reload(&mut self) -> bool {
        // This wakes a window that is paused or has ended, and `advance` then closes it.
        if interrupt::is_pending() {
            return true;
        }
        let Some(loaded) = self.watcher.as_mut().and_then(|watcher| watcher.rebuild()) else {
            return false;
        };
        let Ok(new) =
            Run::start_with(loaded, self.run.plan, self.run.link.clone()).map_err(Failure::report)
        else {
            return false;
        };
        let _ = self.run.transcript.close(self.run.session.console());
        *self.run = new;
        true
    }

    fn close(&mut self) {
        self.outcome = (self.conclude)(self.run, self.tracer);
    }
}
