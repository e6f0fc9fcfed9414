//! Follows what A, D and the cells hold, each as an unknown plus a constant.

use hack_asm::{Comp, Dest};

use crate::back::instructions::{Action, Cell, CodeBlock, FunctionCode, Ins, Leave, with_d_for_m};
use crate::ir::BlockId;

/// The oldest cells are forgotten past this.
const MOST_CELLS: usize = 12;
/// The longest stretch of instructions that is replaced as a whole.
const LONGEST_RUN: usize = 8;

/// Unknown 0 is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Value {
    unknown: u32,
    plus: i16,
}

impl Value {
    fn constant(plus: i16) -> Value {
        Value { unknown: 0, plus }
    }

    fn known(self) -> Option<i16> {
        (self.unknown == 0).then_some(self.plus)
    }

    fn add(self, more: i16) -> Value {
        Value { plus: self.plus.wrapping_add(more), ..self }
    }

    fn minus(self, other: Value) -> Option<i16> {
        (self.unknown == other.unknown).then_some(self.plus.wrapping_sub(other.plus))
    }
}

/// What D is known to be at a block's edge: a cell, or zero, plus a constant.
type Relations = Vec<(Option<Cell>, i16)>;

#[derive(Clone)]
struct State {
    a: Value,
    /// The cell that A points at.
    at: Option<Cell>,
    d: Value,
    cells: Vec<(Cell, Value)>,
    unknowns: u32,
}

impl State {
    fn new(relations: &Relations) -> State {
        let constant = relations.iter().find(|(cell, _)| cell.is_none());
        let d = constant.map_or(Value { unknown: 1, plus: 0 }, |&(_, plus)| Value::constant(plus));
        let cells =
            relations.iter().filter_map(|&(cell, plus)| Some((cell?, d.add(plus.wrapping_neg()))));
        State { a: Value { unknown: 2, plus: 0 }, at: None, d, cells: cells.collect(), unknowns: 2 }
    }

    fn relations(&self) -> Relations {
        let cells =
            self.cells.iter().filter_map(|&(cell, value)| Some((Some(cell), self.d.minus(value)?)));
        cells.chain(self.d.known().map(|plus| (None, plus))).collect()
    }

    fn fresh(&mut self) -> Value {
        self.unknowns += 1;
        Value { unknown: self.unknowns, plus: 0 }
    }

    /// What is known of the word that A points at.
    fn m(&self) -> Option<Value> {
        self.cells.iter().find(|(cell, _)| Some(*cell) == self.at).map(|&(_, value)| value)
    }

    fn set_m(&mut self, value: Value) {
        let Some(at) = self.at else { return };
        self.cells.retain(|(cell, _)| *cell != at);
        if self.cells.len() >= MOST_CELLS {
            self.cells.remove(0);
        }
        self.cells.push((at, value));
    }

    fn result(&mut self, comp: Comp) -> Value {
        use Comp::*;
        let y = match self.m() {
            _ if !comp.reads_m() => self.a,
            Some(value) => value,
            None => {
                let value = self.fresh();
                self.set_m(value);
                value
            }
        };
        let d = self.d;
        let of_constant =
            |value: Value, change: fn(i16) -> i16| value.known().map(change).map(Value::constant);
        let difference = |a: Value, b: Value| {
            a.minus(b).map(Value::constant).or(b.known().map(|b| a.add(b.wrapping_neg())))
        };
        let result = match comp {
            Zero => Some(Value::constant(0)),
            One => Some(Value::constant(1)),
            MinusOne => Some(Value::constant(-1)),
            D => Some(d),
            A | M => Some(y),
            DPlusOne => Some(d.add(1)),
            DMinusOne => Some(d.add(-1)),
            APlusOne | MPlusOne => Some(y.add(1)),
            AMinusOne | MMinusOne => Some(y.add(-1)),
            NotA | NotM => of_constant(y, |y| !y),
            NegA | NegM => of_constant(y, i16::wrapping_neg),
            DPlusA | DPlusM => y.known().map(|y| d.add(y)).or(d.known().map(|d| y.add(d))),
            DMinusA | DMinusM => difference(d, y),
            AMinusD | MMinusD => difference(y, d),
            NotD | NegD | DAndA | DAndM | DOrA | DOrM => None,
        };
        result.unwrap_or_else(|| self.fresh())
    }

    fn step(&mut self, action: Action) {
        match action {
            Action::Number(number) => (self.a, self.at) = (Value::constant(number as i16), None),
            Action::At(cell) => (self.a, self.at) = (self.fresh(), Some(cell)),
            Action::Do(dest, comp) => {
                let result = self.result(comp);
                if dest.writes(Dest::M) {
                    self.set_m(result);
                }
                if dest.writes(Dest::D) {
                    self.d = result;
                }
                if dest.writes(Dest::A) {
                    (self.a, self.at) = (result, None);
                }
            }
            Action::Rotate(_) => (self.a, self.at, self.d) = (self.fresh(), None, self.fresh()),
            Action::Call(_) => {
                self.cells.clear();
                (self.a, self.at, self.d) = (self.fresh(), None, self.fresh());
            }
        }
    }

    /// Whether the instruction changes A or D and does nothing else.
    fn is_quiet(&self, action: Action) -> bool {
        match action {
            Action::Number(_) | Action::At(_) => true,
            Action::Do(dest, comp) => {
                !dest.writes(Dest::M) && (!comp.reads_m() || self.at.is_some())
            }
            Action::Rotate(_) | Action::Call(_) => false,
        }
    }

    /// The instruction, or a form of it that needs less; `None` if it changes nothing.
    fn simpler(&self, action: Action) -> Option<Action> {
        match action {
            Action::At(cell) if self.at == Some(cell) => None,
            Action::Number(number) if self.a.known() == Some(number as i16) => None,
            Action::Do(Dest::M, Comp::D) if self.m() == Some(self.d) => None,
            Action::Do(Dest::D, Comp::M) if self.m() == Some(self.d) => None,
            Action::Do(dest, comp) if self.m() == Some(self.d) && !dest.writes(Dest::M) => {
                Some(Action::Do(dest, with_d_for_m(comp).unwrap_or(comp)))
            }
            _ => Some(action),
        }
    }

    /// Replaces the start of `code` by fewer instructions that work from what A or D holds now.
    /// Returns how many it replaces, and by what.
    fn shortcut(&self, code: &[Ins]) -> Option<(usize, Vec<Action>)> {
        if !matches!(code[0].action, Action::At(_) | Action::Number(_)) {
            return None;
        }
        let mut after = self.clone();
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
