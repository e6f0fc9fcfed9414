//! How commands are spelt.

use std::fmt;

use crate::{Module, Op, Segment};

pub(crate) const SEGMENTS: [(&str, Segment); 8] = [
    ("constant", Segment::Constant),
    ("local", Segment::Local),
    ("argument", Segment::Argument),
    ("static", Segment::Static),
    ("this", Segment::This),
    ("that", Segment::That),
    ("pointer", Segment::Pointer),
    ("temp", Segment::Temp),
];

impl fmt::Display for Segment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(SEGMENTS.iter().find(|entry| entry.1 == *self).map_or("", |entry| entry.0))
    }
}

impl fmt::Display for Op {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Op::Push(segment, index) => write!(out, "push {segment} {index}"),
            Op::Pop(segment, index) => write!(out, "pop {segment} {index}"),
            Op::Add => out.write_str("add"),
            Op::Sub => out.write_str("sub"),
            Op::Neg => out.write_str("neg"),
            Op::Eq => out.write_str("eq"),
            Op::Gt => out.write_str("gt"),
            Op::Lt => out.write_str("lt"),
            Op::And => out.write_str("and"),
            Op::Or => out.write_str("or"),
            Op::Not => out.write_str("not"),
            Op::Label(label) => write!(out, "label {label}"),
            Op::Goto(label) => write!(out, "goto {label}"),
            Op::IfGoto(label) => write!(out, "if-goto {label}"),
            Op::Function { name, locals } => write!(out, "function {name} {locals}"),
            Op::Call { name, arguments } => write!(out, "call {name} {arguments}"),
            Op::Return => out.write_str("return"),
        }
    }
}

/// The text of a `.vm` file, as the course's compiler lays it out.
impl fmt::Display for Module {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.commands.iter().try_for_each(|command| writeln!(out, "{}", command.op))
    }
}
