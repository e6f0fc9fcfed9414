//! The order of the passes.

use hack_platform::os;
use rayon::prelude::*;

use crate::Declined;
use crate::analysis::calls::CallGraph;
use crate::analysis::effects::Effects;
use crate::analysis::facts::{Escape, Facts};
use crate::analysis::range::Range;
use crate::analysis::summary::Summary;
use crate::ir::cfg::Cfg;
use crate::ir::verify::check;
use crate::ir::{Access, Binary, Function, FunctionId, Op, Pointer, Test, Unit};
use crate::passes::inline::{self, Inliner};
use crate::passes::{
    arithmetic, comparisons, conditions, dead, fold, forward, guard, hoist, narrow, postpone,
    prune, rebase, reload, sink, thread, tidy,
};
use crate::plan::Plan;

/// Runs passes in turn, with the verifier after each.
macro_rules! run {
    ($function:ident: $($pass:ident::$name:ident($($argument:expr),*)),+ $(,)?) => {{
        $($pass::$name($function, $($argument),*); check($function);)+
    }};
}

/// Leaves the IR as the code generator wants it: each branch tests one value against zero.
pub fn optimise(unit: &mut Unit, plan: Plan) -> Result<(), Declined> {
    let mut summary = Summary::default();
    each(unit, simplify);
    prune::prune(unit, &mut summary);
    inline(unit, &summary, plan);
    refine(unit, &mut summary);
    check_addresses(unit, &summary)?;
    refine(unit, &mut summary);
    // Constants from other functions have made some bodies smaller and some calls cheaper.
    inline(unit, &summary, plan);
    for (id, function) in (0..).map(FunctionId).zip(&mut unit.functions) {
        run!(function: inline::unroll_recursion(id, plan));
    }
    each(unit, |function| {
        run!(function: thread::thread(plan), tidy::tidy(), thread::rotate(plan));
        simplify(function);
    });
    refine(unit, &mut summary);
    refine(unit, &mut summary);
    let effects = Effects::of(unit, &CallGraph::of(unit));
    each(unit, |function| {
        // Only what the ranges leave unproved is checked.
        run!(function: narrow::narrow(&facts(function, &summary)));
        run!(function: guard::guard(&effects, plan), forward::forward(&effects));
        simplify(function);
        lower(function, &summary, &effects, plan);
    });
    prune::prune(unit, &mut summary);
    each(unit, |function| run!(function: dead::remove_dead(), tidy::tidy()));
    Ok(())
}

fn each<T: Default + Send>(unit: &mut Unit, work: impl Fn(&mut Function) -> T + Sync) -> Vec<T> {
    let functions = unit.functions.par_iter_mut();
    functions.map(|f| if f.blocks.is_empty() { T::default() } else { work(f) }).collect()
}

fn facts(function: &Function, summary: &Summary) -> Facts {
    Facts::of(function, &Cfg::of(function), summary)
}

fn simplify(function: &mut Function) {
    run!(function: tidy::tidy(), fold::fold(), dead::remove_dead(), tidy::tidy());
}

/// Returns the ranges of the values that leave the function.
fn improve(function: &mut Function, summary: &Summary, effects: &Effects) -> Vec<(Escape, Range)> {
    run!(function: forward::forward(effects));
    simplify(function);
    let facts = facts(function, summary);
    run!(function: narrow::narrow(&facts), conditions::split_conditions(&facts));
    simplify(function);
    facts.escapes
}

/// Callees first, so that each is judged at its final size.
fn inline(unit: &mut Unit, summary: &Summary, plan: Plan) {
    let calls = CallGraph::of(unit);
    let effects = Effects::of(unit, &calls);
    let mut inliner = Inliner::new(unit, &calls, plan);
    for id in calls.bottom_up() {
        let mut function = unit.function(id).clone();
        if inliner.inline_into(&mut function, unit) {
            check(&function);
            simplify(&mut function);
        }
        improve(&mut function, summary, &effects);
        inliner.finish(id, &function);
        *unit.function_mut(id) = function;
    }
}

/// One round of carrying ranges between functions.
fn refine(unit: &mut Unit, summary: &mut Summary) {
    prune::prune(unit, summary);
    let effects = Effects::of(unit, &CallGraph::of(unit));
    let escapes = each(unit, |function| improve(function, summary, &effects));
    *summary = Summary::gather(unit, &CallGraph::of(unit), &escapes);
}

fn lower(function: &mut Function, summary: &Summary, effects: &Effects, plan: Plan) {
    run!(function: hoist::hoist(effects, plan), tidy::tidy());
    let known = facts(function, summary);
    run!(function: narrow::narrow(&known), arithmetic::specialise(&known, plan));
    simplify(function);
    run!(function: sink::sink(), tidy::tidy(), comparisons::branch_for_values(), thread::thread(plan));
    simplify(function);
    run!(function: hoist::hoist(effects, plan));
    let known = facts(function, summary);
    run!(function: comparisons::test_signs(&known, plan));
    simplify(function);
    // Some tests of signs repeat others.
    let known = facts(function, summary);
    run!(function: narrow::narrow(&known));
    simplify(function);
    run!(function: hoist::hoist(effects, plan), tidy::tidy(), rebase::rebase(plan));
    simplify(function);
    run!(function: sink::sink(), postpone::postpone(), reload::reload(effects), dead::remove_dead());
    // Folding can make comparisons anew, as `x = -1` from `~x = 0`, so none may follow this.
    if !comparisons::are_lowered(function) {
        run!(function: comparisons::branch_for_values());
        let known = facts(function, summary);
        run!(function: comparisons::test_signs(&known, Plan::SMALLEST));
    }
}

/// RAM below the heap is ours to lay out, unless the program asks for it by address.
fn check_addresses(unit: &Unit, summary: &Summary) -> Result<(), Declined> {
    let live = unit.functions.par_iter().filter(|function| !function.blocks.is_empty());
    let found = live.find_map_first(|function| {
        let facts = facts(function, summary);
        function.insts().find_map(|inst| {
            // A field down there is of a null object, which no layout makes sense of.
            const BY_ADDRESS: Access = Access::Unknown(Pointer::That);
            let (Op::Load(_, BY_ADDRESS) | Op::Store(_, BY_ADDRESS, _)) = inst.op else {
                return None;
            };
            let known = facts.operands[inst.dest.index()]?;
            let address = known.a.binary(Binary::Add, known.b, Test::Always);
            let mut site = function.sites[inst.site.0 as usize];
            if matches!(unit.function(site.function).name.as_str(), os::PEEK | os::POKE) {
                site = site.caller.map_or(site, |caller| function.sites[caller.0 as usize]);
            }
            // Our own OS gets there only through a null pointer that it was given.
            let low = address.is_natural() && address.high < hack_platform::HEAP as i16;
            (low && !unit.function(site.function).built_in)
                .then_some(Declined::LowAddress { address: address.low as u16, span: site.span })
        })
    });
    found.map_or(Ok(()), Err)
}
