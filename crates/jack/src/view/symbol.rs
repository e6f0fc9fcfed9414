//! A declaration.

use std::fmt::{self, Display, Formatter};

use hack_source::Span;
use hack_vm::Segment;

use crate::resolve::Slot;
use crate::syntax::ast::{Class, Kind, Subroutine, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Class,
    Constructor,
    Function,
    Method,
    Static,
    Field,
    Parameter,
    Local,
}

/// It is displayed much as it is declared.
#[derive(Clone, Copy)]
pub struct Symbol<'a> {
    pub sort: Sort,
    pub name: &'a str,
    /// Of its name.
    pub span: Span,
    /// Of all of a subroutine, or else of the name.
    pub extent: Span,
    /// The class that it is in, or is.
    pub class: &'a str,
    /// A variable's type or a subroutine's result.
    pub type_name: &'a str,
    /// A variable's place in VM code.
    pub place: Option<(Segment, usize)>,
    parameters: &'a [Variable<'a>],
}

impl<'a> Symbol<'a> {
    pub(super) fn of_class(class: &'a Class<'a>) -> Self {
        let (name, span) = (class.name.text, class.name.span);
        let (type_name, place, parameters) = Default::default();
        Self {
            sort: Sort::Class,
            name,
            span,
            extent: span,
            class: name,
            type_name,
            place,
            parameters,
        }
    }

    pub(super) fn of_subroutine(class: &'a str, subroutine: &'a Subroutine<'a>) -> Self {
        Self {
            sort: match subroutine.kind {
                Kind::Constructor => Sort::Constructor,
                Kind::Function => Sort::Function,
                Kind::Method => Sort::Method,
            },
            name: subroutine.name.text,
            span: subroutine.name.span,
            extent: subroutine.span,
            class,
            type_name: subroutine.result.text,
            place: None,
            parameters: &subroutine.parameters,
        }
    }

    pub(super) fn of_variable(class: &'a str, slot: Slot<'a>) -> Self {
        let Variable { name, type_name } = slot.variable;
        Self {
            sort: match slot.segment {
                Segment::Static => Sort::Static,
                Segment::This => Sort::Field,
                Segment::Argument => Sort::Parameter,
                _ => Sort::Local,
            },
            name: name.text,
            span: name.span,
            extent: name.span,
            class,
            type_name: type_name.text,
            place: Some((slot.segment, slot.index)),
            parameters: &[],
        }
    }

    pub fn is_subroutine(&self) -> bool {
        matches!(self.sort, Sort::Constructor | Sort::Function | Sort::Method)
    }

    /// Each one's type and name.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = (&'a str, &'a str)> + use<'a> {
        self.parameters.iter().map(|it| (it.type_name.text, it.name.text))
    }

    /// As in `(int x, int y)`.
    pub fn parameter_list(&self) -> String {
        let each: Vec<_> = self.parameters().map(|(kind, name)| format!("{kind} {name}")).collect();
        format!("({})", each.join(", "))
    }
}

impl Display for Symbol<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Symbol { name, class, type_name, .. } = self;
        let keyword = match self.sort {
            Sort::Class => return write!(out, "class {name}"),
            Sort::Parameter => return write!(out, "{type_name} {name}"),
            Sort::Constructor => "constructor",
            Sort::Function => "function",
            Sort::Method => "method",
            Sort::Static => "static",
            Sort::Field => "field",
            Sort::Local => "var",
        };
        if self.is_subroutine() {
            write!(out, "{keyword} {type_name} {class}.{name}{}", self.parameter_list())
        } else {
            write!(out, "{keyword} {type_name} {name}")
        }
    }
}
