//! Replaces calls by the bodies of their functions, where that saves ROM or the call is hot.

use hack_platform::os;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::calls::CallGraph;
use crate::ir::cfg::{Cfg, Loops};
use crate::ir::{
    Access, Binary, Block, BlockId, ENTRY, Edge, Exit, Function, FunctionId, Inst, Op, Pointer,
    Reg, Site, SiteId, Unit, Val, ZERO,
};
use crate::plan::Plan;

/// Sizes in estimated ROM words: a function with one call, and what a hot call may grow by.
const MOST_MOVED: usize = 1500;
const HOT_GROWTH: usize = 24;
/// What a constant argument is expected to save.
const CONSTANT_BONUS: usize = 4;
/// The most that a function grows by when it is inlined into itself.
const RECURSION_GROWTH: usize = 300;
/// Past this many instructions, a caller takes only what makes it smaller.
const FULL_CALLER: usize = 4000;
/// The most calls that are inlined one inside another. Each copies all that is inside it, so a
/// longer chain would take quadratic time and memory.
const MOST_NESTED: u8 = 24;

/// About how many ROM words a function's body takes.
pub fn weight(function: &Function) -> usize {
    let inst = |inst: &Inst| match &inst.op {
        Op::Copy(_) | Op::Get(_) | Op::Enter(_) => 0,
        Op::Unary(..) => 1,
        Op::Binary(Binary::Mul | Binary::Div | Binary::Compare(_), ..) => 10,
        Op::Binary(..) | Op::Load(..) | Op::Set(..) => 3,
        Op::Store(..) => 6,
        Op::Call(_, arguments) => call_weight(arguments.len()),
        Op::Fetch(_) | Op::Delay(_) => 6,
    };
    let block = |block: &Block| {
        let exit = if let Exit::Branch(..) = block.exit { 5 } else { 0 };
        // A second read of a field mostly goes, once its object is known to lie in the heap.
        let mut fields = FxHashSet::default();
        let stays = |it: &&Inst| match it.op {
            Op::Load(at, Access::Unknown(Pointer::This)) => fields.insert(at),
            _ => true,
        };
        block.insts.iter().filter(stays).map(inst).sum::<usize>() + exit
    };
    let params: usize = function.blocks[1..].iter().map(|block| 4 * block.params.len()).sum();
    // Call marks have no code, but they must not multiply without end.
    function.blocks.iter().map(block).sum::<usize>() + params + function.insts().count() / 8
}

/// The longest chain of calls that has been inlined into a function.
fn nesting(function: &Function) -> u8 {
    let mut depths: Vec<u8> = Vec::with_capacity(function.sites.len());
    for site in &function.sites {
        depths.push(site.caller.map_or(0, |caller| depths[caller.0 as usize] + 1));
    }
    depths.into_iter().max().unwrap_or(0)
}

fn call_weight(arguments: usize) -> usize {
    4 + 4 * arguments
}

pub struct Inliner<'a> {
    calls: &'a CallGraph,
    plan: Plan,
    call_sites: Vec<usize>,
    /// For the functions that are finished and may be inlined.
    weights: Vec<Option<usize>>,
}

impl<'a> Inliner<'a> {
    pub fn new(unit: &Unit, calls: &'a CallGraph, plan: Plan) -> Self {
        let mut call_sites = vec![0; unit.functions.len()];
        for callee in unit.functions.iter().flat_map(Function::callees) {
            call_sites[callee.0 as usize] += 1;
        }
        Inliner { calls, plan, weights: vec![None; call_sites.len()], call_sites }
    }

    /// Offers a function to its callers.
    pub fn finish(&mut self, id: FunctionId, function: &Function) {
        let may_nest = nesting(function) < MOST_NESTED;
        if !function.is_opaque() && !self.calls.is_recursive(id) && may_nest {
            self.weights[id.0 as usize] = Some(weight(function));
        }
    }

    fn pays(&self, unit: &Unit, callee: FunctionId, arguments: &[Val], heat: Option<u32>) -> bool {
        let Some(weight) = self.weights[callee.0 as usize] else { return false };
        let sites = self.call_sites[callee.0 as usize];
        let constants = arguments.iter().filter(|argument| argument.constant().is_some()).count();
        // A constant divisor or factor turns the call into a few shifts, or a cheaper call.
        let is_arithmetic =
            matches!(unit.function(callee).name.as_str(), os::DIVIDE | os::MULTIPLY)
                && unit.function(callee).built_in;
        if sites == 1 && weight <= MOST_MOVED || is_arithmetic && constants > 0 {
            return true;
        }
        let mut allowance = call_weight(arguments.len());
        if let Some(heat) = heat.filter(|&heat| self.plan.wants_speed(heat)) {
            // Many copies of one function cost more than any of them gains.
            let growth = HOT_GROWTH * heat.min(3) as usize + CONSTANT_BONUS * constants;
            allowance += growth * 4 / sites.clamp(4, 16);
        }
        weight <= allowance
    }

    /// Returns whether anything was inlined.
    pub fn inline_into(&mut self, function: &mut Function, unit: &Unit) -> bool {
        let mut size = function.insts().count();
        let loops = Loops::of(&Cfg::of(function));
        let heat_of = |id| {
            let ends = matches!(function.block(id).exit, Exit::Stop(_)) && loops.depth(id) == 0;
            (!ends).then_some(function.heat + loops.depth(id))
        };
        let heats: Vec<Option<u32>> = function.block_ids().map(heat_of).collect();
        replace_calls(function, |block, callee, arguments| {
            let heat = heats[block.index()].filter(|_| size < FULL_CALLER);
            let body = self.pays(unit, callee, arguments, heat).then(|| unit.function(callee))?;
            if self.call_sites[callee.0 as usize] > 1 {
                body.callees().for_each(|inner| self.call_sites[inner.0 as usize] += 1);
            }
            size += body.insts().count();
            Some(body)
        })
    }
}

/// Inlines a small function into itself once, which halves its real calls. One with a loop spends
/// its time there, and would only have more to save round each call.
pub fn unroll_recursion(function: &mut Function, plan: Plan) {
    let id = function.id();
    let calls = function.callees().filter(|&callee| callee == id).count();
    if calls > 0
        && calls * weight(function) <= RECURSION_GROWTH
        && plan.wants_speed(function.heat)
        && !function.is_opaque()
        && Loops::of(&Cfg::of(function)).headers.is_empty()
    {
        let body = function.clone();
        replace_calls(function, |_, callee, _| (callee == id).then_some(&body));
    }
}

/// Replaces each call for which `body_for` gives a body, from its block, callee and arguments.
/// Returns whether there was one.
fn replace_calls<'a>(
    function: &mut Function,
    mut body_for: impl FnMut(BlockId, FunctionId, &[Val]) -> Option<&'a Function>,
) -> bool {
    let mut changed = false;
    function.rebuild_blocks(|function, origin, current, inst| {
        if let Op::Call(callee, arguments) = &inst.op
            && let Some(body) = body_for(origin, *callee, arguments)
        {
            changed = true;
            return splice(function, current, &inst, arguments, body);
        }
        function.block_mut(current).insts.push(inst);
        current
    });
    changed
}

/// Continues `from` with a copy of `callee`; returns the block in which the caller goes on.
fn splice(
    function: &mut Function,
    from: BlockId,
    call: &Inst,
    arguments: &[Val],
    callee: &Function,
) -> BlockId {
    let first_reg = function.regs.take(callee.regs.count());
    let first_block = function.blocks.len() as u32;
    let after = BlockId(first_block + callee.blocks.len() as u32);
    let reg = |reg: Reg| Reg(first_reg.0 + reg.0);
    let mut sites = FxHashMap::default();
    for block in &callee.blocks {
        let mut block = block.clone();
        let mut adopt = |site| adopt_site(&mut function.sites, &mut sites, callee, site, call.site);
        block.params.iter_mut().for_each(|param| *param = reg(*param));
        block.operands_mut(|operand| *operand = operand.reg().map_or(*operand, |r| reg(r).into()));
        for inst in &mut block.insts {
            (inst.dest, inst.site) = (reg(inst.dest), adopt(inst.site));
        }
        block.exit_site = adopt(block.exit_site);
        block.exit.edges_mut().iter_mut().for_each(|edge| edge.to.0 += first_block);
        if let Exit::Return(value) = block.exit {
            block.exit = Exit::Jump(Edge { to: after, args: vec![value.unwrap_or(ZERO)] });
        }
        function.blocks.push(block);
    }
    let entry = Edge { to: BlockId(first_block + ENTRY.0), args: arguments.to_vec() };
    let block = function.block_mut(from);
    (block.exit, block.exit_site) = (Exit::Jump(entry), call.site);
    function.add_block(Block { params: vec![call.dest], ..Block::default() })
}

/// The caller's name for one of the callee's sites, now that it is inside the call at `call`.
fn adopt_site(
    sites: &mut Vec<Site>,
    adopted: &mut FxHashMap<SiteId, SiteId>,
    callee: &Function,
    id: SiteId,
    call: SiteId,
) -> SiteId {
    let chain = std::iter::successors(Some(id), |id| callee.sites[id.0 as usize].caller);
    let new: Vec<SiteId> = chain.take_while(|id| !adopted.contains_key(id)).collect();
    for id in new.into_iter().rev() {
        let site = callee.sites[id.0 as usize];
        sites
            .push(Site { caller: Some(site.caller.map_or(call, |above| adopted[&above])), ..site });
        adopted.insert(id, SiteId(sites.len() as u32 - 1));
    }
    adopted[&id]
}
