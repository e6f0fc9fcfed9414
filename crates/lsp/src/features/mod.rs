//! One file for each thing that the editor shows or does.

pub mod chips;
pub mod colours;
pub mod completion;
pub mod diagnostics;
pub mod folding;
pub mod formatting;
pub mod hints;
pub mod hover;
pub mod lenses;
mod markup;
pub mod navigation;
pub mod rename;
pub mod signature;
pub mod symbols;
