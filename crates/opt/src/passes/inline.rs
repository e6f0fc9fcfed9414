//! Replaces calls by the bodies of their functions, where that saves ROM or the call is hot.

use rustc_hash::FxHashMap;

use crate::analysis::calls::CallGraph;
use crate::analysis::foldable::{Saving, saving};
use crate::analysis::frequency::Frequency;
use crate::analysis::size;
use crate::ir::cfg::{Cfg, Loops};
use crate::ir::{
    Block, BlockId, ENTRY, Edge, Exit, Function, FunctionId, Inst, Op, Reg, Site, SiteId, Unit,
    Val, ZERO,
};
use crate::plan::{Plan, spread};

/// Sizes in estimated ROM words: a function with one call, and one that is thought small.
const MOST_MOVED: usize = 1500;
const SMALL: usize = 60;
/// The cycles of a call, beyond those of making it.
const RETURN_CYCLES: usize = 7;
/// A call with over one in this many of its function's runs may take more words than its gain would
/// allow. Others get fewer, since few of many calls can be as hot as they are guessed to be.
const LEEWAY: f32 = 14.0;
/// The most that a function grows by when it is inlined into itself.
const RECURSION_GROWTH: usize = 300;
/// Past this many instructions, a caller takes only small functions, and those only to save ROM.
/// Large functions are slow to optimise, and cannot share that work among the cores.
const FULL_CALLER: usize = 1500;
/// The most calls that are inlined one inside another. Each copies all that is inside it, so a
/// longer chain would take quadratic time and memory.
const MOST_NESTED: u8 = 24;

/// The longest chain of calls that has been inlined into a function.
fn nesting(function: &Function) -> u8 {
    let mut depths: Vec<u8> = Vec::with_capacity(function.sites.len());
    for site in &function.sites {
        depths.push(site.caller.map_or(0, |caller| depths[caller.0 as usize] + 1));
    }
    depths.into_iter().max().unwrap_or(0)
}

pub struct Inliner<'a> {
    calls: &'a CallGraph,
    plan: &'a Plan,
    /// The first round copies only small functions, and keeps them small by leaving out their side
    /// roads.
    is_first: bool,
    call_sites: Vec<usize>,
    /// For the functions that are finished and may be inlined.
    words: Vec<Option<usize>>,
    /// Whether each has a loop in a loop, beside which a call is nothing.
    has_nest: Vec<bool>,
    /// By function and by the set of its arguments that are constants.
    savings: FxHashMap<(FunctionId, u16), Saving>,
}

impl<'a> Inliner<'a> {
    pub fn new(unit: &Unit, calls: &'a CallGraph, plan: &'a Plan, is_first: bool) -> Self {
        let mut call_sites = vec![0; unit.functions.len()];
        for callee in unit.functions.iter().flat_map(Function::callees) {
            call_sites[callee.0 as usize] += 1;
        }
        let (words, savings) = (vec![None; call_sites.len()], FxHashMap::default());
        Inliner {
            calls,
            plan,
            is_first,
            has_nest: vec![false; words.len()],
            words,
            call_sites,
            savings,
        }
    }

    /// Offers a function to its callers.
    pub fn finish(&mut self, id: FunctionId, function: &Function) {
        let may_nest = nesting(function) < MOST_NESTED;
        if !function.is_opaque() && !self.calls.is_recursive(id) && may_nest {
            self.words[id.0 as usize] = Some(size::of_function(function));
            let loops = Loops::of(&Cfg::of(function));
            self.has_nest[id.0 as usize] =
                loops.headers.iter().any(|&header| loops.height(header) > 0);
        }
    }

    fn pays(
        &mut self,
        callee: &Function,
        arguments: &[Val],
        runs: f32,
        is_side_road: bool,
    ) -> bool {
        let Some(words) = self.words[callee.id().0 as usize] else { return false };
        let constants = (0..16).zip(arguments).filter(|(_, it)| it.constant().is_some());
        let constants: u16 = constants.map(|(nth, _)| 1 << nth).sum();
        // A constant divisor or factor turns the call into a few shifts, or a cheaper call.
        if callee.is_arithmetic() && constants != 0 {
            return true;
        }
        let is_shared = self.call_sites[callee.id().0 as usize] > 1;
        let waits = if self.is_first {
            is_side_road || is_shared
        } else {
            is_side_road && self.has_nest[callee.id().0 as usize]
        };
        if words > MOST_MOVED || words > SMALL && waits {
            return false;
        }
        let saved = *self.savings.entry((callee.id(), constants)).or_insert_with(|| {
            let params = (0..16)
                .zip(&callee.block(ENTRY).params)
                .filter(|(nth, _)| constants >> nth & 1 == 1);
            saving(callee, callee.block_ids(), params.map(|(_, &param)| param))
        });
        let call = size::of_call(arguments.len());
        // Not all that folds lies on one way through.
        let cycles = call + RETURN_CYCLES + saved.cycles.min(saved.cycles / 2 + 16);
        let growth = words.saturating_sub(saved.words.min(words / 2)) as f32 - call as f32;
        let share = f32::max(
            runs / callee.runs.max(1.0),
            0.3 / self.call_sites[callee.id().0 as usize] as f32,
        );
        let leeway = (LEEWAY * share).clamp(0.25, 1.5);
        !is_shared || self.plan.buys(runs / leeway, cycles as f32 * leeway, growth)
    }

    /// Returns whether anything was inlined.
    pub fn inline_into(&mut self, function: &mut Function, unit: &Unit) -> bool {
        if function.callees().next().is_none() {
            return false;
        }
        let (mut size, mut count) = (function.insts().count(), function.id().0 as usize);
        let (frequency, own_runs) = (Frequency::of(function), function.runs);
        let is_shared = self.call_sites[function.id().0 as usize] > 1;
        replace_calls(
            function,
            |block, callee, arguments| {
                count += 1;
                let body = unit.function(callee);
                let runs =
                    frequency.worth(block).min(body.counted.unwrap_or(f32::MAX)) * spread(count);
                let is_side_road = is_shared && frequency.runs(block) < own_runs;
                if size >= FULL_CALLER && self.words[callee.0 as usize]? > SMALL {
                    return None;
                }
                self.pays(
                    body,
                    arguments,
                    if size < FULL_CALLER { runs } else { 0.0 },
                    is_side_road,
                )
                .then_some(())?;
                if self.call_sites[callee.0 as usize] > 1 {
                    body.callees().for_each(|inner| self.call_sites[inner.0 as usize] += 1);
                }
                size += body.insts().count();
                Some(body)
            },
            false,
        )
    }
}

/// Inlines a small function into itself once, which halves its real calls. One with a loop spends
/// its time there, and would only have more to save round each call.
pub fn unroll_recursion(function: &mut Function, plan: &Plan) {
    let id = function.id();
    let growth =
        function.callees().filter(|&callee| callee == id).count() * size::of_function(function);
    if (1..=RECURSION_GROWTH).contains(&growth)
        && !function.is_opaque()
        && Loops::of(&Cfg::of(function)).headers.is_empty()
        && plan.buys(function.runs / 2.0, 30.0, growth as f32)
    {
        let body = function.clone();
        replace_calls(function, |_, callee, _| (callee == id).then_some(&body), false);
    }
}

/// Replaces each call for which `body_for` gives a body, from its block, callee and arguments.
/// If that `is_opening`, its own call goes on with the one that it replaces. Returns whether there
/// was one.
pub(super) fn replace_calls<'a>(
    function: &mut Function,
    mut body_for: impl FnMut(BlockId, FunctionId, &[Val]) -> Option<&'a Function>,
    is_opening: bool,
) -> bool {
    let mut changed = false;
    function.rebuild_blocks(|function, origin, current, inst| {
        if let Op::Call(callee, arguments) = &inst.op
            && let Some(body) = body_for(origin, *callee, arguments)
        {
            changed = true;
            let first = function.blocks.len();
            let after = splice(function, current, &inst, arguments, body);
            let added = function.blocks[first..].iter_mut().flat_map(|block| &mut block.insts);
            added
                .filter(|it| is_opening && matches!(it.op, Op::Call(..)))
                .for_each(|it| it.site = inst.site);
            return after;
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
    let first_reg = function.regs.take_like(&callee.regs);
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
