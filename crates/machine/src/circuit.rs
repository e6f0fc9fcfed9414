//! Logic as operations on words, and the two ways to run it: an interpreter, and native code.

use crate::Engine;
#[cfg(feature = "jit")]
use crate::cpu::jit::NativeFormula;

/// Compiling more than this would hold up the start for longer than most runs gain.
#[cfg(feature = "jit")]
const MOST_NATIVE_OPS: usize = 20_000;

/// The result of an [`Op`], by its place in the [`Formula`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

/// A word that outlasts a run of a formula: an input, an output, or 16 flip-flops.
pub type Slot = u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(u16),
    Load(Slot),
    Not(Value),
    And(Value, Value),
    /// The first, and not the second.
    AndNot(Value, Value),
    Or(Value, Value),
    Xor(Value, Value),
    Add(Value, Value),
    /// Upwards by less than 16 places, or downwards if negative.
    Shift(Value, i8),
    /// One bit, in all 16 places.
    Spread(Value, u8),
    /// All ones if the bits in the mask are those of the pattern, and else 0.
    Matches {
        of: Value,
        mask: u16,
        pattern: u16,
    },
}

impl Op {
    /// The same operation on other values.
    pub fn map(self, mut new: impl FnMut(Value) -> Value) -> Op {
        match self {
            Op::Constant(_) | Op::Load(_) => self,
            Op::Not(a) => Op::Not(new(a)),
            Op::And(a, b) => Op::And(new(a), new(b)),
            Op::AndNot(a, b) => Op::AndNot(new(a), new(b)),
            Op::Or(a, b) => Op::Or(new(a), new(b)),
            Op::Xor(a, b) => Op::Xor(new(a), new(b)),
            Op::Add(a, b) => Op::Add(new(a), new(b)),
            Op::Shift(a, places) => Op::Shift(new(a), places),
            Op::Spread(a, bit) => Op::Spread(new(a), bit),
            Op::Matches { of, mask, pattern } => Op::Matches { of: new(of), mask, pattern },
        }
    }

    pub fn for_each_operand(self, mut visit: impl FnMut(Value)) {
        self.map(|operand| {
            visit(operand);
            operand
        });
    }
}

/// Computes its operations in order, and then stores some results.
#[derive(Clone, Debug)]
pub struct Formula {
    ops: Vec<Op>,
    stores: Vec<(Slot, Value)>,
}

impl Formula {
    /// Each operation comes after its operands. Those that no store needs are left out.
    pub fn new(ops: &[Op], stores: &[(Slot, Value)]) -> Self {
        let mut is_needed = vec![false; ops.len()];
        stores.iter().for_each(|(_, value)| is_needed[value.0 as usize] = true);
        for (at, op) in ops.iter().enumerate().rev() {
            if is_needed[at] {
                op.for_each_operand(|operand| is_needed[operand.0 as usize] = true);
            }
        }
        let (mut kept, mut places) = (Vec::new(), Vec::with_capacity(ops.len()));
        for (op, is_needed) in ops.iter().zip(is_needed) {
            let place = Value(kept.len() as u32);
            kept.extend(is_needed.then(|| op.map(|operand| places[operand.0 as usize])));
            places.push(place);
        }
        let stores = stores.iter().map(|&(slot, value)| (slot, places[value.0 as usize]));
        Self { ops: kept, stores: stores.collect() }
    }

    pub fn ops(&self) -> &[Op] {
        &self.ops
    }

    pub fn stores(&self) -> &[(Slot, Value)] {
        &self.stores
    }

    pub fn loads(&self) -> impl Iterator<Item = Slot> {
        self.ops.iter().filter_map(|op| if let Op::Load(slot) = *op { Some(slot) } else { None })
    }

    /// One more than the highest slot that it touches.
    pub fn slots(&self) -> usize {
        let touched = self.loads().chain(self.stores.iter().map(|&(slot, _)| slot));
        touched.max().map_or(0, |last| usize::from(last) + 1)
    }
}

/// A formula that is ready to run.
pub struct Circuit {
    formula: Formula,
    values: Vec<u16>,
    #[cfg(feature = "jit")]
    native: Option<NativeFormula>,
}

impl Circuit {
    #[cfg_attr(not(feature = "jit"), expect(unused_variables))]
    pub fn new(formula: Formula, engine: Engine) -> Self {
        Self {
            values: vec![0; formula.ops.len()],
            #[cfg(feature = "jit")]
            native: (engine != Engine::Interpreter && formula.ops.len() <= MOST_NATIVE_OPS)
                .then(|| NativeFormula::compile(&formula))
                .flatten(),
            formula,
        }
    }

    #[doc(hidden)]
    pub fn is_native(&self) -> bool {
        #[cfg(feature = "jit")]
        return self.native.is_some();
        #[cfg(not(feature = "jit"))]
        false
    }

    /// There must be as many `slots` as the formula has.
    #[inline]
    pub fn run(&mut self, slots: &mut [u16]) {
        #[cfg(feature = "jit")]
        if let Some(native) = &self.native {
            return native.run(slots);
        }
        self.interpret(slots);
    }

    #[inline(never)]
    fn interpret(&mut self, slots: &mut [u16]) {
        let values = &mut self.values[..];
        for (at, &op) in self.formula.ops.iter().enumerate() {
            let get = |value: Value| values[value.0 as usize];
            values[at] = match op {
                Op::Constant(word) => word,
                Op::Load(slot) => slots[usize::from(slot)],
                Op::Not(a) => !get(a),
                Op::And(a, b) => get(a) & get(b),
                Op::AndNot(a, b) => get(a) & !get(b),
                Op::Or(a, b) => get(a) | get(b),
                Op::Xor(a, b) => get(a) ^ get(b),
                Op::Add(a, b) => get(a).wrapping_add(get(b)),
                Op::Shift(a, places @ 0..) => get(a) << places,
                Op::Shift(a, places) => get(a) >> -places,
                Op::Spread(a, bit) => (get(a) >> bit & 1).wrapping_neg(),
                Op::Matches { of, mask, pattern } => {
                    u16::from(get(of) & mask == pattern).wrapping_neg()
                }
            };
        }
        for &(slot, value) in &self.formula.stores {
            slots[usize::from(slot)] = values[value.0 as usize];
        }
    }
}
