//! Code that many commands share. A routine that comes back takes its return address in D.

use hack_asm::Line;
use hack_asm::debug::{Event, Flow, Unwind};
use hack_platform::FRAME_WORDS;

use super::Translator;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Routine<'a> {
    /// Names a function and its count of arguments to `Call`, so that each call is four words.
    Entry {
        function: &'a str,
        arguments: u16,
    },
    Call,
    /// Takes the result in D.
    Return,
    /// Pops x, and gives `x < R13` in D.
    Less,
    /// Pops x, and gives `x > R13` in D.
    Greater,
    Overflow,
    Missing(&'a str),
}

impl Routine<'_> {
    pub fn label(self) -> String {
        match self {
            Routine::Entry { function, arguments } => format!("{function}$call{arguments}"),
            Routine::Missing(function) => format!("{function}$missing"),
            Routine::Call => "$call".to_owned(),
            Routine::Return => "$return".to_owned(),
            Routine::Less => "$lt".to_owned(),
            Routine::Greater => "$gt".to_owned(),
            Routine::Overflow => "$overflow".to_owned(),
        }
    }
}

impl<'a> Translator<'a> {
    /// The `@` line for `routine`, which will be written at the end.
    pub(super) fn routine(&mut self, routine: Routine<'a>) -> Line {
        let (label, is_new) = self.symbols.routine(routine);
        self.routines.extend(is_new.then_some(routine));
        Line::Symbol(label)
    }

    pub(super) fn write_routines(&mut self) {
        let mut written = 0;
        while let Some(&routine) = self.routines.get(written) {
            written += 1;
            match routine {
                Routine::Entry { function, arguments } => self.entry(function, arguments),
                Routine::Call => self.call_routine(),
                Routine::Return => self.return_routine(),
                Routine::Less | Routine::Greater => self.comparison(routine),
                Routine::Overflow => {
                    self.begin(routine, "(stack overflow)", Unwind::Standard, "the stack is full");
                    self.dead_end(Event::StackOverflow);
                }
                Routine::Missing(name) => {
                    self.begin(
                        routine,
                        "(missing function)",
                        Unwind::Standard,
                        "there is no such function",
                    );
                    self.dead_end(Event::Missing(name.to_owned()));
                }
            }
        }
    }

    fn begin(&mut self, routine: Routine<'a>, name: &str, unwind: Unwind, purpose: &str) {
        let function = self.out.add_function(name.to_owned());
        self.out.enter(function, None, unwind);
        self.out.comment("");
        self.out.comment(purpose);
        self.out.label(&self.symbols.routine(routine).0);
    }

    fn entry(&mut self, name: &'a str, arguments: u16) {
        let routine = Routine::Entry { function: name, arguments };
        let target = match self.linked.functions.get(name) {
            Some(at) => {
                let span = self.linked.units[*at].head.map(|head| head.span);
                self.out.enter(self.functions[at], span, Unwind::Root);
                self.out.comment("");
                self.out.label(&self.symbols.routine(routine).0);
                Line::Symbol(self.symbols.function(name))
            }
            None => {
                self.begin(routine, "(missing function)", Unwind::Root, "a call that goes nowhere");
                self.routine(Routine::Missing(name))
            }
        };
        self.out.code("@SP A=M M=D");
        self.out.with(target, "D=A @R14 M=D");
        self.out
            .with(Line::Number((arguments + FRAME_WORDS).min(hack_platform::ADDRESS_MASK)), "D=A");
        let call = self.routine(Routine::Call);
        self.out.with(call, "0;JMP");
    }

    fn call_routine(&mut self) {
        let purpose =
            "call: the return address is at SP, the function in R14, and arguments + 5 in D";
        self.begin(Routine::Call, "(call)", Unwind::Root, purpose);
        self.out.code(
            "@R13 M=D
             @LCL D=M @SP AM=M+1 M=D
             @ARG D=M @SP AM=M+1 M=D
             @THIS D=M @SP AM=M+1 M=D
             @THAT D=M @SP AM=M+1 M=D
             @SP MD=M+1 @LCL M=D
             @R13 D=D-M @ARG M=D
             @R14 A=M 0;JMP",
        );
    }

    fn return_routine(&mut self) {
        self.begin(Routine::Return, "(return)", Unwind::Root, "return: the result is in D");
        self.out.code(
            "@R13 M=D
             @LCL D=M @5 A=D-A D=M @R14 M=D
             @R13 D=M @ARG A=M M=D D=A+1 @SP M=D
             @LCL AM=M-1 D=M @THAT M=D
             @LCL AM=M-1 D=M @THIS M=D
             @LCL AM=M-1 D=M @ARG M=D
             @LCL A=M-1 D=M @LCL M=D
             @R14 A=M 0;JMP",
        );
        self.out.flow(Flow::Return);
    }

    /// Subtracts only when the signs agree, where the difference cannot overflow.
    fn comparison(&mut self, routine: Routine<'a>) {
        let (name, purpose, test) = match routine {
            Routine::Less => ("(lt)", "pop x, and give x < R13 in D", "D;JLT"),
            _ => ("(gt)", "pop x, and give x > R13 in D", "D;JGT"),
        };
        self.begin(routine, name, Unwind::Cell(15), purpose);
        let [negative, subtract, yes, no] = ["negative", "subtract", "true", "false"]
            .map(|part| self.symbols.fresh(&format!("{}.{part}", routine.label())));
        let (if_less, if_greater) =
            if routine == Routine::Less { (&yes, &no) } else { (&no, &yes) };
        let to = |label: &String| Line::Symbol(label.clone());

        self.out.code("@R15 M=D @SP AM=M-1 D=M");
        self.out.with(to(&negative), "D;JLT @R13 D=M");
        self.out.with(to(if_greater), "D;JLT");
        self.out.label(&subtract);
        self.out.code("@SP A=M D=M-D");
        self.out.with(to(&yes), test);
        for (label, result) in [(&no, "D=0 @R15 A=M 0;JMP"), (&yes, "D=-1 @R15 A=M 0;JMP")] {
            self.out.label(label);
            self.out.code(result);
            self.out.flow(Flow::Return);
        }
        self.out.label(&negative);
        self.out.code("@R13 D=M");
        self.out.with(to(&subtract), "D;JLT");
        self.out.with(to(if_less), "0;JMP");
    }
}
