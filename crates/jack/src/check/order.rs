//! Where Jack's order of operators, from left to right, is not the one that a reader expects.

use hack_source::{Diagnostic, Fix, Span};

use crate::report::{Lint, Report};
use crate::syntax::ast::Expression;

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

/// Whether most other languages would do the `later` of two neighbouring operators first.
pub fn seems_to_go_first(earlier: u8, later: u8) -> bool {
    rank(later) > rank(earlier) || (earlier, later) == (b'|', b'&')
}

/// Warns where the usual order of operators would give another value than Jack's.
pub fn check(expression: &Expression<'_>, text: &str, report: &mut Report) {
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
            let warning = Diagnostic::warning(format!("`{first}` is done before `{second}` here"))
                .at(later.span, "Jack works from left to right, with no precedence");
            let Some([usual, actual]) = both_orders(expression, index, text) else {
                return warning.with_help("add parentheses to say which order is meant");
            };
            warning
                .with_help(format!(
                    "write `{usual}` for the usual order, or `{actual}` if this is meant"
                ))
                .with_fix(Fix::write(expression.span(), usual))
                .with_fix(Fix::write(expression.span(), actual))
        });
    }
}

/// The expression written for each order, if it is short and one pair of parentheses settles it.
/// The operator at `index` would usually go before the one on its left.
fn both_orders(expression: &Expression<'_>, index: usize, text: &str) -> Option<[String; 2]> {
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
    Some([grouped(middle.to(last)), grouped(whole.to(middle))])
}
