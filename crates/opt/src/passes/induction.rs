//! Gives a loop counters for what it really uses: `a + i` becomes a moving pointer, `i - n` a count
//! that ends at zero, and `i * width` a running sum. It runs after `comparisons`, when no use of a
//! counter minds wrapping.

mod choice;
mod family;
mod rewrite;

use super::hoist::add_preheaders;
use crate::analysis::frequency::Frequency;
use crate::ir::Function;
use crate::ir::cfg::{Cfg, Loops};
use crate::plan::Plan;
use family::Survey;
use rewrite::Edits;

const MOST_COUNTERS: usize = 12;
/// Only loops with at most this many levels inside them are taken.
const MOST_LEVELS: u32 = 3;

/// Takes outer loops first, since their counters may run on through inner ones. `clean` removes
/// the counters that a round has left unused.
pub fn induction(function: &mut Function, plan: &Plan, mut clean: impl FnMut(&mut Function)) {
    let loops = Loops::of(&Cfg::of(function));
    let Some(most) = loops.headers.iter().map(|&header| loops.height(header)).max() else { return };
    for height in (0..=most.min(MOST_LEVELS)).rev() {
        add_preheaders(function);
        // A counter's old value is then worked out on the way out of its loop, not on every turn.
        let loops = Loops::of(&Cfg::of(function));
        function.split_edges(|from, to| {
            loops.innermost(from).is_some_and(|it| !loops.contains(it, to))
        });
        let frequency = Frequency::of(function);
        let (survey, bodies) =
            (Survey::of(function, &frequency), frequency.loops.bodies(&frequency.cfg));
        let mut chosen = Vec::new();
        for &header in
            frequency.loops.headers.iter().filter(|&&it| frequency.loops.height(it) == height)
        {
            if !plan.wants_speed(frequency.runs(header))
                || function.recurses_in(&bodies[header.index()])
            {
                continue;
            }
            for &param in function.block(header).params.iter().take(MOST_COUNTERS) {
                let Some(family) = survey.family(header, param) else { continue };
                let groups = choice::choose(&family, &frequency);
                chosen.extend(groups.map(|groups| (family, groups)));
            }
        }
        let mut edits = Edits::default();
        for (family, groups) in &chosen {
            edits.add(function, &frequency.cfg, family, groups);
        }
        edits.apply(function);
        clean(function);
    }
}
