//! Finds names in hand-written assembly that cannot mean what they seem to.

use std::collections::{HashMap, HashSet};

use hack_source::{Diagnostic, Span, Warnings};

use crate::spelling::quoted;
use crate::{Line, predefined};

/// Gives the errors.
pub(crate) fn check(lines: &[(Line, Span)], warnings: &mut Warnings) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let mut labels = HashMap::new();
    for (line, span) in lines {
        let Line::Label(name) = line else { continue };
        let first = *labels.entry(name.as_str()).or_insert(*span);
        if let Some(address) = predefined(name) {
            let error = Diagnostic::error(format!("`{name}` cannot be a label"));
            errors.push(error.at(*span, format!("it always stands for address {address}")));
        } else if first != *span {
            let error = Diagnostic::error(format!("the label {} is defined twice", quoted(name)));
            errors.push(error.at(*span, "again here").at(first, "first here"));
        }
    }

    let mut seen = HashSet::new();
    for (line, span) in lines {
        let Line::Symbol(name) = line else { continue };
        if labels.contains_key(name.as_str()) || predefined(name).is_some() {
            continue;
        }
        match seen.insert(name).then(|| doubt_variable(name, *span)).flatten() {
            Some(error) if error.is_error() => errors.push(error),
            Some(warning) => warnings.add("arithmetic in names", || warning),
            None => {}
        }
    }
    errors
}

/// The Java assembler makes a new variable of `0x4000` and of `SCREEN+32`.
fn doubt_variable(name: &str, span: Span) -> Option<Diagnostic> {
    const EFFECT: &str = "the course's assembler makes a new variable of this";
    let shown = quoted(name);
    let in_radix = |prefix, radix| {
        let lower = name.to_ascii_lowercase();
        u32::from_str_radix(lower.strip_prefix(prefix)?, radix).ok()
    };
    let is_decimal = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
    let is_known = |text: &str| is_decimal(text) || predefined(text).is_some();
    if let Some(value) = in_radix("0x", 16).or_else(|| in_radix("0b", 2)) {
        let error = Diagnostic::error(format!("{shown} is not a decimal number"));
        return Some(error.at(span, EFFECT).with_help(format!("in decimal it is {value}")));
    }
    if name.split_once('.').is_some_and(|(whole, part)| is_decimal(whole) && is_decimal(part)) {
        return Some(Diagnostic::error(format!("{shown} is not a whole number")).at(span, EFFECT));
    }
    let (left, right) = name.split_once(['+', '-', '&', '|'])?;
    if is_known(left) && is_known(right) {
        let error = Diagnostic::error(format!("the assembler does not work out {shown}"));
        return Some(error.at(span, EFFECT).with_help("write the result as one number"));
    }
    is_decimal(right).then(|| {
        Diagnostic::warning(format!("{shown} is a variable of its own"))
            .at(span, "the assembler does no arithmetic")
    })
}
