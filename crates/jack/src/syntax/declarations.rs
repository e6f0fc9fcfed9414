//! All that a class declares, whatever its mistakes: an editor must help while a line is half typed.

use super::ast::{Body, Class, Kind, Name, Subroutine, Variable};
use super::read::name;
use super::{Node, Rule, Tree};

/// The bodies have no statements. A class with no name takes that of its `file`, at no place.
pub fn class<'a>(tree: &Tree<'a>, file: &'a str) -> Class<'a> {
    let nameless = Name { text: file, span: tree.root().span().before() };
    let name = tree.class().and_then(|class| class.child(Rule::name)).map_or(nameless, name);
    let mut class =
        Class { name, statics: Vec::new(), fields: Vec::new(), subroutines: Vec::new() };
    for member in tree.class().into_iter().flat_map(Node::children) {
        let member = member.child(Rule::class_variables).unwrap_or(member);
        match member.rule() {
            Rule::subroutine => class.subroutines.push(subroutine(member)),
            Rule::class_variables if member.text().starts_with("static") => {
                class.statics.extend(variables(member));
            }
            Rule::class_variables => class.fields.extend(variables(member)),
            _ => {}
        }
    }
    class
}

/// A word that is missing is empty.
fn word<'a>(node: Node<'_, 'a>, rules: &[Rule]) -> Name<'a> {
    let found = node.children().find(|child| rules.contains(&child.rule()));
    found.map_or(Name { text: "", span: node.span().before() }, name)
}

fn subroutine<'a>(node: Node<'_, 'a>) -> Subroutine<'a> {
    let lists = node.descendants().filter(|it| it.rule() == Rule::variables);
    let body = |body: Node<'_, 'a>| Body {
        locals: lists.flat_map(variables).collect(),
        statements: Vec::new(),
        span: body.span(),
    };
    Subroutine {
        span: node.span(),
        kind: Kind::of(word(node, &[Rule::kind]).text),
        result: word(node, &[Rule::void, Rule::type_name]),
        name: word(node, &[Rule::name]),
        parameters: node.child(Rule::parameters).into_iter().flat_map(variables).collect(),
        body: node.child(Rule::body).map(body),
    }
}

fn variables<'a>(list: Node<'_, 'a>) -> impl Iterator<Item = Variable<'a>> {
    let mut type_name = None;
    list.children().filter_map(move |part| {
        if part.rule() == Rule::type_name {
            type_name = Some(name(part));
        }
        let type_name = type_name.filter(|_| part.rule() == Rule::name)?;
        Some(Variable { name: name(part), type_name })
    })
}
