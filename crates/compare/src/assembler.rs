//! Assembly against the `.hack` file that an assembler made of it.

use hack_asm::{Compute, Line, SymbolKind, predefined, read_hack};
use hack_driver::Rom;
use hack_machine::Word;
use hack_source::{Diagnostic, FileId, Sources, Span, counted};

use crate::{Agreement, Difference, End, Outcome};

/// The parts of a C-instruction.
const FIELDS: [(&str, u16); 5] = [
    ("the first three bits", 0xE000),
    ("the `a` bit", 0x1000),
    ("the `comp` bits", 0x0FC0),
    ("the `dest` bits", 0x0038),
    ("the `jump` bits", 0x0007),
];

/// Compares `reference`, which was assembled from a file, with the text of `mine`.
pub fn assembler(reference: &Rom, mine: FileId, sources: &Sources) -> Outcome {
    let (found, unreadable) = read_words(mine, sources);
    let count = reference.words.len();
    let agreed = reference.words.iter().zip(&found).take_while(|(word, it)| **word == it.0).count();
    let source = reference.map.span_at(agreed).map(|span| (reference.words[agreed], span));
    let other = match (found.get(agreed), unreadable) {
        (Some(&(word, span)), _) => Some((format!("{word:016b}"), span)),
        (None, Some(line)) => Some((format!("`{}`", shortened(line, sources)), line)),
        (None, None) => None,
    };
    let difference = match (source, other) {
        (None, None) => {
            let (steps, end, notes) = (count as u64, End::Finished, Vec::new());
            return Outcome::Agree(Agreement { steps, end, reached: count, total: count, notes });
        }
        (None, Some((text, span))) => {
            let words = counted(count, "word");
            let headline = format!("expected the end of the file after {words}, found {text}");
            Difference::new(headline, span, "no instruction stands for this")
        }
        (Some((word, place)), other) => {
            let (text, span) = other.unzip();
            let headline = format!(
                "`{}` is assembled wrongly: expected {word:016b}, found {}",
                shortened(place, sources),
                text.as_deref().unwrap_or("the end of the file")
            );
            let difference = Difference::new(headline, place, &format!("word {agreed} of the ROM"));
            let Some(&(other, _)) = found.get(agreed) else {
                return Outcome::Differ(difference.also_at(span, "this is not 16 binary digits"));
            };
            let mut difference = difference.also_at(span, &meaning(other));
            difference.report.help.extend(wrong_fields(word, other));
            difference.report.help.extend(symbol_value(reference, agreed));
            difference
        }
    };
    Outcome::Differ(match found.len() {
        length if length == count || unreadable.is_some() => difference,
        length => difference.with_help(format!(
            "the program has {}, and `{}` has {}",
            counted(count, "instruction"),
            sources.name(mine),
            counted(length, "word")
        )),
    })
}

/// The words before the first line that is none, and that line.
fn read_words(file: FileId, sources: &Sources) -> (Vec<(u16, Span)>, Option<Span>) {
    let text = sources.text(file);
    let first_line = |errors: Vec<Diagnostic>| {
        let first = errors.iter().filter_map(|error| Some(error.labels.first()?.0)).min()?;
        Some(Span::new(file, sources.line_range(file, sources.line(first))))
    };
    let (assembly, unreadable) = match read_hack(file, text).map_err(first_line) {
        Ok(assembly) => (Some(assembly), None),
        Err(line) => (line.and_then(|it| read_hack(file, &text[..it.start as usize]).ok()), line),
    };
    let words = assembly.iter().flat_map(|assembly| {
        let spans = (0..).map_while(|address| assembly.compiled.map.span_at(address));
        assembly.words.iter().copied().zip(spans)
    });
    (words.collect(), unreadable)
}

fn shortened(span: Span, sources: &Sources) -> &str {
    const LONGEST: usize = 80;
    let text = sources.text(span.file)[span.range()].trim();
    &text[..text.floor_char_boundary(LONGEST)]
}

fn meaning(word: u16) -> String {
    match Compute::from_word(word) {
        Some(compute) => format!("this is `{compute}`"),
        None if Word(word).is_constant() => format!("this is `@{word}`"),
        None => "this is none of the book's instructions".to_owned(),
    }
}

fn wrong_fields(expected: u16, found: u16) -> Vec<String> {
    let describe = |&(name, mask): &(&str, u16)| {
        let width = mask.count_ones() as usize;
        let [expected, found] = [expected, found].map(|it| (it & mask) >> mask.trailing_zeros());
        (expected != found)
            .then(|| format!("{name}: expected {expected:0width$b}, found {found:0width$b}"))
    };
    if Word(expected).is_constant() || Word(found).is_constant() {
        return Vec::new();
    }
    FIELDS.iter().filter_map(describe).collect()
}

/// Why the symbol that the word at `address` loads has its value.
fn symbol_value(rom: &Rom, address: usize) -> Option<String> {
    let line = rom.listing.lines.iter().filter(|line| line.is_instruction()).nth(address)?;
    let Line::Symbol(name) = line else { return None };
    if let Some(value) = predefined(name) {
        return Some(format!("`{name}` is predefined as {value}"));
    }
    let symbol = rom.listing.symbols().into_iter().find(|symbol| symbol.name == name)?;
    let value = symbol.value;
    Some(match symbol.kind {
        SymbolKind::Label => format!(
            "`{name}` is a label with {} before it; labels, comments and blank lines take no address",
            counted(value.into(), "instruction")
        ),
        SymbolKind::Variable => format!(
            "`{name}` is the variable at {value}; variables get addresses from 16, in order of first use"
        ),
    })
}
