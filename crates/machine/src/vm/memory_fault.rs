//! What the memory checker reports.

use std::fmt;

use hack_platform::{HEAP, SCREEN};
use hack_source::counted;

use crate::Call;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// What a value decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Branch,
    Address,
    /// What goes to the screen or a device.
    Output,
}

/// An index counts words from the start of the block, or from null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misuse {
    OutOfBounds(Access, i16),
    AfterFree(Access, i16),
    Null(Access, i16),
    /// A field of `this`, which is this number below the heap.
    NoObject(Access, u16),
    DoubleFree,
    /// This address, at which no block starts, is freed.
    StrayFree(u16),
    /// A word of the block has been used and never written. If it `is_stale` it held something
    /// left over, and otherwise the 0 of a fresh heap.
    Unwritten {
        index: u16,
        is_stale: bool,
        decides: Outcome,
    },
    /// The user's `Memory.alloc` gives these words, of which some are in the block.
    Overlap {
        start: u16,
        size: u16,
    },
    /// The user's `Memory.alloc` gives these words, of which some are not in the heap.
    OutsideHeap {
        start: u16,
        size: u16,
    },
}

impl Misuse {
    /// Whether it is a thing that many working programs do.
    pub fn is_warning(self) -> bool {
        matches!(self, Misuse::Unwritten { is_stale: false, .. })
    }
}

/// `made` and `freed` hold the innermost call outside the OS and then, if that is in a constructor
/// or a `dispose`, the call of that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockHistory {
    pub start: u16,
    pub size: u16,
    pub made: Vec<Call<'static>>,
    /// Empty while the block is live.
    pub freed: Vec<Call<'static>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryFault {
    pub misuse: Misuse,
    /// The block that the pointer or the unwritten word came from, or that is overlapped.
    pub block: Option<BlockHistory>,
    /// The name of an unwritten word, as in `Point.x`, if it is a field.
    pub field: Option<String>,
}

/// The blocks that one call has made and nothing has freed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiveBlocks {
    /// As in [`BlockHistory`].
    pub made: Vec<Call<'static>>,
    pub blocks: usize,
    /// As asked for, without what the allocator adds.
    pub words: usize,
}

impl fmt::Display for Access {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if *self == Access::Read { "read" } else { "write" })
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Outcome::Branch => "a branch",
            Outcome::Address => "an address",
            Outcome::Output => "the output",
        })
    }
}

impl fmt::Display for MemoryFault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.block.as_ref().map_or(0, |block| block.size);
        let block = format!("a block of {}", counted(size.into(), "word"));
        let given = |start: u16, size: u16| {
            let words = counted(size.into(), "word");
            format!("`Memory.alloc` gives {words} at address {}", start as i16)
        };
        match (self.misuse, &self.block) {
            (Misuse::OutOfBounds(access, index), _) => {
                let side = if index < 0 { "before the start" } else { "past the end" };
                write!(out, "out of bounds: {access} {side} of {block}, at index {index}")
            }
            (Misuse::AfterFree(access, index), _) => {
                write!(
                    out,
                    "use after free: {access} at index {index} of {block} that has been freed"
                )
            }
            (Misuse::Null(access, index), _) => {
                write!(out, "{access} through null, at index {index}")
            }
            (Misuse::NoObject(access, this), _) => {
                write!(out, "{access} of a field of {this}, which is a number and not an object")
            }
            (Misuse::DoubleFree, _) => write!(out, "double free: {block} has been freed already"),
            (Misuse::StrayFree(address), Some(history)) => {
                let index = address.wrapping_sub(history.start) as i16;
                write!(
                    out,
                    "invalid free: this points to index {index} of {block}, not to its start"
                )
            }
            (Misuse::StrayFree(address), None) => {
                write!(out, "invalid free: no block starts at address {}", address as i16)
            }
            (Misuse::Unwritten { index, is_stale, decides }, _) => {
                let kind = if is_stale { "stale data" } else { "unwritten value" };
                let word = match &self.field {
                    Some(field) => format!("the field `{field}`"),
                    None => format!("index {index} of {block}"),
                };
                write!(out, "{kind}: {word} was never written, and decides {decides}")
            }
            (Misuse::Overlap { start, size }, _) => {
                let given = given(start, size);
                write!(out, "overlapping blocks: {given}, over {block} that is still in use")
            }
            (Misuse::OutsideHeap { start, size }, _) => {
                let (given, last) = (given(start, size), SCREEN - 1);
                write!(out, "block outside the heap: {given}, but the heap is {HEAP} to {last}")
            }
        }
    }
}
