//! What a class says, without the way it is written. Its names are borrowed from the source.

use hack_source::Span;

pub const PRIMITIVES: [&str; 3] = ["int", "char", "boolean"];
/// The keywords that start a line of a subroutine's body.
pub const STATEMENTS: [&str; 6] = ["let", "do", "if", "while", "return", "var"];

#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub struct Class<'a> {
    pub name: Name<'a>,
    pub statics: Vec<Variable<'a>>,
    pub fields: Vec<Variable<'a>>,
    pub subroutines: Vec<Subroutine<'a>>,
}

impl<'a> Class<'a> {
    /// That of each variable and result.
    pub fn type_names(&self) -> impl Iterator<Item = Name<'a>> {
        let own = self.subroutines.iter().flat_map(|it| {
            it.parameters.iter().chain(it.body.iter().flat_map(|body| &body.locals))
        });
        let variables = self.statics.iter().chain(&self.fields).chain(own);
        variables.map(|it| it.type_name).chain(self.subroutines.iter().map(|it| it.result))
    }

    /// Whether no body has a syntax error.
    pub fn is_whole(&self) -> bool {
        self.subroutines.iter().all(|subroutine| subroutine.body.is_some())
    }
}

#[derive(Clone, Copy)]
pub struct Variable<'a> {
    pub name: Name<'a>,
    pub type_name: Name<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Constructor,
    Function,
    Method,
}

impl Kind {
    pub fn of(keyword: &str) -> Kind {
        match keyword {
            "constructor" => Kind::Constructor,
            "method" => Kind::Method,
            _ => Kind::Function,
        }
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Kind::Constructor => "constructor",
            Kind::Function => "function",
            Kind::Method => "method",
        }
    }
}

pub struct Subroutine<'a> {
    pub span: Span,
    pub kind: Kind,
    /// A type or `void`.
    pub result: Name<'a>,
    pub name: Name<'a>,
    pub parameters: Vec<Variable<'a>>,
    /// Absent if it has a syntax error.
    pub body: Option<Body<'a>>,
}

impl Subroutine<'_> {
    pub fn is_void(&self) -> bool {
        self.result.text == "void"
    }

    /// The word that says its kind.
    pub fn keyword(&self) -> Span {
        Span { end: self.span.start + self.kind.keyword().len() as u32, ..self.span }
    }
}

pub struct Body<'a> {
    pub locals: Vec<Variable<'a>>,
    pub statements: Vec<Statement<'a>>,
    /// With its braces.
    pub span: Span,
}

impl Body<'_> {
    pub fn closing_brace(&self) -> Span {
        Span { start: self.span.end - 1, ..self.span }
    }
}

pub struct Statement<'a> {
    pub span: Span,
    pub action: Action<'a>,
}

pub enum Action<'a> {
    Let {
        target: Name<'a>,
        index: Option<Expression<'a>>,
        value: Expression<'a>,
    },
    If {
        condition: Expression<'a>,
        then: Vec<Statement<'a>>,
        otherwise: Option<Vec<Statement<'a>>>,
    },
    While {
        condition: Expression<'a>,
        body: Vec<Statement<'a>>,
    },
    Do(Call<'a>),
    Return(Option<Expression<'a>>),
}

/// Jack has no precedence, so an expression is a flat chain, worked from left to right.
pub struct Expression<'a> {
    pub first: Term<'a>,
    pub rest: Vec<(Operator, Term<'a>)>,
}

impl Expression<'_> {
    pub fn span(&self) -> Span {
        self.first.span.to(self.rest.last().map_or(self.first.span, |(_, term)| term.span))
    }
}

#[derive(Clone, Copy)]
pub struct Operator {
    pub sign: u8,
    pub span: Span,
}

pub struct Term<'a> {
    pub span: Span,
    pub value: Value<'a>,
}

impl Term<'_> {
    /// Whether it is 32768, which is in range only after a `-`.
    pub fn is_lowest_number(&self) -> bool {
        let lowest = u32::from(i16::MIN.unsigned_abs());
        matches!(self.value, Value::Number(written) if super::literal::number(written) == lowest)
    }
}

pub enum Value<'a> {
    /// As it is written.
    Number(&'a str),
    /// As it is written, with its quotes.
    String(&'a str),
    True,
    /// `false` or `null`.
    Zero,
    This,
    Variable(Name<'a>),
    Element(Name<'a>, Box<Expression<'a>>),
    Call(Box<Call<'a>>),
    Group(Box<Expression<'a>>),
    Negated(Box<Term<'a>>),
    Inverted(Box<Term<'a>>),
}

pub struct Call<'a> {
    pub span: Span,
    /// The class or variable before the dot.
    pub owner: Option<Name<'a>>,
    pub name: Name<'a>,
    pub arguments: Vec<Expression<'a>>,
}
