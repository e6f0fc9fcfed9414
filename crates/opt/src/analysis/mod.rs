//! What passes need to know. Nothing here changes the IR.

pub mod calls;
pub mod effects;
pub mod facts;
pub mod held;
pub mod range;
pub mod summary;
