//! VM code as data.

use std::sync::Arc;

use hack_asm::debug::ClassVariables;
use hack_source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    Constant,
    Local,
    Argument,
    Static,
    This,
    That,
    Pointer,
    Temp,
}

/// Indexes are in range for their segment, and `Constant` is never popped.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Push(Segment, u16),
    Pop(Segment, u16),
    Add,
    Sub,
    Neg,
    Eq,
    Gt,
    Lt,
    And,
    Or,
    Not,
    Label(String),
    Goto(String),
    IfGoto(String),
    Function { name: String, locals: u16 },
    Call { name: String, arguments: u16 },
    Return,
}

/// A command and the Jack or VM text that it came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    pub op: Op,
    pub span: Span,
}

impl Command {
    pub fn call(&self) -> Option<(&str, Span)> {
        let Op::Call { name, .. } = &self.op else { return None };
        Some((name, self.span))
    }
}

/// One class or `.vm` file: the scope of statics.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Module {
    /// The file's name without its extension.
    pub name: String,
    pub commands: Vec<Command>,
    /// Whether this is a class of our own OS, in which [some functions](hack_platform::os::TUNED)
    /// may give way to tuned code.
    pub built_in: bool,
    /// Known if it was compiled from Jack.
    pub variables: Option<Arc<ClassVariables>>,
}

impl Module {
    /// Each function's name and place.
    pub fn functions(&self) -> impl Iterator<Item = (&str, Span)> {
        self.commands.iter().filter_map(|command| match &command.op {
            Op::Function { name, .. } => Some((name.as_str(), command.span)),
            _ => None,
        })
    }

    /// Each call's callee and place.
    pub fn calls(&self) -> impl Iterator<Item = (&str, Span)> {
        self.commands.iter().filter_map(Command::call)
    }

    /// The commands, cut before each `function`.
    pub fn bodies(&self) -> impl Iterator<Item = &[Command]> {
        self.commands.chunk_by(|_, next| !matches!(next.op, Op::Function { .. }))
    }
}

/// All of a program's modules, the OS included. It starts at `Sys.init` if there is one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    pub modules: Vec<Module>,
}

impl Program {
    /// What its Jack declares.
    pub fn classes(&self) -> Vec<Arc<ClassVariables>> {
        self.modules.iter().filter_map(|module| module.variables.clone()).collect()
    }
}
