//! The IR's rules, checked by machine between passes in debug builds.

use super::cfg::{Cfg, Loops, order_of};
use super::{Binary, Block, BlockId, ENTRY, Exit, Function, Inst, Op, Val, ZERO};

/// What holds of a function only at some points. Each pass says which it needs and leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The entry reaches every block.
    Reached,
    NoCopies,
    /// Every instruction has an effect, or a result that is used.
    Used,
    /// Each loop has one way in, from a block that ends in a jump.
    Preheaders,
    /// No comparison is a value.
    NoBooleans,
    /// Every branch tests one value against zero, as the CPU does.
    SignTests,
}

impl Form {
    pub fn holds(self, function: &Function) -> bool {
        let mut insts = function.insts();
        match self {
            Form::Reached => order_of(function, |_| {}).len() == function.blocks.len(),
            Form::NoCopies => !insts.any(|inst| matches!(inst.op, Op::Copy(_))),
            Form::Used => {
                let uses = function.use_counts();
                insts.all(|Inst { dest, op, .. }| op.has_effect() || uses[dest.index()] > 0)
            }
            Form::Preheaders => {
                let cfg = Cfg::of(function);
                Loops::of(&cfg).headers.into_iter().all(|header| {
                    let ends_in_jump = |id| matches!(function.block(id).exit, Exit::Jump(_));
                    cfg.entries(header).map(ends_in_jump).eq([true])
                })
            }
            Form::NoBooleans => {
                !insts.any(|it| matches!(it.op, Op::Binary(Binary::Compare(_), ..)))
            }
            Form::SignTests => function.blocks.iter().all(
                |Block { exit, .. }| !matches!(*exit, Exit::Branch(_, [_, b], _) if b != ZERO),
            ),
        }
    }
}

/// - No edge leads to the entry.
/// - An edge has as many arguments as its target has parameters.
/// - A register is defined once, and its definition dominates its uses.
/// - Only results are used, and every site exists.
/// - Each of `forms` holds.
pub fn verify(function: &Function, forms: &[Form]) -> Result<(), String> {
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
    verify_forms(function, forms)
}

pub fn verify_forms(function: &Function, forms: &[Form]) -> Result<(), String> {
    let broken = forms.iter().find(|form| !form.holds(function));
    broken.map_or(Ok(()), |form| Err(format!("`{form:?}` does not hold")))
}

/// In a debug build, panics if `rules` finds a fault. The message says that it was `when` `stage`.
pub fn check(
    function: &Function,
    [when, stage]: [&str; 2],
    rules: impl FnOnce() -> Result<(), String>,
) {
    if cfg!(debug_assertions)
        && let Err(broken) = rules()
    {
        panic!("{when} {stage}, in {}: {broken}\n{:#?}", function.name, function.blocks);
    }
}
