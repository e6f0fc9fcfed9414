//! The course's hardware description language.
//!
//! [`syntax`] reads one file. A [`Library`] loads a chip with all its parts from a [`Shelf`], and
//! checks how they are wired. What the gates then do is for `hack-gates`. An editor asks the
//! [`view`].

mod built_in;
mod chip;
mod declarations;
mod library;
mod listing;
mod loops;
mod messages;
pub mod syntax;
pub mod view;
mod wiring;

pub use built_in::{BUILT_INS, BuiltIn, Function, MemoryKind};
pub use chip::{Bits, Body, Chip, ChipId, Drive, Feed, Part, Pin, Source, Target};
pub use library::{ChipFile, Library, Shelf};
pub use listing::{Listing, is_chip_file};

/// That of a chip's file.
pub const EXTENSION: &str = "hdl";
/// The widest pin. Scripts, and the course's tools, reach only the lowest 16 bits.
pub const WIDEST: u8 = 64;
/// A chip's IN and OUT pins together.
const MOST_PINS: usize = 256;
/// In bytes. Messages repeat names many times over.
const LONGEST_NAME: usize = 1000;
/// Past this many in a file, errors are left out.
const MOST_ERRORS: usize = 20;
