//! From pest's pairs to the tree. Each function gives `None` where it meets a mistake, and leaves
//! the explaining to `syntax_errors`.

use hack_source::{Diagnostic, Span};
use pest::iterators::Pairs;

use crate::ast::*;
use crate::grammar::{Pair, Rule, Text};
use crate::nesting::Outline;
use crate::syntax_errors;

pub struct Parsed<'a> {
    /// Absent if there is a syntax error outside the subroutines' bodies.
    pub class: Option<Class<'a>>,
    pub errors: Vec<Diagnostic>,
}

pub fn parse(text: Text<'_>, outline: Outline) -> Parsed<'_> {
    let tree = match text.tree() {
        Ok(tree) => tree,
        Err(error) => return Parsed { class: None, errors: vec![error] },
    };
    let class = Reader(text).file(tree.clone());
    let is_whole =
        class.as_ref().is_some_and(|class| class.subroutines.iter().all(|one| one.body.is_some()));
    let errors = if is_whole { Vec::new() } else { syntax_errors::explain(text, outline, tree) };
    Parsed { class, errors }
}

type Parts<'a> = Pairs<'a, Rule>;

fn take<'a>(parts: &mut Parts<'a>, rule: Rule) -> Option<Pair<'a>> {
    parts.next().filter(|pair| pair.as_rule() == rule)
}

/// `value`, if no mistake follows it.
fn last<T>(mut parts: Parts<'_>, value: T) -> Option<T> {
    parts.next().is_none().then_some(value)
}

#[derive(Clone, Copy)]
struct Reader<'a>(Text<'a>);

impl<'a> Reader<'a> {
    fn name(self, pair: Pair<'a>) -> Name<'a> {
        Name { text: pair.as_str(), span: self.0.span(&pair) }
    }

    /// The `)` or `]` that follows `pair`.
    fn closer(self, pair: &Pair<'a>) -> Span {
        let end = pair.as_span().end();
        Span::new(self.0.file, end..end + 1)
    }

    fn file(self, mut tree: Parts<'a>) -> Option<Class<'a>> {
        let mut parts = tree.next()?.into_inner();
        take(&mut tree, Rule::EOI)?;
        let name = self.name(take(&mut parts, Rule::name)?);
        let mut class =
            Class { name, statics: Vec::new(), fields: Vec::new(), subroutines: Vec::new() };
        for member in parts {
            match member.as_rule() {
                Rule::subroutine => class.subroutines.push(self.subroutine(member)?),
                Rule::class_variables => {
                    let mut parts = member.into_inner();
                    let is_static = parts.next()?.as_str() == "static";
                    self.variables(
                        parts,
                        if is_static { &mut class.statics } else { &mut class.fields },
                    )?;
                }
                _ => return None,
            }
        }
        Some(class)
    }

    /// Names, each of the type that came last before it.
    fn variables(self, parts: Parts<'a>, list: &mut Vec<Variable<'a>>) -> Option<()> {
        let mut type_name = None;
        for part in parts {
            match part.as_rule() {
                Rule::type_name => type_name = Some(self.name(part)),
                Rule::name => list.push(Variable { name: self.name(part), type_name: type_name? }),
                _ => return None,
            }
        }
        Some(())
    }

    fn subroutine(self, pair: Pair<'a>) -> Option<Subroutine<'a>> {
        let mut parts = pair.into_inner();
        let kind = match parts.next()?.as_str() {
            "constructor" => Kind::Constructor,
            "method" => Kind::Method,
            _ => Kind::Function,
        };
        let result = self.name(parts.next().filter(|pair| pair.as_rule() != Rule::no_return_type)?);
        let name = self.name(take(&mut parts, Rule::name)?);
        let mut parameters = Vec::new();
        self.variables(take(&mut parts, Rule::parameters)?.into_inner(), &mut parameters)?;
        let body = self.body(take(&mut parts, Rule::body)?);
        Some(Subroutine { kind, result, name, parameters, body })
    }

    fn body(self, pair: Pair<'a>) -> Option<Body<'a>> {
        let end = pair.as_span().end();
        let closing_brace = Span::new(self.0.file, end - 1..end);
        let mut body = Body { locals: Vec::new(), statements: Vec::new(), closing_brace };
        for part in pair.into_inner() {
            match part.as_rule() {
                Rule::variables => self.variables(part.into_inner(), &mut body.locals)?,
                _ => body.statements = self.statements(part)?,
            }
        }
        Some(body)
    }

    fn statements(self, pair: Pair<'a>) -> Option<Vec<Statement<'a>>> {
        let parts = (pair.as_rule() == Rule::statements).then(|| pair.into_inner())?;
        let mut statements = Vec::with_capacity(parts.len());
        for part in parts {
            statements.push(self.statement(part)?);
        }
        Some(statements)
    }

    fn statement(self, pair: Pair<'a>) -> Option<Statement<'a>> {
        let (rule, span) = (pair.as_rule(), self.0.span(&pair));
        let mut parts = pair.into_inner();
        let action = match rule {
            Rule::let_statement => {
                let target = self.name(take(&mut parts, Rule::name)?);
                let first = self.expression(parts.next()?)?;
                match parts.next() {
                    Some(value) => {
                        Action::Let { target, index: Some(first), value: self.expression(value)? }
                    }
                    None => Action::Let { target, index: None, value: first },
                }
            }
            Rule::do_statement => {
                let first = self.name(take(&mut parts, Rule::name)?);
                Action::Do(self.call(first, parts.next()?, &mut parts)?)
            }
            Rule::if_statement => Action::If {
                condition: self.expression(parts.next()?)?,
                then: self.statements(parts.next()?)?,
                otherwise: match parts.next() {
                    Some(block) => Some(self.statements(block)?),
                    None => None,
                },
            },
            Rule::while_statement => Action::While {
                condition: self.expression(parts.next()?)?,
                body: self.statements(parts.next()?)?,
            },
            Rule::return_statement => Action::Return(match parts.next() {
                Some(value) => Some(self.expression(value)?),
                None => None,
            }),
            _ => return None,
        };
        last(parts, Statement { span, action })
    }

    fn expression(self, pair: Pair<'a>) -> Option<Expression<'a>> {
        let mut parts = (pair.as_rule() == Rule::expression).then(|| pair.into_inner())?;
        let first = self.term(parts.next()?)?;
        let mut rest = Vec::with_capacity(parts.len() / 2);
        while let Some(sign) = parts.next() {
            let operator = Operator { sign: sign.as_str().as_bytes()[0], span: self.0.span(&sign) };
            rest.push((operator, self.term(parts.next()?)?));
        }
        Some(Expression { first, rest })
    }

    fn term(self, pair: Pair<'a>) -> Option<Term<'a>> {
        let start = self.0.span(&pair);
        let mut parts = pair.into_inner();
        let first = parts.next()?;
        let (text, span) = (first.as_str(), self.0.span(&first));
        let (value, end) = match first.as_rule() {
            Rule::number => (Value::Number(text), span),
            Rule::string => (Value::String(text), span),
            Rule::constant if text == "true" => (Value::True, span),
            Rule::constant if text == "this" => (Value::This, span),
            Rule::constant => (Value::Zero, span),
            Rule::expression => {
                let end = self.closer(&first);
                (Value::Group(Box::new(self.expression(first)?)), end)
            }
            Rule::unary => {
                let operand = Box::new(self.term(parts.next()?)?);
                let end = operand.span;
                (if text == "-" { Value::Negated(operand) } else { Value::Inverted(operand) }, end)
            }
            Rule::name => match parts.next() {
                None => (Value::Variable(Name { text, span }), span),
                Some(index) if index.as_rule() == Rule::expression => {
                    let end = self.closer(&index);
                    (Value::Element(Name { text, span }, Box::new(self.expression(index)?)), end)
                }
                Some(second) => {
                    let call = self.call(Name { text, span }, second, &mut parts)?;
                    let end = call.span;
                    (Value::Call(Box::new(call)), end)
                }
            },
            _ => return None,
        };
        last(parts, Term { span: start.to(end), value })
    }

    fn call(self, first: Name<'a>, second: Pair<'a>, rest: &mut Parts<'a>) -> Option<Call<'a>> {
        let (owner, name, list) = match second.as_rule() {
            Rule::arguments => (None, first, second),
            Rule::name => (Some(first), self.name(second), take(rest, Rule::arguments)?),
            _ => return None,
        };
        let span = first.span.to(self.closer(&list));
        let parts = list.into_inner();
        let mut arguments = Vec::with_capacity(parts.len());
        for part in parts {
            arguments.push(self.expression(part)?);
        }
        Some(Call { span, owner, name, arguments })
    }
}
