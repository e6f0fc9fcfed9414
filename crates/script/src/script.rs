//! A script as data.

use std::cmp::Ordering;

use hack_source::{FileId, Span};

use crate::table::Column;
use crate::variable::{Reference, Value};

pub(crate) struct Script<'a> {
    pub file: FileId,
    pub items: Vec<Item<'a>>,
}

pub(crate) enum Item<'a> {
    Once(Statement<'a>),
    Loop { turns: Box<Turns<'a>>, body: Vec<Statement<'a>>, span: Span },
}

pub(crate) enum Turns<'a> {
    Count(u64),
    Endless,
    While(Operand<'a>, Relation, Operand<'a>),
}

pub(crate) enum Operand<'a> {
    Variable(Reference<'a>),
    Value(Value),
}

/// The orderings for which a relation holds.
pub(crate) type Relation = &'static [Ordering];

pub(crate) struct Statement<'a> {
    pub command: Command<'a>,
    pub span: Span,
    /// Whether it ends in `!`.
    pub stops: bool,
}

/// The command that makes the thing under test take a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Ticktock,
    Vmstep,
}

pub(crate) enum Command<'a> {
    Load(Option<String>),
    OutputFile(String),
    CompareTo(String),
    OutputList(Vec<Column<'a>>),
    Output,
    Set(Reference<'a>, u16),
    Step(Step),
    /// Echoes and breakpoints, which are for a person who watches the emulator's window.
    Nothing,
}

impl<'a> Script<'a> {
    pub fn statements(&self) -> impl Iterator<Item = &Statement<'a>> {
        self.items.iter().flat_map(|item| match item {
            Item::Once(statement) => std::slice::from_ref(statement),
            Item::Loop { body, .. } => body,
        })
    }
}
