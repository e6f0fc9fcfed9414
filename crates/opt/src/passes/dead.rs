//! Removes instructions and block parameters whose values nothing needs.

use super::tidy::retain_params;
use crate::ir::{Function, Op, Val};

pub fn remove_dead(function: &mut Function) {
    let count = function.regs.count();
    let mut ops: Vec<Option<&Op>> = vec![None; count];
    // Each parameter's arguments are a chain, of a value and the place of the one before.
    let mut latest: Vec<Option<u32>> = vec![None; count];
    let mut arguments: Vec<(Val, Option<u32>)> = Vec::with_capacity(count);
    let mut work: Vec<Val> = Vec::with_capacity(count);
    for block in &function.blocks {
        for inst in &block.insts {
            ops[inst.dest.index()] = Some(&inst.op);
            work.extend(inst.op.has_effect().then_some(Val::Reg(inst.dest)));
        }
        work.extend(block.exit.inputs());
        for edge in block.exit.edges() {
            for (param, &arg) in function.block(edge.to).params.iter().zip(&edge.args) {
                arguments.push((arg, latest[param.index()].replace(arguments.len() as u32)));
            }
        }
    }
    let mut live = vec![false; count];
    while let Some(value) = work.pop() {
        if let Val::Reg(reg) = value
            && !std::mem::replace(&mut live[reg.index()], true)
        {
            ops[reg.index()].inspect(|op| op.operands(|operand| work.push(operand)));
            let mut next = latest[reg.index()];
            while let Some((argument, before)) = next.map(|at| arguments[at as usize]) {
                work.push(argument);
                next = before;
            }
        }
    }
    for block in &mut function.blocks {
        block.insts.retain(|inst| live[inst.dest.index()]);
    }
    retain_params(function, |param| live[param.index()]);
}
