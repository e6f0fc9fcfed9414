//! What the memory checker reports.

use std::fmt;

use crate::Call;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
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
    /// The block that the pointer came from.
    pub block: Option<BlockHistory>,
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

impl fmt::Display for MemoryFault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.block.as_ref().map_or(0, |block| block.size);
        let block = format!("a block of {}", hack_source::counted(size.into(), "word"));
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
        }
    }
}
