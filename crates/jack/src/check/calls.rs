//! Checks a call against the subroutine that it goes to.

use hack_source::{Diagnostic, Fix, counted, did_you_mean};

use super::names::needs_object;
use super::{lints, too_many};
use crate::Origin;
use crate::report::{Lint, Report};
use crate::resolve::{Known, Receiver, Scope, Target};
use crate::syntax::ast::{Kind, Name, Subroutine};
use crate::syntax::literal::LARGEST;

const STOPS_IF_REACHED: &str = "the program will stop if it reaches this call";

/// Faults are errors where the Java compiler would see them, which is between the user's own
/// classes.
pub fn check(scope: Scope<'_>, target: Target<'_>, report: &mut Report) {
    let (classes, call) = (scope.outer.classes, target.call);
    if target.words_passed() > LARGEST {
        report.error(|| too_many("arguments", call.span));
    }
    let name = call.name.text;
    match classes.get(target.class) {
        None if let Some(field) = target.field_as_class(scope) => {
            lints::field_as_class(field, scope, report)
        }
        None => report.warn_once(Lint::UnknownSubroutine, &target.full_name(), || {
            target.unknown_class(scope)
        }),
        Some(Known::Unreadable) => {}
        Some(Known::Vm(names)) if names.contains(name) => {}
        Some(Known::Vm(names)) => target.warn_missing(names.iter().copied(), report),
        Some(Known::Jack { origin, subroutines, .. }) => {
            let names = subroutines.keys().copied();
            let is_strict =
                *origin == Origin::User && classes.is_users(scope.outer.class.name.text);
            let lacks_object = call.owner.is_none() && !scope.has_object();
            match subroutines.get(name) {
                None if is_strict => report.error(|| target.missing(Diagnostic::error, names)),
                None => target.warn_missing(names, report),
                Some(callee) if lacks_object && callee.kind == Kind::Method => {
                    report.error(|| needs_object(&format!("the method `{name}`"), call.span, scope))
                }
                Some(callee) if is_strict && !target.matches(callee) => report.error(|| {
                    target.mismatch(Diagnostic::error, callee).at(callee.name.span, "declared here")
                }),
                Some(callee) if !target.passes_right_count(callee) => {
                    report.warn(Lint::Arguments, || target.mismatch(Diagnostic::warning, callee));
                }
                _ => {}
            }
        }
    }
}

impl<'s> Target<'s> {
    /// The name before the dot, if it is that of no class, and of a field that a function cannot see.
    pub(super) fn field_as_class(&self, scope: Scope<'_>) -> Option<Name<'s>> {
        let is_field = self.receiver.is_none()
            && !scope.outer.classes.has(self.class)
            && scope.outer.fields.get(self.class).is_some();
        self.call.owner.filter(|_| is_field)
    }

    fn unknown_class(&self, scope: Scope<'_>) -> Diagnostic {
        let Target { call, class, receiver } = *self;
        let owner = call.owner.unwrap_or(call.name);
        let classes = scope.outer.classes.names();
        let (label, guess) = match receiver {
            Some(_) => (
                format!("`{}` has the type `{class}`, which is not a known class", owner.text),
                did_you_mean(class, classes),
            ),
            None => (
                "no class or variable has this name".to_owned(),
                did_you_mean(class, classes.chain(scope.variable_names())),
            ),
        };
        let warning = Diagnostic::warning(format!("unknown subroutine `{}`", self.full_name()));
        let misspelt = match receiver {
            Some(Receiver::Variable(slot)) => slot.variable.type_name,
            _ => owner,
        };
        warning.at(owner.span, label).suggesting(misspelt.span, guess).with_help(STOPS_IF_REACHED)
    }

    fn matches(&self, callee: &Subroutine<'_>) -> bool {
        self.receiver.is_some() == (callee.kind == Kind::Method) && self.passes_right_count(callee)
    }

    /// True for `String.length(s)` too, which works.
    fn passes_right_count(&self, callee: &Subroutine<'_>) -> bool {
        self.words_passed() == callee.parameters.len() + usize::from(callee.kind == Kind::Method)
    }

    fn warn_missing<'a>(&self, names: impl Iterator<Item = &'a str>, report: &mut Report) {
        report.warn_once(Lint::UnknownSubroutine, &self.full_name(), || {
            self.missing(Diagnostic::warning, names).with_help(STOPS_IF_REACHED)
        });
    }

    fn missing<'a>(
        &self,
        new: fn(String) -> Diagnostic,
        names: impl Iterator<Item = &'a str>,
    ) -> Diagnostic {
        let Name { text, span } = self.call.name;
        let label = format!("`{}` has no subroutine of this name", self.class);
        let diagnostic = new(format!("unknown subroutine `{}`", self.full_name())).at(span, label);
        diagnostic.suggesting(span, did_you_mean(text, names))
    }

    fn mismatch(&self, new: fn(String) -> Diagnostic, callee: &Subroutine<'_>) -> Diagnostic {
        let (full_name, name, kind) = (self.full_name(), callee.name.text, callee.kind.keyword());
        let span = self.call.span;
        match (callee.kind == Kind::Method, self.receiver.is_some()) {
            (true, false) => new(format!("`{full_name}` is a method, but is called as a function"))
                .at(span, "no object is given")
                .with_help(format!(
                    "call it on a variable of type `{}`: `object.{name}(...)`",
                    self.class
                )),
            (false, true) => new(format!("`{full_name}` is a {kind}, but is called as a method"))
                .at(
                    span,
                    if self.call.owner.is_some() {
                        "called on an object"
                    } else {
                        "called on `this`"
                    },
                )
                .with_help(format!("write `{full_name}(...)`"))
                .with_fix(Fix::write(span.to(self.call.name.span), &full_name)),
            _ => {
                let wanted = counted(callee.parameters.len(), "argument");
                let given = self.call.arguments.len();
                let parameters: Vec<String> = (callee.parameters.iter())
                    .map(|parameter| {
                        format!("{} {}", parameter.type_name.text, parameter.name.text)
                    })
                    .collect();
                new(format!("`{full_name}` takes {wanted}, but is given {given}"))
                    .at(span, counted(given, "argument"))
                    .with_help(format!(
                        "it is `{kind} {} {name}({})`",
                        callee.result.text,
                        parameters.join(", ")
                    ))
            }
        }
    }
}
