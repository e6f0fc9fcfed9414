//! What passes need to know. Nothing here changes the code.

pub mod calls;
pub mod counted;
pub mod effects;
pub mod facts;
pub mod foldable;
pub mod frequency;
pub mod held;
pub mod range;
pub mod size;
pub mod start_up;
pub mod summary;
