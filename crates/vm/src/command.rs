//! VM code as data.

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

/// One class or `.vm` file: the scope of statics.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Module {
    /// The file's name without its extension.
    pub name: String,
    pub commands: Vec<Command>,
    /// Whether this is a class of our own OS, in which tuned code may replace `Math.multiply`,
    /// `Math.divide` and `Sys.delay`.
    pub built_in: bool,
}

/// All of a program's modules, the OS included. It starts at `Sys.init` if there is one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    pub modules: Vec<Module>,
}
