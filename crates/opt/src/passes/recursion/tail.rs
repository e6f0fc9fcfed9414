//! Turns a function's last call of itself into a jump. The turns are counted, so that a recursion
//! without end still overflows.

use crate::ir::{
    Binary, Block, BlockId, ENTRY, Edge, Exit, Function, Op, Site, Stop, Test, Val, ZERO,
};
use crate::plan::Plan;

/// The cycles that a turn saves, and the words that the count takes.
const FOLDED: (f32, f32) = (20.0, 8.0);

/// Returns the places of the calls, which backtraces will lack.
pub fn fold_tail_calls(function: &mut Function, plan: &Plan) -> Vec<Site> {
    let results: Vec<Option<Val>> =
        function.block_ids().filter_map(|id| result(function, id)).collect();
    let is_tail = |&id: &BlockId| {
        let Some(last) = function.block(id).insts.last() else { return false };
        let is_own = matches!(last.op, Op::Call(callee, _) if callee == function.id());
        let passes_on = match result(function, id) {
            Some(Some(constant @ Val::Const(_))) => results.iter().all(|&it| it == Some(constant)),
            Some(value) => value.is_none_or(|value| value == last.dest.into()),
            None => false,
        };
        is_own && passes_on && function.sites[last.site.0 as usize].caller.is_none()
    };
    let tails: Vec<BlockId> = function.block_ids().filter(is_tail).collect();
    if tails.is_empty() || function.is_opaque() || !plan.buys(function.runs, FOLDED.0, FOLDED.1) {
        return Vec::new();
    }
    let depth = function.regs.fresh();
    let params: Vec<_> =
        (0..function.block(ENTRY).params.len()).map(|_| function.regs.fresh()).collect();
    let mut args: Vec<Val> = params.iter().map(|&param| param.into()).collect();
    args.push(ZERO);
    let header = BlockId(function.blocks.len() as u32);
    let entry = Block { params, exit: Exit::Jump(Edge { to: header, args }), ..Block::default() };
    let mut body = std::mem::replace(function.block_mut(ENTRY), entry);
    body.params.push(depth);
    function.add_block(body);
    let overflow =
        function.add_block(Block { exit: Exit::Stop(Stop::Overflow), ..Block::default() });
    let fold = |id: BlockId| {
        let id = if id == ENTRY { header } else { id };
        let call = function.block_mut(id).insts.pop()?;
        let Op::Call(_, mut args) = call.op else { return None };
        let deeper =
            function.emit(id, Op::Binary(Binary::Add, depth.into(), Val::Const(1)), call.site);
        args.push(deeper);
        let edges = [Edge { to: header, args }, Edge::bare(overflow)];
        function.close(id, Exit::Branch(Test::Ge, [deeper, ZERO], edges), call.site);
        Some(function.sites[call.site.0 as usize])
    };
    tails.into_iter().filter_map(fold).collect()
}

/// What is returned after the block's instructions, if nothing else happens first.
fn result(function: &Function, id: BlockId) -> Option<Option<Val>> {
    match &function.block(id).exit {
        Exit::Return(value) => Some(*value),
        Exit::Jump(edge) => {
            let Block { params, insts, exit: Exit::Return(value), .. } = function.block(edge.to)
            else {
                return None;
            };
            let passed = |value: Val| {
                params.iter().position(|&it| value == it.into()).map_or(value, |at| edge.args[at])
            };
            insts.is_empty().then_some(value.map(passed))
        }
        _ => None,
    }
}
