//! Pointers, and the indexes that are safe on them.

use crate::model::*;
use crate::subroutine::Writer;
use crate::text::{number, plus};

const SCREEN: Bounds = Bounds { low: 16384, high: 24575 };
const ALLOC_TIME: i32 = 300;

/// Where a block of `words` starts if the keyboard's word is its last, and the others the screen's.
pub fn ending_on_keyboard(words: i32) -> i32 {
    SCREEN.high + 2 - words
}

impl Writer<'_> {
    /// A variable that can be indexed, and its safe indexes.
    pub fn array(&self, least_words: i32) -> (String, Bounds) {
        let indexes = |one: &Variable| {
            self.world.indexes(one.ty).filter(|bounds| bounds.count() >= least_words)
        };
        let chosen = self.variable(|one| indexes(one).is_some()).map(|index| &self.scope[index]);
        chosen
            .and_then(|one| Some((one.name.clone(), indexes(one)?)))
            .expect("the pool is large enough")
    }

    /// `array[index]`, to read or to assign to.
    pub fn element(&mut self, depth: usize) -> String {
        let (array, bounds) = self.array(1);
        let index = self.index(bounds, depth);
        self.spend(6);
        // Any variable can be indexed, so the pointer may as well be the index.
        let is_plain_index = |one: &Variable| one.name == index;
        if self.scope.iter().any(is_plain_index) && self.dice.percent(15) {
            return format!("{index}[{array}]");
        }
        format!("{array}[{index}]")
    }

    /// An address for `peek` or `poke`.
    pub fn address(&mut self, depth: usize) -> String {
        self.spend(25);
        if self.dice.percent(25) {
            let low = SCREEN.low + self.dice.one_of(&[0, 0, 100, SCREEN.count() - 32]);
            return self.index(Bounds { low, high: low + 31 }, depth);
        }
        let (array, bounds) = self.array(1);
        format!("{array} + ({})", self.index(bounds, depth))
    }

    /// An expression whose value is within `bounds`.
    pub fn index(&mut self, bounds: Bounds, depth: usize) -> String {
        if self.dice.percent(75)
            && let Some(index) = self.counted_index(bounds)
        {
            return index;
        }
        // Staying near the start makes pointers collide.
        let near = if self.dice.percent(80) { bounds.count().min(8) } else { bounds.count() };
        if near == 1 || self.dice.percent(55) {
            return number(bounds.low + self.dice.between(0, near - 1));
        }
        let mask = (1 << near.ilog2()) - 1;
        plus(&format!("{} & {mask}", self.term(depth)), bounds.low)
    }

    /// An index that moves with a variable whose bounds are known, and needs no mask.
    fn counted_index(&mut self, bounds: Bounds) -> Option<String> {
        let fits = |one: &Variable| one.bounds.is_some_and(|own| own.count() <= bounds.count());
        let Variable { name, bounds: own, .. } = self.scope[self.variable(fits)?].clone();
        let own = own?;
        let stride = self.dice.one_of(&[1, 1, 1, 1, 1, -1, 2, 3, 32]);
        let room = bounds.count() - 1 - (own.count() - 1) * i32::abs(stride);
        if room < 0 || stride > 2 && !self.afford(300) {
            return None;
        }
        let lowest = bounds.low + self.dice.between(0, room.min(2));
        Some(match stride {
            1 if bounds.low <= own.low && own.high <= bounds.high && self.dice.percent(60) => name,
            1 => plus(&name, lowest - own.low),
            -1 => format!("{} - {name}", number(lowest + own.high)),
            2 => plus(&format!("{name} + {name}"), lowest - 2 * own.low),
            _ => plus(&format!("{name} * {stride}"), lowest - stride * own.low),
        })
    }

    /// An expression of a pointer type.
    pub fn pointer(&mut self, ty: Type, depth: usize) -> String {
        self.spend(4);
        if depth > 0
            && self.dice.percent(25)
            && let Some(call) = self.call_giving(Some(ty), depth - 1)
        {
            return call;
        }
        match ty {
            Type::Object(class) => self.object(class, depth),
            _ => self.window(self.world.indexes(ty).expect("it is an array"), depth),
        }
    }

    fn this(&self) -> Option<Variable> {
        let Signature { kind, class, .. } = *self.plan.signature;
        (kind != Kind::Function).then(|| Variable::new("this", Type::Object(class), Home::Frame))
    }

    fn object(&mut self, class: usize, depth: usize) -> String {
        let Class { name, words, has_links, .. } = &self.world.classes[class];
        let this = self.this();
        let same = self
            .dice
            .any(self.scope.iter().chain(&this).filter(|one| one.ty == Type::Object(class)));
        match same {
            Some(one) if self.world.single == Some(class) || self.dice.percent(60) => {
                one.name.clone()
            }
            _ if !has_links && self.dice.percent(60) => {
                self.window(Bounds::first((*words).max(1)), depth)
            }
            _ => {
                self.spend(60);
                format!("{name}.blank()")
            }
        }
    }

    /// A pointer on which `wanted` is safe: into an array or object, the screen and the
    /// keyboard, or a new block. A program that is meant to have faults may get a wild one.
    pub fn window(&mut self, wanted: Bounds, depth: usize) -> String {
        let words = wanted.count();
        let Taste { devices, faults, .. } = self.world.taste;
        match self.dice.below(12) {
            _ if self.dice.percent(5 * devices) => {
                return number(ending_on_keyboard(words) - wanted.low);
            }
            _ if self.dice.percent(3 * faults) => {
                return number(self.dice.one_of(&[-20_000, -1000, 30_000]));
            }
            0 => {
                return number(
                    SCREEN.low + self.dice.one_of(&[0, 1, 100, SCREEN.count() - words])
                        - wanted.low,
                );
            }
            1 if words <= 16 && self.afford(ALLOC_TIME) => {
                return plus(&format!("Array.new({words})"), -wanted.low);
            }
            _ => {}
        }
        let this = self.this();
        let sources =
            self.scope.iter().chain(&this).filter(|one| !one.is_borrowed).filter_map(|one| {
                Some((
                    one.name.clone(),
                    self.world.indexes(one.ty).filter(|bounds| bounds.count() >= words)?,
                ))
            });
        let (source, bounds) = self.dice.any(sources).expect("the pool is large enough");
        let shifts = Bounds { low: bounds.low - wanted.low, high: bounds.high - wanted.high };
        match self.dice.below(4) {
            0 => format!("{source} + ({})", self.index(shifts, depth.saturating_sub(1))),
            1 => plus(&source, self.dice.between(shifts.low, shifts.high.min(shifts.low + 4))),
            _ => plus(&source, shifts.low),
        }
    }
}
