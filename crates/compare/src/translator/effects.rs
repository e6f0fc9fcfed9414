//! What each VM command does to RAM, as the VM interpreter has it.

use std::collections::VecDeque;

use hack_machine::{Fault, Machine, Stop, Vm};
use hack_platform::{ARG, FRAME_WORDS, HEAP, KEYBOARD, LCL, SCRATCH, SP, STACK, TEMP, THAT, THIS};
use hack_source::Span;
use hack_vm::{Op, Segment};

use super::ledger::SCRATCH_ABOVE_STACK;
use super::plan::Plan;
use crate::End;
use crate::code::Entry;
use crate::outcome::cut_short;

/// Where a command reads or writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    /// By its address in the translation.
    At(u16),
    /// A static whose variable has no known name, by the interpreter's address.
    Unnamed(u16),
}

/// One VM command that has run.
#[derive(Clone)]
pub(super) struct Effect<'a> {
    pub position: u32,
    pub entry: Entry<'a>,
    /// The new values, but for SP's. A read of the keyboard stores the count of reads there.
    pub writes: Vec<(Cell, u16)>,
    pub sp: u16,
    /// What a `push` reads.
    pub source: Option<Cell>,
    /// Where a `call` saves its return address, or a `return` finds it.
    pub return_slot: Option<u16>,
    /// Whether an `if-goto` jumps.
    pub is_taken: bool,
    /// Whether this is a `return` that no `call` of the program has led to.
    pub leaves_program: bool,
}

/// A kind of `lt` or `gt` whose subtraction overflows. Translators differ on each kind, by whether
/// they work out x - y or y - x, or look at the signs first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Overflow {
    is_less: bool,
    is_x_negative: bool,
    is_half_range_apart: bool,
}

/// The latest comparison of its kind.
#[derive(Clone, Copy)]
pub(super) struct Overflowed {
    pub kind: Overflow,
    /// How many commands came before it.
    pub index: u64,
    pub span: Span,
    pub operands: [i16; 2],
}

pub(super) struct Effects<'a> {
    plan: &'a Plan<'a>,
    vm: Vm,
    ahead: VecDeque<Effect<'a>>,
    /// Why there are no more commands than those ahead.
    pub end: Option<End>,
    /// Whether that is a loop, as opposed to the last command.
    pub has_halted: bool,
    /// The comparisons that are to give the wrong answer.
    inverted: &'a [Overflow],
    pub overflows: Vec<Overflowed>,
    /// Of the calls that the program has made and that are under way.
    return_slots: Vec<u16>,
    highest_sp: u16,
}

impl<'a> Effects<'a> {
    pub fn new(plan: &'a Plan<'a>, mut vm: Vm, inverted: &'a [Overflow]) -> Self {
        (vm.stop_at.idle, vm.stop_at.wild_address) = (true, true);
        Self {
            plan,
            highest_sp: vm.word(SP.into()),
            vm,
            ahead: VecDeque::new(),
            end: None,
            has_halted: false,
            inverted,
            overflows: Vec::new(),
            return_slots: Vec::new(),
        }
    }

    /// The command that comes so many after the next.
    pub fn get(&mut self, index: usize) -> Option<&Effect<'a>> {
        while self.ahead.len() <= index && self.end.is_none() {
            match self.step() {
                Ok(effect) => self.ahead.push_back(effect),
                Err(end) => self.end = Some(end),
            }
        }
        self.ahead.get(index)
    }

    pub fn accept(&mut self) -> Option<Effect<'a>> {
        self.get(0)?;
        self.ahead.pop_front()
    }

    pub fn reads_keys(&self) -> bool {
        self.vm.input().reads() > 0
    }

    fn step(&mut self) -> Result<Effect<'a>, End> {
        let position = self.vm.position();
        let Some(entry) = self.plan.code.at(position) else {
            let stop = self.vm.run(1);
            return Err(self.end_at(stop, self.vm.span_at(position)));
        };
        let [sp, lcl, arg] = [SP, LCL, ARG].map(|register| self.vm.word(register.into()));
        if !(STACK..=HEAP).contains(&sp) {
            return Err(cut(&format!("SP is {}, outside the stack", sp as i16), Some(entry.span)));
        }
        let operands = [2, 1].map(|depth| self.vm.cell(sp.wrapping_sub(depth)));
        let operand = match *entry.op {
            Op::Push(segment, index) | Op::Pop(segment, index) => {
                self.cell(position, segment, index)
            }
            _ => Ok(None),
        };
        let operand = operand.map_err(|why| {
            End::Cut(
                cut_short(&why, Some(entry.span))
                    .with_help("if the program needs values in RAM, give them with `--set`"),
            )
        })?;
        let before = self.vm.cycles();
        match self.vm.run(1) {
            Stop::Limit => {}
            Stop::Halted if self.vm.cycles() > before => {
                (self.end, self.has_halted) = (Some(End::Finished), true);
            }
            stop => return Err(self.end_at(stop, Some(entry.span))),
        }
        if matches!(entry.op, Op::Lt | Op::Gt) {
            self.settle_overflow(entry, operands.map(|word| word as i16), before);
        }

        let new_sp = self.vm.word(SP.into());
        self.highest_sp = self.highest_sp.max(new_sp);
        let now = |address: u16| (Cell::At(address), self.vm.word(address));
        let mut effect = Effect {
            position,
            entry,
            writes: Vec::new(),
            sp: new_sp,
            source: None,
            return_slot: None,
            is_taken: false,
            leaves_program: false,
        };
        match entry.op {
            Op::Push(..) => {
                effect.source = operand;
                effect.writes.push(now(sp));
                if let Some(keyboard @ Cell::At(KEYBOARD)) = operand {
                    effect.writes.push((keyboard, self.vm.input().reads() as u16));
                }
            }
            Op::Pop(..) => {
                let target = operand.filter(|&cell| cell != Cell::At(KEYBOARD));
                effect.writes.extend(target.map(|cell| (cell, operands[1])));
            }
            Op::Label(_) | Op::Goto(_) => {}
            Op::IfGoto(_) => effect.is_taken = operands[1] != 0,
            Op::Function { .. } => effect.writes.extend((sp..new_sp).map(now)),
            Op::Call { .. } => {
                effect.writes.extend((sp..new_sp).chain([ARG, LCL].map(u16::from)).map(now));
                effect.return_slot = Some(sp);
                self.return_slots.push(sp);
            }
            Op::Return => {
                let registers = [THAT, THIS, ARG, LCL].map(u16::from);
                effect.writes.extend([arg].into_iter().chain(registers).map(now));
                effect.return_slot = Some(lcl - FRAME_WORDS);
                effect.leaves_program = self.return_slots.pop().is_none();
                self.end = effect.leaves_program.then_some(End::Finished);
            }
            _ => effect.writes.push(now(new_sp - 1)),
        }
        Ok(effect)
    }

    /// The word of a segment. It fails where the book leaves the word to the translator.
    fn cell(&self, position: u32, segment: Segment, index: u16) -> Result<Option<Cell>, String> {
        let base = match segment {
            Segment::Constant => return Ok(None),
            Segment::Static => {
                let binding = self.plan.binding(position);
                return Ok(binding.variable.map(Cell::At).or(binding.vm_cell.map(Cell::Unnamed)));
            }
            Segment::Temp => return Ok(Some(Cell::At(TEMP.start + index))),
            Segment::Pointer => return Ok(Some(Cell::At(u16::from(THIS) + index))),
            Segment::Local => LCL,
            Segment::Argument => ARG,
            Segment::This => THIS,
            Segment::That => THAT,
        };
        let address = self.vm.word(base.into()).wrapping_add(index);
        let above_stack =
            self.vm.word(SP.into())..self.highest_sp.saturating_add(SCRATCH_ABOVE_STACK).min(HEAP);
        let is_read = matches!(self.plan.code.at(position).map(|it| it.op), Some(Op::Push(..)));
        if address == u16::from(SP)
            || (SCRATCH.start..STACK).contains(&address)
            || is_read && above_stack.contains(&address)
            || self.return_slots.binary_search(&address).is_ok()
        {
            return Err(format!(
                "`{segment} {index}` is RAM[{address}], which each translator uses in its own way"
            ));
        }
        Ok(Some(Cell::At(address)))
    }

    fn settle_overflow(&mut self, entry: Entry<'a>, operands @ [x, y]: [i16; 2], index: u64) {
        if x.checked_sub(y).and(y.checked_sub(x)).is_some() {
            return;
        }
        let kind = Overflow {
            is_less: *entry.op == Op::Lt,
            is_x_negative: x < 0,
            is_half_range_apart: x.wrapping_sub(y) == i16::MIN,
        };
        self.overflows.retain(|earlier| earlier.kind != kind);
        self.overflows.push(Overflowed { kind, index, span: entry.span, operands });
        if self.inverted.contains(&kind) {
            let top = self.vm.word(SP.into()) - 1;
            self.vm.set_word(top, !self.vm.word(top));
        }
    }

    fn end_at(&self, stop: Stop, span: Option<Span>) -> End {
        match stop {
            Stop::KeysUsedUp => End::KeysUsedUp,
            Stop::Fault(Fault::Missing(name)) => {
                End::Cut(cut_short(&format!("there is no function `{name}`"), span).with_help(
                    "to go on, put the .vm file that has it in the folder, and translate them all",
                ))
            }
            Stop::Fault(fault) => cut(&fault.to_string(), span),
            Stop::WildAddress(address) => {
                cut(&format!("address {} is outside memory", address as i16), span)
            }
            _ => End::Finished,
        }
    }
}

fn cut(reason: &str, span: Option<Span>) -> End {
    End::Cut(cut_short(reason, span))
}
