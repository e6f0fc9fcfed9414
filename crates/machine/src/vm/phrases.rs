//! The runs of steps that compilers write all the time. A sprint takes each with one dispatch.

use hack_platform::FRAME_WORDS;

/// A step as a sprint tells it from others. Steps that differ only in a number are of one kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Constant,
    /// Pushes a local, an argument, a static, a temp or a pointer.
    Variable,
    /// Pushes from `this`.
    Field,
    /// Pushes from `that`.
    Element,
    /// Pushes a static past the book's 240.
    Spare,
    Set,
    SetField,
    SetElement,
    SetSpare,
    /// `pop pointer 1`.
    Point,
    Add,
    Sub,
    /// `and` or `or`.
    Logic,
    Compare,
    /// `not` or `neg`.
    Invert,
    Goto,
    Branch,
    Call,
    /// The head of a function with no locals.
    Enter,
    /// The head of one with some.
    Reserve,
    Return,
    /// What a sprint stops at.
    Other,
}

/// Hands the table of phrases to the macro `$user`. Each kind of step is also a phrase by itself.
macro_rules! with_phrases {
    ($user:ident) => {
        $user! {
            Other, Constant, Variable, Field, Element, Spare, Set, SetField, SetElement, SetSpare,
            Point, Add, Sub, Logic, Compare, Invert, Goto, Branch, Call, Enter, Reserve, Return,

            // Parts of expressions.
            Variable Variable, Variable Constant, Constant Variable, Constant Constant,
            Constant Invert, Variable Invert, Compare Invert, Compare Logic,
            Variable Add, Variable Sub, Variable Logic, Variable Compare,
            Constant Add, Constant Sub, Constant Logic, Constant Compare,
            Field Add, Field Sub, Field Compare,
            Variable Variable Add, Variable Variable Sub,
            Variable Variable Logic, Variable Variable Compare,
            Variable Constant Add, Variable Constant Sub,
            Variable Constant Logic, Variable Constant Compare,
            Field Constant Add, Field Constant Compare, Variable Field Compare,
            Constant Invert Compare,

            // Elements.
            Point Element, Add Point Element,
            Variable Add Point Element, Field Add Point Element,
            Variable Variable Add Point Element, Constant Variable Add Point Element,
            Variable Field Add Point Element, Constant Variable Add,
            Set Point Variable SetElement,
            Variable Set Point Variable SetElement, Constant Set Point Variable SetElement,

            // Assignments.
            Variable Set, Constant Set, Field Set, Add Set, Sub Set, Logic Set, Set Goto,
            Variable SetField, Constant SetField, Add SetField,
            Variable Variable Add Set, Variable Variable Sub Set,
            Variable Constant Add Set, Variable Constant Sub Set,
            Variable Variable Add Set Goto,
            Variable Constant Add Set Goto, Variable Constant Sub Set Goto,

            // The tests of `if`.
            Branch Goto, Invert Branch Goto, Variable Branch Goto,
            Logic Branch Goto, Variable Variable Logic Branch Goto,
            Compare Branch Goto, Compare Invert Branch Goto, Compare Logic Branch Goto,
            Constant Compare Branch Goto, Variable Compare Branch Goto,
            Variable Constant Compare Branch Goto, Variable Variable Compare Branch Goto,
            Variable Constant Compare Invert Branch Goto,

            // The tests of `while`, and of `if` from other compilers.
            Invert Branch, Logic Invert Branch, Compare Invert Branch, Compare Logic Invert Branch,
            Constant Compare Invert Branch,
            Variable Constant Compare Invert Branch, Variable Variable Compare Invert Branch,
            Variable Field Compare Invert Branch,
            Variable Constant Compare Invert Invert Branch,
            Variable Variable Compare Invert Invert Branch,

            // Calls.
            Variable Call, Constant Call, Field Call,
            Variable Variable Call, Variable Constant Call,
            Enter Variable Set, Enter Constant Return, Enter Variable Set Field Return,
            Variable Return, Constant Return, Add Return, Logic Return, Set Constant Return,
        }
    };
}
pub(super) use with_phrases;

macro_rules! table {
    ($($($kind:ident)+,)*) => { &[$(&[$(Kind::$kind),+]),*] };
}

/// A phrase's code is its place here.
pub(super) const PHRASES: &[&[Kind]] = with_phrases!(table);
pub(super) const LONGEST: usize = 6;

pub(super) const fn code_of(kinds: &[Kind]) -> u8 {
    assert!(kinds.len() <= LONGEST && PHRASES.len() <= 1 << u8::BITS);
    let mut code = 0;
    loop {
        let (phrase, mut alike) = (PHRASES[code], 0);
        while alike < kinds.len() && alike < phrase.len() {
            if kinds[alike] as u8 != phrase[alike] as u8 {
                break;
            }
            alike += 1;
        }
        if alike == kinds.len() && alike == phrase.len() {
            return code as u8;
        }
        code += 1;
    }
}

/// How many words a phrase uses below the stack pointer that it starts with, and how many from
/// there up. A call's arguments and a function's locals are not counted.
pub(super) const fn reach(kinds: &[Kind]) -> (usize, usize) {
    use Kind::*;
    let (mut at, mut height, mut lowest, mut highest) = (0, 0isize, 0, 0);
    while at < kinds.len() {
        let (takes, gives) = match kinds[at] {
            Constant | Variable | Field | Element | Spare => (0, 1),
            Set | SetField | SetElement | SetSpare | Point | Branch | Return => (1, 0),
            Add | Sub | Logic | Compare => (2, 1),
            Invert => (1, 1),
            Call => (0, FRAME_WORDS as isize),
            Goto | Enter | Reserve | Other => (0, 0),
        };
        lowest = if height - takes < lowest { height - takes } else { lowest };
        height += gives - takes;
        highest = if height > highest { height } else { highest };
        at += 1;
    }
    (lowest.unsigned_abs(), highest.unsigned_abs())
}
