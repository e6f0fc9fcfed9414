//! Restores SSA form. Passes that copy code simply define a register twice and then call this.

use super::cfg::Cfg;
use super::{BlockId, ENTRY, Function, Op, Reg, Val, ZERO};

/// Renames every register so that it is defined once, adding block parameters where definitions
/// meet. Copies disappear, and a register read before any definition is 0.
pub fn restore(function: &mut Function) {
    let cfg = Cfg::of(function);
    for id in function.block_ids().filter(|&id| !cfg.reaches(id)) {
        *function.block_mut(id) = Default::default();
    }
    for (block, reg) in meeting_points(function, &cfg) {
        function.block_mut(block).params.push(reg);
        let mut preds = cfg.preds(block).to_vec();
        preds.dedup();
        for pred in preds {
            let edges = function.block_mut(pred).exit.edges_mut().iter_mut();
            edges.filter(|edge| edge.to == block).for_each(|edge| edge.args.push(reg.into()));
        }
    }
    rename(function, &cfg);
}

/// The iterated dominance frontiers of the registers that are defined twice and cross blocks.
fn meeting_points(function: &Function, cfg: &Cfg) -> Vec<(BlockId, Reg)> {
    let mut definitions = vec![Vec::new(); function.regs.count()];
    let mut crosses = vec![false; function.regs.count()];
    let mut frontier = vec![Vec::new(); function.blocks.len()];
    for &id in &cfg.order {
        let block = function.block(id);
        let mut note_use = |operand: Val, definitions: &[Vec<BlockId>]| {
            if let Val::Reg(reg) = operand {
                crosses[reg.index()] |= definitions[reg.index()].last() != Some(&id);
            }
        };
        block.params.iter().for_each(|param| definitions[param.index()].push(id));
        for inst in &block.insts {
            inst.op.operands(|operand| note_use(operand, &definitions));
            definitions[inst.dest.index()].push(id);
        }
        block.exit.operands(|operand| note_use(operand, &definitions));
        for &pred in cfg.preds(id) {
            let mut runner = pred;
            while runner != cfg.idom(id) && frontier[runner.index()].last() != Some(&id) {
                frontier[runner.index()].push(id);
                runner = cfg.idom(runner);
            }
        }
    }
    let mut points = Vec::new();
    let mut placed = vec![None; function.blocks.len()];
    for (index, mut work) in definitions.into_iter().enumerate() {
        if work.len() < 2 || !crosses[index] {
            continue;
        }
        let reg = Reg(index as u32);
        work.dedup();
        while let Some(block) = work.pop() {
            for &join in &frontier[block.index()] {
                if placed[join.index()].replace(reg) != Some(reg) {
                    work.push(join);
                    if !function.block(join).params.contains(&reg) {
                        points.push((join, reg));
                    }
                }
            }
        }
    }
    points
}

fn rename(function: &mut Function, cfg: &Cfg) {
    let mut current = vec![ZERO; function.regs.count()];
    let mut undo: Vec<(BlockId, Reg, Val)> = Vec::new();
    let mut regs = super::Regs::default();
    let old_regs = std::mem::take(&mut function.regs);
    debug_assert!(cfg.preds(ENTRY).is_empty());
    for &id in &cfg.tree_order {
        while let Some((_, reg, old)) = undo.pop_if(|(owner, ..)| !cfg.dominates(*owner, id)) {
            current[reg.index()] = old;
        }
        let mut define = |reg: Reg, value: Val, current: &mut [Val]| {
            undo.push((id, reg, std::mem::replace(&mut current[reg.index()], value)));
        };
        let read = |operand: &mut Val, current: &[Val]| {
            *operand = operand.reg().map_or(*operand, |reg| current[reg.index()]);
        };
        let block = function.block_mut(id);
        for param in &mut block.params {
            let old = std::mem::replace(param, regs.fresh());
            regs.offer_name((*param).into(), old_regs.name(old));
            define(old, (*param).into(), &mut current);
        }
        block.insts.retain_mut(|inst| {
            inst.op.operands_mut(|operand| read(operand, &current));
            if let Op::Copy(value) = inst.op {
                regs.offer_name(value, old_regs.name(inst.dest));
                define(inst.dest, value, &mut current);
                return false;
            }
            let old = std::mem::replace(&mut inst.dest, regs.fresh());
            regs.offer_name(inst.dest.into(), old_regs.name(old));
            define(old, inst.dest.into(), &mut current);
            true
        });
        block.exit.operands_mut(|operand| read(operand, &current));
    }
    function.regs = regs;
}
