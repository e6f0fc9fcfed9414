//! The words for each syntax error, with advice for habits from other languages.

use hack_source::{Diagnostic, Span, did_you_mean};

use crate::classes::PRIMITIVES;
use crate::grammar::{Rule, Text, Token};
use crate::report::suggest;

/// Longer tokens are described, not quoted.
const LONGEST_QUOTE: usize = 40;

/// The gap before one token.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub text: Text<'a>,
    pub tokens: &'a [Token<'a>],
    pub index: usize,
}

impl<'a> Place<'a> {
    fn token(self, offset: isize) -> Option<Token<'a>> {
        self.tokens.get(self.index.checked_add_signed(offset)?).copied()
    }

    /// The token that comes `count` before the gap, from 1.
    pub fn before(self, count: isize) -> &'a str {
        self.token(-count).map_or("", |token| token.text)
    }

    /// The token that comes `count` after the gap, from 1.
    fn after(self, count: isize) -> &'a str {
        self.token(count - 1).map_or("", |token| token.text)
    }

    fn is(self, offset: isize, rule: Rule) -> bool {
        self.token(offset).is_some_and(|token| token.rule == rule)
    }

    /// The next token, or the end of the last.
    fn here(self) -> Span {
        self.token(0).map_or_else(|| self.end_of_previous(), |token| token.span)
    }

    fn end_of_previous(self) -> Span {
        let end = self.token(-1).map_or(0, |token| token.span.end as usize);
        Span::new(self.text.file, end..end)
    }

    /// The tokens on both sides of the gap.
    fn around(self) -> Span {
        self.token(-1).map_or(self.here(), |token| token.span.to(self.here()))
    }

    /// The next two tokens.
    fn next_two(self) -> Span {
        self.token(1).map_or(self.here(), |token| self.here().to(token.span))
    }

    pub fn starts_line(self) -> bool {
        self.text.text[self.end_of_previous().to(self.here()).range()].contains(['\n', '\r'])
    }

    fn found(self) -> String {
        match self.token(0) {
            None => "the end of the file".to_owned(),
            Some(Token { rule: Rule::string, .. }) => "a string".to_owned(),
            Some(Token { text, .. }) if text.len() > LONGEST_QUOTE => "something else".to_owned(),
            Some(Token { rule: Rule::keyword, text, .. }) => format!("the keyword `{text}`"),
            Some(Token { rule: Rule::symbol, text, .. })
                if !text.starts_with(|sign: char| sign.is_ascii_graphic()) =>
            {
                format!("the character U+{:04X}", text.chars().next().map_or(0, u32::from))
            }
            Some(Token { text, .. }) => format!("`{text}`"),
        }
    }

    fn expected(self, what: &str) -> Diagnostic {
        let error = Diagnostic::error(format!("expected {what}, found {}", self.found()));
        error.at(self.here(), format!("expected {what}"))
    }

    /// For a sign that belongs straight after the previous token.
    fn lacks(self, sign: &str) -> Diagnostic {
        let error = Diagnostic::error(format!("expected {sign}, found {}", self.found()));
        error.at(self.end_of_previous(), format!("expected {sign} here"))
    }

    /// The error for the mistake that `rule` marks.
    pub fn describe(self, rule: Rule) -> Diagnostic {
        self.foreign_token()
            .or_else(|| self.foreign_operator(rule))
            .or_else(|| self.foreign_form(rule))
            .unwrap_or_else(|| self.plain(rule))
    }

    fn plain(self, rule: Rule) -> Diagnostic {
        let next = self.after(1);
        match rule {
            Rule::no_class => suggest(self.expected("`class`"), did_you_mean(next, ["class"]))
                .with_help("a Jack file holds one class: `class Name { ... }`"),
            Rule::no_class_name => self.expected("the name of the class"),
            Rule::no_name if self.is(0, Rule::keyword) => {
                self.expected("a variable's name").with_help("a keyword cannot be a name")
            }
            Rule::no_name if self.is(-1, Rule::name) && matches!(next, "," | ")" | ";") => {
                let word = self.before(1);
                self.expected("a variable's name").with_help(format!("a variable needs a type and a name, as in `int {word}`"))
            }
            Rule::no_name => self.expected("a variable's name"),
            Rule::no_type => self.expected("a type").with_help("a type is `int`, `char`, `boolean` or the name of a class"),
            Rule::no_return_type => self.expected("a type or `void`"),
            Rule::no_subroutine_name if next == "(" && self.before(2) == "constructor" => self
                .expected("the constructor's name")
                .with_help("write the class and then a name, as in `constructor Point new(...)`"),
            Rule::no_subroutine_name if next == "(" && self.is(-1, Rule::name) => {
                let (kind, name) = (self.before(2), self.before(1));
                self.expected("a type and a name").with_help(format!("say what it returns, as in `{kind} void {name}(...)`"))
            }
            Rule::no_subroutine_name => self.expected("the name of a subroutine"),
            Rule::no_call => self.expected("a call"),
            Rule::no_arguments if self.before(2) == "." => self.lacks("`(`").with_help(
                "only a call can follow a `.`; another object's variables are reached through its methods",
            ),
            Rule::no_arguments => self.lacks("`(`").with_help("`do` makes a call, which needs parentheses"),
            Rule::no_expression if self.before(1) == "return" && self.starts_line() => self.lacks("`;`"),
            Rule::no_expression => self.expected("an expression"),
            Rule::no_equals => self.expected("`=`"),
            Rule::no_semicolon => self.lacks("`;`"),
            Rule::no_open_paren => self.expected("`(`"),
            Rule::no_close_paren => self.lacks("`)`"),
            Rule::no_list_end => self.lacks("`,` or `)`"),
            Rule::no_close_bracket => self.lacks("`]`"),
            Rule::no_open_brace if self.is(0, Rule::keyword) && matches!(self.before(1), ")" | "else") => {
                self.lacks("`{`").with_help("Jack needs braces even round a single statement")
            }
            Rule::no_open_brace => self.expected("`{`"),
            Rule::late_variables => Diagnostic::error("`var` comes after a statement")
                .at(self.here(), "too late to declare a variable")
                .with_help("move this line to the top of the subroutine, before its first statement"),
            Rule::late_class_variables => Diagnostic::error(format!("`{next}` comes after a subroutine"))
                .at(self.here(), "too late to declare a variable")
                .with_help("move this line to the top of the class, before its first subroutine"),
            Rule::after_class => self.expected("the end of the file").with_help(match next {
                "class" => "each class needs a file of its own",
                _ => "the class has ended: is there a `}` too many?",
            }),
            Rule::stray_member => self.stray_member(),
            _ => self.stray_statement(),
        }
    }

    fn stray_member(self) -> Diagnostic {
        let error = self.expected("a declaration");
        match self.after(1) {
            "var" => error.with_help("a class's variables are declared with `field` or `static`"),
            "let" | "do" | "if" | "while" | "return" => error.with_help(
                "a statement must be inside a subroutine: is there a `}` too many above?",
            ),
            word => {
                match did_you_mean(word, ["constructor", "function", "method", "field", "static"]) {
                    None => error.with_help(
                        "one starts with `field`, `static`, `constructor`, `function` or `method`",
                    ),
                    guess => suggest(error, guess),
                }
            }
        }
    }

    fn stray_statement(self) -> Diagnostic {
        let error = self.expected("a statement");
        let (word, next, is_name) = (self.after(1), self.after(2), self.is(0, Rule::name));
        let guess = did_you_mean(word, ["let", "do", "if", "else", "while", "return", "var"]);
        let help = match word {
            ";" => "remove this `;`".to_owned(),
            "else" => "`else` must come straight after the `}` of an `if`".to_owned(),
            "elif" | "elsif" | "elseif" => ELSE_IF.to_owned(),
            "for" => "Jack has no `for`: write `let i = 0; while (i < n) { ... let i = i + 1; }`"
                .to_owned(),
            "break" | "continue" | "switch" if next != "=" => format!(
                "Jack has no `{word}`: use `if`, `return` or a variable in the loop's condition"
            ),
            "field" | "static" => {
                format!("`{word}` belongs at the top of the class; here, use `var`")
            }
            _ if is_name && matches!(next, "=" | "[") => format!(
                "an assignment starts with `let`: `let {word}{} = ...;`",
                if next == "[" { "[...]" } else { "" }
            ),
            _ if is_name && matches!(next, "+" | "-") => {
                format!("write `let {word} = {word} {next} ...;`")
            }
            _ if is_name && next == "." => {
                format!("a call starts with `do`: `do {word}.{}(...);`", self.after(3))
            }
            _ if is_name && guess.is_some() => return suggest(error, guess),
            _ if is_name && next == "(" => format!("a call starts with `do`: `do {word}(...);`"),
            _ if (is_name || PRIMITIVES.contains(&word)) && self.is(1, Rule::name) => {
                format!("a declaration starts with `var`: `var {word} {next};`")
            }
            _ => "one starts with `let`, `do`, `if`, `while` or `return`".to_owned(),
        };
        error.with_help(help)
    }

    /// Tokens that are wrong wherever they stand.
    fn foreign_token(self) -> Option<Diagnostic> {
        let token = self.token(0)?;
        let error = |headline: &str, help: &str| {
            Some(Diagnostic::error(headline).at(token.span, "").with_help(help))
        };
        match token.text {
            _ if token.rule == Rule::single_quoted => match token.text.as_bytes() {
                [_, code @ b' '..=b'~', b'\'']
                | [_, b'\\', code @ (b'\\' | b'\'' | b'"'), b'\''] => error(
                    "Jack has no character literals",
                    &format!("write the character's code: `{code}`"),
                ),
                br"'\n'" => error("Jack has no character literals", "write `String.newLine()`"),
                _ => error(
                    "Jack has no single quotes",
                    "put a string in double quotes, and write a character as its code",
                ),
            },
            "“" | "”" | "‘" | "’" | "„" => {
                error("this is a typographic quote", "write a plain `\"`")
            }
            "–" | "—" | "−" => error("this is a typographic dash", "write a plain `-`"),
            "#" => error("Jack has no `#`", "a comment starts with `//`"),
            _ => None,
        }
    }

    fn foreign_operator(self, rule: Rule) -> Option<Diagnostic> {
        let is_doubled = rule == Rule::no_expression;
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
            (_, sign @ ("!" | "%" | "^" | "?"), _) => (sign.to_owned(), self.here()),
            ("<" | ">" | "=", _, _) => return None,
            (_, "~", "=") => ("~=".to_owned(), self.next_two()),
            _ => return None,
        };
        let help = match sign.as_str() {
            "<=" => "for `a <= b`, write `~(a > b)`".to_owned(),
            ">=" => "for `a >= b`, write `~(a < b)`".to_owned(),
            "==" => "compare with a single `=`".to_owned(),
            "!=" | "<>" | "~=" => format!("for `a {sign} b`, write `~(a = b)`"),
            "&&" | "||" => {
                format!("write `(a) {} (b)`; both sides are always worked out", &sign[1..])
            }
            "<<" => "multiply by a power of two".to_owned(),
            ">>" => "divide by a power of two".to_owned(),
            "!" => "write `~` for \"not\"".to_owned(),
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
                .with_help(help),
        )
    }

    fn foreign_form(self, rule: Rule) -> Option<Diagnostic> {
        let error = |headline: &str, span: Span, help: &str| {
            Some(Diagnostic::error(headline).at(span, "").with_help(help))
        };
        let this_dot = "leave out `this.`: inside a method, a bare name means the object's own";
        match (self.before(1), self.after(1), self.after(2)) {
            ("else", "if", _) => error("Jack has no `else if`", self.around(), ELSE_IF),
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
            ("this", ".", _) => error("Jack has no `this.`", self.around(), this_dot),
            (_, "this", ".") => error("Jack has no `this.`", self.next_two(), this_dot),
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
            (_, "=", _) if rule == Rule::no_semicolon => error(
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
            ("new", class, "(") if self.is(0, Rule::name) => error(
                "Jack has no `new` operator",
                self.around(),
                &format!("call the constructor: `{class}.new(...)`"),
            ),
            ("0", digits, _) if digits.starts_with(['x', 'X']) => {
                let value = u16::from_str_radix(&digits[1..], 16).ok()?;
                error(
                    "Jack has only decimal numbers",
                    self.around(),
                    &format!("write `{}`", value as i16),
                )
            }
            _ => None,
        }
    }

    /// The error for a missing `}`. Indentation tells which `{` it most likely belongs to.
    pub fn unclosed_brace(self) -> Diagnostic {
        let error = Diagnostic::error(format!("expected `}}`, found {}", self.found()))
            .at(self.here(), "a `}` is missing before this");
        let (mut open, mut suspect) = (Vec::new(), None);
        let mut indentation = 0;
        for (index, token) in self.tokens[..self.index].iter().enumerate() {
            let starts_line = Place { index, ..self }.starts_line();
            if starts_line {
                let before = &self.text.text[..token.span.start as usize];
                indentation = before.len() - before.trim_end_matches([' ', '\t']).len();
            }
            match token.text {
                "function" | "method" | "constructor" => suspect = None,
                "{" => open.push((token.span, indentation)),
                "}" => {
                    let opener =
                        open.pop().filter(|&(_, opened_at)| starts_line && opened_at > indentation);
                    suspect = suspect.or(opener);
                }
                _ => {}
            }
        }
        match (suspect, open.pop()) {
            (Some((span, _)), _) => {
                error.at(span, "by its indentation, this may be the one left open")
            }
            (None, Some((span, _))) => error.at(span, "this is still open"),
            (None, None) => error,
        }
    }
}

const ELSE_IF: &str = "put the second `if` inside braces: `else { if (...) { ... } }`";
