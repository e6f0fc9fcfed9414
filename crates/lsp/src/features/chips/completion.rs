//! The parts, pins and wires that can be written at the cursor.

use std::collections::HashSet;
use std::path::Path;

use gen_lsp_types::{CompletionItem, CompletionItemKind, Documentation, InsertTextFormat};
use hack_hdl::syntax::{Connection, Part, is_name};
use hack_hdl::view::{self, Mention, Role, Side, View};
use hack_hdl::{BUILT_INS, Library, Shelf};

use super::{declaration, with_doc};
use crate::chips::Neighbours;
use crate::features::completion::add;
use crate::features::markup::Markup;
use crate::page::Page;

/// Each is loaded for its pins.
const MOST_NEIGHBOURS: usize = 500;

pub fn at(page: Page<'_>, offset: u32) -> Option<Vec<CompletionItem>> {
    let view = page.chip_being_typed(offset)?;
    let Mention { name, role } = view.mention_at(offset)?;
    // The name has one letter more than is written.
    let after = page.text().get(name.span.end as usize - 1..)?.trim_start();
    match role {
        Role::Heading | Role::Declaration => None,
        Role::Part(_) => parts(page, name.span.end - 1 == offset && !after.starts_with('(')),
        Role::Pin(part, here) => pins(&view, part, here, !after.starts_with(['=', '['])),
        Role::Wire(part, here) => Some(wires(&view, part, here)),
    }
}

/// The chips beside this one, and then the built-in ones.
fn parts(page: Page<'_>, wants_pins: bool) -> Option<Vec<CompletionItem>> {
    let (workspace, program) = (page.book.workspace, page.book.program);
    let (chips, user) = (program.chips.as_ref()?, page.book.sources().name(page.file));
    let read = |path: &Path| workspace.read(path);
    let (mut library, mut shelf) =
        (Library::default(), Neighbours::new(&program.selection.read, &read));
    let neighbours = shelf.names(user).into_iter().filter(|it| is_name(it)).take(MOST_NEIGHBOURS);
    let (mut items, mut seen) =
        (Vec::new(), HashSet::from([chips.library[chips.top].name.clone()]));
    for name in neighbours.chain(BUILT_INS.iter().map(|it| it.name.to_owned())) {
        let Some(chip) = library.part_named(&name, user, &mut shelf) else { continue };
        let chip = &library[chip];
        if !seen.insert(chip.name.clone()) {
            continue;
        }
        let item = add(&mut items, &chip.name, CompletionItemKind::Class);
        let doc = with_doc(Markup::new(workspace.client), chip, &library).finish();
        item.detail = Some(chip.interface());
        item.documentation = doc.map(Documentation::MarkupContent);
        if wants_pins && workspace.client.takes_snippets {
            let pins =
                view::pins(chip).zip(1..).map(|((_, pin), nth)| format!("{}=${nth}", pin.name));
            item.insert_text = Some(format!("{}({});", chip.name, Vec::from_iter(pins).join(", ")));
            item.insert_text_format = Some(InsertTextFormat::Snippet);
        }
    }
    Some(items)
}

/// Those of which no other connection takes all bits.
fn pins(
    view: &View<'_>,
    part: &Part,
    here: &Connection,
    wants_sign: bool,
) -> Option<Vec<CompletionItem>> {
    let others = part.connections.iter().filter(|it| it.pin.span != here.pin.span);
    let whole = others.filter(|it| it.pin.range.is_none()).map(|it| &it.pin.name.text);
    let (taken, mut items) = (HashSet::<_>::from_iter(whole), Vec::new());
    for (side, pin) in view::pins(view.kind(part)?).filter(|it| !taken.contains(&it.1.name)) {
        let item = add(&mut items, &pin.name, CompletionItemKind::Field);
        item.detail = Some(declaration(Some(side), &pin.name, pin.width.into()));
        item.insert_text = wants_sign.then(|| format!("{}=", pin.name));
    }
    Some(items)
}

/// Those of the right width come first.
fn wires(view: &View<'_>, part: &Part, here: &Connection) -> Vec<CompletionItem> {
    let (side, width) = (view.pin(part, here).map(|it| it.0), view.width(part, here));
    let (mut seen, mut items) = (HashSet::from([&here.wire.name.text]), Vec::new());
    let mut wires = Vec::from_iter(view.wires().filter(|it| seen.insert(&it.name.text)));
    wires.retain(|it| {
        side.is_none_or(|side| (side == Side::Output) == (it.side == Some(Side::Output)))
    });
    wires.sort_by_key(|it| Some(it.width) != width);
    for wire in wires {
        let item = add(&mut items, &wire.name.text, CompletionItemKind::Variable);
        item.detail = Some(declaration(wire.side, &wire.name.text, wire.width));
    }
    let constants = ["true", "false"];
    if side == Some(Side::Output) {
        // Feedback is read before it is driven.
        let read = view.mentions().filter(|it| matches!(it.role, Role::Wire(..)));
        for Mention { name, .. } in read.filter(|it| !constants.contains(&&*it.name.text)) {
            if seen.insert(&name.text) {
                add(&mut items, &name.text, CompletionItemKind::Variable);
            }
        }
    } else {
        constants.iter().for_each(|it| _ = add(&mut items, it, CompletionItemKind::Constant));
    }
    items
}
