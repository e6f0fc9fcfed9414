//! Works a value out again where it is used, if that costs less than keeping it in a cell. This
//! undoes `fold`'s sharing where that gained nothing, so no `fold` may follow.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::frequency::Frequency;
use crate::analysis::held::Storage;
use crate::ir::{Access, Binary, BlockId, Exit, Function, Inst, Op, Reg, Unary, Val, ZERO};

/// The cycles of keeping a value: in a cell, and round a recursive call.
const KEPT: f32 = 3.0;
const SAVED: f32 = 11.0;
/// As a share of a definition's runs.
const SELDOM: f32 = 0.2;
const MOST_USES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    LoadAddress,
    StoreAddress,
    /// Given to a parameter, a static or memory, which then holds it.
    Passed,
    /// Given to a parameter by a block that does nothing else, on one side of a branch.
    Chosen,
    Other,
}

/// A block, and a position in it. Its exit comes after its instructions.
type Place = (BlockId, usize);

struct Survey {
    frequency: Frequency,
    places: Vec<Place>,
    uses: Vec<Vec<(Place, Role)>>,
    /// For a parameter, the values that take its cell next.
    heirs: Vec<Vec<Reg>>,
    /// Whether it is in a cell, or can be read from one, in any case.
    is_at_hand: Vec<bool>,
}

impl Survey {
    fn of(function: &Function) -> Survey {
        let (count, frequency) = (function.regs.count(), Frequency::of(function));
        let (mut places, mut uses) = (vec![Place::default(); count], vec![Vec::new(); count]);
        let (mut heirs, mut is_at_hand) = (vec![Vec::new(); count], vec![true; count]);
        let written = |inst: &Inst| match inst.op {
            Op::Store(address, ..) => Some(Storage::Memory(address)),
            Op::Set(id, _) => Some(Storage::Static(id)),
            _ => None,
        };
        let is_written: FxHashSet<Storage> = function.insts().filter_map(written).collect();
        for (id, block) in function.block_ids().zip(&function.blocks) {
            block.params.iter().for_each(|param| places[param.index()] = (id, 0));
            let mut note = |value: Val, at: usize, role: Role| {
                value.reg().into_iter().for_each(|reg| uses[reg.index()].push(((id, at), role)));
            };
            for (at, inst) in (1..).zip(&block.insts) {
                places[inst.dest.index()] = (id, at);
                is_at_hand[inst.dest.index()] = match inst.op {
                    Op::Load(address, Access::Memory) => {
                        address.base == ZERO && !is_written.contains(&Storage::Memory(address))
                    }
                    Op::Get(id) => !is_written.contains(&Storage::Static(id)),
                    _ => false,
                };
                match inst.op {
                    Op::Load(address, _) => note(address.base, at, Role::LoadAddress),
                    Op::Store(address, _, value) => {
                        note(address.base, at, Role::StoreAddress);
                        note(value, at, Role::Passed);
                    }
                    Op::Set(_, value) => note(value, at, Role::Passed),
                    ref op => op.operands(|operand| note(operand, at, Role::Other)),
                }
            }
            block.exit.inputs().iter().for_each(|&input| note(input, usize::MAX, Role::Other));
            let is_side = block.insts.is_empty()
                && matches!(block.exit, Exit::Jump(_))
                && frequency.cfg.preds(id).len() == 1;
            for edge in block.exit.edges() {
                for (&argument, param) in edge.args.iter().zip(&function.block(edge.to).params) {
                    note(argument, usize::MAX, if is_side { Role::Chosen } else { Role::Passed });
                    heirs[param.index()].extend(argument.reg());
                }
            }
        }
        for (reg, uses) in uses.iter().enumerate() {
            is_at_hand[reg] |=
                uses.len() > 1 || uses.iter().any(|(place, _)| place.0 != places[reg].0);
        }
        Survey { frequency, places, uses, heirs, is_at_hand }
    }

    fn precedes(&self, first: Place, second: Place) -> bool {
        if first.0 == second.0 {
            first.1 < second.1
        } else {
            self.frequency.cfg.dominates(first.0, second.0)
        }
    }

    /// Whether a use at `place` costs no more than a read of its cell.
    /// `moved` is a value that will not be made before then.
    fn is_free_at(&self, value: Val, place: Place, moved: Reg) -> bool {
        value.reg().is_none_or(|reg| {
            let is_replaced = |heir: &Reg| {
                let born = self.places[heir.index()];
                *heir != moved
                    && self.precedes(self.places[reg.index()], born)
                    && self.precedes(born, place)
            };
            self.is_at_hand[reg.index()]
                && !self.heirs[reg.index()].iter().take(MOST_USES).any(is_replaced)
        })
    }

    /// Whether its block tests it at once, and only the first instruction of a side uses it more.
    fn stays_in_d(&self, function: &Function, reg: Reg) -> bool {
        let (home, at) = self.places[reg.index()];
        let is_next = |&((user, nth), role): &(Place, Role)| match nth {
            usize::MAX => user == home && role == Role::Other,
            _ => nth == 1 && self.frequency.cfg.preds(user) == [home],
        };
        let block = function.block(home);
        at == block.insts.len()
            && block.exit.inputs().contains(&reg.into())
            && self.uses[reg.index()].iter().all(is_next)
    }

    /// `calls` are the function's calls of itself.
    fn is_cheaper_again(&self, inst: &Inst, calls: &[Place]) -> bool {
        let (operands, cycles) = match inst.op {
            Op::Unary(Unary::Neg | Unary::Not, a)
            | Op::Binary(Binary::Add, a, Val::Const(1 | -1)) => ([a, a], 0.5),
            Op::Binary(Binary::Add | Binary::Sub | Binary::And | Binary::Or, a, b) => ([a, b], 2.0),
            _ => return false,
        };
        let (frequency, born) = (&self.frequency, self.places[inst.dest.index()]);
        let uses = &self.uses[inst.dest.index()];
        let share =
            |place: Place| frequency.runs(place.0) / frequency.runs(born.0).max(f32::MIN_POSITIVE);
        let is_later =
            |&(place, _): &(Place, Role)| self.precedes(born, place) && share(place) >= SELDOM;
        let is_outlived = operands[0]
            .reg()
            .is_some_and(|it| self.uses[it.index()].iter().take(2 * MOST_USES).any(is_later));
        let is_only_chosen = uses.iter().all(|&(_, role)| role == Role::Chosen);
        let may_move = |&(place, role): &(Place, Role)| {
            let is_same_loop =
                frequency.loops.innermost(place.0) == frequency.loops.innermost(born.0);
            // A counter that is stepped early would need a second cell, and a copy.
            let is_step = cycles < 1.0 && place.1 == usize::MAX && is_outlived;
            let is_passed = role == Role::Passed || role == Role::Chosen && !is_only_chosen;
            ((!is_passed || is_step) && is_same_loop || share(place) < SELDOM)
                && operands.iter().all(|&operand| self.is_free_at(operand, place, inst.dest))
        };
        // The last use of a value steps it in its own cell, for next to nothing.
        let is_last = |reg: Reg| {
            self.uses[reg.index()].iter().take(2 * MOST_USES).all(|&(place, _)| {
                place == born || self.precedes(place, born) || share(place) < SELDOM
            })
        };
        if cycles < 1.0
            && operands[0].reg().is_some_and(is_last)
            && uses.iter().any(|&(place, _)| share(place) >= SELDOM)
        {
            return false;
        }
        if !self.is_at_hand[inst.dest.index()]
            || uses.len() > MOST_USES
            || !uses.iter().all(may_move)
        {
            return false;
        }
        let cost = |&(place, role): &(Place, Role)| match role {
            Role::StoreAddress => 2.0 * cycles * share(place),
            Role::LoadAddress => 1.5 * cycles * share(place),
            _ => cycles * share(place),
        };
        let outlives = |&&call: &&Place| {
            self.precedes(born, call)
                && uses.iter().any(|&(place, _)| !self.precedes(place, call) && place != call)
        };
        let saves: f32 = calls.iter().filter(outlives).map(|&call| SAVED * share(call)).sum();
        uses.iter().map(cost).sum::<f32>() < cycles + KEPT + saves && frequency.runs(born.0) > 1.0
    }
}

pub fn recompute(function: &mut Function) {
    let mut survey = Survey::of(function);
    let is_recursion =
        |inst: &&Inst| matches!(inst.op, Op::Call(callee, _) if callee == function.id());
    let calls: Vec<Place> = function
        .insts()
        .filter(is_recursion)
        .take(8)
        .map(|it| survey.places[it.dest.index()])
        .collect();
    let mut again: FxHashMap<Reg, Inst> = FxHashMap::default();
    for id in survey.frequency.cfg.order.clone() {
        for inst in &function.block(id).insts {
            if survey.is_cheaper_again(inst, &calls) && !survey.stays_in_d(function, inst.dest) {
                survey.is_at_hand[inst.dest.index()] = false;
                again.insert(inst.dest, inst.clone());
            }
        }
    }
    let regs = &mut function.regs;
    for block in &mut function.blocks {
        let mut renew = |operand: &mut Val, out: &mut Vec<Inst>| {
            if let Some(inst) = operand.reg().and_then(|reg| again.get(&reg)) {
                *operand = regs.emit(out, inst.op.clone(), inst.site);
            }
        };
        for mut inst in
            std::mem::take(&mut block.insts).into_iter().filter(|it| !again.contains_key(&it.dest))
        {
            inst.op.operands_mut(|operand| renew(operand, &mut block.insts));
            block.insts.push(inst);
        }
        block.exit.operands_mut(|operand| renew(operand, &mut block.insts));
    }
}

/// After a branch on `a - b`, gets a value that was only in D back from that difference.
pub fn recover(function: &mut Function) {
    let survey = Survey::of(function);
    let (frequency, cfg) = (&survey.frequency, &survey.frequency.cfg);
    for &id in &cfg.order {
        let block = function.block(id);
        let (
            Some(&Inst { dest, op: Op::Binary(Binary::Sub, a, b), site }),
            Exit::Branch(_, [tested, _], edges),
        ) = (block.insts.last(), &block.exit)
        else {
            continue;
        };
        let sides: Vec<BlockId> =
            edges.iter().map(|it| it.to).filter(|&it| cfg.preds(it).len() == 1).collect();
        // It was worked out just now, perhaps before a test of its sign.
        let home =
            if block.insts.len() == 1 && cfg.preds(id).len() == 1 { cfg.idom(id) } else { id };
        let is_work =
            |inst: &&Inst| inst.dest != dest && !matches!(inst.op, Op::Enter(_) | Op::Hint(_));
        let Some(value) = function.block(home).insts.iter().rfind(is_work).map(|it| it.dest) else {
            continue;
        };
        let (op, other) = match Val::Reg(value) {
            own if own == a => (Op::Binary(Binary::Add, dest.into(), b), b),
            own if own == b => (Op::Binary(Binary::Sub, a, dest.into()), a),
            _ => continue,
        };
        let is_new = |reg: Reg| reg.index() >= survey.uses.len();
        let Some(uses) = survey.uses.get(value.index()) else { continue };
        let below =
            |side: BlockId| uses.iter().filter(move |(place, _)| cfg.dominates(side, place.0));
        let cost = |&side: &BlockId| match below(side).collect::<Vec<_>>()[..] {
            [] => 0.0,
            [&((user, at), role)]
                if user == side
                    && !matches!((at, role), (usize::MAX, Role::Passed | Role::Chosen)) =>
            {
                0.0
            }
            _ => 4.0 * frequency.runs(side),
        };
        let is_covered = |&((user, at), role): &(Place, Role)| {
            sides.iter().any(|&side| cfg.dominates(side, user))
                || !matches!(role, Role::Passed | Role::Chosen)
                    && (user == id
                        || user == home && at == usize::MAX
                        || cfg.preds(user) == [home] && home != id)
        };
        if *tested != dest.into()
            || other.reg().is_none_or(is_new)
            || a == b
            || uses.len() > MOST_USES
            || !uses.iter().all(is_covered)
            || !survey.is_free_at(other, (id, usize::MAX), dest)
            || sides.iter().map(cost).sum::<f32>() >= 2.0 * frequency.runs(id)
        {
            continue;
        }
        for side in sides.into_iter().filter(|&side| below(side).next().is_some()) {
            let new = function.regs.fresh();
            for &((user, _), _) in below(side) {
                function
                    .block_mut(user)
                    .operands_mut(|it| *it = if *it == value.into() { new.into() } else { *it });
            }
            function.block_mut(side).insts.insert(0, Inst { dest: new, op: op.clone(), site });
        }
    }
}
