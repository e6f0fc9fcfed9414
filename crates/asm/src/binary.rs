//! `.hack` files: reading, writing and turning back into assembly.

use std::collections::HashSet;

use hack_platform::ROM_WORDS;
use hack_source::{Diagnostic, FileId, Span, Warnings};

use crate::assembler::{MOST_ERRORS, map_by_label};
use crate::spelling::quoted;
use crate::{Assembly, Compiled, Compute, Jump, Line, Listing, ListingError};

/// The text of a `.hack` file.
pub fn write_hack(words: &[u16]) -> String {
    words.iter().map(|word| format!("{word:016b}\n")).collect()
}

/// Reads `text`, the content of the `.hack` file `file`. The listing is its disassembly.
pub fn read_hack(file: FileId, text: &str) -> Result<Assembly, Vec<Diagnostic>> {
    let mut words = Vec::new();
    let mut spans = Vec::new();
    let mut errors = Vec::new();
    let mut line_start = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        let start = line_start + line.len() - line.trim_start().len();
        line_start += line.len();
        let digits =
            line.trim_start().trim_end_matches(|c: char| c.is_whitespace() || c == '\u{1A}');
        let span = Span { file, start: start as u32, end: (start + digits.len()) as u32 };
        if digits.is_empty() {
            continue;
        }
        match read_word(digits, span) {
            Ok(word) => {
                words.push(word);
                spans.push(span);
            }
            Err(error) => errors.push(error),
        }
        if errors.len() == MOST_ERRORS {
            break;
        }
    }
    if let Some(&span) = spans.get(ROM_WORDS) {
        let error = Diagnostic::error(ListingError::TooLarge { words: words.len() }.to_string());
        errors.push(error.at(span, "the first word that does not fit"));
    }
    if !errors.is_empty() {
        return Err(errors);
    }

    let listing = disassemble(&words);
    let mut address = 0;
    let place = |line: &Line| {
        let span = spans.get(address).copied().unwrap_or_default();
        address += usize::from(line.is_instruction());
        (line.clone(), span)
    };
    let map = map_by_label(&listing.lines.iter().map(place).collect::<Vec<_>>());
    Ok(Assembly { words, compiled: Compiled { listing, map }, warnings: Warnings::default() })
}

fn read_word(digits: &str, span: Span) -> Result<u16, Diagnostic> {
    const FORM: &str = "each line of a .hack file is 16 binary digits";
    if let Some((at, stray)) = digits.char_indices().find(|(_, c)| !matches!(c, '0' | '1')) {
        let start = span.start + at as u32;
        let shown = quoted(&stray.escape_debug().to_string());
        let error = Diagnostic::error(format!("{shown} is not a binary digit"));
        return Err(error.at(Span { start, end: start + stray.len_utf8() as u32, ..span }, FORM));
    }
    match u16::from_str_radix(digits, 2) {
        Ok(word) if digits.len() == 16 => Ok(word),
        _ => {
            Err(Diagnostic::error(format!("this line has {} digits", digits.len())).at(span, FORM))
        }
    }
}

/// Assembly that assembles back to `words`, with a label `L<address>` for each direct jump.
pub fn disassemble(words: &[u16]) -> Listing {
    let jump_target = |at: usize| {
        let jumps = Compute::from_word(*words.get(at + 1)?)?.jump != Jump::Never;
        let target = usize::from(words[at]);
        (jumps && target < words.len().min(ROM_WORDS)).then_some(target)
    };
    let targets: HashSet<usize> = (0..words.len()).filter_map(jump_target).collect();
    let mut lines = Vec::new();
    for (at, &word) in words.iter().enumerate() {
        if targets.contains(&at) {
            lines.push(Line::Label(format!("L{at}")));
        }
        lines.push(match (jump_target(at), Compute::from_word(word)) {
            (Some(target), _) => Line::Symbol(format!("L{target}")),
            (None, Some(compute)) => Line::Compute(compute),
            (None, None) if word <= hack_platform::ADDRESS_MASK => Line::Number(word),
            (None, None) => Line::Raw(word),
        });
    }
    Listing { lines }
}
