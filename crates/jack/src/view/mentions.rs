//! What each name in a file means. A use is told by the tokens beside it, so that it is known in a
//! broken statement too.

use hack_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{File, Symbol};
use crate::resolve::{Scope, Table};
use crate::{Node, Rule};

#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub span: Span,
    pub role: Role,
    pub meaning: Meaning<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Declares,
    Reads,
    Writes,
}

/// A class or subroutine need not exist.
#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Class(&'a str),
    Subroutine { class: &'a str, name: &'a str },
    Variable(Symbol<'a>),
    Unknown,
}

impl<'a> File<'a> {
    /// One for each name, in order.
    pub fn mentions(&'a self) -> Vec<Mention<'a>> {
        let declared = self.declared();
        let types = self.tree.nodes().filter(|node| node.rule() == Rule::type_name);
        let types: FxHashSet<u32> = types.map(|node| node.span().start).collect();
        let words: Vec<Node<'_, 'a>> = self.tree.words().collect();
        let (mut scopes, mut scope) = (self.names.scopes().peekable(), None);
        let mut mentions = Vec::new();
        for (at, word) in words.iter().enumerate().filter(|(_, it)| it.rule() == Rule::name) {
            let span = word.span();
            while let Some(next) = scopes.next_if(|it| it.subroutine.span.start < span.start) {
                scope = Some(next);
            }
            let (role, meaning) = match (declared.get(&span), scope) {
                (Some(&meaning), _) => (Role::Declares, meaning),
                _ if types.contains(&span.start) => (Role::Reads, Meaning::Class(word.text())),
                (_, Some(scope)) if span.start < scope.subroutine.span.end => {
                    used(scope, &words, at)
                }
                _ => (Role::Reads, Meaning::Unknown),
            };
            mentions.push(Mention { span, role, meaning });
        }
        mentions
    }

    fn declared(&'a self) -> FxHashMap<Span, Meaning<'a>> {
        let class = self.names.class.name;
        let variables = |table: &'a Table<'a>| {
            let symbols = table.slots.iter().map(|&slot| Symbol::of_variable(class.text, slot));
            symbols.map(|symbol| (symbol.span, Meaning::Variable(symbol)))
        };
        let mut declared = FxHashMap::from_iter([(class.span, Meaning::Class(class.text))]);
        declared.extend(variables(&self.names.statics).chain(variables(&self.names.fields)));
        for Scope { subroutine, parameters, locals, .. } in self.names.scopes() {
            let name = subroutine.name;
            declared.insert(name.span, Meaning::Subroutine { class: class.text, name: name.text });
            declared.extend(variables(parameters).chain(variables(locals)));
        }
        declared
    }
}

/// The name that is word `at`.
fn used<'a>(scope: Scope<'a>, words: &[Node<'_, 'a>], at: usize) -> (Role, Meaning<'a>) {
    let word = |offset| words.get(at.checked_add_signed(offset)?);
    let text = |offset| word(offset).map_or("", |word| word.text());
    let name = text(0);
    let of_owner = |owner| Meaning::Subroutine { class: scope.owner(owner).0, name };
    let variable = |slot| Meaning::Variable(Symbol::of_variable(scope.outer.class.name.text, slot));
    let meaning = match (text(-1), text(1)) {
        (".", _) if word(-2).is_some_and(|it| it.rule() == Rule::name) => of_owner(Some(text(-2))),
        (".", _) => Meaning::Unknown,
        (_, "(") => of_owner(None),
        (_, next) => match scope.variable(name) {
            Some(slot) => variable(slot),
            None if next == "." && scope.outer.classes.has(name) => Meaning::Class(name),
            // A field in a function is a mistake, but it is what was meant.
            None if let Some(slot) = scope.outer.fields.get(name) => variable(slot),
            None if next == "." => Meaning::Class(name),
            None => Meaning::Unknown,
        },
    };
    (if text(-1) == "let" && text(1) != "[" { Role::Writes } else { Role::Reads }, meaning)
}
