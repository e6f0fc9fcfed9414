//! Checks of literals, and of single names.

use hack_source::{Diagnostic, Fix, Span};

use super::names::make_method;
use super::too_many;
use crate::report::{Lint, Report};
use crate::resolve::Scope;
use crate::syntax::ast::{Kind, Name, Subroutine};
use crate::syntax::literal::{self, LARGEST};

pub fn number(written: &str, span: Span, report: &mut Report) {
    let value = literal::number(written);
    if value as usize > LARGEST {
        report.error(|| {
            let error = Diagnostic::error("this number is too large")
                .at(span, "numbers go from -32768 to 32767");
            match u16::try_from(value) {
                Ok(bits) => error
                    .with_help(format!("`{}` has the same 16 bits", bits as i16))
                    .with_fix(Fix::write(span, (bits as i16).to_string())),
                Err(_) => error,
            }
        });
    } else if written.contains('.') {
        report.warn(Lint::Fraction, || {
            Diagnostic::warning(format!("`{written}` is read as {value}"))
                .at(span, "Jack has only whole numbers")
        });
    }
}

pub fn string(written: &str, span: Span, report: &mut Report) {
    let decoded = literal::string(written);
    if decoded.codes.len() > LARGEST {
        report.error(|| too_many("characters in one string", span));
    }
    if !decoded.is_closed {
        report.warn(Lint::Unclosed, || {
            Diagnostic::warning("this string has no closing `\"`").at(span, "it ends with the line")
        });
    }
    if let Some((at, letter)) = written.char_indices().find(|(_, letter)| !letter.is_ascii()) {
        let start = span.start as usize + at;
        report.warn(Lint::NotAscii, || {
            Diagnostic::warning(format!("`{letter}` is not in the Hack character set")).at(
                Span::new(span.file, start..start + letter.len_utf8()),
                "only ASCII can be printed",
            )
        });
    }
}

pub fn entry_point(main: &Subroutine<'_>, report: &mut Report) {
    if main.kind == Kind::Method || !main.parameters.is_empty() {
        report.warn(Lint::Arguments, || {
            Diagnostic::warning("`Main.main` is called with no object and no arguments")
                .at(main.name.span, "the program starts here")
                .with_help("declare it as `function void main()`")
                .with_fix(
                    (main.kind == Kind::Method).then(|| Fix::write(main.keyword(), "function")),
                )
        });
    }
}

/// `field.f()` in a function, which the Java compiler takes for a call into a class.
pub fn field_as_class(field: Name<'_>, scope: Scope<'_>, report: &mut Report) {
    report.warn(Lint::UnknownSubroutine, || {
        Diagnostic::warning(format!("the field `{}` cannot be used in a function", field.text))
            .at(field.span, "taken for a class, so the program will stop if it reaches this call")
            .with_help(format!(
                "make `{}` a method, or make the variable `static`",
                scope.subroutine.name.text
            ))
            .with_fix(make_method(scope))
    });
}
