//! Logic as Ands and inversions, in which no two gates are the same.

use std::ops::{BitXor, Not};

use rustc_hash::FxHashMap;

/// A node of an [`Aig`], or its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Literal(u32);

impl Literal {
    pub const FALSE: Literal = Literal(0);
    pub const TRUE: Literal = Literal(1);
    /// No node has it.
    pub const NONE: Literal = Literal(u32::MAX);

    pub fn of(node: usize) -> Literal {
        Literal((node as u32) << 1)
    }

    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_inverted(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn is_constant(self) -> bool {
        self.node() == 0
    }
}

impl Not for Literal {
    type Output = Literal;

    fn not(self) -> Literal {
        self ^ true
    }
}

impl BitXor<bool> for Literal {
    type Output = Literal;

    fn bitxor(self, inverts: bool) -> Literal {
        Literal(self.0 ^ u32::from(inverts))
    }
}

/// Stands for the operands of a node that is no gate. A gate never has a constant one.
const LEAF: [Literal; 2] = [Literal::FALSE; 2];

/// Each gate comes after its operands. Node 0 is the constant.
#[derive(Clone)]
pub(crate) struct Aig {
    nodes: Vec<[Literal; 2]>,
    known: FxHashMap<[Literal; 2], Literal>,
}

impl Default for Aig {
    fn default() -> Self {
        Self { nodes: vec![LEAF], known: FxHashMap::default() }
    }
}

impl Aig {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// None for a node that is no gate.
    #[inline]
    pub fn operands(&self, node: usize) -> Option<[Literal; 2]> {
        Some(self.nodes[node]).filter(|operands| operands[0] != Literal::FALSE)
    }

    pub fn gates(&self) -> impl Iterator<Item = (usize, [Literal; 2])> + Clone {
        (0..self.len()).filter_map(|node| Some((node, self.operands(node)?)))
    }

    /// A node whose value comes from outside.
    pub fn leaf(&mut self) -> Literal {
        self.nodes.push(LEAF);
        Literal::of(self.len() - 1)
    }

    /// The And of the two, if it needs no new gate.
    pub fn find(&self, a: Literal, b: Literal) -> Option<Literal> {
        match (a.min(b), a.max(b)) {
            (Literal::FALSE, _) => Some(Literal::FALSE),
            (Literal::TRUE, other) => Some(other),
            _ if a == b => Some(a),
            _ if a == !b => Some(Literal::FALSE),
            (low, high) => self.known.get(&[low, high]).copied(),
        }
    }

    pub fn and(&mut self, a: Literal, b: Literal) -> Literal {
        self.find(a, b).unwrap_or_else(|| {
            let (operands, gate) = ([a.min(b), a.max(b)], Literal::of(self.len()));
            self.nodes.push(operands);
            self.known.insert(operands, gate);
            gate
        })
    }

    pub fn or(&mut self, a: Literal, b: Literal) -> Literal {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Literal, b: Literal) -> Literal {
        let (both, either) = (self.and(a, b), self.or(a, b));
        self.and(either, !both)
    }

    /// Frees the table that finds equal gates.
    pub fn finish(&mut self) {
        self.known = FxHashMap::default();
        self.nodes.shrink_to_fit();
    }
}

/// The value of each node in 64 cases, a bit each.
pub(crate) struct Samples(Vec<u64>);

impl Samples {
    pub fn of(aig: &Aig, mut leaf: impl FnMut(Literal) -> u64) -> Self {
        let mut samples = Self(vec![0]);
        for node in 1..aig.len() {
            let of_gate = |[a, b]: [Literal; 2]| samples.at(a) & samples.at(b);
            samples.0.push(aig.operands(node).map_or_else(|| leaf(Literal::of(node)), of_gate));
        }
        samples
    }

    pub fn at(&self, literal: Literal) -> u64 {
        self.0[literal.node()] ^ u64::from(literal.is_inverted()).wrapping_neg()
    }
}
