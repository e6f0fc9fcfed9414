//! Tables of numbers, from a list, a formula or a text file.

use hack_source::{Diagnostic, Span};
use toml::Spanned;

use crate::Build;
use crate::class::MAX_WORDS;
use crate::formula::Formula;
use crate::manifest::Table;
use crate::pack::Data;

pub fn add(build: &mut Build, table: &Table) -> Result<(), Diagnostic> {
    let words = words(build, table)?;
    let span = build.span(&table.name);
    let mut asset = build.classes.asset(table.name.get_ref(), span, build.wanted)?;
    asset.array(Data::table(words))
}

fn words(build: &mut Build, table: &Table) -> Result<Vec<i16>, Diagnostic> {
    let scaled = |value: f64| value * table.scale.unwrap_or(1.0);
    let wrong_length = format!("a table has from 1 to {MAX_WORDS} entries");
    match (&table.values, &table.formula, &table.length, &table.file) {
        (None, None, None, Some(path)) if table.scale.is_none() => {
            let codes = characters(build, path)?;
            let fits = (1..=MAX_WORDS).contains(&codes.len());
            if fits { Ok(codes) } else { Err(build.error(path, wrong_length)) }
        }
        (Some(values), None, None, None) => {
            if !(1..=MAX_WORDS).contains(&values.len()) {
                return Err(build.error(&table.name, wrong_length));
            }
            let word = |value: &Spanned<f64>| {
                to_word(scaled(*value.get_ref()))
                    .map_err(|fault| build.error(value, format!("this entry {fault}")))
            };
            values.iter().map(word).collect()
        }
        (None, Some(text), Some(length), None) => {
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
        _ => Err(build.error(
            &table.name,
            "a table needs either `values`, or a `formula` and a `length`, or a `file` alone",
        )),
    }
}

/// The codes of a text file's characters, with a line feed at the end of every line.
fn characters(build: &mut Build, path: &Spanned<String>) -> Result<Vec<i16>, Diagnostic> {
    let file = build.read(path)?;
    let file = build.sources.add_bytes(file.name, &file.bytes)?;
    let text = build.sources.text(file);
    if let Some((at, other)) = text.char_indices().find(|(_, it)| !it.is_ascii()) {
        return Err(Diagnostic::error("the Hack computer has only the characters of ASCII")
            .at(Span::new(file, at..at + other.len_utf8()), "this is not one of them"));
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    Ok(text.lines().flat_map(|line| line.bytes().chain([b'\n'])).map(i16::from).collect())
}

/// The nearest 16-bit word, signed or not.
fn to_word(value: f64) -> Result<i16, String> {
    match value.round() {
        rounded @ -32768.0..=65535.0 => Ok(rounded as i32 as i16),
        rounded if rounded.is_nan() => Err("is not a number".into()),
        rounded => Err(format!("is {rounded}, outside a word's range of -32768 to 65535")),
    }
}
