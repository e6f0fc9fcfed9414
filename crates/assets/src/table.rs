//! Tables of numbers, from a list or a formula.

use hack_source::Diagnostic;

use crate::Build;
use crate::class::MAX_WORDS;
use crate::formula::Formula;
use crate::manifest::Table;
use crate::pack::Packed;

pub fn add(build: &mut Build, table: &Table) -> Result<(), Diagnostic> {
    let words = words(build, table)?;
    let span = build.span(&table.name);
    let mut asset = build.classes.asset(table.name.get_ref(), span, build.wanted)?;
    asset.array(&Packed::numbers(&words, words.len()))
}

fn words(build: &Build, table: &Table) -> Result<Vec<i16>, Diagnostic> {
    let scaled = |value: f64| value * table.scale.unwrap_or(1.0);
    let wrong_length = format!("a table has from 1 to {MAX_WORDS} entries");
    match (&table.values, &table.formula, &table.length) {
        (Some(values), None, None) => {
            if !(1..=MAX_WORDS).contains(&values.len()) {
                return Err(build.error(&table.name, wrong_length));
            }
            let word = |value: &toml::Spanned<f64>| {
                to_word(scaled(*value.get_ref()))
                    .map_err(|fault| build.error(value, format!("this entry {fault}")))
            };
            values.iter().map(word).collect()
        }
        (None, Some(text), Some(length)) => {
            let count = *length.get_ref();
            if !(1..=MAX_WORDS as i64).contains(&count) {
                return Err(build.error(length, wrong_length));
            }
            let formula = Formula::read(build, text, &["i", "n"])?;
            let word = |index: i64| {
                to_word(scaled(formula.evaluate(&[index as f64, count as f64])))
                    .map_err(|fault| build.error(text, format!("at i = {index} the entry {fault}")))
            };
            (0..count).map(word).collect()
        }
        _ => Err(build
            .error(&table.name, "a table needs either `values`, or a `formula` and a `length`")),
    }
}

/// The nearest 16-bit word, signed or not.
fn to_word(value: f64) -> Result<i16, String> {
    match value.round() {
        rounded @ -32768.0..=65535.0 => Ok(rounded as i32 as i16),
        rounded if rounded.is_nan() => Err("is not a number".into()),
        rounded => Err(format!("is {rounded}, outside a word's range of -32768 to 65535")),
    }
}
