//! Checks once that an object lies below the screen, so that reads of its fields may be shared and
//! skipped. The code is copied as it was for an object that lies anywhere else.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use hack_platform::{KEYBOARD, SCREEN};

use super::{dead, forward, hoist, sink};
use crate::analysis::effects::Effects;
use crate::ir::cfg::{Cfg, Loops};
use crate::ir::{
    Access, Binary, Block, BlockId, Edge, Exit, Function, Inst, Op, Pointer, Reg, Test, Val, ZERO,
    ssa,
};
use crate::plan::Plan;

/// About how many cycles a read saves by being shared, and by moving past a branch or a loop.
const SHARED: u32 = 3;
const MOVED: u32 = 5;
const CHECK: u32 = 7;
/// The most instructions and blocks that are copied for each cycle saved.
const SIZE_PER_CYCLE: usize = 5;
/// A guess at a loop's turns.
const TURNS: u32 = 4;
/// The most instructions and blocks that are copied for one check.
const MOST_COPIED: usize = 120;

/// A read that a check would improve.
struct Gain {
    /// Where it is, and where it would go.
    blocks: [BlockId; 2],
    cycles: u32,
}

/// The check goes into `head`, which leads to the other blocks and dominates them.
struct Region {
    object: Reg,
    head: BlockId,
    others: BTreeSet<BlockId>,
    /// The cycles saved, by how often the head runs.
    gain: u32,
}

/// Two rounds allow a check inside another, as for a list and for its items.
pub fn guard(function: &mut Function, effects: &Effects, plan: Plan) {
    let has_fields = function.insts().any(|inst| object_of(inst).is_some());
    if plan.checks_objects() && has_fields && add_checks(function, effects, plan) {
        add_checks(function, effects, plan);
    }
}

/// Adds the best checks whose regions do not meet. Returns whether there was one.
fn add_checks(function: &mut Function, effects: &Effects, plan: Plan) -> bool {
    hoist::add_preheaders(function);
    let cfg = Cfg::of(function);
    let survey = Survey { function, loops: Loops::of(&cfg), homes: function.homes(), cfg };
    let gains = survey.gains(effects, plan);
    let mut regions: Vec<Region> =
        gains.iter().filter_map(|(&object, gains)| survey.region(object, gains)).collect();
    regions.sort_by_key(|region| Reverse(region.gain));
    let mut taken = BTreeSet::new();
    for region in regions {
        if !taken.contains(&region.head) && taken.is_disjoint(&region.others) {
            taken.extend(region.others.iter().chain([&region.head]));
            check_and_copy(function, &region);
        }
    }
    if !taken.is_empty() {
        ssa::restore(function);
    }
    !taken.is_empty()
}

/// The object whose field this is, if a check could prove the field to be plain memory.
fn object_of(inst: &Inst) -> Option<Reg> {
    let (Op::Load(at, access) | Op::Store(at, access, _)) = inst.op else { return None };
    let is_near = (0..(KEYBOARD - SCREEN) as i16).contains(&at.offset);
    at.base.reg().filter(|_| is_near && access == Access::Unknown(Pointer::This))
}

/// Changes the accesses to the fields of the objects that are `chosen`.
fn mark(block: &mut Block, chosen: impl Fn(Reg) -> bool, new: Access) {
    for inst in block.insts.iter_mut().filter(|inst| object_of(inst).is_some_and(&chosen)) {
        if let Op::Load(_, access) | Op::Store(_, access, _) = &mut inst.op {
            *access = new;
        }
    }
}

struct Survey<'a> {
    function: &'a Function,
    cfg: Cfg,
    loops: Loops,
    homes: Vec<BlockId>,
}

impl Survey<'_> {
    /// Tries the passes on a copy in which every object is trusted, and sees which reads change.
    fn gains(&self, effects: &Effects, plan: Plan) -> BTreeMap<Reg, Vec<Gain>> {
        let mut trial = self.function.clone();
        trial.blocks.iter_mut().for_each(|block| mark(block, |_| true, Access::Memory));
        forward::forward(&mut trial, effects);
        dead::remove_dead(&mut trial);
        sink::sink(&mut trial);
        hoist::hoist(&mut trial, effects, plan);
        let mut places = vec![None; trial.regs.count()];
        for id in trial.block_ids() {
            let loads = trial.block(id).insts.iter().filter(|it| matches!(it.op, Op::Load(..)));
            loads.for_each(|load| places[load.dest.index()] = Some(id));
        }
        let mut gains: BTreeMap<Reg, Vec<Gain>> = BTreeMap::new();
        // Outside a loop of the function's own, a few cycles are too small a part of a call.
        for &id in self.cfg.order.iter().filter(|&&id| self.loops.depth(id) > 0) {
            for inst in &self.function.block(id).insts {
                let (Op::Load(..), Some(object)) = (&inst.op, object_of(inst)) else { continue };
                let is_below =
                    |to: BlockId| to.index() < self.cfg.len() && self.cfg.dominates(id, to);
                let gain = match places[inst.dest.index()] {
                    Some(to) if to == id => continue,
                    Some(to) if is_below(to) => Gain { blocks: [id, to], cycles: MOVED },
                    Some(_) => Gain { blocks: [id, id], cycles: MOVED },
                    None => Gain { blocks: [id, id], cycles: SHARED },
                };
                gains.entry(object).or_default().push(gain);
            }
        }
        gains
    }

    /// The best place for a check: above all the reads, and perhaps outside their loops.
    fn region(&self, object: Reg, gains: &[Gain]) -> Option<Region> {
        if gains.len() > MOST_COPIED {
            return None;
        }
        let mut lowest = gains[0].blocks[0];
        while !gains.iter().all(|gain| self.cfg.dominates(lowest, gain.blocks[0])) {
            lowest = self.cfg.idom(lowest);
        }
        let heads =
            [lowest].into_iter().chain(self.loops.around(lowest).map(|it| self.cfg.idom(it)));
        let heads = heads.take_while(|&head| self.cfg.dominates(self.homes[object.index()], head));
        let regions = heads.map_while(|head| {
            let (others, size) = self.blocks_between(head, gains)?;
            let saved = gains.iter().map(|gain| gain.cycles * self.runs(gain.blocks[0]));
            let gain = saved.sum::<u32>().saturating_sub(CHECK * self.runs(head));
            let each_time = gain / gains.iter().map(|it| self.runs(it.blocks[0])).max()?;
            let pays = size <= each_time as usize * SIZE_PER_CYCLE;
            Some(pays.then_some(Region { object, head, others, gain }))
        });
        regions.flatten().max_by_key(|region| region.gain)
    }

    /// A guess at how often a block runs in one call.
    fn runs(&self, block: BlockId) -> u32 {
        TURNS.pow(self.loops.depth(block).min(6))
    }

    /// The blocks on the ways from `head` to the reads, and their size, unless that is too much.
    fn blocks_between(&self, head: BlockId, gains: &[Gain]) -> Option<(BTreeSet<BlockId>, usize)> {
        let mut work: Vec<BlockId> = gains.iter().flat_map(|gain| gain.blocks).collect();
        let (mut blocks, mut size) = (BTreeSet::new(), self.function.block(head).insts.len());
        while let Some(id) = work.pop().filter(|_| size <= MOST_COPIED) {
            if id != head && blocks.insert(id) {
                size += 1 + self.function.block(id).insts.len();
                work.extend(self.cfg.preds(id));
            }
        }
        (size <= MOST_COPIED).then_some((blocks, size))
    }
}

/// This leaves SSA form.
fn check_and_copy(function: &mut Function, region: &Region) {
    let is_field = |inst: &Inst| object_of(inst) == Some(region.object);
    let Block { insts, exit, exit_site, .. } = function.block_mut(region.head);
    let rest = insts.split_off(insts.iter().position(is_field).unwrap_or(insts.len()));
    let site = rest.first().map_or(*exit_site, |inst| inst.site);
    let rest =
        Block { insts: rest, exit: std::mem::take(exit), exit_site: *exit_site, params: vec![] };
    let rest = function.add_block(rest);
    let originals = region.others.iter().copied().chain([rest]);
    let copies: BTreeMap<BlockId, BlockId> =
        originals.map(|id| (id, function.add_block(function.block(id).clone()))).collect();
    for (&original, &copy) in &copies {
        mark(function.block_mut(original), |object| object == region.object, Access::Memory);
        // The copy hardly ever runs. As words of arrays, its fields get no further check.
        mark(function.block_mut(copy), |_| true, Access::Unknown(Pointer::That));
        for edge in function.block_mut(copy).exit.edges_mut() {
            edge.to = copies.get(&edge.to).copied().unwrap_or(edge.to);
        }
    }
    let head = &mut function.blocks[region.head.index()];
    let mask = Op::Binary(Binary::And, region.object.into(), Val::Const(-(SCREEN as i16)));
    let high_bits = function.regs.emit(&mut head.insts, mask, site);
    head.exit = Exit::Branch(Test::Eq, [high_bits, ZERO], [rest, copies[&rest]].map(Edge::bare));
    head.exit_site = site;
}
