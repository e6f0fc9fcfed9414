//! Arithmetic on real numbers, with the usual precedence.

use std::f64::consts::PI;
use std::ops::Range;

use hack_source::{Diagnostic, Span, did_you_mean};
use toml::Spanned;

use crate::Build;

/// This also bounds the nesting.
const MAX_LENGTH: usize = 500;

#[derive(Clone, Copy)]
enum Step {
    Number(f64),
    Variable(usize),
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
}

const FUNCTIONS: [(&str, Step); 16] = [
    ("abs", Step::Unary(f64::abs)),
    ("acos", Step::Unary(f64::acos)),
    ("asin", Step::Unary(f64::asin)),
    ("atan", Step::Unary(f64::atan)),
    ("ceil", Step::Unary(f64::ceil)),
    ("cos", Step::Unary(f64::cos)),
    ("exp", Step::Unary(f64::exp)),
    ("floor", Step::Unary(f64::floor)),
    ("ln", Step::Unary(f64::ln)),
    ("log2", Step::Unary(f64::log2)),
    ("max", Step::Binary(f64::max)),
    ("min", Step::Binary(f64::min)),
    ("round", Step::Unary(f64::round)),
    ("sin", Step::Unary(f64::sin)),
    ("sqrt", Step::Unary(f64::sqrt)),
    ("tan", Step::Unary(f64::tan)),
];

/// A formula in postfix order.
pub struct Formula(Vec<Step>);

impl Formula {
    /// Reads a formula of the manifest, in which `variables` may be named.
    pub fn read(
        build: &Build,
        text: &Spanned<String>,
        variables: &[&str],
    ) -> Result<Self, Diagnostic> {
        Self::parse(text.get_ref(), variables).map_err(|(bytes, message)| {
            let whole = build.span(text);
            // Escapes in the TOML string would shift the places within it.
            let written = &build.sources.text(whole.file)[whole.range()];
            let span = written.find(text.get_ref()).map_or(whole, |at| {
                let start = whole.start as usize + at;
                Span::new(whole.file, start + bytes.start..start + bytes.end)
            });
            Diagnostic::error(message).at(span, "")
        })
    }

    fn parse(text: &str, variables: &[&str]) -> Result<Self, Fault> {
        if text.len() > MAX_LENGTH {
            return Err((0..0, format!("a formula has at most {MAX_LENGTH} characters")));
        }
        let mut parser = Parser { text, at: 0, variables, steps: Vec::new() };
        parser.sum()?;
        if !parser.token().is_empty() {
            return Err(parser.expected("an operator"));
        }
        Ok(Self(parser.steps))
    }

    /// The value, given one for each of the variables.
    pub fn evaluate(&self, variables: &[f64]) -> f64 {
        let mut stack = Vec::new();
        for step in &self.0 {
            let mut pop = || stack.pop().unwrap_or(f64::NAN);
            let value = match *step {
                Step::Number(number) => number,
                Step::Variable(index) => variables[index],
                Step::Unary(function) => function(pop()),
                Step::Binary(function) => {
                    let right = pop();
                    function(pop(), right)
                }
            };
            stack.push(value);
        }
        stack.pop().unwrap_or(f64::NAN)
    }
}

type Fault = (Range<usize>, String);

struct Parser<'a> {
    text: &'a str,
    at: usize,
    variables: &'a [&'a str],
    steps: Vec<Step>,
}

impl<'a> Parser<'a> {
    /// The next word, number or sign; empty at the end.
    fn token(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        let in_word = |c: char| c.is_alphanumeric() || c == '.' || c == '_';
        let length = match rest.chars().next() {
            Some(first) if !in_word(first) => first.len_utf8(),
            _ => rest.find(|c| !in_word(c)).unwrap_or(rest.len()),
        };
        &rest[..length]
    }

    fn take(&mut self, sign: &str) -> bool {
        let found = self.token() == sign;
        self.at += if found { sign.len() } else { 0 };
        found
    }

    fn require(&mut self, sign: &str) -> Result<(), Fault> {
        if self.take(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn expected(&mut self, what: &str) -> Fault {
        let token = self.token();
        let found =
            if token.is_empty() { "the formula's end".into() } else { format!("`{token}`") };
        (self.at..self.at + token.len(), format!("expected {what}, found {found}"))
    }

    fn sum(&mut self) -> Result<(), Fault> {
        self.chain(
            Self::product,
            &[("+", Step::Binary(|a, b| a + b)), ("-", Step::Binary(|a, b| a - b))],
        )
    }

    fn product(&mut self) -> Result<(), Fault> {
        let operators = [
            ("*", Step::Binary(|a, b| a * b)),
            ("/", Step::Binary(|a, b| a / b)),
            ("%", Step::Binary(f64::rem_euclid)),
        ];
        self.chain(Self::power, &operators)
    }

    fn chain(
        &mut self,
        operand: fn(&mut Self) -> Result<(), Fault>,
        operators: &[(&str, Step)],
    ) -> Result<(), Fault> {
        operand(self)?;
        while let Some(&(_, step)) = operators.iter().find(|(sign, _)| self.take(sign)) {
            operand(self)?;
            self.steps.push(step);
        }
        Ok(())
    }

    fn power(&mut self) -> Result<(), Fault> {
        if self.take("-") {
            self.power()?;
            self.steps.push(Step::Unary(|a| -a));
            return Ok(());
        }
        self.operand()?;
        if self.take("^") {
            self.power()?;
            self.steps.push(Step::Binary(f64::powf));
        }
        Ok(())
    }

    fn operand(&mut self) -> Result<(), Fault> {
        if self.take("(") {
            self.sum()?;
            return self.require(")");
        }
        let token = self.token();
        let step = if token.starts_with(char::is_alphabetic) {
            self.name(token)?
        } else {
            Step::Number(token.parse().map_err(|_| self.expected("a number or a name"))?)
        };
        self.at += token.len();
        if let Step::Unary(_) | Step::Binary(_) = step {
            self.require("(")?;
            self.sum()?;
            if let Step::Binary(_) = step {
                self.require(",")?;
                self.sum()?;
            }
            self.require(")")?;
        }
        self.steps.push(step);
        Ok(())
    }

    fn name(&self, name: &str) -> Result<Step, Fault> {
        let variables = self.variables.iter().enumerate();
        let known = variables
            .map(|(index, variable)| (*variable, Step::Variable(index)))
            .chain([("pi", Step::Number(PI))])
            .chain(FUNCTIONS);
        if let Some((_, step)) = known.clone().find(|(known, _)| *known == name) {
            return Ok(step);
        }
        let advice = match did_you_mean(name, known.map(|(known, _)| known)) {
            Some(likely) => format!("did you mean `{likely}`?"),
            None => format!("its variables are `{}`", self.variables.join("`, `")),
        };
        Err((self.at..self.at + name.len(), format!("the formula has no `{name}`; {advice}")))
    }
}

#[cfg(test)]
mod tests {
    use super::Formula;

    #[test]
    fn operators_bind_as_in_mathematics() {
        let cases = [
            ("1 + 2 * i", 7.0),
            ("10 - 4 - i", 3.0),
            ("-2 ^ 2", -4.0),
            ("2 ^ i ^ 2", 512.0),
            ("2 ^ -1", 0.5),
            ("-1 % i", 2.0),
            ("max(i, 1.5) * cos(pi)", -3.0),
        ];
        for (text, value) in cases {
            assert_eq!(Formula::parse(text, &["i"]).unwrap().evaluate(&[3.0]), value, "{text}");
        }
    }

    #[test]
    fn faults_have_places() {
        let fault = |text| Formula::parse(text, &["i"]).err().unwrap();
        assert_eq!(
            fault("2 * sine(i)"),
            (4..8, "the formula has no `sine`; did you mean `sin`?".into())
        );
        assert_eq!(fault("(1 + i"), (6..6, "expected `)`, found the formula's end".into()));
        assert_eq!(fault("2 i"), (2..3, "expected an operator, found `i`".into()));
        assert_eq!(fault("1 + é²").0.start, 4);
        assert!(Formula::parse(&"(".repeat(500), &[]).is_err());
    }
}
