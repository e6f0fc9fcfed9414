//! The fixes that must look further than the tokens round a mistake. Each gives `None` where the
//! text round it does not tell what is meant.

use hack_source::{Fix, Span};

use super::gap::Gap;
use crate::syntax::Rule;
use crate::syntax::ast::STATEMENTS;
use crate::syntax::lines::Lines;

pub const TYPOGRAPHIC_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];

const KINDS: [&str; 3] = ["function", "method", "constructor"];

impl Gap<'_> {
    /// Adds a closing `sign`, if what follows cannot be meant to go on with the expression.
    pub fn close_with(self, sign: &str) -> Option<Fix> {
        let next = self.after(1);
        let is_over =
            matches!(next, ";" | "{" | "}" | ")" | "]" | "") || STATEMENTS.contains(&next);
        (is_over || self.starts_line()).then(|| self.add(sign))
    }

    /// Whether a `[` that is still open belongs to the target of a `let`, and so to before its `=`.
    pub fn is_in_target(self) -> bool {
        let start = self.tokens[..self.index].iter().rposition(|it| matches!(it.text, "let" | ";"));
        let statement = start.map_or(&[][..], |start| &self.tokens[start..self.index]);
        matches!(statement, [first, _, open, ..] if (first.text, open.text) == ("let", "["))
            && statement.iter().all(|it| it.text != "]")
    }

    /// Whether the subroutine so far has a parameter or a local of this name.
    pub fn has_own_variable(self, name: &str) -> bool {
        let start = self.tokens[..self.index].iter().rposition(|it| KINDS.contains(&it.text));
        let mut is_declaring = true;
        self.tokens[start.unwrap_or(self.index)..self.index].iter().any(|token| {
            is_declaring = token.text == "var" || is_declaring && !matches!(token.text, ";" | "{");
            is_declaring && token.text == name
        })
    }

    /// The type to give a subroutine that has none, by the `return`s that follow.
    pub fn likely_result(self) -> &'static str {
        let rest = self.tokens[self.index..].windows(2);
        let mut own = rest.take_while(|pair| !KINDS.contains(&pair[0].text));
        if own.any(|pair| pair[0].text == "return" && pair[1].text != ";") { "int" } else { "void" }
    }

    /// Puts braces round the statement that follows, unless it has others inside it.
    pub fn in_braces(self) -> Option<Fix> {
        let end =
            self.end_of_statement().filter(|_| matches!(self.after(1), "let" | "do" | "return"))?;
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
            } else if depth < 0 || depth == 0 && token.text == ";" {
                break;
            }
        }
        None
    }

    /// Moves the declaration that follows to the top of its subroutine or class.
    pub fn moved_up(self) -> Option<Fix> {
        let (keywords, block) = if self.after(1) == "var" {
            (&KINDS[..], "subroutine")
        } else {
            (&["class"][..], "class")
        };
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

    /// For the typographic quote that follows, and the next of its kind on its line.
    pub fn plain_quotes(self) -> Fix {
        let (first, fix) = (self.here(), Fix::write(self.here(), "\""));
        let (double, single) = TYPOGRAPHIC_QUOTES.split_at(3);
        let alike = if self.after(1).starts_with(double) { double } else { single };
        let from = first.end as usize;
        let rest = &self.text.text[from..Lines(self.text.text).end(from)];
        match rest.match_indices(alike).next() {
            Some((at, it)) => fix.and(Span::new(first.file, from + at..from + at + it.len()), "\""),
            None => fix,
        }
    }
}
