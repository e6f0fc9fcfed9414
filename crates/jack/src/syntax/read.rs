//! From the tree to the class that it declares. Each function gives `None` where it meets a
//! mistake, and leaves the explaining to `errors`.

use super::ast::*;
use super::{Node, Rule, Tree};

/// The children that say something which the node's rule does not.
fn parts<'t, 'a>(node: Node<'t, 'a>) -> impl Iterator<Item = Node<'t, 'a>> + Clone {
    node.children().filter(|child| {
        !matches!(child.rule(), Rule::blank | Rule::comment | Rule::keyword | Rule::symbol)
    })
}

/// `node`, if it is of `rule`.
fn only<'t, 'a>(node: Option<Node<'t, 'a>>, rule: Rule) -> Option<Node<'t, 'a>> {
    node.filter(|node| node.rule() == rule)
}

/// `value`, if no mistake follows it.
fn last<T>(mut parts: impl Iterator, value: T) -> Option<T> {
    parts.next().is_none().then_some(value)
}

/// Each part of `node`, in a list with no room to spare.
fn each<'a, T>(node: Node<'_, 'a>, read: fn(Node<'_, 'a>) -> Option<T>) -> Option<Vec<T>> {
    let mut list = Vec::with_capacity(parts(node).count());
    for part in parts(node) {
        list.push(read(part)?);
    }
    Some(list)
}

pub fn name<'a>(node: Node<'_, 'a>) -> Name<'a> {
    Name { text: node.text(), span: node.span() }
}

pub fn class<'a>(tree: &Tree<'a>) -> Option<Class<'a>> {
    let mut file = parts(tree.root());
    let mut members = parts(file.next()?);
    let name = name(only(members.next(), Rule::name)?);
    let mut class =
        Class { name, statics: Vec::new(), fields: Vec::new(), subroutines: Vec::new() };
    for member in members {
        match (member.rule(), parts(member).next().map(Node::text)) {
            (Rule::subroutine, _) => class.subroutines.push(subroutine(member)?),
            (Rule::class_variables, Some("static")) => variables(member, &mut class.statics)?,
            (Rule::class_variables, _) => variables(member, &mut class.fields)?,
            _ => return None,
        }
    }
    last(file, class)
}

/// Names, each of the type that came last before it.
fn variables<'a>(node: Node<'_, 'a>, list: &mut Vec<Variable<'a>>) -> Option<()> {
    let mut type_name = None;
    for part in parts(node) {
        match part.rule() {
            Rule::storage => {}
            Rule::type_name => type_name = Some(name(part)),
            Rule::name => list.push(Variable { name: name(part), type_name: type_name? }),
            _ => return None,
        }
    }
    Some(())
}

fn subroutine<'a>(node: Node<'_, 'a>) -> Option<Subroutine<'a>> {
    let mut parts = parts(node);
    let keyword = parts.next()?;
    let (kind, span) = (Kind::of(keyword.text()), node.span());
    let result = name(parts.next().filter(|part| part.rule() != Rule::no_return_type)?);
    let name = name(only(parts.next(), Rule::name)?);
    let mut parameters = Vec::new();
    variables(only(parts.next(), Rule::parameters)?, &mut parameters)?;
    let body = body(only(parts.next(), Rule::body)?);
    Some(Subroutine { span, kind, result, name, parameters, body })
}

fn body<'a>(node: Node<'_, 'a>) -> Option<Body<'a>> {
    let mut body = Body { locals: Vec::new(), statements: Vec::new(), span: node.span() };
    for part in parts(node) {
        match part.rule() {
            Rule::variables => variables(part, &mut body.locals)?,
            _ => body.statements = statements(part)?,
        }
    }
    Some(body)
}

fn statements<'a>(node: Node<'_, 'a>) -> Option<Vec<Statement<'a>>> {
    each(only(Some(node), Rule::statements)?, statement)
}

fn statement<'a>(node: Node<'_, 'a>) -> Option<Statement<'a>> {
    let mut parts = parts(node);
    let action = match node.rule() {
        Rule::let_statement => {
            let target = name(only(parts.next(), Rule::name)?);
            let first = expression(parts.next()?)?;
            match parts.next() {
                Some(value) => {
                    Action::Let { target, index: Some(first), value: expression(value)? }
                }
                None => Action::Let { target, index: None, value: first },
            }
        }
        Rule::do_statement => {
            let first = name(only(parts.next(), Rule::name)?);
            Action::Do(call(first, only(parts.next(), Rule::call)?)?)
        }
        Rule::if_statement => Action::If {
            condition: expression(parts.next()?)?,
            then: statements(parts.next()?)?,
            otherwise: match parts.next() {
                Some(block) => Some(statements(block)?),
                None => None,
            },
        },
        Rule::while_statement => Action::While {
            condition: expression(parts.next()?)?,
            body: statements(parts.next()?)?,
        },
        Rule::return_statement => Action::Return(match parts.next() {
            Some(value) => Some(expression(value)?),
            None => None,
        }),
        _ => return None,
    };
    last(parts, Statement { span: node.span(), action })
}

fn expression<'a>(node: Node<'_, 'a>) -> Option<Expression<'a>> {
    let mut parts = parts(only(Some(node), Rule::expression)?);
    let first = term(parts.next()?)?;
    let mut rest = Vec::with_capacity(parts.clone().count() / 2);
    while let Some(sign) = parts.next() {
        let operator = Operator { sign: sign.text().as_bytes()[0], span: sign.span() };
        rest.push((operator, term(parts.next()?)?));
    }
    Some(Expression { first, rest })
}

fn term<'a>(node: Node<'_, 'a>) -> Option<Term<'a>> {
    let mut parts = parts(node);
    let first = parts.next()?;
    let value = match (first.rule(), first.text()) {
        (Rule::number, written) => Value::Number(written),
        (Rule::string, written) => Value::String(written),
        (Rule::constant, "true") => Value::True,
        (Rule::constant, "this") => Value::This,
        (Rule::constant, _) => Value::Zero,
        (Rule::expression, _) => Value::Group(Box::new(expression(first)?)),
        (Rule::unary, "-") => Value::Negated(Box::new(term(parts.next()?)?)),
        (Rule::unary, _) => Value::Inverted(Box::new(term(parts.next()?)?)),
        (Rule::name, _) => match parts.next() {
            None => Value::Variable(name(first)),
            Some(rest) if rest.rule() == Rule::call => {
                Value::Call(Box::new(call(name(first), rest)?))
            }
            Some(index) => Value::Element(name(first), Box::new(expression(index)?)),
        },
        _ => return None,
    };
    last(parts, Term { span: node.span(), value })
}

/// `rest` is all of the call after its `first` name.
fn call<'a>(first: Name<'a>, rest: Node<'_, 'a>) -> Option<Call<'a>> {
    let mut parts = parts(rest).peekable();
    let (owner, name) = match parts.next_if(|part| part.rule() == Rule::name) {
        Some(second) => (Some(first), name(second)),
        None => (None, first),
    };
    let arguments = each(only(parts.next(), Rule::arguments)?, expression)?;
    last(parts, Call { span: first.span.to(rest.span()), owner, name, arguments })
}
