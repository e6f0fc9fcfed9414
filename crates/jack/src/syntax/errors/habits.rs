//! What to write in place of habits from other languages and from word processors.

use hack_source::{Diagnostic, Fix, Span};

use super::gap::Gap;
use super::rewrites::TYPOGRAPHIC_QUOTES;
use crate::syntax::Rule;

pub const ELSE_IF: &str = "put the second `if` inside braces: `else { if (...) { ... } }`";

/// Spaces of other widths, and marks that steer a typesetter.
fn is_invisible(sign: char) -> bool {
    sign.is_whitespace()
        || matches!(sign, '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}')
}

impl Gap<'_> {
    /// Tokens that are wrong wherever they stand.
    pub fn foreign_token(self) -> Option<Diagnostic> {
        let token = self.token(0)?;
        let error = |headline: &str, help: &str, fix: Option<Fix>| {
            Some(Diagnostic::error(headline).at(token.span, "").with_help(help).with_fix(fix))
        };
        let write = |text: &str| Some(Fix::write(token.span, text));
        match token.text {
            _ if token.rule == Rule::single_quoted => match token.text.as_bytes() {
                [_, code @ b' '..=b'~', b'\'']
                | [_, b'\\', code @ (b'\\' | b'\'' | b'"'), b'\''] => error(
                    "Jack has no character literals",
                    &format!("write the character's code: `{code}`"),
                    write(&code.to_string()),
                ),
                br"'\n'" => error(
                    "Jack has no character literals",
                    "write `String.newLine()`",
                    write("String.newLine()"),
                ),
                _ => error(
                    "Jack has no single quotes",
                    "put a string in double quotes, and write a character as its code",
                    (token.text[1..].strip_suffix('\'').filter(|inner| !inner.contains('"')))
                        .filter(|inner| inner.trim_start_matches('\\').chars().count() != 1)
                        .and_then(|inner| write(&format!("\"{inner}\""))),
                ),
            },
            quote if quote.starts_with(TYPOGRAPHIC_QUOTES) => error(
                "this is a typographic quote",
                "write a plain `\"`",
                Some(self.plain_quotes()),
            ),
            "–" | "—" | "−" => {
                error("this is a typographic dash", "write a plain `-`", write("-"))
            }
            "≤" | "≥" | "≠" => None,
            sign if token.rule == Rule::symbol && !sign.is_ascii() => error(
                &format!("{} means nothing in Jack", self.found()),
                "remove it; it may be invisible",
                sign.starts_with(is_invisible).then(|| Fix::new("Remove it", token.span, " ")),
            ),
            "#" => error("Jack has no `#`", "a comment starts with `//`", write("//")),
            _ => None,
        }
    }

    pub fn foreign_operator(self, rule: Rule) -> Option<Diagnostic> {
        let is_doubled = rule == Rule::no_expression;
        let follows_value =
            matches!(rule, Rule::no_close_paren | Rule::no_list_end | Rule::no_semicolon);
        let (sign, span) = match (self.before(1), self.after(1), self.after(2)) {
            (first @ ("<" | ">" | "="), second @ "=", _)
            | (first @ "<", second @ ("<" | ">"), _)
            | (first @ ">", second @ ">", _)
            | (first @ "&", second @ "&", _)
            | (first @ "|", second @ "|", _)
            | (first @ "+", second @ "+", _)
                if is_doubled =>
            {
                ([first, second].concat(), self.around())
            }
            (_, first @ ("+" | "-" | "*" | "/" | "&" | "|"), second @ ("=" | "+" | "-"))
                if rule == Rule::no_equals =>
            {
                ([first, second].concat(), self.next_two())
            }
            (_, "!", "=") => ("!=".to_owned(), self.next_two()),
            (_, sign @ ("!" | "%" | "^" | "?" | "≤" | "≥" | "≠"), _) => {
                (sign.to_owned(), self.here())
            }
            (_, word @ ("and" | "or"), _) if follows_value => (word.to_owned(), self.here()),
            ("not", _, _) if follows_value && !self.is(0, Rule::symbol) && !self.starts_line() => {
                ("not".to_owned(), self.on(-1).here())
            }
            ("<" | ">" | "=", _, _) => return None,
            (_, "~", "=") => ("~=".to_owned(), self.next_two()),
            _ => return None,
        };
        let help = match sign.as_str() {
            "<=" | "≤" => format!("for `a {sign} b`, write `~(a > b)`"),
            ">=" | "≥" => format!("for `a {sign} b`, write `~(a < b)`"),
            "==" => "compare with a single `=`".to_owned(),
            "!=" | "<>" | "~=" | "≠" => format!("for `a {sign} b`, write `~(a = b)`"),
            "&&" | "and" => "write `(a) & (b)`; both sides are always worked out".to_owned(),
            "||" | "or" => "write `(a) | (b)`; both sides are always worked out".to_owned(),
            "<<" => "multiply by a power of two".to_owned(),
            ">>" => "divide by a power of two".to_owned(),
            "!" | "not" => "write `~` for \"not\"".to_owned(),
            "%" => "for `a % b`, write `a - ((a / b) * b)`".to_owned(),
            "^" => "for exclusive or, write `(a | b) & ~(a & b)`".to_owned(),
            "?" => "use `if` and `else`".to_owned(),
            _ => {
                let name = if self.is(-1, Rule::name) { self.before(1) } else { "x" };
                let amount = if sign.ends_with('=') { "..." } else { "1" };
                format!("write `let {name} = {name} {} {amount};`", &sign[..1])
            }
        };
        Some(
            Diagnostic::error(format!("Jack has no `{sign}` operator"))
                .at(span, "")
                .with_help(help)
                .with_fix(self.without_operator(&sign, span)),
        )
    }

    pub fn foreign_form(self, rule: Rule) -> Option<Diagnostic> {
        let error = |headline: &str, span: Span, help: &str| {
            Some(Diagnostic::error(headline).at(span, "").with_help(help))
        };
        let fixed = |error: Option<Diagnostic>, fix: Option<Fix>| Some(error?.with_fix(fix));
        let no_this = |span, name: &str, next| {
            let help = "leave out `this.`: inside a method, a bare name means the object's own";
            let error = error("Jack has no `this.`", span, help)?;
            Some(if next != "(" && self.has_own_variable(name) {
                error.with_help(format!(
                    "first rename the parameter or local `{name}`, which hides the field"
                ))
            } else {
                error.with_fix(Fix::new("Remove `this.`", span, ""))
            })
        };
        match (self.before(1), self.after(1), self.after(2)) {
            ("else", "if", _) => fixed(
                error("Jack has no `else if`", self.around(), ELSE_IF),
                self.else_if(self.around()),
            ),
            ("]", "[", _) => error(
                "only a variable can be indexed",
                self.here(),
                "for `a[i][j]`, keep the row in an `Array` variable: `let row = a[i];` and then `row[j]`",
            ),
            (")", "[", _) => error(
                "only a variable can be indexed",
                self.here(),
                "put the array in a variable first",
            ),
            ("this", ".", _) => no_this(self.around(), self.after(2), self.after(3)),
            (_, "this", ".") => no_this(self.next_two(), self.after(3), self.after(4)),
            (before, ".", _) if matches!(before, ")" | "]") || self.is(-1, Rule::string) => error(
                "a method can be called only on a variable",
                self.here(),
                "put the object in a variable of its class first, and call the method on that",
            ),
            (_, ".", _) if rule == Rule::no_equals => error(
                "another object's variables cannot be set from outside",
                self.here(),
                "give its class a method that sets the variable",
            ),
            (_, "=", _) if rule == Rule::no_semicolon && self.is(-1, Rule::name) => error(
                "a declaration cannot give a value",
                self.here(),
                "declare the variable, and set it with `let` in a subroutine, after the declarations",
            ),
            (_, "[", _)
                if matches!(rule, Rule::no_semicolon | Rule::no_name | Rule::no_list_end)
                    && !self.is(-1, Rule::number) =>
            {
                error(
                    "a declaration has no brackets",
                    self.here(),
                    "declare the variable as an `Array`, and make one with `let a = Array.new(size);`",
                )
            }
            ("new", class, "(") if self.is(0, Rule::name) => fixed(
                error(
                    "Jack has no `new` operator",
                    self.around(),
                    &format!("call the constructor: `{class}.new(...)`"),
                ),
                Some(Fix::write(self.around(), format!("{class}.new"))),
            ),
            ("0", digits, _) if digits.starts_with(['x', 'X']) => {
                let value = u16::from_str_radix(&digits[1..], 16).ok()? as i16;
                let help = format!("write `{value}`");
                let fix = Fix::write(self.around(), value.to_string());
                fixed(error("Jack has only decimal numbers", self.around(), &help), Some(fix))
            }
            _ => None,
        }
    }
}
