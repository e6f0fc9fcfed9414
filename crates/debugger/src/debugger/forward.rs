//! Motions forwards, which go on a slice at a time.

use hack_platform::SP;
use hack_run::Session;

use crate::aim::{Aim, Arrival};
use crate::time::Leg;
use crate::{Cause, Debugger, Motion, Result, Value};

/// So many traps are passed before the shell gets a look at the world.
const MOST_LEGS: usize = 4096;

/// A motion under way.
pub(super) struct Journey {
    aim: Aim,
    /// How often it is to be made again.
    repeats: u32,
    /// The type that `finish` will get.
    result: Option<String>,
}

impl Debugger {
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
        let motion = self.journey.as_ref()?.aim.motion.clone();
        self.points.begin(&self.timeline.view(session));
        self.arm(session);
        let until = session.machine().cycles().saturating_add(cycles);
        let reads = session.machine().input().reads();
        if !std::mem::replace(&mut self.has_started, true)
            && let hits = self.points.arrive(&self.timeline.view(session), false)
            && !hits.is_empty()
        {
            return Some(self.stop(session, Cause::Hits(hits), &motion));
        }
        for _ in 0..MOST_LEGS {
            let before = session.machine().cycles();
            if session.end().is_some() && self.timeline.is_at_frontier(session) {
                return Some(self.stop(session, Cause::Ended, &motion));
            } else if before >= until || until_key_read && session.machine().input().reads() > reads
            {
                break;
            }
            let leg = self.timeline.run(session, until, until_key_read);
            let has_moved = session.machine().cycles() > before;
            let cause = has_moved.then(|| self.arrive(session)).flatten();
            match (cause, leg) {
                (Some(cause), _) => return Some(self.stop(session, cause, &motion)),
                (None, Leg::Starved) => return Some(self.stop(session, Cause::Starved, &motion)),
                (None, Leg::Idle) => break,
                _ => {}
            }
        }
        None
    }

    fn arrive(&mut self, session: &mut Session) -> Option<Cause> {
        let view = self.timeline.view(session);
        let hits = self.points.arrive(&view, false);
        match self.journey.as_mut()? {
            _ if hits.is_empty() => {}
            Journey { aim, repeats: repeats @ 1.., .. } if aim.motion == Motion::Continue => {
                *repeats -= 1;
                self.points.count(&hits);
            }
            _ => return Some(Cause::Hits(hits)),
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
                self.stop(session, Cause::Reached, &aim.motion);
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
        self.stop(session, Cause::Interrupted, &Motion::Continue)
    }
}
