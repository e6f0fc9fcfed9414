//! A program as an editor sees it: what its classes declare and what each name means, by the
//! compiler's own resolver, even in files with mistakes.

mod docs;
mod groups;
mod mentions;
mod symbol;

use hack_source::{FileId, Sources};
use hack_vm::Module;

use crate::resolve::{Classes, Known, Names, Scope};
use crate::syntax::ast::Class;
use crate::syntax::{Text, declarations};
use crate::{Input, Rule, Tree, Trees, class_name};

pub use groups::hidden_groups;
pub use mentions::{Meaning, Mention, Role};
pub use symbol::{Sort, Symbol};

/// Whether `word` can name a class, a subroutine or a variable.
pub fn is_name(word: &str) -> bool {
    let tree = Tree::of_tokens(Text { file: FileId::default(), text: word });
    tree.words().next().is_some_and(|first| first.rule() == Rule::name && first.text() == word)
}

/// Gives `look` the view of what [`compile_with`](crate::compile_with) would be given.
pub fn with_view<T>(
    sources: &Sources,
    inputs: &[Input],
    others: &[Module],
    trees: &Trees,
    look: impl for<'a> FnOnce(View<'a>) -> T,
) -> T {
    let read = |&Input { file, .. }: &Input| {
        let tree = trees.get(sources, file).unwrap_or_else(|| Tree::parse(sources, file));
        (declarations::class(&tree, class_name(sources, file)), tree)
    };
    let read: Vec<(Class<'_>, Tree<'_>)> = inputs.iter().map(read).collect();
    // Of two classes with one name, that in the right file counts.
    let mut order: Vec<_> = read.iter().map(|(class, _)| class).zip(inputs).collect();
    order.sort_by_key(|(class, input)| class.name.text != class_name(sources, input.file));
    let mut classes = Classes::default();
    order.iter().for_each(|(class, input)| classes.add_jack(class, input.origin));
    others.iter().for_each(|module| classes.add_vm(module));
    let files = read.iter().map(|(class, tree)| File { tree, names: Names::of(class, &classes) });
    look(View { files: &files.collect::<Vec<_>>(), classes: &classes })
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    files: &'a [File<'a>],
    classes: &'a Classes<'a>,
}

/// One class of a [`View`].
pub struct File<'a> {
    pub tree: &'a Tree<'a>,
    names: Names<'a>,
}

/// Where a call goes.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub class: &'a str,
    /// Whether an object is passed before the arguments.
    pub is_object: bool,
}

impl<'a> View<'a> {
    pub fn files(self) -> &'a [File<'a>] {
        self.files
    }

    pub fn file(self, file: FileId) -> Option<&'a File<'a>> {
        self.files.iter().find(|it| it.id() == file)
    }

    /// Those of Jack and of VM code.
    pub fn class_names(self) -> impl Iterator<Item = &'a str> {
        self.classes.names()
    }

    /// Each subroutine's name, with its declaration unless the class is VM code.
    pub fn subroutines(self, class: &'a str) -> Vec<(&'a str, Option<Symbol<'a>>)> {
        match self.classes.get(class) {
            Some(Known::Jack { subroutines, .. }) => (subroutines.iter())
                .filter(|(name, _)| !name.is_empty())
                .map(|(&name, it)| (name, Some(Symbol::of_subroutine(class, it))))
                .collect(),
            Some(Known::Vm(names)) => names.iter().map(|&name| (name, None)).collect(),
            _ => Vec::new(),
        }
    }

    pub fn subroutine(self, class: &str, name: &str) -> Option<Symbol<'a>> {
        let found = self.classes.subroutine(class, name)?;
        Some(Symbol::of_subroutine(self.classes.class(class)?.name.text, found))
    }

    /// Its declaration, if that is in Jack.
    pub fn symbol(self, meaning: Meaning<'a>) -> Option<Symbol<'a>> {
        match meaning {
            Meaning::Class(name) => self.classes.class(name).map(Symbol::of_class),
            Meaning::Subroutine { class, name } => self.subroutine(class, name),
            Meaning::Variable(symbol) => Some(symbol),
            Meaning::Unknown => None,
        }
    }

    /// The text of the comment that goes with a declaration.
    pub fn doc(self, symbol: &Symbol<'a>) -> Option<String> {
        docs::of(self.file(symbol.span.file)?.tree, symbol)
    }
}

impl<'a> File<'a> {
    pub fn id(&self) -> FileId {
        self.tree.root().span().file
    }

    pub fn class(&self) -> Symbol<'a> {
        Symbol::of_class(self.names.class)
    }

    /// The statics, fields and subroutines, in order.
    pub fn members(&self) -> Vec<Symbol<'a>> {
        let Names { class, statics, fields, .. } = &self.names;
        let name = class.name.text;
        let variables = statics.slots.iter().chain(&fields.slots);
        let mut members: Vec<_> = (variables.map(|&slot| Symbol::of_variable(name, slot)))
            .chain(class.subroutines.iter().map(|it| Symbol::of_subroutine(name, it)))
            .filter(|it| !it.name.is_empty())
            .collect();
        members.sort_by_key(|it| it.span);
        members
    }

    /// The last subroutine that starts before `offset`, whose braces may have gone astray.
    fn scope_at(&'a self, offset: u32) -> Option<Scope<'a>> {
        self.names.scopes().take_while(|scope| scope.subroutine.span.start < offset).last()
    }

    pub fn subroutine_at(&'a self, offset: u32) -> Option<Symbol<'a>> {
        Some(Symbol::of_subroutine(self.names.class.name.text, self.scope_at(offset)?.subroutine))
    }

    /// The variables that a name at `offset` can mean, innermost first.
    pub fn variables_at(&'a self, offset: u32) -> Vec<Symbol<'a>> {
        let Some(scope) = self.scope_at(offset) else { return Vec::new() };
        let slots = scope.variable_names().filter_map(|name| scope.variable(name));
        let mut found: Vec<_> =
            slots.map(|slot| Symbol::of_variable(self.names.class.name.text, slot)).collect();
        found.sort_by_key(|it| std::cmp::Reverse(it.span));
        found.dedup_by_key(|it| it.span);
        found
    }

    /// Where a call at `offset` goes, by the name before its dot.
    pub fn owner_at(&'a self, offset: u32, name: Option<&'a str>) -> Option<Owner<'a>> {
        let (class, receiver) = self.scope_at(offset)?.owner(name);
        Some(Owner { class, is_object: receiver.is_some() })
    }
}
