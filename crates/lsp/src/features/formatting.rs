//! `hack fmt`, as an edit.

use gen_lsp_types::TextEdit;
use hack_driver::Kind;
use hack_source::Span;

use crate::page::Page;

/// `None` for a file with syntax errors, which the editor already shows.
pub fn of(page: Page<'_>) -> Option<Vec<TextEdit>> {
    if page.kind() != Some(Kind::Jack) || page.is_in_library() {
        return None;
    }
    let (old, new) = (page.text(), hack_format::format(page.book.sources(), page.file).ok()?);
    // The lines at both ends that stay are left alone, and so is a cursor on them.
    let start = shared(lines(old), lines(&new));
    let end = shared(lines(&old[start..]).rev(), lines(&new[start..]).rev());
    let range = page.book.range(Span::new(page.file, start..old.len() - end));
    let edit = TextEdit::new(range, new[start..new.len() - end].to_owned());
    Some((old != new).then_some(edit).into_iter().collect())
}

fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split_inclusive('\n')
}

/// The bytes of the lines that both start with.
fn shared<'a>(one: impl Iterator<Item = &'a str>, other: impl Iterator<Item = &'a str>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum()
}
