//! A part's pins and comment, and a pin's width.

use gen_lsp_types::{Contents, Hover};
use hack_hdl::Chip;
use hack_hdl::view::{self, Role, Side};
use hack_source::counted;

use super::{LANGUAGE, declaration, with_doc};
use crate::features::markup::Markup;
use crate::page::Page;

pub fn at(page: Page<'_>, offset: u32) -> Option<Hover> {
    let (chips, view) = (page.book.program.chips.as_ref()?, page.chip()?);
    let (mention, library) = (view.mention_at(offset)?, &*chips.library);
    let (name, markup) = (mention.name.text.as_str(), Markup::new(page.book.workspace.client));
    let of_chip = |markup: Markup, chip: &Chip| {
        let heading = format!("CHIP {} {{ {} }}", chip.name, chip.interface());
        let markup = with_doc(markup.code(LANGUAGE, &heading), chip, library);
        markup.prose(chip.file.is_none().then(|| "Built in.".to_owned()))
    };
    let bits = |width: u32| counted(width as usize, "bit");
    let markup = match mention.role {
        Role::Heading => of_chip(markup, &library[chips.top]),
        Role::Part(part) => of_chip(markup, view.kind(part)?),
        Role::Pin(part, connection) => {
            let ((side, pin), kind) = (view.pin(part, connection)?, view.kind(part)?);
            let what = if side == Side::Input { "input" } else { "output" };
            // A user's pin also counts as clocked while it is connected to nothing.
            let clocked = if pin.is_clocked && kind.file.is_none() { "A clocked" } else { "An" };
            let width = pin.width.into();
            markup
                .code(LANGUAGE, &declaration(Some(side), name, width))
                .prose(Some(format!("{clocked} {what} of `{}`, {} wide.", kind.name, bits(width))))
                .prose(pin.span.and_then(|it| view::remark(it, library)))
        }
        Role::Declaration | Role::Wire(..) => match view.wire(name) {
            Some(wire) => {
                let what = match wire.side {
                    Some(Side::Input) => "An input of this chip",
                    Some(Side::Output) => "An output of this chip",
                    None => "An internal pin",
                };
                markup
                    .code(LANGUAGE, &declaration(wire.side, name, wire.width))
                    .prose(Some(format!("{what}, {} wide.", bits(wire.width))))
                    .prose(wire.side.and_then(|_| view::remark(wire.name.span, library)))
            }
            None => markup.prose(constant(name).map(String::from)),
        },
    };
    let contents = Contents::MarkupContent(markup.finish()?);
    Some(Hover { contents, range: Some(page.book.range(mention.name.span)) })
}

fn constant(name: &str) -> Option<&'static str> {
    match name {
        "true" => Some("1 in every bit, at any width."),
        "false" => Some("0 in every bit, at any width."),
        "clk" => Some("0 between tick and tock, and else 1."),
        _ => None,
    }
}
