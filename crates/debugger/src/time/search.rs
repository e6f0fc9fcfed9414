//! Finds the last moment in the past at which something happened. It replays ever longer spans,
//! going back, so that the work is in proportion to the distance.

use hack_run::Session;

use super::{Leg, Timeline, Traps};
use crate::View;

const FIRST_SPAN: u64 = 1 << 12;
const GROWTH: u64 = 16;
/// The legs between two looks at whether to give up.
const PATIENCE: u32 = 256;

/// What a search looks for.
pub(crate) trait Quarry {
    type Find;

    /// The machine is at the start of a span, and all that was seen before is to be forgotten.
    fn begin(&mut self, view: &View<'_>);

    fn traps(&self) -> Traps;

    /// Whether [`Quarry::traps`] has changed since this was last asked.
    fn has_moved_traps(&mut self) -> bool {
        false
    }

    /// The machine has come to a new cycle, or has just written a watched word. A find comes with
    /// the cycle to stop at, and counts only if that is before `now`.
    fn look(&mut self, view: &View<'_>, leg: Leg, now: u64) -> Option<(u64, Self::Find)>;
}

pub(crate) enum Search<T> {
    /// The machine is where it was found.
    Found(T),
    /// The machine is at the run's start.
    Nothing,
    /// The machine is as far back as the search has come.
    Interrupted,
}

impl Timeline {
    pub fn search<Q: Quarry>(
        &mut self,
        session: &mut Session,
        quarry: &mut Q,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Search<Q::Find> {
        let now = session.machine().cycles();
        let (mut end, mut span) = (now, FIRST_SPAN);
        while end > 0 {
            let start = end.saturating_sub(span).max(self.snapshots.at_or_before(end - 1).cycle);
            self.seek(session, start);
            quarry.begin(&self.view(session));
            self.arm(session, quarry.traps());
            // Any other span's first cycle is the last of the span before it.
            let mut last =
                (start == 0).then(|| quarry.look(&self.view(session), Leg::Over, now)).flatten();
            for legs in 0u32.. {
                let before = session.machine().cycles();
                if legs.is_multiple_of(PATIENCE) && is_interrupted() {
                    self.seek(session, end);
                    return Search::Interrupted;
                } else if before >= end {
                    break;
                }
                let leg = self.run(session, end, false);
                if matches!(leg, Leg::Written(_)) || session.machine().cycles() > before {
                    last = quarry.look(&self.view(session), leg, now).or(last);
                }
                if quarry.has_moved_traps() {
                    self.arm(session, quarry.traps());
                }
            }
            if let Some((cycle, find)) = last {
                self.seek(session, cycle);
                return Search::Found(find);
            }
            (end, span) = (start, span.saturating_mul(GROWTH));
        }
        self.seek(session, 0);
        Search::Nothing
    }
}
