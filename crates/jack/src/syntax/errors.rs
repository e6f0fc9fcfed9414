//! Finds the mistakes that the grammar has marked, and leaves out those that follow from another.

mod gap;
mod habits;
mod messages;
mod operators;
mod rewrites;

use hack_source::{Diagnostic, Span};

use self::gap::{Gap, Token};
use super::nesting::Outline;
use super::{Node, Rule, Text, Tree};
use crate::report::MOST_ERRORS;

/// At least one error if there is a mistake in `tree`, and at most one more than is shown.
pub fn explain(tree: &Tree<'_>, outline: Outline) -> Vec<Diagnostic> {
    let (text, tokens) = (tree.text, tree.words().map(Token::from).collect::<Vec<_>>());
    let mut walk =
        Walk { text, outline, tokens: &tokens, errors: Vec::new(), state: State::default() };
    for node in tree.nodes() {
        walk.visit(node);
        if walk.errors.len() > MOST_ERRORS {
            break;
        }
    }
    walk.errors
}

#[derive(Default)]
struct State {
    /// Where the last mistake was, until the parser has found its feet again.
    lost_at: Option<u32>,
    /// Whether the present subroutine has had a mistake, which may have upset its braces.
    is_shaken: bool,
    has_subroutine: bool,
    has_statement: bool,
    /// The present statement's first string that lacks its closing quote.
    open_string: Option<Span>,
}

struct Walk<'a> {
    text: Text<'a>,
    outline: Outline,
    tokens: &'a [Token<'a>],
    errors: Vec<Diagnostic>,
    state: State,
}

impl<'a> Walk<'a> {
    fn gap(&self, offset: u32) -> Gap<'a> {
        let index = self.tokens.partition_point(|token| token.span.start < offset);
        Gap { text: self.text, tokens: self.tokens, index }
    }

    fn visit(&mut self, node: Node<'_, '_>) {
        let (rule, span, state) = (node.rule(), node.span(), &mut self.state);
        match rule {
            Rule::subroutine => *state = State { has_subroutine: true, ..State::default() },
            Rule::class_variables | Rule::variables => self.resume(span.start),
            Rule::let_statement
            | Rule::do_statement
            | Rule::if_statement
            | Rule::while_statement
            | Rule::return_statement => {
                state.has_statement = true;
                self.resume(span.start);
            }
            Rule::string if node.is_open_string() => {
                state.open_string.get_or_insert(span);
            }
            Rule::late_variables if state.has_statement => self.misplaced(rule, span.start),
            Rule::late_class_variables if state.has_subroutine => self.misplaced(rule, span.start),
            Rule::after_class if !self.errors.is_empty() => {}
            Rule::no_close_brace | Rule::stray_member | Rule::stray_block if state.is_shaken => {}
            Rule::stray => self.stray(span),
            Rule::after_class
            | Rule::no_close_brace
            | Rule::stray_member
            | Rule::stray_block
            | Rule::no_class
            | Rule::no_class_name
            | Rule::no_name
            | Rule::no_type
            | Rule::no_return_type
            | Rule::no_subroutine_name
            | Rule::no_call
            | Rule::no_arguments
            | Rule::no_expression
            | Rule::no_equals
            | Rule::no_semicolon
            | Rule::no_open_paren
            | Rule::no_close_paren
            | Rule::no_list_end
            | Rule::no_close_bracket
            | Rule::no_open_brace => self.mistake(rule, span.start),
            _ => {}
        }
    }

    /// A statement starts at `offset`, unless its keyword is the very word that was out of place.
    fn resume(&mut self, offset: u32) {
        if self.state.lost_at.is_none_or(|lost| offset > lost) || self.gap(offset).starts_line() {
            self.state.lost_at = None;
            self.state.open_string = None;
        }
    }

    fn stray(&mut self, span: Span) {
        let word = &self.text.text[span.range()];
        if word == "else" && self.state.is_shaken {
            self.state.lost_at = Some(span.start);
            return;
        }
        let gap = self.gap(span.start);
        if gap.starts_line() && gap.before(1) == ";" {
            self.resume(span.start);
        }
        self.mistake(Rule::stray, span.start);
    }

    /// A declaration that is well formed but comes too late.
    fn misplaced(&mut self, rule: Rule, offset: u32) {
        self.resume(offset);
        if self.state.lost_at.is_none() {
            self.errors.push(self.gap(offset).describe(rule));
        }
    }

    fn mistake(&mut self, rule: Rule, offset: u32) {
        if self.state.lost_at.is_some() {
            return;
        }
        let gap = self.gap(offset);
        let error = match (self.state.open_string, self.outline.open_comment) {
            (Some(span), _) => unclosed_string(span, self.text),
            (_, Some(span)) if gap.index == self.tokens.len() => {
                Diagnostic::error("this comment is never closed").at(span, "no `*/` follows")
            }
            _ if rule == Rule::no_close_brace => gap.unclosed_brace(),
            _ => gap.describe(rule),
        };
        self.errors.push(error);
        self.state.lost_at = Some(offset);
        self.state.is_shaken = true;
    }
}

fn unclosed_string(span: Span, text: Text<'_>) -> Diagnostic {
    let error = Diagnostic::error("this string has no closing `\"`")
        .at(span, "a string must end on its own line");
    if text.text[span.range()].contains("\\\"") {
        error.with_help("`\\\"` is a quote inside the string; write `\\\\` for a backslash")
    } else {
        error
    }
}
