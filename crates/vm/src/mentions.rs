//! The names in `.vm` text, for an editor. A wrong command hides nothing on other lines.

use hack_source::{FileId, Span};
use pest::Parser;

use crate::parser::{Grammar, Rule};

pub struct Mention<'a> {
    pub named: Named<'a>,
    pub span: Span,
    pub defines: bool,
}

#[derive(Clone, Copy)]
pub enum Named<'a> {
    Function(&'a str),
    /// With the place of its function's name, or the file's start.
    Label(&'a str, Span),
    Static(u16),
}

pub fn mentions(file: FileId, text: &str) -> Vec<Mention<'_>> {
    let (mut found, mut function) = (Vec::new(), Span::new(file, 0..0));
    for command in Grammar::parse(Rule::module, text).into_iter().flatten() {
        let words = command.into_inner().take(3).map(|word| word.as_span());
        let words: Vec<_> =
            words.map(|it| (it.as_str(), Span::new(file, it.start()..it.end()))).collect();
        let (named, span, defines) = match words[..] {
            [("function", _), (name, span), ..] => {
                function = span;
                (Named::Function(name), span, true)
            }
            [("call", _), (name, span), ..] => (Named::Function(name), span, false),
            [(keyword @ ("label" | "goto" | "if-goto"), _), (name, span), ..] => {
                (Named::Label(name, function), span, keyword == "label")
            }
            [("push" | "pop", _), ("static", first), (index, last)]
                if let Ok(index) = index.parse() =>
            {
                (Named::Static(index), first.to(last), false)
            }
            _ => continue,
        };
        found.push(Mention { named, span, defines });
    }
    found
}
