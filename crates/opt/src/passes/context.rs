//! Runs passes over one function, gives them their analyses, and holds them to the table.

use super::{DEAD, FOLD, Pass, TIDY};
use crate::analysis::effects::Effects;
use crate::analysis::facts::Facts;
use crate::analysis::summary::Summary;
use crate::ir::Function;
use crate::ir::cfg::Cfg;
use crate::ir::verify::{check, verify, verify_forms};
use crate::plan::Plan;

pub struct Context<'a> {
    pub plan: &'a Plan,
    /// By function, the likely address of its class's objects.
    pub objects: &'a [Option<i16>],
    summary: &'a Summary,
    effects: Option<&'a Effects>,
    /// The ranges, if the pass that ran last has kept them true.
    facts: Option<Facts>,
    /// Those that the pass now running has kept.
    kept: Option<Facts>,
}

impl<'a> Context<'a> {
    /// `effects` may be left out for passes that move no read.
    pub fn new(plan: &'a Plan, summary: &'a Summary, effects: Option<&'a Effects>) -> Self {
        Self { plan, objects: &[], summary, effects, facts: None, kept: None }
    }

    pub fn run(&mut self, function: &mut Function, passes: &[Pass]) {
        for pass in passes {
            check(function, ["before", pass.name], || verify_forms(function, pass.needs));
            (pass.run)(function, self);
            self.facts = self.kept.take();
            check(function, ["after", pass.name], || verify(function, pass.leaves));
        }
    }

    pub fn simplify(&mut self, function: &mut Function) {
        self.run(function, &[TIDY, FOLD]);
        self.clean(function);
    }

    /// Runs the clean-up passes until they remove nothing, since each makes work for the other.
    pub fn clean(&mut self, function: &mut Function) {
        /// Real programs take up to three. The limit keeps the time linear for any input.
        const MOST_ROUNDS: usize = 4;
        let size = |function: &Function| -> usize {
            function.blocks.iter().map(|block| 1 + block.params.len() + block.insts.len()).sum()
        };
        for _ in 0..MOST_ROUNDS {
            let before = size(function);
            self.run(function, &[DEAD, TIDY]);
            if size(function) == before {
                break;
            }
        }
    }

    /// Runs a pass that adds blocks where it finds work, and simplifies those. Returns whether it did.
    pub fn tries(&mut self, function: &mut Function, pass: Pass) -> bool {
        let before = function.blocks.len();
        self.run(function, &[pass]);
        let changed = function.blocks.len() != before;
        if changed {
            self.simplify(function);
        }
        changed
    }

    /// For a pass that adds a block if it changes anything.
    pub(super) fn lending_facts(
        &mut self,
        function: &mut Function,
        pass: impl FnOnce(&mut Function, &Facts, &Self),
    ) {
        let (facts, before) = (self.facts(function), function.blocks.len());
        pass(function, &facts, self);
        self.kept = Some(facts).filter(|_| function.blocks.len() == before);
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
