//! Instructions for stores through pointers, where the address and the value compete for D.

use hack_asm::{Comp, Dest};

use super::Selector;
use super::expression::{Change, In, combined, is_direct, may_precede};
use crate::back::instructions::Action;
use crate::back::trees::{Node, Tree};

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub base: &'a Tree,
    pub offset: i16,
    /// M, or D too.
    pub dest: Dest,
}

#[derive(Clone, Copy)]
enum Way {
    /// The value waits in D while A finds the address, or else in a cell.
    ValueFirst,
    /// D takes the sum of the address and a value that can be read twice.
    Sum,
    /// The address waits in a cell.
    AddressFirst,
}

impl Selector<'_> {
    pub(super) fn store(&mut self, place: Place<'_>, value: &Tree, is_repeat: bool) {
        let Place { base, offset, dest } = place;
        let is_target = |tree: &Tree| {
            matches!(&tree.node, Node::Load(from, at, _) if *at == offset && from.node == base.node)
                && base.turn().is_none()
        };
        // One instruction reads the target and writes it, so that read comes last. A target that
        // was just written cannot fault. If it is the keyboard, the order shows only in a result
        // that is kept, or in an address that is made from a key.
        let has_ordered_address = |tree: &Tree| {
            tree.any(&mut |node| matches!(node, Node::Load(base, ..) if base.turn().is_some()))
        };
        let is_late = |target: &Tree, other: &Tree| {
            let is_unseen = is_repeat && dest == Dest::M && !has_ordered_address(other);
            is_target(target) && (is_unseen || may_precede(other, target))
        };
        match (&value.node, Change::of(value)) {
            (&Node::Const(small @ -1..=1), _) => {
                self.address(base, offset);
                self.compute(dest, [Comp::MinusOne, Comp::Zero, Comp::One][(small + 1) as usize]);
            }
            (_, Some((change, operand))) if is_target(operand) => {
                self.site = operand.site;
                self.address(base, offset);
                self.compute(dest, change.comp(In::M));
            }
            (Node::Binary(binary, a, b), _) if is_late(a, b) || is_late(b, a) => {
                let swapped = is_late(a, b);
                let (target, other) = if swapped { (a, b) } else { (b, a) };
                self.site = target.site;
                self.store_with(place, other, combined(*binary, In::M, swapped));
            }
            _ => self.store_with(place, value, Comp::D),
        }
    }

    /// Writes `comp` to the address, with `value` in D.
    fn store_with(&mut self, place: Place<'_>, value: &Tree, comp: Comp) {
        let Place { base, offset, dest } = place;
        let is_twice_readable =
            is_direct(value) && value.turn().is_none() && Change::of(value).is_none();
        let ways = [
            may_precede(value, base).then_some(Way::ValueFirst),
            (is_twice_readable && value.node != Node::Const(i16::MIN)).then_some(Way::Sum),
            may_precede(base, value).then_some(Way::AddressFirst),
        ];
        let ways: Vec<Way> = ways.into_iter().flatten().collect();
        self.cheapest(&ways, |this, way| {
            match (way, &value.node) {
                (Way::Sum, &Node::Const(value)) => {
                    this.evaluate_plus(base, offset.wrapping_add(value), Dest::D);
                    this.emit(Action::Number(value.unsigned_abs()));
                    this.separate(if value < 0 { Comp::DPlusA } else { Comp::DMinusA }, dest, comp);
                }
                (Way::Sum, _) => {
                    this.evaluate_plus(base, offset, Dest::D);
                    this.reach(value);
                    this.compute(Dest::D, Comp::DPlusM);
                    this.separate(Comp::DMinusM, dest, comp);
                }
                (Way::AddressFirst, _) => {
                    this.evaluate_plus(base, offset, Dest::D);
                    let address = this.hold_d();
                    this.evaluate(value, Dest::D);
                    this.on(address, Dest::A, Comp::M);
                    this.compute(dest, comp);
                }
                (Way::ValueFirst, _) => this.store_value_first(place, value, comp),
            }
            0
        });
    }

    fn store_value_first(
        &mut self,
        Place { base, offset, dest }: Place<'_>,
        value: &Tree,
        comp: Comp,
    ) {
        self.evaluate(value, Dest::D);
        if self.can_walk_to(base, offset) {
            self.walk_to(base, offset);
            return self.compute(dest, comp);
        }
        let held = self.hold_d();
        self.evaluate_plus(base, offset, Dest::D);
        self.on(held, Dest::D, Comp::DPlusM);
        self.separate(Comp::DMinusM, dest, comp);
    }

    /// D has the sum of the address and the value, and `address` takes the value out of it.
    fn separate(&mut self, address: Comp, dest: Dest, comp: Comp) {
        self.compute(Dest::A, address);
        if comp == Comp::D {
            self.compute(dest, Comp::DMinusA);
        } else {
            self.compute(Dest::D, Comp::DMinusA);
            self.compute(dest, comp);
        }
    }
}
