//! Reads `.asm` text.

use hack_platform::ROM_WORDS;
use hack_source::{Diagnostic, FileId, Span, Warnings};
use pest::Parser;
use pest::iterators::{Pair, Pairs};

use crate::debug::{DebugMap, FunctionId, Site, SiteId, Word};
use crate::{Compiled, Dest, Jump, Line, Listing, ListingError, spelling, symbols, variables};

/// Reading stops at this many errors: a file with more is probably not of its kind at all.
pub(crate) const MOST_ERRORS: usize = 50;

#[derive(pest_derive::Parser)]
#[grammar = "asm.pest"]
struct Grammar;

/// A program that was read from a `.asm` or `.hack` file.
#[derive(Clone, Debug)]
pub struct Assembly {
    pub words: Vec<u16>,
    /// In the map, each label stands for a function and each word has the span of its text.
    pub compiled: Compiled,
    pub warnings: Warnings,
}

/// Assembles `text`, the content of `file`. A failure holds at least one error.
pub fn assemble(file: FileId, text: &str) -> Result<Assembly, Vec<Diagnostic>> {
    let statements = Grammar::parse(Rule::program, text)
        .map_err(|_| vec![Diagnostic::error("this file cannot be read as assembly")])?;
    let mut reader =
        Reader { file, lines: Vec::new(), errors: Vec::new(), warnings: Warnings::default() };
    for statement in statements {
        reader.statement(statement);
        if reader.errors.len() >= MOST_ERRORS {
            return Err(reader.errors);
        }
    }
    let Reader { lines, mut errors, mut warnings, .. } = reader;
    errors.extend(symbols::check(&lines, &mut warnings).into_iter().take(MOST_ERRORS));
    if !errors.is_empty() {
        errors.extend(warnings.shown());
        errors.sort_by_key(|diagnostic| diagnostic.labels.first().map(|label| label.0));
        return Err(errors);
    }
    variables::check(&lines, &mut warnings);
    let map = map_by_label(&lines);
    let (lines, spans): (Vec<Line>, Vec<Span>) = lines.into_iter().unzip();
    let listing = Listing { lines };
    let words = listing.words().map_err(|error| {
        let diagnostic = Diagnostic::error(error.to_string());
        vec![match error {
            ListingError::TooLarge { .. } => {
                let first_over = map.sites[ROM_WORDS].span.unwrap_or_default();
                diagnostic.at(first_over, "the first instruction that does not fit")
            }
            ListingError::Redefined { line, .. } | ListingError::OutOfRange { line, .. } => {
                diagnostic.at(spans[line], "")
            }
        }]
    })?;
    Ok(Assembly { words, compiled: Compiled { listing, map }, warnings })
}

/// A name in the text.
pub struct Mention {
    pub name: String,
    pub span: Span,
    /// Whether this is a `(label)`.
    pub is_label: bool,
}

/// The names on all the lines that can be read, in order.
pub fn mentions(file: FileId, text: &str) -> Vec<Mention> {
    let (mut found, mut is_label) = (Vec::new(), false);
    for pair in Grammar::parse(Rule::program, text).into_iter().flat_map(Pairs::flatten) {
        match pair.as_rule() {
            Rule::label | Rule::spaced_label => is_label = true,
            Rule::symbol | Rule::spaced_symbol => {
                let name = pair.as_str().replace(' ', "");
                let span = Span::new(file, pair.as_span().start()..pair.as_span().end());
                let is_label = std::mem::take(&mut is_label);
                found.extend((!is_number(&name)).then_some(Mention { name, span, is_label }));
            }
            _ => {}
        }
    }
    found
}

pub(crate) fn map_by_label(lines: &[(Line, Span)]) -> DebugMap {
    let mut map = DebugMap::default();
    let mut opened = Some("(start)");
    for (line, span) in lines {
        if let Line::Label(name) = line {
            opened = Some(name);
        } else if line.is_instruction() {
            map.functions.extend(opened.take().map(str::to_owned));
            let function = FunctionId(map.functions.len() as u32 - 1);
            map.words.push(Word { site: SiteId(map.sites.len() as u32), ..Word::default() });
            map.sites.push(Site { function, span: Some(*span), caller: None });
        }
    }
    map
}

struct Reader {
    file: FileId,
    lines: Vec<(Line, Span)>,
    errors: Vec<Diagnostic>,
    warnings: Warnings,
}

impl Reader {
    fn span(&self, pair: &Pair<'_, Rule>) -> Span {
        let start = pair.as_span().start();
        let end = start + pair.as_str().trim_end().len();
        Span { file: self.file, start: start as u32, end: end as u32 }
    }

    fn report(&mut self, error: Diagnostic) {
        self.errors.push(error);
    }

    fn statement(&mut self, pair: Pair<'_, Rule>) {
        let span = self.span(&pair);
        let part = |rule| parts(&pair, rule).next();
        let symbol = || part(Rule::symbol).or_else(|| part(Rule::spaced_symbol));
        if part(Rule::unclosed).is_some() {
            let start = parts(&pair, Rule::comment).last().map_or(span, |last| self.span(&last));
            let error = Diagnostic::error("this comment is never closed");
            return self
                .report(error.at(Span { end: start.start + 2, ..start }, "no `*/` follows"));
        }
        match pair.as_rule() {
            Rule::load | Rule::spaced_load => {
                symbol().into_iter().for_each(|s| self.load(&s, span))
            }
            Rule::label | Rule::spaced_label => {
                symbol().into_iter().for_each(|s| self.label(&s, span))
            }
            Rule::compute => self.compute(&pair, span),
            Rule::raw => {
                let word = part(Rule::bits).and_then(|b| u16::from_str_radix(b.as_str(), 2).ok());
                self.lines.extend(word.map(|word| (Line::Raw(word), span)));
            }
            Rule::shared => self.shared_line(pair, span),
            Rule::junk => self.report(spelling::explain(&squeezed(&pair), span)),
            _ => {}
        }
    }

    /// A bare value among other instructions, as in `D=D A`, is a slip and not an instruction.
    fn shared_line(&mut self, line: Pair<'_, Rule>, span: Span) {
        let (first, errors) = (self.lines.len(), self.errors.len());
        for statement in line.clone().into_inner() {
            if self.errors.len() < MOST_ERRORS {
                self.statement(statement);
            }
        }
        let is_idle = |(line, _): &(Line, Span)| matches!(line, Line::Compute(it) if it.dest == Dest::None && it.jump == Jump::Never);
        if self.errors.len() == errors && self.lines[first..].iter().any(is_idle) {
            let error = Diagnostic::error("part of this line has no effect").at(span, "");
            self.report(error.with_help("an operator, `=` or `;` may be missing"));
        }
    }

    fn name(&mut self, symbol: &Pair<'_, Rule>) -> String {
        let name = symbol.as_str().replace(' ', "");
        if name != symbol.as_str() {
            let span = self.span(symbol);
            self.warnings.add("spaces in names", || {
                Diagnostic::warning(format!("this is read as `{name}`"))
                    .at(span, "spaces are ignored")
            });
        }
        name
    }

    fn load(&mut self, symbol: &Pair<'_, Rule>, span: Span) {
        let name = self.name(symbol);
        if !is_number(&name) {
            return self.lines.push((Line::Symbol(name), span));
        }
        match name.parse::<i16>() {
            Ok(number @ 0..) => self.lines.push((Line::Number(number as u16), span)),
            _ => self.report(spelling::out_of_range(&name, span)),
        }
    }

    fn label(&mut self, symbol: &Pair<'_, Rule>, span: Span) {
        let name = self.name(symbol);
        if is_number(&name) {
            let error = Diagnostic::error("a label cannot be a number");
            return self.report(error.at(span, format!("`@{name}` would not lead here")));
        }
        self.lines.push((Line::Label(name), span));
    }

    fn compute(&mut self, pair: &Pair<'_, Rule>, span: Span) {
        for (count, index) in parts(pair, Rule::spaced_symbol).enumerate() {
            if count > 0 {
                let error = Diagnostic::error("an instruction can have only one `[address]`");
                return self.report(error.at(self.span(&index), "the second"));
            }
            self.load(&index, span);
        }
        let text = squeezed(pair);
        match spelling::compute(&text) {
            Some(compute) => self.lines.push((Line::Compute(compute), span)),
            None => self.report(spelling::explain(&text, span)),
        }
    }
}

fn parts<'a>(pair: &Pair<'a, Rule>, rule: Rule) -> impl Iterator<Item = Pair<'a, Rule>> + use<'a> {
    pair.clone().into_inner().flatten().filter(move |part| part.as_rule() == rule)
}

fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// The text of `pair` without white space, comments and `[address]`.
fn squeezed(pair: &Pair<'_, Rule>) -> String {
    let input = pair.get_input();
    let mut text = String::new();
    let mut at = pair.as_span().start();
    for part in pair.clone().into_inner().flatten() {
        if matches!(part.as_rule(), Rule::comment | Rule::index) && part.as_span().start() >= at {
            text += &input[at..part.as_span().start()];
            at = part.as_span().end();
        }
    }
    text += &input[at..pair.as_span().end()];
    text.retain(|c| !c.is_whitespace() && !matches!(c, '\u{1A}' | '\u{FEFF}'));
    text
}
