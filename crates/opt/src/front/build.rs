//! Builds a function's IR from its steps.

use rustc_hash::FxHashMap;

use super::stack::depths_at_labels;
use super::steps::{Action, Label, Slot, Source};
use crate::Declined;
use crate::ir::verify::{check, verify};
use crate::ir::{
    Access, Address, Block, BlockId, ENTRY, Edge, Exit, Function, FunctionId, Inst, Name, Op,
    Pointer, Reg, Site, SiteId, Stop, Test, Val, ZERO, ssa,
};

pub fn function(source: &Source, id: FunctionId) -> Result<Function, Declined> {
    let routine = source.routine(id);
    let declaration = Site { function: id, span: routine.span, caller: None };
    let function = Function {
        name: routine.name.clone(),
        sites: vec![declaration],
        runs: routine.runs,
        counted: routine.counted,
        built_in: routine.built_in,
        ..Function::default()
    };
    if routine.steps.is_empty() {
        return Ok(function);
    }
    let depths = depths_at_labels(routine)?;
    let mut builder = Builder {
        source,
        function,
        variables: FxHashMap::default(),
        settled: 0,
        stack: Vec::new(),
        block: Some(ENTRY),
        site: SiteId(0),
    };
    builder.function.blocks.resize(1 + routine.labels as usize, Block::default());
    for index in 0..routine.arguments {
        let param = builder.variable(Variable::Argument(index));
        builder.function.block_mut(ENTRY).params.push(param);
    }
    if routine.span.is_some() {
        builder.emit(Op::Enter(id));
    }
    for step in &routine.steps {
        let site = Site { span: step.span, ..declaration };
        if builder.function.sites.last() != Some(&site) {
            builder.function.sites.push(site);
        }
        builder.site = SiteId(builder.function.sites.len() as u32 - 1);
        match step.action {
            Action::Label(label) => builder.label(label, depths[label.0 as usize]),
            action if builder.block.is_some() => builder.act(action),
            _ => {}
        }
    }
    builder.close(Exit::Stop(Stop::NoReturn));
    builder.zero_variables();
    let mut function = builder.function;
    ssa::restore(&mut function);
    check(&function, ["after", "translation"], || verify(&function, &[]));
    Ok(function)
}

/// What becomes a register with many definitions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Argument(u16),
    Local(u32),
    Temp(u16),
    Pointer(u16),
    /// A value that is on the stack across a jump.
    Stacked(usize),
}

struct Builder<'a> {
    source: &'a Source,
    function: Function,
    variables: FxHashMap<Variable, Reg>,
    /// How many of the stack's lowest values are in their variables. A jump leaves those alone, so
    /// that it costs no more in a deep stack.
    settled: usize,
    /// The values above those.
    stack: Vec<Val>,
    /// Absent in code that cannot be reached.
    block: Option<BlockId>,
    site: SiteId,
}

fn block_of(label: Label) -> BlockId {
    BlockId(label.0 + 1)
}

impl Builder<'_> {
    fn variable(&mut self, variable: Variable) -> Reg {
        *self.variables.entry(variable).or_insert_with(|| {
            let [arguments, locals] = &self.source.routine(self.function.id()).names;
            let name = match variable {
                Variable::Argument(index) => arguments.clone().nth(index.into()),
                Variable::Local(index) => locals.clone().nth(index as usize),
                _ => None,
            };
            let reg = self.function.regs.fresh();
            self.function.regs.offer_name(reg.into(), name.map(Name));
            reg
        })
    }

    fn define(&mut self, dest: Reg, op: Op) {
        if let Some(block) = self.block {
            self.function.block_mut(block).insts.push(Inst { dest, op, site: self.site });
        }
    }

    fn emit(&mut self, op: Op) -> Val {
        let dest = self.function.regs.fresh();
        self.define(dest, op);
        dest.into()
    }

    fn push(&mut self, op: Op) {
        let value = self.emit(op);
        self.stack.push(value);
    }

    /// The stack was followed beforehand, so it is never empty here.
    fn pop(&mut self) -> Val {
        self.stack.pop().unwrap_or_else(|| {
            self.settled -= 1;
            let stacked = self.variable(Variable::Stacked(self.settled));
            self.emit(Op::Copy(stacked.into()))
        })
    }

    fn assign(&mut self, variable: Variable, value: Val) {
        let dest = self.variable(variable);
        self.define(dest, Op::Copy(value));
    }

    fn zero_variables(&mut self) {
        let mut regs: Vec<Reg> = self.variables.values().copied().collect();
        regs.sort();
        let entry = self.function.block_mut(ENTRY);
        let zeroed = regs.into_iter().skip(entry.params.len());
        entry
            .insts
            .splice(0..0, zeroed.map(|dest| Inst { dest, op: Op::Copy(ZERO), site: SiteId(0) }));
    }

    fn close(&mut self, exit: Exit) {
        if !exit.edges().is_empty() {
            for value in std::mem::take(&mut self.stack) {
                self.assign(Variable::Stacked(self.settled), value);
                self.settled += 1;
            }
        }
        if let Some(id) = self.block.take() {
            let block = self.function.block_mut(id);
            (block.exit, block.exit_site) = (exit, self.site);
        }
    }

    fn label(&mut self, label: Label, depth: Option<usize>) {
        self.close(Exit::Jump(Edge::bare(block_of(label))));
        self.block = depth.map(|_| block_of(label));
        self.stack.clear();
        self.settled = depth.unwrap_or(0);
    }

    /// Reads a slot, or writes `value` to it.
    fn access(&mut self, slot: Slot, value: Option<Val>) {
        let mut memory = |pointer, offset: u16, access| {
            let base = self.variable(Variable::Pointer(pointer)).into();
            let at = Address { base, offset: offset as i16 };
            value.map_or(Op::Load(at, access), |value| Op::Store(at, access, value))
        };
        let op = match slot {
            Slot::This(offset) => memory(0, offset, Access::Unknown(Pointer::This)),
            Slot::That(offset) => memory(1, offset, Access::Unknown(Pointer::That)),
            Slot::Static(id) => value.map_or(Op::Get(id), |value| Op::Set(id, value)),
            Slot::Argument(index) => return self.access_variable(Variable::Argument(index), value),
            Slot::Local(index) => return self.access_variable(Variable::Local(index), value),
            Slot::Temp(index) => return self.access_variable(Variable::Temp(index), value),
            Slot::Pointer(index) => return self.access_variable(Variable::Pointer(index), value),
        };
        let result = self.emit(op);
        self.stack.extend(value.is_none().then_some(result));
    }

    fn access_variable(&mut self, variable: Variable, value: Option<Val>) {
        match value {
            Some(value) => self.assign(variable, value),
            None => {
                let reg = self.variable(variable);
                self.push(Op::Copy(reg.into()));
            }
        }
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Const(value) => self.stack.push(Val::Const(value)),
            Action::Push(slot) => self.access(slot, None),
            Action::Pop(slot) => {
                let value = self.pop();
                self.access(slot, Some(value));
            }
            Action::Unary(unary) => {
                let a = self.pop();
                self.push(Op::Unary(unary, a));
            }
            Action::Binary(binary) => {
                let (b, a) = (self.pop(), self.pop());
                self.push(Op::Binary(binary, a, b));
            }
            Action::Fetch(packing) => self.push(Op::Fetch(packing)),
            Action::Fill(offset) => {
                let (value, base) = (self.pop(), self.pop());
                self.emit(Op::Store(
                    Address { base, offset },
                    Access::Unknown(Pointer::That),
                    value,
                ));
                self.stack.push(base);
            }
            Action::Enter(function) => drop(self.emit(Op::Enter(function))),
            Action::Hint(hint) => drop(self.emit(Op::Hint(hint))),
            Action::Delay => {
                let duration = self.pop();
                self.emit(Op::Delay(duration));
            }
            Action::Call(callee, _) if self.source.routine(callee).steps.is_empty() => {
                self.close(Exit::Stop(Stop::Missing(callee)));
            }
            Action::Call(callee, count) => {
                let mut arguments: Vec<Val> = (0..count).map(|_| self.pop()).collect();
                arguments.reverse();
                arguments.resize(self.source.routine(callee).arguments.into(), ZERO);
                self.push(Op::Call(callee, arguments));
            }
            Action::Goto(label) => self.close(Exit::Jump(Edge::bare(block_of(label)))),
            Action::IfGoto(label) => {
                let (condition, next) = (self.pop(), self.function.add_block(Block::default()));
                let edges = [block_of(label), next].map(Edge::bare);
                self.close(Exit::Branch(Test::Ne, [condition, ZERO], edges));
                self.block = Some(next);
            }
            Action::Return => {
                let value = self.pop();
                self.close(Exit::Return(Some(value)));
            }
            Action::Halt => self.close(Exit::Stop(Stop::Halt)),
            Action::Label(_) => {}
        }
    }
}
