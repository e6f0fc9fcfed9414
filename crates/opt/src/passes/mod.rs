//! The passes, one a file, and the table of what each needs and leaves. `pipeline` orders them.

mod arithmetic;
mod comparisons;
mod conditions;
mod context;
mod dead;
mod early;
mod flatten;
mod fold;
mod forward;
mod guard;
mod hoist;
mod induction;
pub mod inline;
mod narrow;
mod postpone;
pub mod prune;
mod recompute;
pub mod recursion;
mod reload;
mod remainder;
mod reread;
pub mod settle;
mod sink;
mod steady;
mod tables;
mod thread;
pub mod tidy;
mod unroll;
mod unswitch;
mod walk;

pub use context::Context;

use crate::ir::Function;
use crate::ir::verify::Form::{self, *};
use crate::plan::Plan;

/// A pass over one function. `inline` and `prune` work on the whole program.
#[derive(Clone, Copy)]
pub struct Pass {
    pub name: &'static str,
    /// Without these it would be wrong, or would miss its work.
    pub needs: &'static [Form],
    pub leaves: &'static [Form],
    run: fn(&mut Function, &mut Context<'_>),
}

macro_rules! passes {
    ($($(#[$doc:meta])* $name:ident: $needs:tt => $leaves:tt, $run:expr;)+) => {
        $($(#[$doc])*
        pub const $name: Pass =
            Pass { name: stringify!($name), needs: &$needs, leaves: &$leaves, run: $run };)+

        #[cfg(test)]
        pub const ALL: &[Pass] = &[$($name),+];
    };
}

passes! {
    TIDY: [] => [Reached, NoCopies], |f, _| tidy::tidy(f);
    DEAD: [] => [Used], |f, _| dead::remove_dead(f);
    FOLD: [Reached, NoCopies] => [], |f, _| fold::fold(f);
    FORWARD: [] => [], |f, cx| forward::forward(f, cx.effects());
    NARROW: [] => [], |f, cx| cx.keeping_facts(f, narrow::narrow);
    CONDITIONS: [] => [], |f, cx| conditions::split_conditions(f, &cx.facts(f));
    RECURSION: [Reached] => [], |f, cx| inline::unroll_recursion(f, cx.plan);
    THREAD: [] => [], |f, cx| cx.lending_facts(f, |f, facts, cx| thread::thread(f, facts, cx.plan));
    ROTATE: [Reached, NoCopies] => [], |f, cx| thread::rotate(f, cx.plan);
    FLATTEN: [Reached, NoCopies] => [], |f, cx| flatten::flatten(f, cx.plan);
    OBJECTS: [] => [], |f, cx| guard::guess_objects(f, cx.objects, cx.plan);
    STEADY: [Reached, NoCopies] => [], |f, cx| cx.lending_facts(f, |f, facts, cx| steady::steady(f, facts, cx.effects(), cx.plan));
    UNSWITCH: [Reached, NoCopies] => [], |f, cx| unswitch::unswitch(f, cx.plan);
    TABLES: [] => [], |f, cx| cx.lending_facts(f, |f, facts, cx| tables::use_tables(f, facts, cx.plan));
    GUARD: [] => [], |f, cx| guard::guard(f, cx.effects(), cx.plan);
    HOIST: [Reached, NoCopies] => [Reached, Preheaders], |f, cx| hoist::hoist(f, cx.effects(), cx.plan);
    ARITHMETIC: [] => [], |f, cx| arithmetic::specialise(f, &cx.facts(f), cx.plan);
    EARLY: [Reached, NoCopies] => [], |f, cx| early::branch_early(f, cx.plan);
    MASKS: [Reached] => [], |f, _| conditions::test_by_masks(f);
    RECOMPUTE: [Reached, NoCopies] => [Reached], |f, _| recompute::recompute(f);
    RECOVER: [Reached, NoCopies] => [Reached], |f, _| recompute::recover(f);
    WALK: [] => [], |f, _| walk::walk(f);
    REREAD: [Reached] => [Reached], |f, cx| reread::reread(f, cx.effects());
    REMAINDERS: [Reached, NoCopies] => [], |f, cx| remainder::find_remainders(f, cx.plan);
    SINK: [Reached, NoCopies] => [Reached], |f, _| sink::sink(f);
    BOOLEANS: [Reached] => [NoBooleans], |f, _| comparisons::branch_for_values(f);
    /// It leaves alone a branch that the ranges show never to run. `NARROW` removes those.
    SIGNS: [Reached, Preheaders] => [], |f, cx| comparisons::test_signs(f, &cx.facts(f), cx.plan);
    INDUCTION: [Reached, NoCopies] => [Reached, NoCopies], |f, cx| induction::induction(f, cx.plan, |f| cx.simplify(f));
    UNROLL: [Reached, NoCopies] => [], |f, cx| unroll::unroll(f, cx.plan);
    POSTPONE: [Reached, NoCopies] => [Reached], |f, _| postpone::postpone(f);
    RELOAD: [Reached] => [Reached], |f, cx| reload::reload(f, cx.effects());
    /// Folding can make comparisons anew, as `x = -1` from `~x = 0`. This lowers those.
    LAST_SIGNS: [Reached] => [NoBooleans, SignTests], |f, cx| {
        if !(NoBooleans.holds(f) && SignTests.holds(f)) {
            comparisons::branch_for_values(f);
            comparisons::test_signs(f, &cx.facts(f), &Plan::smallest());
        }
    };
}
