//! The two XML files of the course's project 10. They need only the syntax to be right.

use std::fmt::Write;
use std::iter::Peekable;

use hack_source::{Diagnostic, FileId, Sources};

use crate::grammar::{Pair, Rule, Text, Token};
use crate::report::{Report, merge};
use crate::{literal, nesting, parse};

/// Elements nested deeper are indented no further, so that the file grows in step with the source.
const DEEPEST_INDENT: usize = 200;

/// The course's `XT.xml`: a line for each token. The tokens need not form a class.
pub fn tokens_xml(sources: &Sources, file: FileId) -> Result<String, Vec<Diagnostic>> {
    let text = Text { file, text: sources.text(file) };
    let tokens = text.tokens();
    let mut report = Report::default();
    for token in tokens.iter().filter(|token| element(token).is_none()) {
        report.error(|| Diagnostic::error("this is not a token of Jack").at(token.span, ""));
    }
    if report.has_errors() {
        // The parser has the better words for it, where it gets that far.
        return Err(syntax_xml(sources, file)
            .err()
            .unwrap_or_else(|| merge(sources, vec![report])));
    }
    let mut xml = "<tokens>\n".to_owned();
    for token in &tokens {
        write_token(&mut xml, token);
    }
    Ok(xml + "</tokens>\n")
}

/// The course's `X.xml`: the tokens, nested as the book's grammar has them.
pub fn syntax_xml(sources: &Sources, file: FileId) -> Result<String, Vec<Diagnostic>> {
    let text = Text { file, text: sources.text(file) };
    let outline = nesting::outline(text).map_err(|error| vec![error])?;
    let write = || {
        let errors = parse::parse(text, outline).errors;
        if !errors.is_empty() {
            return Err(errors);
        }
        let mut writer =
            Writer { xml: String::new(), tokens: text.tokens().into_iter().peekable() };
        for pair in text.tree().map_err(|error| vec![error])? {
            writer.pair(pair, 0);
        }
        Ok(writer.xml)
    };
    nesting::with_stack_for(outline.depth, write).map_err(|error| vec![error])?
}

struct Writer<'a> {
    xml: String,
    tokens: Peekable<std::vec::IntoIter<Token<'a>>>,
}

impl Writer<'_> {
    fn pair(&mut self, pair: Pair<'_>, depth: usize) {
        let name = match pair.as_rule() {
            Rule::class => "class",
            Rule::class_variables => "classVarDec",
            Rule::subroutine => "subroutineDec",
            Rule::parameters => "parameterList",
            Rule::body => "subroutineBody",
            Rule::variables => "varDec",
            Rule::statements => "statements",
            Rule::let_statement => "letStatement",
            Rule::if_statement => "ifStatement",
            Rule::while_statement => "whileStatement",
            Rule::do_statement => "doStatement",
            Rule::return_statement => "returnStatement",
            Rule::expression => "expression",
            Rule::term => "term",
            Rule::arguments => "expressionList",
            _ => return,
        };
        let bytes = pair.as_span();
        self.tokens_before(bytes.start(), depth);
        self.indent(depth);
        let _ = writeln!(self.xml, "<{name}>");
        for part in pair.into_inner() {
            self.pair(part, depth + 1);
        }
        self.tokens_before(bytes.end(), depth + 1);
        self.indent(depth);
        let _ = writeln!(self.xml, "</{name}>");
    }

    fn tokens_before(&mut self, offset: usize, depth: usize) {
        while let Some(token) = self.tokens.next_if(|token| token.span.range().start < offset) {
            self.indent(depth);
            write_token(&mut self.xml, &token);
        }
    }

    fn indent(&mut self, depth: usize) {
        self.xml.extend(std::iter::repeat_n("  ", depth.min(DEEPEST_INDENT)));
    }
}

/// A token's element and its text; nothing for a token that Jack does not have.
fn element<'a>(token: &Token<'a>) -> Option<(&'static str, &'a str)> {
    let text = token.text;
    Some(match token.rule {
        Rule::keyword => ("keyword", text),
        Rule::name => ("identifier", text),
        Rule::number => ("integerConstant", text),
        Rule::string => {
            ("stringConstant", &text[1..text.len() - usize::from(literal::string(text).is_closed)])
        }
        Rule::symbol if "{}()[].,;+-*/&|<>=~".contains(text) => ("symbol", text),
        _ => return None,
    })
}

fn write_token(xml: &mut String, token: &Token<'_>) {
    if let Some((name, text)) = element(token) {
        let text = text
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace('"', "&quot;");
        let _ = writeln!(xml, "<{name}> {text} </{name}>");
    }
}
