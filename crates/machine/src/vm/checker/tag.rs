//! What the checker knows of one word's value, and how that passes through arithmetic.

use hack_platform::STATICS;

use super::blocks::BlockId;

/// Where a value comes from, as a pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// Constants alone. As an address it is the program's own business.
    Number,
    /// An index added to zero.
    Null,
    /// Arithmetic on pointers that may lead anywhere, such as the distance between two blocks.
    Mixed,
    Block(BlockId),
}

/// A word of a block that the program has read without writing it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Unwritten {
    pub block: BlockId,
    pub index: u16,
    /// Whether it held something left over, and not the 0 of a fresh heap.
    pub is_stale: bool,
}

/// In four parts of 16 bits, from the lowest: the [`Origin`], the value's bits that depend on an
/// [`Unwritten`] word, that word's block, and its index with the staleness on top. The last two are
/// 0 when the second is, so the usual cases take one comparison.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Tag(u64);

const NULL: u64 = 1;
const MIXED: u64 = 2;
const FIRST_BLOCK: u64 = 3;
const ORIGIN: u64 = 0xFFFF;
const STALE: u64 = 1 << 63;
const ALL_BITS: u16 = u16::MAX;

impl Tag {
    pub const NUMBER: Tag = Tag(0);

    pub fn of(origin: Origin) -> Tag {
        Tag(match origin {
            Origin::Number => 0,
            Origin::Null => NULL,
            Origin::Mixed => MIXED,
            Origin::Block(id) => FIRST_BLOCK + u64::from(id.0),
        })
    }

    pub fn of_unwritten(Unwritten { block, index, is_stale }: Unwritten) -> Tag {
        let word = u64::from(block.0) << 32 | u64::from(index) << 48;
        Tag(u64::from(ALL_BITS) << 16 | word | if is_stale { STALE } else { 0 })
    }

    pub fn are_numbers(tags: &[Tag]) -> bool {
        tags.iter().fold(0, |all, tag| all | tag.0) == 0
    }

    pub fn origin(self) -> Origin {
        match self.0 & ORIGIN {
            0 => Origin::Number,
            NULL => Origin::Null,
            MIXED => Origin::Mixed,
            code => Origin::Block(BlockId((code - FIRST_BLOCK) as u16)),
        }
    }

    /// The number of the block that a written value points into. Of any other value, it is more
    /// than any block's.
    #[inline(always)]
    pub fn block_number(self) -> usize {
        usize::try_from(self.0.wrapping_sub(FIRST_BLOCK)).unwrap_or(usize::MAX)
    }

    /// Whether the value is written, and is held to no block.
    #[inline(always)]
    pub fn is_loose(self) -> bool {
        self.0 <= MIXED
    }

    #[inline(always)]
    pub fn is_written(self) -> bool {
        self.0 <= ORIGIN
    }

    #[inline(always)]
    pub fn as_written(self) -> Tag {
        Tag(self.0 & ORIGIN)
    }

    pub fn unwritten(self) -> Option<Unwritten> {
        (!self.is_written()).then_some(Unwritten {
            block: BlockId((self.0 >> 32) as u16),
            index: ((self.0 & !STALE) >> 48) as u16,
            is_stale: self.0 & STALE != 0,
        })
    }

    /// The unwritten word on which it depends whether `value` is 0.
    pub fn unwritten_in_test(self, value: u16) -> Option<Unwritten> {
        self.unwritten().filter(|_| value & !self.unknown_bits() == 0)
    }

    /// Without what it says of the blocks that are `forgotten`.
    pub fn without(self, forgotten: impl Fn(BlockId) -> bool) -> Tag {
        let tag = match self.unwritten() {
            Some(word) if forgotten(word.block) => self.as_written(),
            _ => self,
        };
        match tag.origin() {
            Origin::Block(id) if forgotten(id) => Tag(tag.0 & !ORIGIN | MIXED),
            _ => tag,
        }
    }

    #[inline(always)]
    pub fn sum(self, other: Tag, x: u16, y: u16) -> Tag {
        if self.0 | other.0 <= NULL {
            Tag(leads_from_null(x, y).into())
        } else if self.0 <= NULL && other.is_written() {
            other
        } else if other.0 <= NULL && self.is_written() {
            self
        } else {
            self.rare_sum(other, x, y)
        }
    }

    #[cold]
    fn rare_sum(self, other: Tag, x: u16, y: u16) -> Tag {
        let origin = match (self.is_number(), other.is_number()) {
            (true, true) => Tag(leads_from_null(x, y).into()),
            (true, false) => other.as_written(),
            (false, true) => self.as_written(),
            (false, false) => Tag(MIXED),
        };
        origin.depending_on(self.carried(), other.carried())
    }

    #[inline(always)]
    pub fn difference(self, other: Tag) -> Tag {
        if self.0 | other.0 <= NULL { Tag::NUMBER } else { self.rare_difference(other) }
    }

    #[cold]
    fn rare_difference(self, other: Tag) -> Tag {
        let is_offset = other.is_number() && !self.is_number();
        let origin = if is_offset { self.as_written() } else { self.blend(other) };
        origin.depending_on(self.carried(), other.carried())
    }

    /// Of `x & y`, or of `x | y`.
    #[inline(always)]
    pub fn logic(self, other: Tag, x: u16, y: u16, is_or: bool) -> Tag {
        if self.0 | other.0 <= NULL { Tag::NUMBER } else { self.rare_logic(other, x, y, is_or) }
    }

    /// A known 0 decides a bit of `&` by itself, and a known 1 a bit of `|`.
    #[cold]
    fn rare_logic(self, other: Tag, x: u16, y: u16, is_or: bool) -> Tag {
        let open = |tag: Tag, value: u16| tag.unknown_bits() | if is_or { !value } else { value };
        let left = self.with_unknown_bits(self.unknown_bits() & open(other, y));
        let right = other.with_unknown_bits(other.unknown_bits() & open(self, x));
        self.blend(other).depending_on(left, right)
    }

    #[inline(always)]
    pub fn comparison(self, other: Tag, x: u16, y: u16, is_eq: bool) -> Tag {
        if self.0 | other.0 <= ORIGIN {
            Tag::NUMBER
        } else {
            self.rare_comparison(other, if is_eq { x ^ y } else { 0 })
        }
    }

    /// Two values that differ in a known bit are known to be unequal.
    #[cold]
    fn rare_comparison(self, other: Tag, differing: u16) -> Tag {
        match differing & !(self.unknown_bits() | other.unknown_bits()) {
            0 => Tag::NUMBER.depending_on(self.spread(), other.spread()),
            _ => Tag::NUMBER,
        }
    }

    /// Of `~x`, or of `-x`.
    #[inline(always)]
    pub fn inverse(self, is_neg: bool) -> Tag {
        if self.0 <= NULL { Tag::NUMBER } else { self.rare_inverse(is_neg) }
    }

    #[cold]
    fn rare_inverse(self, is_neg: bool) -> Tag {
        let operand = if is_neg { self.carried() } else { self };
        self.blend(Tag::NUMBER).depending_on(operand, Tag::NUMBER)
    }

    /// With the same origin, and wholly unknown if either is at all.
    #[cold]
    pub fn tainted_by(self, other: Tag) -> Tag {
        self.as_written().depending_on(self.spread(), other.spread())
    }

    fn is_number(self) -> bool {
        self.0 & ORIGIN <= NULL
    }

    fn blend(self, other: Tag) -> Tag {
        if self.is_number() && other.is_number() { Tag::NUMBER } else { Tag(MIXED) }
    }

    fn unknown_bits(self) -> u16 {
        (self.0 >> 16) as u16
    }

    fn with_unknown_bits(self, bits: u16) -> Tag {
        match bits {
            0 => self.as_written(),
            _ => Tag(self.0 & !(u64::from(ALL_BITS) << 16) | u64::from(bits) << 16),
        }
    }

    /// A carry may reach any bit above an unknown one.
    fn carried(self) -> Tag {
        self.with_unknown_bits(self.unknown_bits() | self.unknown_bits().wrapping_neg())
    }

    fn spread(self) -> Tag {
        self.with_unknown_bits(if self.is_written() { 0 } else { ALL_BITS })
    }

    /// This origin, with the unknown bits of both. Of two words, a stale one is the one to name.
    fn depending_on(self, left: Tag, right: Tag) -> Tag {
        let is_right = left.is_written() || right.0 & STALE > left.0 & STALE;
        let named = if is_right { right } else { left };
        Tag(self.0 | named.0 & !ORIGIN)
            .with_unknown_bits(left.unknown_bits() | right.unknown_bits())
    }
}

/// The course's compiler pushes the index and then the array. Others push the array first, and
/// then only an index that leads into the registers tells null from a constant address.
#[inline(always)]
fn leads_from_null(x: u16, y: u16) -> bool {
    y < if x == 0 { STATICS } else { 1 }
}
