//! Sixteen-bit values as expressions, simplified as they are made.

use rustc_hash::FxHashMap;

use crate::cpu::word::{condition, holds};

/// An index into [`Values`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Node(pub u32);

/// `scale * node + offset`, wrapping. This one form folds constants, negation, complement, chains
/// of doublings, and steps of a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Value {
    pub node: Node,
    pub scale: u16,
    pub offset: u16,
}

impl Value {
    pub fn constant(offset: u16) -> Value {
        Value { node: Node::default(), scale: 0, offset }
    }

    pub fn of(node: Node) -> Value {
        Value { node, scale: 1, offset: 0 }
    }

    pub fn as_constant(self) -> Option<u16> {
        (self.scale == 0).then_some(self.offset)
    }

    /// Without its offset.
    pub fn base(self) -> Value {
        Value { offset: 0, ..self }
    }

    pub fn plus(self, amount: u16) -> Value {
        Value { offset: self.offset.wrapping_add(amount), ..self }
    }

    pub fn negated(self) -> Value {
        Value { scale: self.scale.wrapping_neg(), offset: self.offset.wrapping_neg(), ..self }
    }

    pub fn complement(self) -> Value {
        self.negated().plus(u16::MAX)
    }
}

/// Whether `value` meets a jump's condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Test {
    pub value: Value,
    pub condition: u8,
}

impl Test {
    pub fn equal(value: Value, constant: u16) -> Test {
        Test { value: value.plus(constant.wrapping_neg()), condition: condition::EQUAL }
    }

    pub fn opposite(self) -> Test {
        Test { condition: self.condition ^ condition::ALWAYS, ..self }
    }

    pub fn outcome(self) -> Option<bool> {
        match self.condition {
            condition::NEVER => Some(false),
            condition::ALWAYS => Some(true),
            _ => self.value.as_constant().map(|value| holds(self.condition, value)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Expr {
    /// A register at the head, or the result of a load.
    Input,
    Add(Value, Value),
    And(Value, Value),
    Or(Value, Value),
    Select(Test, Value, Value),
}

/// The expressions of one tree, each held once.
#[derive(Default)]
pub(super) struct Values {
    exprs: Vec<Expr>,
    known: FxHashMap<Expr, Node>,
}

impl Values {
    pub fn expr(&self, node: Node) -> Expr {
        self.exprs[node.0 as usize]
    }

    pub fn input(&mut self) -> Node {
        self.exprs.push(Expr::Input);
        Node(self.exprs.len() as u32 - 1)
    }

    /// For each node, whether it is `root` or is computed from it.
    pub fn dependents(&self, root: Node) -> Vec<bool> {
        let mut depends: Vec<bool> = Vec::with_capacity(self.exprs.len());
        for expr in &self.exprs {
            let on = |value: Value| value.scale != 0 && depends[value.node.0 as usize];
            depends.push(match *expr {
                Expr::Input => depends.len() == root.0 as usize,
                Expr::Add(x, y) | Expr::And(x, y) | Expr::Or(x, y) => on(x) || on(y),
                Expr::Select(test, yes, no) => on(test.value) || on(yes) || on(no),
            });
        }
        depends
    }

    fn make(&mut self, expr: Expr) -> Value {
        Value::of(*self.known.entry(expr).or_insert_with(|| {
            self.exprs.push(expr);
            Node(self.exprs.len() as u32 - 1)
        }))
    }

    /// The ALU on expressions.
    pub fn alu(&mut self, control: u8, x: Value, y: Value) -> Value {
        let input = |value: Value, bits: u8| {
            let value = if bits & 2 != 0 { Value::constant(0) } else { value };
            if bits & 1 != 0 { value.complement() } else { value }
        };
        let (x, y) = (input(x, control >> 4), input(y, control >> 2));
        let (adds, inverts) = (control & 2 != 0, control & 1 != 0);
        match (adds, inverts) {
            (true, false) => self.add(x, y),
            (true, true) => self.add(x.complement(), y.negated()),
            (false, false) => self.and(x, y),
            (false, true) => self.or(x.complement(), y.complement()),
        }
    }

    pub fn add(&mut self, x: Value, y: Value) -> Value {
        let offset = x.offset.wrapping_add(y.offset);
        let scale = x.scale.wrapping_add(y.scale);
        match (x.scale, y.scale) {
            (0, _) => Value { offset, ..y },
            (_, 0) => Value { offset, ..x },
            _ if x.node == y.node && scale == 0 => Value::constant(offset),
            _ if x.node == y.node => Value { node: x.node, scale, offset },
            _ => self.make(Expr::Add(x.min(y).base(), x.max(y).base())).plus(offset),
        }
    }

    pub fn and(&mut self, x: Value, y: Value) -> Value {
        match (x.as_constant(), y.as_constant()) {
            (Some(x), Some(y)) => Value::constant(x & y),
            (Some(0), _) | (_, Some(u16::MAX)) => x,
            (_, Some(0)) | (Some(u16::MAX), _) => y,
            _ if x == y => x,
            _ => self.make(Expr::And(x.max(y), x.min(y))),
        }
    }

    fn or(&mut self, x: Value, y: Value) -> Value {
        match (x.as_constant(), y.as_constant()) {
            (Some(x), Some(y)) => Value::constant(x | y),
            (Some(u16::MAX), _) | (_, Some(0)) => x,
            (_, Some(u16::MAX)) | (Some(0), _) => y,
            _ if x == y => x,
            _ => self.make(Expr::Or(x.max(y), x.min(y))),
        }
    }

    pub fn select(&mut self, test: Test, yes: Value, no: Value) -> Value {
        if yes == no { yes } else { self.make(Expr::Select(test, yes, no)) }
    }

    /// A test of a choice between two constants is the test that chose.
    pub fn test(&self, value: Value, condition: u8) -> Test {
        if value.scale != 0
            && let Expr::Select(chooser, yes, no) = self.expr(value.node)
            && let (Some(yes), Some(no)) = (yes.as_constant(), no.as_constant())
        {
            let meets = |choice: u16| {
                holds(condition, choice.wrapping_mul(value.scale).wrapping_add(value.offset))
            };
            return match (meets(yes), meets(no)) {
                (true, false) => chooser,
                (false, true) => chooser.opposite(),
                (true, true) => Test { value, condition: condition::ALWAYS },
                (false, false) => Test { value, condition: condition::NEVER },
            };
        }
        Test { value, condition }
    }
}
