//! From a name to where it is declared or driven, and to its other uses in the file.

use gen_lsp_types::{DocumentHighlight, DocumentHighlightKind, Location};
use hack_hdl::view::{Mention, Role, Side};

use crate::page::Page;

pub fn definition(page: Page<'_>, offset: u32) -> Option<Location> {
    let view = page.chip()?;
    page.book.location(view.definition(view.mention_at(offset)?)?)
}

pub fn references(page: Page<'_>, offset: u32, with_declaration: bool) -> Option<Vec<Location>> {
    let view = page.chip()?;
    let chosen = view.mention_at(offset)?;
    let declared = view.definition(chosen);
    let uses = view.alike(chosen).map(|it| it.name.span).filter(|&it| Some(it) != declared);
    let all = declared.filter(|_| with_declaration).into_iter().chain(uses);
    Some(all.filter_map(|it| page.book.location(it)).collect())
}

pub fn highlights(page: Page<'_>, offset: u32) -> Option<Vec<DocumentHighlight>> {
    let view = page.chip()?;
    let highlight = |Mention { name, role }| DocumentHighlight {
        range: page.book.range(name.span),
        kind: Some(match role {
            Role::Wire(part, connection) => match view.pin(part, connection) {
                Some((Side::Output, _)) => DocumentHighlightKind::Write,
                _ => DocumentHighlightKind::Read,
            },
            _ => DocumentHighlightKind::Text,
        }),
    };
    Some(view.alike(view.mention_at(offset)?).map(highlight).collect())
}
