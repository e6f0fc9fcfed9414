//! From a name to its declaration, and to its other uses.

use gen_lsp_types::{DocumentHighlight, DocumentHighlightKind, Location};
use hack_asm::predefined;
use hack_jack::view::Role;
use hack_platform::os;

use crate::occurrences::{Occurrence, Referent, alike, alike_here, in_program};
use crate::page::Page;

pub fn definition(page: Page<'_>, offset: u32) -> Option<Location> {
    let (chosen, all) = alike(page, offset)?;
    let declared = all.iter().find(|it| it.role == Role::Declares).map(|it| it.span);
    let span = declared.or_else(|| match &chosen.referent {
        // These are declared by their first use.
        Referent::Static(..) => Some(all[0].span),
        Referent::Symbol(name) if predefined(name).is_none() => Some(all[0].span),
        Referent::Class(class) => {
            let is_member = |it: &Occurrence| {
                it.role == Role::Declares
                    && matches!(&it.referent, Referent::Function(name) if os::class_of(name) == class)
            };
            in_program(page.book.program).into_iter().find(is_member).map(|it| it.span)
        }
        _ => None,
    })?;
    page.book.location(span)
}

/// The uses inside the OS and the generated classes are left out.
pub fn references(page: Page<'_>, offset: u32, with_declaration: bool) -> Option<Vec<Location>> {
    let is_wanted = |it: &Occurrence| match it.role {
        Role::Declares => with_declaration,
        _ => page.book.program.path(it.span.file).is_some(),
    };
    let wanted = alike(page, offset)?.1.into_iter().filter(is_wanted);
    Some(wanted.filter_map(|it| page.book.location(it.span)).collect())
}

pub fn highlights(page: Page<'_>, offset: u32) -> Option<Vec<DocumentHighlight>> {
    let highlight = |it: Occurrence| DocumentHighlight {
        range: page.book.range(it.span),
        kind: Some(match it.role {
            Role::Declares => DocumentHighlightKind::Text,
            Role::Reads => DocumentHighlightKind::Read,
            Role::Writes => DocumentHighlightKind::Write,
        }),
    };
    let (_, here) = page.book.program.build.view(|view| alike_here(page, view, offset))?;
    Some(here.into_iter().map(highlight).collect())
}
