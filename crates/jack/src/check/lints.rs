//! Checks of single expressions and literals.

use hack_source::{Diagnostic, Span};

use super::too_many;
use crate::report::{Lint, Report};
use crate::syntax::ast::{Expression, Kind, Name, Subroutine};
use crate::syntax::literal::{self, LARGEST};

/// Longer expressions are not quoted in the advice.
const LONGEST_QUOTE: usize = 60;

const LOGIC: u8 = 0;
const COMPARISON: u8 = 1;

/// How tightly an operator would bind in most other languages.
fn rank(sign: u8) -> u8 {
    match sign {
        b'&' | b'|' => LOGIC,
        b'<' | b'>' | b'=' => COMPARISON,
        b'+' | b'-' => 2,
        _ => 3,
    }
}

/// Warns where the usual order of operators would give another value than Jack's.
pub fn precedence(expression: &Expression<'_>, text: &str, report: &mut Report) {
    let rest = &expression.rest;
    let mut has_compared = false;
    for index in 1..rest.len() {
        let (earlier, later) = (rest[index - 1].0, rest[index].0);
        let (before, after) = (rank(earlier.sign), rank(later.sign));
        has_compared |= before == COMPARISON;
        // `bits & mask = 0` is written for what Jack makes of it; `a = 1 & b = 2` is not.
        let tests_bits = before == LOGIC && after == COMPARISON && !has_compared;
        if after <= before || tests_bits {
            continue;
        }
        return report.warn(Lint::Precedence, || {
            let (first, second) = (char::from(earlier.sign), char::from(later.sign));
            let help = both_orders(expression, index, text);
            Diagnostic::warning(format!("`{first}` is done before `{second}` here"))
                .at(later.span, "Jack works from left to right, with no precedence")
                .with_help(help.as_deref().unwrap_or("add parentheses to say which order is meant"))
        });
    }
}

/// The expression written for each order, if it is short and one pair of parentheses settles it.
/// The operator at `index` would usually go before the one on its left.
fn both_orders(expression: &Expression<'_>, index: usize, text: &str) -> Option<String> {
    let (whole, rest) = (expression.span(), &expression.rest);
    let ranks: Vec<u8> = rest.iter().map(|(operator, _)| rank(operator.sign)).collect();
    let written = &text[whole.range()];
    let is_settled =
        ranks[..index].iter().rev().is_sorted() && ranks[index..].iter().rev().is_sorted();
    if !is_settled || written.len() > LONGEST_QUOTE || written.contains(['\n', '\r']) {
        return None;
    }
    let tighter = ranks[index..].iter().take_while(|&&rank| rank > ranks[index - 1]).count();
    let (middle, last) = (rest[index - 1].1.span, rest[index - 1 + tighter].1.span);
    let grouped = |group: Span| {
        let (before, after) =
            (whole.range().start..group.range().start, group.range().end..whole.range().end);
        format!("{}({}){}", &text[before], &text[group.range()], &text[after])
    };
    let (usual, actual) = (grouped(middle.to(last)), grouped(whole.to(middle)));
    Some(format!("write `{usual}` for the usual order, or `{actual}` if this is meant"))
}

pub fn number(written: &str, span: Span, report: &mut Report) {
    let value = literal::number(written);
    if value as usize > LARGEST {
        report.error(|| {
            let error = Diagnostic::error("this number is too large")
                .at(span, "numbers go from -32768 to 32767");
            match u16::try_from(value) {
                Ok(bits) => error.with_help(format!("`{}` has the same 16 bits", bits as i16)),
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
        });
    }
}

/// `field.f()` in a function, which the Java compiler takes for a call into a class.
pub fn field_as_class(field: Name<'_>, function: &Subroutine<'_>, report: &mut Report) {
    report.warn(Lint::UnknownSubroutine, || {
        Diagnostic::warning(format!("the field `{}` cannot be used in a function", field.text))
            .at(field.span, "taken for a class, so the program will stop if it reaches this call")
            .with_help(format!(
                "make `{}` a method, or make the variable `static`",
                function.name.text
            ))
    });
}
