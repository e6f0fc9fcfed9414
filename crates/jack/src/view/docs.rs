//! Which comment goes with a declaration.

use super::{Sort, Symbol};
use crate::{Node, Rule, Tree};

const DECLARING: [&str; 7] =
    ["class", "constructor", "function", "method", "static", "field", "var"];

/// A declaration is searched for its ends only over so many tokens.
const REACH: usize = 500;

/// A variable's is at the end of its line, or else above it, as a class's or subroutine's is.
pub fn of<'a>(tree: &Tree<'a>, symbol: &Symbol<'a>) -> Option<String> {
    let comments = match symbol.sort {
        Sort::Parameter => return None,
        Sort::Static | Sort::Field | Sort::Local if let Some(it) = beside(tree, symbol) => vec![it],
        _ => above(tree, symbol)?,
    };
    let lines = comments.iter().flat_map(|comment| lines(comment));
    let text = lines.collect::<Vec<_>>().join("\n");
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn line_ends(token: Node<'_, '_>) -> usize {
    let text = token.text();
    text.matches('\n').count().max(text.matches('\r').count())
}

fn beside<'a>(tree: &Tree<'a>, symbol: &Symbol<'a>) -> Option<&'a str> {
    let on_line = |it: &Node<'_, '_>| it.rule() != Rule::blank || line_ends(*it) == 0;
    let line = tree.tokens_from(symbol.span.end).take(REACH).take_while(on_line);
    let mut own = line.take_while(|it| it.rule() != Rule::keyword);
    own.find(|it| it.rule() == Rule::comment).map(Node::text)
}

/// One block comment, or a run of line comments. Only `/** */` may have a blank line below it.
fn above<'a>(tree: &Tree<'a>, symbol: &Symbol<'a>) -> Option<Vec<&'a str>> {
    let is_start = |it: &Node<'_, '_>| it.rule() == Rule::keyword && DECLARING.contains(&it.text());
    let start = tree.tokens_before(symbol.span.start).take(REACH).find(is_start)?.span().start;
    let mut tokens = tree.tokens_before(start);
    let (mut found, mut is_apart) = (Vec::new(), false);
    while let Some(token) = tokens.next().filter(|it| it.rule().is_trivia()) {
        if token.rule() == Rule::blank {
            is_apart = line_ends(token) > 1;
            continue;
        }
        let text = token.text();
        let ends_line = |it: &Node<'_, '_>| it.rule() != Rule::blank || line_ends(*it) > 0;
        let is_alone = tokens.clone().find(ends_line).is_none_or(|it| it.rule() == Rule::blank);
        if found.is_empty() && text.starts_with("/**") && (is_alone || !is_apart) {
            return Some(vec![text]);
        } else if is_apart || !is_alone || !found.is_empty() && text.starts_with("/*") {
            break;
        }
        found.push(text);
        if text.starts_with("/*") {
            break;
        }
    }
    found.reverse();
    Some(found)
}

/// Without the comment's signs and margin.
fn lines(comment: &str) -> Vec<&str> {
    let Some(inner) = comment.strip_prefix("/*") else {
        return vec![comment.trim_start_matches('/').trim()];
    };
    let inner = inner.strip_suffix("*/").unwrap_or(inner);
    let lines = inner.lines().flat_map(|line| line.split('\r'));
    lines.map(|line| line.trim().trim_matches('*').trim()).collect()
}
