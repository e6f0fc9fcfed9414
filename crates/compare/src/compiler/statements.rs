//! The Jack statement that each VM command of ours is for.

use std::collections::HashMap;

use hack_source::{FileId, Span};
use hack_vm::Module;

/// Those of each file, in order of their starts.
pub(super) struct Statements(HashMap<FileId, Vec<Span>>);

impl Statements {
    pub fn of<'a>(modules: impl Iterator<Item = &'a Module>) -> Self {
        let in_module = |module: &Module| {
            let functions = &module.variables.as_ref()?.functions;
            let spans = functions.iter().flat_map(|it| &it.statements).map(|start| start.span);
            Some((module.commands.first()?.span.file, spans.collect()))
        };
        Self(modules.filter_map(in_module).collect())
    }

    pub fn count(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }

    /// The commands of an `if` or a `while` have spans in its condition, before any inner statement.
    pub fn around(&self, span: Span) -> Option<Span> {
        let all = self.0.get(&span.file)?;
        let before = &all[..all.partition_point(|statement| statement.start <= span.start)];
        before.last().copied().filter(|statement| span.start < statement.end)
    }
}
