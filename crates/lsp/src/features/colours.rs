//! Semantic tokens. They cover all of Jack, since most editors have no grammar for it.

use gen_lsp_types::{Position, SemanticToken, SemanticTokens};
use hack_jack::view::{Meaning, Mention, Role, Sort, View};
use hack_jack::{Node, Rule};
use hack_source::Span;
use serde_json::{Value, json};

use crate::page::Page;

/// In the order of [`legend`].
#[derive(Clone, Copy)]
enum Colour {
    Class,
    Type,
    Function,
    Method,
    Property,
    Parameter,
    Variable,
    Keyword,
    Modifier,
    Comment,
    String,
    Number,
    Operator,
}

const DECLARATION: u32 = 1;
const STATIC: u32 = 2;
const BUILT_IN: u32 = 4;

pub fn legend() -> Value {
    let types = "class type function method property parameter variable keyword modifier comment \
                 string number operator";
    json!({
        "tokenTypes": types.split(' ').collect::<Vec<_>>(),
        "tokenModifiers": ["declaration", "static", "defaultLibrary"],
    })
}

pub fn of(page: Page<'_>) -> Option<SemanticTokens> {
    let sources = page.book.sources();
    page.jack(|view, file| {
        let (mut data, mut last) = (Vec::new(), Position::default());
        let mut mentions = file.mentions().into_iter();
        for token in file.tree.tokens_from(0) {
            let look = match token.rule() {
                Rule::name => mentions.next().and_then(|it| of_name(page, view, it)),
                _ => of_token(token).map(|colour| (colour, 0)),
            };
            let (Some((colour, token_modifiers_bitset)), span) = (look, token.span()) else {
                continue;
            };
            // Not every editor takes a token of several lines.
            for line in sources.line(span)..=sources.line(span.after()) {
                let line = sources.line_range(page.file, line);
                let (start, end) =
                    (span.start.max(line.start as u32), span.end.min(line.end as u32));
                if start < end {
                    let range = page.book.range(Span { start, end, ..span });
                    let delta_line = range.start.line - last.line;
                    data.push(SemanticToken {
                        delta_line,
                        delta_start: range.start.character
                            - if delta_line == 0 { last.character } else { 0 },
                        length: range.end.character - range.start.character,
                        token_type: colour as u32,
                        token_modifiers_bitset,
                    });
                    last = range.start;
                }
            }
        }
        Some(SemanticTokens { result_id: None, data })
    })
}

fn of_token(token: Node<'_, '_>) -> Option<Colour> {
    Some(match (token.rule(), token.text()) {
        (Rule::comment, _) => Colour::Comment,
        (Rule::string, _) => Colour::String,
        (Rule::number, _) => Colour::Number,
        (Rule::keyword, "int" | "char" | "boolean" | "void") => Colour::Type,
        (Rule::keyword, "let" | "do" | "if" | "else" | "while" | "return") => Colour::Keyword,
        (Rule::keyword, _) => Colour::Modifier,
        (Rule::symbol, sign) if "+-*/&|<>=~".contains(sign) => Colour::Operator,
        _ => return None,
    })
}

fn of_name<'a>(page: Page<'_>, view: View<'a>, mention: Mention<'a>) -> Option<(Colour, u32)> {
    let symbol = view.symbol(mention.meaning);
    let (colour, mut modifiers) = match (symbol.map(|it| it.sort), mention.meaning) {
        (_, Meaning::Unknown) => return None,
        (_, Meaning::Class(_)) => (Colour::Class, 0),
        (Some(Sort::Method), _) => (Colour::Method, 0),
        (Some(Sort::Static), _) => (Colour::Property, STATIC),
        (Some(Sort::Field), _) => (Colour::Property, 0),
        (Some(Sort::Parameter), _) => (Colour::Parameter, 0),
        (Some(Sort::Local), _) => (Colour::Variable, 0),
        _ => (Colour::Function, 0),
    };
    if mention.role == Role::Declares {
        modifiers |= DECLARATION;
    }
    if symbol.is_some_and(|it| page.book.program.path(it.span.file).is_none()) {
        modifiers |= BUILT_IN;
    }
    Some((colour, modifiers))
}
