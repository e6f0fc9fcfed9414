//! What each name means. The checks, the code generator and the debug map all ask here.

mod classes;
mod scope;

pub use classes::{Classes, Known};
pub use scope::{Names, Receiver, Scope, Slot, Table, Target};
