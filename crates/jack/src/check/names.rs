//! Checks declarations, and says why a name means nothing.

use std::collections::BTreeSet;

use hack_platform::os;
use hack_source::{Diagnostic, Fix, Span, did_you_mean};

use super::{lints, too_many};
use crate::report::{Lint, Report};
use crate::resolve::{Names, Scope, Table};
use crate::syntax::ast::{Expression, Kind, Name, PRIMITIVES, Value, Variable};
use crate::syntax::lines::Lines;
use crate::syntax::literal::LARGEST;

pub fn check_heading(scope: Scope<'_>, report: &mut Report) {
    let (classes, subroutine) = (scope.outer.classes, scope.subroutine);
    let (owner, name, result) = (scope.outer.class.name.text, subroutine.name, subroutine.result);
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
    if os::MAIN.split_once('.') == Some((owner, name.text)) {
        lints::entry_point(subroutine, report);
    }
    if subroutine.kind == Kind::Constructor && result.text != owner {
        report.error(|| {
            Diagnostic::error("a constructor's type must be its own class")
                .at(result.span, format!("write `{owner}` here"))
                .with_fix(Fix::write(result.span, owner))
        });
    } else if !subroutine.is_void() {
        check_type(result, scope.outer, report);
    }
}

pub fn check_table(table: &Table<'_>, class: &Names<'_>, report: &mut Report) {
    if let Some(excess) = table.slots.iter().find(|slot| slot.index == LARGEST) {
        report.error(|| too_many("variables of one kind", excess.variable.name.span));
    }
    for slot in &table.slots {
        check_type(slot.variable.type_name, class, report);
        if let Some(hidden) = slot.hides {
            warn_redeclared(slot.variable, hidden, report);
        }
    }
}

fn check_type(Name { text, span }: Name<'_>, class: &Names<'_>, report: &mut Report) {
    let classes = class.classes;
    if PRIMITIVES.contains(&text) || classes.has(text) {
        return;
    }
    report.warn_once(Lint::UnknownType, text, || {
        let guess = match text {
            "bool" | "Bool" => Some("boolean"),
            "integer" | "Integer" | "short" | "long" => Some("int"),
            _ => did_you_mean(text, classes.names().chain(PRIMITIVES)),
        };
        let warning = Diagnostic::warning(format!("unknown type `{text}`"));
        let mut warning = warning.at(span, "no class has this name").suggesting(span, guess);
        // The others get no warning of their own.
        if let (Some(fix), Some(guess)) = (warning.fixes.first_mut(), guess) {
            let alike = class.class.type_names().filter(|it| it.text == text);
            let spans: BTreeSet<Span> = alike.map(|it| it.span).collect();
            fix.edits = spans.into_iter().map(|span| (span, guess.to_owned())).collect();
        }
        warning
    });
}

pub fn warn_redeclared(winner: &Variable<'_>, hidden: &Variable<'_>, report: &mut Report) {
    report.warn(Lint::Redeclared, || {
        Diagnostic::warning(format!("`{}` is declared twice", winner.name.text))
            .at(winner.name.span, "the name means this one")
            .at(hidden.name.span, "this one is hidden")
    });
}

pub fn unknown_variable(
    Name { text, span }: Name<'_>,
    likely_type: &str,
    scope: Scope<'_>,
    source: &str,
) -> Diagnostic {
    let (classes, class) = (scope.outer.classes, scope.outer.class.name.text);
    if scope.outer.fields.get(text).is_some() {
        return needs_object(&format!("the field `{text}`"), span, scope);
    }
    let error = Diagnostic::error(format!("unknown variable `{text}`")).at(span, "not declared");
    let line = format!("var {likely_type} {text};");
    let declaration = scope.subroutine.body.as_ref().map(|body| {
        let (place, new) = Lines(source).first_in_block(body.span.start as usize, &line);
        Fix::new(format!("Declare `{line}`"), Span::new(span.file, place..place), new)
    });
    match did_you_mean(text, scope.variable_names().chain(["true", "false", "null", "this"])) {
        _ if classes.subroutine(class, text).is_some() => error
            .with_help(format!("`{text}` is a subroutine, and a call needs parentheses"))
            .with_fix(Fix::write(span, format!("{text}()"))),
        None if classes.has(text) => {
            error.with_help(format!("`{text}` is a class, which is not a value"))
        }
        None => error
            .with_help(format!("declare it at the top of the subroutine: `{line}`"))
            .with_fix(declaration),
        guess => error.suggesting(span, guess).with_fix(declaration),
    }
}

pub fn needs_object(what: &str, span: Span, scope: Scope<'_>) -> Diagnostic {
    let function = scope.subroutine.name;
    Diagnostic::error(format!("{what} cannot be used in a function"))
        .at(span, "this needs an object")
        .at(function.span, "a function has none")
        .with_help(format!("make `{}` a method, or pass it an object", function.text))
        .with_fix(make_method(scope))
}

/// `Main.main` must stay a function.
pub fn make_method(scope: Scope<'_>) -> Option<Fix> {
    let title = format!("Make `{}` a method", scope.subroutine.name.text);
    (scope.full_name() != os::MAIN).then(|| Fix::new(title, scope.subroutine.keyword(), "method"))
}

/// The type for a variable that is given `value`.
pub fn likely_type<'a>(value: &'a Expression<'a>, scope: Scope<'a>) -> &'a str {
    let declared = match (&value.first.value, value.rest.last()) {
        (_, Some((operator, _))) => b"<>=".contains(&operator.sign).then_some("boolean"),
        (Value::String(_), _) => Some(os::STRING),
        (Value::True, _) => Some("boolean"),
        (Value::This, _) => Some(scope.outer.class.name.text),
        (Value::Variable(name), _) => {
            scope.variable(name.text).map(|it| it.variable.type_name.text)
        }
        (Value::Call(call), _) => {
            let callee = scope.outer.classes.subroutine(scope.target(call).class, call.name.text);
            callee.filter(|it| !it.is_void()).map(|it| it.result.text)
        }
        _ => None,
    };
    declared.unwrap_or("int")
}
