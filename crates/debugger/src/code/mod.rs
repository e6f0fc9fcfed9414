//! What is known of a program before it runs: its steps, functions and names.

mod location;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use hack_asm::debug::{ClassVariables, FunctionVariables};
use hack_asm::{Jump, Line, SymbolKind};
use hack_driver::{Executable, Rom};
use hack_machine::{Machine, Vm};
use hack_platform::os;
use hack_source::{FileId, Sources, Span};
use hack_vm::{Command, Module, Op, Program};

pub(crate) use location::{Location, suggestion};

/// The steps that the VM interpreter takes in place of our own `Sys.delay`'s body.
const DELAY_STEPS: [&str; 4] = ["push argument 0", "(wait)", "push constant 0", "return"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Jack,
    Vm,
    Assembly,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// It may write a word, and then goes on to the next step.
    Store,
    Jump,
    Return,
    #[default]
    Other,
}

/// A VM command or an instruction. Its place in [`Code::steps`] is the machine's position.
#[derive(Clone, Debug, Default)]
pub struct Step {
    pub text: String,
    pub span: Option<Span>,
    /// Those that stand before it.
    pub labels: Vec<String>,
    /// Whether stepping by lines stops here.
    pub is_stop: bool,
    pub(crate) role: Role,
}

/// A function of Jack or VM code, or all of a ROM.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub language: Language,
    pub positions: Range<u32>,
    /// Whether `step` passes over it: the OS, and the classes made from assets.
    pub is_system: bool,
    /// The scope of its statics.
    pub(crate) module: String,
    /// As its `function` command has them. Without that command, it is not a true function.
    pub(crate) locals: Option<u16>,
    declaration: Option<(Arc<ClassVariables>, usize)>,
}

impl Function {
    pub fn class(&self) -> Option<&ClassVariables> {
        self.declaration.as_ref().map(|(class, _)| &**class)
    }

    pub fn variables(&self) -> Option<&FunctionVariables> {
        self.declaration.as_ref().map(|(class, index)| &class.functions[*index])
    }

    pub(crate) fn is_method(&self) -> bool {
        let first = self.variables().and_then(|it| it.arguments.first());
        first.is_some_and(|argument| argument.name == "this")
    }

    pub(crate) fn is_constructor(&self) -> bool {
        self.variables().is_some_and(|it| it.has_object) && !self.is_method()
    }
}

pub struct Code {
    pub sources: Sources,
    pub steps: Vec<Step>,
    /// In the order of their positions.
    pub functions: Vec<Function>,
    pub(crate) classes: Vec<Arc<ClassVariables>>,
    /// An assembly program's labels and variables.
    pub(crate) symbols: Vec<(String, SymbolKind, u16)>,
}

impl Code {
    /// `machine` is the one that runs `program`.
    pub(crate) fn new(program: &Executable, sources: Sources, machine: &dyn Machine) -> Code {
        let (steps, functions, symbols) = Default::default();
        let classes = machine.classes().to_vec();
        let mut code = Code { sources, steps, functions, classes, symbols };
        match (program, machine.vm()) {
            (Executable::Rom(rom), _) => code.add_rom(rom),
            (Executable::Vm(program), Some(vm)) => code.add_program(program, vm),
            (Executable::Vm(_), None) => {}
        }
        code
    }

    fn add_rom(&mut self, rom: &Rom) {
        let mut labels = Vec::new();
        for line in &rom.listing.lines {
            if let Line::Label(name) = line {
                labels.push(name.clone());
            } else if line.is_instruction() {
                self.steps.push(Step {
                    text: line.to_string().trim().to_owned(),
                    span: rom.map.span_at(self.steps.len()),
                    labels: std::mem::take(&mut labels),
                    is_stop: true,
                    role: match line {
                        Line::Compute(compute) if compute.jump != Jump::Never => Role::Jump,
                        _ => Role::Store,
                    },
                });
            }
        }
        let symbols = rom.listing.symbols().into_iter();
        self.symbols = symbols.map(|it| (it.name.to_owned(), it.kind, it.value)).collect();
        self.functions.push(Function {
            name: "ROM".into(),
            language: Language::Assembly,
            positions: 0..self.steps.len() as u32,
            is_system: false,
            module: String::new(),
            locals: None,
            declaration: None,
        });
    }

    fn add_program(&mut self, program: &Program, vm: &Vm) {
        let has_main = vm.functions().any(|(name, _)| name == os::MAIN);
        let bodies = program.modules.iter().flat_map(|it| it.bodies().map(move |body| (it, body)));
        for ((module, body), (name, positions)) in bodies.zip(vm.functions()) {
            let declaration = module.variables.as_ref().and_then(|class| {
                Some((class.clone(), class.functions.iter().position(|it| it.name == name)?))
            });
            // Students keep the course's OS beside their program, as VM code.
            let is_borrowed = has_main && declaration.is_none() && os::has(name);
            let function = Function {
                name: name.to_owned(),
                language: if declaration.is_some() { Language::Jack } else { Language::Vm },
                positions,
                is_system: module.built_in || is_borrowed || !self.is_on_disk(body[0].span.file),
                module: module.name.clone(),
                locals: if let Op::Function { locals, .. } = body[0].op {
                    Some(locals)
                } else {
                    None
                },
                declaration,
            };
            self.add_body(&function, module, body, vm);
            self.mark_statements(&function);
            self.functions.push(function);
        }
    }

    fn add_body(&mut self, function: &Function, module: &Module, body: &[Command], vm: &Vm) {
        let is_delay = module.built_in && function.name == os::DELAY;
        let (mut steps, mut labels) = (Vec::new(), Vec::new());
        for Command { op, .. } in if is_delay { &body[..1] } else { body } {
            match op {
                Op::Label(name) => labels.push(name.clone()),
                _ => steps.push(Step {
                    text: op.to_string(),
                    labels: std::mem::take(&mut labels),
                    is_stop: function.language == Language::Vm,
                    role: match op {
                        Op::Pop(..) => Role::Store,
                        Op::Goto(_) => Role::Jump,
                        Op::Return => Role::Return,
                        _ => Role::Other,
                    },
                    span: None,
                }),
            }
        }
        let made_up = |text: &str| Step { text: text.to_owned(), ..Step::default() };
        steps.extend(DELAY_STEPS.into_iter().filter(|_| is_delay).map(made_up));
        steps.resize(function.positions.len(), Step { labels, ..made_up("(end)") });
        let placed = steps.into_iter().zip(function.positions.clone());
        self.steps.extend(placed.map(|(step, at)| Step { span: vm.span_at(at), ..step }));
    }

    /// A line stops once, unless a statement on it can be reached without the one before.
    fn mark_statements(&mut self, function: &Function) {
        for start in function.variables().iter().flat_map(|it| &it.statements) {
            let position = function.positions.start + start.step;
            let line = |span| self.sources.line(span);
            // The linker has emptied some of the OS's functions.
            let is_there = |span: Span| start.span.range().contains(&(span.start as usize));
            if function.positions.contains(&position)
                && let step = &mut self.steps[position as usize]
                && step.span.is_some_and(is_there)
            {
                step.is_stop = start.after.map(line) != Some(line(start.span));
                step.span = Some(start.span);
            }
        }
        // The jump that ends a block has its condition's span, but seems part of what it follows.
        for position in function.positions.clone().skip(1).map(|position| position as usize) {
            if function.language == Language::Jack && self.steps[position].role == Role::Jump {
                self.steps[position].span = self.steps[position - 1].span;
            }
        }
    }

    pub fn function_at(&self, position: u32) -> Option<&Function> {
        let after = self.functions.partition_point(|it| it.positions.start <= position);
        self.functions[..after].last().filter(|it| it.positions.contains(&position))
    }

    pub(crate) fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    pub(crate) fn class(&self, name: &str) -> Option<&ClassVariables> {
        self.classes.iter().find(|class| class.name == name).map(|class| &**class)
    }

    pub fn is_rom(&self) -> bool {
        self.functions.first().is_some_and(|it| it.language == Language::Assembly)
    }

    pub fn span_at(&self, position: u32) -> Option<Span> {
        self.steps.get(position as usize)?.span
    }

    pub(crate) fn stops(&self, function: &Function) -> impl Iterator<Item = u32> {
        function.positions.clone().filter(|&position| self.steps[position as usize].is_stop)
    }

    /// Our OS and the classes made from assets have names such as `<os>/Sys.jack`.
    pub fn is_on_disk(&self, file: FileId) -> bool {
        !self.sources.name(file).starts_with('<')
    }

    /// Without its folder, which all of a program's files share.
    pub fn file_name(&self, file: FileId) -> &str {
        let name = self.sources.name(file);
        let short = Path::new(name).file_name().and_then(|it| it.to_str());
        short.filter(|_| self.is_on_disk(file)).unwrap_or(name)
    }

    /// As in `Main.jack:7`.
    pub fn place(&self, position: u32) -> String {
        match self.span_at(position) {
            Some(span) => format!("{}:{}", self.file_name(span.file), self.sources.line(span)),
            None => format!("address {position}"),
        }
    }

    /// The files that have code, the user's first.
    pub fn files(&self) -> Vec<FileId> {
        let first_spans = self.functions.iter().filter_map(|it| self.span_at(it.positions.start));
        let mut files: Vec<FileId> = first_spans.map(|span| span.file).collect();
        files.dedup();
        files
    }
}
