//! Instructions for expression trees. D accumulates; the other operand comes through A or M.

use hack_asm::{Comp, Dest};

use super::Selector;
use crate::back::instructions::{Action, Cell, Table};
use crate::back::state::Value;
use crate::back::trees::{Node, Tree};
use crate::ir::{Binary, SiteId, Unary};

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
    /// One step toward `by`.
    fn by(by: i16) -> Change {
        [Change::Down, Change::Keep, Change::Up][(by.signum() + 1) as usize]
    }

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
const LONGEST_WALK: u16 = 6;

/// Whether the tree can be brought to A or M without touching D.
pub fn is_direct(tree: &Tree) -> bool {
    match &tree.node {
        Node::Const(_) | Node::Reg(_) | Node::Cell(_) => true,
        Node::Load(base, offset, _) => is_direct_address(base, *offset),
        _ => Change::of(tree).is_some_and(|(_, operand)| is_direct(operand)),
    }
}

pub fn is_direct_address(base: &Tree, offset: i16) -> bool {
    matches!(base.node, Node::Const(_)) || offset.unsigned_abs() <= LONGEST_WALK && is_direct(base)
}

/// Whether the ordered loads allow `first` to be evaluated before `second`.
pub fn may_precede(first: &Tree, second: &Tree) -> bool {
    first.turn().zip(second.turn()).is_none_or(|(first, second)| first < second)
}

/// How to bring an address to A.
#[derive(Clone, Copy)]
enum Road {
    /// From what A or D holds.
    Registers(Value),
    Walk,
    ThroughD,
}

impl Selector<'_> {
    pub(super) fn constant(&mut self, value: i16, dest: Dest) {
        match value {
            _ if self
                .distance(Value::constant(value), dest)
                .is_some_and(|it| it < 2 - u16::from(dest == Dest::A)) =>
            {
                self.by_registers(Value::constant(value), dest);
            }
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
            -1..=1 => self.move_from(In::D, Change::by(value), dest),
            i16::MIN => {
                self.emit(Action::Number(i16::MAX as u16));
                self.compute(Dest::A, Comp::NotA);
                self.compute(dest, Comp::DPlusA);
            }
            _ => {
                self.emit(Action::Number(value.unsigned_abs()));
                self.compute(dest, if value < 0 { Comp::DMinusA } else { Comp::DPlusA });
            }
        }
    }

    /// Runs `work` with the tree's own site.
    pub(super) fn within<T>(&mut self, site: SiteId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.site, site);
        let result = work(self);
        self.site = outer;
        result
    }

    /// The value of a constant, a cell that has been seen, or such a cell plus a constant.
    fn value_of(&self, node: &Node) -> Option<Value> {
        match node {
            &Node::Const(value) => Some(Value::constant(value)),
            Node::Binary(Binary::Add, a, b) if let Node::Const(more) = b.node => {
                Some(self.state.value_in(self.cell_of(&a.node)?)?.add(more))
            }
            _ => self.state.value_in(self.cell_of(node)?),
        }
    }

    pub(super) fn is_in_d(&self, node: &Node) -> bool {
        self.cell_of(node).and_then(|cell| self.state.value_in(cell)) == Some(self.state.d)
    }

    /// The instructions that it takes to make `value` from A, and from D.
    fn distances(&self, value: Value, dest: Dest) -> [Option<u16>; 2] {
        let from_a =
            value.minus(self.state.a).map(i16::unsigned_abs).filter(|_| self.state.at.is_none());
        let from_d = value
            .minus(self.state.d)
            .filter(|&it| it != i16::MIN)
            .map(|it| it.unsigned_abs().min(2));
        let least = |own: Dest| u16::from(dest != own);
        [from_a.map(|it| it.max(least(Dest::A))), from_d.map(|it| it.max(least(Dest::D)))]
    }

    fn distance(&self, value: Value, dest: Dest) -> Option<u16> {
        self.distances(value, dest).into_iter().flatten().min()
    }

    /// For a value that has a [`Selector::distance`].
    fn by_registers(&mut self, value: Value, dest: Dest) {
        let [from_a, from_d] = self.distances(value, dest).map(|it| it.unwrap_or(u16::MAX));
        if from_d < from_a {
            return self.add_constant(value.minus(self.state.d).unwrap_or(0), dest);
        }
        let steps = value.minus(self.state.a).unwrap_or(0);
        (1..steps.unsigned_abs())
            .for_each(|_| self.compute(Dest::A, Change::by(steps).comp(In::A)));
        self.move_from(In::A, Change::by(steps), dest);
    }

    pub(super) fn load(&mut self, cell: Cell, dest: Dest) {
        match self
            .state
            .value_in(cell)
            .filter(|&it| self.distance(it, dest).is_some_and(|it| it <= 1))
        {
            Some(value) => self.by_registers(value, dest),
            None => self.on(cell, dest, Comp::M),
        }
    }

    /// The address, if A or D is near it.
    fn near(&self, base: &Tree, offset: i16) -> Option<Value> {
        let address = self.value_of(&base.node)?.add(offset);
        (self.distance(address, Dest::A)? <= LONGEST_WALK).then_some(address)
    }

    /// Whether [`Selector::walk_to`] can do it now.
    pub(super) fn can_walk_to(&self, base: &Tree, offset: i16) -> bool {
        is_direct_address(base, offset) || self.near(base, offset).is_some()
    }

    pub(super) fn can_reach(&self, tree: &Tree) -> bool {
        is_direct(tree)
            || matches!(&tree.node, Node::Load(base, offset, _) if self.can_walk_to(base, *offset))
    }

    /// Brings a tree to A or M without touching D.
    pub(super) fn reach(&mut self, tree: &Tree) -> In {
        if let Some(cell) = self.cell_of(&tree.node) {
            self.emit(Action::At(cell));
            return In::M;
        }
        self.within(tree.site, |this| match (&tree.node, Change::of(tree)) {
            (&Node::Const(value @ ..=-2), _)
                if this.may_pool
                    && (value as u16).trailing_zeros() + (value as u16).leading_ones() == 16 =>
            {
                this.emit(Action::At(Cell::Constant(value)));
                In::M
            }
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

    /// Brings an address to A without touching D.
    pub(super) fn walk_to(&mut self, base: &Tree, offset: i16) {
        self.go_to(base, offset, false);
    }

    /// Brings any address to A, by way of D if that is shorter.
    pub(super) fn address(&mut self, base: &Tree, offset: i16) {
        self.go_to(base, offset, true);
    }

    fn go_to(&mut self, base: &Tree, offset: i16, may_use_d: bool) {
        if let Node::Const(base) = base.node {
            return self.constant(base.wrapping_add(offset), Dest::A);
        }
        let walks = is_direct_address(base, offset);
        let roads = [
            self.near(base, offset).map(Road::Registers),
            walks.then_some(Road::Walk),
            (may_use_d && !(walks && offset.unsigned_abs() <= 2 && base.height() == 1))
                .then_some(Road::ThroughD),
        ];
        let roads: Vec<Road> = roads.into_iter().flatten().collect();
        // A tall direct tree has nothing to gain from D, and trying would take exponential time.
        let count = if walks && base.height() > 3 { 1 } else { roads.len() };
        self.cheapest(&roads[..count], |this, road| {
            match road {
                Road::Registers(address) => this.by_registers(address, Dest::A),
                Road::Walk => {
                    let (place, step) = (this.reach(base), Change::by(offset));
                    if place == In::M || offset != 0 {
                        this.read_from(base, Dest::A, step.comp(place));
                    }
                    (1..offset.unsigned_abs())
                        .for_each(|_| this.compute(Dest::A, step.comp(In::A)));
                }
                Road::ThroughD if offset == 0 => this.evaluate(base, Dest::A),
                Road::ThroughD => this.evaluate_plus(base, offset, Dest::A),
            }
            0
        });
    }

    /// Computes the tree plus a constant.
    pub(super) fn evaluate_plus(&mut self, tree: &Tree, more: i16, dest: Dest) {
        let value = self.value_of(&tree.node).map(|value| value.add(more));
        match (value.filter(|&it| self.distance(it, dest).is_some_and(|it| it <= 2)), &tree.node) {
            (_, Node::Const(value)) => self.constant(value.wrapping_add(more), dest),
            (Some(value), _) => self.by_registers(value, dest),
            _ if more == 0 => self.evaluate(tree, dest),
            _ if more.unsigned_abs() == 1 => self.change(Change::by(more), tree, dest),
            _ => {
                self.evaluate(tree, Dest::D);
                self.add_constant(more, dest);
            }
        }
    }

    fn change(&mut self, change: Change, operand: &Tree, dest: Dest) {
        let place = match &operand.node {
            Node::Load(base, offset, _) => {
                self.within(operand.site, |this| this.address(base, *offset));
                In::M
            }
            node if is_direct(operand) && !self.is_in_d(node) => self.reach(operand),
            _ => {
                self.evaluate(operand, Dest::D);
                In::D
            }
        };
        self.read_from(operand, dest, change.comp(place));
    }

    /// Computes the tree into D or A.
    pub(super) fn evaluate(&mut self, tree: &Tree, dest: Dest) {
        let target = self.target.take();
        if let Some(cell) = self.cell_of(&tree.node) {
            return self.load(cell, dest);
        }
        self.within(tree.site, |this| match (&tree.node, Change::of(tree)) {
            (Node::Binary(Binary::Add, a, b), _)
                if let Node::Const(more) = b.node
                    && target.is_none_or(|cell| !this.reads(a, cell)) =>
            {
                this.evaluate_plus(a, more, dest);
            }
            (Node::Binary(..), _) => this.chain(tree, target, dest),
            (_, Some((change, operand))) => this.change(change, operand, dest),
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
            (&Node::Lookup { table, mask, ref of }, _) => this.look_up(of, table, mask, dest),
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

    /// The operand is masked even if its range is known: it may have moved out of a loop, and past
    /// the test that showed the range.
    fn look_up(&mut self, operand: &Tree, table: Table, mask: u16, dest: Dest) {
        self.evaluate(operand, Dest::D);
        let is_within =
            |tree: &Tree| matches!(tree.node, Node::Const(own) if own as u16 & !table.mask() == 0);
        if !matches!(&operand.node, Node::Binary(Binary::And, _, own) if is_within(own)) {
            self.emit(Action::Number(mask));
            self.compute(Dest::D, Comp::DAndA);
        }
        self.on(Cell::Table(table, mask), Dest::A, Comp::DPlusA);
        self.compute(dest, Comp::M);
    }

    /// A wild load must be blamed on the load's line, though the instruction also does arithmetic.
    pub(super) fn read_from(&mut self, operand: &Tree, dest: Dest, comp: Comp) {
        match operand.node {
            Node::Load(..) => self.within(operand.site, |this| this.compute(dest, comp)),
            _ => self.compute(dest, comp),
        }
    }
}
