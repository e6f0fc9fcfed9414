//! Reads a file a statement at a time, and goes on after a mistake.

use hack_source::{Diagnostic, FileId, Fix, Severity, Span};
use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;
use rustc_hash::FxHashMap;

use super::mistakes::{self, Slip};
use super::tokens::{Grammar, Rule, Token};
use super::{BuiltInClass, Bus, Connection, Declaration, File, Name, Part, spelled};
use crate::{LONGEST_NAME, MOST_ERRORS};

struct Reader<'a> {
    id: FileId,
    text: &'a str,
    /// Where the statement that is being read starts.
    at: usize,
    file: File,
    /// The error of each name that has a `_`. One fix mends all its uses.
    misspelt: FxHashMap<&'a str, usize>,
}

pub fn parse(id: FileId, text: &str) -> File {
    let mut reader =
        Reader { id, text, at: 0, file: File::default(), misspelt: FxHashMap::default() };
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
            let is_part = self.starts_part(next);
            let rule = match (next.text, stage) {
                ("}" | "", _) => return self.end(next, is_in_body),
                ("IN", Rule::header) => Rule::inputs,
                ("OUT", Rule::header | Rule::inputs) => Rule::outputs,
                ("PARTS:", _) if !is_in_body => Rule::parts,
                ("BUILTIN", _) if !is_part && self.file.built_in.is_none() => Rule::built_in,
                ("CLOCKED", _) if !is_part && is_in_body => Rule::clocked,
                ("IN" | "OUT" | "PARTS:", _) if !is_part => {
                    self.file.errors.push(mistakes::out_of_order(next));
                    self.skip_statement(next, next);
                    continue;
                }
                _ if is_in_body => Rule::part,
                _ => {
                    let after = self.token(next.end());
                    self.file.errors.push(mistakes::no_section(next, after, is_part));
                    if next.text.trim_end_matches(':').eq_ignore_ascii_case("PARTS") {
                        self.at = if matches!(after.text, ":" | ";") { after } else { next }.end();
                        stage = Rule::parts;
                    } else if is_part {
                        stage = Rule::parts;
                    } else {
                        self.skip_statement(next, next);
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
        let is_first = self.file.errors.is_empty();
        let built_in = self.file.built_in.as_ref().filter(|_| !self.file.parts.is_empty());
        let error = match built_in {
            Some(built_in) => Diagnostic::error("a chip has either parts or `BUILTIN`")
                .at(built_in.span, "this chip has parts too"),
            // Past another mistake, the brace may not be the one that was meant to end the chip.
            _ if !is_first => return,
            _ if last.rule == Rule::EOI => mistakes::no_last_brace(self.span(self.at, self.at)),
            _ if !has_body => Diagnostic::error("this chip has no `PARTS:`")
                .at(last.span, "write it before this, even if no part follows")
                .with_fix(Fix::new("Add `PARTS:`", self.span(self.at, self.at), "\n    PARTS:")),
            _ if after.rule == Rule::unclosed => {
                let severity = Severity::Warning;
                let warning = Diagnostic { severity, ..mistakes::unclosed(after) };
                return self.file.objections.push(warning);
            }
            _ if after.rule != Rule::EOI => mistakes::past_the_end(last, after),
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
        let (mut first, mut previous) = (None, None);
        for token in Token::all(self.id, self.text, start) {
            if token.start() >= start + offset {
                break;
            }
            (first, previous) = (first.or(Some(token)), Some(token));
        }
        let found = self.token(previous.map_or(start, Token::end));
        let next = self.token(found.end());
        let slip = Slip { statement: rule, expected: &expected, previous, found, next };
        self.file.errors.push(slip.explain());
        // With only its `;` missing, a statement must not take the next one with it.
        match previous {
            Some(_) if expected == [Rule::semicolon] && found.is_name() => self.at = found.start(),
            // The next part may have been read as the wire that is still to be written.
            Some(previous) if found.text == "(" && previous.starts_line => {
                self.skip_statement(first.unwrap_or(found), previous);
            }
            _ => self.skip_statement(first.unwrap_or(found), found),
        }
        None
    }

    /// Goes on with what seems to follow the statement that starts at `first`, from `from` on.
    fn skip_statement(&mut self, first: Token<'_>, from: Token<'_>) {
        let later = Token::all(self.id, self.text, from.end());
        let mut tokens = std::iter::once(from).chain(later);
        let resume = |token: Token<'_>| match token.text {
            "/*" => Some(self.text.len()),
            ";" => (!self.starts_connection(self.token(token.end()))).then(|| token.end()),
            "}" => (self.token(token.end()).text != ";").then(|| token.start()),
            _ if token.span == first.span => None,
            "OUT" | "PARTS:" => Some(token.start()),
            _ => (token.starts_line && self.starts_part(token)).then(|| token.start()),
        };
        self.at = tokens.find_map(resume).unwrap_or(self.text.len());
    }

    fn starts_part(&self, token: Token<'_>) -> bool {
        token.is_name() && self.token(token.end()).text == "("
    }

    fn starts_connection(&self, token: Token<'_>) -> bool {
        token.is_name() && matches!(self.token(token.end()).text, "=" | "[")
    }

    fn token(&self, from: usize) -> Token<'a> {
        Token::at(self.id, self.text, from)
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
        if text.len() > LONGEST_NAME {
            let error = format!("a name may have at most {LONGEST_NAME} bytes");
            self.file.errors.push(Diagnostic::error(error).at(span, ""));
        } else if let Some(&first) = self.misspelt.get(text) {
            for fix in &mut self.file.errors[first].fixes {
                fix.edits.push((span, fix.edits[0].1.clone()));
            }
        } else if text.contains('_') && self.file.errors.len() < MOST_ERRORS {
            self.misspelt.insert(text, self.file.errors.len());
            self.file.errors.push(mistakes::underscore(text, span));
        }
        Name { text: text.to_owned(), span }
    }

    fn declarations(&mut self, statement: &Statement<'a>) -> Vec<Declaration> {
        let pins = statement.children(Rule::pin).filter_map(|pin| self.bus(&pin));
        pins.map(Declaration::from).collect()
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
        let mut numbers =
            bus.children(Rule::number).map(|it| it.pair.as_str().parse().unwrap_or(u32::MAX));
        let range = numbers.next().map(|first| (first, numbers.next().unwrap_or(first)));
        if self.text[span.range()].contains(char::is_whitespace) {
            let fix = Fix::write(span, spelled(&name.text, range));
            self.object("a space before or inside brackets", span, fix);
        }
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
