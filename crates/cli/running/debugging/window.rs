//! The window of a run under the debugger.

use std::time::Duration;

use hack_devices::{MouseEvent, Palette, Tone};
use hack_window::{Computer, Status};

use super::{Face, Subject};
use crate::failure::{Failure, Result};
use crate::running::window::open;

pub(super) fn drive(subject: &mut Subject<'_>, face: &mut dyn Face) -> Result {
    let options = subject.run.window_options();
    let mut shown = Shown { subject, face, outcome: Ok(()) };
    let driven = open(&mut shown, &options);
    Failure::worse(shown.outcome, driven)
}

struct Shown<'a, 'run> {
    subject: &'a mut Subject<'run>,
    face: &'a mut dyn Face,
    outcome: Result,
}

impl Shown<'_, '_> {
    fn status(&self) -> Status {
        let Subject { debugger, run, .. } = &*self.subject;
        let frame = &debugger.frames()[0];
        Status::Held(match run.session.end() {
            _ if debugger.is_running() => return Status::Running,
            _ if !debugger.has_started() => "at the start".into(),
            Some(_) if !debugger.view(&run.session).is_users(frame) => "ended".into(),
            _ => format!("stopped at {}", debugger.code().place(frame.position)),
        })
    }
}

impl Computer for Shown<'_, '_> {
    fn advance(&mut self, cycles: u64, until_key_read: bool) -> Status {
        let before = self.cycles();
        self.subject.work(self.face, cycles, until_key_read);
        match self.status() {
            Status::Running if self.cycles() == before => Status::Waiting,
            status => status,
        }
    }

    fn attend(&mut self) -> Option<Status> {
        let goes_on = self.subject.attend(self.face, Duration::ZERO);
        Some(if goes_on { self.status() } else { Status::Close })
    }

    fn toggle_pause(&mut self) -> bool {
        match self.subject.debugger.is_running() {
            true => self.subject.interrupt(self.face),
            false => self.face.obey(self.subject, "continue"),
        }
        true
    }

    fn point_at(&mut self, [x, y]: [u16; 2]) {
        self.face.obey(self.subject, &format!("who pixel {x} {y}"));
    }

    fn cycles(&self) -> u64 {
        self.subject.run.session.machine().cycles()
    }

    fn key_reads(&self) -> u64 {
        self.subject.run.session.machine().input().reads()
    }

    fn screen(&self) -> &[u16] {
        self.subject.run.session.machine().screen()
    }

    fn set_key(&mut self, code: u16) {
        self.subject.debugger.set_window_key(code);
    }

    fn mouse(&mut self, event: MouseEvent) {
        self.subject.run.mouse(event);
    }

    fn palette(&self) -> Palette {
        self.subject.run.session.palette()
    }

    fn take_tones(&mut self) -> Vec<Tone> {
        self.subject.run.take_tones()
    }

    fn reset(&mut self) {
        if self.subject.debugger.is_running() {
            self.subject.debugger.interrupt(&self.subject.run.session);
        }
        self.face.obey(self.subject, "run");
    }

    fn screenshot(&mut self) -> String {
        self.subject.run.save_next_screenshot()
    }

    fn close(&mut self) {
        self.outcome = self.subject.conclude();
    }
}
