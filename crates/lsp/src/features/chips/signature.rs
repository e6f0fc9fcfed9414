//! The pins of the part that the cursor is in.

use gen_lsp_types::{ParameterInformationLabel, SignatureHelp};
use hack_hdl::view::{self, Role};

use super::with_doc;
use crate::features::markup::Markup;
use crate::features::signature::help;
use crate::page::Page;

pub fn at(page: Page<'_>, offset: u32) -> Option<SignatureHelp> {
    let (view, client) = (page.chip_being_typed(offset)?, page.book.workspace.client);
    let (Role::Pin(part, here) | Role::Wire(part, here)) = view.mention_at(offset)?.role else {
        return None;
    };
    let kind = view.kind(part)?;
    let (mut label, mut parameters) = (format!("{}(", kind.name), Vec::new());
    let mut column = 0;
    for (_, pin) in view::pins(kind) {
        let units = |text: &str| text.encode_utf16().count() as u32;
        let gap = if parameters.is_empty() { "" } else { ", " };
        // By its place, since an editor would find the pin `a` in `Nand`.
        let start = column + units(if parameters.is_empty() { &label } else { gap });
        column = start + units(&pin.to_string());
        parameters.push(ParameterInformationLabel::Tuple((start, column)));
        label += &format!("{gap}{pin}");
    }
    // While a pin's name is typed, the one that is likeliest to come.
    let is_free = |name: &str| part.connections.iter().all(|it| it.pin.name.text != name);
    let active = (view::pins(kind).position(|it| it.1.name == here.pin.name.text))
        .filter(|_| here.pin.name.span.end <= offset)
        .or_else(|| view::pins(kind).position(|it| is_free(&it.1.name)));
    let doc = with_doc(Markup::new(client), kind, &page.book.program.chips.as_ref()?.library);
    let active = active.unwrap_or(parameters.len()) as u32;
    Some(help(label + ")", doc, parameters, active))
}
