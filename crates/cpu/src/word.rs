//! The fields of an instruction.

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Word(pub u16);

impl Word {
    /// Whether this is `@value`. The other fields mean something only when it is not.
    pub fn is_constant(self) -> bool {
        self.0 & 0x8000 == 0
    }

    pub fn reads_m(self) -> bool {
        self.0 & 0x1000 != 0
    }

    pub fn writes_a(self) -> bool {
        self.0 & 32 != 0
    }

    pub fn writes_d(self) -> bool {
        self.0 & 16 != 0
    }

    pub fn writes_m(self) -> bool {
        self.0 & 8 != 0
    }

    pub fn uses_m(self) -> bool {
        self.reads_m() || self.writes_m()
    }

    /// The ALU's six control bits.
    pub fn control(self) -> u8 {
        (self.0 >> 6 & 63) as u8
    }

    /// The three jump bits: below, at and above zero.
    pub fn condition(self) -> u8 {
        (self.0 & 7) as u8
    }
}

/// The ALU, gate by gate.
#[inline(always)]
pub(crate) fn alu(control: u8, x: u16, y: u16) -> u16 {
    let x = if control & 32 != 0 { 0 } else { x };
    let x = if control & 16 != 0 { !x } else { x };
    let y = if control & 8 != 0 { 0 } else { y };
    let y = if control & 4 != 0 { !y } else { y };
    let out = if control & 2 != 0 { x.wrapping_add(y) } else { x & y };
    if control & 1 != 0 { !out } else { out }
}

/// Whether a jump with these three bits is taken.
#[inline(always)]
pub(crate) fn holds(condition: u8, out: u16) -> bool {
    let out = out as i16;
    (condition & condition::ABOVE != 0) & (out > 0)
        | (condition & condition::EQUAL != 0) & (out == 0)
        | (condition & condition::BELOW != 0) & (out < 0)
}
