//! The blocks and comments that can be folded away.

use gen_lsp_types::{FoldingRange, FoldingRangeKind};
use hack_jack::Rule;

use crate::page::Page;

pub fn of(page: Page<'_>) -> Option<Vec<FoldingRange>> {
    let line = |span| page.book.sources().line(span) - 1;
    let fold = |start_line, end_line, kind| FoldingRange {
        start_line,
        end_line,
        kind,
        ..Default::default()
    };
    page.jack(|_, file| {
        let (mut folds, mut open, mut last_word) = (Vec::<FoldingRange>::new(), Vec::new(), None);
        for token in file.tree.tokens_from(0).filter(|it| it.rule() != Rule::blank) {
            let first = line(token.span());
            match token.text() {
                "{" => open.push(first),
                // The line of the `}` stays, since it may go on with `else {`.
                "}" => {
                    folds.extend(open.pop().map(|start| fold(start, first.saturating_sub(1), None)))
                }
                _ if token.rule() != Rule::comment => {}
                text if text.starts_with("//") && last_word == Some(first) => {}
                text => match folds.last_mut() {
                    Some(run)
                        if text.starts_with("//")
                            && run.kind.is_some()
                            && run.end_line + 1 == first =>
                    {
                        run.end_line = first;
                    }
                    _ => folds.push(fold(
                        first,
                        line(token.span().after()),
                        Some(FoldingRangeKind::Comment),
                    )),
                },
            }
            last_word = if token.is_word() { Some(first) } else { last_word };
        }
        folds.retain(|it| it.start_line < it.end_line);
        folds.sort_by_key(|it| it.start_line);
        Some(folds)
    })
}
