//! Makes sure that formatting has changed only blanks, since its result replaces a user's file.

use hack_jack::{Node, Rule, Tree};
use hack_source::{Diagnostic, Sources};

use crate::text::{self, PADDING};

pub fn check(original: &Tree<'_>, formatted: &str) -> Result<(), Diagnostic> {
    let mut sources = Sources::default();
    let file = sources.add("", formatted);
    let formatted = Tree::parse(&sources, file);
    let mut kept = tokens(&formatted);
    let changed = tokens(original).find(|&old| !kept.next().is_some_and(|new| is_same(old, new)));
    let Some(place) = changed.or_else(|| kept.next().and(tokens(original).last())) else {
        return Ok(());
    };
    Err(Diagnostic::error("this file cannot be formatted without loss")
        .at(place.span(), "this would not be read back as it is"))
}

fn tokens<'t, 'a>(tree: &'t Tree<'a>) -> impl Iterator<Item = Node<'t, 'a>> {
    tree.tokens_from(0).filter(|token| token.rule() != Rule::blank)
}

fn is_same(old: Node<'_, '_>, new: Node<'_, '_>) -> bool {
    match old.rule() {
        Rule::comment => comment_lines(old.text()).eq(comment_lines(new.text())),
        _ => old.text() == new.text(),
    }
}

fn comment_lines(comment: &str) -> impl Iterator<Item = &str> {
    text::lines(comment).map(|(line, _)| line.trim_matches(PADDING)).filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The token that is reported.
    fn lost(formatted: &str) -> Option<String> {
        let mut sources = Sources::default();
        let file = sources.add("A.jack", "class A { /* a\n b  c */ field int x; } // end");
        let error = check(&Tree::parse(&sources, file), formatted).err()?;
        Some(sources.text(file)[error.labels[0].0.range()].to_owned())
    }

    #[test]
    fn only_blanks_may_change() {
        assert_eq!(lost("class A{/* a \n\t\tb  c */field int x;}// end \n"), None);
        assert_eq!(
            lost("class A { /* a\n b c */ field int x; } // end").unwrap(),
            "/* a\n b  c */"
        );
        assert_eq!(lost("class A { /* a\n b  c */ field intx; } // end").unwrap(), "int");
        assert_eq!(lost("class A { /* a\n b  c */ field int x; }").unwrap(), "// end");
        assert_eq!(lost("class A { /* a\n b  c */ field int x; } // end\n}").unwrap(), "// end");
    }
}
