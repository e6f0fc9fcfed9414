//! Moves a program forwards and backwards, and knows why it has stopped.

use hack_driver::Executable;
use hack_platform::{KEYBOARD, SP, os};
use hack_run::{End, Session};
use hack_source::{FileId, Sources};

use crate::aim::{Aim, Arrival};
use crate::code::Location;
use crate::points::{Break, Kind, Points, Watch};
use crate::time::{Gift, Leg, Quarry, Search, Timeline, Traps};
use crate::who::Question;
use crate::{Code, Expression, Frame, Hit, Motion, Place, Point, Result, Sight, Value, View};

/// So many traps are passed before the shell gets a look at the world.
const MOST_LEGS: usize = 4096;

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

/// A motion under way.
struct Journey {
    aim: Aim,
    /// How often it is to be made again.
    repeats: u32,
    /// The type that `finish` will get.
    result: Option<String>,
}

/// What a search for a write has found.
pub(crate) enum Writer<T> {
    /// What was made of the machine just before the write, and how many steps ago that was.
    Program(T, u64),
    User,
    Nobody,
    Unknown,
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

    /// Whether what comes next has run before.
    pub fn is_in_past(&self, session: &Session) -> bool {
        !self.timeline.is_at_frontier(session)
    }

    /// The breakpoints stay.
    pub fn restart(&mut self, session: &mut Session) {
        self.timeline.restart(session);
        self.points.drop_scopes_beyond(&[]);
        self.stop(session, Cause::Start);
    }

    /// The position whose file a bare line number means: the user's, as long as there is one.
    pub(crate) fn home(&self) -> u32 {
        let (code, here) = (self.code(), self.frame().1.position);
        let is_shown = code.function_at(here).is_some_and(|it| self.is_in_system || !it.is_system);
        let main = code.function(os::MAIN).or(code.functions.first());
        main.filter(|_| !is_shown).map_or(here, |function| function.positions.start)
    }

    pub fn points(&self) -> &[Point] {
        &self.points.all
    }

    /// `place` is `FILE:LINE`, `LINE`, `*ADDRESS`, a function or a label; with none, this step.
    pub fn add_break(
        &mut self,
        session: &Session,
        place: &str,
        condition: Option<&str>,
    ) -> Result<&mut Point> {
        let location = match place {
            "" => self.code().locate(&format!("*{}", self.frame().1.position), 0)?,
            _ => self.code().locate(place, self.home())?,
        };
        self.add_break_at(session, location, condition)
    }

    pub fn add_line_break(
        &mut self,
        session: &Session,
        (file, line): (FileId, u32),
        condition: Option<&str>,
    ) -> Result<&mut Point> {
        self.add_break_at(session, self.code().line(file, line)?, condition)
    }

    fn add_break_at(
        &mut self,
        session: &Session,
        at: Location,
        condition: Option<&str>,
    ) -> Result<&mut Point> {
        let (view, frame) = (self.timeline.view(session), &self.frames[self.selected]);
        self.points.add(Kind::Break(Break::new(at)), condition, &view, frame)
    }

    pub fn add_watch(
        &mut self,
        session: &Session,
        text: &str,
        condition: Option<&str>,
    ) -> Result<&mut Point> {
        let (view, frame) = (self.timeline.view(session), &self.frames[self.selected]);
        let watch = Watch::new(view.parse(text, frame.position)?, &view, frame)?;
        self.points.add(Kind::Watch(watch), condition, &view, frame)
    }

    /// Watches where `value` is, under the name `text`. On the stack, that ends with its call.
    pub fn add_value_watch(
        &mut self,
        session: &Session,
        (text, value): (&str, &Value),
        condition: Option<&str>,
    ) -> Result<&mut Point> {
        let view = self.timeline.view(session);
        let place = value.place.ok_or_else(|| format!("`{text}` is not a variable"))?;
        let frames = view.frames();
        let (expression, owner) = Expression::of_place(text, place, &value.type_name, &frames);
        let frame = owner.unwrap_or(&self.frames[self.selected]);
        self.points.add(Kind::Watch(Watch::new(expression, &view, frame)?), condition, &view, frame)
    }

    pub(crate) fn set_condition(
        &mut self,
        session: &Session,
        number: u32,
        text: &str,
    ) -> Result<()> {
        let (view, frame) = (self.timeline.view(session), &self.frames[self.selected]);
        self.points.get(number)?.set_condition(text, &view, frame)
    }

    pub fn delete(&mut self, number: u32) {
        self.points.all.retain(|point| point.number != number);
    }

    /// In the past, this drops what came after.
    pub fn set(&mut self, session: &mut Session, place: Place, word: u16) -> Result<()> {
        match place {
            Place::Word(KEYBOARD) => return Err("`key` sets the keyboard".into()),
            Place::Pc if !self.code().is_rom() => return Err("only a ROM's PC can be set".into()),
            _ => self.timeline.set(session, place, word),
        }
        let mut frames = self.view(session).frames();
        self.frames = frames.split_off(frames.len().saturating_sub(self.frames.len()));
        Ok(())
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

    /// Sets off forwards, `times` over. [`Debugger::work`] does the running.
    pub fn go(&mut self, session: &Session, motion: Motion, times: u32) -> Result<()> {
        let function = self.view(session).function(self.frame().1);
        let result = function.map(|it| it.variables().map_or("int", |it| &it.result).to_owned());
        let result = result.filter(|it| motion == Motion::Finish && it != "void");
        let aim = self.aim(session, motion, false)?;
        self.journey = Some(Journey { aim, repeats: times.saturating_sub(1), result });
        self.timeline.begin_motion();
        Ok(())
    }

    fn arm(&mut self, session: &mut Session) {
        let mut traps = self.points.traps(false);
        self.journey.iter().for_each(|journey| journey.aim.add_traps(&mut traps));
        self.timeline.arm(session, traps);
    }

    /// Runs for up to `cycles`, or with `until_key_read` until the keyboard is read. Points may be
    /// changed between calls. Gives the cause once the program has stopped.
    pub fn work(
        &mut self,
        session: &mut Session,
        cycles: u64,
        until_key_read: bool,
    ) -> Option<Cause> {
        self.journey.as_ref()?;
        self.points.begin(&self.timeline.view(session));
        self.arm(session);
        let until = session.machine().cycles().saturating_add(cycles);
        let reads = session.machine().input().reads();
        if !std::mem::replace(&mut self.has_started, true)
            && let hits = self.points.arrive(&self.timeline.view(session), false)
            && !hits.is_empty()
        {
            return Some(self.stop(session, Cause::Hits(hits)));
        }
        for _ in 0..MOST_LEGS {
            let before = session.machine().cycles();
            if session.end().is_some() && self.timeline.is_at_frontier(session) {
                return Some(self.stop(session, Cause::Ended));
            } else if before >= until || until_key_read && session.machine().input().reads() > reads
            {
                break;
            }
            let leg = self.timeline.run(session, until, until_key_read);
            let has_moved = session.machine().cycles() > before;
            let cause = has_moved.then(|| self.arrive(session)).flatten();
            match (cause, leg) {
                (Some(cause), _) => return Some(self.stop(session, cause)),
                (None, Leg::Starved) => return Some(self.stop(session, Cause::Starved)),
                (None, Leg::Idle) => break,
                _ => {}
            }
        }
        None
    }

    fn arrive(&mut self, session: &mut Session) -> Option<Cause> {
        let view = self.timeline.view(session);
        let hits = self.points.arrive(&view, false);
        if !hits.is_empty() {
            return Some(Cause::Hits(hits));
        }
        let Some(arrival) = self.journey.as_ref()?.aim.arrive(&view) else {
            if self.points.has_moved_traps() {
                self.arm(session);
            }
            return None;
        };
        let Journey { aim, repeats, result } = self.journey.take()?;
        let onward = matches!(arrival, Arrival::Left).then(|| self.aim_in_caller(session, false));
        self.journey = Some(match onward.flatten() {
            Some(aim) => Journey { aim, repeats, result },
            None if repeats > 0 => {
                self.stop(session, Cause::Reached);
                let Ok(aim) = self.aim(session, aim.motion, false) else {
                    return Some(Cause::Reached);
                };
                Journey { aim, repeats: repeats - 1, result }
            }
            None => {
                let top = view.machine.word(view.machine.word(SP.into()).wrapping_sub(1));
                return Some(
                    result.map_or(Cause::Reached, |it| Cause::Returned(Value::new(top, &it))),
                );
            }
        });
        self.arm(session);
        None
    }

    /// Ends the motion under way, wherever it has come to.
    pub fn interrupt(&mut self, session: &Session) -> Cause {
        self.stop(session, Cause::Interrupted)
    }

    /// Goes backwards, `times` over. `is_interrupted` is asked often.
    pub fn go_back(
        &mut self,
        session: &mut Session,
        motion: Motion,
        times: u32,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Result<Cause> {
        let mut aim = self.aim(session, motion.clone(), true)?;
        let mut repeats = times.saturating_sub(1);
        let cause = loop {
            let mut pursuit = Pursuit { points: self.points.clone(), aim: &aim };
            let onward = match self.timeline.search(session, &mut pursuit, is_interrupted) {
                Search::Found(Find::Hits(hits)) => break Cause::Hits(hits),
                Search::Found(Find::Aim(Arrival::Left)) => self.aim_in_caller(session, true),
                Search::Found(Find::Aim(Arrival::Reached)) => None,
                Search::Nothing => break Cause::Start,
                Search::Interrupted => break Cause::Interrupted,
            };
            aim = match onward {
                Some(aim) => aim,
                None if repeats > 0 => {
                    self.stop(session, Cause::Reached);
                    repeats -= 1;
                    let Ok(aim) = self.aim(session, motion.clone(), true) else {
                        break Cause::Reached;
                    };
                    aim
                }
                None => break Cause::Reached,
            };
        };
        self.journey = Some(Journey { aim, repeats, result: None });
        Ok(self.stop(session, cause))
    }

    /// Finds the last write, has `describe` look at the machine just before it, and comes back.
    pub(crate) fn who<T>(
        &mut self,
        session: &mut Session,
        mut question: Question,
        describe: impl FnOnce(&View<'_>) -> T,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Writer<T> {
        let now = session.machine().cycles();
        let search = self.timeline.search(session, &mut question, is_interrupted);
        let then = session.machine().cycles();
        let writer = match (search, self.timeline.last_edit(question.place, now)) {
            (Search::Interrupted, _) => Writer::Unknown,
            (Search::Found(()), edit) if edit.is_none_or(|cycle| cycle <= then) => {
                Writer::Program(describe(&self.view(session)), now - then)
            }
            (_, Some(_)) => Writer::User,
            (_, None) => Writer::Nobody,
        };
        self.timeline.seek(session, now);
        writer
    }

    fn stop(&mut self, session: &Session, cause: Cause) -> Cause {
        let view = self.timeline.view(session);
        let mut frames = view.frames();
        let motion = self.journey.take().map(|journey| journey.aim.motion);
        let is_asked_for = match &cause {
            Cause::Hits(hits) => {
                self.points.count(hits);
                hits.iter().any(|hit| hit.sight == Sight::Breakpoint)
            }
            Cause::Reached | Cause::Returned(_) => {
                self.is_in_system || motion != Some(Motion::Finish)
            }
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

enum Find {
    Hits(Vec<Hit>),
    Aim(Arrival),
}

/// A motion in reverse, with the points that may end it sooner.
struct Pursuit<'a> {
    points: Points,
    aim: &'a Aim,
}

impl Quarry for Pursuit<'_> {
    type Find = Find;

    fn begin(&mut self, view: &View<'_>) {
        self.points.begin(view);
    }

    fn traps(&self) -> Traps {
        let mut traps = self.points.traps(true);
        self.aim.add_traps(&mut traps);
        traps
    }

    fn has_moved_traps(&mut self) -> bool {
        self.points.has_moved_traps()
    }

    /// A watch stops before its write, so that the writing statement is the one shown.
    fn look(&mut self, view: &View<'_>, _: Leg, now: u64) -> Option<(u64, Find)> {
        let cycle = view.machine.cycles();
        let (changes, arrivals): (Vec<Hit>, Vec<Hit>) =
            (self.points.arrive(view, true).into_iter())
                .partition(|hit| matches!(hit.sight, Sight::Changed { .. }));
        let here = match arrivals.is_empty() {
            true => self.aim.arrive(view).map(Find::Aim),
            false => Some(Find::Hits(arrivals)),
        };
        let before = (!changes.is_empty()).then(|| (cycle - 1, Find::Hits(changes)));
        here.filter(|_| cycle < now).map(|find| (cycle, find)).or(before)
    }
}
