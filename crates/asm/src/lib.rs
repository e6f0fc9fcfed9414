//! The Hack instruction set, assembler and debug map.

mod assembler;
mod binary;
pub mod debug;
mod instruction;
mod listing;
mod spelling;
mod symbols;
mod variables;

pub use assembler::{Assembly, Mention, assemble, mentions};
pub use binary::{disassemble, read_hack, write_hack};
pub use instruction::{Comp, Compute, Dest, Jump};
pub use listing::{Line, Listing, ListingError, Symbol, SymbolKind, predefined, predefined_names};

/// What a back end makes of a program. It may be too large for the ROM.
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    pub listing: Listing,
    pub map: debug::DebugMap,
}
