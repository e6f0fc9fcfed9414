//! The names of all three languages in one form, so that Jack and VM code lead to each other.

use hack_driver::Kind;
use hack_jack::view::{Meaning, Role, View};
use hack_source::{FileId, Span};
use hack_vm::Named;

use crate::page::Page;
use crate::program::Program;

/// What a name stands for. It need not be declared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Class(String),
    /// By its name in VM code.
    Function(String),
    /// By its declaration.
    Variable(Span),
    /// With the place of its VM function.
    Label(String, Span),
    Static(FileId, u16),
    /// A label or variable of assembly.
    Symbol(String),
    Unknown,
}

#[derive(Clone)]
pub struct Occurrence {
    pub span: Span,
    pub role: Role,
    pub referent: Referent,
}

impl Referent {
    fn of(meaning: Meaning<'_>) -> Self {
        match meaning {
            Meaning::Class(name) => Self::Class(name.to_owned()),
            Meaning::Subroutine { class, name } => Self::Function([class, ".", name].concat()),
            Meaning::Variable(symbol) => Self::Variable(symbol.span),
            Meaning::Unknown => Self::Unknown,
        }
    }

    /// Whether other files can name it.
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Class(_) | Self::Function(_))
    }
}

/// In order.
pub fn in_file(program: &Program, view: View<'_>, file: FileId) -> Vec<Occurrence> {
    let sources = &program.build.sources;
    let role = |declares| if declares { Role::Declares } else { Role::Reads };
    match Kind::of(sources.name(file)) {
        Some(Kind::Jack) => (view.file(file).into_iter().flat_map(|it| it.mentions()))
            .map(|it| Occurrence {
                span: it.span,
                role: it.role,
                referent: Referent::of(it.meaning),
            })
            .collect(),
        Some(Kind::Vm) => (hack_vm::mentions(file, sources.text(file)).into_iter())
            .map(|it| Occurrence {
                span: it.span,
                role: role(it.defines),
                referent: match it.named {
                    Named::Function(name) => Referent::Function(name.to_owned()),
                    Named::Label(name, function) => Referent::Label(name.to_owned(), function),
                    Named::Static(index) => Referent::Static(file, index),
                },
            })
            .collect(),
        Some(Kind::Asm) => (hack_asm::mentions(file, sources.text(file)).into_iter())
            .map(|it| Occurrence {
                span: it.span,
                role: role(it.is_label),
                referent: Referent::Symbol(it.name),
            })
            .collect(),
        _ => Vec::new(),
    }
}

pub fn in_program(program: &Program) -> Vec<Occurrence> {
    let files = program.build.sources.files();
    program.build.view(|view| files.flat_map(|file| in_file(program, view, file)).collect())
}

/// A name, and all that stand for the same thing, in order.
pub type Alike = (Occurrence, Vec<Occurrence>);

/// For the name at the cursor, in its own file.
pub fn alike_here(page: Page<'_>, view: View<'_>, offset: u32) -> Option<Alike> {
    let mut all = in_file(page.book.program, view, page.file);
    let is_meant = |it: &&Occurrence| it.span.touches(offset) && it.referent != Referent::Unknown;
    let chosen = all.iter().find(is_meant)?.clone();
    all.retain(|it| it.referent == chosen.referent);
    Some((chosen, all))
}

/// The same in the whole program.
pub fn alike(page: Page<'_>, offset: u32) -> Option<Alike> {
    let program = page.book.program;
    program.build.view(|view| {
        let (chosen, mut all) = alike_here(page, view, offset)?;
        // Only a file that has the word can have the name.
        let word = page.text()[chosen.span.range()].rsplit('.').next()?;
        let others = program.build.sources.files().filter(|&file| {
            chosen.referent.is_shared()
                && file != page.file
                && program.build.sources.text(file).contains(word)
        });
        let others = others.flat_map(|file| in_file(program, view, file));
        all.extend(others.filter(|it| it.referent == chosen.referent));
        all.sort_by_key(|it| it.span);
        Some((chosen, all))
    })
}
