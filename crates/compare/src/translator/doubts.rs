//! Which command to blame for a difference. A wrong command may leave right values by chance, so
//! one that does not end cleanly stays under suspicion for a while.

use std::collections::HashSet;

/// Suspicion ends after so many clean commands in a row.
const PROBATION: u64 = 40;
/// Where it is usual not to end cleanly, a jump is under suspicion for only so many commands.
const SHORT_PROBATION: u64 = 8;
/// A translator that has joined commands in so many places is taken to do so on purpose.
const HABIT: usize = 6;

#[derive(Clone, Copy)]
pub(super) enum Charge {
    /// Its code does not do what it does.
    Wrong,
    /// It overwrites the `temp` or the static at this address, which the command at a position reads.
    Spoils { address: u16, expected: u16, reader: Option<u32> },
    /// It is a call, and saves a return address that is not just after it.
    ReturnAddress,
    /// It is the last command, and the code goes on after it.
    RunsOn,
}

#[derive(Clone, Copy)]
pub(super) struct Blame {
    /// How many commands came before the one to blame.
    pub index: u64,
    pub charge: Charge,
}

#[derive(Clone, Copy)]
struct Suspect {
    blame: Blame,
    since: u64,
    /// Whether it may have jumped to the wrong place, which right values do not clear it of.
    may_be_astray: bool,
}

#[derive(Default)]
pub(super) struct Doubts {
    suspect: Option<Suspect>,
    /// The index of the last command that did not end cleanly.
    latest: Option<u64>,
    /// The position of the first such command since one that did.
    stretch: Option<u32>,
    /// The starts of such stretches that have come to an end.
    joins: HashSet<u32>,
    /// Whether a value has been popped without a change of SP.
    pub has_seen_top_in_d: bool,
}

impl Doubts {
    pub fn blame(&self) -> Option<Blame> {
        self.suspect.map(|suspect| suspect.blame)
    }

    pub fn is_habit(&self) -> bool {
        self.has_seen_top_in_d || self.joins.len() >= HABIT
    }

    pub fn has_had_any(&self) -> bool {
        self.latest.is_some()
    }

    /// The command at `position` has not ended cleanly.
    pub fn suspect(&mut self, blame: Blame, position: u32, may_be_astray: bool) {
        self.suspect.get_or_insert(Suspect { blame, since: blame.index, may_be_astray });
        self.stretch.get_or_insert(position);
        self.latest = Some(blame.index);
    }

    /// An earlier command's mistake takes effect at the command with this index.
    pub fn accuse(&mut self, blame: Blame, index: u64) {
        (self.suspect, self.latest) =
            (Some(Suspect { blame, since: index, may_be_astray: true }), Some(index));
    }

    /// `is_on_course` tells that the command has jumped to where it is known to belong.
    pub fn ended_cleanly(&mut self, index: u64, is_on_course: bool) {
        self.joins.extend(self.stretch.take());
        let is_over = self.latest.is_some_and(|latest| index > latest + PROBATION);
        let is_habit = self.is_habit();
        let is_cleared =
            |it: &Suspect| !it.may_be_astray || is_on_course || index > it.since + SHORT_PROBATION;
        self.suspect.take_if(|it| is_over || is_habit && is_cleared(it));
    }
}
