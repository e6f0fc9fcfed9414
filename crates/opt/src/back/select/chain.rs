//! Instructions for a run of sums, or of one bitwise operation, in the best order.

use hack_asm::Dest;

use super::Selector;
use super::expression::{In, combined, is_direct};
use crate::back::instructions::Cell;
use crate::back::trees::{Node, Tree};
use crate::ir::{Binary, SiteId};

const MOST_TERMS: usize = 6;
/// Several orders are tried only for terms up to this height, since each is written anew.
const MOST_TRIED_HEIGHT: u32 = 4;

#[derive(Clone, Copy)]
struct Term<'a> {
    tree: &'a Tree,
    is_subtracted: bool,
    /// Of the operation that takes it in.
    site: SiteId,
}

fn kind(binary: Binary) -> Binary {
    if binary == Binary::Sub { Binary::Add } else { binary }
}

fn terms(tree: &Tree, wanted: Binary) -> Vec<Term<'_>> {
    let mut terms = vec![Term { tree, is_subtracted: false, site: tree.site }];
    let mut at = 0;
    while let Some(&Term { tree, is_subtracted, .. }) =
        terms.get(at).filter(|_| terms.len() < MOST_TERMS)
    {
        match &tree.node {
            Node::Binary(binary, a, b)
                if kind(*binary) == wanted && (at == 0 || !is_direct(tree)) =>
            {
                terms[at] = Term { tree: a, is_subtracted, site: tree.site };
                let is_subtracted = is_subtracted != (*binary == Binary::Sub);
                terms.insert(at + 1, Term { tree: b, is_subtracted, site: tree.site });
            }
            _ => at += 1,
        }
    }
    terms
}

impl Selector<'_> {
    /// `target` is the cell that the result is for.
    pub(super) fn chain(&mut self, tree: &Tree, target: Option<Cell>, dest: Dest) {
        let Node::Binary(binary, ..) = tree.node else { unreachable!("{tree:?} is no chain") };
        let mut terms = terms(tree, kind(binary));
        // Ordered loads keep their order. What needs D comes early, and the target last.
        terms.sort_by_key(|Term { tree, .. }| {
            let is_target = target.is_some() && self.cell_of(&tree.node) == target;
            (
                is_target,
                tree.turn().is_none(),
                tree.turn(),
                is_direct(tree),
                matches!(tree.node, Node::Const(_)),
            )
        });
        let may_lead = |&nth: &usize| nth == 0 || terms[nth].tree.turn().is_none();
        let mut leads: Vec<usize> = (0..terms.len()).filter(may_lead).collect();
        if terms.iter().any(|term| !is_direct(term.tree)) {
            leads.retain(|&nth| nth == 0 || !is_direct(terms[nth].tree));
        }
        if terms.iter().any(|term| term.tree.height() > MOST_TRIED_HEIGHT) {
            leads =
                vec![leads.iter().copied().find(|&nth| !is_direct(terms[nth].tree)).unwrap_or(0)];
        }
        self.cheapest(&leads, |this, lead| {
            let rest = terms.iter().enumerate().filter(|&(nth, _)| nth != lead);
            this.evaluate(terms[lead].tree, Dest::D);
            let mut is_negated = terms[lead].is_subtracted;
            for (done, (_, &term)) in (2..).zip(rest) {
                let dest = if done == terms.len() { dest } else { Dest::D };
                this.within(term.site, |this| this.take_in(term, kind(binary), is_negated, dest));
                is_negated &= term.is_subtracted;
            }
            // One instruction can read the target and write it.
            if target.is_none() || this.state.at == target { 0 } else { 2 }
        });
    }

    /// D has the result so far, or its opposite if `is_negated`.
    fn take_in(&mut self, term: Term<'_>, kind: Binary, is_negated: bool, dest: Dest) {
        let binary = if is_negated == term.is_subtracted { kind } else { Binary::Sub };
        let swapped = is_negated && !term.is_subtracted;
        match term.tree.node {
            Node::Const(value) if kind == Binary::Add && !swapped => {
                self.add_constant(
                    if binary == Binary::Sub { value.wrapping_neg() } else { value },
                    dest,
                );
            }
            _ if self.can_reach(term.tree) => {
                let other = self.reach(term.tree);
                self.read_from(term.tree, dest, combined(binary, other, swapped));
            }
            _ => {
                let held = self.hold_d();
                self.evaluate(term.tree, Dest::D);
                self.on(held, dest, combined(binary, In::M, !swapped));
                self.temporaries -= 1;
            }
        }
    }
}
