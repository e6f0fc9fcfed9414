//! Drops and shortens the instructions that load what A or D holds already.

use hack_asm::{Comp, Dest};

use crate::back::instructions::{Action, CodeBlock, FunctionCode, Ins, Leave};
use crate::back::state::{Relations, State};
use crate::ir::BlockId;

/// The longest stretch of instructions that is replaced as a whole.
const LONGEST_RUN: usize = 8;

impl State {
    /// Replaces the start of `code` by fewer instructions that work from what A or D holds now.
    /// Returns how many it replaces, and by what.
    fn shortcut(&self, code: &[Ins]) -> Option<(usize, Vec<Action>)> {
        if !matches!(code[0].action, Action::At(_) | Action::Number(_)) {
            return None;
        }
        let mut after = *self;
        let mut best = None;
        for (at, ins) in code.iter().enumerate().take(LONGEST_RUN) {
            if !after.is_quiet(ins.action) {
                break;
            }
            after.step(ins.action);
            let forgets_a =
                code.get(at + 1).is_none_or(|next| !matches!(next.action, Action::Do(..)));
            let way = if forgets_a {
                after.d.minus(self.d).map(add_to_d)
            } else if after.d == self.d && after.at.is_none() {
                after.a.minus(self.a).filter(|_| self.at.is_none()).and_then(walk_a)
            } else {
                None
            };
            best = way.filter(|way| way.len() <= at).map(|way| (at + 1, way)).or(best);
        }
        best
    }
}

fn add_to_d(plus: i16) -> Vec<Action> {
    let on_d = |comp| Action::Do(Dest::D, comp);
    match plus {
        0 => Vec::new(),
        1 => vec![on_d(Comp::DPlusOne)],
        -1 => vec![on_d(Comp::DMinusOne)],
        2.. => vec![Action::Number(plus as u16), on_d(Comp::DPlusA)],
        i16::MIN => {
            vec![Action::Number(i16::MAX as u16), on_d(Comp::DMinusA), on_d(Comp::DMinusOne)]
        }
        _ => vec![Action::Number(-plus as u16), on_d(Comp::DMinusA)],
    }
}

fn walk_a(plus: i16) -> Option<Vec<Action>> {
    let step = Action::Do(Dest::A, if plus > 0 { Comp::APlusOne } else { Comp::AMinusOne });
    let steps = usize::from(plus.unsigned_abs());
    (steps < LONGEST_RUN).then(|| vec![step; steps])
}

/// What is known of D at the end of a block, given what is known at its start.
fn relations_after(block: &CodeBlock, at_start: &Relations) -> Relations {
    let mut state = State::new(at_start);
    block.code.iter().for_each(|ins| state.step(ins.action));
    state.relations()
}

/// Where a loop begins by loading the cell that its last turn has left in D, goes round to just
/// after that load.
pub fn carry_d_round_loops(code: &mut FunctionCode) {
    let cfg = code.cfg();
    for &header in &cfg.order {
        let [
            Ins { action: Action::At(cell), .. },
            Ins { action: Action::Do(Dest::D, Comp::M), .. },
            ref rest @ ..,
        ] = code.block(header).code[..]
        else {
            continue;
        };
        let carries = |&latch: &BlockId| {
            relations_after(code.block(latch), &Relations::new()).contains(&(Some(cell), 0))
        };
        let latches: Vec<BlockId> = cfg.latches(header).filter(carries).collect();
        let needs_a = rest.first().is_some_and(|next| matches!(next.action, Action::Do(..)));
        if latches.is_empty() || needs_a {
            continue;
        }
        let mut body = code.block(header).clone();
        let body_id = BlockId(code.blocks.len() as u32);
        let load = body.code.drain(..2).collect();
        code.blocks.push(body);
        let head = &mut code.blocks[header.index()];
        (head.code, head.leave) = (load, Leave::Goto(body_id));
        (head.marks, head.leave_marks) = Default::default();
        for latch in latches {
            let latch = if latch == header { body_id } else { latch };
            let targets = code.blocks[latch.index()].leave.targets_mut().iter_mut();
            targets.filter(|to| **to == header).for_each(|to| *to = body_id);
        }
    }
}

pub fn reuse(code: &mut FunctionCode) {
    let cfg = code.cfg();
    let mut at_start: Vec<Option<Relations>> = vec![None; code.blocks.len()];
    let mut stale = vec![false; code.blocks.len()];
    (at_start[0], stale[0]) = (Some(Relations::new()), true);
    while stale.contains(&true) {
        for &id in &cfg.order {
            let Some(relations) = at_start[id.index()].as_ref().filter(|_| stale[id.index()])
            else {
                continue;
            };
            stale[id.index()] = false;
            let relations = relations_after(code.block(id), relations);
            for to in code.block(id).leave.targets() {
                let known = &mut at_start[to.index()];
                let before = known.as_ref().map(Vec::len);
                let known = known.get_or_insert_with(|| relations.clone());
                known.retain(|relation| relations.contains(relation));
                stale[to.index()] |= before != Some(known.len());
            }
        }
    }
    for (block, relations) in code.blocks.iter_mut().zip(at_start) {
        let mut state = State::new(&relations.unwrap_or_default());
        let old = std::mem::take(&mut block.code);
        let mut at = 0;
        while at < old.len() {
            let (count, actions) = state
                .shortcut(&old[at..])
                .unwrap_or_else(|| (1, state.simpler(old[at].action).into_iter().collect()));
            at += count;
            for action in actions {
                state.step(action);
                block.code.push(Ins { action, ..old[at - 1] });
            }
        }
    }
}
