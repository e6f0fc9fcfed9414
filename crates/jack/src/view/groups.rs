//! The parentheses that Jack's order of operators implies, and a reader would not.

use hack_source::Span;

use crate::check::order::seems_to_go_first;
use crate::{Rule, Tree};

/// Such as `a + b` in `a + b * c`.
pub fn hidden_groups(tree: &Tree<'_>) -> Vec<Span> {
    let mut groups = Vec::new();
    for expression in tree.nodes().filter(|node| node.rule() == Rule::expression) {
        let (mut earlier, mut last_term) = (None, expression.span());
        for part in expression.children() {
            match part.rule() {
                // The rest is a mistake, such as `a <= b`, that has its own message.
                Rule::term if part.text().is_empty() => break,
                Rule::term => last_term = part.span(),
                Rule::operator => {
                    let later = part.text().as_bytes()[0];
                    if earlier.replace(later).is_some_and(|it| seems_to_go_first(it, later)) {
                        groups.push(expression.span().to(last_term));
                    }
                }
                _ => {}
            }
        }
    }
    groups
}
