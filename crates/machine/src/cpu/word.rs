//! The fields of an instruction.

use hack_asm::{Comp, Dest};

/// Values of [`Word::condition`]. The opposite of a condition is `ALWAYS ^ condition`.
pub(crate) mod condition {
    pub const NEVER: u8 = 0;
    pub const ABOVE: u8 = 1;
    pub const EQUAL: u8 = 2;
    pub const NOT_BELOW: u8 = 3;
    pub const BELOW: u8 = 4;
    pub const NOT_EQUAL: u8 = 5;
    #[cfg(feature = "jit")]
    pub const NOT_ABOVE: u8 = 6;
    pub const ALWAYS: u8 = 7;
}

const COMPUTES: u16 = 1 << 15;
const READS_M: u16 = 1 << 12;
const CONTROL_SHIFT: u16 = 6;
const CONTROL_MASK: u16 = 0b11_1111;
const DESTINATION_SHIFT: u16 = 3;
const THREE_BITS: u16 = 0b111;

/// Any 16 bits as the CPU takes them, whether or not the book has a spelling for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word(pub u16);

impl Word {
    /// Whether this is `@value`. The other fields mean something only when it is not.
    #[inline]
    pub const fn is_constant(self) -> bool {
        self.0 & COMPUTES == 0
    }

    #[inline]
    pub fn reads_m(self) -> bool {
        self.0 & READS_M != 0
    }

    #[inline]
    pub fn writes_a(self) -> bool {
        self.writes(Dest::A)
    }

    #[inline]
    pub fn writes_d(self) -> bool {
        self.writes(Dest::D)
    }

    #[inline]
    pub fn writes_m(self) -> bool {
        self.writes(Dest::M)
    }

    #[inline]
    fn writes(self, registers: Dest) -> bool {
        self.0 & (registers as u16) << DESTINATION_SHIFT != 0
    }

    #[inline]
    pub fn uses_m(self) -> bool {
        self.reads_m() || self.writes_m()
    }

    pub(crate) fn destination(self) -> Dest {
        Dest::ALL[usize::from(self.0 >> DESTINATION_SHIFT & THREE_BITS)]
    }

    /// Whether the ALU is set to `comp`.
    pub(crate) fn computes(self, comp: Comp) -> bool {
        self.reads_m() == comp.reads_m() && u16::from(self.control()) == comp as u16 & CONTROL_MASK
    }

    /// The ALU's six control bits.
    #[inline]
    pub(crate) fn control(self) -> u8 {
        (self.0 >> CONTROL_SHIFT & CONTROL_MASK) as u8
    }

    /// The three jump bits: below, at and above zero.
    #[inline]
    pub const fn condition(self) -> u8 {
        (self.0 & THREE_BITS) as u8
    }

    pub(crate) fn without_jump(self) -> u16 {
        self.0 & !THREE_BITS
    }
}

/// The ALU, gate by gate.
#[inline(always)]
pub(crate) fn alu(control: u8, x: u16, y: u16) -> u16 {
    const ZERO_X: u8 = 1 << 5;
    const NEGATE_X: u8 = 1 << 4;
    const ZERO_Y: u8 = 1 << 3;
    const NEGATE_Y: u8 = 1 << 2;
    const ADD: u8 = 1 << 1;
    const NEGATE_OUT: u8 = 1;
    let x = if control & ZERO_X != 0 { 0 } else { x };
    let x = if control & NEGATE_X != 0 { !x } else { x };
    let y = if control & ZERO_Y != 0 { 0 } else { y };
    let y = if control & NEGATE_Y != 0 { !y } else { y };
    let out = if control & ADD != 0 { x.wrapping_add(y) } else { x & y };
    if control & NEGATE_OUT != 0 { !out } else { out }
}

/// Whether a jump with these three bits is taken.
#[inline(always)]
pub(crate) fn holds(condition: u8, out: u16) -> bool {
    let out = out as i16;
    (condition & condition::ABOVE != 0) & (out > 0)
        | (condition & condition::EQUAL != 0) & (out == 0)
        | (condition & condition::BELOW != 0) & (out < 0)
}
