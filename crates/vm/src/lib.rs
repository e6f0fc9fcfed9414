//! The VM language and the book's translator.

mod branches;
mod command;
mod delay;
mod flow;
mod link;
mod lints;
mod loops;
mod mentions;
mod named;
mod parser;
mod text;
mod translator;

pub use command::{Command, Module, Op, Program, Segment};
pub use delay::delay_routine;
pub use link::{Linked, Unit, link_errors, missing_functions};
pub use lints::lint;
pub use loops::{Loop, loops};
pub use mentions::{Mention, Named, mentions};
pub use named::{NamedStatic, StaticAddresses};
pub use parser::parse;
pub use translator::{translate, translate_naming};

/// A list of errors ends at this many: a file with more is probably not VM code at all.
const MOST_ERRORS: usize = 50;
