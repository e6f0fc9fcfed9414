//! Finds conditions that take a number or an object for `true`, by following values through the
//! whole program.
//!
//! `if (x)` and `while (~x)` test for 0, as other languages do. `while (x)` and `if (~x)` test for
//! -1, so they are the ones that are checked.

use hack_platform::{KEYBOARD, os};
use hack_source::{Diagnostic, Fix, Span};
use hack_vm::Segment;
use rustc_hash::FxHashMap;

use super::flow;
use super::truth::{Cell, Cells, Source};
use crate::report::{Lint, Report};
use crate::resolve::{Names, Scope};
use crate::syntax::ast::*;
use crate::syntax::literal;

/// Checks the user's classes, each with its report.
pub fn check(users: &mut [(&Names<'_>, &mut Report)]) {
    let (mut cells, mut declared) = (Cells::default(), FxHashMap::default());
    let mut tests_of = |class: &Names<'_>| {
        let mut tests = Vec::new();
        for scope in class.scopes() {
            let mut walker =
                Walker { scope, cells: &mut cells, declared: &mut declared, tests: &mut tests };
            scope.subroutine.body.iter().for_each(|body| walker.statements(&body.statements));
        }
        tests
    };
    let tests: Vec<Vec<Test>> = users.iter().map(|(class, _)| tests_of(class)).collect();
    cells.settle();
    for (tests, (_, report)) in tests.iter().zip(users) {
        tests.iter().for_each(|test| test.judge(&cells, report));
    }
}

/// A condition that holds, or fails, only for -1.
struct Test {
    form: Form,
    /// The values that `&` and `|` join in it.
    operands: Vec<(Source, Span)>,
}

#[derive(Clone, Copy)]
enum Form {
    While,
    /// With the place of its `~` and operand.
    IfNot(Span),
}

impl Test {
    fn judge(&self, cells: &Cells, report: &mut Report) {
        let doubt = |&(source, span)| Some((cells.other_than_truth(source)?, span));
        let Some((what, span)) = self.operands.iter().find_map(doubt) else { return };
        let zero = if what == "an object" { "null" } else { "0" };
        match self.form {
            Form::While => report.warn(Lint::LoopCondition, || {
                Diagnostic::warning(format!("`while` needs `true`, and is given {what}"))
                    .at(span, "the loop ends unless this is `true`, which is -1")
                    .with_help(format!(
                        "to go on while it is not {zero}, write `while (~(... = {zero}))`"
                    ))
                    .with_fix(flow::while_not_zero(span, zero))
            }),
            Form::IfNot(whole) => report.warn(Lint::Inverted, || {
                let sign = Span { end: whole.start + 1, ..whole };
                let fix = Fix::new(format!("Write `... = {zero}`"), sign, "");
                Diagnostic::warning(format!("`~` of {what} is true whether or not it is {zero}"))
                    .at(span, "`~` flips every bit, so only -1 becomes false")
                    .with_help(format!("to test for {zero}, write `if (... = {zero})`"))
                    .with_fix(fix.and(whole.after(), format!(" = {zero}")))
            }),
        }
    }
}

/// Goes through one subroutine.
struct Walker<'a, 'b> {
    scope: Scope<'a>,
    cells: &'b mut Cells,
    /// The cells of variables and of subroutines' results, by the name in their declaration.
    declared: &'b mut FxHashMap<Span, Cell>,
    tests: &'b mut Vec<Test>,
}

impl<'a> Walker<'a, '_> {
    fn cell(&mut self, Variable { name, type_name }: Variable<'_>) -> Cell {
        *self.declared.entry(name.span).or_insert_with(|| {
            if self.scope.outer.classes.has(type_name.text) {
                return self.cells.add_object();
            }
            let cell = self.cells.add();
            if type_name.text == "char" {
                self.cells.give(cell, Source::Number);
            }
            cell
        })
    }

    fn variable(&mut self, name: Name<'_>) -> Option<Cell> {
        self.scope.variable(name.text).map(|slot| self.cell(*slot.variable))
    }

    fn result(&mut self, subroutine: &Subroutine<'_>) -> Cell {
        self.cell(Variable { name: subroutine.name, type_name: subroutine.result })
    }

    fn give(&mut self, cell: Option<Cell>, value: &'a Expression<'a>) {
        let source = self.expression(value);
        cell.into_iter().for_each(|cell| self.cells.give(cell, source));
    }

    fn statements(&mut self, statements: &'a [Statement<'a>]) {
        for (at, statement) in statements.iter().enumerate() {
            match &statement.action {
                Action::Let { target, index, value } => {
                    let cell = self.variable(*target);
                    index.iter().for_each(|index| self.give(None, index));
                    self.give(if index.is_some() { cell.map(Cell::elements) } else { cell }, value);
                }
                Action::If { condition, then, otherwise } => {
                    self.choice(condition);
                    self.statements(then);
                    self.statements(otherwise.as_deref().unwrap_or_default());
                }
                Action::While { condition, body } => {
                    self.repetition(condition, &statements[..at]);
                    self.statements(body);
                }
                Action::Do(call) => _ = self.call(call),
                Action::Return(value) => {
                    let result = self.result(self.scope.subroutine);
                    value.iter().for_each(|value| self.give(Some(result), value));
                }
            }
        }
    }

    fn choice(&mut self, condition: &'a Expression<'a>) {
        match lone_term(condition) {
            Some(Term { value: Value::Inverted(operand), span })
                if flow::constant(condition).is_none() =>
            {
                let mut operands = Vec::new();
                self.operands(operand, &[], &mut operands);
                self.tests.push(Test { form: Form::IfNot(*span), operands });
            }
            _ => self.give(None, condition),
        }
    }

    fn repetition(&mut self, condition: &'a Expression<'a>, before: &[Statement<'_>]) {
        let mut operands = Vec::new();
        self.operands(&condition.first, &condition.rest, &mut operands);
        if let Some(Term { value: Value::Variable(name), span }) = lone_term(condition)
            && let Some(slot) = self.scope.variable(name.text)
            && matches!(slot.segment, Segment::Argument | Segment::Local)
            && let Some(value) = constant_just_given(*name, before)
        {
            operands.push((Source::Constant(value), *span));
        }
        if !flow::is_plain_at_sight(condition) {
            self.tests.push(Test { form: Form::While, operands });
        }
    }

    /// Cuts a chain at its last run of `&` and `|`.
    fn operands(
        &mut self,
        first: &'a Term<'a>,
        rest: &'a [(Operator, Term<'a>)],
        found: &mut Vec<(Source, Span)>,
    ) {
        let joined = rest.iter().rev().take_while(|(it, _)| b"&|".contains(&it.sign)).count();
        let (head, tail) = rest.split_at(rest.len() - joined);
        match (&first.value, head.last()) {
            (Value::Group(inner), None) => self.operands(&inner.first, &inner.rest, found),
            (_, last) => {
                let span = last.map_or(first.span, |(_, last)| first.span.to(last.span));
                found.push((self.chain(first, head), span));
            }
        }
        tail.iter().for_each(|(_, term)| self.operands(term, &[], found));
    }

    fn expression(&mut self, expression: &'a Expression<'a>) -> Source {
        self.chain(&expression.first, &expression.rest)
    }

    fn chain(&mut self, first: &'a Term<'a>, rest: &'a [(Operator, Term<'a>)]) -> Source {
        let mut left = self.term(first);
        for (operator, term) in rest {
            let right = self.term(term);
            left = self.combine(left, operator.sign, right);
        }
        left
    }

    fn combine(&mut self, left: Source, sign: u8, right: Source) -> Source {
        use Source::{Constant, Number, Truth, Unknown};
        match (left, sign, right) {
            (Constant(left), _, Constant(right)) => {
                flow::apply(left, sign, right).map_or(Unknown, Constant)
            }
            (_, b'<' | b'>' | b'=', _) => Truth,
            (Constant(mask), b'&', _) | (_, b'&', Constant(mask)) if mask != -1 => Number,
            (_, b'&' | b'|', _) => {
                let both = self.cells.add();
                self.cells.give(both, left);
                self.cells.give(both, right);
                Source::Cell(both)
            }
            // Sums of comparisons, `0 - bit` and `-1 - flag` are ways to make -1.
            (Truth, b'+' | b'-', _) | (_, b'+', Truth) | (Constant(0 | -1), b'-', _) => Truth,
            _ => Number,
        }
    }

    fn term(&mut self, term: &'a Term<'a>) -> Source {
        match &term.value {
            Value::Number(written) => Source::Constant(literal::number(written) as i16),
            Value::True => Source::Constant(-1),
            Value::Zero => Source::Constant(0),
            Value::String(_) | Value::This => Source::Number,
            Value::Variable(name) => self.variable(*name).map_or(Source::Unknown, Source::Cell),
            Value::Element(name, index) => {
                self.expression(index);
                let elements = self.variable(*name).map(Cell::elements);
                elements.map_or(Source::Unknown, Source::Cell)
            }
            Value::Call(call) => self.call(call),
            Value::Group(inner) => self.expression(inner),
            Value::Negated(operand) => match self.term(operand) {
                Source::Constant(value) => Source::Constant(value.wrapping_neg()),
                _ => Source::Truth,
            },
            Value::Inverted(operand) => match self.term(operand) {
                Source::Constant(value) => Source::Constant(!value),
                _ => Source::Truth,
            },
        }
    }

    fn call(&mut self, call: &'a Call<'a>) -> Source {
        let (classes, target) = (self.scope.outer.classes, self.scope.target(call));
        let callee = classes.subroutine(target.class, call.name.text);
        let users = callee.filter(|_| classes.is_users(target.class));
        let mut last = Source::Unknown;
        for (at, argument) in call.arguments.iter().enumerate() {
            last = self.expression(argument);
            if let Some(&parameter) = users.and_then(|callee| callee.parameters.get(at)) {
                let cell = self.cell(parameter);
                self.cells.give(cell, last);
            }
        }
        match (target.full_name().as_str(), last) {
            (os::PEEK, Source::Constant(address)) if address as u16 == KEYBOARD => Source::Number,
            // These give back whatever they were given.
            (os::PEEK | os::MIN | os::MAX, _) => Source::Unknown,
            _ => match users {
                Some(callee) => Source::Cell(self.result(callee)),
                // The OS and generated classes say so when they answer yes or no.
                None if callee.is_some_and(|it| it.result.text != "boolean") => Source::Number,
                None => Source::Unknown,
            },
        }
    }
}

/// The one term that an expression is, without its parentheses.
fn lone_term<'a>(mut expression: &'a Expression<'a>) -> Option<&'a Term<'a>> {
    while let (Value::Group(inner), []) = (&expression.first.value, &expression.rest[..]) {
        expression = inner;
    }
    expression.rest.is_empty().then_some(&expression.first)
}

/// The constant that the local `name` is given in the straight line at the end of `statements`.
fn constant_just_given(name: Name<'_>, statements: &[Statement<'_>]) -> Option<i16> {
    for statement in statements.iter().rev() {
        match &statement.action {
            Action::Let { target, index: None, value } if target.text == name.text => {
                return flow::constant(value);
            }
            Action::Let { .. } | Action::Do(_) => {}
            _ => break,
        }
    }
    None
}
