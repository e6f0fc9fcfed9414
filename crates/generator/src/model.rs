//! What the generator knows of the program that it is writing.

use crate::text::Text;

/// Each class has a static `pool` of this many words, so that a pointer is always at hand.
pub const POOL_WORDS: i32 = 256;

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: i32,
    pub high: i32,
}

impl Bounds {
    pub fn first(count: i32) -> Self {
        Self { low: 0, high: count - 1 }
    }

    pub fn count(self) -> i32 {
        self.high - self.low + 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int,
    /// Only for a parameter, whose argument must be within these bounds.
    Within(Bounds),
    /// Only for a result, which is to be used as a condition. It may still be any word.
    Boolean,
    /// Any value may be stored at these indexes.
    Array(Bounds),
    /// Of the class with this index.
    Object(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// A local or a parameter: no call can change it.
    Frame,
    Static,
    Field,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub home: Home,
    /// Not to be assigned to, as a loop or an index depends on it.
    pub is_locked: bool,
    /// The values that a locked int has.
    pub bounds: Option<Bounds>,
    /// Not to be copied, as its block will be freed.
    pub is_borrowed: bool,
}

impl Variable {
    pub fn new(name: impl Into<String>, ty: Type, home: Home) -> Self {
        Self { name: name.into(), ty, home, is_locked: false, bounds: None, is_borrowed: false }
    }

    pub fn locked(self) -> Self {
        Self { is_locked: true, ..self }
    }
}

pub struct Class {
    pub name: String,
    /// How many int fields it has. They come first, so an object is an array of as many words.
    pub words: i32,
    /// Whether pointer fields follow. If none do, an array can stand for an object.
    pub has_links: bool,
    pub variables: Vec<Variable>,
}

impl Class {
    /// How many fields it has.
    pub fn size(&self) -> i32 {
        self.variables.iter().filter(|one| one.home == Home::Field).count() as i32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    Method,
    Constructor,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub class: usize,
    pub name: String,
    pub kind: Kind,
    /// Without the `depth` that comes first in a recursive subroutine.
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
    pub is_recursive: bool,
    pub needs: Needs,
}

impl Signature {
    /// A function of `Main` with no parameters.
    pub fn of_main(name: &str, result: Option<Type>) -> Self {
        Self {
            class: 0,
            name: name.to_owned(),
            kind: Kind::Function,
            parameters: Vec::new(),
            result,
            is_recursive: false,
            needs: Needs::default(),
        }
    }
}

/// The most that one call takes, leaving out the recursive calls that it makes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// Roughly, VM commands.
    pub time: i32,
    /// Stack words of its own, and those of its callees.
    pub frame: i32,
    pub stack_below: i32,
    pub recursive_calls: i32,
}

impl Needs {
    pub fn max(self, other: Self) -> Self {
        Self {
            time: self.time.max(other.time),
            frame: self.frame.max(other.frame),
            stack_below: self.stack_below.max(other.stack_below),
            recursive_calls: self.recursive_calls.max(other.recursive_calls),
        }
    }

    /// The time and the stack of a call that may recurse `depth` deep.
    pub fn at_depth(self, depth: i32) -> (i32, i32) {
        let calls = (0..depth)
            .fold(1, |calls: i32, _| calls.saturating_mul(self.recursive_calls).saturating_add(1));
        (self.time.saturating_mul(calls), self.frame * (depth + 1) + self.stack_below)
    }
}

/// How much of the OS is started. Most programs bring a `Sys` of their own that leaves the font
/// out, as building and running it would take most of a test's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Os {
    Core,
    Screen,
    Whole,
}

/// How common some things are in one program. Programs that lack a feature, or are full of it,
/// reach cases that an even mixture hides.
#[derive(Clone, Copy)]
pub struct Taste {
    pub calls: i32,
    pub memory: i32,
    pub loops: i32,
    pub runs: i32,
    pub products: i32,
    pub os_calls: i32,
    pub faults: i32,
    /// Arrays and objects that lie on the screen and the keyboard.
    pub devices: i32,
    /// Whether anything is given back to the heap.
    pub frees: bool,
    pub prints: bool,
}

/// The families of [`shapes`](crate::shapes) that a program has: 1 for each, and 0 for the rest.
#[derive(Clone, Copy)]
pub struct Themes {
    pub counted: i32,
    pub sweeps: i32,
    pub fields: i32,
    pub recursion: i32,
    pub booleans: i32,
    pub idioms: i32,
    pub lists: i32,
    pub refrains: i32,
}

/// Statements that several subroutines of a class have in common.
pub struct Refrain {
    pub class: usize,
    /// Those of a method may use fields.
    pub kind: Kind,
    pub text: Text,
    pub time: i32,
}

pub struct World {
    pub classes: Vec<Class>,
    /// The subroutines that are written already.
    pub callable: Vec<Signature>,
    pub os: Os,
    pub taste: Taste,
    pub themes: Themes,
    /// A class whose objects only `Main.main` makes. Every class has one in its static `only`.
    pub single: Option<usize>,
    pub refrains: Vec<Refrain>,
}

impl World {
    pub fn type_name(&self, ty: Type) -> &str {
        match ty {
            Type::Int | Type::Within(_) => "int",
            Type::Boolean => "boolean",
            Type::Array(_) => "Array",
            Type::Object(class) => &self.classes[class].name,
        }
    }

    /// The indexes that are safe on a value of type `ty`.
    pub fn indexes(&self, ty: Type) -> Option<Bounds> {
        match ty {
            Type::Int | Type::Within(_) | Type::Boolean => None,
            Type::Array(bounds) => Some(bounds),
            Type::Object(class) => {
                Some(Bounds::first(self.classes[class].words)).filter(|bounds| bounds.count() > 0)
            }
        }
    }
}
