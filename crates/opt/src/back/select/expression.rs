//! Instructions for expression trees. D accumulates; the other operand comes through A or M.

use hack_asm::{Comp, Dest};

use super::Selector;
use crate::back::instructions::Action;
use crate::back::trees::{Node, Tree};
use crate::ir::{Binary, Unary};

/// Where an operand is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum In {
    D,
    A,
    M,
}

/// What one instruction can do to one operand.
#[derive(Clone, Copy)]
pub enum Change {
    Keep,
    Neg,
    Not,
    Up,
    Down,
}

impl Change {
    pub fn of(tree: &Tree) -> Option<(Change, &Tree)> {
        match &tree.node {
            Node::Unary(Unary::Neg, a) => Some((Change::Neg, a)),
            Node::Unary(Unary::Not, a) => Some((Change::Not, a)),
            Node::Binary(Binary::Add, a, b) if b.node == Node::Const(1) => Some((Change::Up, a)),
            Node::Binary(Binary::Add, a, b) if b.node == Node::Const(-1) => Some((Change::Down, a)),
            _ => None,
        }
    }

    pub fn comp(self, operand: In) -> Comp {
        use Comp::*;
        let forms = match self {
            Change::Keep => [D, A, M],
            Change::Neg => [NegD, NegA, NegM],
            Change::Not => [NotD, NotA, NotM],
            Change::Up => [DPlusOne, APlusOne, MPlusOne],
            Change::Down => [DMinusOne, AMinusOne, MMinusOne],
        };
        forms[operand as usize]
    }
}

/// `D op other`, or `other op D` if `swapped`. Only sums and bitwise operations reach a tree.
pub fn combined(binary: Binary, other: In, swapped: bool) -> Comp {
    use Comp::*;
    let [with_a, with_m] = match binary {
        Binary::Sub if swapped => [AMinusD, MMinusD],
        Binary::Sub => [DMinusA, DMinusM],
        Binary::And => [DAndA, DAndM],
        Binary::Or => [DOrA, DOrM],
        Binary::Add => [DPlusA, DPlusM],
        _ => unreachable!("{binary:?} is lowered to a branch or a routine"),
    };
    if other == In::M { with_m } else { with_a }
}

/// An offset up to this is reached by counting in A when that spares a temporary.
pub const LONGEST_WALK: u16 = 6;

/// Whether the tree can be brought to A or M without touching D.
pub fn is_direct(tree: &Tree) -> bool {
    match &tree.node {
        Node::Const(_) | Node::Reg(_) | Node::Static(_) => true,
        Node::Load(base, offset, _) => is_direct_address(base, *offset, LONGEST_WALK),
        _ => Change::of(tree).is_some_and(|(_, operand)| is_direct(operand)),
    }
}

pub fn is_direct_address(base: &Tree, offset: i16, longest_walk: u16) -> bool {
    matches!(base.node, Node::Const(_)) || offset.unsigned_abs() <= longest_walk && is_direct(base)
}

/// Whether the ordered loads allow `first` to be evaluated before `second`.
pub fn may_precede(first: &Tree, second: &Tree) -> bool {
    first.turn().zip(second.turn()).is_none_or(|(first, second)| first < second)
}

impl Selector<'_> {
    pub(super) fn constant(&mut self, value: i16, dest: Dest) {
        match value {
            -1 => self.compute(dest, Comp::MinusOne),
            0 => self.compute(dest, Comp::Zero),
            1 => self.compute(dest, Comp::One),
            2.. => {
                self.emit(Action::Number(value as u16));
                self.move_from(In::A, Change::Keep, dest);
            }
            _ => {
                self.emit(Action::Number(!value as u16));
                self.compute(dest, Comp::NotA);
            }
        }
    }

    fn move_from(&mut self, operand: In, change: Change, dest: Dest) {
        if !matches!(
            (operand, change, dest),
            (In::A, Change::Keep, Dest::A) | (In::D, Change::Keep, Dest::D)
        ) {
            self.compute(dest, change.comp(operand));
        }
    }

    /// `dest = D + value`
    pub(super) fn add_constant(&mut self, value: i16, dest: Dest) {
        match value {
            0 => self.move_from(In::D, Change::Keep, dest),
            1 => self.compute(dest, Comp::DPlusOne),
            -1 => self.compute(dest, Comp::DMinusOne),
            -32767..0 => {
                self.emit(Action::Number(-value as u16));
                self.compute(dest, Comp::DMinusA);
            }
            _ => {
                self.constant(value, Dest::A);
                self.compute(dest, Comp::DPlusA);
            }
        }
    }

    /// Runs `work` with the tree's own site.
    fn within<T>(&mut self, tree: &Tree, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.site, tree.site);
        let result = work(self);
        self.site = outer;
        result
    }

    /// Brings a direct tree to A or M.
    pub(super) fn reach(&mut self, tree: &Tree) -> In {
        if let Some(cell) = self.cell_of(&tree.node) {
            self.emit(Action::At(cell));
            return In::M;
        }
        self.within(tree, |this| match (&tree.node, Change::of(tree)) {
            (Node::Load(base, offset, _), _) => {
                this.walk_to(base, *offset);
                In::M
            }
            (_, Some((change, operand))) => {
                let place = this.reach(operand);
                this.read_from(operand, Dest::A, change.comp(place));
                In::A
            }
            _ => {
                this.evaluate(tree, Dest::A);
                In::A
            }
        })
    }

    /// Brings a direct address to A.
    pub(super) fn walk_to(&mut self, base: &Tree, offset: i16) {
        if let Node::Const(base) = base.node {
            return self.constant(base.wrapping_add(offset), Dest::A);
        }
        let place = self.reach(base);
        let step = match offset {
            0 => Change::Keep,
            1.. => Change::Up,
            _ => Change::Down,
        };
        if place == In::M || offset != 0 {
            self.read_from(base, Dest::A, step.comp(place));
        }
        (1..offset.unsigned_abs()).for_each(|_| self.compute(Dest::A, step.comp(In::A)));
    }

    /// Brings any address to A, by way of D if that is shorter.
    pub(super) fn address(&mut self, base: &Tree, offset: i16) {
        let longest_walk = if self.is_in_d(base) { 2 } else { 3 };
        if is_direct_address(base, offset, longest_walk) {
            self.walk_to(base, offset);
        } else if offset == 0 {
            self.evaluate(base, Dest::A);
        } else {
            self.evaluate(base, Dest::D);
            self.add_constant(offset, Dest::A);
        }
    }

    pub(super) fn is_in_d(&self, tree: &Tree) -> bool {
        self.in_d.is_some() && self.cell_of(&tree.node) == self.in_d
    }

    /// Computes the tree into D, A or both.
    pub(super) fn evaluate(&mut self, tree: &Tree, dest: Dest) {
        if let Some(cell) = self.cell_of(&tree.node) {
            self.on(cell, dest, Comp::M);
            self.in_d = if dest.writes(Dest::D) { Some(cell) } else { self.in_d };
            return;
        }
        self.within(tree, |this| match (&tree.node, Change::of(tree)) {
            (_, Some((change, operand))) => {
                let place = match &operand.node {
                    Node::Load(base, offset, _) => {
                        this.within(operand, |this| this.address(base, *offset));
                        In::M
                    }
                    _ if is_direct(operand) => this.reach(operand),
                    _ => {
                        this.evaluate(operand, Dest::D);
                        In::D
                    }
                };
                this.read_from(operand, dest, change.comp(place));
            }
            (Node::Const(value), _) => this.constant(*value, dest),
            (Node::Load(base, offset, _), _) => {
                this.address(base, *offset);
                this.compute(dest, Comp::M);
            }
            (Node::Unary(Unary::ShiftLeft(by), a), _) => {
                this.evaluate(a, Dest::D);
                this.shift_left(*by, dest);
            }
            (&Node::Unary(Unary::ShiftRight { by, ones }, ref a), _) => {
                this.shift_right(a, by, ones, dest)
            }
            (Node::Binary(binary, a, b), _) => this.binary(*binary, a, b, dest),
            _ => unreachable!("{tree:?} is a cell or a change"),
        });
    }

    fn shift_left(&mut self, by: u8, dest: Dest) {
        self.compute(Dest::A, Comp::D);
        (1..by).for_each(|_| self.compute(Dest::AD, Comp::DPlusA));
        self.compute(dest, Comp::DPlusA);
    }

    fn shift_right(&mut self, operand: &Tree, by: u8, ones: u16, dest: Dest) {
        let bits = (u16::BITS - (ones >> by).leading_zeros()) as u8;
        self.evaluate(operand, Dest::D);
        if ones.trailing_zeros() < by.into() {
            self.emit(Action::Number(ones >> by << by));
            self.compute(Dest::D, Comp::DAndA);
        }
        if bits > 0 {
            self.shift_left(16 - by - bits, Dest::D);
            self.emit(Action::Rotate(bits));
        }
        self.move_from(In::D, Change::Keep, dest);
    }

    /// How much is gained by making this the operand that goes into D first.
    fn wish_to_lead(&self, tree: &Tree) -> i32 {
        match &tree.node {
            _ if !is_direct(tree) => 100,
            _ if self.target.is_some() && self.cell_of(&tree.node) == self.target => {
                if self.is_in_d(tree) { 2 } else { -2 }
            }
            _ if self.is_in_d(tree) => 3,
            Node::Const(..=-2) => 1,
            Node::Const(_) => -1,
            Node::Load(base, offset, _) => {
                i32::from(offset.unsigned_abs() > 3 || self.is_in_d(base))
                    + i32::from(offset.unsigned_abs() > 4)
            }
            _ => i32::from(Change::of(tree).is_some()),
        }
    }

    fn binary(&mut self, binary: Binary, a: &Tree, b: &Tree, dest: Dest) {
        let updates_in_place =
            self.cell_of(&a.node).is_some_and(|cell| Some(cell) == self.target) && !self.is_in_d(a);
        if let (Binary::Add, &Node::Const(value)) = (binary, &b.node) {
            if !updates_in_place {
                self.evaluate(a, Dest::D);
                return self.add_constant(value, dest);
            }
            self.constant(value, Dest::D);
            let other = self.reach(a);
            return self.compute(dest, combined(binary, other, true));
        }
        let wishes = self.wish_to_lead(b) > self.wish_to_lead(a);
        let swapped = !may_precede(a, b) || wishes && may_precede(b, a);
        let (first, second) = if swapped { (b, a) } else { (a, b) };
        self.evaluate(first, Dest::D);
        if is_direct(second) {
            let other = self.reach(second);
            self.read_from(second, dest, combined(binary, other, swapped));
        } else {
            let held = self.hold_d();
            self.evaluate(second, Dest::D);
            self.on(held, dest, combined(binary, In::M, !swapped));
            self.temporaries -= 1;
        }
    }

    /// A wild load must be blamed on the load's line, though the instruction also does arithmetic.
    fn read_from(&mut self, operand: &Tree, dest: Dest, comp: Comp) {
        match operand.node {
            Node::Load(..) => self.within(operand, |this| this.compute(dest, comp)),
            _ => self.compute(dest, comp),
        }
    }
}
