//! From an expression's text to its nodes.

use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::Pair;

use super::names::Names;
use super::{Expression, Home, Node};
use crate::{Function, Result, View};

/// This bounds the nesting too.
const MOST_CHARACTERS: usize = 300;

#[derive(pest_derive::Parser)]
#[grammar = "expression/expression.pest"]
struct Grammar;

/// `function` is the one whose names are seen.
pub(crate) fn parse(
    text: &str,
    view: &View<'_>,
    function: Option<&Function>,
) -> Result<Expression> {
    let text = text.trim().trim_end_matches([';', ' ']);
    if text.is_empty() {
        return Err("an expression is missing".into());
    } else if text.len() > MOST_CHARACTERS {
        return Err(format!("an expression may have at most {MOST_CHARACTERS} characters"));
    }
    let mut pairs = Grammar::parse(Rule::whole, text).map_err(|error| {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        match text.get(at..).unwrap_or_default() {
            "" => format!("`{text}` ends too soon"),
            rest if rest.starts_with('"') => "an expression cannot have a string in it".into(),
            rest => format!("cannot read `{text}` from `{rest}` on"),
        }
    })?;
    let node = node(pairs.next().expect(IN_GRAMMAR), &Names { view, function })?;
    Ok(Expression { text: text.to_owned(), node })
}

const IN_GRAMMAR: &str = "the grammar has this part";

/// One of the four levels of operators.
fn node(pair: Pair<'_, Rule>, names: &Names<'_>) -> Result<Node> {
    if pair.as_rule() == Rule::term {
        return term(pair, names);
    }
    let mut parts = pair.into_inner();
    let mut left = node(parts.next().expect(IN_GRAMMAR), names)?;
    while let Some((operator, right)) = parts.next().zip(parts.next()) {
        left = Node::Binary(left.into(), operator.as_str().into(), node(right, names)?.into());
    }
    Ok(left)
}

fn term(pair: Pair<'_, Rule>, names: &Names<'_>) -> Result<Node> {
    let mut parts = pair.into_inner().peekable();
    let signs = std::iter::from_fn(|| parts.next_if(|part| part.as_rule() == Rule::sign));
    let signs: String = signs.map(|sign| sign.as_str()).collect();
    let first = parts.next().expect(IN_GRAMMAR);
    let mut value = match first.as_rule() {
        Rule::number => Node::number(number(first.as_str())?),
        Rule::character => {
            Node::Named(Home::Constant(first.as_str().as_bytes()[1].into()), "char".into())
        }
        Rule::segment => {
            let (name, index) = first.as_str().split_once(' ').expect(IN_GRAMMAR);
            names.in_segment(name, number(index.trim())?)?
        }
        Rule::name => match parts.next_if(|part| part.as_rule() == Rule::arguments) {
            Some(given) => names.call(first.as_str(), arguments(given, names)?)?,
            // Statics need not lie side by side, so their index must be known now.
            None if first.as_str() == "static" => {
                let index = parts.next().map(|it| it.into_inner().as_str().trim());
                names.in_segment("static", number(index.unwrap_or("static"))?)?
            }
            None => names.value(first.as_str())?,
        },
        _ => node(first, names)?,
    };
    for suffix in parts {
        let is_element = suffix.as_rule() == Rule::element;
        let mut parts = suffix.into_inner();
        value = match (parts.next().expect(IN_GRAMMAR), parts.next()) {
            (index, _) if is_element => Node::Element(value.into(), node(index, names)?.into()),
            (name, None) => Node::Field(value.into(), name.as_str().into()),
            (name, Some(given)) => {
                Node::Method(name.as_str().into(), [vec![value], arguments(given, names)?].concat())
            }
        };
    }
    Ok(signs.chars().rfold(value, |inner, sign| Node::Signed(sign, inner.into())))
}

fn arguments(pair: Pair<'_, Rule>, names: &Names<'_>) -> Result<Vec<Node>> {
    pair.into_inner().map(|argument| node(argument, names)).collect()
}

fn number(text: &str) -> Result<u16> {
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (digits, 16),
        Some(("0b" | "0B", digits)) => (digits, 2),
        _ => (text, 10),
    };
    u16::from_str_radix(digits, radix).map_err(|_| format!("`{text}` is not a number of 16 bits"))
}
