//! Syntax errors in a student's terms.

use hack_source::{Diagnostic, Fix, Span, did_you_mean};

use super::parser::Rule;

const ORDER: &str = "a chip has `IN`, `OUT` and `PARTS:`, in that order and once each";
const PART: &str = "a part is written `Chip(pin=wire, pin=wire);`";

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub rule: Rule,
    /// Empty at the file's end.
    pub text: &'a str,
    pub span: Span,
}

impl Token<'_> {
    pub fn end(self) -> usize {
        self.span.end as usize
    }

    fn shown(self) -> String {
        match self.text {
            "" => "the end of the file".to_owned(),
            text => format!("`{text}`"),
        }
    }
}

/// `found` stands after `previous` in a `statement`, where the grammar `expected` something else.
pub(super) fn unexpected(
    statement: Rule,
    expected: &[Rule],
    previous: Option<Token<'_>>,
    found: Token<'_>,
) -> Diagnostic {
    let wants = |rule| expected.contains(&rule);
    let Some(previous) = previous.filter(|_| found.rule != Rule::unclosed) else {
        return bad_start(statement, found);
    };
    let gap = previous.span.after();
    let is_section = matches!(found.text, "OUT" | "PARTS:" | "BUILTIN" | "}" | "");
    match (previous.text, found.text) {
        _ if wants(Rule::semicolon) && (is_section || previous.text == ")") => missing(";", gap),
        ("=", "0" | "1") => {
            let constant = if found.text == "0" { "false" } else { "true" };
            Diagnostic::error(format!("a constant is written `{constant}`"))
                .at(found.span, "")
                .with_fix(Fix::write(found.span, constant))
        }
        ("=", _) if found.rule == Rule::number => Diagnostic::error("HDL has no numbers")
            .at(found.span, "")
            .with_help("set the bits one by one, as in `b[0]=true, b[1..15]=false`"),
        ("(", ")") => Diagnostic::error("a part needs at least one connection")
            .at(previous.span.to(found.span), "")
            .with_help(PART),
        ("=", "," | ")") => Diagnostic::error("this pin is connected to nothing")
            .at(previous.span, "write the name of a wire after this"),
        (_, ";") if wants(Rule::close) => missing(")", gap),
        _ if wants(Rule::comma) && found.rule == Rule::name => missing(",", gap),
        (_, "-" | ":" | "," | ".") if wants(Rule::dots) => {
            Diagnostic::error("a range of bits is written with two dots, as in `a[0..7]`")
                .at(found.span, "")
                .with_fix(Fix::write(found.span, ".."))
        }
        (_, ".") if wants(Rule::close_bracket) && statement != Rule::part => {
            Diagnostic::error("a pin is declared with its width, as in `a[16]`").at(found.span, "")
        }
        _ if wants(Rule::close_bracket) && found.rule == Rule::sign => missing("]", gap),
        _ if wants(Rule::open_brace) => missing("{", gap),
        _ => {
            let mut wanted: Vec<&str> = expected.iter().filter_map(|&it| in_words(it)).collect();
            wanted.dedup();
            let (wanted, shown) = (wanted.join(" or "), found.shown());
            let error = Diagnostic::error(format!("expected {wanted}, found {shown}"));
            let error = error.at(found.span, "");
            if statement == Rule::part { error.with_help(PART) } else { error }
        }
    }
}

fn bad_start(statement: Rule, found: Token<'_>) -> Diagnostic {
    let error = |what| Diagnostic::error(format!("expected {what}, found {}", found.shown()));
    match statement {
        _ if found.rule == Rule::unclosed => unclosed(found),
        Rule::header => error("`CHIP`")
            .at(found.span, "")
            .suggesting(found.span, did_you_mean(found.text, ["CHIP"]))
            .with_help("a file holds `CHIP Name { IN a, b; OUT out; PARTS: ... }`"),
        _ if found.text == ";" => {
            error("a part").at(found.span, "").with_fix(Fix::new("Remove it", found.span, ""))
        }
        _ => error("a part").at(found.span, "").with_help(PART),
    }
}

fn in_words(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::name | Rule::pin | Rule::bus | Rule::connection => "a name",
        Rule::number => "a number",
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

pub(super) fn missing(sign: &str, place: Span) -> Diagnostic {
    Diagnostic::error(format!("a `{sign}` is missing"))
        .at(place, format!("write `{sign}` here"))
        .with_fix(Fix::new(format!("Add `{sign}`"), place, sign))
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
    if found.text.eq_ignore_ascii_case("PARTS") && after.text == ":" {
        let span = found.span.to(after.span);
        return Diagnostic::error("`PARTS:` is one word, with no space before its colon")
            .at(span, "")
            .with_fix(Fix::write(span, "PARTS:"));
    }
    let guess = did_you_mean(found.text, ["IN", "OUT", "PARTS:", "BUILTIN"]);
    let error = format!("expected `IN`, `OUT` or `PARTS:`, found {}", found.shown());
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
