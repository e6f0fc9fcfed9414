//! Each pass on the IR's text form. The snapshots in `snapshots/` show the text before and after.

use super::*;
use crate::analysis::calls::CallGraph;
use crate::analysis::effects::Effects;
use crate::analysis::facts::Facts;
use crate::analysis::summary::Summary;
use crate::ir::cfg::Cfg;
use crate::ir::parse::parse;
use crate::ir::verify::verify;
use crate::ir::{Function, START, Unit, ssa};
use crate::plan::Plan;

const PLAN: Plan = Plan::FASTEST;

/// Runs `change`, clears away what it left dead, and compares with the snapshot `name`.
#[track_caller]
fn check_unit(name: &str, text: &str, change: impl FnOnce(&mut Unit)) {
    let mut unit = parse(&text.replace(';', "\n"));
    let before = unit.to_string();
    assert_eq!(parse(&before).to_string(), before);
    change(&mut unit);
    for function in unit.functions.iter_mut().filter(|function| !function.blocks.is_empty()) {
        assert_eq!(verify(function), Ok(()));
        tidy::tidy(function);
        dead::remove_dead(function);
        ssa::restore(function);
    }
    insta::assert_snapshot!(name, format!("{before}=== becomes ===\n\n{unit}"));
}

/// For a pass over the first function.
#[track_caller]
fn check(name: &str, text: &str, pass: impl FnOnce(&mut Function, &Facts, &Effects)) {
    check_unit(name, &format!("function f; {text}"), |unit| {
        let effects = Effects::of(unit, &CallGraph::of(unit));
        let function = unit.function_mut(START);
        let facts = Facts::of(function, &Cfg::of(function), &Summary::default());
        pass(function, &facts, &effects);
    });
}

const COUNTED_LOOP: &str = "b0(v0, v1):; jump b1(0)
    b1(v2):; if lt v2, v1 then b2() else b3()
    b2():; v3 = add v0, v2; poke [v3, 0], 7; v4 = add v2, 1; jump b1(v4)
    b3():; return";

#[test]
fn tidy_merges_blocks_and_drops_parameters_with_one_value() {
    let text = "b0(v0):; jump b1(v0)
        b1(v1):; if eq v1, 0 then b2() else b3()
        b2():; jump b4(v1, 1)
        b3():; jump b4(v1, 2)
        b4(v2, v3):; v4 = add v2, v3; return v4
        b5():; halt";
    check("tidy", text, |function, _, _| tidy::tidy(function));
}

#[test]
fn an_object_in_a_loop_is_checked_and_keeps_a_copy_that_reads_in_order() {
    let text = "b0(v0):; jump b1(0)
        b1(v1):; v2 = peek_field [v0, 0]; v3 = peek_field [v0, 0]; v4 = peek_field [v0, 0]
        v5 = add v2, v3; v6 = add v5, v4; v7 = add v1, v6; if lt v7, 99 then b1(v7) else b2()
        b2():; return v7";
    check("guard", text, |function, _, effects| guard::guard(function, effects, PLAN));
}

#[test]
fn dead_code_goes_but_a_read_that_may_be_the_keyboard_stays() {
    let text = "b0(v0):; v1 = load [v0, 1]; v2 = peek [v0, 1]; jump b1(0)
        b1(v3):; v4 = add v3, 1; jump b1(v4)";
    check("dead", text, |function, _, _| dead::remove_dead(function));
}

#[test]
fn fold_shares_sums_and_moves_constants_into_addresses() {
    let text = "b0(v0, v1):; v2 = mul 200, 200; v3 = add v1, 3; v4 = add v3, v0; poke [v4, 0], v2
        v5 = add v0, v1; v6 = lt v5, v1; v7 = not v6; if ne v7, 0 then b1() else b2()
        b1():; v8 = sub v5, v0; return v8
        b2():; v9 = div v0, 16; v10 = mul v9, 16; return v10";
    check("fold", text, |function, _, _| fold::fold(function));
}

#[test]
fn forward_stops_at_a_store_that_may_alias() {
    let text = "b0(v0, v1):; store [v0, 1], 5; store [v0, 2], 6; set s, 7; v2 = load [v0, 1]
        poke [v1, 0], v2; v3 = load [v0, 1]; v4 = get s; v5 = add v3, v4; return v5";
    check("forward", text, |function, _, effects| forward::forward(function, effects));
}

#[test]
fn reload_reads_a_static_until_it_changes() {
    let text = "b0():; v0 = get s; set t, v0; set s, 1; set u, v0; set t, 2; set u, 3; return v0";
    check("reload", text, |function, _, effects| reload::reload(function, effects));
}

#[test]
fn narrow_settles_what_ranges_decide() {
    let text = "b0(v0):; v1 = and v0, 15; v2 = and v1, 255; if gt v2, 20 then b1() else b2()
        b1():; halt
        b2():; v3 = div v1, 16; v4 = peek [v2, 16384]; v5 = add v3, v4; return v5";
    check("narrow", text, |function, facts, _| narrow::narrow(function, facts));
}

#[test]
fn conditions_split_only_where_the_bits_allow() {
    let text = "b0(v0, v1):; v2 = lt v0, 5; v3 = and v2, v1; if ne v3, 0 then b1() else b3()
        b1():; v4 = and v0, v1; if ne v4, 0 then b2() else b3()
        b2():; return 1
        b3():; return 0";
    check("conditions", text, |function, facts, _| conditions::split_conditions(function, facts));
}

#[test]
fn sink_moves_arithmetic_but_no_load_past_a_store() {
    let text = "b0(v0):; v1 = mul v0, v0; v2 = load [v0, 0]; poke [0, 8000], 1; if eq v0, 0 then b1() else b2()
        b1():; v3 = add v1, v2; return v3
        b2():; return 0";
    check("sink", text, |function, _, _| sink::sink(function));
}

#[test]
fn thread_skips_a_test_of_a_constant() {
    let text = "b0(v0, v1):; if lt v0, 0 then b1(0) else b1(v1)
        b1(v2):; if ne v2, 0 then b2() else b3()
        b2():; return v2
        b3():; return 9";
    check("thread", text, |function, _, _| {
        thread::thread(function, PLAN);
        tidy::tidy(function);
        fold::fold(function);
    });
}

#[test]
fn rotate_tests_at_the_foot() {
    check("rotate", COUNTED_LOOP, |function, _, _| thread::rotate(function, PLAN));
}

#[test]
fn hoist_leaves_what_the_loop_writes() {
    let text = "b0(v0):; jump b1()
        b1():; v1 = get s; v2 = mul v1, v0; v3 = get t; v4 = add v2, v3; set t, v4; jump b1()";
    check("hoist", text, |function, _, effects| hoist::hoist(function, effects, PLAN));
}

#[test]
fn rebase_turns_an_index_into_a_pointer() {
    let text = "b0(v0, v1):; jump b1(0)
        b1(v2):; v3 = add v0, v2; poke [v3, 0], 7; v4 = add v2, 1; v6 = add v0, v4; poke [v6, 5], 0
        v5 = sub v4, v1; if lt v5, 0 then b1(v4) else b2()
        b2():; return v4";
    check("rebase", text, |function, _, _| {
        rebase::rebase(function, PLAN);
        tidy::tidy(function);
        fold::fold(function);
    });
}

#[test]
fn arithmetic_shifts_only_what_is_not_negative() {
    let text = "b0(v0):; v1 = mul v0, 30; v2 = and v1, 511; v3 = div v2, 16; v4 = div v0, 16
        v5 = add v3, v4; return v5";
    check("arithmetic", text, |function, facts, _| arithmetic::specialise(function, facts, PLAN));
}

#[test]
fn comparisons_guard_only_what_can_overflow() {
    let text = "b0(v0, v1):; if lt v0, v1 then b1() else b3()
        b1():; v2 = and v0, 255; if gt v2, 7 then b2() else b3()
        b2():; return 1
        b3():; return 0";
    check("signs", text, |function, facts, _| comparisons::test_signs(function, facts, PLAN));
}

#[test]
fn comparisons_clamp_a_steady_bound_before_the_loop() {
    check("clamp", COUNTED_LOOP, |function, facts, _| {
        comparisons::test_signs(function, facts, PLAN)
    });
}

#[test]
fn a_comparison_that_is_a_value_becomes_a_branch() {
    let text = "b0(v0):; v1 = lt v0, 0; v2 = and v1, 15; v3 = eq v2, v0; return v3";
    check("booleans", text, |function, _, _| comparisons::branch_for_values(function));
}

#[test]
fn inline_keeps_call_marks_and_leaves_recursion() {
    let text = "function f; b0(v0):; v1 = call small(v0); v2 = call again(v1); return v2
        function small; b0(v0):; enter small; v1 = add v0, 1; return v1
        function again; b0(v0):; v1 = call again(v0); return v1";
    check_unit("inline", text, |unit| {
        let calls = CallGraph::of(unit);
        let mut inliner = inline::Inliner::new(unit, &calls, PLAN);
        for id in calls.bottom_up() {
            let mut function = unit.function(id).clone();
            inliner.inline_into(&mut function, unit);
            inliner.finish(id, &function);
            *unit.function_mut(id) = function;
        }
    });
}

#[test]
fn a_small_recursive_function_is_inlined_into_itself_once() {
    let text = "b0(v0):; enter f; if eq v0, 0 then b1() else b2()
        b1():; return 1
        b2():; v1 = add v0, -1; v2 = call f(v1); v3 = add v2, v0; return v3";
    check("recursion", text, |function, _, _| {
        function.heat = 1;
        inline::unroll_recursion(function, START, PLAN);
    });
}

#[test]
fn postpone_steps_a_pointer_after_the_last_use_of_its_old_value() {
    let text = "b0(v0):; jump b1(v0)
        b1(v1):; v2 = add v1, 1; v3 = peek [v2, 0]; if lt v3, 0 then b2() else b3()
        b2():; poke [v1, 0], v3; jump b3()
        b3():; v4 = sub v2, 9000; poke [v2, 0], 0; if lt v4, 0 then b1(v2) else b4()
        b4():; return";
    check("postpone", text, |function, _, _| postpone::postpone(function));
}

#[test]
fn prune_drops_what_the_program_never_uses() {
    let text = "function f; b0():; v0 = call g(1, 2); v1 = call stop(); v2 = call unused(); return
        function g; b0(v0, v1):; set unread, 3; poke [v1, 0], 0; return 5
        function stop; b0():; halt
        function unused; b0():; return";
    check_unit("prune", text, |unit| prune::prune(unit, &mut Summary::default()));
}

#[test]
fn the_verifier_finds_each_kind_of_fault() {
    for (text, fault) in [
        ("b0():; return v1", "v1 is used in b0 but not defined there"),
        ("b0(v0):; v0 = neg v0; return", "v0 is defined twice"),
        ("b0():; jump b0()", "an edge leads to the entry"),
        ("b0():; jump b1(); b1(v0):; return", "an edge from b0 has the wrong number of arguments"),
    ] {
        let unit = parse(&format!("function f; {text}").replace(';', "\n"));
        assert_eq!(verify(unit.function(START)), Err(fault.into()));
    }
}
