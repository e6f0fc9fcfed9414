//! The IR's rules, checked by machine between passes in debug builds.

use super::cfg::Cfg;
use super::{BlockId, ENTRY, Function, Val};

/// - No edge leads to the entry.
/// - An edge has as many arguments as its target has parameters.
/// - A register is defined once, and its definition dominates its uses.
/// - Only results are used, and every site exists.
pub fn verify(function: &Function) -> Result<(), String> {
    if function.blocks.is_empty() {
        return Ok(());
    }
    let cfg = Cfg::of(function);
    if !cfg.preds(ENTRY).is_empty() {
        return Err("an edge leads to the entry".into());
    }
    let mut defined: Vec<Option<BlockId>> = vec![None; function.regs.count()];
    for &id in &cfg.order {
        let block = function.block(id);
        let check_uses = |operands: &[Val], defined: &[Option<BlockId>]| {
            let mut regs = operands.iter().filter_map(|operand| operand.reg());
            let stray = regs.find(|r| !defined[r.index()].is_some_and(|at| cfg.dominates(at, id)));
            stray.map_or(Ok(()), |reg| Err(format!("{reg} is used in {id} but not defined there")))
        };
        for param in &block.params {
            if defined[param.index()].replace(id).is_some() {
                return Err(format!("{param} is defined twice"));
            }
        }
        let mut operands = Vec::new();
        for inst in &block.insts {
            operands.clear();
            inst.op.operands(|operand| operands.push(operand));
            check_uses(&operands, &defined)?;
            if inst.op.has_result() && defined[inst.dest.index()].replace(id).is_some() {
                return Err(format!("{} is defined twice", inst.dest));
            }
        }
        operands.clear();
        block.exit.operands(|operand| operands.push(operand));
        check_uses(&operands, &defined)?;
        if block.exit.edges().iter().any(|e| e.args.len() != function.block(e.to).params.len()) {
            return Err(format!("an edge from {id} has the wrong number of arguments"));
        }
        let mut sites = block.insts.iter().map(|inst| inst.site).chain([block.exit_site]);
        if sites.any(|site| site.0 as usize >= function.sites.len()) {
            return Err(format!("{id} names a site that does not exist"));
        }
    }
    Ok(())
}

/// Panics in a debug build if the pass that just ran broke a rule.
#[track_caller]
pub fn check(function: &Function) {
    if cfg!(debug_assertions)
        && let Err(broken) = verify(function)
    {
        panic!("{}: {broken}\n{:#?}", function.name, function.blocks);
    }
}
