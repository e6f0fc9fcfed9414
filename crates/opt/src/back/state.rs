//! What A, D and the cells hold as instructions go by, each as an unknown plus a constant.

use hack_asm::{Comp, Dest};

use super::instructions::{Action, Cell, with_d_for_m};

/// The oldest cells are forgotten past this.
const MOST_CELLS: usize = 12;

/// Unknown 0 is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    unknown: u32,
    plus: i16,
}

impl Value {
    pub fn constant(plus: i16) -> Value {
        Value { unknown: 0, plus }
    }

    fn known(self) -> Option<i16> {
        (self.unknown == 0).then_some(self.plus)
    }

    pub fn add(self, more: i16) -> Value {
        Value { plus: self.plus.wrapping_add(more), ..self }
    }

    pub fn minus(self, other: Value) -> Option<i16> {
        (self.unknown == other.unknown).then_some(self.plus.wrapping_sub(other.plus))
    }
}

/// What D is known to be at a block's edge: a cell, or zero, plus a constant.
pub type Relations = Vec<(Option<Cell>, i16)>;

#[derive(Clone, Copy)]
pub struct State {
    pub a: Value,
    /// The cell that A points at.
    pub at: Option<Cell>,
    pub d: Value,
    /// The latest first.
    cells: [Option<(Cell, Value)>; MOST_CELLS],
    unknowns: u32,
}

impl State {
    pub fn new(relations: &Relations) -> State {
        let constant = relations.iter().find(|(cell, _)| cell.is_none());
        let d = constant.map_or(Value { unknown: 1, plus: 0 }, |&(_, plus)| Value::constant(plus));
        let mut known =
            relations.iter().filter_map(|&(cell, plus)| Some((cell?, d.add(plus.wrapping_neg()))));
        let cells = std::array::from_fn(|_| known.next());
        State { a: Value { unknown: 2, plus: 0 }, at: None, d, cells, unknowns: 2 }
    }

    pub fn relations(&self) -> Relations {
        let cells = self
            .cells
            .iter()
            .flatten()
            .filter_map(|&(cell, value)| Some((Some(cell), self.d.minus(value)?)));
        cells.chain(self.d.known().map(|plus| (None, plus))).collect()
    }

    fn fresh(&mut self) -> Value {
        self.unknowns += 1;
        Value { unknown: self.unknowns, plus: 0 }
    }

    pub fn value_in(&self, cell: Cell) -> Option<Value> {
        self.cells.iter().flatten().find(|known| known.0 == cell).map(|known| known.1)
    }

    /// What is known of the word that A points at.
    fn m(&self) -> Option<Value> {
        self.value_in(self.at?)
    }

    fn note_m(&mut self, value: Value) {
        let Some(at) = self.at else { return };
        let old = self.cells.iter().position(|known| known.is_some_and(|(cell, _)| cell == at));
        let free = || self.cells.iter().position(Option::is_none);
        let last = old.or_else(free).unwrap_or(MOST_CELLS - 1);
        self.cells[..=last].rotate_right(1);
        self.cells[0] = Some((at, value));
    }

    fn write_m(&mut self, value: Value) {
        if self.at.is_none() {
            self.cells
                .iter_mut()
                .for_each(|known| _ = known.take_if(|(cell, _)| matches!(cell, Cell::Heap(_))));
        }
        self.note_m(value);
    }

    fn result(&mut self, comp: Comp) -> Value {
        use Comp::*;
        let y = match self.m() {
            _ if !comp.reads_m() => self.a,
            Some(value) => value,
            None => {
                let value = self.fresh();
                self.note_m(value);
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

    pub fn step(&mut self, action: Action) {
        match action {
            Action::Number(number) => (self.a, self.at) = (Value::constant(number as i16), None),
            Action::At(cell) => (self.a, self.at) = (self.fresh(), Some(cell)),
            Action::Do(dest, comp) => {
                let result = self.result(comp);
                if dest.writes(Dest::M) {
                    self.write_m(result);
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
                self.cells = [None; MOST_CELLS];
                (self.a, self.at, self.d) = (self.fresh(), None, self.fresh());
            }
        }
    }

    /// Whether the instruction changes A or D and does nothing else.
    pub fn is_quiet(&self, action: Action) -> bool {
        match action {
            Action::Number(_) | Action::At(_) => true,
            Action::Do(dest, comp) => {
                !dest.writes(Dest::M) && (!comp.reads_m() || self.at.is_some())
            }
            Action::Rotate(_) | Action::Call(_) => false,
        }
    }

    /// The instruction, or a form of it that needs less; `None` if it changes nothing.
    pub fn simpler(&self, action: Action) -> Option<Action> {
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
}
