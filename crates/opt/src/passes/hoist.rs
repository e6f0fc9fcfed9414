//! Moves what a loop does not change out in front of it.

use crate::analysis::effects::Effects;
use crate::ir::cfg::{Cfg, Loops};
use crate::ir::{Access, Block, BlockId, Edge, Exit, Function, Op, Val};
use crate::plan::Plan;

/// Gives each loop one way in: a block that only jumps to its header. `tidy` removes idle ones.
pub fn add_preheaders(function: &mut Function) {
    let cfg = Cfg::of(function);
    for header in Loops::of(&cfg).headers {
        let count = function.block(header).params.len();
        let params: Vec<_> = (0..count).map(|_| function.regs.fresh()).collect();
        let exit =
            Exit::Jump(Edge { to: header, args: params.iter().map(|&p| p.into()).collect() });
        let entries: Vec<BlockId> = cfg.entries(header).collect();
        let exit_site = function.block(entries[0]).exit_site;
        let preheader = function.add_block(Block { params, exit, exit_site, insts: Vec::new() });
        for entry in entries {
            let edges = function.block_mut(entry).exit.edges_mut().iter_mut();
            edges.filter(|edge| edge.to == header).for_each(|edge| edge.to = preheader);
        }
    }
}

pub fn hoist(function: &mut Function, effects: &Effects, plan: Plan) {
    add_preheaders(function);
    let cfg = Cfg::of(function);
    let loops = Loops::of(&cfg);
    let bodies = loops.bodies(&cfg);
    let mut homes = function.homes();
    for &header in &loops.headers {
        if !plan.wants_speed(function.heat + loops.depth(header)) {
            continue;
        }
        let body = &bodies[header.index()];
        let writes = effects.of_blocks(body.iter().map(|&id| function.block(id)));
        let preheader = cfg.idom(header);
        for &id in body.iter().filter(|&&id| loops.innermost(id) == Some(header)) {
            // A rare branch should not make every pass through here pay, or fault.
            let every_turn = cfg.latches(header).all(|latch| cfg.dominates(id, latch));
            for inst in std::mem::take(&mut function.block_mut(id).insts) {
                let mut invariant = match inst.op {
                    Op::Get(id) => !writes.has(id),
                    Op::Load(_, Access::Memory) => id == header && !writes.heap,
                    ref op => op.is_arithmetic() && every_turn,
                };
                inst.op.operands(|operand| {
                    invariant &= !matches!(operand, Val::Reg(r) if cfg.dominates(header, homes[r.index()]));
                });
                let home = if invariant { preheader } else { id };
                homes[inst.dest.index()] = home;
                function.block_mut(home).insts.push(inst);
            }
        }
    }
}
