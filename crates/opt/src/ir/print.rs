//! The IR's text form.

use std::fmt::{self, Display, Formatter};

use super::{
    Access, Address, Binary, BlockId, Edge, Exit, Op, Pointer, Reg, Stop, Test, Unary, Unit, Val,
};

impl Display for Reg {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "v{}", self.0)
    }
}

impl Display for BlockId {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "b{}", self.0)
    }
}

impl Display for Val {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Val::Reg(reg) => reg.fmt(out),
            Val::Const(value) => value.fmt(out),
        }
    }
}

impl Display for Address {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "[{}, {}]", self.base, self.offset)
    }
}

impl Display for Edge {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}({})", self.to, list(&self.args))
    }
}

fn list(items: &[impl Display]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

pub(super) fn test_name(test: Test) -> &'static str {
    ["never", "gt", "eq", "ge", "lt", "ne", "le", "always"][test as usize]
}

pub(super) fn binary_name(binary: Binary) -> &'static str {
    match binary {
        Binary::Add => "add",
        Binary::Sub => "sub",
        Binary::And => "and",
        Binary::Or => "or",
        Binary::Mul => "mul",
        Binary::Div => "div",
        Binary::Compare(test) => test_name(test),
    }
}

impl Unit {
    fn op_text(&self, op: &Op) -> String {
        match op {
            Op::Copy(a) => format!("copy {a}"),
            Op::Unary(Unary::Neg, a) => format!("neg {a}"),
            Op::Unary(Unary::Not, a) => format!("not {a}"),
            Op::Unary(Unary::ShiftLeft(by), a) => format!("shl {a}, {by}"),
            Op::Unary(Unary::ShiftRight { by, ones }, a) => format!("shr {a}, {by}, {ones}"),
            Op::Binary(binary, a, b) => format!("{} {a}, {b}", binary_name(*binary)),
            Op::Load(address, Access::Memory) => format!("load {address}"),
            Op::Load(address, Access::Unknown(Pointer::That)) => format!("peek {address}"),
            Op::Load(address, Access::Unknown(Pointer::This)) => format!("peek_field {address}"),
            Op::Store(address, access, a) => match access {
                Access::Memory => format!("store {address}, {a}"),
                Access::Unknown(Pointer::That) => format!("poke {address}, {a}"),
                Access::Unknown(Pointer::This) => format!("poke_field {address}, {a}"),
            },
            Op::Get(id) => format!("get {}", self.statics[id.index()].name),
            Op::Set(id, a) => format!("set {}, {a}", self.statics[id.index()].name),
            Op::Call(id, arguments) => {
                format!("call {}({})", self.function(*id).name, list(arguments))
            }
            Op::Fetch(packing) => format!("fetch {packing:?}").to_lowercase(),
            Op::Delay(a) => format!("delay {a}"),
            Op::Enter(id) => format!("enter {}", self.function(*id).name),
        }
    }

    fn exit_text(&self, exit: &Exit) -> String {
        match exit {
            Exit::Jump(edge) => format!("jump {edge}"),
            Exit::Branch(test, [a, b], [yes, no]) => {
                format!("if {} {a}, {b} then {yes} else {no}", test_name(*test))
            }
            Exit::Return(Some(a)) => format!("return {a}"),
            Exit::Return(None) => "return".into(),
            Exit::Stop(Stop::Halt) => "halt".into(),
            Exit::Stop(Stop::NoReturn) => "no_return".into(),
            Exit::Stop(Stop::Missing(id)) => format!("missing {}", self.function(*id).name),
            Exit::Stop(Stop::Unreachable) => "unreachable".into(),
        }
    }
}

impl Display for Unit {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for function in self.functions.iter().filter(|function| !function.blocks.is_empty()) {
            writeln!(out, "function {}", function.name)?;
            for (id, block) in function.block_ids().zip(&function.blocks) {
                writeln!(out, "{id}({}):", list(&block.params))?;
                for inst in &block.insts {
                    let text = self.op_text(&inst.op);
                    if inst.op.has_result() {
                        writeln!(out, "    {} = {text}", inst.dest)?;
                    } else {
                        writeln!(out, "    {text}")?;
                    }
                }
                writeln!(out, "    {}", self.exit_text(&block.exit))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
