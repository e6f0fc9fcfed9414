//! How many levels a line is indented by, if it starts with the next token.

use crate::blocks::Block;
use crate::tokens::Role;

#[derive(Default)]
pub struct Indents {
    /// The blocks that are open, the innermost last.
    blocks: Vec<Block>,
    /// How many of them are tall.
    depth: usize,
    /// The innermost open bracket, or the statement if there is none.
    group: Group,
    outer_groups: Vec<Group>,
    is_after_operator: bool,
}

/// A statement, or what is between two brackets. Commas and the `=` of a `let` part its items.
#[derive(Clone, Copy, Default)]
struct Group {
    /// The level of the line on which it opens.
    level: usize,
    /// The item that has begun.
    item: Option<Item>,
}

#[derive(Clone, Copy)]
struct Item {
    /// The level of the line on which it begins.
    level: usize,
    starts_line: bool,
}

impl Indents {
    pub fn is_in_tall_block(&self) -> bool {
        self.blocks.last().is_none_or(|&block| block == Block::Tall)
    }

    pub fn of(&self, next: Role) -> usize {
        match (next, self.group.item) {
            (Role::CloseBlock(Block::Tall), _) => self.depth.saturating_sub(1),
            (Role::Start | Role::Else | Role::OpenBlock(_) | Role::CloseBlock(_), _) => self.depth,
            (Role::Close, _) => self.group.level,
            (Role::Binary, Some(item)) => item.level + 1,
            (_, Some(item)) if self.is_after_operator => {
                item.level + usize::from(!item.starts_line)
            }
            _ => self.group.level + 1,
        }
    }

    /// A comment goes with the code that follows, unless that closes what the comment is in.
    pub fn of_comment_before(&self, next: Role) -> usize {
        self.of(next) + usize::from(matches!(next, Role::Close | Role::CloseBlock(_)))
    }

    /// Takes in a token that stands on a line of that `level`.
    pub fn pass(&mut self, role: Role, level: usize, starts_line: bool) {
        self.is_after_operator = role == Role::Binary;
        self.group.item.get_or_insert(Item { level, starts_line });
        match role {
            Role::Start => self.group = Group { level: self.depth, item: None },
            Role::Comma | Role::Assign => self.group.item = None,
            Role::OpenGroup | Role::OpenList | Role::OpenIndex => {
                self.outer_groups.push(self.group);
                self.group = Group { level, item: None };
            }
            Role::Close => self.group = self.outer_groups.pop().unwrap_or_default(),
            Role::OpenBlock(block) => {
                self.blocks.push(block);
                self.depth += usize::from(block == Block::Tall);
            }
            Role::CloseBlock(_) => {
                self.depth -= usize::from(self.blocks.pop() == Some(Block::Tall))
            }
            _ => {}
        }
    }
}
