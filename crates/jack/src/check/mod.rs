//! The errors and warnings of a class whose syntax is right.

mod calls;
pub mod conditions;
mod flow;
mod lints;
mod names;
pub mod order;
mod truth;

use hack_platform::os;
use hack_source::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use crate::report::{Lint, Report};
use crate::resolve::{Names, Receiver, Scope, Slot, Table};
use crate::syntax::ast::*;
use crate::syntax::literal::LARGEST;

/// All checks but [`conditions`], which needs the whole program.
pub fn class(class: &Names<'_>, text: &str, report: &mut Report) {
    let mut used = Used::default();
    names::check_table(&class.statics, class, report);
    names::check_table(&class.fields, class, report);
    for scope in class.scopes() {
        names::check_heading(scope, report);
        if let Some(body) = &scope.subroutine.body {
            let undeclared = FxHashSet::default();
            Checker { scope, text, used: &mut used, undeclared, report }.body(body);
        }
    }
    if class.class.is_whole() {
        used.warn_of_others(&class.statics, "static", report);
        used.warn_of_others(&class.fields, "field", report);
    }
}

fn too_many(what: &str, span: Span) -> Diagnostic {
    Diagnostic::error(format!("too many {what}")).at(span, format!("the limit is {LARGEST}"))
}

/// The declarations of the variables that have been used, or have had another message.
#[derive(Default)]
struct Used(FxHashSet<Span>);

impl Used {
    fn add(&mut self, slot: Option<Slot<'_>>) {
        self.0.extend(slot.map(|slot| slot.variable.name.span));
    }

    fn warn_of_others(&mut self, table: &Table<'_>, noun: &str, report: &mut Report) {
        self.0.extend(table.slots.iter().filter_map(|slot| Some(slot.hides?.name.span)));
        let names = table.slots.iter().map(|slot| slot.variable.name);
        for name in names.filter(|name| !self.0.contains(&name.span)) {
            report.warn(Lint::Unused, || {
                Diagnostic::warning(format!("unused {noun} `{}`", name.text))
                    .at(name.span, "never used")
            });
        }
    }
}

/// Goes through one subroutine, in the order in which it runs.
struct Checker<'a, 'b> {
    scope: Scope<'a>,
    text: &'a str,
    used: &'b mut Used,
    /// Names that have had their error.
    undeclared: FxHashSet<&'a str>,
    report: &'b mut Report,
}

impl<'a> Checker<'a, '_> {
    fn body(&mut self, body: &'a Body<'a>) {
        let Scope { outer, subroutine, parameters, locals } = self.scope;
        names::check_table(parameters, outer, self.report);
        names::check_table(locals, outer, self.report);
        for &local in &locals.slots {
            if let Some(winner) = parameters.get(local.variable.name.text) {
                self.used.add(Some(local));
                names::warn_redeclared(winner.variable, local.variable, self.report);
            }
        }
        flow::check(subroutine, body, self.text, self.report);
        self.statements(&body.statements);
        self.used.warn_of_others(locals, "variable", self.report);
    }

    fn statements(&mut self, statements: &'a [Statement<'a>]) {
        for statement in statements {
            match &statement.action {
                Action::Let { target, index, value } => {
                    index.iter().for_each(|index| self.expression(index));
                    self.variable(*target, |scope| match index {
                        Some(_) => os::ARRAY,
                        None => names::likely_type(value, scope),
                    });
                    self.expression(value);
                }
                Action::If { condition, then, otherwise } => {
                    self.expression(condition);
                    self.statements(then);
                    self.statements(otherwise.as_deref().unwrap_or_default());
                }
                Action::While { condition, body } => {
                    self.expression(condition);
                    self.statements(body);
                }
                Action::Do(call) => self.call(call),
                Action::Return(value) => value.iter().for_each(|value| self.expression(value)),
            }
        }
    }

    fn expression(&mut self, expression: &'a Expression<'a>) {
        order::check(expression, self.text, self.report);
        self.term(&expression.first);
        expression.rest.iter().for_each(|(_, term)| self.term(term));
    }

    fn term(&mut self, &Term { span, ref value }: &'a Term<'a>) {
        match value {
            Value::Number(written) => lints::number(written, span, self.report),
            Value::String(written) => lints::string(written, span, self.report),
            Value::This if !self.scope.has_object() => {
                self.report.error(|| names::needs_object("`this`", span, self.scope))
            }
            Value::True | Value::Zero | Value::This => {}
            Value::Variable(name) => self.variable(*name, |_| "int"),
            Value::Element(array, index) => {
                self.expression(index);
                self.variable(*array, |_| os::ARRAY);
            }
            Value::Call(call) => self.call(call),
            Value::Group(inner) => self.expression(inner),
            Value::Negated(operand) if operand.is_lowest_number() => {}
            Value::Negated(operand) | Value::Inverted(operand) => self.term(operand),
        }
    }

    /// `likely_type` is for the advice to declare it.
    fn variable(&mut self, name: Name<'a>, likely_type: impl FnOnce(Scope<'a>) -> &'a str) {
        let slot = self.scope.variable(name.text);
        self.used.add(slot.or_else(|| self.scope.outer.fields.get(name.text)));
        if slot.is_none() && self.undeclared.insert(name.text) {
            self.report.error(|| {
                names::unknown_variable(name, likely_type(self.scope), self.scope, self.text)
            });
        }
    }

    fn call(&mut self, call: &'a Call<'a>) {
        let target = self.scope.target(call);
        self.used.add(match target.receiver {
            Some(Receiver::Variable(slot)) => Some(slot),
            _ => target
                .field_as_class(self.scope)
                .and_then(|it| self.scope.outer.fields.get(it.text)),
        });
        calls::check(self.scope, target, self.report);
        call.arguments.iter().for_each(|argument| self.expression(argument));
    }
}
