//! Checks an object once, for the code that uses its fields: that it lies below the screen, so that
//! reads may be shared and skipped, or that it is its class's only one, so that its fields are
//! named directly. The code is copied as it was for any other object.

use std::collections::{BTreeMap, BTreeSet};

use hack_platform::{HEAP, KEYBOARD, SCREEN};

use super::{dead, forward, hoist, sink};
use crate::analysis::effects::Effects;
use crate::analysis::frequency::Frequency;
use crate::analysis::size;
use crate::ir::{
    Access, Binary, Block, BlockId, Edge, Exit, Function, Inst, Op, Pointer, Reg, Test, Val, ZERO,
    ssa,
};
use crate::plan::Plan;

/// About how many cycles a read saves by being shared, and by moving past a branch or a loop.
const SHARED: f32 = 2.0;
const MOVED: f32 = 4.0;
const CHECK: f32 = 5.0;
/// The most words that are copied for one check.
const MOST_COPIED: usize = 700;

/// An object, and the address that it is checked for, if any.
type Subject = (Reg, Option<i16>);

/// An access that a check would improve.
struct Gain {
    /// Where it is, and where it would go.
    blocks: [BlockId; 2],
    cycles: f32,
}

/// The check goes into `head`, which leads to the other blocks and dominates them.
struct Region {
    subject: Subject,
    head: BlockId,
    others: BTreeSet<BlockId>,
    words: f32,
    /// The cycles saved in each of the runs.
    cycles: f32,
    runs: f32,
}

impl Region {
    fn gain(&self) -> f32 {
        self.runs * self.cycles
    }
}

/// Two rounds allow a check inside another, as for a list and for its items.
pub fn guard(function: &mut Function, effects: &Effects, plan: &Plan) {
    let gains = |survey: &Survey<'_>| survey.gains(effects, plan);
    let has_fields = function.insts().any(|inst| object_of(inst).is_some());
    if has_fields && add_checks(function, plan, gains) {
        add_checks(function, plan, gains);
    }
}

/// `objects` has, by function, the address of its class's only object.
pub fn guess_objects(function: &mut Function, objects: &[Option<i16>], plan: &Plan) {
    const ROUNDS: usize = 3;
    let subject = |function: &Function, inst: &Inst| {
        let address = objects.get(function.sites[inst.site.0 as usize].function.0 as usize)?;
        object_of(inst).zip(address.filter(|it| (HEAP..SCREEN).contains(&(*it as u16))).map(Some))
    };
    let gains = |survey: &Survey<'_>| {
        let mut gains: BTreeMap<Subject, Vec<Gain>> = BTreeMap::new();
        for &id in survey.frequency.cfg.order.iter().filter(|&&id| !survey.frequency.is_rare(id)) {
            for inst in &survey.function.block(id).insts {
                let cycles = match inst.op {
                    Op::Load(at, _) => at.offset.clamp(1, 3) + 1,
                    Op::Store(at, ..) => at.offset.clamp(1, 5) + 1,
                    _ => continue,
                };
                let gain = Gain { blocks: [id, id], cycles: cycles.into() };
                subject(survey.function, inst)
                    .into_iter()
                    .zip([gain])
                    .for_each(|(it, gain)| gains.entry(it).or_default().push(gain));
            }
        }
        gains
    };
    for _ in 0..ROUNDS {
        if !(function.insts().any(|inst| subject(function, inst).is_some())
            && add_checks(function, plan, gains))
        {
            break;
        }
    }
}

/// Adds the best checks whose regions do not meet. Returns whether there was one.
fn add_checks(
    function: &mut Function,
    plan: &Plan,
    gains: impl Fn(&Survey<'_>) -> BTreeMap<Subject, Vec<Gain>>,
) -> bool {
    hoist::add_preheaders(function);
    let survey = Survey { function, frequency: Frequency::of(function), homes: function.homes() };
    let gains = gains(&survey);
    let mut regions: Vec<Region> =
        gains.iter().filter_map(|(&subject, gains)| survey.region(subject, gains, plan)).collect();
    regions.sort_by(|a, b| b.gain().total_cmp(&a.gain()));
    let mut taken = BTreeSet::new();
    for region in regions {
        let is_free = !taken.contains(&region.head) && taken.is_disjoint(&region.others);
        if is_free && plan.buys(region.runs, region.cycles, region.words) {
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
    frequency: Frequency,
    homes: Vec<BlockId>,
}

impl Survey<'_> {
    /// Tries the passes on a copy in which every object is trusted, and sees which reads change.
    fn gains(&self, effects: &Effects, plan: &Plan) -> BTreeMap<Subject, Vec<Gain>> {
        let (cfg, mut gains) = (&self.frequency.cfg, BTreeMap::<Subject, Vec<Gain>>::new());
        let is_hot = |&&id: &&BlockId| plan.wants_speed(self.frequency.worth(id) / CHECK);
        let has_fields =
            |&id: &BlockId| self.function.block(id).insts.iter().any(|it| object_of(it).is_some());
        if !cfg.order.iter().filter(is_hot).any(has_fields) {
            return gains;
        }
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
        for &id in cfg.order.iter().filter(is_hot) {
            for inst in &self.function.block(id).insts {
                let (Op::Load(..), Some(object)) = (&inst.op, object_of(inst)) else { continue };
                let is_below = |to: BlockId| to.index() < cfg.len() && cfg.dominates(id, to);
                let gain = match places[inst.dest.index()] {
                    Some(to) if to == id => continue,
                    Some(to) if is_below(to) => Gain { blocks: [id, to], cycles: MOVED },
                    Some(_) => Gain { blocks: [id, id], cycles: MOVED },
                    None => Gain { blocks: [id, id], cycles: SHARED },
                };
                gains.entry((object, None)).or_default().push(gain);
            }
        }
        gains
    }

    /// The best place for a check: above all the accesses, and perhaps outside their loops.
    fn region(&self, subject: Subject, gains: &[Gain], plan: &Plan) -> Option<Region> {
        let Frequency { cfg, loops, .. } = &self.frequency;
        if gains.len() > MOST_COPIED / 2 {
            return None;
        }
        let mut lowest = gains[0].blocks[0];
        while !gains.iter().all(|gain| cfg.dominates(lowest, gain.blocks[0])) {
            lowest = cfg.idom(lowest);
        }
        let heads = [lowest].into_iter().chain(loops.around(lowest).map(|it| cfg.idom(it)));
        let heads = heads.take_while(|&head| cfg.dominates(self.homes[subject.0.index()], head));
        let runs_of = |gain: &Gain| self.frequency.runs(gain.blocks[0]);
        let saved: f32 = gains.iter().map(|gain| gain.cycles * runs_of(gain)).sum();
        let runs = gains.iter().map(runs_of).fold(f32::MIN_POSITIVE, f32::max);
        let regions = heads.map_while(|head| {
            let (others, words) = self.blocks_between(head, gains)?;
            let cycles = (saved - CHECK * self.frequency.runs(head)) / runs;
            Some(Region { subject, head, others, words: words as f32 + CHECK, cycles, runs })
        });
        regions
            .filter(|it| plan.affords(it.runs, it.cycles, it.words))
            .max_by(|a, b| a.gain().total_cmp(&b.gain()))
    }

    /// The blocks on the ways from `head` to the accesses, and their size, unless that is too much.
    fn blocks_between(&self, head: BlockId, gains: &[Gain]) -> Option<(BTreeSet<BlockId>, usize)> {
        let mut work: Vec<BlockId> = gains.iter().flat_map(|gain| gain.blocks).collect();
        let (mut blocks, mut words) = (BTreeSet::new(), 0);
        if work.contains(&head) {
            words = size::of_blocks(self.function, [head]);
        }
        while let Some(id) = work.pop().filter(|_| words <= MOST_COPIED) {
            if id != head && blocks.insert(id) {
                words += 1 + size::of_blocks(self.function, [id]);
                work.extend(self.frequency.cfg.preds(id));
            }
        }
        (words <= MOST_COPIED).then_some((blocks, words))
    }
}

/// This leaves SSA form.
fn check_and_copy(function: &mut Function, region: &Region) {
    let (object, address) = region.subject;
    let is_field = |inst: &Inst| object_of(inst) == Some(object);
    let Block { insts, exit, exit_site, .. } = function.block_mut(region.head);
    let rest = insts.split_off(insts.iter().position(is_field).unwrap_or(insts.len()));
    let site = rest.first().map_or(*exit_site, |inst| inst.site);
    let rest =
        Block { insts: rest, exit: std::mem::take(exit), exit_site: *exit_site, params: vec![] };
    let rest = function.add_block(rest);
    let originals: Vec<BlockId> = region.others.iter().copied().chain([rest]).collect();
    let copies = function.copy_blocks(&originals);
    let first = function
        .block(rest)
        .insts
        .first()
        .filter(|it| is_field(it) && matches!(it.op, Op::Load(..)))
        .cloned();
    for block in originals {
        let block = function.block_mut(block);
        mark(block, |it| it == object, Access::Memory);
        if let Some(address) = address {
            block.operands_mut(|it| {
                *it = if *it == object.into() { Val::Const(address) } else { *it }
            });
        }
    }
    let slow = function.rarely(Edge::bare(copies[&rest]), site);
    let check = |test, bound: i16, next| {
        Exit::Branch(test, [object.into(), Val::Const(bound)], [Edge::bare(next), slow.clone()])
    };
    // Two tests leave the object in D, less a constant, which a mask would not.
    let exit = match address {
        Some(address) => check(Test::Eq, address, rest),
        // A read that stays as it was faults for a negative object, so that needs no test.
        None if let Some(first) = first => {
            function.block_mut(rest).insts[0] = first;
            let below = function.emit(
                region.head,
                Op::Binary(Binary::Add, object.into(), Val::Const(-(SCREEN as i16))),
                site,
            );
            Exit::Branch(Test::Lt, [below, ZERO], [Edge::bare(rest), slow.clone()])
        }
        None => {
            let exit = check(Test::Lt, SCREEN as i16, rest);
            check(
                Test::Ge,
                0,
                function.add_block(Block { exit, exit_site: site, ..Block::default() }),
            )
        }
    };
    function.close(region.head, exit, site);
}
