//! Checks of returns, loops that never run and code that is never reached.

use hack_source::{Diagnostic, Fix, Span};

use crate::report::{Lint, Report};
use crate::syntax::ast::*;
use crate::syntax::lines::Lines;
use crate::syntax::literal;

/// Whether control can come out of the end of some statements.
#[derive(Clone, Copy)]
struct Exit {
    /// The statement that lets nothing past, if there is one.
    blocked_by: Option<Span>,
    /// Whether the Java compiler holds that they always return. It takes every loop to be entered,
    /// and none to be endless.
    counts_as_return: bool,
}

pub fn check(subroutine: &Subroutine<'_>, body: &Body<'_>, text: &str, report: &mut Report) {
    let exit = Flow { subroutine, report }.statements(&body.statements);
    let name = subroutine.name.text;
    let help = || match subroutine.kind {
        Kind::Constructor => "end it with `return this;`".to_owned(),
        _ if subroutine.is_void() => {
            "end it with `return;`: even a `void` subroutine needs one".to_owned()
        }
        _ => format!(
            "end it with `return` and a value of type `{}`, as in `return 0;`",
            subroutine.result.text
        ),
    };
    let fix = || {
        let line = match (subroutine.kind, subroutine.result.text) {
            (Kind::Constructor, _) => "return this;",
            (_, "void") => "return;",
            (_, "boolean") => "return false;",
            (_, "int" | "char") => "return 0;",
            _ => "return null;",
        };
        let (place, new) = Lines(text).last_in_block(body.span.end as usize - 1, line);
        Fix::new(format!("Add `{line}`"), Span::new(body.span.file, place..place), new)
    };
    if !exit.counts_as_return {
        let label = match exit.blocked_by {
            Some(_) => "Jack wants a `return` before this, even after an endless loop",
            None => "the end is reached here",
        };
        report.error(|| {
            Diagnostic::error(format!("missing `return` at the end of `{name}`"))
                .at(body.closing_brace(), label)
                .with_help(help())
                .with_fix(fix())
        });
    } else if exit.blocked_by.is_none() {
        report.warn(Lint::NoReturn, || {
            Diagnostic::warning(format!("`{name}` may end without a `return`"))
                .at(body.closing_brace(), "this is reached if the loop does not run")
                .with_help(help())
                .with_fix(fix())
        });
    }
}

struct Flow<'a> {
    subroutine: &'a Subroutine<'a>,
    report: &'a mut Report,
}

impl Flow<'_> {
    fn statements(&mut self, statements: &[Statement<'_>]) -> Exit {
        let mut exit = Exit { blocked_by: None, counts_as_return: false };
        for (index, statement) in statements.iter().enumerate() {
            let own = self.statement(statement);
            if own.blocked_by.is_some() && exit.blocked_by.is_none() {
                self.check_reached(statement, &statements[index + 1..]);
            }
            exit.blocked_by = exit.blocked_by.or(own.blocked_by);
            exit.counts_as_return |= own.counts_as_return;
        }
        exit
    }

    fn check_reached(&mut self, blocker: &Statement<'_>, following: &[Statement<'_>]) {
        match following {
            [] => {}
            // Jack demands a `return` after an endless loop, and habit puts one after an `else`.
            [only] if is_return(only) && !is_return(blocker) => {}
            [next, ..] => self.report.warn(Lint::Unreachable, || {
                Diagnostic::warning("unreachable code")
                    .at(next.span, "this never runs")
                    .at(blocker.span, "nothing gets past this")
            }),
        }
    }

    fn statement(&mut self, statement: &Statement<'_>) -> Exit {
        let (is_blocked, counts_as_return) = match &statement.action {
            Action::Let { .. } | Action::Do(_) => (false, false),
            Action::Return(value) => {
                self.check_return(statement.span, value.as_ref());
                (true, true)
            }
            Action::If { then, otherwise, .. } => {
                let then = self.statements(then);
                let otherwise = self.statements(otherwise.as_deref().unwrap_or_default());
                (
                    then.blocked_by.and(otherwise.blocked_by).is_some(),
                    then.counts_as_return && otherwise.counts_as_return,
                )
            }
            Action::While { condition, body } => {
                let value = constant(condition);
                self.check_loop_condition(condition, value);
                (value == Some(-1), self.statements(body).counts_as_return)
            }
        };
        Exit { blocked_by: is_blocked.then_some(statement.span), counts_as_return }
    }

    fn check_loop_condition(&mut self, condition: &Expression<'_>, value: Option<i16>) {
        let (what, help) = match value {
            Some(0 | -1) => return,
            Some(value) => (format!("this is {value}"), "write `while (true)` for an endless loop"),
            None if is_masked(condition) => (
                "the mask clears some bits".to_owned(),
                "to go on while it is not 0, write `while (~(... = 0))`",
            ),
            None => return,
        };
        self.report.warn(Lint::LoopCondition, || {
            Diagnostic::warning("this loop never runs")
                .at(
                    condition.span(),
                    format!("{what}, and `while` goes on only for `true`, which is -1"),
                )
                .with_help(help)
                .with_fix(match value {
                    Some(_) => Fix::write(condition.span(), "true"),
                    None => while_not_zero(condition.span(), "0"),
                })
        });
    }

    fn check_return(&mut self, span: Span, value: Option<&Expression<'_>>) {
        let Subroutine { kind, result, name, .. } = *self.subroutine;
        match value {
            Some(Expression { first: Term { value: Value::This, .. }, .. })
                if kind == Kind::Constructor => {}
            _ if kind == Kind::Constructor => self.report.error(|| {
                Diagnostic::error("a constructor must return `this`")
                    .at(span, "write `return this;`")
                    .with_fix(Fix::write(span, "return this;"))
            }),
            Some(value) if self.subroutine.is_void() => self.report.error(|| {
                Diagnostic::error(format!("`{}` is `void`, but returns a value", name.text))
                    .at(value.span(), "a value is returned")
                    .at(result.span, "declared to return nothing")
                    .with_help("write `return;`, or put the value's type in place of `void`")
                    .with_fix(constant(value).map(|_| Fix::write(span, "return;")))
                    .with_fix(Fix::new("Make it `int`", result.span, "int"))
            }),
            None if !self.subroutine.is_void() => self.report.error(|| {
                Diagnostic::error(format!("`{}` must return a value", name.text))
                    .at(span, "no value is returned")
                    .at(result.span, format!("declared to return `{}`", result.text))
                    .with_help("put a value after `return`, or make the subroutine `void`")
            }),
            _ => {}
        }
    }
}

/// Makes a loop go on while the value at `span` is not `zero`.
pub fn while_not_zero(span: Span, zero: &str) -> Fix {
    Fix::new(format!("Write `~(... = {zero})`"), span.before(), "~(")
        .and(span.after(), format!(" = {zero})"))
}

fn is_return(statement: &Statement<'_>) -> bool {
    matches!(statement.action, Action::Return(_))
}

fn is_masked(condition: &Expression<'_>) -> bool {
    condition.rest.last().is_some_and(|(operator, mask)| {
        operator.sign == b'&' && constant_term(mask).is_some_and(|mask| !matches!(mask, 0 | -1))
    })
}

/// Whether [`check`] can judge a loop's condition by its text alone.
pub fn is_plain_at_sight(condition: &Expression<'_>) -> bool {
    constant(condition).is_some() || is_masked(condition)
}

/// The value of an expression that has only literals in it.
pub fn constant(expression: &Expression<'_>) -> Option<i16> {
    expression.rest.iter().try_fold(constant_term(&expression.first)?, |left, (operator, term)| {
        apply(left, operator.sign, constant_term(term)?)
    })
}

pub fn apply(left: i16, sign: u8, right: i16) -> Option<i16> {
    Some(match sign {
        b'+' => left.wrapping_add(right),
        b'-' => left.wrapping_sub(right),
        b'*' => left.wrapping_mul(right),
        b'/' => left.checked_div(right)?,
        b'&' => left & right,
        b'|' => left | right,
        b'<' => -i16::from(left < right),
        b'>' => -i16::from(left > right),
        _ => -i16::from(left == right),
    })
}

fn constant_term(term: &Term<'_>) -> Option<i16> {
    match &term.value {
        Value::Number(written) => Some(literal::number(written) as i16),
        Value::True => Some(-1),
        Value::Zero => Some(0),
        Value::Group(inner) => constant(inner),
        Value::Negated(operand) => constant_term(operand).map(i16::wrapping_neg),
        Value::Inverted(operand) => constant_term(operand).map(|value| !value),
        _ => None,
    }
}
