//! From lines to text.

use std::iter::repeat_n;

use crate::line::{Line, MOST_SPACES, Word};
use crate::text::{self, LINE_ENDS, PADDING};
use crate::tokens::Token;

/// A line that ended in the original ends as it did, and a new one as the original's first.
pub fn text(lines: &[Line<'_>], original: &str) -> String {
    let usual_end = text::line_end(original).unwrap_or("\n");
    let mut out = String::with_capacity(original.len());
    for (index, line) in lines.iter().enumerate() {
        let end = text::line_end(line.words[0].token.gap).unwrap_or(usual_end);
        out.extend(repeat_n(end, line.blank_lines_before + usize::from(index > 0)));
        let mut column = 0;
        for &Word { token, space } in &line.words {
            let start = out.len();
            out.extend(repeat_n(' ', space));
            if token.is_comment() {
                write_comment(&mut out, token, column + space);
            } else {
                out.push_str(token.text);
            }
            column = text::column_after(column, &out[start..]);
        }
    }
    let tail = &original[original.trim_end().len()..];
    out + text::line_end(tail).unwrap_or(usual_end)
}

/// Writes a comment that now starts at `column`. Its further lines move with its first.
fn write_comment(out: &mut String, comment: &Token<'_>, column: usize) {
    // A comment that is never closed has taken in the end of the file.
    let whole =
        comment.text.trim_end_matches(|it| PADDING.contains(&it) || LINE_ENDS.contains(&it));
    let lines = text::lines(whole).map(|(line, end)| {
        let words = line.trim_start_matches(PADDING);
        let indent = text::column_after(0, &line[..line.len() - words.len()]);
        (indent, words.trim_end_matches(PADDING), end)
    });
    let further = lines.clone().skip(1).map(|(indent, words, _)| (indent, words));
    let has_margin =
        !whole.starts_with("/***") && further.clone().all(|(_, words)| fits_margin_of_stars(words));
    let least_indent =
        further.filter(|(_, words)| !words.is_empty()).map(|(indent, _)| indent).min();
    let left = comment.column.saturating_sub(column).min(least_indent.unwrap_or(0));
    let right = column.saturating_sub(comment.column).min(MOST_SPACES);
    for (index, (indent, words, end)) in lines.enumerate() {
        if index > 0 && !words.is_empty() {
            let indent =
                if has_margin { column.min(MOST_SPACES) + 1 } else { indent + right - left };
            out.extend(repeat_n(' ', indent));
        }
        out.extend([words, end]);
    }
}

/// Whether a line is empty or starts with the one star of a doc comment. More may be a drawing.
fn fits_margin_of_stars(words: &str) -> bool {
    let is_plain = |rest: &str| !rest.trim_start().starts_with('*') || rest == "*/";
    words.is_empty() || words.strip_prefix('*').is_some_and(is_plain)
}
