//! The files and the report of `hack test`: which scripts and unit tests there are, and what each
//! may read and write.

mod filter;
mod folder;
pub mod grading;
mod inputs;
mod names;
mod outputs;
pub mod report;
mod rules;
mod search;
mod suggestion;
mod unit_cases;
mod unit_files;
mod unit_search;
mod units;

pub use filter::Filter;
pub use folder::ScriptFolder;
pub use inputs::Inputs;
pub use outputs::Outputs;
pub use rules::Rules;
pub use search::{Found, What, search};
pub use units::{Results, UnitSettings};
