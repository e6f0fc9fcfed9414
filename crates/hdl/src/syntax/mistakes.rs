//! Syntax errors in a student's terms.

use hack_source::{Diagnostic, Fix, Span, did_you_mean};

use super::tokens::{Rule, Token};

const ORDER: &str = "a chip has `IN`, `OUT` and `PARTS:`, in that order and once each";
const PART: &str = "a part is written `Chip(pin=wire, pin=wire);`";
const APART: &str =
    "write each gate as a part of its own, and name its output: `Not(in=a, out=notA);`";

/// In a `statement`, `found` stands between `previous` and `next`, where the grammar `expected`
/// something else.
pub(super) struct Slip<'a> {
    pub statement: Rule,
    pub expected: &'a [Rule],
    pub previous: Option<Token<'a>>,
    pub found: Token<'a>,
    pub next: Token<'a>,
}

impl Slip<'_> {
    pub fn explain(&self) -> Diagnostic {
        let Some(previous) = self.previous.filter(|_| self.found.rule != Rule::unclosed) else {
            return bad_start(self.statement, self.found);
        };
        let is_part = self.statement == Rule::part;
        (lookalike(self.found))
            .or_else(|| self.in_a_name(previous))
            .or_else(|| self.in_brackets(previous))
            .or_else(|| self.in_a_part(previous).filter(|_| is_part))
            .or_else(|| self.between_words(previous))
            .unwrap_or_else(|| {
                let error = self.plain();
                if is_part { error.with_help(PART) } else { error }
            })
    }

    fn wants(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    fn in_a_name(&self, previous: Token<'_>) -> Option<Diagnostic> {
        let Self { found, next, .. } = *self;
        let is_joined = found.rule == Rule::number && next.is_name() && next.start() == found.end();
        (is_joined && previous.text != "[").then(|| {
            Diagnostic::error("a name starts with a letter").at(found.span.to(next.span), "")
        })
    }

    fn in_brackets(&self, previous: Token<'_>) -> Option<Diagnostic> {
        let Self { found, next, .. } = *self;
        let is_range = matches!(found.text, "-" | ":" | "," | ".") && next.rule == Rule::number;
        Some(match self.wants(Rule::close_bracket) {
            true if is_range && self.wants(Rule::dots) => {
                Diagnostic::error("a range of bits is written with two dots, as in `a[0..7]`")
                    .at(found.span, "")
                    .with_fix(Fix::write(found.span, ".."))
            }
            true if self.statement != Rule::part && matches!(found.text, "." | ":" | "-") => {
                Diagnostic::error("a pin is declared with its width, as in `a[16]`")
                    .at(found.span, "")
            }
            true if matches!(found.text, "," | ";" | "=" | ")") => {
                missing("]", previous.span.after())
            }
            false if self.wants(Rule::number) && found.is_name() => {
                self.plain().with_help("HDL has no variables or loops: write one part for each bit")
            }
            false if found.text == "(" && next.rule == Rule::number && previous.is_name() => {
                Diagnostic::error("bits are given in square brackets, as in `a[3]`")
                    .at(found.span, "")
            }
            _ => return None,
        })
    }

    fn in_a_part(&self, previous: Token<'_>) -> Option<Diagnostic> {
        let Self { found, next, .. } = *self;
        let (gap, here) =
            (previous.span.after(), |it: &str| Diagnostic::error(it).at(found.span, ""));
        let ends_here = matches!(found.text, "}" | "") || found.is_name() && next.text == "(";
        Some(match (previous.text, found.text) {
            (")", ")") => here("this `)` is one too many").with_fix(removal(found)),
            (")", "," | ":" | ".") => wrong_sign("a part ends with `;`", found, ";"),
            (")", _) => missing(";", gap),
            ("=", "0" | "1") => {
                let constant = if found.text == "0" { "false" } else { "true" };
                wrong_sign(&format!("a constant is written `{constant}`"), found, constant)
            }
            ("=", _) if found.rule == Rule::number => here("HDL has no numbers")
                .with_help("set the bits one by one, as in `b[0]=true, b[1..15]=false`"),
            ("=", "=") => here("a connection has one `=`").with_fix(removal(found)),
            (",", ",") => here("this `,` is one too many").with_fix(removal(found)),
            (_, "!" | "~" | "&" | "|" | "^" | "+") => here("HDL has no operators").with_help(APART),
            ("(", ")") => Diagnostic::error("a part needs at least one connection")
                .at(previous.span.to(found.span), "")
                .with_help(PART),
            ("=", "," | ")" | ";" | "}" | "") => {
                Diagnostic::error("this pin is connected to nothing")
                    .at(previous.span, "write the name of a wire after this")
            }
            (_, "(") if previous.starts_line => {
                Diagnostic::error("the part before this one is not finished")
                    .at(previous.span, "")
                    .with_help(PART)
            }
            (_, "(") if previous.is_name() => {
                Diagnostic::error("a part cannot stand inside another")
                    .at(previous.span, "")
                    .with_help(APART)
            }
            (_, ";") if self.wants(Rule::comma) && next.is_name() && !next.starts_line => {
                wrong_sign("connections have `,` between them", found, ",")
            }
            (_, ";") if self.wants(Rule::close) => missing(")", gap),
            _ if self.wants(Rule::close) && ends_here => missing(");", gap),
            (_, "," | ")") if self.wants(Rule::equals) => {
                Diagnostic::error("a connection names both the part's pin and a wire")
                    .at(previous.span, "only one is named here")
                    .with_help(PART)
            }
            _ if self.wants(Rule::equals) && found.is_name() && matches!(next.text, "," | ")") => {
                missing("=", gap)
            }
            _ if self.wants(Rule::open) && found.is_name() && next.text == "=" => missing("(", gap),
            _ => return None,
        })
    }

    fn between_words(&self, previous: Token<'_>) -> Option<Diagnostic> {
        let Self { found, next, .. } = *self;
        let gap = previous.span.after();
        let ends_here = found.is_section() || matches!(found.text, "}" | "");
        Some(match self.wants(Rule::semicolon) {
            true if ends_here && previous.text == "," => {
                wrong_sign("a list of pins ends with `;`", previous, ";")
            }
            true if ends_here => missing(";", gap),
            _ if self.wants(Rule::comma) && found.is_name() => {
                let is_connection = matches!(next.text, "=" | "[");
                (is_connection || self.statement != Rule::part).then(|| missing(",", gap))?
            }
            _ if self.wants(Rule::open_brace) && ends_here => missing("{", gap),
            _ => return None,
        })
    }

    fn plain(&self) -> Diagnostic {
        let mut wanted = Vec::from_iter(self.expected.iter().filter_map(|&it| in_words(it)));
        wanted.dedup();
        // Brackets may follow any name, and are seldom what is missing.
        wanted.retain(|it| *it != "`[`");
        let (wanted, found) = (wanted.join(" or "), shown(self.found));
        Diagnostic::error(format!("expected {wanted}, found {found}")).at(self.found.span, "")
    }
}

fn shown(token: Token<'_>) -> String {
    match token.text {
        "" => "the end of the file".to_owned(),
        text => format!("`{text}`"),
    }
}

fn removal(token: Token<'_>) -> Fix {
    Fix::new(format!("Remove `{}`", token.text), token.span, "")
}

fn wrong_sign(headline: &str, found: Token<'_>, right: &str) -> Diagnostic {
    Diagnostic::error(headline).at(found.span, "").with_fix(Fix::write(found.span, right))
}

/// The wide forms of ASCII's signs, which keyboards for Chinese and Japanese type.
fn lookalike(found: Token<'_>) -> Option<Diagnostic> {
    let wide = found.text.chars().next().filter(|it| ('！'..='～').contains(it))?;
    let plain = char::from_u32(u32::from(wide) - u32::from('！') + u32::from('!'))?.to_string();
    (found.rule == Rule::sign)
        .then(|| wrong_sign(&format!("`{wide}` only looks like `{plain}`"), found, &plain))
}

fn bad_start(statement: Rule, found: Token<'_>) -> Diagnostic {
    let error = |what| Diagnostic::error(format!("expected {what}, found {}", shown(found)));
    match statement {
        _ if found.rule == Rule::unclosed => unclosed(found),
        Rule::header => error("`CHIP`")
            .at(found.span, "")
            .suggesting(found.span, did_you_mean(found.text, ["CHIP"]))
            .with_help("a file holds `CHIP Name { IN a, b; OUT out; PARTS: ... }`"),
        _ if found.text == ";" => error("a part").at(found.span, "").with_fix(removal(found)),
        _ if matches!(found.text, "#" | "-" | "*" | "\\") => {
            error("a part").at(found.span, "").with_help("a comment starts with `//`")
        }
        _ => error("a part").at(found.span, "").with_help(PART),
    }
}

fn in_words(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::name | Rule::pin | Rule::bus | Rule::connection => "a name",
        Rule::number => "a number",
        Rule::open_brace => "`{`",
        Rule::open => "`(`",
        Rule::close => "`)`",
        Rule::open_bracket => "`[`",
        Rule::close_bracket => "`]`",
        Rule::comma => "`,`",
        Rule::semicolon => "`;`",
        Rule::equals => "`=`",
        Rule::dots => "`..`",
        _ => return None,
    })
}

fn missing(sign: &str, place: Span) -> Diagnostic {
    Diagnostic::error(format!("a `{sign}` is missing"))
        .at(place, format!("write `{sign}` here"))
        .with_fix(Fix::new(format!("Add `{sign}`"), place, sign))
}

pub(super) fn no_last_brace(place: Span) -> Diagnostic {
    Diagnostic { fixes: vec![Fix::new("Add `}`", place, "\n}")], ..missing("}", place) }
}

pub(super) fn past_the_end(brace: Token<'_>, found: Token<'_>) -> Diagnostic {
    let error = Diagnostic::error("only comments may follow the chip").at(found.span, "");
    let error = error.at(brace.span, "the chip ends here");
    match found.text {
        ";" | "}" => error.with_fix(removal(found)),
        "CHIP" => error.with_help("each chip has a file of its own"),
        _ => error,
    }
}

pub(super) fn unclosed(comment: Token<'_>) -> Diagnostic {
    Diagnostic::error("this comment is never closed").at(comment.span, "no `*/` follows")
}

pub(super) fn out_of_order(word: Token<'_>) -> Diagnostic {
    Diagnostic::error(format!("`{}` is out of place", word.text)).at(word.span, "").with_help(ORDER)
}

/// `found` stands where a section should start, and `after` follows it.
pub(super) fn no_section(found: Token<'_>, after: Token<'_>, is_part: bool) -> Diagnostic {
    if found.rule == Rule::unclosed {
        return unclosed(found);
    }
    if is_part {
        return Diagnostic::error("`PARTS:` is missing before the first part")
            .at(found.span, "")
            .with_fix(Fix::new("Add `PARTS:`", found.span.before(), "PARTS:\n    "));
    }
    if found.text.eq_ignore_ascii_case("PARTS") && matches!(after.text, ":" | ";") {
        let span = found.span.to(after.span);
        return Diagnostic::error("`PARTS:` ends in a colon, with no space before it")
            .at(span, "")
            .with_fix(Fix::write(span, "PARTS:"));
    }
    let guess = match found.text.trim_end_matches([':', 's', 'S']).to_uppercase().as_str() {
        "INPUT" => Some("IN"),
        "OUTPUT" => Some("OUT"),
        _ => did_you_mean(found.text, ["IN", "OUT", "PARTS:", "BUILTIN"]),
    };
    let error = format!("expected `IN`, `OUT` or `PARTS:`, found {}", shown(found));
    let error = Diagnostic::error(error).at(found.span, "").suggesting(found.span, guess);
    if guess.is_some() { error } else { error.with_help(ORDER) }
}

pub(super) fn underscore(name: &str, span: Span) -> Diagnostic {
    let mut pieces = name.split('_').filter(|piece| !piece.is_empty());
    let mut joined = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let mut letters = piece.chars();
        joined.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    }
    let guess = Some(joined.as_str()).filter(|it| it.starts_with(char::is_alphabetic));
    Diagnostic::error(format!("`{name}` is not a name: the course's tools take no `_`"))
        .at(span, "")
        .suggesting(span, guess)
}
