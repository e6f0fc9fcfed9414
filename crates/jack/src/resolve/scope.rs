//! Variables, their places in the VM's segments, and the classes that calls go to.

use hack_vm::Segment;
use rustc_hash::FxHashMap;

use super::Classes;
use crate::syntax::ast::{Call, Class, Kind, Subroutine, Variable};

/// A declared variable and its place.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub segment: Segment,
    pub index: usize,
    pub variable: &'a Variable<'a>,
    /// An earlier variable of the same name and segment.
    pub hides: Option<&'a Variable<'a>>,
}

/// The variables of one segment.
pub struct Table<'a> {
    /// One for each declaration, in order.
    pub slots: Vec<Slot<'a>>,
    by_name: FxHashMap<&'a str, usize>,
}

impl<'a> Table<'a> {
    fn new(segment: Segment, first: usize, variables: &'a [Variable<'a>]) -> Self {
        let mut by_name = FxHashMap::default();
        let slot = |(nth, variable): (usize, &'a Variable<'a>)| {
            let hides = by_name.insert(variable.name.text, nth).map(|earlier| &variables[earlier]);
            Slot { segment, index: first + nth, variable, hides }
        };
        Self { slots: variables.iter().enumerate().map(slot).collect(), by_name }
    }

    /// Of two with one name, the later is meant.
    pub fn get(&self, name: &str) -> Option<Slot<'a>> {
        self.by_name.get(name).map(|&nth| self.slots[nth])
    }
}

/// All that one class declares.
pub struct Names<'a> {
    pub classes: &'a Classes<'a>,
    pub class: &'a Class<'a>,
    pub statics: Table<'a>,
    pub fields: Table<'a>,
    /// Each subroutine's parameters and locals.
    own: Vec<[Table<'a>; 2]>,
}

impl<'a> Names<'a> {
    pub fn of(class: &'a Class<'a>, classes: &'a Classes<'a>) -> Self {
        let own = |Subroutine { kind, parameters, body, .. }: &'a Subroutine<'a>| {
            // A method's object is its argument 0.
            let first = usize::from(*kind == Kind::Method);
            let locals = body.as_ref().map_or(&[][..], |body| &body.locals);
            [
                Table::new(Segment::Argument, first, parameters),
                Table::new(Segment::Local, 0, locals),
            ]
        };
        Self {
            classes,
            class,
            statics: Table::new(Segment::Static, 0, &class.statics),
            fields: Table::new(Segment::This, 0, &class.fields),
            own: class.subroutines.iter().map(own).collect(),
        }
    }

    pub fn scopes(&'a self) -> impl Iterator<Item = Scope<'a>> {
        let each = self.class.subroutines.iter().zip(&self.own);
        each.map(|(subroutine, [parameters, locals])| Scope {
            outer: self,
            subroutine,
            parameters,
            locals,
        })
    }
}

/// The names that one subroutine sees.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub outer: &'a Names<'a>,
    pub subroutine: &'a Subroutine<'a>,
    pub parameters: &'a Table<'a>,
    pub locals: &'a Table<'a>,
}

impl<'a> Scope<'a> {
    pub fn has_object(self) -> bool {
        self.subroutine.kind != Kind::Function
    }

    /// The subroutine's name in VM code.
    pub fn full_name(self) -> String {
        [self.outer.class.name.text, ".", self.subroutine.name.text].concat()
    }

    pub fn variable(self, name: &str) -> Option<Slot<'a>> {
        (self.parameters.get(name))
            .or_else(|| self.locals.get(name))
            .or_else(|| self.outer.fields.get(name).filter(|_| self.has_object()))
            .or_else(|| self.outer.statics.get(name))
    }

    /// With the fields, even in a function.
    pub fn variable_names(self) -> impl Iterator<Item = &'a str> {
        let tables = [self.parameters, self.locals, &self.outer.fields, &self.outer.statics];
        tables.into_iter().flat_map(|table| table.by_name.keys().copied())
    }

    pub fn target(self, call: &'a Call<'a>) -> Target<'a> {
        let (class, receiver) = self.owner(call.owner.map(|it| it.text));
        Target { call, class, receiver }
    }

    /// The class that a call goes to, and its object, by the name before its dot. A variable hides
    /// a class of its name.
    pub fn owner(self, name: Option<&'a str>) -> (&'a str, Option<Receiver<'a>>) {
        match name.map(|name| (name, self.variable(name))) {
            Some((_, Some(slot))) => (slot.variable.type_name.text, Some(Receiver::Variable(slot))),
            Some((class, None)) => (class, None),
            None => (self.outer.class.name.text, Some(Receiver::This)),
        }
    }
}

/// Where a call goes.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub call: &'a Call<'a>,
    pub class: &'a str,
    /// The object that is passed before the arguments.
    pub receiver: Option<Receiver<'a>>,
}

#[derive(Clone, Copy)]
pub enum Receiver<'a> {
    This,
    Variable(Slot<'a>),
}

impl Target<'_> {
    pub fn full_name(&self) -> String {
        [self.class, ".", self.call.name.text].concat()
    }

    pub fn words_passed(&self) -> usize {
        self.call.arguments.len() + usize::from(self.receiver.is_some())
    }
}
