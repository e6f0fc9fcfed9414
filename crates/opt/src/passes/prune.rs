//! Removes what the whole program never uses: functions, parameters, results, statics, and code
//! after a call that does not return.

use crate::analysis::calls::CallGraph;
use crate::analysis::summary::Summary;
use crate::ir::{ENTRY, Exit, FunctionId, Op, Stop, Unit, retain_marked};

use super::tidy::tidy;

pub fn prune(unit: &mut Unit, summary: &mut Summary) {
    cut_after_last_calls(unit);
    let calls = CallGraph::of(unit);
    for (index, function) in unit.functions.iter_mut().enumerate() {
        if !calls.reaches(FunctionId(index as u32)) {
            function.blocks.clear();
        }
    }
    remove_unused_values(unit, summary);
}

fn cut_after_last_calls(unit: &mut Unit) {
    let mut returns: Vec<bool> = unit.functions.iter().map(|function| function.returns()).collect();
    let order: Vec<FunctionId> = CallGraph::of(unit).bottom_up().collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &id in &order {
            let function = unit.function_mut(id);
            let mut cut = false;
            for block in &mut function.blocks {
                let is_last =
                    |op: &Op| matches!(op, Op::Call(callee, _) if !returns[callee.0 as usize]);
                if let Some(at) = block.insts.iter().position(|inst| is_last(&inst.op)) {
                    let end = Exit::Stop(Stop::Unreachable);
                    cut |= at + 1 < block.insts.len() || block.exit != end;
                    block.insts.truncate(at + 1);
                    block.exit = end;
                }
            }
            if cut {
                tidy(function);
                changed |= std::mem::replace(&mut returns[id.0 as usize], function.returns())
                    != function.returns();
            }
        }
    }
}

fn remove_unused_values(unit: &mut Unit, summary: &mut Summary) {
    let mut read: Vec<bool> = unit.statics.iter().map(|info| info.exposure.is_observed()).collect();
    let mut result_used = vec![false; unit.functions.len()];
    let mut kept: Vec<Vec<bool>> = vec![Vec::new(); unit.functions.len()];
    for (function, kept) in
        unit.functions.iter().zip(&mut kept).filter(|(f, _)| !f.blocks.is_empty())
    {
        let uses = function.use_counts();
        for inst in function.insts() {
            match inst.op {
                Op::Get(id) => read[id.index()] = true,
                Op::Call(callee, _) => {
                    result_used[callee.0 as usize] |= uses[inst.dest.index()] > 0
                }
                _ => {}
            }
        }
        let watched = function.hook().is_some();
        kept.extend(function.block(ENTRY).params.iter().map(|p| watched || uses[p.index()] > 0));
    }
    for (index, function) in unit.functions.iter_mut().enumerate() {
        summary.retain_parameters(FunctionId(index as u32), &kept[index]);
        if let Some(entry) = function.blocks.first_mut() {
            retain_marked(&mut entry.params, &kept[index]);
        }
        for block in &mut function.blocks {
            block.insts.retain_mut(|inst| {
                if let Op::Call(callee, arguments) = &mut inst.op {
                    retain_marked(arguments, &kept[callee.0 as usize]);
                }
                !matches!(inst.op, Op::Set(id, _) if !read[id.index()])
            });
            if let Exit::Return(value) = &mut block.exit {
                *value = value.filter(|_| result_used[index]);
            }
        }
    }
}
