//! The words for each mistake that the grammar marks.

use hack_source::{Diagnostic, Fix, did_you_mean};

use super::gap::Gap;
use super::habits::ELSE_IF;
use crate::syntax::Rule;
use crate::syntax::ast::PRIMITIVES;

impl Gap<'_> {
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
            Rule::no_class if self.text.text.contains('\0') => {
                Diagnostic::error("this file is not text, or is UTF-16 without a byte order mark")
                    .at(self.here(), "")
                    .with_help("save it as UTF-8")
            }
            Rule::no_class => self
                .expected("`class`")
                .suggesting(self.here(), did_you_mean(next, ["class"]))
                .with_help("a Jack file holds one class: `class Name { ... }`"),
            Rule::no_class_name => self.expected("the name of the class"),
            Rule::no_name if self.is(0, Rule::keyword) => {
                self.expected("a variable's name").with_help("a keyword cannot be a name")
            }
            Rule::no_name if self.is(-1, Rule::name) && matches!(next, "," | ")" | ";") => {
                let word = self.before(1);
                self.expected("a variable's name")
                    .with_help(format!("a variable needs a type and a name, as in `int {word}`"))
                    .with_fix(self.on(-1).start_with("int"))
            }
            Rule::no_name => self.expected("a variable's name"),
            Rule::no_type => self
                .expected("a type")
                .with_help("a type is `int`, `char`, `boolean` or the name of a class"),
            Rule::no_return_type => self.expected("a type or `void`"),
            Rule::no_subroutine_name if next == "(" && self.before(2) == "constructor" => self
                .expected("the constructor's name")
                .with_help("write the class and then a name, as in `constructor Point new(...)`")
                .with_fix(self.name_constructor()),
            Rule::no_subroutine_name if next == "(" && self.is(-1, Rule::name) => {
                let (kind, name) = (self.before(2), self.before(1));
                self.expected("a type and a name")
                    .with_help(format!("say what it returns, as in `{kind} void {name}(...)`"))
                    .with_fix(self.on(-1).start_with(self.likely_result()))
            }
            Rule::no_subroutine_name => self.expected("the name of a subroutine"),
            Rule::no_call => self.expected("a call"),
            Rule::no_arguments if self.before(2) == "." => {
                let why = "another object's variables are reached through its methods";
                let help = format!("only a call can follow a `.`; {why}");
                self.lacks("`(`").with_help(help).with_fix(self.add("()"))
            }
            Rule::no_arguments => self
                .lacks("`(`")
                .with_help("`do` makes a call, which needs parentheses")
                .with_fix((next == ";").then(|| self.add("()"))),
            Rule::no_expression if self.before(1) == "return" && self.starts_line() => {
                self.lacks("`;`").with_fix(self.add(";"))
            }
            Rule::no_expression => self.expected("an expression"),
            Rule::no_equals => self.expected("`=`"),
            Rule::no_semicolon => self.lacks("`;`").with_fix(self.close_with(";")),
            Rule::no_open_paren => self.expected("`(`"),
            Rule::no_close_paren => self.lacks("`)`").with_fix(self.close_with(")")),
            Rule::no_list_end => {
                let comma =
                    || (!self.is(0, Rule::symbol) && next.is_ascii()).then(|| self.add(","));
                self.lacks("`,` or `)`").with_fix(self.close_with(")").or_else(comma))
            }
            Rule::no_close_bracket => {
                self.lacks("`]`").with_fix(self.close_with("]").filter(|_| !self.is_in_target()))
            }
            Rule::no_open_brace
                if self.is(0, Rule::keyword) && matches!(self.before(1), ")" | "else") =>
            {
                self.lacks("`{`")
                    .with_help("Jack needs braces even round a single statement")
                    .with_fix(self.in_braces())
            }
            Rule::no_open_brace => self.expected("`{`"),
            Rule::late_variables => self.too_late("subroutine", "statement"),
            Rule::late_class_variables => self.too_late("class", "subroutine"),
            Rule::after_class => self.expected("the end of the file").with_help(match next {
                "class" => "each class needs a file of its own",
                _ => "the class has ended: is there a `}` too many?",
            }),
            Rule::stray_member => self.stray_member(),
            _ => self.stray_statement(),
        }
    }

    /// For a declaration that comes after a `member` of its `block`.
    fn too_late(self, block: &str, member: &str) -> Diagnostic {
        Diagnostic::error(format!("`{}` comes after a {member}", self.after(1)))
            .at(self.here(), "too late to declare a variable")
            .with_help(format!(
                "move this line to the top of the {block}, before its first {member}"
            ))
            .with_fix(self.moved_up())
    }

    fn stray_member(self) -> Diagnostic {
        let error = self.expected("a declaration");
        match self.after(1) {
            "var" => error
                .with_help("a class's variables are declared with `field` or `static`")
                .with_fix(Fix::write(self.here(), "field"))
                .with_fix(Fix::write(self.here(), "static")),
            "let" | "do" | "if" | "while" | "return" => error.with_help(
                "a statement must be inside a subroutine: is there a `}` too many above?",
            ),
            word => {
                match did_you_mean(word, ["constructor", "function", "method", "field", "static"]) {
                    None => error.with_help(
                        "one starts with `field`, `static`, `constructor`, `function` or `method`",
                    ),
                    guess => error.suggesting(self.here(), guess),
                }
            }
        }
    }

    fn stray_statement(self) -> Diagnostic {
        let error = self.expected("a statement");
        let (word, next, is_name) = (self.after(1), self.after(2), self.is(0, Rule::name));
        let guess = did_you_mean(word, ["let", "do", "if", "else", "while", "return", "var"]);
        // `set(1);` is a call, however like `let` it looks.
        let guess = guess.filter(|it| next != "(" || matches!(*it, "if" | "while" | "return"));
        let (help, fix) = match word {
            ";" => ("remove this `;`".to_owned(), Some(Fix::new("Remove `;`", self.here(), ""))),
            "else" => ("`else` must come straight after the `}` of an `if`".to_owned(), None),
            "elif" | "elsif" | "elseif" => (ELSE_IF.to_owned(), self.else_if(self.here())),
            "for" => {
                let instead = "let i = 0; while (i < n) { ... let i = i + 1; }";
                (format!("Jack has no `for`: write `{instead}`"), None)
            }
            "break" | "continue" | "switch" if next != "=" => {
                let instead = "`if`, `return` or a variable in the loop's condition";
                (format!("Jack has no `{word}`: use {instead}"), None)
            }
            "field" | "static" => (
                format!("`{word}` belongs at the top of the class; here, use `var`"),
                Some(Fix::write(self.here(), "var")),
            ),
            _ if is_name && matches!(next, "=" | "[") => {
                let index = if next == "[" { "[...]" } else { "" };
                let help = format!("an assignment starts with `let`: `let {word}{index} = ...;`");
                (help, Some(self.start_with("let")))
            }
            _ if is_name && matches!(next, "+" | "-") => {
                let amount = if self.after(3) == next { "1" } else { "..." };
                let fix = self.on(1).assignment().map(|it| it.and(self.here().before(), "let "));
                (format!("write `let {word} = {word} {next} {amount};`"), fix)
            }
            _ if is_name && next == "." => (
                format!("a call starts with `do`: `do {word}.{}(...);`", self.after(3)),
                Some(self.start_with("do")),
            ),
            _ if is_name && guess.is_some() => return error.suggesting(self.here(), guess),
            _ if is_name && next == "(" => {
                (format!("a call starts with `do`: `do {word}(...);`"), Some(self.start_with("do")))
            }
            _ if (is_name || PRIMITIVES.contains(&word)) && self.is(1, Rule::name) => (
                format!("a declaration starts with `var`: `var {word} {next};`"),
                Some(self.start_with("var")),
            ),
            _ => ("one starts with `let`, `do`, `if`, `while` or `return`".to_owned(), None),
        };
        error.with_help(help).with_fix(fix)
    }

    /// The error for a missing `}`. Indentation tells which `{` it most likely belongs to.
    pub fn unclosed_brace(self) -> Diagnostic {
        let error = Diagnostic::error(format!("expected `}}`, found {}", self.found()))
            .at(self.here(), "a `}` is missing before this");
        let (mut open, mut suspect) = (Vec::new(), None);
        let mut indentation = 0;
        for (index, token) in self.tokens[..self.index].iter().enumerate() {
            let starts_line = Gap { index, ..self }.starts_line();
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
