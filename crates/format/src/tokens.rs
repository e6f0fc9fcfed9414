//! The tree as a list of tokens, each with its role and the place where it was written.

use hack_jack::{Node, Rule, Tree};
use hack_source::Sources;

use crate::blocks::{Block, Blocks};
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Comment,
    /// The keyword that starts a class, a declaration or a statement.
    Start,
    Else,
    /// Any other keyword, a name or a literal.
    Word,
    /// The `=` of a `let`.
    Assign,
    Binary,
    Unary,
    Dot,
    Comma,
    Semicolon,
    /// The `(` of a group or a condition.
    OpenGroup,
    /// The `(` of arguments or parameters.
    OpenList,
    OpenIndex,
    /// `)` or `]`.
    Close,
    OpenBlock(Block),
    CloseBlock(Block),
}

impl Role {
    pub fn opens_bracket(self) -> bool {
        matches!(self, Role::OpenGroup | Role::OpenList | Role::OpenIndex)
    }
}

/// A token that is no blank.
pub struct Token<'a> {
    pub text: &'a str,
    pub role: Role,
    /// The rule that it is a direct part of.
    pub parent: Rule,
    /// The blanks before it.
    pub gap: &'a str,
    /// The line on which it starts.
    pub line: u32,
    pub column: usize,
    /// How many columns the gap takes on that line.
    pub space: usize,
    pub is_open_string: bool,
}

impl Token<'_> {
    /// How many lines end in the gap.
    pub fn breaks(&self) -> usize {
        text::lines(self.gap).count() - 1
    }

    pub fn is_comment(&self) -> bool {
        self.role == Role::Comment
    }

    pub fn spans_lines(&self) -> bool {
        self.text.contains(text::LINE_ENDS)
    }
}

/// A node that the walk is inside.
struct Frame<Children> {
    rule: Rule,
    children: Children,
    blocks: Blocks,
    /// The block that the walk is in or comes to next.
    block: Block,
}

pub fn of<'a>(tree: &Tree<'a>, sources: &Sources) -> Vec<Token<'a>> {
    let (rule, children) = (Rule::file, tree.root().children());
    let mut frames = vec![Frame { rule, children, blocks: Blocks::TALL, block: Block::Tall }];
    let mut tokens = Vec::new();
    let (mut gap, mut column, mut end_of_last, mut is_start) = ("", 0, 0, false);
    while let Some(frame) = frames.last_mut() {
        let Some(node) = frame.children.next() else {
            frames.pop();
            continue;
        };
        let rule = node.rule();
        if !rule.is_token() {
            let blocks = Blocks::of(node, frame.block == Block::Chain, sources);
            let block = if rule == Rule::statements { frame.block } else { blocks.first };
            frames.push(Frame { rule, children: node.children(), blocks, block });
            is_start |= starts_line(rule);
            continue;
        }
        let (text, start) = (node.text(), column);
        column = text::column_after(column, text);
        if rule == Rule::blank {
            gap = text;
            continue;
        }
        let role = if is_start { Role::Start } else { role(node, frame.rule, frame.block) };
        if role == Role::Else {
            frame.block = frame.blocks.after_else;
        }
        let space = if gap.contains(text::LINE_ENDS) { start } else { start - end_of_last };
        let line = sources.line(node.span());
        let (parent, is_open_string) = (frame.rule, node.is_open_string());
        tokens.push(Token { text, role, parent, gap, line, column: start, space, is_open_string });
        (gap, end_of_last, is_start) = ("", column, false);
    }
    tokens
}

fn starts_line(rule: Rule) -> bool {
    matches!(
        rule,
        Rule::class
            | Rule::class_variables
            | Rule::subroutine
            | Rule::variables
            | Rule::let_statement
            | Rule::do_statement
            | Rule::if_statement
            | Rule::while_statement
            | Rule::return_statement
    )
}

fn role(token: Node<'_, '_>, parent: Rule, block: Block) -> Role {
    match (parent, token.text()) {
        _ if token.rule() == Rule::comment => Role::Comment,
        (Rule::operator, _) => Role::Binary,
        (Rule::unary, _) => Role::Unary,
        (Rule::call | Rule::subroutine, "(") => Role::OpenList,
        (_, "(") => Role::OpenGroup,
        (_, "[") => Role::OpenIndex,
        (_, ")" | "]") => Role::Close,
        (_, "{") => Role::OpenBlock(block),
        (_, "}") => Role::CloseBlock(block),
        (_, "=") => Role::Assign,
        (_, ".") => Role::Dot,
        (_, ",") => Role::Comma,
        (_, ";") => Role::Semicolon,
        (_, "else") => Role::Else,
        _ => Role::Word,
    }
}
