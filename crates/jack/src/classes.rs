//! What is known of every class in the program, and the checks of types and calls against it.

use hack_source::{Diagnostic, did_you_mean};
use hack_vm::{Module, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Origin;
use crate::ast::{Call, Class, Kind, Name, Subroutine};
use crate::report::{Lint, Report, counted, suggest};

pub const PRIMITIVES: [&str; 3] = ["int", "char", "boolean"];

enum Known<'a> {
    Jack {
        origin: Origin,
        subroutines: FxHashMap<&'a str, &'a Subroutine<'a>>,
    },
    /// VM code tells only the names.
    Vm(FxHashSet<&'a str>),
    /// A syntax error hides what it has.
    Unreadable,
}

#[derive(Default)]
pub struct Classes<'a>(FxHashMap<&'a str, Known<'a>>);

/// A call, with what its caller's scope says of it.
pub struct Target<'a> {
    pub call: &'a Call<'a>,
    pub class: &'a str,
    /// Whether an object is passed before the arguments.
    pub on_object: bool,
}

impl<'a> Classes<'a> {
    pub fn add_jack(&mut self, class: &'a Class<'a>, origin: Origin) {
        // The first of two that share a name is the one that counts.
        let subroutines = class.subroutines.iter().rev().map(|one| (one.name.text, one)).collect();
        self.0.entry(class.name.text).or_insert(Known::Jack { origin, subroutines });
    }

    pub fn add_unreadable(&mut self, name: &'a str) {
        self.0.entry(name).or_insert(Known::Unreadable);
    }

    pub fn add_vm(&mut self, module: &'a Module) {
        for command in &module.commands {
            if let Op::Function { name, .. } = &command.op
                && let Some((class, name)) = name.split_once('.')
                && let Known::Vm(names) =
                    self.0.entry(class).or_insert(Known::Vm(Default::default()))
            {
                names.insert(name);
            }
        }
    }

    fn is_users(&self, class: &str) -> bool {
        matches!(self.0.get(class), Some(Known::Jack { origin: Origin::User, .. }))
    }

    pub fn has(&self, class: &str) -> bool {
        self.0.contains_key(class)
    }

    pub fn subroutine(&self, class: &str, name: &str) -> Option<&'a Subroutine<'a>> {
        match self.0.get(class)? {
            Known::Jack { subroutines, .. } => subroutines.get(name).copied(),
            _ => None,
        }
    }

    pub fn check_type(&self, Name { text, span }: Name<'_>, report: &mut Report) {
        if PRIMITIVES.contains(&text) || self.has(text) {
            return;
        }
        report.warn_once(Lint::UnknownType, text, || {
            let guess = match text {
                "bool" | "Bool" => Some("boolean"),
                "integer" | "Integer" | "short" | "long" => Some("int"),
                _ => did_you_mean(text, self.0.keys().copied().chain(PRIMITIVES)),
            };
            let warning = Diagnostic::warning(format!("unknown type `{text}`"));
            suggest(warning.at(span, "no class has this name"), guess)
        });
    }

    /// Faults are errors where the Java compiler would see them, which is between the user's own
    /// classes. `variables` are the caller's, for a suggestion.
    pub fn check_call(
        &self,
        caller: &str,
        target: &Target<'_>,
        variables: impl Iterator<Item = &'a str>,
        report: &mut Report,
    ) {
        let name = target.call.name.text;
        match self.0.get(target.class) {
            None => report.warn_once(Lint::UnknownSubroutine, &target.full_name(), || {
                self.unknown_class(target, variables)
            }),
            Some(Known::Unreadable) => {}
            Some(Known::Vm(names)) if names.contains(name) => {}
            Some(Known::Vm(names)) => target.warn_missing(names.iter().copied(), report),
            Some(Known::Jack { origin, subroutines }) => {
                let names = subroutines.keys().copied();
                let is_strict = *origin == Origin::User && self.is_users(caller);
                match subroutines.get(name) {
                    None if is_strict => report.error(|| target.missing(Diagnostic::error, names)),
                    None => target.warn_missing(names, report),
                    Some(callee) if is_strict && !target.matches(callee) => report.error(|| {
                        target
                            .mismatch(Diagnostic::error, callee)
                            .at(callee.name.span, "declared here")
                    }),
                    Some(callee) if !target.passes_right_count(callee) => {
                        report
                            .warn(Lint::Arguments, || target.mismatch(Diagnostic::warning, callee));
                    }
                    _ => {}
                }
            }
        }
    }

    fn unknown_class(
        &self,
        target: &Target<'_>,
        variables: impl Iterator<Item = &'a str>,
    ) -> Diagnostic {
        let Target { call, class, on_object } = *target;
        let owner = call.owner.unwrap_or(call.name);
        let warning = Diagnostic::warning(format!("unknown subroutine `{}`", target.full_name()));
        let classes = self.0.keys().copied();
        let (label, guess) = if on_object {
            let label =
                format!("`{}` has the type `{class}`, which is not a known class", owner.text);
            (label, did_you_mean(class, classes))
        } else {
            (
                "no class or variable has this name".to_owned(),
                did_you_mean(class, classes.chain(variables)),
            )
        };
        suggest(warning.at(owner.span, label), guess).with_help(STOPS_IF_REACHED)
    }
}

const STOPS_IF_REACHED: &str = "the program will stop if it reaches this call";

impl Target<'_> {
    pub fn full_name(&self) -> String {
        [self.class, ".", self.call.name.text].concat()
    }

    pub fn words_passed(&self) -> usize {
        self.call.arguments.len() + usize::from(self.on_object)
    }

    fn matches(&self, callee: &Subroutine<'_>) -> bool {
        self.on_object == (callee.kind == Kind::Method) && self.passes_right_count(callee)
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
        suggest(diagnostic, did_you_mean(text, names))
    }

    fn mismatch(&self, new: fn(String) -> Diagnostic, callee: &Subroutine<'_>) -> Diagnostic {
        let (full_name, name, kind) = (self.full_name(), callee.name.text, callee.kind.keyword());
        let span = self.call.span;
        match (callee.kind == Kind::Method, self.on_object) {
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
                .with_help(format!("write `{full_name}(...)`")),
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
