//! A program in the form that is run: no labels, and every name turned into a number.

use std::ops::Range;

use hack_platform::os::Hook;
use hack_platform::{ADDRESS_MASK, ARG, LCL, STACK, STATICS, TEMP, THAT, THIS};
use hack_source::{Diagnostic, Span};
use hack_vm::{Command, Linked, Op, Program, Segment, Unit};

use super::state::VmState;
use crate::Call;

/// Statics past the book's 240 are kept from here up, where no address of the program's leads.
const SPARE_STATICS: usize = ADDRESS_MASK as usize + 1;

/// Recordings store a hash of these, so a new kind goes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    PushConstant(u16),
    PushCell(u16),
    PopCell(u16),
    /// `base` is the register that holds the segment's address.
    PushBased {
        base: u8,
        index: u16,
    },
    PopBased {
        base: u8,
        index: u16,
    },
    Add,
    Sub,
    Neg,
    Eq,
    Gt,
    Lt,
    And,
    Or,
    Not,
    Goto(u32),
    IfGoto(u32),
    /// A `goto` that closes a loop in which nothing can change.
    Spin(u32),
    /// `hooked` is set if the function has a [`Hook`].
    Function {
        unit: u32,
        locals: u16,
        hooked: bool,
    },
    Call {
        target: u32,
        arguments: u16,
    },
    /// An index into [`Bytecode::missing`].
    CallMissing(u32),
    Return,
    /// Pops a count of milliseconds and waits.
    Delay,
    /// Comes after each unit but the last.
    RunOn,
    /// Comes after the last unit.
    End,
    /// What `Sys.init` returns to.
    Halt,
}

/// A function, or the commands before a module's first.
pub(super) struct Function {
    pub name: String,
    pub start: u32,
    pub locals: u16,
    pub hook: Option<Hook>,
    pub built_in: bool,
}

pub(super) struct Bytecode {
    pub steps: Vec<Step>,
    /// One a step.
    pub spans: Vec<Option<Span>>,
    /// The step of each of the program's commands; of a label, the next step.
    pub places: Vec<u32>,
    /// In the order of their steps.
    pub functions: Vec<Function>,
    pub missing: Vec<String>,
    /// The place of `Sys.init` in `functions`.
    pub boot: Option<usize>,
    /// The words that hold the statics past the book's 240.
    pub spare_statics: Range<usize>,
    /// Each module's name, and which of all the statics are its own.
    pub statics: Vec<(String, Range<usize>)>,
}

impl Bytecode {
    pub fn new(program: &Program) -> Result<Bytecode, Vec<Diagnostic>> {
        let linked = Linked::new(program)?;
        let statics = static_bases(program)?;
        let spare = statics[program.modules.len()].saturating_sub(usize::from(STACK - STATICS));
        let mut code = Bytecode {
            steps: Vec::new(),
            spans: Vec::new(),
            places: Vec::new(),
            functions: Vec::new(),
            missing: Vec::new(),
            boot: linked.boot(),
            spare_statics: SPARE_STATICS..SPARE_STATICS + spare,
            statics: (program.modules.iter().zip(statics.windows(2)))
                .map(|(module, ends)| (module.name.clone(), ends[0]..ends[1]))
                .collect(),
        };
        for unit in &linked.units {
            code.add(&linked, unit, statics[unit.module]);
        }
        code.steps.pop();
        code.steps.extend([Step::End, Step::Halt]);
        code.spans.resize(code.steps.len(), None);
        for step in &mut code.steps {
            if let Step::Call { target, .. } = step {
                *target = code.functions[*target as usize].start;
            }
        }
        Ok(code)
    }

    fn push(&mut self, step: Step, span: Option<Span>) {
        self.steps.push(step);
        self.spans.push(span);
    }

    /// Calls are left pointing at units.
    fn add(&mut self, linked: &Linked<'_>, unit: &Unit<'_>, statics: usize) {
        let hook = unit.head.and_then(|head| Hook::of(head.name));
        let (start, locals) = (self.steps.len() as u32, unit.head.map_or(0, |head| head.locals));
        let head_span = unit.head.map(|head| head.span);
        if unit.head.is_some() {
            let unit = self.functions.len() as u32;
            self.places.push(start);
            self.push(Step::Function { unit, locals, hooked: hook.is_some() }, head_span);
        }
        self.functions.push(Function {
            name: linked.name(unit),
            start,
            locals,
            hook,
            built_in: unit.built_in,
        });
        if unit.is_delay() {
            let milliseconds = Step::PushBased { base: ARG, index: 0 };
            for step in [milliseconds, Step::Delay, Step::PushConstant(0), Step::Return] {
                self.push(step, head_span);
            }
        } else {
            self.add_body(linked, unit, statics);
        }
        self.push(Step::RunOn, unit.body.last().map(|last| last.span).or(head_span));
    }

    fn add_body(&mut self, linked: &Linked<'_>, unit: &Unit<'_>, statics: usize) {
        let mut next = self.steps.len() as u32;
        let place = |command: &Command| {
            let place = next;
            next += u32::from(!matches!(command.op, Op::Label(_)));
            place
        };
        let places: Vec<u32> = unit.body.iter().map(place).collect();
        self.places.extend(&places);
        let target = |label: &String| places[unit.labels[label.as_str()]];
        for Command { op, span } in unit.body {
            let step = match op {
                Op::Push(segment, index) => transfer(*segment, *index, statics).0,
                Op::Pop(segment, index) => transfer(*segment, *index, statics).1,
                Op::Add => Step::Add,
                Op::Sub => Step::Sub,
                Op::Neg => Step::Neg,
                Op::Eq => Step::Eq,
                Op::Gt => Step::Gt,
                Op::Lt => Step::Lt,
                Op::And => Step::And,
                Op::Or => Step::Or,
                Op::Not => Step::Not,
                Op::Goto(label) => match self.steps.get(target(label) as usize..) {
                    Some(turn) if does_nothing(turn) => Step::Spin(target(label)),
                    _ => Step::Goto(target(label)),
                },
                Op::IfGoto(label) => Step::IfGoto(target(label)),
                Op::Call { name, arguments } => match linked.functions.get(name.as_str()) {
                    Some(&unit) => Step::Call { target: unit as u32, arguments: *arguments },
                    None => {
                        self.missing.push(name.clone());
                        Step::CallMissing(self.missing.len() as u32 - 1)
                    }
                },
                Op::Return => Step::Return,
                Op::Label(_) | Op::Function { .. } => continue,
            };
            self.push(step, Some(*span));
        }
    }

    /// The function that the step at `pc` is in.
    pub fn function_at(&self, pc: u32) -> Option<&Function> {
        let after = self.functions.partition_point(|function| function.start <= pc);
        self.functions[..after].last().filter(|_| self.steps[pc as usize] != Step::Halt)
    }

    /// The next step, and that of each call under way, innermost first.
    pub fn calls(&self, state: &VmState) -> impl Iterator<Item = u32> {
        let callers = state.returns.iter().rev().filter(|&&pc| pc != self.halt());
        std::iter::once(state.pc).chain(callers.map(|pc| pc - 1))
    }

    pub fn call_at(&self, pc: u32) -> Option<Call<'_>> {
        let function = self.function_at(pc)?.name.as_str().into();
        Some(Call { function, span: self.spans[pc as usize], bases: None, folded: Vec::new() })
    }

    /// The place of [`Step::Halt`].
    pub fn halt(&self) -> u32 {
        self.steps.len() as u32 - 1
    }
}

/// Whether `turn` is empty, or the test of a `while (true)`.
fn does_nothing(turn: &[Step]) -> bool {
    let [Step::PushConstant(constant), operators @ .., Step::IfGoto(_)] = turn else {
        return turn.is_empty();
    };
    let apply = |value: u16, operator: &Step| match operator {
        Step::Not => Some(!value),
        Step::Neg => Some(value.wrapping_neg()),
        _ => None,
    };
    operators.len() <= 4 && operators.iter().try_fold(*constant, apply) == Some(0)
}

/// The steps that push and pop a segment's word. `statics` counts those of earlier modules.
fn transfer(segment: Segment, index: u16, statics: usize) -> (Step, Step) {
    let cell = |address| (Step::PushCell(address), Step::PopCell(address));
    let based = |base| (Step::PushBased { base, index }, Step::PopBased { base, index });
    match segment {
        Segment::Constant => (Step::PushConstant(index), Step::PopCell(u16::MAX)),
        Segment::Local => based(LCL),
        Segment::Argument => based(ARG),
        Segment::This => based(THIS),
        Segment::That => based(THAT),
        Segment::Pointer => cell(u16::from(THIS) + index),
        Segment::Temp => cell(TEMP.start + index),
        Segment::Static => cell(static_cell(statics + usize::from(index))),
    }
}

/// The address of a static, counted through all modules.
pub(super) fn static_cell(number: usize) -> u16 {
    match usize::from(STATICS) + number {
        address if address < usize::from(STACK) => address as u16,
        address => (SPARE_STATICS + address - usize::from(STACK)) as u16,
    }
}

/// For each module, how many statics the earlier ones have; and last, how many all have. As in the
/// course's emulator, a module has those up to its highest index.
fn static_bases(program: &Program) -> Result<Vec<usize>, Vec<Diagnostic>> {
    let room = usize::from(STACK - STATICS) + usize::from(u16::MAX) - SPARE_STATICS;
    let mut bases = Vec::new();
    let mut count = 0;
    for module in &program.modules {
        bases.push(count);
        let uses = module.commands.iter().filter_map(|command| match command.op {
            Op::Push(Segment::Static, index) | Op::Pop(Segment::Static, index) => {
                Some((index, command.span))
            }
            _ => None,
        });
        let Some((highest, span)) = uses.max() else { continue };
        count += usize::from(highest) + 1;
        if count > room {
            let error = Diagnostic::error(format!("the program has more than {room} statics"));
            return Err(vec![error.at(span, "one that does not fit")]);
        }
    }
    bases.push(count);
    Ok(bases)
}
