//! The files of `hack test`: which scripts there are, and what each may read and write.

mod folder;
mod inputs;
mod names;
mod outputs;
mod rules;
mod search;
mod suggestion;

pub use folder::ScriptFolder;
pub use inputs::Inputs;
pub use outputs::Outputs;
pub use rules::Rules;
pub use search::{Found, search};
pub use suggestion::suggest_comparison;
