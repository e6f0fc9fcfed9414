//! The debugger's core, under both its prompt and its adapter for editors.
//!
//! A [`Debugger`] moves the machine of a [`Session`](hack_run::Session) forwards and backwards, and
//! a [`View`] reads it where it has stopped. A [`Prompt`] does both in gdb's words.

mod aim;
mod code;
mod debugger;
mod expression;
mod heap;
mod points;
mod prompt;
mod time;
mod values;
mod variables;
mod view;
mod who;

pub use aim::Motion;
pub use code::{Code, Function, Language, Step};
pub use debugger::{Cause, Debugger};
pub use expression::{Expression, Place, Value};
pub use points::{Hit, Point, Sight};
pub use prompt::{Host, Prompt, Reply, Vocabulary};
pub use view::{Frame, View};

/// The error is a message for the user.
pub type Result<T> = std::result::Result<T, String>;
