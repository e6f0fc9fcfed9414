//! Motions backwards and `who`, which are searches of the past.

use hack_run::Session;

use crate::aim::{Aim, Arrival};
use crate::points::Points;
use crate::time::{Leg, Quarry, Search, Traps};
use crate::who::Question;
use crate::{Cause, Debugger, Hit, Motion, Result, Sight, View};

/// What a search for a write has found.
pub(crate) enum Writer<T> {
    /// What was made of the machine just before the write, and how many steps ago that was.
    Program(T, u64),
    User,
    Nobody,
    Unknown,
}

impl Debugger {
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
                Search::Found(Find::Hits(hits)) if motion == Motion::Continue && repeats > 0 => {
                    self.points.count(&hits);
                    None
                }
                Search::Found(Find::Hits(hits)) => break Cause::Hits(hits),
                Search::Found(Find::Aim(Arrival::Left)) => self.aim_in_caller(session, true),
                Search::Found(Find::Aim(Arrival::Reached)) => None,
                Search::Nothing => break Cause::Start,
                Search::Interrupted => break Cause::Interrupted,
            };
            aim = match onward {
                Some(aim) => aim,
                None if repeats > 0 => {
                    self.stop(session, Cause::Reached, &motion);
                    repeats -= 1;
                    let Ok(aim) = self.aim(session, motion.clone(), true) else {
                        break Cause::Reached;
                    };
                    aim
                }
                None => break Cause::Reached,
            };
        };
        Ok(self.stop(session, cause, &motion))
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
