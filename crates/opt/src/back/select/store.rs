//! Instructions for stores through pointers, where the address and the value compete for D.

use hack_asm::{Comp, Dest};

use super::Selector;
use super::expression::{Change, In, LONGEST_WALK, combined, is_direct_address, may_precede};
use crate::back::machine::Action;
use crate::back::trees::{Node, Tree};

impl Selector<'_> {
    pub(super) fn store(&mut self, base: &Tree, offset: i16, value: &Tree) {
        // A word that is read and then written is not the keyboard to any purpose, so the read may
        // come late.
        let is_target = |tree: &Tree| {
            matches!(&tree.node, Node::Load(from, at, _) if *at == offset && from.node == base.node)
                && base.turn().is_none()
        };
        match (&value.node, Change::of(value)) {
            (&Node::Const(small @ -1..=1), _) => {
                self.address(base, offset);
                self.write_small(small);
            }
            (_, Some((change, operand))) if is_target(operand) => {
                self.address(base, offset);
                self.compute(Dest::M, change.comp(In::M));
            }
            (Node::Binary(binary, a, b), _) if is_target(a) || is_target(b) => {
                let swapped = is_target(a);
                self.store_with(
                    base,
                    offset,
                    if swapped { b } else { a },
                    combined(*binary, In::M, swapped),
                );
            }
            _ if is_direct_address(base, offset, 4) => {
                self.store_with(base, offset, value, Comp::D)
            }
            (&Node::Const(value @ -32767..), _) => self.store_constant(base, offset, value),
            _ => match self.cell_of(&value.node) {
                Some(cell) => self.store_cell(base, offset, cell),
                None => self.store_with(base, offset, value, Comp::D),
            },
        }
    }

    /// Writes `comp` to the address, with `value` in D.
    fn store_with(&mut self, base: &Tree, offset: i16, value: &Tree, comp: Comp) {
        if is_direct_address(base, offset, LONGEST_WALK) && may_precede(value, base) {
            self.evaluate(value, Dest::D);
            self.walk_to(base, offset);
        } else if may_precede(base, value) {
            self.evaluate(base, Dest::D);
            self.add_constant(offset, Dest::D);
            let address = self.hold_d();
            self.evaluate(value, Dest::D);
            self.on(address, Dest::A, Comp::M);
        } else {
            debug_assert_eq!(comp, Comp::D);
            self.evaluate(value, Dest::D);
            let held = self.hold_d();
            return self.store_cell(base, offset, held);
        }
        self.compute(Dest::M, comp);
    }

    /// D carries the sum of the address and the value, and each is then taken out of it.
    fn store_cell(&mut self, base: &Tree, offset: i16, cell: crate::back::machine::Cell) {
        self.evaluate(base, Dest::D);
        self.add_constant(offset, Dest::D);
        self.on(cell, Dest::D, Comp::DPlusM);
        self.compute(Dest::A, Comp::DMinusM);
        self.compute(Dest::M, Comp::DMinusA);
    }

    /// As `store_cell`.
    fn store_constant(&mut self, base: &Tree, offset: i16, value: i16) {
        self.evaluate(base, Dest::D);
        self.add_constant(offset.wrapping_add(value), Dest::D);
        self.emit(Action::Number(value.unsigned_abs()));
        self.compute(Dest::A, if value < 0 { Comp::DPlusA } else { Comp::DMinusA });
        self.compute(Dest::M, Comp::DMinusA);
    }
}
