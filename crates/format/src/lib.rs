//! Lays Jack out in the book's style. Only blanks change.
//!
//! `tokens` gives each token its role, `layout` puts the tokens into lines, `tables` and `remarks`
//! line up again what the author had lined up, and `render` writes the text.

mod blocks;
mod guard;
mod layout;
mod line;
mod remarks;
mod render;
mod tables;
mod text;
mod tokens;

use hack_jack::Tree;
use hack_source::{Diagnostic, FileId, Sources};

/// The file's text in the one style, with the same tokens and comments, or else its syntax errors.
pub fn format(sources: &Sources, file: FileId) -> Result<String, Vec<Diagnostic>> {
    let tree = Tree::parse_whole(sources, file)?;
    let original = sources.text(file);
    let tokens = tokens::of(&tree, sources);
    let mut lines = layout::lines(&tokens);
    tables::align(&mut lines);
    remarks::align(&mut lines);
    let formatted = render::text(&lines, original);
    if formatted != original {
        guard::check(&tree, &formatted).map_err(|error| vec![error])?;
    }
    Ok(formatted)
}
