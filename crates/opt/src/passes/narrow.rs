//! Uses ranges: fixes the values and branches that they decide, drops needless masks, and
//! finds the accesses that are to plain memory.

use hack_platform::{HEAP, KEYBOARD};

use crate::analysis::facts::{Facts, Operands};
use crate::ir::{Access, Binary, Exit, Function, Op, Pointer, Test, Val};

pub fn narrow(function: &mut Function, facts: &Facts) {
    let settled = |value: Val| facts.range(value).constant().map_or(value, Val::Const);
    for (block, branch) in function.blocks.iter_mut().zip(&facts.branches) {
        for inst in &mut block.insts {
            if let Some(known) = facts.operands[inst.dest.index()] {
                narrow_op(&mut inst.op, known);
            }
        }
        if let (Exit::Branch(test, _, edges), Some(known)) = (&block.exit, branch)
            && let Some(holds) = known.gap.decides(*test)
        {
            block.exit = Exit::Jump(edges[usize::from(!holds)].clone());
        }
        block.operands_mut(|operand| *operand = settled(*operand));
    }
}

fn narrow_op(op: &mut Op, known: Operands) {
    let left = known.a;
    match *op {
        Op::Binary(Binary::And, a, Val::Const(mask)) if left.ones & !(mask as u16) == 0 => {
            *op = Op::Copy(a);
        }
        Op::Binary(Binary::Compare(Test::Ne), a, Val::Const(0)) if left.is_boolean() => {
            *op = Op::Copy(a);
        }
        Op::Load(_, ref mut access) | Op::Store(_, ref mut access, _) => {
            let address = known.sum();
            // An array below the heap must stay in sight, since it calls for the book's mapping.
            let lowest = if *access == Access::Unknown(Pointer::This) { 0 } else { HEAP };
            if address.low >= lowest as i16 && address.high < KEYBOARD as i16 {
                *access = Access::Memory;
            }
        }
        _ => {}
    }
}
