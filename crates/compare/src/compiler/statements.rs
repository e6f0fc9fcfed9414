//! The Jack statement that each VM command of ours is for.

use std::collections::HashMap;

use hack_jack::{Rule, Tree};
use hack_source::{FileId, Sources, Span};

const STATEMENTS: [Rule; 5] = [
    Rule::let_statement,
    Rule::do_statement,
    Rule::if_statement,
    Rule::while_statement,
    Rule::return_statement,
];

/// Those of each file, in order of their starts.
pub(super) struct Statements(HashMap<FileId, Vec<Span>>);

impl Statements {
    pub fn of(files: impl Iterator<Item = FileId>, sources: &Sources) -> Self {
        let in_file = |file| {
            let tree = Tree::parse(sources, file);
            let statements = tree.nodes().filter(|node| STATEMENTS.contains(&node.rule()));
            (file, statements.map(|node| node.span()).collect())
        };
        Self(files.map(in_file).collect())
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
