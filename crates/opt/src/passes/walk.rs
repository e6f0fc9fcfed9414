//! Lets a pointer walk along the words that straight code uses far from one base. An offset is
//! dear in a store, which needs D for its value, while a step of one is free: `AM=M+1`.

use rustc_hash::FxHashMap;

use crate::ir::{Address, Binary, Function, Inst, Op, Reg, Regs, Val};

/// The most accesses that are planned together.
const MOST_STOPS: usize = 48;
/// The cycles of making the pointer, and of a step of more than one.
const START: u32 = 7;
const STEP: u32 = 4;

/// One use of an address. A read and a write that update a word are one.
#[derive(Clone, Copy)]
struct Stop {
    /// The first and the last instruction.
    from: usize,
    to: usize,
    offset: i16,
    is_store: bool,
    /// Whether A can simply count on from the stop before.
    follows_on: bool,
}

impl Stop {
    /// The cycles that it takes more than a use of the pointer itself.
    fn cost(self, pointer: i16) -> u32 {
        let most = match self {
            Stop { follows_on: true, .. } => 0,
            Stop { is_store: true, .. } => 4,
            _ => 2,
        };
        u32::from(self.offset.wrapping_sub(pointer).unsigned_abs()).saturating_sub(1).min(most)
    }
}

pub fn walk(function: &mut Function) {
    for block in &mut function.blocks {
        let mut steps: FxHashMap<usize, Inst> = FxHashMap::default();
        for (base, stops) in stops(&block.insts) {
            for stops in stops.chunks(MOST_STOPS).filter(|stops| stops.len() > 1) {
                follow(base, stops, &mut block.insts, &mut function.regs, &mut steps);
            }
        }
        for (at, inst) in std::mem::take(&mut block.insts).into_iter().enumerate() {
            block.insts.extend(steps.remove(&at).into_iter().chain([inst]));
        }
    }
}

fn access(op: &Op) -> Option<(Reg, i16)> {
    let (Op::Load(at, _) | Op::Store(at, ..)) = op else { return None };
    Some((at.base.reg()?, at.offset))
}

fn stops(insts: &[Inst]) -> Vec<(Reg, Vec<Stop>)> {
    let mut all: FxHashMap<Reg, Vec<Stop>> = FxHashMap::default();
    for (at, inst) in insts.iter().enumerate() {
        let Some((base, offset)) = access(&inst.op) else { continue };
        let (stops, is_store) = (all.entry(base).or_default(), matches!(inst.op, Op::Store(..)));
        if let Some(last) =
            stops.last_mut().filter(|it| is_store && !it.is_store && it.offset == offset)
        {
            (last.to, last.is_store) = (at, true);
            continue;
        }
        // A constant is stored by way of D, which then holds the address nearly.
        let follows_on = stops.last().is_some_and(|last| match (&insts[last.to].op, &inst.op) {
            _ if last.to + 1 < at && !matches!(insts[at - 1].op, Op::Enter(_)) => false,
            (Op::Store(.., before), Op::Store(.., value)) => {
                before == value || value.reg().is_none()
            }
            (before, _) => matches!(before, Op::Load(..)) && !is_store,
        });
        stops.push(Stop { from: at, to: at, offset, is_store, follows_on });
    }
    let mut all: Vec<_> = all.into_iter().collect();
    all.sort_by_key(|&(base, _)| base);
    all
}

/// Chooses the stops at which the pointer steps, and leads the accesses through it.
fn follow(
    base: Reg,
    stops: &[Stop],
    insts: &mut [Inst],
    regs: &mut Regs,
    steps: &mut FxHashMap<usize, Inst>,
) {
    // For each place of the pointer, its cost so far and the set of stops at which it has stepped.
    let mut ways: Vec<(i16, u32, u64)> = vec![(0, 0, 0)];
    for (nth, &stop) in stops.iter().enumerate() {
        let step = |&(from, cost, taken): &(i16, u32, u64)| {
            let is_free = stop.offset.wrapping_sub(from).unsigned_abs() == 1;
            let more = if taken == 0 { START } else { STEP * u32::from(!is_free) };
            (stop.offset, cost + more, taken | 1 << nth)
        };
        let stepped = ways.iter().map(step).min_by_key(|way| way.1);
        ways.iter_mut().for_each(|(pointer, cost, _)| *cost += stop.cost(*pointer));
        ways.extend(stepped);
    }
    let taken = ways.into_iter().min_by_key(|way| way.1).map_or(0, |way| way.2);
    let (mut pointer, mut place) = (base, 0_i16);
    for (nth, stop) in stops.iter().enumerate() {
        if taken >> nth & 1 == 1 {
            let op = Op::Binary(
                Binary::Add,
                pointer.into(),
                Val::Const(stop.offset.wrapping_sub(place)),
            );
            (pointer, place) = (regs.fresh(), stop.offset);
            steps.insert(stop.from, Inst { dest: pointer, op, site: insts[stop.from].site });
        }
        for at in [stop.from, stop.to] {
            if let Op::Load(address, _) | Op::Store(address, ..) = &mut insts[at].op {
                *address =
                    Address { base: pointer.into(), offset: stop.offset.wrapping_sub(place) };
            }
        }
    }
}
