//! Runs one form of a program from action to action. An *action* is what every compiler's code for
//! a statement must do, however it is laid out: an assignment, a call or a return.

use std::collections::{HashMap, VecDeque};

use hack_machine::{Machine, Mode, Snapshot, Stop, Vm};
use hack_platform::{ARG, LCL, SP, THAT, THIS, os};
use hack_source::Diagnostic;
use hack_vm::{Op, Program, Segment};

use crate::Options;
use crate::code::{Code, Entry};

/// How many of the latest jumps and commands are remembered for a report.
const MOST_TURNS: usize = 24;
const MOST_COMMANDS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Action<'a> {
    /// To a local, an argument or a static, by index; or to `this` or `that`, by address.
    Store {
        segment: Segment,
        place: u16,
        value: u16,
    },
    Call {
        name: &'a str,
        arguments: Vec<u16>,
    },
    Return(u16),
    /// A command takes more values than its function has pushed.
    Underflow,
    /// A command uses a local that its function has not made room for.
    NoSuchLocal(u16),
    Stop(Stop),
}

/// Stands for the values that some code has pushed, in any order. It tells the code
/// of one statement from that of another.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Signature {
    pub pushes: u64,
    sum: u64,
}

/// An action, and the way to it from the last.
#[derive(Clone)]
pub(super) struct Event<'a> {
    pub action: Action<'a>,
    /// The last command that ran in a class that is compared.
    pub position: u32,
    pub first_position: u32,
    /// The position of each `if-goto` on the way, or of the first few.
    pub tests: Vec<u32>,
    pub whole_way: Signature,
    pub since_test: Signature,
    /// THIS before the action.
    pub this: u16,
}

/// A `goto` or an `if-goto` that has just run.
pub(super) struct Turn {
    pub position: u32,
    pub after: Snapshot,
    /// How many events came before it.
    pub index: u64,
    pub way: Event<'static>,
}

/// A program that is ready to be walked.
pub(super) struct Form<'a> {
    pub program: &'a Program,
    pub code: Code<'a>,
    /// By position.
    is_compared: Vec<bool>,
    /// Whether `*` and `/` are in a class that is compared. Otherwise a compiler may avoid them.
    compares_math: bool,
    locals: HashMap<&'a str, u16>,
}

impl<'a> Form<'a> {
    pub fn new(program: &'a Program, classes: &[&str]) -> Result<Self, Vec<Diagnostic>> {
        let code = Code::new(program, &Vm::new(program, Mode::Run, 0)?)?;
        let mut is_compared = vec![false; code.end()];
        for (position, entry) in code.entries() {
            is_compared[position as usize] = classes.contains(&entry.module.name.as_str());
        }
        let compares_math = classes.contains(&os::class_of(os::MULTIPLY));
        let locals = code.functions.iter().filter_map(|it| Some((it.name?, it.locals))).collect();
        Ok(Self { program, code, is_compared, compares_math, locals })
    }

    pub fn locals_of(&self, function: &str) -> Option<u16> {
        self.locals.get(function).copied()
    }

    pub fn compared(&self, position: u32) -> Option<Entry<'a>> {
        self.code.at(position).filter(|_| self.is_compared[position as usize])
    }

    /// Where the run can come into a class that is compared.
    fn entrances(&self) -> Vec<u32> {
        let entries = self.code.entries().filter(|it| self.is_compared[it.0 as usize]);
        let entrance = |(position, entry): (u32, Entry<'_>)| match entry.op {
            Op::Function { .. } => Some(position),
            Op::Call { .. } => Some(position + 1),
            _ => None,
        };
        entries.filter_map(entrance).collect()
    }
}

pub(super) struct Walker<'a> {
    pub form: &'a Form<'a>,
    pub vm: Vm,
    /// How many events there have been.
    pub count: u64,
    /// By position.
    pub has_run: Vec<bool>,
    /// The commands on the way to the latest event.
    pub commands: VecDeque<u32>,
    /// The latest, once they are asked for.
    pub turns: Option<VecDeque<Turn>>,
    position: u32,
}

impl<'a> Walker<'a> {
    pub fn new(form: &'a Form<'a>, options: &Options) -> Result<Self, Vec<Diagnostic>> {
        let mut vm = Vm::new(form.program, Mode::Run, 0)?;
        options.prepare(&mut vm);
        vm.stop_at.idle = true;
        vm.set_breakpoints(&form.entrances());
        let (has_run, commands) = (vec![false; form.code.end()], VecDeque::new());
        Ok(Self { form, position: vm.position(), vm, count: 0, has_run, commands, turns: None })
    }

    /// The next event, which is a stop at the limit if there is none in `steps` commands.
    pub fn next(&mut self, steps: u64) -> Event<'a> {
        let position = self.vm.position();
        let start = Event {
            action: Action::Stop(Stop::Limit),
            position,
            first_position: position,
            tests: Vec::new(),
            whole_way: Signature::default(),
            since_test: Signature::default(),
            this: 0,
        };
        self.go_on(start, steps)
    }

    /// As [`Walker::next`], with a part of the way gone.
    pub fn go_on(&mut self, mut way: Event<'static>, steps: u64) -> Event<'a> {
        let end = self.vm.cycles().saturating_add(steps);
        self.commands.clear();
        let action = loop {
            let (position, left) = (self.vm.position(), end.saturating_sub(self.vm.cycles()));
            if left == 0 {
                break Action::Stop(Stop::Limit);
            }
            let Some(entry) = self.form.compared(position) else {
                match self.vm.run(left) {
                    Stop::Limit | Stop::Breakpoint => continue,
                    stop => break Action::Stop(stop),
                }
            };
            if self.commands.is_empty() {
                way.first_position = position;
            } else if self.commands.len() == MOST_COMMANDS {
                self.commands.pop_front();
            }
            self.commands.push_back(position);
            (self.position, self.has_run[position as usize]) = (position, true);
            way.this = self.vm.cell(THIS.into());
            if let Some(action) = self.step(entry) {
                break action;
            }
            self.note(entry.op, &mut way);
        };
        self.count += 1;
        Event { action, position: self.position, ..way }
    }

    fn step(&mut self, entry: Entry<'a>) -> Option<Action<'a>> {
        let word = |address: u16| self.vm.cell(address);
        let (sp, locals) = (word(SP.into()), self.form.code.functions[entry.function].locals);
        let (top, depth) = (word(sp.wrapping_sub(1)), i32::from(sp) - i32::from(word(LCL.into())));
        let action = match *entry.op {
            _ if taken_by(entry.op) > 0 && depth - i32::from(locals) < taken_by(entry.op) => {
                return Some(Action::Underflow);
            }
            Op::Push(Segment::Local, index) | Op::Pop(Segment::Local, index) if index >= locals => {
                return Some(Action::NoSuchLocal(index));
            }
            Op::Pop(Segment::Temp | Segment::Pointer, _) => None,
            Op::Pop(segment, index) => {
                let place = match segment {
                    Segment::This => word(THIS.into()).wrapping_add(index),
                    Segment::That => word(THAT.into()).wrapping_add(index),
                    _ => index,
                };
                Some(Action::Store { segment, place, value: top })
            }
            Op::Call { ref name, arguments } => {
                let is_operator = [os::MULTIPLY, os::DIVIDE].contains(&name.as_str());
                let arguments = (sp.saturating_sub(arguments)..sp).map(word);
                (!is_operator || self.form.compares_math)
                    .then(|| Action::Call { name, arguments: arguments.collect() })
            }
            Op::Return => Some(Action::Return(top)),
            _ => None,
        };
        let stop = match self.vm.run(1) {
            Stop::Breakpoint => self.vm.run(1),
            stop => stop,
        };
        if stop == Stop::Limit { action } else { Some(Action::Stop(stop)) }
    }

    fn note(&mut self, op: &Op, way: &mut Event<'static>) {
        match *op {
            Op::Push(Segment::Temp | Segment::That, _) => {}
            Op::Push(segment, index) => {
                // `true` is made from 0 or from 1.
                let index = if segment == Segment::Constant { index.max(1) } else { index };
                let token = (u64::from(index) << 3 | segment as u64) + 1;
                for signature in [&mut way.whole_way, &mut way.since_test] {
                    signature.pushes += 1;
                    signature.sum = signature.sum.wrapping_add(token.pow(3));
                }
            }
            Op::IfGoto(_) => {
                way.tests.extend((way.tests.len() < MOST_COMMANDS).then_some(self.position));
                way.since_test = Signature::default();
            }
            _ => {}
        }
        if let (Op::IfGoto(_) | Op::Goto(_), Some(turns)) = (op, &mut self.turns) {
            // In a long loop with no action, the first turns are the telling ones.
            if turns.len() == MOST_TURNS && turns.pop_front_if(|it| it.index < self.count).is_none()
            {
                return;
            }
            let (position, after) = (self.position, self.vm.snapshot());
            turns.push_back(Turn { position, after, index: self.count, way: way.clone() });
        }
    }

    /// Replaces the first argument of the call that has just been made.
    pub fn set_argument(&mut self, value: u16) {
        self.vm.set_cell(self.vm.cell(ARG.into()), value);
    }
}

/// How many values a command takes off the stack. A `return` of nothing may take any word.
fn taken_by(op: &Op) -> i32 {
    match op {
        Op::Push(..) | Op::Label(_) | Op::Goto(_) | Op::Function { .. } | Op::Return => 0,
        Op::Pop(..) | Op::Neg | Op::Not | Op::IfGoto(_) => 1,
        Op::Add | Op::Sub | Op::Eq | Op::Gt | Op::Lt | Op::And | Op::Or => 2,
        Op::Call { arguments, .. } => (*arguments).into(),
    }
}
