//! Which blocks take lines of their own.

use hack_jack::{Node, Rule};
use hack_source::Sources;

/// The most statements in a block that stays on one line.
const MOST_INLINE: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Block {
    /// Its statements are indented, one a line.
    Tall,
    /// `{ return 32; }`
    Inline,
    /// `else { if`, Jack's way to write `else if`. It adds neither a line nor an indent.
    Chain,
}

/// The blocks that a node holds itself.
#[derive(Clone, Copy)]
pub struct Blocks {
    pub first: Block,
    pub after_else: Block,
}

impl Blocks {
    pub const TALL: Self = Self { first: Block::Tall, after_else: Block::Tall };

    /// `is_chained` tells whether the node is all that a [`Block::Chain`] holds.
    pub fn of(node: Node<'_, '_>, is_chained: bool, sources: &Sources) -> Self {
        if !matches!(node.rule(), Rule::body | Rule::if_statement | Rule::while_statement) {
            Self::TALL
        } else if !is_chained && is_inline(node, sources) {
            Self { first: Block::Inline, after_else: Block::Inline }
        } else if has_chain(node, sources) {
            Self { after_else: Block::Chain, ..Self::TALL }
        } else {
            Self::TALL
        }
    }
}

/// Whether the author has put all of the node's braces on one line, with little between them.
fn is_inline(node: Node<'_, '_>, sources: &Sources) -> bool {
    let mut braces = node.children().filter(|child| matches!(child.text(), "{" | "}"));
    let is_small = |child: Node<'_, '_>| match child.rule() {
        Rule::variables => false,
        Rule::statements => {
            solid_children(child).count() <= MOST_INLINE
                && !(solid_children(child))
                    .any(|it| matches!(it.rule(), Rule::if_statement | Rule::while_statement))
        }
        _ => true,
    };
    (braces.next().zip(braces.last())).is_some_and(|(open, close)| share_line(open, close, sources))
        && node.children().all(is_small)
}

/// Whether the block after `else` holds only an `if`, which starts on the line of its brace.
fn has_chain(node: Node<'_, '_>, sources: &Sources) -> bool {
    let from_else =
        node.children().skip_while(|it| (it.rule(), it.text()) != (Rule::keyword, "else"));
    let block = from_else.skip_while(|it| it.text() != "{").filter(|it| it.rule() != Rule::blank);
    let [open, statements, _close] = block.collect::<Vec<_>>()[..] else { return false };
    solid_children(statements).map(Node::rule).eq([Rule::if_statement])
        && share_line(open, statements, sources)
}

fn solid_children<'t, 'a>(node: Node<'t, 'a>) -> impl Iterator<Item = Node<'t, 'a>> {
    node.children().filter(|child| !child.rule().is_trivia())
}

fn share_line(first: Node<'_, '_>, second: Node<'_, '_>, sources: &Sources) -> bool {
    sources.line(first.span()) == sources.line(second.span())
}
