//! The features of HDL, whose messages and quick fixes are those of any language.

pub mod completion;
pub mod hover;
pub mod navigation;
pub mod signature;

use hack_hdl::view::{self, Side};
use hack_hdl::{Chip, Library};

use super::markup::Markup;

/// That of the VS Code extension.
const LANGUAGE: &str = "hack-hdl";

/// Adds what is said of a chip. A user's comment is often a table, so its lines stay as they are.
fn with_doc(markup: Markup, chip: &Chip, library: &Library) -> Markup {
    match view::doc(chip, library) {
        Some(doc) if chip.file.is_some() => markup.code("text", &doc.replace("```", "'''")),
        doc => markup.prose(doc),
    }
}

/// `IN a[16]`, or `w` for an internal pin.
fn declaration(side: Option<Side>, name: &str, width: u32) -> String {
    let word = match side {
        Some(Side::Input) => "IN ",
        Some(Side::Output) => "OUT ",
        None => "",
    };
    if width == 1 { format!("{word}{name}") } else { format!("{word}{name}[{width}]") }
}
