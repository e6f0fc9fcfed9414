//! Moves a recursive function's first test, and the short way out after it, into its callers. Most
//! calls of a tree recursion end there.

use crate::analysis::calls::CallGraph;
use crate::analysis::size;
use crate::ir::{Block, BlockId, ENTRY, Edge, Exit, Function, Op, Unit, Val};
use crate::passes::inline::replace_calls;
use crate::passes::tidy::tidy;
use crate::plan::Plan;

const MOST_WORDS: usize = 50;
/// What a call takes, with what it saves on the stack.
const CALL_CYCLES: f32 = 40.0;

pub fn test_in_callers(unit: &mut Unit, plan: &Plan) {
    let calls = CallGraph::of(unit);
    let mut sites = vec![0; unit.functions.len()];
    unit.functions
        .iter()
        .flat_map(Function::callees)
        .for_each(|callee| sites[callee.0 as usize] += 1);
    let mut openings: Vec<Option<Function>> = vec![None; sites.len()];
    for id in calls.bottom_up().filter(|&id| calls.is_recursive(id)) {
        let function = unit.function_mut(id);
        let Some((nth, words)) = short_way(function).filter(|_| !function.is_opaque()) else {
            continue;
        };
        if plan.buys(
            function.runs / 2.0,
            CALL_CYCLES,
            (words * (sites[id.0 as usize] - 1) + 1) as f32,
        ) {
            openings[id.0 as usize] = Some(split(function, nth));
        }
    }
    for function in &mut unit.functions {
        if function.callees().any(|callee| openings[callee.0 as usize].is_some()) {
            replace_calls(function, |_, callee, _| openings[callee.0 as usize].as_ref(), true);
            tidy(function);
        }
    }
}

/// The entry's edge that soon returns, and the words on that way.
fn short_way(function: &Function) -> Option<(usize, usize)> {
    let Exit::Branch(_, _, edges) = &function.block(ENTRY).exit else { return None };
    let has_call =
        |id: BlockId| function.block(id).insts.iter().any(|it| matches!(it.op, Op::Call(..)));
    let way = |(nth, edge): (usize, &Edge)| {
        let words = size::of_blocks(function, [ENTRY, edge.to]);
        let returns = matches!(function.block(edge.to).exit, Exit::Return(_));
        (returns && words <= MOST_WORDS && !has_call(ENTRY) && !has_call(edge.to))
            .then_some((nth, words))
    };
    edges.iter().enumerate().find_map(way)
}

/// Leaves the function what follows its test. Returns the rest, which ends in a call of that.
fn split(function: &mut Function, nth: usize) -> Function {
    let entry = function.block(ENTRY).clone();
    let [short, long] = [nth, 1 - nth].map(|nth| entry.exit.edges()[nth].clone());
    // What the test has read is passed on, since a second read might be one of the keyboard.
    let read = entry.insts.iter().filter(|it| !it.op.is_arithmetic() && it.op.has_result());
    let params: Vec<_> = entry.params.iter().copied().chain(read.map(|it| it.dest)).collect();
    let mut opening =
        Function { blocks: vec![entry, function.block(short.to).clone()], ..function.clone() };
    let call = opening.add_block(Block::default());
    let site = opening.block(ENTRY).exit_site;
    let result = opening.emit(
        call,
        Op::Call(function.id(), params.iter().map(|&it| Val::Reg(it)).collect()),
        site,
    );
    opening.close(call, Exit::Return(Some(result)), site);
    let edges = opening.block_mut(ENTRY).exit.edges_mut();
    (edges[nth].to, edges[1 - nth]) = (BlockId(1), Edge::bare(call));

    let entry = function.block_mut(ENTRY);
    entry.insts.retain(|inst| inst.op.is_arithmetic());
    (entry.params, entry.exit) = (params, Exit::Jump(long));
    opening
}
