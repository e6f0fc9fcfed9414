//! About how many ROM words code will take. For straight code that is also its cycles.

use rustc_hash::FxHashSet;

use crate::ir::{Access, Binary, Block, BlockId, ENTRY, Exit, Function, Inst, Op, Pointer, Unary};

pub fn of_call(arguments: usize) -> usize {
    4 + 4 * arguments
}

pub fn of_inst(inst: &Inst) -> usize {
    match &inst.op {
        Op::Copy(_) | Op::Get(_) | Op::Enter(_) | Op::Hint(_) => 0,
        Op::Unary(Unary::ShiftLeft(by), _) => 1 + usize::from(*by),
        Op::Unary(Unary::ShiftRight { .. } | Unary::Square, _) => 10,
        Op::Unary(..) => 1,
        Op::Binary(Binary::Mul | Binary::Div | Binary::Rem | Binary::Compare(_), ..) => 10,
        Op::Binary(..) | Op::Load(..) | Op::Set(..) => 3,
        Op::Store(..) => 6,
        Op::Call(_, arguments) => of_call(arguments.len()),
        Op::Fetch(_) | Op::Delay(_) => 6,
    }
}

pub fn of_blocks(function: &Function, blocks: impl IntoIterator<Item = BlockId>) -> usize {
    let mut fields = FxHashSet::default();
    let block = |id: BlockId| {
        let Block { params, insts, exit, .. } = function.block(id);
        let exit = if let Exit::Branch(..) = exit { 5 } else { 0 };
        // A second read of a field mostly goes, once its object is known to lie in the heap.
        fields.clear();
        let stays = |it: &&Inst| match it.op {
            Op::Load(at, Access::Unknown(Pointer::This)) => fields.insert(at),
            _ => true,
        };
        let params = if id == ENTRY { 0 } else { 3 * params.len() };
        // Call marks have no code, but they must not multiply without end.
        insts.iter().filter(stays).map(of_inst).sum::<usize>() + exit + params + insts.len() / 8
    };
    blocks.into_iter().map(block).sum()
}

pub fn of_function(function: &Function) -> usize {
    of_blocks(function, function.block_ids()) + function.insts().count() / 16
}
