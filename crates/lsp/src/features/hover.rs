//! What the name or instruction under the pointer is.

use gen_lsp_types::{Contents, Hover};
use hack_asm::{SymbolKind, predefined};
use hack_driver::{Kind, Rom};
use hack_jack::view::{Symbol, View};
use hack_source::Span;

use super::markup::Markup;
use crate::occurrences::{Referent, in_file};
use crate::page::Page;

/// A VM command's instructions past this many are left out.
const MOST_WORDS: usize = 64;

pub fn at(page: Page<'_>, offset: u32) -> Option<Hover> {
    let (span, markup) = match page.kind()? {
        Kind::Jack => page.jack(|view, file| {
            let mention = file.mentions().into_iter().find(|it| it.span.touches(offset))?;
            Some((mention.span, declaration(page, view, &view.symbol(mention.meaning)?)))
        })?,
        Kind::Vm | Kind::Asm | Kind::Hack => machine_code(page, offset)?,
        Kind::Manifest => return None,
    };
    let contents = Contents::MarkupContent(markup.finish()?);
    Some(Hover { contents, range: Some(page.book.range(span)) })
}

fn declaration<'a>(page: Page<'_>, view: View<'a>, symbol: &Symbol<'a>) -> Markup {
    let place = symbol.place.map(|(segment, index)| format!("In VM code: `{segment} {index}`"));
    let markup = Markup::new(page.book.workspace.client).code("jack", &symbol.to_string());
    markup.prose(view.doc(symbol)).prose(place)
}

fn machine_code(page: Page<'_>, offset: u32) -> Option<(Span, Markup)> {
    let (program, mut markup) = (page.book.program, Markup::new(page.book.workspace.client));
    let mut place = None;
    if let Some(name) = program.build.view(|view| {
        in_file(program, view, page.file).into_iter().find(|it| it.span.touches(offset))
    }) {
        place = Some(name.span);
        markup = match &name.referent {
            Referent::Symbol(name) => markup.prose(meaning(name, program.standard_rom())),
            Referent::Function(name) => program.build.view(|view| {
                let known = name.split_once('.').and_then(|(class, name)| {
                    view.subroutine(class, name).map(|it| declaration(page, view, &it))
                });
                known.unwrap_or(markup)
            }),
            _ => markup,
        };
    }
    if let Some((span, words)) = program.standard_rom().and_then(|rom| words(rom, page, offset)) {
        let heading =
            if page.kind() == Some(Kind::Vm) { "In the ROM at `-O0`:" } else { "In the ROM:" };
        (place, markup) = (Some(span), markup.prose(Some(heading.to_owned())).code("text", &words));
    }
    Some((place?, markup))
}

fn meaning(name: &str, rom: Option<&Rom>) -> Option<String> {
    if let Some(value) = predefined(name) {
        return Some(format!("`{name}` is predefined as {value}."));
    }
    let symbol = rom?.listing.symbols().into_iter().find(|it| it.name == name)?;
    Some(match symbol.kind {
        SymbolKind::Label => format!("`{name}` is a label, at ROM address {}.", symbol.value),
        SymbolKind::Variable => format!("`{name}` is a variable, at RAM address {}.", symbol.value),
    })
}

/// The instruction or command at `offset`, and a line for each of its words.
fn words(rom: &Rom, page: Page<'_>, offset: u32) -> Option<(Span, String)> {
    let mut spans = (0..rom.words.len()).filter_map(|address| rom.map.span_at(address));
    let span = spans.find(|it| it.file == page.file && it.touches(offset))?;
    let instructions = rom.listing.lines.iter().filter(|line| line.is_instruction());
    let own = instructions
        .zip(&rom.words)
        .enumerate()
        .filter(|(at, _)| rom.map.span_at(*at) == Some(span));
    let line = |(address, (text, word)): (usize, (&hack_asm::Line, &u16))| {
        format!("{address:5}  {word:016b}  {}", text.to_string().trim())
    };
    let mut lines: Vec<String> = own.map(line).collect();
    if let Some(more) = lines.len().checked_sub(MOST_WORDS).filter(|&more| more > 0) {
        lines.splice(MOST_WORDS.., [format!("and {more} more")]);
    }
    Some((span, lines.join("\n")))
}
