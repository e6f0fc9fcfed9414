//! Where a program's ROM words are.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use hack_asm::debug::DebugMap;
use hack_vm::Program;

use crate::{Build, Failed, Options};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sizes {
    pub total: usize,
    /// Those that have words. An inlined copy counts for the function that it is a copy of.
    pub functions: BTreeMap<String, usize>,
}

impl Sizes {
    pub(crate) fn of(map: &DebugMap) -> Self {
        let mut counts = vec![0; map.functions.len()];
        map.words.iter().for_each(|word| counts[map.site(word.site).function.0 as usize] += 1);
        let mut functions = BTreeMap::new();
        for (name, words) in map.functions.iter().zip(counts).filter(|&(_, words)| words > 0) {
            *functions.entry(name.clone()).or_default() += words;
        }
        Self { total: map.words.len(), functions }
    }
}

impl Build<'_> {
    /// Those of [`Build::rom`], whether or not it fits. This fails soon after `cancel` is set.
    pub fn sizes(
        &mut self,
        program: &Program,
        options: &Options,
        cancel: &AtomicBool,
    ) -> Result<Sizes, Failed> {
        Ok(Sizes::of(&self.compile(program, options, Some(cancel))?.0.map))
    }
}
