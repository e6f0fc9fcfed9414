//! Expressions about a stopped program. `read` gives a text its form, `names` says what its names
//! mean, and `evaluate` finds its value.

mod evaluate;
mod names;
mod read;

use hack_platform::{ADDRESS_MASK, ARG, HEAP, KEYBOARD, STACK};

use self::evaluate::Evaluator;
pub(crate) use self::names::known_names;
pub(crate) use self::read::parse;
use crate::{Frame, Result, View};

/// What holds a value, and so can be set and watched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// By its address, or by the VM interpreter's for a static past the book's 240.
    Word(u16),
    A,
    D,
    Pc,
}

impl Place {
    /// Where the program gets to with this address.
    pub(crate) fn in_ram(address: u16) -> Place {
        Place::Word((address & ADDRESS_MASK).min(KEYBOARD))
    }

    pub(crate) fn is_spare_static(self) -> bool {
        matches!(self, Place::Word(address) if address > ADDRESS_MASK)
    }

    fn is_on_stack(self) -> bool {
        matches!(self, Place::Word(STACK..HEAP))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    pub word: u16,
    pub type_name: String,
    pub place: Option<Place>,
}

impl Value {
    /// The type of an array's word.
    pub(crate) const UNTYPED: &str = "";

    pub(crate) fn new(word: u16, type_name: &str) -> Value {
        Value { word, type_name: type_name.to_owned(), place: None }
    }
}

/// Where a name has its value.
#[derive(Clone, Copy, Debug)]
enum Home {
    Constant(u16),
    Place(Place),
    /// At an offset from a register of the frame.
    InFrame(u8, u16),
    /// A register of the frame.
    Base(u8),
    /// The object of a method, which is its first argument even before THIS is set.
    Receiver,
}

#[derive(Clone, Debug)]
enum Node {
    Named(Home, String),
    /// One of Jack's, `!`, or `&` for an address.
    Signed(char, Box<Node>),
    Binary(Box<Node>, String, Box<Node>),
    Element(Box<Node>, Box<Node>),
    Field(Box<Node>, String),
    Call(String, Vec<Node>),
    /// The first argument is the object.
    Method(String, Vec<Node>),
}

impl Node {
    fn number(word: u16) -> Node {
        Node::Named(Home::Constant(word), "int".into())
    }

    /// Visits this node and all below it.
    fn each(&mut self, visit: &mut impl FnMut(&mut Node)) {
        visit(self);
        match self {
            Node::Named(..) => {}
            Node::Signed(_, inner) | Node::Field(inner, _) => inner.each(visit),
            Node::Binary(left, _, right) | Node::Element(left, right) => {
                left.each(visit);
                right.each(visit);
            }
            Node::Call(_, all) | Node::Method(_, all) => {
                all.iter_mut().for_each(|it| it.each(visit))
            }
        }
    }
}

/// An expression whose names have been found.
#[derive(Clone, Debug)]
pub struct Expression {
    pub text: String,
    node: Node,
}

impl Expression {
    /// The value in `place`. If that is on the stack, it is a variable of the frame that is given.
    pub(crate) fn of_place<'a>(
        text: &str,
        place: Place,
        type_name: &str,
        frames: &'a [Frame],
    ) -> (Expression, Option<&'a Frame>) {
        let within = |frame: &'a Frame| match place {
            Place::Word(address) if place.is_on_stack() => {
                Some((frame, address.checked_sub(frame.register(ARG))?))
            }
            _ => None,
        };
        let owner = frames.iter().find_map(within);
        let home = owner.map_or(Home::Place(place), |(_, offset)| Home::InFrame(ARG, offset));
        let node = Node::Named(home, type_name.to_owned());
        (Expression { text: text.to_owned(), node }, owner.map(|(frame, _)| frame))
    }

    pub(crate) fn evaluate(&self, view: &View<'_>, frame: &Frame) -> Result<Value> {
        Evaluator::new(view, frame).value(&self.node)
    }

    /// Also gives the places that were read, as far as it got.
    pub(crate) fn trace(&self, view: &View<'_>, frame: &Frame) -> (Result<Value>, Vec<Place>) {
        let mut evaluator = Evaluator::new(view, frame);
        (evaluator.value(&self.node), evaluator.read)
    }

    /// Makes it mean what it means in `frame` wherever the program is, for a watch. Tells whether
    /// it then lasts only as long as that call. A word outside the stack outlasts the variables by
    /// which it was named.
    pub(crate) fn bind(&mut self, view: &View<'_>, frame: &Frame) -> Result<bool> {
        let place = self.evaluate(view, frame).ok().and_then(|value| value.place);
        let outlasts = place.is_some_and(|place| !place.is_on_stack());
        let (mut is_scoped, mut calls) = (false, false);
        self.node.each(&mut |node| match node {
            Node::Named(home @ (Home::InFrame(..) | Home::Base(_) | Home::Receiver), _) => {
                let (word, place) = Evaluator::new(view, frame).home(*home);
                is_scoped |= !outlasts && place.is_some_and(Place::is_on_stack);
                is_scoped |= !outlasts && matches!(home, Home::Base(_)) && word < HEAP;
                *home = place.filter(|_| !outlasts).map_or(Home::Constant(word), Home::Place);
            }
            Node::Call(..) | Node::Method(..) => calls = true,
            _ => {}
        });
        if calls { Err("a watch cannot call a function".into()) } else { Ok(is_scoped) }
    }
}
