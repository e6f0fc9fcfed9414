//! From a checked class to VM code, command for command as the course's Java compiler writes it.

use hack_asm::debug::StatementStart;
use hack_platform::os;
use hack_source::Span;
use hack_vm::{Command, Op, Segment};

use crate::resolve::{Names, Receiver, Scope, Slot};
use crate::syntax::ast::*;
use crate::syntax::literal::{self, LARGEST};

/// The commands, and where the statements of each subroutine start.
pub fn class(class: &Names<'_>) -> (Vec<Command>, Vec<Vec<StatementStart>>) {
    let mut commands = Vec::new();
    let write = |scope| {
        let (commands, starts) = (&mut commands, Vec::new());
        let mut writer = Writer { scope, ifs: 0, whiles: 0, commands, steps: 0, starts };
        writer.prologue();
        scope.subroutine.body.iter().for_each(|body| writer.statements(&body.statements, None));
        writer.starts
    };
    let starts = class.scopes().map(write).collect();
    (commands, starts)
}

/// Writes one subroutine.
struct Writer<'a, 'b> {
    scope: Scope<'a>,
    ifs: usize,
    whiles: usize,
    commands: &'b mut Vec<Command>,
    /// The subroutine's commands so far, labels aside.
    steps: u32,
    starts: Vec<StatementStart>,
}

impl<'a> Writer<'a, '_> {
    fn emit(&mut self, span: Span, ops: impl IntoIterator<Item = Op>) {
        for op in ops {
            self.steps += u32::from(!matches!(op, Op::Label(_)));
            self.commands.push(Command { op, span });
        }
    }

    fn prologue(&mut self) {
        let Scope { outer, subroutine, locals, .. } = self.scope;
        let (span, locals) = (subroutine.name.span, locals.slots.len() as u16);
        self.emit(span, [Op::Function { name: self.scope.full_name(), locals }]);
        let set_this = Op::Pop(Segment::Pointer, 0);
        match subroutine.kind {
            Kind::Function => {}
            Kind::Method => self.emit(span, [Op::Push(Segment::Argument, 0), set_this]),
            Kind::Constructor => {
                let size = constant(outer.class.fields.len() as u16);
                self.emit(span, [size, call(os::ALLOC, 1), set_this]);
            }
        }
    }

    fn statements(&mut self, statements: &'a [Statement<'a>], within: Option<Span>) {
        let mut previous = within;
        for Statement { span, action } in statements {
            let after = previous.replace(*span);
            self.starts.push(StatementStart { step: self.steps, span: *span, after });
            match action {
                Action::Let { target, index, value } => {
                    self.assignment(*span, *target, index.as_ref(), value)
                }
                Action::If { condition, then, otherwise } => {
                    self.choice(*span, condition, then, otherwise.as_deref())
                }
                Action::While { condition, body } => self.repetition(*span, condition, body),
                Action::Do(call) => {
                    self.call(call);
                    self.emit(*span, [Op::Pop(Segment::Temp, 0)]);
                }
                Action::Return(value) => {
                    match value {
                        Some(value) => self.expression(value),
                        None => self.emit(*span, [constant(0)]),
                    }
                    self.emit(*span, [Op::Return]);
                }
            }
        }
    }

    fn assignment(
        &mut self,
        span: Span,
        target: Name<'a>,
        index: Option<&'a Expression<'a>>,
        value: &'a Expression<'a>,
    ) {
        let Some(index) = index else {
            let slot = self.scope.variable(target.text);
            self.expression(value);
            return self.emit(span, slot.map(|slot| Op::Pop(slot.segment, slot.index as u16)));
        };
        self.address(span, target, index);
        self.expression(value);
        let (temp, that) = (Segment::Temp, Segment::That);
        self.emit(
            span,
            [Op::Pop(temp, 0), Op::Pop(Segment::Pointer, 1), Op::Push(temp, 0), Op::Pop(that, 0)],
        );
    }

    fn choice(
        &mut self,
        whole: Span,
        condition: &'a Expression<'a>,
        then: &'a [Statement<'a>],
        otherwise: Option<&'a [Statement<'a>]>,
    ) {
        let (number, span) = (self.ifs, condition.span());
        self.ifs += 1;
        let [taken, skipped, end] =
            ["IF_TRUE", "IF_FALSE", "IF_END"].map(|stem| move || format!("{stem}{number}"));
        self.expression(condition);
        self.emit(span, [Op::IfGoto(taken()), Op::Goto(skipped()), Op::Label(taken())]);
        self.statements(then, Some(whole));
        let Some(otherwise) = otherwise else { return self.emit(span, [Op::Label(skipped())]) };
        self.emit(span, [Op::Goto(end()), Op::Label(skipped())]);
        self.statements(otherwise, Some(whole));
        self.emit(span, [Op::Label(end())]);
    }

    fn repetition(
        &mut self,
        whole: Span,
        condition: &'a Expression<'a>,
        body: &'a [Statement<'a>],
    ) {
        let (number, span) = (self.whiles, condition.span());
        self.whiles += 1;
        let (test, end) = (format!("WHILE_EXP{number}"), format!("WHILE_END{number}"));
        self.emit(span, [Op::Label(test.clone())]);
        self.expression(condition);
        self.emit(span, [Op::Not, Op::IfGoto(end.clone())]);
        self.statements(body, Some(whole));
        self.emit(span, [Op::Goto(test), Op::Label(end)]);
    }

    fn expression(&mut self, expression: &'a Expression<'a>) {
        self.term(&expression.first);
        for (operator, term) in &expression.rest {
            self.term(term);
            let op = match operator.sign {
                b'+' => Op::Add,
                b'-' => Op::Sub,
                b'*' => call(os::MULTIPLY, 2),
                b'/' => call(os::DIVIDE, 2),
                b'&' => Op::And,
                b'|' => Op::Or,
                b'<' => Op::Lt,
                b'>' => Op::Gt,
                _ => Op::Eq,
            };
            self.emit(operator.span, [op]);
        }
    }

    fn term(&mut self, term: &'a Term<'a>) {
        let span = term.span;
        match &term.value {
            Value::Number(written) => self.emit(span, [constant(literal::number(written) as u16)]),
            Value::String(written) => self.string(written, span),
            Value::True => self.word(0xFFFF, span),
            Value::Zero => self.word(0, span),
            Value::This => self.emit(span, [THIS]),
            Value::Variable(name) => self.push_variable(*name),
            Value::Element(array, index) => {
                self.address(span, *array, index);
                self.emit(span, [Op::Pop(Segment::Pointer, 1), Op::Push(Segment::That, 0)]);
            }
            Value::Call(call) => self.call(call),
            Value::Group(inner) => self.expression(inner),
            Value::Negated(operand) if operand.is_lowest_number() => {
                self.word(i16::MIN as u16, span)
            }
            Value::Negated(operand) => {
                self.term(operand);
                self.emit(span, [Op::Neg]);
            }
            Value::Inverted(operand) => {
                self.term(operand);
                self.emit(span, [Op::Not]);
            }
        }
    }

    /// Pushes any 16 bits, though a constant has only 15.
    fn word(&mut self, word: u16, span: Span) {
        if usize::from(word) <= LARGEST {
            self.emit(span, [constant(word)]);
        } else {
            self.emit(span, [constant(!word), Op::Not]);
        }
    }

    fn string(&mut self, written: &str, span: Span) {
        let decoded = literal::string(written);
        self.emit(span, [constant(decoded.codes.len() as u16), call(os::NEW_STRING, 1)]);
        for code in decoded.codes {
            self.word(code, span);
            self.emit(span, [call(os::APPEND_CHAR, 2)]);
        }
    }

    fn address(&mut self, span: Span, array: Name<'a>, index: &'a Expression<'a>) {
        self.expression(index);
        self.push_variable(array);
        self.emit(span, [Op::Add]);
    }

    fn push_variable(&mut self, name: Name<'a>) {
        self.emit(name.span, self.scope.variable(name.text).map(push));
    }

    fn call(&mut self, call: &'a Call<'a>) {
        let target = self.scope.target(call);
        let receiver = target.receiver.map(|receiver| match receiver {
            Receiver::This => THIS,
            Receiver::Variable(slot) => push(slot),
        });
        self.emit(call.owner.unwrap_or(call.name).span, receiver);
        call.arguments.iter().for_each(|argument| self.expression(argument));
        let arguments = target.words_passed() as u16;
        self.emit(call.span, [Op::Call { name: target.full_name(), arguments }]);
    }
}

const THIS: Op = Op::Push(Segment::Pointer, 0);

fn push(slot: Slot<'_>) -> Op {
    Op::Push(slot.segment, slot.index as u16)
}

fn constant(value: u16) -> Op {
    Op::Push(Segment::Constant, value)
}

fn call(name: &str, arguments: u16) -> Op {
    Op::Call { name: name.to_owned(), arguments }
}
