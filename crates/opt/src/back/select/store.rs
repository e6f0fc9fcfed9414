//! Instructions for stores through pointers, where the address and the value compete for D.

use hack_asm::{Comp, Dest};

use super::Selector;
use super::expression::{Change, In, LONGEST_WALK, combined, is_direct_address, may_precede};
use crate::back::instructions::{Action, Cell};
use crate::back::trees::{Node, Tree};

impl Selector<'_> {
    pub(super) fn store(&mut self, base: &Tree, offset: i16, value: &Tree, is_repeat: bool) {
        let is_target = |tree: &Tree| {
            matches!(&tree.node, Node::Load(from, at, _) if *at == offset && from.node == base.node)
                && base.turn().is_none()
        };
        // One instruction reads the target and writes it, so that read comes last. Only a fault
        // could show a change of order: what is written to the keyboard is lost.
        let is_late = |target: &Tree, other: &Tree| {
            is_target(target) && (is_repeat || may_precede(other, target))
        };
        match (&value.node, Change::of(value)) {
            (&Node::Const(small @ -1..=1), _) => {
                self.address(base, offset);
                self.write_small(small);
            }
            (_, Some((change, operand))) if is_target(operand) => {
                self.site = operand.site;
                self.address(base, offset);
                self.compute(Dest::M, change.comp(In::M));
            }
            (Node::Binary(binary, a, b), _) if is_late(a, b) || is_late(b, a) => {
                let swapped = is_late(a, b);
                let (target, other) = if swapped { (a, b) } else { (b, a) };
                self.site = target.site;
                self.store_with(base, offset, other, combined(*binary, In::M, swapped));
            }
            _ => self.store_with(base, offset, value, Comp::D),
        }
    }

    /// Writes `comp` to the address, with `value` in D.
    fn store_with(&mut self, base: &Tree, offset: i16, value: &Tree, comp: Comp) {
        let is_near = is_direct_address(base, offset, 4) && !(offset == 0 && self.is_in_d(base));
        if let (Node::Const(value @ -32767..), false) = (&value.node, is_near) {
            self.evaluate(base, Dest::D);
            self.add_constant(offset.wrapping_add(*value), Dest::D);
            self.emit(Action::Number(value.unsigned_abs()));
            self.separate(if *value < 0 { Comp::DPlusA } else { Comp::DMinusA }, comp);
        } else if let (Some(cell), false) = (self.cell_of(&value.node), is_near) {
            self.store_cell(base, offset, cell, comp);
        } else if is_direct_address(base, offset, LONGEST_WALK) && may_precede(value, base) {
            self.evaluate(value, Dest::D);
            self.walk_to(base, offset);
            self.compute(Dest::M, comp);
        } else if may_precede(base, value) {
            self.evaluate(base, Dest::D);
            self.add_constant(offset, Dest::D);
            let address = self.hold_d();
            self.evaluate(value, Dest::D);
            self.on(address, Dest::A, Comp::M);
            self.compute(Dest::M, comp);
        } else {
            self.evaluate(value, Dest::D);
            let held = self.hold_d();
            self.store_cell(base, offset, held, comp);
        }
    }

    fn store_cell(&mut self, base: &Tree, offset: i16, cell: Cell, comp: Comp) {
        self.evaluate(base, Dest::D);
        self.add_constant(offset, Dest::D);
        self.on(cell, Dest::D, Comp::DPlusM);
        self.separate(Comp::DMinusM, comp);
    }

    /// D has the sum of the address and the value, and `address` takes the value out of it.
    fn separate(&mut self, address: Comp, comp: Comp) {
        self.compute(Dest::A, address);
        if comp == Comp::D {
            self.compute(Dest::M, Comp::DMinusA);
        } else {
            self.compute(Dest::D, Comp::DMinusA);
            self.compute(Dest::M, comp);
        }
    }
}
