//! The passes, one a file. `pipeline` puts them in order.

pub mod arithmetic;
pub mod comparisons;
pub mod conditions;
pub mod dead;
pub mod fold;
pub mod forward;
pub mod guard;
pub mod hoist;
pub mod inline;
pub mod narrow;
pub mod postpone;
pub mod prune;
pub mod rebase;
pub mod reload;
pub mod sink;
#[cfg(test)]
mod tests;
pub mod thread;
pub mod tidy;
