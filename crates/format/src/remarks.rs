//! Keeps the comments at the ends of lines in their columns.

use crate::line::{Line, MOST_SPACES};
use crate::tokens::Token;

/// A comment that is no further from its code only follows it, and has no column of its own.
const NEAR: usize = 2;

/// A comment that ends a line of code, or that carries such a one on in the line below.
struct Remark<'t> {
    line: usize,
    comment: &'t Token<'t>,
    /// Where its line's code ends now, if there is code.
    code_end: Option<usize>,
    /// Its column, moved as far as its line has moved.
    shifted: usize,
}

pub fn align(lines: &mut [Line<'_>]) {
    for stack in stacks(lines) {
        let beside_code = || stack.iter().filter_map(|it| Some((it.code_end?, it.comment.space)));
        let longest = beside_code().map(|(end, _)| end).max().unwrap_or(0);
        let closest = beside_code().map(|(_, space)| space).min().unwrap_or(0);
        let leftmost = longest + closest.clamp(1, NEAR);
        let column = if closest <= NEAR { leftmost } else { leftmost.max(stack[0].shifted) };
        for remark in stack {
            if let Some(comment) = lines[remark.line].words.last_mut() {
                comment.space = (column - remark.code_end.unwrap_or(0)).min(MOST_SPACES);
            }
        }
    }
}

/// The remarks that were written one above the other, with no blank line between them.
fn stacks<'t>(lines: &[Line<'t>]) -> Vec<Vec<Remark<'t>>> {
    let mut stacks: Vec<Vec<Remark<'t>>> = Vec::new();
    let mut paragraph = 0;
    for (index, line) in lines.iter().enumerate() {
        if line.blank_lines_before > 0 {
            paragraph = index;
        }
        let Some(remark) = remark(index, line) else { continue };
        let has_code = remark.code_end.is_some();
        let is_below = |above: &Remark<'_>| {
            above.line >= paragraph
                && above.comment.column == remark.comment.column
                && (has_code || above.line + 1 == index)
        };
        match stacks.last_mut() {
            Some(stack) if stack.last().is_some_and(is_below) => stack.push(remark),
            _ if has_code => stacks.push(vec![remark]),
            _ => {}
        }
    }
    stacks
}

fn remark<'t>(index: usize, line: &Line<'t>) -> Option<Remark<'t>> {
    let (last, before) = line.words.split_last()?;
    let (comment, first) = (last.token, line.words[0]);
    if !comment.is_comment() || before.iter().any(|word| word.token.spans_lines()) {
        return None;
    }
    let code_end = line.columns().last().filter(|_| !before.is_empty()).map(|it| it - last.space);
    let is_one_line = first.token.line == comment.line;
    let offset = if is_one_line { comment.column - first.token.column } else { 0 };
    Some(Remark { line: index, comment, code_end, shifted: first.space + offset })
}
