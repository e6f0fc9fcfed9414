//! Where lines break, and the spaces within them.

mod indents;

use hack_jack::Rule;

use crate::blocks::Block;
use crate::line::{Line, MOST_SPACES, Word};
use crate::tokens::{Role, Token};
use indents::Indents;

const INDENT: usize = 4;
const MOST_BLANK_LINES: usize = 2;

pub fn lines<'t>(tokens: &'t [Token<'t>]) -> Vec<Line<'t>> {
    let mut layout = Layout::default();
    for group in tokens.split_inclusive(|token| !token.is_comment()) {
        match group {
            [comments @ .., code] if !code.is_comment() => {
                layout.add_comments(comments, Some(code));
                layout.add_code(code);
            }
            comments => layout.add_comments(comments, None),
        }
    }
    layout.lines
}

#[derive(Default)]
struct Layout<'t> {
    lines: Vec<Line<'t>>,
    indents: Indents,
    /// The last line's level of indent.
    level: usize,
    /// Whether the last line has only comments, each within that line.
    is_label: bool,
    /// Whether the next line is the first after a subroutine of several lines.
    is_after_subroutine: bool,
    /// The column of the first parameter, while in a list that begins on the line of its `(`.
    parameters_column: Option<usize>,
}

impl<'t> Layout<'t> {
    /// A comment starts a line if it did. `next` is the code that follows.
    fn add_comments(&mut self, comments: &'t [Token<'t>], next: Option<&Token<'_>>) {
        self.is_after_subroutine &= next.is_some_and(|next| next.role == Role::Start);
        for comment in comments {
            if comment.breaks() > 0 || self.lines.is_empty() {
                let level = next.map_or(0, |next| self.indents.of_comment_before(next.role));
                self.start_line(comment, level);
                self.is_label = true;
            } else {
                self.extend_line(comment);
            }
            self.is_label &= !comment.spans_lines();
        }
    }

    fn add_code(&mut self, token: &'t Token<'t>) {
        let starts_line = self.breaks_before(token);
        if starts_line {
            self.start_line(token, self.indents.of(token.role));
        } else {
            self.extend_line(token);
        }
        self.note_parameters(token, starts_line);
        self.indents.pass(token.role, self.level, starts_line || self.is_label);
        self.is_label = false;
        self.is_after_subroutine =
            token.role == Role::CloseBlock(Block::Tall) && token.parent == Rule::body;
    }

    fn note_parameters(&mut self, token: &Token<'_>, starts_line: bool) {
        let Some(line) = self.lines.last() else { return };
        match &line.words[..] {
            _ if token.parent == Rule::subroutine => self.parameters_column = None,
            [.., open, _]
                if !starts_line
                    && open.token.role == Role::OpenList
                    && open.token.parent == Rule::subroutine =>
            {
                let is_plain = line.words.iter().all(|word| !word.token.spans_lines());
                self.parameters_column = line.columns().last().filter(|_| is_plain);
            }
            _ => {}
        }
    }

    fn breaks_before(&self, token: &Token<'_>) -> bool {
        let Some(last) = self.last_token() else { return true };
        let was_broken = token.breaks() > 0;
        match token.role {
            _ if was_broken && (last.is_comment() || last.is_open_string) => true,
            Role::Start => !self.is_label && self.indents.is_in_tall_block(),
            Role::CloseBlock(block) => block == Block::Tall,
            _ => was_broken && may_break(last, token),
        }
    }

    fn start_line(&mut self, token: &'t Token<'t>, level: usize) {
        let least = usize::from(std::mem::take(&mut self.is_after_subroutine));
        let most = if self.lines.is_empty() { 0 } else { MOST_BLANK_LINES };
        let under_first = self.parameters_column.filter(|_| token.role != Role::Close);
        let space = under_first.unwrap_or(level * INDENT).min(MOST_SPACES);
        self.level = level;
        self.lines.push(Line {
            blank_lines_before: token.breaks().saturating_sub(1).max(least).min(most),
            words: vec![Word { token, space }],
        });
    }

    fn extend_line(&mut self, token: &'t Token<'t>) {
        let space = usize::from(self.last_token().is_some_and(|last| is_spaced(last, token)));
        if let Some(line) = self.lines.last_mut() {
            line.words.push(Word { token, space });
        }
    }

    fn last_token(&self) -> Option<&'t Token<'t>> {
        Some(self.lines.last()?.words.last()?.token)
    }
}

/// Whether the author's line break between these two is kept.
fn may_break(left: &Token<'_>, right: &Token<'_>) -> bool {
    match (left.role, right.role) {
        (Role::OpenList, Role::Close) => false,
        (Role::Binary | Role::Assign | Role::Comma, _) => true,
        (_, Role::Binary | Role::Assign | Role::Comma | Role::Close) => true,
        (left, _) => left.opens_bracket(),
    }
}

fn is_spaced(left: &Token<'_>, right: &Token<'_>) -> bool {
    match (left.role, right.role) {
        (left, Role::Comment) => !left.opens_bracket() || right.text.starts_with("//"),
        (_, Role::Comma | Role::Semicolon | Role::Close) => false,
        (Role::Comment, _) => true,
        // `--x` would look like an operator that Jack does not have.
        (Role::Unary, _) => (left.text, right.text) == ("-", "-"),
        (Role::Dot, _) | (_, Role::Dot | Role::OpenList | Role::OpenIndex) => false,
        (Role::OpenBlock(_) | Role::CloseBlock(_), Role::CloseBlock(_)) => false,
        (left, _) => !left.opens_bracket(),
    }
}
