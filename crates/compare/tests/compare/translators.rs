//! Correct VM translators, written as students write them.

use std::collections::HashMap;

use hack_source::Span;
use hack_vm::{Op, Program, Segment};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// All in line, with the book's names. It pops each operand, and subtracts to compare.
    Plain,
    /// Shared routines before the program, variables of its own, other names, and a final loop.
    Shared,
    /// Works in place, with no names of the book's. Statics have numbered cells from 240 down,
    /// and `return` borrows two `temp` words.
    Terse,
}

/// What a line is the translation of.
#[derive(Clone, Debug, PartialEq)]
pub enum Owner {
    StartUp,
    Command(Span),
    /// The routine for all commands with this first word.
    Routine(String),
    FinalLoop,
}

pub fn translate(program: &Program, style: Style) -> Vec<(String, Owner)> {
    let (lines, numbers) = Default::default();
    let mut out = Writer { style, lines, owner: Owner::StartUp, scope: String::new(), numbers };
    if style == Style::Shared {
        out.code("@$begin 0;JMP");
        out.routines();
        out.owner = Owner::StartUp;
        out.code("($begin)");
    }
    if program.modules.iter().any(|module| module.name == "Sys") {
        out.code("@256 D=A @SP M=D");
        out.call("Sys.init", 0);
    }
    for module in program.modules.iter().rev() {
        out.scope.clone_from(&module.name);
        for command in &module.commands {
            out.owner = Owner::Command(command.span);
            out.command(&command.op, &module.name);
        }
    }
    if style == Style::Shared {
        out.owner = Owner::FinalLoop;
        out.code("($end) @$end 0;JMP");
    }
    out.lines
}

struct Writer {
    style: Style,
    lines: Vec<(String, Owner)>,
    owner: Owner,
    scope: String,
    /// Of the terse style's statics and labels, in order of first use.
    numbers: [HashMap<String, usize>; 2],
}

impl Writer {
    fn code(&mut self, text: &str) {
        let (push, pop) = match self.style {
            Style::Plain => ("@SP A=M M=D @SP M=M+1", "@SP M=M-1 A=M D=M"),
            Style::Shared => ("@SP M=M+1 A=M-1 M=D", "@SP AM=M-1 D=M"),
            Style::Terse => ("@SP AM=M+1 A=A-1 M=D", "@SP AM=M-1 D=M"),
        };
        let text = text.replace("PUSH", push).replace("POP", pop);
        self.lines.extend(text.split_whitespace().map(|it| (it.to_owned(), self.owner.clone())));
    }

    fn fresh(&self) -> String {
        format!("_{}", self.lines.len())
    }

    fn number(&mut self, table: usize, name: String) -> usize {
        let next = self.numbers[table].len();
        *self.numbers[table].entry(name).or_insert(next)
    }

    fn label(&mut self, label: &str) -> String {
        match self.style {
            Style::Plain => format!("{}${label}", self.scope),
            Style::Shared => format!("L:{}:{label}", self.scope),
            Style::Terse => format!("L{}", self.number(0, format!("{} {label}", self.scope))),
        }
    }

    fn function(&mut self, name: &str) -> String {
        match self.style {
            Style::Plain => name.to_owned(),
            Style::Shared => format!("FN_{name}"),
            Style::Terse => format!("L{}", self.number(0, name.to_owned())),
        }
    }

    fn command(&mut self, op: &Op, module: &str) {
        let text = match op {
            Op::Push(Segment::Constant, value) => format!("@{value} D=A PUSH"),
            &Op::Push(segment, index) => match self.place(segment, index, module) {
                Ok(cell) => format!("@{cell} D=M PUSH"),
                Err(base) => format!("@{base} D=M @{index} A=D+A D=M PUSH"),
            },
            &Op::Pop(segment, index) => match (self.place(segment, index, module), self.style) {
                (Ok(cell), _) => format!("POP @{cell} M=D"),
                (Err(base), Style::Plain) => {
                    format!("@{base} D=M @{index} D=D+A @R13 M=D POP @R13 A=M M=D")
                }
                (Err(base), Style::Shared) => {
                    format!(
                        "POP @value M=D @{index} D=A @{base} D=D+M @place M=D @value D=M @place A=M M=D"
                    )
                }
                (Err(base), Style::Terse) => {
                    format!("@{base} D=M @{index} D=D+A @SP AM=M-1 D=D+M A=D-M M=D-A")
                }
            },
            Op::Add => self.binary("D+M"),
            Op::Sub => self.binary("M-D"),
            Op::And => self.binary("D&M"),
            Op::Or => self.binary("D|M"),
            Op::Neg => self.unary('-'),
            Op::Not => self.unary('!'),
            Op::Eq | Op::Lt | Op::Gt => self.comparison(op),
            Op::Label(label) => format!("({})", self.label(label)),
            Op::Goto(label) => format!("@{} 0;JMP", self.label(label)),
            Op::IfGoto(label) if self.style == Style::Shared => {
                format!(
                    "POP @{skip} D;JEQ @{} 0;JMP ({skip})",
                    self.label(label),
                    skip = self.fresh()
                )
            }
            Op::IfGoto(label) => format!("POP @{} D;JNE", self.label(label)),
            Op::Function { name, locals } => {
                self.scope.clone_from(name);
                let zero = if self.style == Style::Plain { " @0 D=A PUSH" } else { " D=0 PUSH" };
                format!("({}){}", self.function(name), zero.repeat((*locals).into()))
            }
            Op::Call { name, arguments } => return self.call(name, *arguments),
            Op::Return => match self.style {
                Style::Plain => leave("R13", "R14"),
                Style::Shared => "@$return 0;JMP".to_owned(),
                Style::Terse => leave("R11", "R12"),
            },
        };
        self.code(&text);
    }

    /// A cell, or the pointer to a segment.
    fn place(
        &mut self,
        segment: Segment,
        index: u16,
        module: &str,
    ) -> Result<String, &'static str> {
        match segment {
            Segment::Static if self.style == Style::Terse => {
                Ok((240 - self.number(1, format!("{module}.{index}"))).to_string())
            }
            Segment::Static => Ok(format!("{module}.{index}")),
            Segment::Temp => Ok(format!("R{}", 5 + index)),
            Segment::Pointer => Ok(format!("R{}", 3 + index)),
            Segment::Local => Err("LCL"),
            Segment::Argument => Err("ARG"),
            Segment::This => Err("THIS"),
            Segment::That | Segment::Constant => Err("THAT"),
        }
    }

    fn binary(&self, sum: &str) -> String {
        match self.style {
            Style::Plain => format!("POP @SP M=M-1 A=M D={sum} PUSH"),
            _ => format!("POP A=A-1 M={sum}"),
        }
    }

    fn unary(&self, sign: char) -> String {
        match self.style {
            Style::Plain => format!("POP D={sign}D PUSH"),
            _ => format!("@SP A=M-1 M={sign}M"),
        }
    }

    fn comparison(&self, op: &Op) -> String {
        let (name, jump) = (self.fresh(), op.to_string().to_uppercase());
        match self.style {
            Style::Plain => format!(
                "POP @SP M=M-1 A=M D=M-D @T{name} D;J{jump} D=0 @E{name} 0;JMP (T{name}) D=-1 (E{name}) PUSH"
            ),
            Style::Shared => format!("@{name} D=A @${op} 0;JMP ({name})"),
            Style::Terse => {
                format!("POP A=A-1 D=M-D M=-1 @{name} D;J{jump} @SP A=M-1 M=0 ({name})")
            }
        }
    }

    fn call(&mut self, name: &str, arguments: u16) {
        let (back, function) = (self.fresh(), self.function(name));
        self.code(&match self.style {
            Style::Shared => format!(
                "@{arguments} D=A @count M=D @{function} D=A @callee M=D @{back} D=A @$call 0;JMP ({back})"
            ),
            _ => format!(
                "@{back} D=A {SAVE} @SP D=M @{} D=D-A @ARG M=D @SP D=M @LCL M=D @{function} 0;JMP ({back})",
                arguments + 5
            ),
        });
    }

    fn routines(&mut self) {
        let call =
            format!("{SAVE} @SP D=M @LCL M=D @count D=D-M @5 D=D-A @ARG M=D @callee A=M 0;JMP");
        // These work out y - x, and so overflow in other cases than the book's.
        let compare = |name: &str, jump: &str| {
            format!(
                "@R15 M=D POP A=A-1 D=D-M M=0 @$no{name} D;{jump} @SP A=M-1 M=-1 ($no{name}) @R15 A=M 0;JMP"
            )
        };
        let comparisons = [("eq", "JNE"), ("lt", "JLE"), ("gt", "JGE")];
        let others = [("call", call), ("return", leave("frame", "back"))];
        for (name, text) in
            comparisons.map(|it| (it.0, compare(it.0, it.1))).into_iter().chain(others)
        {
            self.owner = Owner::Routine(name.to_owned());
            self.code(&format!("(${name}) {text}"));
        }
    }
}

/// Pushes a frame, with the return address in D.
const SAVE: &str = "PUSH @LCL D=M PUSH @ARG D=M PUSH @THIS D=M PUSH @THAT D=M PUSH";

fn leave(frame: &str, back: &str) -> String {
    let restore = ["THAT", "THIS", "ARG", "LCL"].map(|it| format!("@{frame} AM=M-1 D=M @{it} M=D"));
    format!(
        "@LCL D=M @{frame} M=D @5 A=D-A D=M @{back} M=D POP @ARG A=M M=D D=A+1 @SP M=D {} @{back} A=M 0;JMP",
        restore.join(" ")
    )
}
