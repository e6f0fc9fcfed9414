//! Makes recursion cheaper. These passes change a function together with its callers.

mod base_case;
mod steps;
mod tail;

pub use base_case::test_in_callers;
pub use steps::keep_in_statics;
pub use tail::fold_tail_calls;
