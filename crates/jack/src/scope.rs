//! Variables and their places in the VM's segments.

use hack_source::{Diagnostic, Span};
use hack_vm::Segment;
use rustc_hash::FxHashMap;

use crate::ast::Variable;
use crate::classes::Classes;
use crate::report::{Lint, Report};

/// The largest constant, index or count that a VM command holds.
pub const LARGEST: usize = 32767;

#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub segment: Segment,
    pub index: u16,
    pub variable: Variable<'a>,
    is_used: bool,
}

/// The variables of one segment.
#[derive(Default)]
pub struct Table<'a>(FxHashMap<&'a str, Slot<'a>>);

impl<'a> Table<'a> {
    /// Every variable takes a slot, from `first` on; of two with one name, the later is meant.
    pub fn new(
        segment: Segment,
        first: usize,
        variables: &[Variable<'a>],
        classes: &Classes<'_>,
        report: &mut Report,
    ) -> Self {
        if let Some(excess) = variables.get(LARGEST - first) {
            report.error(|| too_many("variables of one kind", excess.name.span));
        }
        let mut table = Self::default();
        for (index, &variable) in (first..).zip(variables) {
            classes.check_type(variable.type_name, report);
            let slot = Slot { segment, index: index as u16, variable, is_used: false };
            if let Some(earlier) = table.0.insert(variable.name.text, slot) {
                warn_redeclared(variable, earlier.variable, report);
            }
        }
        table
    }

    /// Warns of the names in `variables` that this table hides.
    pub fn check_hidden(&self, variables: &[Variable<'a>], hidden: &mut Self, report: &mut Report) {
        for &variable in variables {
            if let Some(winner) = self.0.get(variable.name.text) {
                hidden.find(variable.name.text);
                warn_redeclared(winner.variable, variable, report);
            }
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Looks a variable up, which counts as a use.
    pub fn find(&mut self, name: &str) -> Option<Slot<'a>> {
        let slot = self.0.get_mut(name)?;
        slot.is_used = true;
        Some(*slot)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.0.keys().copied()
    }

    pub fn warn_unused(&self, noun: &str, report: &mut Report) {
        let mut unused: Vec<_> = self.0.values().filter(|slot| !slot.is_used).collect();
        unused.sort_by_key(|slot| slot.index);
        for name in unused.into_iter().map(|slot| slot.variable.name) {
            report.warn(Lint::Unused, || {
                Diagnostic::warning(format!("unused {noun} `{}`", name.text))
                    .at(name.span, "never used")
            });
        }
    }
}

fn warn_redeclared(winner: Variable<'_>, hidden: Variable<'_>, report: &mut Report) {
    report.warn(Lint::Redeclared, || {
        Diagnostic::warning(format!("`{}` is declared twice", winner.name.text))
            .at(winner.name.span, "the name means this one")
            .at(hidden.name.span, "this one is hidden")
    });
}

pub fn too_many(what: &str, span: Span) -> Diagnostic {
    Diagnostic::error(format!("too many {what}")).at(span, format!("the limit is {LARGEST}"))
}
