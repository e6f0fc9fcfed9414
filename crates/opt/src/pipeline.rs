//! The order of the passes.

use hack_platform::os;
use rayon::prelude::*;

use crate::Declined;
use crate::analysis::calls::CallGraph;
use crate::analysis::effects::Effects;
use crate::analysis::facts::{Escape, Facts};
use crate::analysis::frequency::estimate;
use crate::analysis::range::Range;
use crate::analysis::summary::Summary;
use crate::front::Names;
use crate::front::table::Table;
use crate::ir::cfg::Cfg;
use crate::ir::verify::{check, verify};
use crate::ir::{Access, Binary, Function, Op, Pointer, Unit, Val};
use crate::passes::inline::Inliner;
use crate::passes::prune::prune;
use crate::passes::settle::settle;
use crate::passes::*;
use crate::plan::Plan;

/// Leaves the IR as the code generator needs it.
pub fn optimise(
    unit: &mut Unit,
    table: &Table,
    names: &mut Names,
    plan: &Plan,
    go_on: impl Fn() -> Result<(), Declined>,
) -> Result<(), Declined> {
    let mut summary = Summary::default();
    each(unit, |function| Context::new(plan, &summary, None).simplify(function));
    prune(unit, &mut summary);
    estimate(unit);
    let objects = settle(unit, table, plan);
    names.place_objects(unit, &objects);
    go_on()?;
    inline(unit, &summary, plan, true);
    go_on()?;
    refine(unit, &mut summary, plan);
    check_addresses(unit, &summary)?;
    go_on()?;
    refine(unit, &mut summary, plan);
    estimate(unit);
    each(unit, |function| {
        let mut cx = Context::new(plan, &summary, None);
        cx.objects = &objects;
        cx.tries(function, OBJECTS);
    });
    for _ in 0..2 {
        recursion::test_in_callers(unit, plan);
    }
    unit.folded = each(unit, |function| recursion::fold_tail_calls(function, plan)).concat();
    each(unit, |function| Context::new(plan, &summary, None).run(function, &[TIDY]));
    // Constants from other functions have made some bodies smaller and some calls cheaper.
    go_on()?;
    inline(unit, &summary, plan, false);
    prune(unit, &mut summary);
    estimate(unit);
    go_on()?;
    each(unit, |function| reshape(function, &mut Context::new(plan, &summary, None)));
    go_on()?;
    refine(unit, &mut summary, plan);
    refine(unit, &mut summary, plan);
    estimate(unit);
    go_on()?;
    let effects = Effects::of(unit, &CallGraph::of(unit));
    each(unit, |function| {
        let mut cx = Context::new(plan, &summary, Some(&effects));
        cx.objects = &objects;
        specialise(function, &mut cx);
        lower(function, &mut cx);
    });
    prune(unit, &mut summary);
    each(unit, |function| Context::new(plan, &summary, None).clean(function));
    go_on()?;
    recursion::keep_in_statics(unit, names);
    Ok(())
}

fn each<T: Default + Send>(unit: &mut Unit, work: impl Fn(&mut Function) -> T + Sync) -> Vec<T> {
    let functions = unit.functions.par_iter_mut();
    functions.map(|f| if f.blocks.is_empty() { T::default() } else { work(f) }).collect()
}

/// Returns the ranges of the values that leave the function.
fn improve(function: &mut Function, cx: &mut Context<'_>) -> Vec<(Escape, Range)> {
    cx.run(function, &[FORWARD]);
    cx.simplify(function);
    let escapes = std::mem::take(&mut cx.next_facts(function).escapes);
    cx.run(function, &[NARROW, CONDITIONS]);
    cx.simplify(function);
    escapes
}

/// Callees first, so that each is judged at its final size.
fn inline(unit: &mut Unit, summary: &Summary, plan: &Plan, is_first: bool) {
    let calls = CallGraph::of(unit);
    let effects = Effects::of(unit, &calls);
    let mut inliner = Inliner::new(unit, &calls, plan, is_first);
    for level in calls.levels() {
        let mut functions: Vec<(Function, bool)> =
            level.iter().map(|&id| (unit.function(id).clone(), false)).collect();
        functions
            .iter_mut()
            .for_each(|(function, changed)| *changed = inliner.inline_into(function, unit));
        functions.par_iter_mut().for_each(|(function, changed)| {
            let cx = &mut Context::new(plan, summary, Some(&effects));
            if *changed {
                check(function, ["after", "inlining"], || verify(function, &[]));
                cx.simplify(function);
            }
            if *changed || is_first {
                improve(function, cx);
            }
        });
        for (&id, (function, _)) in level.iter().zip(functions) {
            inliner.finish(id, &function);
            *unit.function_mut(id) = function;
        }
    }
}

/// One round of carrying ranges between functions.
fn refine(unit: &mut Unit, summary: &mut Summary, plan: &Plan) {
    prune(unit, summary);
    let effects = Effects::of(unit, &CallGraph::of(unit));
    let escapes = each(unit, |it| improve(it, &mut Context::new(plan, summary, Some(&effects))));
    *summary = Summary::gather(unit, &CallGraph::of(unit), &escapes);
}

/// Runs a pass while it finds work, at most so many times.
fn repeat(function: &mut Function, cx: &mut Context<'_>, pass: Pass, most: usize) {
    _ = (0..most).all(|_| cx.tries(function, pass));
}

/// Gives loops the shape that the ranges and the later passes need.
fn reshape(function: &mut Function, cx: &mut Context<'_>) {
    cx.tries(function, RECURSION);
    cx.tries(function, THREAD);
    cx.run(function, &[ROTATE]);
    cx.simplify(function);
    cx.tries(function, ROTATE);
    for _ in 0..3 {
        if !cx.tries(function, FLATTEN) {
            break;
        }
        cx.simplify(function);
    }
}

/// Checks at run time what the ranges leave unproved, and copies code for each outcome.
fn specialise(function: &mut Function, cx: &mut Context<'_>) {
    if cx.tries(function, OBJECTS) {
        cx.run(function, &[NARROW, FORWARD]);
        cx.simplify(function);
    }
    for _ in 0..2 {
        if !cx.tries(function, STEADY) {
            break;
        }
        cx.run(function, &[NARROW, FORWARD]);
        cx.simplify(function);
    }
    cx.run(function, &[NARROW, GUARD, FORWARD]);
    cx.simplify(function);
    cx.run(function, &[HOIST, TIDY, MASKS, TIDY]);
    repeat(function, cx, UNSWITCH, 2);
    repeat(function, cx, THREAD, 3);
}

fn lower(function: &mut Function, cx: &mut Context<'_>) {
    let stage = |function: &mut Function, cx: &mut Context<'_>, passes: &[Pass]| {
        cx.run(function, passes);
        cx.simplify(function);
    };
    cx.run(function, &[REMAINDERS, DEAD]);
    stage(function, cx, &[NARROW, TABLES, NARROW, ARITHMETIC]);
    cx.run(function, &[SINK, TIDY]);
    if cx.tries(function, BOOLEANS) {
        repeat(function, cx, THREAD, 2);
    }
    stage(function, cx, &[SINK, TIDY, EARLY]);
    stage(function, cx, &[HOIST, SIGNS]);
    // Some tests of signs repeat others.
    stage(function, cx, &[THREAD, NARROW]);
    // With comparisons as differences, no use of a counter minds wrapping.
    cx.run(function, &[HOIST, TIDY, INDUCTION]);
    if function.insts().any(|inst| matches!(inst.op, Op::Binary(Binary::Mul, _, Val::Const(_)))) {
        stage(function, cx, &[ARITHMETIC]);
    }
    if cx.tries(function, UNROLL) {
        cx.simplify(function);
    }
    cx.run(function, &[SINK, POSTPONE, RECOMPUTE, RECOVER, REREAD, WALK, RELOAD, DEAD, LAST_SIGNS]);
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
            let address = known.sum();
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
