//! Writes the Jack classes.

use std::collections::{BTreeMap, HashMap};

use hack_platform::{ROW_WORDS, SCREEN};
use hack_source::{Diagnostic, Span};

use crate::pack::{Data, Packing};
use crate::{Class, Wanted};

/// The most words in one table or picture.
pub const MAX_WORDS: usize = 16384;

const KEYWORDS: &str = "boolean char class constructor do else false field function if int let \
                        method null return static this true var void while";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Classes(BTreeMap<String, Draft>);

/// The classes that were last written. Packing their data is most of the work.
#[derive(Clone, Debug, Default)]
pub struct Packed {
    drafts: Classes,
    classes: Vec<Class>,
}

impl Packed {
    pub(crate) fn finish(&mut self, drafts: Classes) -> Vec<Class> {
        if drafts != self.drafts {
            *self = Packed { classes: drafts.finish(), drafts };
        }
        self.classes.clone()
    }
}

/// A class that is being written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    name: String,
    declared: Span,
    functions: String,
    names: HashMap<String, Span>,
    /// The functions that hold data. They are written last, when all the data is known.
    fillers: Vec<(String, Data)>,
}

/// A table or picture, whose functions all begin with its name.
pub struct Asset<'a> {
    class: &'a mut Draft,
    name: &'a str,
    span: Span,
    is_wanted: bool,
    /// Whether the program might call `nameDraw`.
    pub is_drawn: bool,
}

impl Classes {
    pub fn class(&mut self, name: &str, span: Span) -> Result<&mut Draft, Diagnostic> {
        check_name(name, span)?;
        Ok(self.0.entry(name.into()).or_insert_with(|| Draft {
            name: name.into(),
            declared: span,
            functions: String::new(),
            names: HashMap::new(),
            fillers: Vec::new(),
        }))
    }

    pub fn asset<'a>(
        &'a mut self,
        full_name: &'a str,
        span: Span,
        wanted: &Wanted,
    ) -> Result<Asset<'a>, Diagnostic> {
        let Some((class, name)) = full_name.split_once('.') else {
            return Err(Diagnostic::error("an asset is named by a class and a function")
                .at(span, "")
                .with_help("write a name such as `Tables.sine`"));
        };
        check_name(name, span)?;
        let readers = ["", "Into", "Draw", "DrawPart"].map(|suffix| format!("{name}{suffix}"));
        let is_wanted = readers.iter().chain([&filler(name)]).any(|function| wanted.has(function));
        let is_drawn = wanted.has(&format!("{name}Draw"));
        Ok(Asset { class: self.class(class, span)?, name, span, is_wanted, is_drawn })
    }

    fn finish(&self) -> Vec<Class> {
        let data = self
            .0
            .values()
            .flat_map(|class| class.fillers.iter().map(|(_, data)| (class.name.as_str(), data)));
        let packing = Packing::choose(data);
        let mut places = 0..;
        let finish = |class: &Draft| {
            let Draft { name, functions, .. } = class;
            let mut members = packing.decoders_in(name) + functions;
            for ((filler, data), place) in class.fillers.iter().zip(&mut places) {
                let doc = "Private: stores the words from `to` on, with rows `stride` words apart.";
                let head = format!("void {filler}(Array to, int stride)");
                members += &function(doc, &head, &packing.body(place));
                if data.is_drawn_in_parts() {
                    let doc = "Private: draws a part of them, and tells whether there is more.";
                    let head = format!("boolean _part{filler}(Array to, int part)");
                    let fill = format!("do {name}.{filler}(to, {ROW_WORDS});");
                    members += &function(doc, &head, &packing.part_body(place, &fill));
                }
            }
            let text = format!("/** Made from hack.toml. */\nclass {name} {{\n{members}}}\n");
            Class { name: name.clone(), text, declared: class.declared }
        };
        self.0.values().map(finish).collect()
    }
}

fn function(doc: &str, head: &str, body: &[String]) -> String {
    let body: String = body.iter().flat_map(|line| ["        ", line, "\n"]).collect();
    format!("\n    /** {doc} */\n    function {head} {{\n{body}    }}\n")
}

/// The function that holds the data of the asset `name`.
fn filler(name: &str) -> String {
    format!("_fill_{name}")
}

/// Names that begin with `_` are kept for the classes' own use.
fn check_name(name: &str, span: Span) -> Result<(), Diagnostic> {
    let well_formed = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if well_formed && !KEYWORDS.split(' ').any(|keyword| keyword == name) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("`{name}` cannot be a name in Jack"))
        .at(span, "")
        .with_help("use a letter, then letters, digits and `_`, and no keyword"))
}

impl Draft {
    /// Adds a function. `head` is its type, name and parameters.
    pub fn function(
        &mut self,
        span: Span,
        doc: &str,
        head: &str,
        body: &[String],
    ) -> Result<(), Diagnostic> {
        let name = head.split([' ', '(']).nth(1).unwrap_or_default();
        if let Some(earlier) = self.names.insert(name.into(), span) {
            return Err(Diagnostic::error(format!("two assets make `{}.{name}`", self.name))
                .at(span, "this one")
                .at(earlier, "and this one"));
        }
        self.functions += &function(doc, head, body);
        Ok(())
    }

    /// Adds the function `name(to, stride)`, which stores `data`.
    pub fn filler(&mut self, name: String, data: Data) {
        self.fillers.push((name, data));
    }
}

impl Asset<'_> {
    /// Adds `name()`, `nameInto(to)` and `nameLength()`.
    pub fn array(&mut self, data: Data) -> Result<(), Diagnostic> {
        let (class, name, span) = (self.class.name.clone(), self.name, self.span);
        let body = [
            "var Array words;".into(),
            format!("let words = Array.new({});", data.words.len()),
            format!("do {class}.{name}Into(words);"),
            "return words;".into(),
        ];
        self.class.function(
            span,
            "A new array of the words.",
            &format!("Array {name}()"),
            &body,
        )?;
        let body = [format!("do {class}.{}(to, {});", filler(name), data.width), "return;".into()];
        let doc = "Stores the words from `to` on.";
        self.class.function(span, doc, &format!("void {name}Into(Array to)"), &body)?;
        self.constant("Length", "The number of words.", data.words.len())?;
        let words = if self.is_wanted { data.words } else { Vec::new() };
        self.class.filler(filler(name), Data { words, ..data });
        Ok(())
    }

    /// Adds `nameDraw(column, y)`.
    pub fn draw(&mut self) -> Result<(), Diagnostic> {
        let (class, name) = (&self.class.name, self.name);
        let body = [
            format!(
                "do {class}.{}({SCREEN} + (y * {ROW_WORDS}) + column, {ROW_WORDS});",
                filler(name)
            ),
            "return;".into(),
        ];
        let doc = "Draws the picture with its top left corner at pixel (16 * column, y).";
        self.class.function(self.span, doc, &format!("void {name}Draw(int column, int y)"), &body)
    }

    /// Adds `nameDrawPart(column, y, part)`.
    pub fn draw_part(&mut self) -> Result<(), Diagnostic> {
        let (class, name) = (&self.class.name, self.name);
        let corner = format!("{SCREEN} + (y * {ROW_WORDS}) + column");
        let body = [format!("return {class}._part{}({corner}, part);", filler(name))];
        let doc = "Draws the next part of the picture, from 0 on, and tells whether there is more.";
        let head = format!("boolean {name}DrawPart(int column, int y, int part)");
        self.class.function(self.span, doc, &head, &body)
    }

    pub fn constant(&mut self, suffix: &str, doc: &str, value: usize) -> Result<(), Diagnostic> {
        let head = format!("int {}{suffix}()", self.name);
        self.class.function(self.span, doc, &head, &[format!("return {value};")])
    }
}
