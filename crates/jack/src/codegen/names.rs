//! What the names in a subroutine mean, and what to say when they mean nothing.

use hack_source::{Diagnostic, Span, did_you_mean};

use super::Writer;
use crate::ast::{Kind, Name, Subroutine};
use crate::classes::Target;
use crate::lints;
use crate::report::suggest;
use crate::scope::{LARGEST, Slot, Table, too_many};

impl<'a> Writer<'a, '_> {
    pub(super) fn check_call(&mut self, target: &Target<'a>) {
        let call = target.call;
        if target.words_passed() > LARGEST {
            self.report.error(|| too_many("arguments", call.span));
        }
        let is_method = |callee: &Subroutine<'_>| callee.kind == Kind::Method;
        match call.owner {
            None if self.subroutine.kind == Kind::Function
                && self.classes.subroutine(target.class, call.name.text).is_some_and(is_method) =>
            {
                let what = format!("the method `{}`", call.name.text);
                self.report.error(|| needs_object(&what, call.span, self.subroutine));
            }
            Some(owner)
                if !target.on_object
                    && !self.classes.has(owner.text)
                    && self.fields.has(owner.text) =>
            {
                self.fields.find(owner.text);
                lints::field_as_class(owner, self.subroutine, self.report);
            }
            _ => {
                let tables = [&self.parameters, &self.locals, &*self.fields, &*self.statics];
                self.classes.check_call(
                    self.class.name.text,
                    target,
                    tables.into_iter().flat_map(Table::names),
                    self.report,
                );
            }
        }
    }

    pub(super) fn find(&mut self, name: &str) -> Option<Slot<'a>> {
        let has_fields = self.subroutine.kind != Kind::Function;
        (self.parameters.find(name))
            .or_else(|| self.locals.find(name))
            .or_else(|| if has_fields { self.fields.find(name) } else { None })
            .or_else(|| self.statics.find(name))
    }

    /// A variable's slot, or else an error.
    pub(super) fn variable(&mut self, Name { text, span }: Name<'a>) -> Option<Slot<'a>> {
        let slot = self.find(text);
        if slot.is_some() || !self.undeclared.insert(text) {
            return slot;
        }
        if self.fields.find(text).is_some() {
            self.report
                .error(|| needs_object(&format!("the field `{text}`"), span, self.subroutine));
            return None;
        }
        self.report.error(|| {
            let error =
                Diagnostic::error(format!("unknown variable `{text}`")).at(span, "not declared");
            let tables = [&self.parameters, &self.locals, &*self.fields, &*self.statics];
            let names =
                tables.into_iter().flat_map(Table::names).chain(["true", "false", "null", "this"]);
            match did_you_mean(text, names) {
                _ if self.classes.subroutine(self.class.name.text, text).is_some() => error
                    .with_help(format!("`{text}` is a subroutine, and a call needs parentheses")),
                None if self.classes.has(text) => {
                    error.with_help(format!("`{text}` is a class, which is not a value"))
                }
                None => error.with_help(format!(
                    "declare it at the top of the subroutine: `var int {text};`"
                )),
                guess => suggest(error, guess),
            }
        });
        None
    }
}

pub(super) fn needs_object(what: &str, span: Span, function: &Subroutine<'_>) -> Diagnostic {
    Diagnostic::error(format!("{what} cannot be used in a function"))
        .at(span, "this needs an object")
        .at(function.name.span, "a function has none")
        .with_help(format!("make `{}` a method, or pass it an object", function.name.text))
}
