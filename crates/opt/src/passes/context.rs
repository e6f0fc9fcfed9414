//! Runs passes over one function, gives them their analyses, and holds them to the table.

use super::Pass;
use crate::analysis::effects::Effects;
use crate::analysis::facts::Facts;
use crate::analysis::summary::Summary;
use crate::ir::Function;
use crate::ir::cfg::Cfg;
use crate::ir::verify::{check, verify, verify_forms};
use crate::plan::Plan;

pub struct Context<'a> {
    pub plan: Plan,
    summary: &'a Summary,
    effects: Option<&'a Effects>,
    /// The ranges, if the pass that ran last has kept them true.
    facts: Option<Facts>,
    /// Those that the pass now running has kept.
    kept: Option<Facts>,
}

impl<'a> Context<'a> {
    /// `effects` may be left out for passes that move no read.
    pub fn new(plan: Plan, summary: &'a Summary, effects: Option<&'a Effects>) -> Self {
        Self { plan, summary, effects, facts: None, kept: None }
    }

    pub fn run(&mut self, function: &mut Function, passes: &[Pass]) {
        for pass in passes {
            check(function, ["before", pass.name], || verify_forms(function, pass.needs));
            (pass.run)(function, self);
            self.facts = self.kept.take();
            check(function, ["after", pass.name], || verify(function, pass.leaves));
        }
    }

    pub(super) fn effects(&self) -> &'a Effects {
        self.effects.expect("the pipeline gives effects to each pass that asks")
    }

    pub(super) fn facts(&mut self, function: &Function) -> Facts {
        self.facts.take().unwrap_or_else(|| Facts::of(function, &Cfg::of(function), self.summary))
    }

    /// For a pass after which each register and block is what it was.
    pub(super) fn keeping_facts(
        &mut self,
        function: &mut Function,
        pass: fn(&mut Function, &Facts),
    ) {
        let facts = self.facts(function);
        pass(function, &facts);
        self.kept = Some(facts);
    }

    /// The ranges that the next pass will go by.
    pub fn next_facts(&mut self, function: &Function) -> &mut Facts {
        let facts = self.facts(function);
        self.facts.insert(facts)
    }
}
