//! A script as data.

use std::cmp::Ordering;

use hack_source::{FileId, Span};

use crate::table::Column;
use crate::variable::{Value, Variable};

pub(crate) struct Script {
    pub file: FileId,
    pub items: Vec<Item>,
}

pub(crate) enum Item {
    Once(Statement),
    Loop { turns: Box<Turns>, body: Vec<Statement>, span: Span },
}

pub(crate) enum Turns {
    Count(u64),
    Endless,
    While(Operand, Relation, Operand),
}

pub(crate) enum Operand {
    Variable(Variable),
    Value(Value),
}

/// The orderings for which a relation holds.
pub(crate) type Relation = &'static [Ordering];

pub(crate) struct Statement {
    pub command: Command,
    pub span: Span,
    /// Whether it ends in `!`.
    pub stops: bool,
}

/// Which of the course's emulators something is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Emulator {
    Cpu,
    Vm,
}

pub(crate) enum Command {
    Load(Option<String>),
    OutputFile(String),
    CompareTo(String),
    OutputList(Vec<Column>),
    Output,
    Set(Variable, u16),
    /// `ticktock` or `vmstep`.
    Step(Emulator),
    /// Echoes and breakpoints, which are for a person who watches the emulator's window.
    Nothing,
}

impl Script {
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.items.iter().flat_map(|item| match item {
            Item::Once(statement) => std::slice::from_ref(statement),
            Item::Loop { body, .. } => body,
        })
    }
}
