//! The command at each position of the VM interpreter.

use hack_machine::Vm;
use hack_source::{Diagnostic, Span};
use hack_vm::{Linked, Module, Op, Program};

#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub op: &'a Op,
    pub span: Span,
    pub module: &'a Module,
    /// An index into [`Code::functions`].
    pub function: usize,
}

/// A function, or the commands before a module's first.
pub(crate) struct Function<'a> {
    pub name: Option<&'a str>,
    pub start: u32,
    pub locals: u16,
    /// With the positions that they stand for.
    pub labels: Vec<(&'a str, u32)>,
}

impl Function<'_> {
    pub fn label(&self, name: &str) -> Option<u32> {
        self.labels.iter().find(|label| label.0 == name).map(|label| label.1)
    }
}

pub(crate) struct Code<'a> {
    /// The interpreter's own steps, such as the one after a function's last, have none.
    entries: Vec<Option<Entry<'a>>>,
    pub functions: Vec<Function<'a>>,
}

impl<'a> Code<'a> {
    /// `vm` has `program` loaded.
    pub fn new(program: &'a Program, vm: &Vm) -> Result<Self, Vec<Diagnostic>> {
        let linked = Linked::new(program)?;
        let mut code = Code { entries: Vec::new(), functions: Vec::new() };
        let bodies = program.modules.iter().flat_map(Module::bodies);
        for ((unit, commands), (_, positions)) in
            linked.units.iter().zip(bodies).zip(vm.functions())
        {
            code.entries.resize(positions.start as usize, None);
            let (module, function) = (&program.modules[unit.module], code.functions.len());
            let mut labels = Vec::new();
            for command in commands.iter().filter(|_| !unit.is_delay()) {
                match &command.op {
                    Op::Label(name) => labels.push((name.as_str(), code.entries.len() as u32)),
                    op => {
                        code.entries.push(Some(Entry { op, span: command.span, module, function }))
                    }
                }
            }
            let (name, locals) = unit.head.map_or((None, 0), |it| (Some(it.name), it.locals));
            code.functions.push(Function { name, start: positions.start, locals, labels });
        }
        Ok(code)
    }

    pub fn at(&self, position: u32) -> Option<Entry<'a>> {
        *self.entries.get(position as usize)?
    }

    pub fn entries(&self) -> impl Iterator<Item = (u32, Entry<'a>)> {
        (0..).zip(&self.entries).filter_map(|(position, entry)| Some((position, (*entry)?)))
    }

    /// One more than the last position that has a command.
    pub fn end(&self) -> usize {
        self.entries.len()
    }
}
