//! The IR's text form. `{}` gives the code, for users. `{:#}` gives all of a [`Unit`], and `parse`
//! reads that back:
//!
//! ```text
//! static (cursor)
//!     observed
//!
//! function Main.main
//!     runs 2
//!     registers 3
//!     s0 is Main.main at 0:10..14
//!     s1 is Math.abs at 1:52..60 in s0
//! b0(v0):
//!     v1 = neg v0 @s1
//!     v2 = set #0, v1
//!     return
//! ```
//!
//! A span is a file's number and a range of bytes. A line with no `@` is at `s0`. A name that is
//! not one word, or not the first of its spelling, is given by its number.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

use hack_source::Span;

use super::{
    Access, Address, Binary, BlockId, Edge, Exit, Function, FunctionId, Hint, Op, Pointer, Reg,
    SiteId, Static, StaticInfo, Stop, Test, Unary, Unit, Val,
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
        Binary::Rem => "rem",
        Binary::Compare(test) => test_name(test),
    }
}

/// What the code calls each function and static.
struct Printer {
    functions: Vec<String>,
    statics: Vec<String>,
    is_whole: bool,
}

impl Printer {
    fn new(unit: &Unit, is_whole: bool) -> Self {
        let spell = |names: Vec<&String>| {
            let mut seen = HashSet::new();
            let is_word =
                |name: &str| name.chars().all(|it| it.is_alphanumeric() || "._$".contains(it));
            let spelling = |(number, name): (usize, &String)| match is_word(name)
                && seen.insert(name.clone())
            {
                false if is_whole => format!("#{number}"),
                _ => name.clone(),
            };
            names.into_iter().enumerate().map(spelling).collect()
        };
        Self {
            functions: spell(unit.functions.iter().map(|it| &it.name).collect()),
            statics: spell(unit.statics.iter().map(|it| &it.name).collect()),
            is_whole,
        }
    }

    fn function(&self, id: FunctionId) -> &str {
        &self.functions[id.0 as usize]
    }

    fn variable(&self, id: Static) -> &str {
        &self.statics[id.index()]
    }

    fn op_text(&self, op: &Op) -> String {
        match op {
            Op::Copy(a) => format!("copy {a}"),
            Op::Unary(Unary::Neg, a) => format!("neg {a}"),
            Op::Unary(Unary::Square, a) => format!("square {a}"),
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
            Op::Get(id) => format!("get {}", self.variable(*id)),
            Op::Set(id, a) => format!("set {}, {a}", self.variable(*id)),
            Op::Call(id, arguments) => {
                format!("call {}({})", self.function(*id), list(arguments))
            }
            Op::Fetch(packing) => format!("fetch {packing:?}").to_lowercase(),
            Op::Delay(a) => format!("delay {a}"),
            Op::Hint(Hint::Rare) => "rare".into(),
            Op::Hint(Hint::Turns(turns)) => format!("turns {turns}"),
            Op::Enter(id) => format!("enter {}", self.function(*id)),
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
            Exit::Stop(Stop::Overflow) => "overflow".into(),
            Exit::Stop(Stop::Missing(id)) => format!("missing {}", self.function(*id)),
            Exit::Stop(Stop::Unreachable) => "unreachable".into(),
        }
    }

    fn heading(&self, out: &mut Formatter<'_>, function: &Function) -> fmt::Result {
        if function.built_in {
            writeln!(out, "    built_in")?;
        }
        if let Some(runs) = function.counted {
            writeln!(out, "    counted {runs}")?;
        }
        writeln!(out, "    runs {}\n    registers {}", function.runs, function.regs.count())?;
        for (number, site) in function.sites.iter().enumerate() {
            write!(out, "    s{number} is {}", self.function(site.function))?;
            if let Some(Span { file, start, end }) = site.span {
                write!(out, " at {}:{start}..{end}", file.0)?;
            }
            writeln!(out, "{}", site.caller.map_or(String::new(), |it| format!(" in s{}", it.0)))?;
        }
        Ok(())
    }

    fn code(&self, out: &mut Formatter<'_>, function: &Function) -> fmt::Result {
        let at = |site: SiteId| match site.0 {
            1.. if self.is_whole => format!(" @s{}", site.0),
            _ => String::new(),
        };
        for (id, block) in function.block_ids().zip(&function.blocks) {
            writeln!(out, "{id}({}):", list(&block.params))?;
            for inst in &block.insts {
                let text = self.op_text(&inst.op) + &at(inst.site);
                if self.is_whole || inst.op.has_result() {
                    writeln!(out, "    {} = {text}", inst.dest)?;
                } else {
                    writeln!(out, "    {text}")?;
                }
            }
            writeln!(out, "    {}{}", self.exit_text(&block.exit), at(block.exit_site))?;
        }
        Ok(())
    }
}

impl Display for Unit {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let is_whole = out.alternate();
        let printer = Printer::new(self, is_whole);
        if is_whole {
            for StaticInfo { name, exposure } in &self.statics {
                writeln!(out, "static {name}")?;
                if exposure.is_observed() {
                    writeln!(out, "    {}", format!("{exposure:?}").to_lowercase())?;
                }
            }
            writeln!(out)?;
        }
        for function in self.functions.iter().filter(|it| is_whole || !it.blocks.is_empty()) {
            writeln!(out, "function {}", function.name)?;
            if is_whole {
                printer.heading(out, function)?;
            }
            printer.code(out, function)?;
            writeln!(out)?;
        }
        Ok(())
    }
}
