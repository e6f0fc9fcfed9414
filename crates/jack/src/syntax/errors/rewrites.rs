//! The fixes that must look further than the tokens round a mistake. Each gives `None` where the
//! text round it is too broken to tell.

use hack_source::{Fix, Span};

use super::gap::Gap;
use crate::syntax::Rule;
use crate::syntax::lines::Lines;

pub const TYPOGRAPHIC_QUOTES: [char; 5] = ['“', '”', '‘', '’', '„'];

/// What no operand of a comparison reaches past.
const LOGIC: [&str; 2] = ["&", "|"];

/// Some tokens that may be an operand.
struct Operand {
    span: Span,
    /// Whether it has operators that are not in parentheses.
    is_chain: bool,
}

impl Gap<'_> {
    /// For the foreign operator `sign` at `span`.
    pub fn without_operator(self, sign: &str, span: Span) -> Option<Fix> {
        let at = |offset| Gap {
            index: self.tokens.partition_point(|it| it.span.start < offset),
            ..self
        };
        let (before, after) = (at(span.start), at(span.end));
        let sides = |stops: &[&str]| Some((before.operand(-1, stops)?, after.operand(1, stops)?));
        let negated = |instead: &str| {
            let (left, right) = sides(&LOGIC)?;
            let (left_text, right_text) = (self.written(left.span), self.grouped(&right));
            Some(Fix::write(
                left.span.to(right.span),
                format!("~({left_text} {instead} {right_text})"),
            ))
        };
        match sign {
            "<=" => negated(">"),
            ">=" => negated("<"),
            "!=" | "<>" | "~=" => negated("="),
            "==" => Some(Fix::write(span, "=")),
            "!" => Some(Fix::write(span, "~")),
            "&&" | "||" => {
                // In `a || b && c`, the `&&` is meant to go first.
                let (left, right) = sides(if sign == "||" { &["|"] } else { &LOGIC })?;
                let text =
                    format!("{} {} {}", self.grouped(&left), &sign[1..], self.grouped(&right));
                Some(Fix::write(left.span.to(right.span), text))
            }
            "%" | "^" => {
                // Both operands are worked out twice, which must do no harm.
                let is_plain =
                    |gap: Self, offset| gap.is(offset, Rule::name) || gap.is(offset, Rule::number);
                let is_alone = !matches!(before.before(2), "*" | "/" | "." | "~" | "-")
                    && !matches!(after.after(2), "(" | "[" | ".");
                let (a, b) = (before.before(1), after.after(1));
                let text = match sign {
                    "%" => format!("({a} - (({a} / {b}) * {b}))"),
                    _ => format!("(({a} | {b}) & ~({a} & {b}))"),
                };
                (is_plain(before, -1) && is_plain(after, 0) && is_alone)
                    .then(|| Fix::write(before.on(-1).here().to(after.here()), text))
            }
            _ => before.assignment().filter(|_| before.before(2) == "let"),
        }
    }

    /// For `++`, `+= value` and their like, between a name and a `;`.
    pub fn assignment(self) -> Option<Fix> {
        let name = self.token(-1).filter(|it| it.rule == Rule::name)?;
        let (sign, rest) = (self.after(1), self.on(2));
        let (amount, end) = match self.after(2) {
            "=" => rest.operand(1, &[]).map(|it| (self.grouped(&it), it.span))?,
            twice if twice == sign && rest.after(1) == ";" => ("1".to_owned(), self.next_two()),
            _ => return None,
        };
        let text = format!(" = {} {sign} {amount}", name.text);
        Some(Fix::new(format!("Write `let {}{text};`", name.text), name.span.after().to(end), text))
    }

    /// The operand that starts at the gap and goes on by `step`, 1 or -1.
    fn operand(self, step: isize, stops: &[&str]) -> Option<Operand> {
        let (first, mut offset) = (step.min(0), step.min(0));
        let (mut depth, mut is_chain) = (0, false);
        loop {
            let token = self.token(offset)?;
            let is_value = |at| {
                let it = self.token(at);
                it.is_some_and(|it| it.rule != Rule::symbol || matches!(it.text, ")" | "]"))
            };
            match token.text {
                ";" | "{" | "}" | "return" | "let" if depth > 0 => return None,
                ";" | "{" | "}" | "return" | "let" => break,
                "(" | "[" => depth += step,
                ")" | "]" => depth -= step,
                _ if depth > 0 => {}
                "=" if self.on(offset).is_after_target() => break,
                word if word == "," || stops.contains(&word) => break,
                "." => {}
                _ => is_chain |= token.rule == Rule::symbol && is_value(offset - 1),
            }
            if depth < 0 {
                break;
            }
            offset += step;
        }
        let ends = [self.token(first)?.span, self.token(offset - step)?.span];
        let span = ends[0].min(ends[1]).to(ends[0].max(ends[1]));
        (offset != first).then_some(Operand { span, is_chain })
    }

    /// Whether the gap is just after `let name` or `let name[...]`.
    fn is_after_target(self) -> bool {
        let (mut depth, mut back) = (0, 1);
        while depth > 0 || back == 1 && self.before(1) == "]" {
            match self.before(back) {
                "]" => depth += 1,
                "[" => depth -= 1,
                "" | ";" => return false,
                _ => {}
            }
            back += 1;
        }
        self.before(back + 1) == "let"
    }

    fn written(&self, span: Span) -> &str {
        &self.text.text[span.range()]
    }

    fn grouped(self, operand: &Operand) -> String {
        let text = self.written(operand.span);
        if operand.is_chain { format!("({text})") } else { text.to_owned() }
    }

    /// Puts braces round the statement that follows, if it has no block of its own.
    pub fn in_braces(self) -> Option<Fix> {
        let end = self.end_of_statement()?;
        Some(Fix::new("Add braces", self.end_of_previous(), " {").and(end.after(), " }"))
    }

    fn end_of_statement(self) -> Option<Span> {
        let end = self.tokens[self.index..].iter().find(|it| matches!(it.text, ";" | "{" | "}"))?;
        (end.text == ";").then_some(end.span)
    }

    /// For the `else if` or `elif` at `words`, whose chain of blocks follows the gap.
    pub fn else_if(self, words: Span) -> Option<Fix> {
        let mut depth = 0;
        for (token, offset) in self.tokens[self.index..].iter().zip(0..) {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            let goes_on = matches!(self.after(offset + 2), "else" | "elif" | "elsif" | "elseif");
            if depth == 0 && token.text == "}" && !goes_on {
                return Some(Fix::write(words, "else { if").and(token.span.after(), " }"));
            } else if depth < 0 {
                break;
            }
        }
        None
    }

    /// Moves the declaration that follows to the top of the block that one of `keywords` opens.
    pub fn moved_up(self, keywords: &[&str], block: &str) -> Option<Fix> {
        let head = self.tokens[..self.index].iter().rposition(|it| keywords.contains(&it.text))?;
        let brace = self.tokens[head..self.index].iter().find(|it| it.text == "{")?.span;
        let (lines, own) = (Lines(self.text.text), self.here().to(self.end_of_statement()?));
        let (start, end) = (own.start as usize, lines.end(own.end as usize));
        let rest = self.text.text[own.end as usize..end].trim_start();
        let (moved, removed) =
            if lines.is_first_on_line(start) && (rest.is_empty() || rest.starts_with("//")) {
                let above = &self.text.text[..lines.start(start)];
                let above = above.strip_suffix('\n').unwrap_or(above);
                (start..end, above.strip_suffix('\r').unwrap_or(above).len()..end)
            } else {
                (own.range(), own.range())
            };
        let (place, mut new) = lines.first_in_block(brace.start as usize, &self.text.text[moved]);
        if new.starts_with(' ') && rest.starts_with("//") {
            new += lines.line_end();
        }
        let title = format!("Move it to the top of the {block}");
        let fix = Fix::new(title, Span::new(own.file, place..place), new);
        Some(fix.and(Span::new(own.file, removed), ""))
    }

    /// For a constructor that has only one word before its `(`.
    pub fn name_constructor(self) -> Option<Fix> {
        let class = self.tokens.get(1).filter(|it| it.rule == Rule::name)?.text;
        Some(if self.before(1) == class { self.add(" new") } else { self.on(-1).start_with(class) })
    }

    /// For the typographic quote that follows, and the next one on its line.
    pub fn plain_quotes(self) -> Fix {
        let (first, fix) = (self.here(), Fix::write(self.here(), "\""));
        let from = first.end as usize;
        let rest = &self.text.text[from..Lines(self.text.text).end(from)];
        match rest.match_indices(TYPOGRAPHIC_QUOTES).next() {
            Some((at, it)) => fix.and(Span::new(first.file, from + at..from + at + it.len()), "\""),
            None => fix,
        }
    }
}
