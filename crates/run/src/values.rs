//! Jack's values as text.

use hack_machine::Vm;
use hack_platform::{HEAP, SCREEN, os};

/// A longer string is cut.
const MOST_CHARACTERS: u16 = 200;

/// A word as its declared type has it: `-3`, `true`, `'A' (65)`, `"text"`, `null` or `Ball@2050`.
pub fn brief(vm: &Vm, type_name: &str, word: u16) -> String {
    let number = word as i16;
    let is_class = || type_name == os::ARRAY || has_class(vm, type_name);
    match type_name {
        "boolean" | "bool" if matches!(number, 0 | -1) => (number != 0).to_string(),
        "char" if let Some(letter) = printable(word) => format!("'{letter}' ({number})"),
        "int" | "char" | "boolean" => number.to_string(),
        _ if !is_class() => number.to_string(),
        _ if word == 0 => "null".into(),
        os::STRING if let Some(text) = text(vm, word) => text,
        _ => format!("{type_name}@{number}"),
    }
}

/// Programs also name types that no class has, such as `Int`.
fn has_class(vm: &Vm, name: &str) -> bool {
    vm.functions().any(|(function, _)| os::class_of(function) == name)
}

fn printable(code: u16) -> Option<char> {
    char::from_u32(code.into()).filter(|letter| (' '..='~').contains(letter))
}

/// The first `most` of a string. It asks the program's own `String` class, whose layout may be any.
pub fn characters(vm: &Vm, string: u16, most: u16) -> Option<Vec<u16>> {
    (HEAP..SCREEN).contains(&string).then_some(())?;
    let mut trial = vm.trial();
    let length = trial.call(os::LENGTH, &[string]).ok().filter(|&length| length < SCREEN)?;
    (0..length.min(most)).map(|index| trial.call(os::CHAR_AT, &[string, index]).ok()).collect()
}

fn text(vm: &Vm, string: u16) -> Option<String> {
    let mut codes = characters(vm, string, MOST_CHARACTERS + 1)?.into_iter();
    let mut text = String::from('"');
    for code in codes.by_ref().take(MOST_CHARACTERS.into()) {
        match printable(code) {
            Some(letter @ ('"' | '\\')) => text.extend(['\\', letter]),
            Some(letter) => text.push(letter),
            None => text += &format!("\\{{{}}}", code as i16),
        }
    }
    Some(text + if codes.next().is_some() { "\"..." } else { "\"" })
}
