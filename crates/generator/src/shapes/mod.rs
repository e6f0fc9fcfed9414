//! What particular passes of the optimiser look for, each with its near misses. A program has only
//! the few that its [`Themes`](crate::model::Themes) name.

mod booleans;
mod counted;
mod fields;
mod idioms;
pub mod lists;
pub mod recursion;
pub mod refrains;
mod sweeps;

pub use booleans::predicate;
