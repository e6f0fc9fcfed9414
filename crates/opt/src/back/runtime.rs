//! Hand-written routines for what the CPU lacks.
//!
//! A routine takes its operands in R13 and R14 and its return address in D, returns its result in
//! D, and may change R11 to R15. It is written as words separated by spaces, in which `RET` returns
//! through R15, `CALL` and `BACK` are the jumps into the ROM table and out of it, and a name that
//! starts with `.` is local to the routine.

mod divide;
mod multiply;
pub mod ram_tables;
mod shift;
pub mod table;

pub use divide::MULTIPLES;
pub use shift::rotation;

use hack_platform::os;

use crate::ir::Packing;

pub const OPERANDS: [u8; 2] = [13, 14];
pub const RETURN_ADDRESS: u16 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Routine {
    Multiply,
    MultiplyByLoop,
    /// It runs on into the next if the program has that.
    DivideByLoop,
    Divide,
    Remainder,
    /// Divides by a constant above 2.
    DivideBy(i16),
    /// Divides by two, this many times.
    Halve(u8),
    /// The tail of the shifts: entry `n` brings `n` bits down, and may negate them.
    Rotations {
        negated: bool,
    },
    Fetch(Packing),
    Delay,
}

/// What a routine needs to know of the program.
pub struct Setting {
    pub cursor: u16,
    /// The longest rotation that any routine enters.
    pub rotation_bits: u8,
    /// The first of the words that [`Routine::Remainder`] has to itself.
    pub multiples: u16,
    pub has_quick_divide: bool,
}

impl Routine {
    pub fn label(self) -> String {
        match self {
            Routine::Multiply => "$multiply".into(),
            Routine::MultiplyByLoop => "$multiply_by_loop".into(),
            Routine::DivideByLoop => "$divide_by_loop".into(),
            Routine::Divide => "$divide".into(),
            Routine::Remainder => "$remainder".into(),
            Routine::DivideBy(divisor) => format!("$divide_by_{divisor}"),
            Routine::Halve(times) => format!("$divide_by_{}", 1 << times),
            Routine::Rotations { negated: false } => "$rotate".into(),
            Routine::Rotations { negated: true } => "$rotate_negated".into(),
            Routine::Fetch(Packing::Word) => "$fetch_word".into(),
            Routine::Fetch(Packing::Byte) => "$fetch_byte".into(),
            Routine::Delay => "$delay".into(),
        }
    }

    /// The function that profiles and backtraces know it as.
    pub fn owner(self) -> &'static str {
        match self {
            Routine::Multiply | Routine::MultiplyByLoop => os::MULTIPLY,
            Routine::Fetch(_) => "(table reader)",
            Routine::Delay => os::DELAY,
            _ => os::DIVIDE,
        }
    }

    /// The routines that it jumps into.
    pub fn needs(self) -> Vec<Routine> {
        match self {
            Routine::Multiply => vec![Routine::MultiplyByLoop],
            Routine::DivideBy(_) => vec![Routine::Divide],
            Routine::Halve(_) => [false, true].map(|negated| Routine::Rotations { negated }).into(),
            _ => Vec::new(),
        }
    }

    pub fn rotation_bits(self) -> u8 {
        if let Routine::Halve(times) = self { 16 - times } else { 0 }
    }

    /// The code after its label. That of `Delay` lacks the wait, which goes where it says `WAIT`.
    pub fn text(self, setting: &Setting) -> String {
        match self {
            Routine::Multiply => multiply::by_nibbles(),
            Routine::MultiplyByLoop => multiply::BY_LOOP.into(),
            Routine::DivideByLoop if setting.has_quick_divide => String::new(),
            Routine::DivideByLoop => divide::BY_LOOP.into(),
            Routine::Divide => divide::by_variable(),
            Routine::Remainder => divide::remainder(setting.multiples),
            Routine::DivideBy(divisor) => divide::by_constant(divisor),
            Routine::Halve(times) => shift::halve(times),
            Routine::Rotations { negated } => shift::rotations(setting.rotation_bits, negated),
            Routine::Fetch(Packing::Word) => table::fetch_word(setting.cursor),
            Routine::Fetch(Packing::Byte) => table::fetch_byte(setting.cursor),
            Routine::Delay => "@R15 M=D @R13 D=M WAIT RET".into(),
        }
    }
}

/// Doubles D this many times.
fn doubling(times: u8) -> String {
    match times {
        0 => String::new(),
        _ => format!("A=D {}D=D+A ", "AD=D+A ".repeat(usize::from(times) - 1)),
    }
}

/// Lets an instruction that computes D set A too, where the next would copy it.
fn fused(text: &str) -> String {
    ["D=D+A", "D=D+M", "D=D&A", "D=D&M", "D=M"].iter().fold(text.into(), |text: String, ins| {
        text.replace(&format!(" {ins} A=D "), &format!(" A{ins} "))
    })
}
