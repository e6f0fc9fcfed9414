//! The parts of a line that may be cells of a table.

use hack_jack::Rule;

use crate::blocks::Block;
use crate::tokens::{Role, Token};

/// A line's words from `first` up to `end`, which is a word too.
#[derive(Clone, Copy)]
pub struct Cell {
    pub first: usize,
    pub end: usize,
}

/// Adjacent lines with the same name and as many cells may be a table.
pub struct Row<'t> {
    pub name: &'t str,
    pub cells: Vec<Cell>,
}

impl<'t> Row<'t> {
    fn single(name: &'t str, first: usize, end: usize) -> Self {
        Self { name, cells: vec![Cell { first, end }] }
    }
}

/// Finds one kind of row in a line's tokens.
pub type Kind = for<'t> fn(&[&'t Token<'t>]) -> Option<Row<'t>>;

/// From left to right, since padding moves all that follows it.
pub const KINDS: [Kind; 7] = [declaration, condition, block, index, assignment, number, list];

fn find(tokens: &[&Token<'_>], role: Role) -> Option<usize> {
    tokens.iter().position(|token| token.role == role)
}

/// The first name that is declared.
fn declaration<'t>(tokens: &[&'t Token<'t>]) -> Option<Row<'t>> {
    let [keyword, _, _, ..] = tokens else { return None };
    matches!(keyword.parent, Rule::storage | Rule::variables).then(|| Row::single("", 2, 2))
}

/// The last token of the condition before a block on the same line.
fn condition<'t>(tokens: &[&'t Token<'t>]) -> Option<Row<'t>> {
    let open = find(tokens, Role::OpenBlock(Block::Inline)).filter(|&open| open > 2)?;
    Some(Row::single(tokens[0].text, open - 2, open - 1))
}

fn block<'t>(tokens: &[&'t Token<'t>]) -> Option<Row<'t>> {
    let open = find(tokens, Role::OpenBlock(Block::Inline)).filter(|&open| open > 0)?;
    Some(Row::single(tokens[0].text, open, open))
}

/// The last token of the index in `let table[base + 1] =`.
fn index<'t>(tokens: &[&'t Token<'t>]) -> Option<Row<'t>> {
    let assign = find(tokens, Role::Assign)?;
    let [_, array, .., _, close] = tokens[..assign] else { return None };
    (close.role == Role::Close).then(|| Row::single(array.text, assign - 2, assign - 1))
}

/// The `=` and the value of a `let`.
fn assignment<'t>(tokens: &[&'t Token<'t>]) -> Option<Row<'t>> {
    let (assign, end) = (find(tokens, Role::Assign)?, find(tokens, Role::Semicolon)?);
    let cells = vec![Cell { first: assign, end: assign }, Cell { first: assign + 1, end }];
    (tokens[0].text == "let").then_some(Row { name: "", cells })
}

/// The value of a `let`, if it is a number. Those may be a table among other assignments.
fn number<'t>(tokens: &[&'t Token<'t>]) -> Option<Row<'t>> {
    let Cell { first, end } = assignment(tokens)?.cells.pop()?;
    let is_numeric = |token: &&Token<'_>| {
        token.role == Role::Unary || token.text.starts_with(|it: char| it.is_ascii_digit())
    };
    tokens.get(first..end)?.iter().all(is_numeric).then(|| Row::single("", first, end))
}

/// A call's arguments, or those on a line that carries a list on.
fn list<'t>(tokens: &[&'t Token<'t>]) -> Option<Row<'t>> {
    let open = find(tokens, Role::OpenList).filter(|_| tokens[0].role == Role::Start);
    let name = open.map_or("", |open| tokens[open - 1].text);
    let ends = (open.unwrap_or(0)..tokens.len())
        .filter(|&at| matches!(tokens[at].role, Role::Comma | Role::Semicolon));
    let cells: Vec<_> = ends
        .scan(open.map_or(0, |open| open + 1), |first, end| {
            Some(Cell { first: std::mem::replace(first, end + 1), end })
        })
        .collect();
    // What pads a line's first word would pass for its indent.
    Some(Row { name, cells: cells.into_iter().filter(|cell| cell.first > 0).collect() })
}
