//! Faint parentheses that show how Jack groups an expression such as `a + b * c`.

use gen_lsp_types::{InlayHint, Range};
use hack_jack::view::hidden_groups;
use hack_source::Span;

use crate::page::Page;

const WHY: &str = "Jack works from left to right, with no precedence";

pub fn within(page: Page<'_>, range: Range) -> Option<Vec<InlayHint>> {
    let groups = page.jack(|_, file| Some(hidden_groups(file.tree)))?;
    let mut signs: Vec<(Span, &str)> =
        groups.iter().flat_map(|group| [(group.before(), "("), (group.after(), ")")]).collect();
    let shown = page.offset(range.start)..=page.offset(range.end);
    signs.retain(|(span, _)| shown.contains(&span.start));
    signs.sort();
    let hint = |same: &[(Span, &str)]| InlayHint {
        position: page.book.position(same[0].0),
        label: same.iter().map(|&(_, sign)| sign).collect::<String>().into(),
        tooltip: Some(WHY.into()),
        kind: None,
        text_edits: None,
        padding_left: None,
        padding_right: None,
        data: None,
    };
    Some(signs.chunk_by(|a, b| a.0 == b.0).map(hint).collect())
}
