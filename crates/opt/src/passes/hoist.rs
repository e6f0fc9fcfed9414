//! Moves what a loop does not change out in front of it.

use crate::analysis::effects::Effects;
use crate::analysis::frequency::Frequency;
use crate::ir::cfg::{Cfg, Loops};
use crate::ir::{Access, Binary, Block, BlockId, Edge, Exit, Function, Op, Val};
use crate::plan::Plan;

/// Gives each loop one way in: a block that only jumps to its header. `tidy` removes idle ones.
pub fn add_preheaders(function: &mut Function) {
    let cfg = Cfg::of(function);
    for header in Loops::of(&cfg).headers {
        add_preheader(function, &cfg, header);
    }
}

/// Returns the block and its jump.
pub fn add_preheader(function: &mut Function, cfg: &Cfg, header: BlockId) -> (BlockId, Edge) {
    let count = function.block(header).params.len();
    let params: Vec<_> = (0..count).map(|_| function.regs.fresh()).collect();
    let edge = Edge { to: header, args: params.iter().map(|&p| p.into()).collect() };
    let exit_site =
        cfg.entries(header).next().map(|it| function.block(it).exit_site).unwrap_or_default();
    let exit = Exit::Jump(edge.clone());
    let preheader = function.add_block(Block { params, exit, exit_site, insts: Vec::new() });
    function.redirect(cfg.entries(header), header, preheader);
    (preheader, edge)
}

/// For a pass that then copies these loops. One may lead straight to the next, and its copy must
/// come to the same preheader.
pub fn add_all_preheaders(
    function: &mut Function,
    cfg: &Cfg,
    headers: impl Iterator<Item = BlockId>,
) -> Vec<(BlockId, Edge)> {
    headers.map(|header| add_preheader(function, cfg, header)).collect()
}

pub fn hoist(function: &mut Function, effects: &Effects, plan: &Plan) {
    add_preheaders(function);
    let frequency = Frequency::of(function);
    let Frequency { cfg, loops, .. } = &frequency;
    let bodies = loops.bodies(cfg);
    let mut homes = function.homes();
    for &header in &loops.headers {
        if !plan.wants_speed(frequency.runs(header)) {
            continue;
        }
        let body = &bodies[header.index()];
        let writes = effects.of_blocks(body.iter().map(|&id| function.block(id)));
        if function.recurses_in(body) {
            continue;
        }
        let preheader = cfg.idom(header);
        for &id in body.iter().filter(|&&id| loops.innermost(id) == Some(header)) {
            // A rare branch should not make every pass through here pay.
            let every_turn = cfg.latches(header).all(|latch| cfg.dominates(id, latch));
            let is_usual = frequency.runs(id) > 3.0 * frequency.entries(header);
            for inst in std::mem::take(&mut function.block_mut(id).insts) {
                let mut invariant = match inst.op {
                    Op::Get(id) => !writes.has(id),
                    Op::Load(_, Access::Memory) => id == header && !writes.heap,
                    Op::Binary(Binary::Mul | Binary::Div | Binary::Rem, ..) => every_turn,
                    ref op => op.is_arithmetic() && (every_turn || is_usual),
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
