//! The two XML files of the course's project 10. They need only the syntax to be right.

use hack_source::{Diagnostic, FileId, Sources};

use crate::report::{Report, merge};
use crate::syntax::{Node, Rule, Text, Tree, literal};

/// Elements nested deeper are indented no further, so that the file grows in step with the source.
const DEEPEST_INDENT: usize = 200;

/// The course's `XT.xml`: a line for each token. The tokens need not form a class.
pub fn tokens_xml(sources: &Sources, file: FileId) -> Result<String, Vec<Diagnostic>> {
    let tree = Tree::of_tokens(Text { file, text: sources.text(file) });
    let mut report = Report::default();
    for token in tree.words().filter(|&token| element(token).is_none()) {
        report.error(|| Diagnostic::error("this is not a token of Jack").at(token.span(), ""));
    }
    if report.has_errors() {
        // The parser has the better words for it, where it gets that far.
        return Err(syntax_xml(sources, file)
            .err()
            .unwrap_or_else(|| merge(sources, vec![report])));
    }
    let mut xml = "<tokens>\n".to_owned();
    write(&mut xml, tree.root(), 0);
    Ok(xml + "</tokens>\n")
}

/// The course's `X.xml`: the tokens, nested as the book's grammar has them.
pub fn syntax_xml(sources: &Sources, file: FileId) -> Result<String, Vec<Diagnostic>> {
    Tree::with_whole(sources, file, |tree| {
        let mut xml = String::new();
        write(&mut xml, tree.root(), 0);
        xml
    })
}

fn write(xml: &mut String, node: Node<'_, '_>, depth: usize) {
    let indent = || std::iter::repeat_n("  ", depth.min(DEEPEST_INDENT));
    if let Some((name, text)) = element(node) {
        let text = text
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace('"', "&quot;");
        xml.extend(indent().chain(["<", name, "> ", &text, " </", name, ">\n"]));
    } else if let Some(name) = name_in_book(node.rule()) {
        xml.extend(indent().chain(["<", name, ">\n"]));
        node.children().for_each(|child| write(xml, child, depth + 1));
        xml.extend(indent().chain(["</", name, ">\n"]));
    } else {
        node.children().for_each(|child| write(xml, child, depth));
    }
}

fn name_in_book(rule: Rule) -> Option<&'static str> {
    Some(match rule {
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
        _ => return None,
    })
}

/// A token's element and its text; nothing for a token that Jack does not have.
fn element<'a>(token: Node<'_, 'a>) -> Option<(&'static str, &'a str)> {
    let text = token.text();
    Some(match token.rule() {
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
