//! The code for each command.

use hack_asm::Line;
use hack_asm::debug::Flow;

use super::Translator;
use super::routines::Routine;
use crate::{Command, Op, Segment};

/// Up to this index, stepping A from the segment's base is no longer than adding in D.
const MOST_STEPS_TO_READ: u16 = 3;
const MOST_STEPS_TO_WRITE: u16 = 7;

/// Where a segment's word is.
enum SegmentWord {
    Constant(u16),
    Cell(Line),
    /// At an offset from the address in a register, which is given as its `@` instruction.
    Based(&'static str, u16),
}

impl<'a> Translator<'a> {
    /// Translates the first command, or the first two if they go together, and says how many.
    pub(super) fn commands(&mut self, unit: usize, commands: &'a [Command]) -> usize {
        let op = &commands[0].op;
        if !matches!(op, Op::Push(..) | Op::Label(_)) {
            self.out.comment(op);
        }
        match op {
            Op::Push(segment, index) => {
                let next = commands.get(1).map(|next| &next.op);
                if next.is_some_and(|next| self.push_and_apply(unit, *segment, *index, next)) {
                    return 2;
                }
                self.spill();
                self.out.comment(op);
                self.push(unit, *segment, *index);
            }
            Op::Pop(segment, index) => self.pop(unit, *segment, *index),
            Op::Add => self.apply("@SP AM=M-1 D=D+M"),
            Op::Sub => self.apply("@SP AM=M-1 D=M-D"),
            Op::And => self.apply("@SP AM=M-1 D=D&M"),
            Op::Or => self.apply("@SP AM=M-1 D=D|M"),
            Op::Neg => self.apply("D=-D"),
            Op::Not => self.apply("D=!D"),
            Op::Eq => {
                self.apply("@SP AM=M-1 D=M-D");
                self.is_zero();
            }
            Op::Lt | Op::Gt => {
                self.apply("@R13 M=D");
                self.visit(if *op == Op::Lt { Routine::Less } else { Routine::Greater });
            }
            Op::Label(label) => {
                self.spill();
                self.out.comment(op);
                let label = self.label(unit, label);
                self.out.label(&label);
            }
            Op::Goto(label) => {
                self.spill();
                let label = self.label(unit, label);
                self.out.with(Line::Symbol(label), "0;JMP");
            }
            Op::IfGoto(label) => {
                self.take();
                let label = self.label(unit, label);
                self.out.with(Line::Symbol(label), "D;JNE");
            }
            Op::Call { name, arguments } => self.call(name, *arguments),
            Op::Return => {
                self.take();
                let leave = self.routine(Routine::Return);
                self.out.with(leave, "0;JMP");
            }
            Op::Function { .. } => {}
        }
        1
    }

    /// Leaves the whole stack in RAM.
    pub(super) fn spill(&mut self) {
        if std::mem::take(&mut self.top_in_d) {
            self.out.code("@SP M=M+1 A=M-1 M=D");
        }
    }

    /// Pops into D.
    fn take(&mut self) {
        if !std::mem::take(&mut self.top_in_d) {
            self.out.code("@SP AM=M-1 D=M");
        }
    }

    /// Replaces the top value by what `code` makes of it in D.
    fn apply(&mut self, code: &'static str) {
        self.take();
        self.out.code(code);
        self.top_in_d = true;
    }

    fn is_zero(&mut self) {
        let zero = self.symbols.fresh("$eq");
        self.out.with(Line::Symbol(zero.clone()), "D;JEQ D=-1");
        self.out.label(&zero);
        self.out.code("D=!D");
    }

    pub(super) fn call(&mut self, function: &'a str, arguments: u16) {
        self.spill();
        self.visit(Routine::Entry { function, arguments });
    }

    fn visit(&mut self, routine: Routine<'a>) {
        let back = self.symbols.fresh("$ret");
        self.out.with(Line::Symbol(back.clone()), "D=A");
        let routine = self.routine(routine);
        self.out.with(routine, "0;JMP");
        self.out.flow(Flow::Call);
        self.out.label(&back);
    }

    fn label(&mut self, unit: usize, label: &'a str) -> String {
        let owner = &self.linked.units[unit];
        let module = &self.linked.program.modules[owner.module].name;
        self.symbols.label(unit, owner.head.map_or(module, |head| head.name), label)
    }

    fn place(&mut self, unit: usize, segment: Segment, index: u16) -> SegmentWord {
        let register = |name: String| SegmentWord::Cell(Line::Symbol(name));
        match segment {
            Segment::Constant => SegmentWord::Constant(index),
            Segment::Static => {
                SegmentWord::Cell(self.static_cell(self.linked.units[unit].module, index))
            }
            Segment::Pointer => register(if index == 0 { "THIS" } else { "THAT" }.to_owned()),
            Segment::Temp => register(format!("R{}", hack_platform::TEMP.start + index)),
            Segment::Local => SegmentWord::Based("@LCL", index),
            Segment::Argument => SegmentWord::Based("@ARG", index),
            Segment::This => SegmentWord::Based("@THIS", index),
            Segment::That => SegmentWord::Based("@THAT", index),
        }
    }

    /// Points A at a word, and leaves D alone.
    fn step_to(&mut self, base: &'static str, index: u16) {
        self.out.code(base);
        self.out.code(if index == 0 { "A=M" } else { "A=M+1" });
        (1..index).for_each(|_| self.out.code("A=A+1"));
    }

    fn push(&mut self, unit: usize, segment: Segment, index: u16) {
        match self.place(unit, segment, index) {
            SegmentWord::Constant(0) => self.out.code("D=0"),
            SegmentWord::Constant(1) => self.out.code("D=1"),
            SegmentWord::Constant(value) => self.out.with(Line::Number(value), "D=A"),
            SegmentWord::Cell(cell) => self.out.with(cell, "D=M"),
            SegmentWord::Based(base, ..=MOST_STEPS_TO_READ) => {
                self.step_to(base, index);
                self.out.code("D=M");
            }
            SegmentWord::Based(base, _) => {
                self.out.with(Line::Number(index), "D=A");
                self.out.code(base);
                self.out.code("A=D+M D=M");
            }
        }
        self.top_in_d = true;
    }

    fn pop(&mut self, unit: usize, segment: Segment, index: u16) {
        self.take();
        match self.place(unit, segment, index) {
            SegmentWord::Constant(_) => {}
            SegmentWord::Cell(cell) => self.out.with(cell, "M=D"),
            SegmentWord::Based(base, ..=MOST_STEPS_TO_WRITE) => {
                self.step_to(base, index);
                self.out.code("M=D");
            }
            // D holds the value plus the address, from which each gives the other.
            SegmentWord::Based(base, _) => {
                self.out.code("@R13 M=D");
                self.out.code(base);
                self.out.code("D=D+M");
                self.out.with(Line::Number(index), "D=D+A @R13 A=D-M M=D-A");
            }
        }
    }

    /// Works a pushed word straight into D, if `next` would take it off again and it cannot be a
    /// word of the working stack. Says whether it did.
    fn push_and_apply(&mut self, unit: usize, segment: Segment, index: u16, next: &Op) -> bool {
        let (with_a, with_m) = match next {
            Op::Add => ("D=D+A", "D=D+M"),
            Op::Sub | Op::Eq => ("D=D-A", "D=D-M"),
            Op::And => ("D=D&A", "D=D&M"),
            Op::Or => ("D=D|A", "D=D|M"),
            _ => return false,
        };
        let head = self.linked.units[unit].head;
        let is_safe = match segment {
            Segment::This | Segment::That => false,
            Segment::Local => head.is_some_and(|head| index < head.locals.min(MOST_STEPS_TO_WRITE)),
            Segment::Argument => head.is_some() && index <= MOST_STEPS_TO_READ,
            _ => true,
        };
        if !is_safe {
            return false;
        }
        self.out.comment(format_args!("{}; {next}", Op::Push(segment, index)));
        self.apply("");
        match self.place(unit, segment, index) {
            SegmentWord::Constant(value) => self.out.with(Line::Number(value), with_a),
            SegmentWord::Cell(cell) => self.out.with(cell, with_m),
            SegmentWord::Based(base, _) => {
                self.step_to(base, index);
                self.out.code(with_m);
            }
        }
        if *next == Op::Eq {
            self.is_zero();
        }
        true
    }
}
