//! A script as data.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use hack_source::{FileId, Span};

use crate::table::Column;
use crate::variable::{Reference, Value};

pub(crate) struct Script<'a> {
    pub file: FileId,
    pub items: Vec<Item<'a>>,
    /// Whether it is for the hardware simulator.
    pub is_for_chips: bool,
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

/// A command that makes the thing under test take a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Ticktock,
    Vmstep,
    Eval,
    Tick,
    Tock,
}

impl Step {
    /// Whether one kind of thing takes both.
    pub fn goes_with(self, other: Step) -> bool {
        let is_for_chips = |step| matches!(step, Step::Eval | Step::Tick | Step::Tock);
        self == other || is_for_chips(self) && is_for_chips(other)
    }
}

pub(crate) enum Command<'a> {
    Load(Option<String>),
    /// `ROM32K load`
    LoadRom(String),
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

    /// The parts whose state it reads or sets, such as `PC`.
    pub fn looked_into(&self) -> Vec<&'a str> {
        let conditions = self.items.iter().filter_map(|item| match item {
            Item::Loop { turns, .. } if let Turns::While(left, _, right) = &**turns => {
                Some([left, right])
            }
            _ => None,
        });
        let mut references =
            Vec::from_iter(conditions.flatten().filter_map(|operand| match operand {
                Operand::Variable(variable) => Some(*variable),
                Operand::Value(_) => None,
            }));
        for statement in self.statements() {
            match &statement.command {
                Command::OutputList(columns) => {
                    references.extend(columns.iter().map(|it| it.variable))
                }
                Command::Set(variable, _) => references.push(*variable),
                _ => {}
            }
        }
        let names = references.into_iter().filter(|it| it.index.is_some()).map(|it| it.name);
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }
}
