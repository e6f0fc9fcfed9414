//! Runs words on expressions in place of numbers, and notes the loads, stores and checks needed.

use hack_platform::{ADDRESS_MASK, KEYBOARD};

use super::profile::Site;
use super::tree::{Exit, Op, RamAccess, Window, are_distinct};
use super::value::{Test, Value, Values};
use crate::cpu::word::Word;

/// The most words that one check covers. A wide window would fail for no reason near RAM's end.
const WIDEST_WINDOW: u16 = 32;
/// What is remembered takes up the host's registers, and Cranelift copes badly with too few.
pub(super) const MOST_CELLS: usize = 7;
const MOST_REMEMBERED: usize = 4;

/// What all the paths of a tree share.
pub(super) struct Scope {
    pub values: Values,
    pub windows: Vec<Window>,
    /// Known addresses under this are cells.
    pub floor: u16,
}

/// What is known at one point of a path.
#[derive(Clone)]
pub(super) struct State {
    pub a: Value,
    pub d: Value,
    pub pc: u16,
    pub cycles: u32,
    pub spared: Value,
    pub cells: Vec<(u16, Value)>,
    /// The values at other addresses.
    memory: Vec<(Value, Value)>,
    /// The windows checked on the way here. Those from `own_windows` on may still be widened.
    checked: Vec<usize>,
    own_windows: usize,
}

/// A word's jump, to the address that A held before it.
#[derive(Clone, Copy)]
pub(super) struct Jump {
    pub test: Test,
    pub target: Value,
}

impl State {
    pub fn new(pc: u16, a: Value, d: Value) -> State {
        State {
            a,
            d,
            pc,
            cycles: 0,
            spared: Value::constant(0),
            cells: Vec::new(),
            memory: Vec::new(),
            checked: Vec::new(),
            own_windows: 0,
        }
    }

    /// A copy for a side path, whose needs must not make the main path's checks fail.
    pub fn fork(&self) -> State {
        State { own_windows: self.checked.len(), ..self.clone() }
    }

    pub fn exit(&self) -> Exit {
        let State { a, d, cycles, spared, .. } = *self;
        Exit { a, d, pc: Value::constant(self.pc), cycles, spared }
    }

    /// Whether `word` uses no RAM but a cell, and so can be run without any check.
    pub fn stays_in_cells(&self, word: Word, scope: &Scope) -> bool {
        word.is_constant()
            || !word.uses_m()
            || self.a.as_constant().is_some_and(|a| a < scope.floor)
    }

    /// Runs one word, up to its jump. Gives nothing, and changes nothing, if only the interpreter
    /// can run it.
    pub fn step(
        &mut self,
        word: Word,
        site: &Site,
        scope: &mut Scope,
        ops: &mut Vec<Op>,
    ) -> Option<Jump> {
        let target = self.a;
        let test = if word.is_constant() {
            self.a = Value::constant(word.0);
            Test { value: self.a, condition: 0 }
        } else {
            let out = self.compute(word, site, scope, ops)?;
            if word.writes_a() {
                self.a = out;
            }
            if word.writes_d() {
                self.d = out;
            }
            scope.values.test(out, word.condition())
        };
        (self.pc, self.cycles) = ((self.pc + 1) & ADDRESS_MASK, self.cycles + 1);
        Some(Jump { test, target })
    }

    fn compute(
        &mut self,
        word: Word,
        site: &Site,
        scope: &mut Scope,
        ops: &mut Vec<Op>,
    ) -> Option<Value> {
        if !word.uses_m() {
            return Some(scope.values.alu(word.control(), self.d, self.a));
        }
        let known = self.a.as_constant();
        if !word.writes_m() && known.map_or(site.reads_key, |address| address == KEYBOARD) {
            let node = scope.values.input();
            ops.push(Op::Peek { node, address: self.a, exit: self.exit() });
            return Some(scope.values.alu(word.control(), self.d, Value::of(node)));
        }
        let place = match known {
            Some(KEYBOARD..) => return None,
            Some(address) if address < scope.floor => RamAccess::Cell(address),
            Some(address) => RamAccess::Fixed(address),
            None => {
                let floor = if site.lowest < scope.floor { 0 } else { scope.floor };
                RamAccess::Pointer { window: self.window(floor, scope, ops), address: self.a }
            }
        };
        let y = if word.reads_m() { self.load(place, scope, ops) } else { self.a };
        let out = scope.values.alu(word.control(), self.d, y);
        if word.writes_m() {
            self.store(place, out, scope, ops);
        }
        Some(out)
    }

    /// A checked window that holds the address in A.
    fn window(&mut self, floor: u16, scope: &mut Scope, ops: &mut Vec<Op>) -> usize {
        for (index, &id) in self.checked.iter().enumerate() {
            let window = &mut scope.windows[id];
            if window.start.base() != self.a.base() || window.floor != floor {
                continue;
            }
            let distance = i32::from(self.a.offset.wrapping_sub(window.start.offset) as i16);
            let first = distance.min(0);
            let span = (distance + 1).max(i32::from(window.span)) - first;
            let widens = index >= self.own_windows && span <= i32::from(WIDEST_WINDOW);
            if widens || span == i32::from(window.span) {
                (window.start, window.span) = (window.start.plus(first as u16), span as u16);
                return id;
            }
        }
        let window = scope.windows.len();
        scope.windows.push(Window { start: self.a, span: 1, floor });
        self.checked.push(window);
        ops.push(Op::Check { window, exit: self.exit() });
        window
    }

    /// Keeps the cells used last. Constants cost nothing to keep.
    pub fn forget_old_cells(&mut self) {
        let is_costly = |known: &(u16, Value)| known.1.scale != 0;
        while self.cells.iter().filter(|known| is_costly(known)).count() > MOST_CELLS {
            let oldest = self.cells.iter().position(is_costly);
            self.cells.remove(oldest.unwrap_or(0));
        }
    }

    pub fn cell(&self, cell: u16) -> Option<Value> {
        self.cells.iter().find(|known| known.0 == cell).map(|known| known.1)
    }

    fn recall(&self, place: RamAccess) -> Option<Value> {
        let address = match place {
            RamAccess::Cell(cell) => return self.cell(cell),
            RamAccess::Fixed(address) => Value::constant(address),
            RamAccess::Pointer { address, .. } => address,
        };
        self.memory.iter().find(|known| known.0 == address).map(|known| known.1)
    }

    fn remember(&mut self, place: RamAccess, value: Value, scope: &Scope) {
        let address = match place {
            RamAccess::Cell(cell) => {
                self.cells.retain(|known| known.0 != cell);
                return self.cells.push((cell, value));
            }
            _ if may_be_cell(place, scope) => return,
            RamAccess::Fixed(address) => Value::constant(address),
            RamAccess::Pointer { address, .. } => address,
        };
        self.memory.retain(|known| known.0 != address);
        if self.memory.len() == MOST_REMEMBERED {
            self.memory.remove(0);
        }
        self.memory.push((address, value));
    }

    pub fn load(&mut self, place: RamAccess, scope: &mut Scope, ops: &mut Vec<Op>) -> Value {
        let value = self.recall(place).unwrap_or_else(|| {
            let node = scope.values.input();
            ops.push(Op::Load { node, place });
            Value::of(node)
        });
        self.remember(place, value, scope);
        value
    }

    pub fn store(&mut self, place: RamAccess, value: Value, scope: &Scope, ops: &mut Vec<Op>) {
        if self.recall(place) == Some(value) {
            return;
        }
        ops.push(Op::Store { place, value });
        match place {
            RamAccess::Cell(_) => {}
            RamAccess::Fixed(address) => self.forget_aliases(Value::constant(address)),
            RamAccess::Pointer { address, .. } => self.forget_aliases(address),
        }
        if may_be_cell(place, scope) {
            self.cells.clear();
            ops.push(Op::ForgetCells);
        }
        self.remember(place, value, scope);
    }

    fn forget_aliases(&mut self, address: Value) {
        self.memory.retain(|known| are_distinct(known.0, address));
    }
}

fn may_be_cell(place: RamAccess, scope: &Scope) -> bool {
    matches!(place, RamAccess::Pointer { window, .. } if scope.windows[window].floor < scope.floor)
}
