//! Reads a file a statement at a time, and goes on after a mistake.

use hack_source::{Diagnostic, FileId, Fix, Span};
use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;

use super::mistakes::{self, Token};
use super::{BuiltInClass, Bus, Connection, Declaration, File, Name, Part};
use crate::MOST_ERRORS;

#[derive(pest_derive::Parser)]
#[grammar = "hdl.pest"]
struct Grammar;

struct Reader<'a> {
    id: FileId,
    text: &'a str,
    /// Where the statement that is being read starts.
    at: usize,
    file: File,
}

pub fn parse(id: FileId, text: &str) -> File {
    let mut reader = Reader { id, text, at: 0, file: File::default() };
    reader.chip();
    reader.file.errors.truncate(MOST_ERRORS);
    reader.file
}

impl<'a> Reader<'a> {
    fn chip(&mut self) {
        match self.statement(Rule::header) {
            Some(header) => self.file.name = self.first_name(header),
            None => return,
        }
        // The sections in their order, of which the last has been read.
        let mut stage = Rule::header;
        while self.file.errors.len() < MOST_ERRORS {
            let next = self.token(self.at);
            let is_in_body = matches!(stage, Rule::parts | Rule::built_in | Rule::clocked);
            let is_part = next.rule == Rule::name && self.token(next.end()).text == "(";
            let rule = match (next.text, stage) {
                ("}" | "", _) => return self.end(next, is_in_body),
                ("IN", Rule::header) => Rule::inputs,
                ("OUT", Rule::header | Rule::inputs) => Rule::outputs,
                ("PARTS:", _) if !is_in_body => Rule::parts,
                ("BUILTIN", _) if !is_part && self.file.built_in.is_none() => Rule::built_in,
                ("CLOCKED", _) if !is_part && is_in_body => Rule::clocked,
                ("IN" | "OUT" | "PARTS:", _) if !is_part => {
                    self.file.errors.push(mistakes::out_of_order(next));
                    self.skip_statement(next.span.start as usize);
                    continue;
                }
                _ if is_in_body => Rule::part,
                _ => {
                    let after = self.token(next.end());
                    self.file.errors.push(mistakes::no_section(next, after, is_part));
                    if next.text.trim_end_matches(':').eq_ignore_ascii_case("PARTS") {
                        self.at = if after.text == ":" { after.end() } else { next.end() };
                        stage = Rule::parts;
                    } else if is_part {
                        stage = Rule::parts;
                    } else {
                        self.skip_statement(next.span.start as usize);
                    }
                    continue;
                }
            };
            if let Some(pair) = self.statement(rule) {
                self.keep(pair, next);
            }
            stage = if rule == Rule::part { stage } else { rule };
        }
    }

    fn end(&mut self, last: Token<'_>, has_body: bool) {
        let after = self.token(last.end());
        let built_in = self.file.built_in.as_ref().filter(|_| !self.file.parts.is_empty());
        let error = match built_in {
            Some(built_in) => Diagnostic::error("a chip has either parts or `BUILTIN`")
                .at(built_in.span, "this chip has parts too"),
            _ if last.rule == Rule::EOI && self.file.errors.is_empty() => {
                mistakes::missing("}", self.span(self.at, self.at))
            }
            _ if !has_body && self.file.errors.is_empty() => {
                Diagnostic::error("this chip has no `PARTS:`")
                    .at(last.span, "write it before this, even if no part follows")
                    .with_fix(Fix::new("Add `PARTS:`", last.span.before(), "    PARTS:\n"))
            }
            _ if after.rule == Rule::unclosed => mistakes::unclosed(after),
            _ if after.rule != Rule::EOI => Diagnostic::error("only comments may follow the chip")
                .at(after.span, "")
                .at(last.span, "the chip ends here"),
            _ => return,
        };
        self.file.errors.push(error);
    }

    /// Reports a statement that cannot be read, and moves past it either way.
    fn statement(&mut self, rule: Rule) -> Option<Statement<'a>> {
        let start = self.at;
        let error = match Grammar::parse(rule, &self.text[start..]) {
            Ok(mut pairs) => {
                let pair = pairs.next()?;
                self.at += pair.as_span().end();
                return Some(Statement { pair, start });
            }
            Err(error) => error,
        };
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let expected = match error.variant {
            ErrorVariant::ParsingError { positives, .. } => positives,
            ErrorVariant::CustomError { .. } => Vec::new(),
        };
        let found = self.token(start + offset);
        let mut before = Vec::from_iter(self.tokens(start).take_while(|it| it.span < found.span));
        let previous = before.pop();
        self.file.errors.push(mistakes::unexpected(rule, &expected, previous, found));
        // With only its `;` missing, a statement must not take the next one with it.
        let starts_section = matches!(found.text, "OUT" | "PARTS:" | "BUILTIN");
        if previous.is_some() && (starts_section || expected == [Rule::semicolon]) {
            self.at = found.span.start as usize;
        } else {
            self.skip_statement(found.span.start as usize);
        }
        None
    }

    /// Goes on after the next `;`, or at the chip's end.
    fn skip_statement(&mut self, from: usize) {
        let ends = |it: &Token<'_>| matches!(it.text, ";" | "}" | "PARTS:" | "/*");
        let end = self.tokens(from).find(ends);
        self.at = match end {
            Some(end) if end.text == "}" => end.span.start as usize,
            Some(end) if end.text == "PARTS:" && end.span.start as usize > from => {
                end.span.start as usize
            }
            Some(end) if end.rule != Rule::unclosed => end.end(),
            _ => self.text.len(),
        };
    }

    fn token(&self, from: usize) -> Token<'a> {
        let pair =
            Grammar::parse(Rule::token, &self.text[from..]).ok().and_then(|mut it| it.next());
        let (rule, start, end) = pair.map_or((Rule::EOI, self.text.len(), self.text.len()), |it| {
            (it.as_rule(), from + it.as_span().start(), from + it.as_span().end())
        });
        Token { rule, text: &self.text[start..end], span: self.span(start, end) }
    }

    fn tokens(&self, from: usize) -> impl Iterator<Item = Token<'a>> {
        std::iter::successors(Some(self.token(from)), |last| Some(self.token(last.end())))
            .take_while(|it| it.rule != Rule::EOI)
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.id, start..end)
    }

    fn keep(&mut self, statement: Statement<'a>, first: Token<'_>) {
        let span = Span { end: self.at as u32, ..first.span };
        match statement.pair.as_rule() {
            Rule::inputs => self.file.inputs = self.declarations(&statement),
            Rule::outputs => self.file.outputs = self.declarations(&statement),
            Rule::parts => {
                self.file.parts_word = Some(span);
                if self.text[self.at..].starts_with(char::is_alphabetic) {
                    let fix = Fix::new("Add a space", span.after(), " ");
                    self.object("a part directly after `PARTS:`", span, fix);
                }
            }
            Rule::built_in => {
                let class = self.first_name(statement);
                if class.is_none() || self.file.parts_word.is_some() {
                    self.object("this form of `BUILTIN`", span, None);
                }
                self.file.built_in = Some(BuiltInClass { class, span });
            }
            // Which pins are clocked follows from the parts.
            Rule::clocked if self.file.built_in.is_some() => {}
            Rule::clocked => {
                self.object("`CLOCKED` after parts", span, Fix::new("Remove it", span, ""))
            }
            _ => {
                let part = self.part(&statement, span);
                self.file.parts.extend(part);
            }
        }
    }

    fn object(&mut self, what: &str, span: Span, fix: impl Into<Option<Fix>>) {
        let headline = format!("the course's Java tool would stop at {what}");
        if !self.file.objections.iter().any(|it| it.headline == headline) {
            self.file.objections.push(Diagnostic::note(headline).at(span, "").with_fix(fix));
        }
    }

    fn first_name(&mut self, statement: Statement<'a>) -> Option<Name> {
        statement.children(Rule::name).next().map(|it| self.name(&it))
    }

    fn name(&mut self, name: &Statement<'a>) -> Name {
        let (text, span) = (name.pair.as_str(), name.span(self.id));
        if text.contains('_') && self.file.errors.len() < MOST_ERRORS {
            self.file.errors.push(mistakes::underscore(text, span));
        }
        Name { text: text.to_owned(), span }
    }

    fn declarations(&mut self, statement: &Statement<'a>) -> Vec<Declaration> {
        let pins = statement.children(Rule::pin).filter_map(|pin| self.bus(&pin));
        pins.map(|Bus { name, range, span }| Declaration {
            name,
            width: range.map_or(1, |(width, _)| width),
            span,
        })
        .collect()
    }

    fn part(&mut self, statement: &Statement<'a>, span: Span) -> Option<Part> {
        let chip = self.name(&statement.children(Rule::name).next()?);
        let mut connections = Vec::new();
        for connection in statement.children(Rule::connection) {
            let mut sides = connection.children(Rule::bus);
            let (pin, wire) = (self.bus(&sides.next()?)?, self.bus(&sides.next()?)?);
            connections.push(Connection { pin, wire });
        }
        if let Some(comma) = statement.children(Rule::comma).nth(connections.len() - 1) {
            let comma = comma.span(self.id);
            self.object("a comma before `)`", comma, Fix::new("Remove the comma", comma, ""));
        }
        Some(Part { chip, connections, span })
    }

    fn bus(&mut self, bus: &Statement<'a>) -> Option<Bus> {
        let name = self.name(&bus.children(Rule::name).next()?);
        // The rule's own span takes in the blanks after a name with no brackets.
        let bracket = bus.children(Rule::close_bracket).next();
        let span = name.span.to(bracket.map_or(name.span, |it| it.span(self.id)));
        let text = &self.text[span.range()];
        if text.contains(char::is_whitespace) {
            let closed_up: String = text.split_whitespace().collect();
            self.object("a space before or inside brackets", span, Fix::write(span, closed_up));
        }
        let mut numbers =
            bus.children(Rule::number).map(|it| it.pair.as_str().parse().unwrap_or(u32::MAX));
        let range = numbers.next().map(|first| (first, numbers.next().unwrap_or(first)));
        Some(Bus { name, range, span })
    }
}

/// A statement or a piece of one, whose places count from `start`.
struct Statement<'a> {
    pair: Pair<'a, Rule>,
    start: usize,
}

impl<'a> Statement<'a> {
    fn children(&self, rule: Rule) -> impl Iterator<Item = Statement<'a>> + use<'a> {
        let start = self.start;
        let pairs = self.pair.clone().into_inner().filter(move |it| it.as_rule() == rule);
        pairs.map(move |pair| Statement { pair, start })
    }

    fn span(&self, file: FileId) -> Span {
        let span = self.pair.as_span();
        Span::new(file, self.start + span.start()..self.start + span.end())
    }
}
