//! Where a program has stopped, and why. `forward` and `backward` move it.

mod backward;
mod forward;
mod points;

use hack_driver::Executable;
use hack_platform::{KEYBOARD, os};
use hack_run::{End, Session};
use hack_source::Sources;

pub(crate) use self::backward::Writer;
use self::forward::Journey;
use crate::aim::Aim;
use crate::points::Points;
use crate::time::{Gift, Timeline};
use crate::{Code, Frame, Hit, Motion, Place, Result, Sight, Value, View};

/// Why the program has stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The motion has come to its end.
    Reached,
    /// So has `finish`, with this result.
    Returned(Value),
    Hits(Vec<Hit>),
    Interrupted,
    /// There is nothing further back.
    Start,
    /// It can do nothing more without a key.
    Starved,
    /// [`Session::end`] tells how.
    Ended,
}

pub struct Debugger {
    timeline: Timeline,
    pub(crate) points: Points,
    journey: Option<Journey>,
    /// Until then a breakpoint on the very first step is still to come.
    has_started: bool,
    /// Whether `step` and `next` always stop in the OS.
    pub steps_into_system: bool,
    /// Whether the user has asked to be in the OS, by a breakpoint or a step.
    is_in_system: bool,
    /// Those that the user is shown, innermost first. At least one.
    frames: Vec<Frame>,
    selected: usize,
}

impl Debugger {
    /// `session` runs `program`, and is at its start. With `has_person`, keys may come at any time;
    /// without, a wait for one is a stop.
    pub fn new(
        program: &Executable,
        sources: Sources,
        session: &mut Session,
        has_person: bool,
    ) -> Self {
        let code = Code::new(program, sources, session.machine());
        let timeline = Timeline::new(code, session, has_person);
        Debugger {
            frames: timeline.view(session).frames(),
            timeline,
            points: Points::default(),
            journey: None,
            has_started: false,
            steps_into_system: false,
            is_in_system: false,
            selected: 0,
        }
    }

    pub fn code(&self) -> &Code {
        &self.timeline.code
    }

    pub fn view<'a>(&'a self, session: &'a Session) -> View<'a> {
        self.timeline.view(session)
    }

    /// Innermost first. Calls in the OS are left off the top, unless the user has gone there.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The one that expressions and motions start from, with its number.
    pub fn frame(&self) -> (usize, &Frame) {
        (self.selected, &self.frames[self.selected])
    }

    pub fn select(&mut self, number: usize) -> Result<()> {
        let last = self.frames.len() - 1;
        self.selected = Some(number)
            .filter(|&it| it <= last)
            .ok_or_else(|| format!("there is no frame {number}: the outermost is {last}"))?;
        Ok(())
    }

    pub fn is_running(&self) -> bool {
        self.journey.is_some()
    }

    pub fn has_started(&self) -> bool {
        self.has_started
    }

    /// Whether a line of the user's is next, as at the very start of all but Jack.
    pub fn is_at_users_line(&self) -> bool {
        let (code, position) = (self.code(), self.frames[0].position);
        code.function_at(position)
            .is_some_and(|it| !it.is_system && code.steps[position as usize].is_stop)
    }

    /// The user has been shown the start as a stop, so a breakpoint there need not stop again.
    pub fn pass_first_breakpoint(&mut self) {
        self.has_started = true;
    }

    /// Whether the run differs from any that a recording could repeat.
    pub fn has_edits(&self) -> bool {
        self.timeline.has_edits()
    }

    pub(crate) fn has_history(&self) -> bool {
        self.timeline.has_history()
    }

    /// What the user should know if they change the program now: a line, or nothing.
    pub(crate) fn notice_of_change(&self, session: &Session) -> &'static str {
        if !self.timeline.is_at_frontier(session) {
            "The run goes on from here anew.\n"
        } else if self.timeline.is_over(session) {
            "The run is over. To let a change take effect, go back first, as with `reverse-next`.\n"
        } else {
            ""
        }
    }

    /// The breakpoints stay.
    pub fn restart(&mut self, session: &mut Session) {
        self.timeline.restart(session);
        self.points.drop_scopes_beyond(&[]);
        self.stop(session, Cause::Start, &Motion::Continue);
    }

    /// The position whose file a bare line number means: the user's, as long as there is one.
    pub(crate) fn home(&self) -> u32 {
        let (code, here) = (self.code(), self.frame().1.position);
        let is_shown = code.function_at(here).is_some_and(|it| self.is_in_system || !it.is_system);
        let main = code.function(os::MAIN).or(code.functions.first());
        main.filter(|_| !is_shown).map_or(here, |function| function.positions.start)
    }

    /// In the past, this drops what came after. Gives a line for the user, or nothing.
    pub fn set(
        &mut self,
        session: &mut Session,
        (name, variable): (&str, &Value),
        word: u16,
    ) -> Result<&'static str> {
        let notice = self.notice_of_change(session);
        match variable
            .place
            .ok_or_else(|| format!("`{name}` is not a word that the program has"))?
        {
            Place::Word(KEYBOARD) => return Err("`key` sets the keyboard".into()),
            Place::Pc if !self.code().is_rom() => return Err("only a ROM's PC can be set".into()),
            place => self.timeline.set(session, place, word),
        }
        let mut frames = self.view(session).frames();
        self.frames = frames.split_off(frames.len().saturating_sub(self.frames.len()));
        Ok(notice)
    }

    pub(crate) fn give_keys(&mut self, session: &mut Session, gift: Gift) {
        self.timeline.give_keys(session, gift);
    }

    pub fn set_window_key(&mut self, code: u16) {
        self.timeline.set_window_key(code);
    }

    fn aim(&self, session: &Session, motion: Motion, is_reverse: bool) -> Result<Aim> {
        let (view, frame) = (self.view(session), self.frame().1);
        let shows_system = self.steps_into_system || self.is_in_system;
        // Before the user's code begins and after it ends, there is no call to stay in.
        let motion = match motion {
            Motion::Next | Motion::Until if !shows_system && !view.is_users(frame) => {
                Motion::Step { into_system: false }
            }
            motion => motion,
        };
        Aim::new(motion, &view, frame, is_reverse, shows_system)
    }

    /// The aim of a `next` whose call is over, unless the machine is at a line already.
    fn aim_in_caller(&self, session: &Session, is_reverse: bool) -> Option<Aim> {
        let view = self.view(session);
        let shows_system = self.steps_into_system || self.is_in_system;
        let aim =
            Aim::new(Motion::Next, &view, &view.innermost(), is_reverse, shows_system).ok()?;
        aim.arrive(&view).is_none().then_some(aim)
    }

    /// `motion` is the one that has ended.
    fn stop(&mut self, session: &Session, cause: Cause, motion: &Motion) -> Cause {
        let view = self.timeline.view(session);
        let mut frames = view.frames();
        self.journey = None;
        let is_asked_for = match &cause {
            Cause::Hits(hits) => {
                self.points.count(hits);
                hits.iter().any(|hit| hit.sight == Sight::Breakpoint)
            }
            Cause::Reached | Cause::Returned(_) => self.is_in_system || *motion != Motion::Finish,
            _ => false,
        };
        self.points.drop_scopes_beyond(&frames);
        self.is_in_system = is_asked_for && !view.is_users(&frames[0]);
        self.has_started = cause != Cause::Start;
        if !is_asked_for && !self.steps_into_system {
            // A `Sys.error` of the user's own only passes a fault on.
            let is_error = |it: &Frame| view.function(it).is_some_and(|it| it.name == os::ERROR);
            let has_failed = cause == Cause::Ended && matches!(session.end(), Some(End::Fault(_)));
            let passed =
                frames.iter().position(is_error).filter(|_| has_failed).map_or(0, |it| it + 1);
            let first = (passed..frames.len()).find(|&index| view.is_users(&frames[index]));
            frames.drain(..first.unwrap_or(0));
        }
        (self.frames, self.selected) = (frames, 0);
        cause
    }
}
