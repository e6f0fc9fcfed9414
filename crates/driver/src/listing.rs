//! A listing as students read it: each line of Jack above its instructions, and the name of each
//! cell beside its address.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;

use hack_asm::{Dest, Line};
use hack_source::{FileId, Sources};

use crate::{Kind, Rom};

/// A longer line is cut, since it may stand above many stretches of code.
const MOST_CHARACTERS: usize = 120;

impl Rom {
    pub fn annotated(&self, sources: &Sources) -> String {
        // A statement may read one variable from a cell, and then store another there.
        let named = self.map.cells.iter().map(|it| ((it.site, it.address), &it.name));
        let (read, stored): (HashMap<_, _>, HashMap<_, _>) =
            (named.clone().rev().collect(), named.collect());
        let (lines, mut text) = (&self.listing.lines, String::new());
        let (mut address, mut shown) = (0, None);
        for (at, line) in lines.iter().enumerate() {
            // The line of Jack goes below a function's heading and above the book's VM commands.
            let is_heading = |it: &Line| matches!(it, Line::Comment(text) if text.is_empty());
            let follows_heading = match at.checked_sub(1) {
                Some(before) => is_heading(&lines[before]),
                None => matches!(line, Line::Comment(_)),
            };
            if is_heading(line) || follows_heading {
                shown = None;
            } else if !matches!(line, Line::Label(_))
                && let Some(span) = self.map.span_at(address)
                && let place = (span.file, sources.line(span))
                && shown.replace(place) != Some(place)
                && Kind::of(sources.name(span.file)) == Some(Kind::Jack)
            {
                let _ = writeln!(text, "{}", quotation(sources, place));
            }
            let name = match (line, self.map.words.get(address)) {
                (&Line::Number(cell), Some(word)) if is_address(&lines[at + 1..]) => {
                    let is_store =
                        matches!(lines[at + 1], Line::Compute(it) if it.dest.writes(Dest::M));
                    (if is_store { &stored } else { &read }).get(&(word.site, cell))
                }
                _ => None,
            };
            let _ = match name {
                Some(name) => {
                    writeln!(text, "{:16}{}", line.to_string(), Line::Comment(name.to_string()))
                }
                None => writeln!(text, "{line}"),
            };
            address += usize::from(line.is_instruction());
        }
        text
    }
}

/// Whether A is used as an address by what follows, or as the start of a table.
fn is_address(next: &[Line]) -> bool {
    matches!(next.first(), Some(Line::Compute(it)) if it.comp.reads_m() || it.dest.writes(Dest::M) || it.dest == Dest::A)
}

fn quotation(sources: &Sources, (file, line): (FileId, u32)) -> Line {
    let name = Path::new(sources.name(file)).file_name().unwrap_or_default().display();
    let source = sources.text(file)[sources.line_range(file, line)].trim();
    let (start, rest) = source.split_at(source.floor_char_boundary(MOST_CHARACTERS));
    Line::Comment(format!("{name}:{line}: {start}{}", if rest.is_empty() { "" } else { " ..." }))
}
