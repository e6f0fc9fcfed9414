//! What each name in a chip's file means, for an editor. It reads on past any mistake.

use hack_source::{FileId, Span};
use rustc_hash::FxHashMap;

use crate::syntax::{self, Connection, Declaration, Name, Token};
use crate::{Body, Chip, ChipId, Library, Pin, Shelf};

/// The chip of each part that a file names, even in a statement that is not whole.
#[derive(Default)]
pub struct Kinds(FxHashMap<String, ChipId>);

impl Kinds {
    /// Loads those that only such statements name.
    pub fn of(chip: ChipId, library: &mut Library, shelf: &mut dyn Shelf) -> Self {
        let Chip { file: Some(file), syntax, .. } = &library[chip] else { return Self::default() };
        let sketch =
            (!syntax.errors.is_empty()).then(|| syntax::sketch(*file, library.sources.text(*file)));
        let names = sketch.as_ref().unwrap_or(syntax).parts.iter().map(|it| it.chip.text.clone());
        let (names, user) = (Vec::from_iter(names), library.sources.name(*file).to_owned());
        let mut found = FxHashMap::default();
        for name in names {
            found.entry(name).or_insert_with_key(|name| library.part_named(name, &user, shelf));
        }
        Self(found.into_iter().filter_map(|(name, id)| Some((name, id?))).collect())
    }
}

pub struct View<'a> {
    library: &'a Library,
    kinds: &'a Kinds,
    file: syntax::File,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Input,
    Output,
}

/// A name, where it is written.
#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub name: &'a Name,
    pub role: Role<'a>,
}

#[derive(Clone, Copy)]
pub enum Role<'a> {
    /// After `CHIP`.
    Heading,
    /// After `IN` or `OUT`.
    Declaration,
    Part(&'a syntax::Part),
    /// On the left of `=`.
    Pin(&'a syntax::Part, &'a Connection),
    /// On its right.
    Wire(&'a syntax::Part, &'a Connection),
}

/// A pin of the chip itself.
pub struct Wire<'a> {
    /// Where it is declared, or driven.
    pub name: &'a Name,
    /// None for an internal pin.
    pub side: Option<Side>,
    pub width: u32,
}

impl<'a> View<'a> {
    pub fn new(library: &'a Library, kinds: &'a Kinds, file: FileId) -> Self {
        Self { library, kinds, file: syntax::sketch(file, library.sources.text(file)) }
    }

    /// As if a letter had been typed at `offset`, so that there is a name to ask about. Later
    /// places are off by one.
    pub fn typing(library: &'a Library, kinds: &'a Kinds, file: FileId, offset: u32) -> Self {
        let mut text = library.sources.text(file).to_owned();
        text.insert(text.floor_char_boundary(offset as usize), 'x');
        Self { library, kinds, file: syntax::sketch(file, &text) }
    }

    pub fn mentions(&self) -> impl Iterator<Item = Mention<'_>> {
        let syntax::File { name, inputs, outputs, parts, .. } = &self.file;
        let heading = name.iter().map(|it| (it, Role::Heading));
        let declared = inputs.iter().chain(outputs).map(|it| (&it.name, Role::Declaration));
        let parts = parts.iter().flat_map(|part| {
            let sides = part.connections.iter().flat_map(move |it| {
                [(&it.pin.name, Role::Pin(part, it)), (&it.wire.name, Role::Wire(part, it))]
            });
            std::iter::once((&part.chip, Role::Part(part))).chain(sides)
        });
        let all = heading.chain(declared).chain(parts).filter(|it| !it.0.text.is_empty());
        all.map(|(name, role)| Mention { name, role })
    }

    pub fn mention_at(&self, offset: u32) -> Option<Mention<'_>> {
        self.mentions().find(|it| it.name.span.touches(offset))
    }

    /// All that stand for the same thing as `chosen`.
    pub fn alike<'v>(&'v self, chosen: Mention<'v>) -> impl Iterator<Item = Mention<'v>> {
        let is_alike = move |it: &Mention<'_>| match (it.role, chosen.role) {
            (Role::Heading, Role::Heading) | (Role::Part(_), Role::Part(_)) => true,
            (Role::Pin(one, _), Role::Pin(other, _)) => one.chip.text == other.chip.text,
            (Role::Declaration | Role::Wire(..), Role::Declaration | Role::Wire(..)) => true,
            _ => false,
        };
        self.mentions().filter(move |it| it.name.text == chosen.name.text && is_alike(it))
    }

    pub fn kind(&self, part: &syntax::Part) -> Option<&'a Chip> {
        self.kinds.0.get(&part.chip.text).map(|&id| &self.library[id])
    }

    /// The part's pin that a connection names.
    pub fn pin(&self, part: &syntax::Part, connection: &Connection) -> Option<(Side, &'a Pin)> {
        pins(self.kind(part)?).find(|it| it.1.name == connection.pin.name.text)
    }

    /// How many bits of its pin a connection takes.
    pub fn width(&self, part: &syntax::Part, connection: &Connection) -> Option<u32> {
        let some = connection.pin.range.map(|(low, high)| high.abs_diff(low).saturating_add(1));
        some.or_else(|| Some(self.pin(part, connection)?.1.width.into()))
    }

    /// The IN, the OUT and the internal pins. A name that comes again is a mistake, or an OUT pin
    /// where it is driven.
    pub fn wires(&self) -> impl Iterator<Item = Wire<'_>> {
        let lists = [(Side::Input, &self.file.inputs), (Side::Output, &self.file.outputs)];
        let declared = lists.into_iter().flat_map(|(side, list)| {
            list.iter().map(move |Declaration { name, width, .. }| Wire {
                name,
                side: Some(side),
                width: *width,
            })
        });
        let driven = self.mentions().filter_map(|Mention { name, role }| match role {
            Role::Wire(part, it) if self.pin(part, it)?.0 == Side::Output => {
                Some(Wire { name, side: None, width: self.width(part, it)? })
            }
            _ => None,
        });
        declared.chain(driven)
    }

    pub fn wire(&self, name: &str) -> Option<Wire<'_>> {
        self.wires().find(|it| it.name.text == name)
    }

    /// None for what is built in, or unknown.
    pub fn definition(&self, Mention { name, role }: Mention<'_>) -> Option<Span> {
        match role {
            Role::Heading | Role::Declaration => Some(name.span),
            Role::Part(part) => {
                let kind = self.kind(part)?;
                kind.span().or(kind.file.map(|file| Span::new(file, 0..0)))
            }
            Role::Pin(part, connection) => self.pin(part, connection)?.1.span,
            Role::Wire(..) => Some(self.wire(&name.text)?.name.span),
        }
    }
}

/// Its inputs, and then its outputs.
pub fn pins(chip: &Chip) -> impl Iterator<Item = (Side, &Pin)> {
    let inputs = chip.inputs.iter().map(|pin| (Side::Input, pin));
    inputs.chain(chip.outputs.iter().map(|pin| (Side::Output, pin)))
}

/// A built-in chip's summary, or the last `/** */` comment before `CHIP`.
pub fn doc(chip: &Chip, library: &Library) -> Option<String> {
    if let Body::BuiltIn(built_in) = chip.body {
        return Some(built_in.summary.to_owned());
    }
    let text = library.sources.text(chip.file?);
    let comments = &text[..Token::at(chip.file?, text, 0).start()];
    let comment = comments.rsplit_once("/**")?.1.split_once("*/")?.0.replace("\r\n", "\n");
    let lines = comment.split(['\n', '\r']).map(|line| match line.trim_start().strip_prefix('*') {
        Some(rest) => rest.strip_prefix(' ').unwrap_or(rest).trim_end(),
        None => line.trim(),
    });
    Some(Vec::from_iter(lines).join("\n").trim().to_owned()).filter(|it| !it.is_empty())
}

/// The `//` comment on the line of a pin's declaration.
pub fn remark(declaration: Span, library: &Library) -> Option<String> {
    let sources = &library.sources;
    let line = sources.line_range(declaration.file, sources.line(declaration));
    let rest = sources.text(declaration.file).get(declaration.end as usize..line.end)?;
    Some(rest.split_once("//")?.1.trim().to_owned()).filter(|it| !it.is_empty())
}
