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
use crate::ir::verify::{check, verify};
use crate::ir::{Access, Binary, Function, Op, Pointer, Test, Unit};
use crate::passes::inline::Inliner;
use crate::passes::prune::prune;
use crate::passes::*;
use crate::plan::Plan;

/// Leaves the IR as the code generator needs it.
pub fn optimise(unit: &mut Unit, plan: Plan) -> Result<(), Declined> {
    let mut summary = Summary::default();
    each(unit, |function| simplify(function, &mut Context::new(plan, &summary, None)));
    prune(unit, &mut summary);
    inline(unit, &summary, plan);
    refine(unit, &mut summary, plan);
    check_addresses(unit, &summary)?;
    refine(unit, &mut summary, plan);
    // Constants from other functions have made some bodies smaller and some calls cheaper.
    inline(unit, &summary, plan);
    each(unit, |function| {
        let cx = &mut Context::new(plan, &summary, None);
        cx.run(function, &[RECURSION, THREAD, TIDY, ROTATE]);
        simplify(function, cx);
    });
    refine(unit, &mut summary, plan);
    refine(unit, &mut summary, plan);
    let effects = Effects::of(unit, &CallGraph::of(unit));
    each(unit, |function| lower(function, &mut Context::new(plan, &summary, Some(&effects))));
    prune(unit, &mut summary);
    each(unit, |function| clean(function, &mut Context::new(plan, &summary, None)));
    Ok(())
}

fn each<T: Default + Send>(unit: &mut Unit, work: impl Fn(&mut Function) -> T + Sync) -> Vec<T> {
    let functions = unit.functions.par_iter_mut();
    functions.map(|f| if f.blocks.is_empty() { T::default() } else { work(f) }).collect()
}

fn simplify(function: &mut Function, cx: &mut Context<'_>) {
    cx.run(function, &[TIDY, FOLD]);
    clean(function, cx);
}

/// Runs the clean-up passes until they remove nothing, since each makes work for the other.
fn clean(function: &mut Function, cx: &mut Context<'_>) {
    /// Real programs take up to three. The limit keeps the time linear for any input.
    const MOST_ROUNDS: usize = 4;
    let size = |function: &Function| -> usize {
        function.blocks.iter().map(|block| 1 + block.params.len() + block.insts.len()).sum()
    };
    for _ in 0..MOST_ROUNDS {
        let before = size(function);
        cx.run(function, &[DEAD, TIDY]);
        if size(function) == before {
            break;
        }
    }
}

/// Returns the ranges of the values that leave the function.
fn improve(function: &mut Function, cx: &mut Context<'_>) -> Vec<(Escape, Range)> {
    cx.run(function, &[FORWARD]);
    simplify(function, cx);
    let escapes = std::mem::take(&mut cx.next_facts(function).escapes);
    cx.run(function, &[NARROW, CONDITIONS]);
    simplify(function, cx);
    escapes
}

/// Callees first, so that each is judged at its final size.
fn inline(unit: &mut Unit, summary: &Summary, plan: Plan) {
    let calls = CallGraph::of(unit);
    let effects = Effects::of(unit, &calls);
    let mut inliner = Inliner::new(unit, &calls, plan);
    for id in calls.bottom_up() {
        let (mut function, cx) =
            (unit.function(id).clone(), &mut Context::new(plan, summary, Some(&effects)));
        if inliner.inline_into(&mut function, unit) {
            check(&function, ["after", "inlining"], || verify(&function, &[]));
            simplify(&mut function, cx);
        }
        improve(&mut function, cx);
        inliner.finish(id, &function);
        *unit.function_mut(id) = function;
    }
}

/// One round of carrying ranges between functions.
fn refine(unit: &mut Unit, summary: &mut Summary, plan: Plan) {
    prune(unit, summary);
    let effects = Effects::of(unit, &CallGraph::of(unit));
    let escapes = each(unit, |it| improve(it, &mut Context::new(plan, summary, Some(&effects))));
    *summary = Summary::gather(unit, &CallGraph::of(unit), &escapes);
}

fn lower(function: &mut Function, cx: &mut Context<'_>) {
    const STAGES: [&[Pass]; 6] = [
        // Only what the ranges leave unproved is checked.
        &[NARROW, GUARD, FORWARD],
        &[HOIST, TIDY, NARROW, ARITHMETIC],
        &[SINK, TIDY, BOOLEANS, THREAD],
        &[HOIST, SIGNS],
        // Some tests of signs repeat others.
        &[NARROW],
        // With comparisons as differences, no use of a counter minds wrapping.
        &[HOIST, TIDY, REBASE],
    ];
    for stage in STAGES {
        cx.run(function, stage);
        simplify(function, cx);
    }
    cx.run(function, &[SINK, POSTPONE, RELOAD, DEAD, LAST_SIGNS]);
}

/// RAM below the heap is ours to lay out, unless the program asks for it by address.
fn check_addresses(unit: &Unit, summary: &Summary) -> Result<(), Declined> {
    let live = unit.functions.par_iter().filter(|function| !function.blocks.is_empty());
    let found = live.find_map_first(|function| {
        let facts = Facts::of(function, &Cfg::of(function), summary);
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
