//! From the tree to VM code, command for command as the course's Java compiler writes it.
//! Names are resolved, and so checked, on the way.

mod names;

use hack_source::{Diagnostic, Span};
use hack_vm::{Command, Op, Segment};
use rustc_hash::FxHashSet;

use self::names::needs_object;
use crate::ast::*;
use crate::classes::{Classes, Target};
use crate::report::Report;
use crate::scope::{LARGEST, Table, too_many};
use crate::{flow, lints, literal};

pub fn class<'a>(
    class: &'a Class<'a>,
    text: &'a str,
    classes: &'a Classes<'a>,
    report: &mut Report,
) -> Vec<Command> {
    let mut statics = Table::new(Segment::Static, 0, &class.statics, classes, report);
    let mut fields = Table::new(Segment::This, 0, &class.fields, classes, report);
    let mut commands = Vec::new();
    for subroutine in &class.subroutines {
        check_heading(class, subroutine, classes, report);
        let Some(body) = &subroutine.body else { continue };
        let first = usize::from(subroutine.kind == Kind::Method);
        let parameters =
            Table::new(Segment::Argument, first, &subroutine.parameters, classes, report);
        let mut locals = Table::new(Segment::Local, 0, &body.locals, classes, report);
        parameters.check_hidden(&body.locals, &mut locals, report);
        flow::check(subroutine, body, report);
        let mut writer = Writer {
            class,
            subroutine,
            text,
            classes,
            parameters,
            locals,
            fields: &mut fields,
            statics: &mut statics,
            undeclared: FxHashSet::default(),
            ifs: 0,
            whiles: 0,
            commands: &mut commands,
            report,
        };
        writer.prologue(body);
        writer.statements(&body.statements);
        writer.locals.warn_unused("variable", writer.report);
    }
    if class.subroutines.iter().all(|subroutine| subroutine.body.is_some()) {
        statics.warn_unused("static", report);
        fields.warn_unused("field", report);
    }
    commands
}

fn check_heading(
    class: &Class<'_>,
    subroutine: &Subroutine<'_>,
    classes: &Classes<'_>,
    report: &mut Report,
) {
    let (owner, name, result) = (class.name.text, subroutine.name, subroutine.result);
    if let Some(first) = classes.subroutine(owner, name.text)
        && first.name.span.file == name.span.file
        && first.name.span != name.span
    {
        report.error(|| {
            Diagnostic::error(format!("`{owner}.{}` is declared twice", name.text))
                .at(name.span, "declared again here")
                .at(first.name.span, "first declared here")
                .with_help("Jack has no overloading: give each subroutine a name of its own")
        });
    }
    if (owner, name.text) == ("Main", "main") {
        lints::entry_point(subroutine, report);
    }
    if subroutine.kind == Kind::Constructor && result.text != owner {
        report.error(|| {
            Diagnostic::error("a constructor's type must be its own class")
                .at(result.span, format!("write `{owner}` here"))
        });
    } else if !subroutine.is_void() {
        classes.check_type(result, report);
    }
}

/// Writes one subroutine.
struct Writer<'a, 'b> {
    class: &'a Class<'a>,
    subroutine: &'a Subroutine<'a>,
    text: &'a str,
    classes: &'a Classes<'a>,
    parameters: Table<'a>,
    locals: Table<'a>,
    fields: &'b mut Table<'a>,
    statics: &'b mut Table<'a>,
    /// Names that have had their error.
    undeclared: FxHashSet<&'a str>,
    ifs: usize,
    whiles: usize,
    commands: &'b mut Vec<Command>,
    report: &'b mut Report,
}

impl<'a> Writer<'a, '_> {
    fn emit(&mut self, span: Span, ops: impl IntoIterator<Item = Op>) {
        self.commands.extend(ops.into_iter().map(|op| Command { op, span }));
    }

    fn prologue(&mut self, body: &Body<'_>) {
        let Name { text, span } = self.subroutine.name;
        let name = [self.class.name.text, ".", text].concat();
        self.emit(span, [Op::Function { name, locals: body.locals.len() as u16 }]);
        let set_this = Op::Pop(Segment::Pointer, 0);
        match self.subroutine.kind {
            Kind::Function => {}
            Kind::Method => self.emit(span, [Op::Push(Segment::Argument, 0), set_this]),
            Kind::Constructor => {
                let size = constant(self.class.fields.len() as u16);
                self.emit(span, [size, call("Memory.alloc", 1), set_this]);
            }
        }
    }

    fn statements(&mut self, statements: &'a [Statement<'a>]) {
        for Statement { span, action } in statements {
            match action {
                Action::Let { target, index, value } => {
                    self.assignment(*span, *target, index.as_ref(), value)
                }
                Action::If { condition, then, otherwise } => {
                    self.choice(condition, then, otherwise.as_deref())
                }
                Action::While { condition, body } => self.repetition(condition, body),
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
            let slot = self.variable(target);
            self.expression(value);
            return self.emit(span, slot.map(|slot| Op::Pop(slot.segment, slot.index)));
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
        self.statements(then);
        let Some(otherwise) = otherwise else { return self.emit(span, [Op::Label(skipped())]) };
        self.emit(span, [Op::Goto(end()), Op::Label(skipped())]);
        self.statements(otherwise);
        self.emit(span, [Op::Label(end())]);
    }

    fn repetition(&mut self, condition: &'a Expression<'a>, body: &'a [Statement<'a>]) {
        let (number, span) = (self.whiles, condition.span());
        self.whiles += 1;
        let (test, end) = (format!("WHILE_EXP{number}"), format!("WHILE_END{number}"));
        self.emit(span, [Op::Label(test.clone())]);
        self.expression(condition);
        self.emit(span, [Op::Not, Op::IfGoto(end.clone())]);
        self.statements(body);
        self.emit(span, [Op::Goto(test), Op::Label(end)]);
    }

    fn expression(&mut self, expression: &'a Expression<'a>) {
        lints::precedence(expression, self.text, self.report);
        self.term(&expression.first);
        for (operator, term) in &expression.rest {
            self.term(term);
            let op = match operator.sign {
                b'+' => Op::Add,
                b'-' => Op::Sub,
                b'*' => call("Math.multiply", 2),
                b'/' => call("Math.divide", 2),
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
            Value::Number(written) => {
                lints::number(written, span, self.report);
                self.emit(span, [constant(literal::number(written) as u16)]);
            }
            Value::String(written) => self.string(written, span),
            Value::True => self.word(0xFFFF, span),
            Value::Zero => self.word(0, span),
            Value::This => self.this(span),
            Value::Variable(name) => self.push_variable(*name),
            Value::Element(array, index) => {
                self.address(span, *array, index);
                self.emit(span, [Op::Pop(Segment::Pointer, 1), Op::Push(Segment::That, 0)]);
            }
            Value::Call(call) => self.call(call),
            Value::Group(inner) => self.expression(inner),
            Value::Negated(operand) if matches!(operand.value, Value::Number(written) if literal::number(written) == 0x8000) =>
            {
                self.word(0x8000, span);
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
        lints::string(written, &decoded, span, self.report);
        if decoded.codes.len() > LARGEST {
            return self.report.error(|| too_many("characters in one string", span));
        }
        self.emit(span, [constant(decoded.codes.len() as u16), call("String.new", 1)]);
        for code in decoded.codes {
            self.word(code, span);
            self.emit(span, [call("String.appendChar", 2)]);
        }
    }

    fn address(&mut self, span: Span, array: Name<'a>, index: &'a Expression<'a>) {
        self.expression(index);
        self.push_variable(array);
        self.emit(span, [Op::Add]);
    }

    fn push_variable(&mut self, name: Name<'a>) {
        let slot = self.variable(name);
        self.emit(name.span, slot.map(|slot| Op::Push(slot.segment, slot.index)));
    }

    fn this(&mut self, span: Span) {
        if self.subroutine.kind == Kind::Function {
            self.report.error(|| needs_object("`this`", span, self.subroutine));
        }
        self.emit(span, [Op::Push(Segment::Pointer, 0)]);
    }

    fn call(&mut self, call: &'a Call<'a>) {
        let own_class = self.class.name.text;
        let target = match call.owner.map(|owner| (owner, self.find(owner.text))) {
            Some((owner, Some(slot))) => {
                self.emit(owner.span, [Op::Push(slot.segment, slot.index)]);
                Target { call, class: slot.variable.type_name.text, on_object: true }
            }
            Some((owner, None)) => Target { call, class: owner.text, on_object: false },
            None => {
                self.emit(call.name.span, [Op::Push(Segment::Pointer, 0)]);
                Target { call, class: own_class, on_object: true }
            }
        };
        self.check_call(&target);
        for argument in &call.arguments {
            self.expression(argument);
        }
        self.emit(
            call.span,
            [Op::Call { name: target.full_name(), arguments: target.words_passed() as u16 }],
        );
    }
}

fn constant(value: u16) -> Op {
    Op::Push(Segment::Constant, value)
}

fn call(name: &str, arguments: u16) -> Op {
    Op::Call { name: name.to_owned(), arguments }
}
