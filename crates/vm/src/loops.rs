//! A program's loops as they are written, which an optimised ROM no longer shows.

use std::collections::HashMap;

use hack_source::Span;

use crate::Program;
use crate::branches::{Ways, ways};
use crate::link::{Linked, Unit};

/// The commands from a label to the last jump back to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop {
    /// The label, which for a Jack `while` is its condition.
    pub head: Span,
    /// The text of all of its commands.
    pub extent: Span,
    /// Whether it has a way out. One that has none is endless on purpose.
    pub has_exit: bool,
}

/// Every loop, each before those that hold it. A program with link errors has none.
pub fn loops(program: &Program) -> Vec<Loop> {
    let units = Linked::new(program).map(|linked| linked.units).unwrap_or_default();
    units.iter().filter(|unit| !unit.labels.is_empty()).flat_map(loops_of).collect()
}

/// Some commands in a row, from the one at `start`.
#[derive(Clone, Copy)]
struct Stretch {
    start: usize,
    /// The first and the last place that control may go to from them.
    reach: (usize, usize),
    extent: Span,
}

impl Stretch {
    fn then(self, later: Stretch) -> Stretch {
        let (one, other) = (self.extent, later.extent);
        Stretch {
            start: self.start,
            reach: (self.reach.0.min(later.reach.0), self.reach.1.max(later.reach.1)),
            extent: Span { start: one.start.min(other.start), end: one.end.max(other.end), ..one },
        }
    }
}

fn loops_of(unit: &Unit<'_>) -> Vec<Loop> {
    let ways: Vec<Ways<'_>> = ways(unit.body).collect();
    let target = |at: usize| ways[at].label.map(|label| unit.labels[label]);
    let last_jumps: HashMap<usize, usize> =
        (0..ways.len()).filter_map(|at| Some((target(at)?, at))).collect();
    let mut found = Vec::new();
    // A finished loop is one stretch, so each command is merged only once.
    let mut stretches: Vec<Stretch> = Vec::new();
    for (at, command) in unit.body.iter().enumerate() {
        let reach = match (target(at), ways[at].next) {
            (Some(to), true) => (to.min(at), to.max(at + 1)),
            (Some(to), false) => (to, to),
            (None, true) => (at, at + 1),
            (None, false) => (at, usize::MAX),
        };
        let mut stretch = Stretch { start: at, reach, extent: command.span };
        if let Some(head) = target(at).filter(|&head| head < at && last_jumps[&head] == at) {
            while stretch.start > head
                && let Some(earlier) = stretches.pop()
            {
                stretch = earlier.then(stretch);
            }
            let has_exit = stretch.reach.0 < stretch.start || stretch.reach.1 > at;
            found.push(Loop { head: unit.body[head].span, extent: stretch.extent, has_exit });
        }
        stretches.push(stretch);
    }
    found
}
