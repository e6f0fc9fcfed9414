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
        Sort::Static | Sort::Field | Sort::Local if let Some(it) = beside(tree, symbol) => it,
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

/// How far the line is indented that starts in `token`, if that is a blank with a line end.
fn indent(token: Node<'_, '_>) -> Option<usize> {
    let (_, margin) =
        token.text().rsplit_once(['\n', '\r']).filter(|_| token.rule() == Rule::blank)?;
    Some(margin.len())
}

/// That of the line on which a name stands.
fn indent_at(tree: &Tree<'_>, offset: u32) -> usize {
    tree.tokens_before(offset).take(REACH).find_map(indent).unwrap_or(0)
}

/// It goes on in any comments below that are further in than the declaration.
fn beside<'a>(tree: &Tree<'a>, symbol: &Symbol<'a>) -> Option<Vec<&'a str>> {
    let own = |it: &Node<'_, '_>| indent(*it).is_none() && it.rule() != Rule::keyword;
    let mut line = tree.tokens_from(symbol.span.end).take(REACH).take_while(own);
    let first = line.find(|it| it.rule() == Rule::comment)?.span().start;
    let outer = indent_at(tree, symbol.span.start);
    let goes_on =
        |it: &Node<'_, '_>| it.rule().is_trivia() && indent(*it).is_none_or(|it| it > outer);
    let run = tree.tokens_from(first).take(REACH).take_while(goes_on);
    Some(run.filter(|it| it.rule() == Rule::comment).map(Node::text).collect())
}

/// One block comment, or a run of line comments. Only `/** */` may have a blank line below it.
fn above<'a>(tree: &Tree<'a>, symbol: &Symbol<'a>) -> Option<Vec<&'a str>> {
    let is_start = |it: &Node<'_, '_>| it.rule() == Rule::keyword && DECLARING.contains(&it.text());
    let start = tree.tokens_before(symbol.span.start).take(REACH).find(is_start)?.span().start;
    let (mut tokens, outer) = (tree.tokens_before(start), indent_at(tree, start));
    let (mut found, mut is_apart) = (Vec::new(), false);
    while let Some(token) = tokens.next().filter(|it| it.rule().is_trivia()) {
        if token.rule() == Rule::blank {
            is_apart = line_ends(token) > 1;
            continue;
        }
        let text = token.text();
        let ends_line = |it: &Node<'_, '_>| it.rule() != Rule::blank || line_ends(*it) > 0;
        let before = tokens.clone().find(ends_line);
        // A line comment that is further in goes on from one after the code above.
        let is_own = |margin| margin <= outer || text.starts_with("/*");
        let is_alone = before.is_none_or(|it| indent(it).is_some_and(is_own));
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
