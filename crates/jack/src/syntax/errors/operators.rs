//! The fixes for operators that Jack does not have. There is none where the operands can be read in
//! two ways, since the result would compile and be wrong.

use hack_source::{Fix, Span};

use super::gap::{Gap, Token};
use crate::syntax::Rule;

/// What no operand of a comparison reaches past.
const LOGIC: [&str; 4] = ["&&", "||", "and", "or"];

struct Operand<'a> {
    tokens: &'a [Token<'a>],
    /// Its binary operators that are in no brackets.
    signs: Vec<&'a str>,
}

impl Operand<'_> {
    fn span(&self) -> Span {
        self.tokens[0].span.to(self.tokens[self.tokens.len() - 1].span)
    }

    /// The parentheses that it needs beside another operator.
    fn brackets(&self) -> [&'static str; 2] {
        if self.signs.is_empty() { ["", ""] } else { ["(", ")"] }
    }

    /// `&` and `|` work on bits, so they are "and" and "or" only for `true` and `false`.
    fn may_be_truth(&self) -> bool {
        let has = |signs: &[&str]| self.tokens.iter().any(|it| signs.contains(&it.text));
        has(&["<", ">", "=", "≤", "≥", "≠"])
            || !has(&["+", "-", "*", "/"]) && self.tokens.iter().all(|it| it.rule != Rule::number)
    }
}

impl<'a> Gap<'a> {
    /// For the foreign operator `sign` at `span`.
    pub fn without_operator(self, sign: &str, span: Span) -> Option<Fix> {
        let at = |offset| Gap {
            index: self.tokens.partition_point(|it| it.span.start < offset),
            ..self
        };
        let (before, after) = (at(span.start), at(span.end));
        let sides = |stops: &[&str]| Some([before.operand(-1, stops)?, after.operand(1, stops)?]);
        let negated = |instead| {
            let both @ [left, right] = &sides(&LOGIC)?;
            let is_plain = |it: &Operand<'_>| !it.signs.iter().any(|sign| "&|<>=".contains(sign));
            let [open, close] = right.brackets();
            let parts = ["~(", "", instead, open, &[close, ")"].concat()];
            both.iter().all(is_plain).then(|| self.joined(left, span, right, parts))
        };
        let logical = |instead, stops| {
            let both @ [left, right] = &sides(stops)?;
            let ([a, b], [c, d]) = (left.brackets(), right.brackets());
            both.iter()
                .all(Operand::may_be_truth)
                .then(|| self.joined(left, span, right, [a, b, instead, c, d]))
        };
        match sign {
            "<=" | "≤" => negated(">"),
            ">=" | "≥" => negated("<"),
            "!=" | "<>" | "~=" | "≠" => negated("="),
            "==" => Some(Fix::write(span, "=")),
            "!" => Some(Fix::write(span, "~")),
            "not" => {
                let operand = after.operand(1, &LOGIC)?;
                let [open, close] = operand.brackets();
                let fix =
                    Fix::new("Write `~`", span.to(operand.span().before()), ["~", open].concat());
                Some(fix.and(operand.span().after(), close))
            }
            "&&" | "and" => logical("&", &LOGIC),
            // In `a || b && c`, the `&&` is meant to go first.
            "||" | "or" => logical("|", &["||", "or"]),
            "%" => {
                // Both operands are worked out twice, which must do no harm.
                let is_plain =
                    |gap: Self, offset| gap.is(offset, Rule::name) || gap.is(offset, Rule::number);
                let is_alone = !matches!(before.before(2), "*" | "/" | "." | "~" | "-")
                    && !matches!(after.after(2), "(" | "[" | ".");
                let (a, b) = (before.before(1), after.after(1));
                let text = format!("({a} - (({a} / {b}) * {b}))");
                (is_plain(before, -1) && is_plain(after, 0) && is_alone)
                    .then(|| Fix::write(before.on(-1).here().to(after.here()), text))
            }
            _ => before.assignment().filter(|_| before.before(2) == "let"),
        }
    }

    /// Puts `parts` before and after `left`, in place of the `sign`, and before and after `right`.
    /// Any comments and line breaks between those stay.
    fn joined(self, left: &Operand<'_>, sign: Span, right: &Operand<'_>, parts: [&str; 5]) -> Fix {
        let (left, right, [a, b, instead, c, d]) = (left.span(), right.span(), parts);
        let written = |span: Span| &self.text.text[span.range()];
        let title = format!("Write `{a}{}{b} {instead} {c}{}{d}`", written(left), written(right));
        let places = [left.before(), left.after(), sign, right.before(), right.after()];
        let edits = places.into_iter().zip(parts).filter(|(_, text)| !text.is_empty());
        Fix { title, edits: edits.map(|(span, text)| (span, text.to_owned())).collect() }
    }

    /// For `++`, `+= value` and their like, between a name and a `;`.
    pub fn assignment(self) -> Option<Fix> {
        let name = self.token(-1).filter(|it| it.rule == Rule::name)?;
        let (sign, rest) = (self.after(1), self.on(2));
        let (amount, end) = match self.after(2) {
            "=" => {
                let value = rest.operand(1, &[])?;
                let [open, close] = value.brackets();
                ([open, &self.text.text[value.span().range()], close].concat(), value.span())
            }
            twice if twice == sign && rest.after(1) == ";" => ("1".to_owned(), self.next_two()),
            _ => return None,
        };
        let text = format!(" = {} {sign} {amount}", name.text);
        Some(Fix::new(format!("Write `let {}{text};`", name.text), name.span.after().to(end), text))
    }

    /// The operand that starts at the gap and goes on by `step`, 1 or -1.
    fn operand(self, step: isize, stops: &[&str]) -> Option<Operand<'a>> {
        let (mut offset, mut depth, mut signs) = (step.min(0), 0, Vec::new());
        loop {
            let (token, next) =
                (self.token(offset)?, self.token(offset + step).map_or("", |it| it.text));
            let is_stop =
                |stop: &&str| *stop == token.text || stop.strip_prefix(token.text) == Some(next);
            match token.text {
                ";" | "{" | "}" | "return" | "let" | "do" if depth > 0 => return None,
                ";" | "{" | "}" | "return" | "let" | "do" => break,
                "(" | "[" => depth += step,
                ")" | "]" => depth -= step,
                _ if depth > 0 => {}
                "=" if self.on(offset).is_after_target() => break,
                word if word == "," || stops.iter().any(is_stop) => break,
                "." => {}
                "and" | "or" => signs.push(token.text),
                sign if token.rule == Rule::symbol && self.on(offset).is_after_value() => {
                    signs.push(sign)
                }
                _ => {}
            }
            if depth < 0 {
                break;
            }
            offset += step;
        }
        let (near, far) = (self.index, self.on(offset - step.min(0)).index);
        let tokens = &self.tokens[near.min(far)..near.max(far)];
        let first = tokens.first()?;
        (first.rule != Rule::symbol || "(-~!".contains(first.text))
            .then_some(Operand { tokens, signs })
    }

    fn is_after_value(self) -> bool {
        !self.is(-1, Rule::symbol) && self.before(1) != "return"
            || matches!(self.before(1), ")" | "]")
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
}
