//! The documented C-instructions.

use std::fmt;

macro_rules! comps {
    ($($name:ident $text:literal $bits:literal,)*) => {
        /// What the ALU computes. The discriminant is the `a` bit and the six control bits.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Comp { $($name = $bits,)* }

        impl Comp {
            pub const ALL: [Comp; 28] = [$(Comp::$name,)*];

            /// The book's spelling.
            pub const fn text(self) -> &'static str {
                match self { $(Comp::$name => $text,)* }
            }
        }
    };
}

comps! {
    Zero "0" 0x2A, One "1" 0x3F, MinusOne "-1" 0x3A,
    D "D" 0x0C, NotD "!D" 0x0D, NegD "-D" 0x0F, DPlusOne "D+1" 0x1F, DMinusOne "D-1" 0x0E,
    A "A" 0x30, NotA "!A" 0x31, NegA "-A" 0x33, APlusOne "A+1" 0x37, AMinusOne "A-1" 0x32,
    DPlusA "D+A" 0x02, DMinusA "D-A" 0x13, AMinusD "A-D" 0x07, DAndA "D&A" 0x00, DOrA "D|A" 0x15,
    M "M" 0x70, NotM "!M" 0x71, NegM "-M" 0x73, MPlusOne "M+1" 0x77, MMinusOne "M-1" 0x72,
    DPlusM "D+M" 0x42, DMinusM "D-M" 0x53, MMinusD "M-D" 0x47, DAndM "D&M" 0x40, DOrM "D|M" 0x55,
}

impl Comp {
    pub const fn reads_d(self) -> bool {
        self as u8 & 0x20 == 0
    }

    pub const fn reads_a(self) -> bool {
        self as u8 & 0x48 == 0
    }

    pub const fn reads_m(self) -> bool {
        self as u8 & 0x40 != 0
    }
}

/// Where the result goes. The discriminant is the three destination bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(clippy::upper_case_acronyms, reason = "these are the book's spellings")]
pub enum Dest {
    None,
    M,
    D,
    MD,
    A,
    AM,
    AD,
    AMD,
}

impl Dest {
    pub const ALL: [Dest; 8] =
        [Dest::None, Dest::M, Dest::D, Dest::MD, Dest::A, Dest::AM, Dest::AD, Dest::AMD];

    pub const fn text(self) -> &'static str {
        ["", "M", "D", "MD", "A", "AM", "AD", "AMD"][self as usize]
    }

    /// Whether any register of `other` is written.
    pub const fn writes(self, other: Dest) -> bool {
        self as u8 & other as u8 != 0
    }

    pub const fn with(self, other: Dest) -> Dest {
        Self::ALL[self as usize | other as usize]
    }

    pub const fn without(self, other: Dest) -> Dest {
        Self::ALL[self as usize & !(other as usize)]
    }
}

/// For which results the jump is taken. The discriminant is the three jump bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Jump {
    Never,
    Gt,
    Eq,
    Ge,
    Lt,
    Ne,
    Le,
    Always,
}

impl Jump {
    pub const ALL: [Jump; 8] =
        [Jump::Never, Jump::Gt, Jump::Eq, Jump::Ge, Jump::Lt, Jump::Ne, Jump::Le, Jump::Always];

    pub const fn text(self) -> &'static str {
        ["", "JGT", "JEQ", "JGE", "JLT", "JNE", "JLE", "JMP"][self as usize]
    }

    /// Taken exactly when `self` is not.
    pub const fn negated(self) -> Jump {
        Self::ALL[7 - self as usize]
    }
}

/// `dest=comp;jump`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Compute {
    pub dest: Dest,
    pub comp: Comp,
    pub jump: Jump,
}

impl Compute {
    pub const fn assign(dest: Dest, comp: Comp) -> Self {
        Self { dest, comp, jump: Jump::Never }
    }

    pub const fn branch(comp: Comp, jump: Jump) -> Self {
        Self { dest: Dest::None, comp, jump }
    }

    pub const fn word(self) -> u16 {
        0xE000 | (self.comp as u16) << 6 | (self.dest as u16) << 3 | self.jump as u16
    }

    /// The documented instruction that `word` encodes, if it is one.
    pub fn from_word(word: u16) -> Option<Self> {
        let compute = Self {
            dest: Dest::ALL[usize::from(word >> 3 & 7)],
            comp: Comp::ALL.into_iter().find(|&comp| comp as u16 == word >> 6 & 0x7F)?,
            jump: Jump::ALL[usize::from(word & 7)],
        };
        (compute.word() == word).then_some(compute)
    }

    /// Reads the book's exact spelling, for instructions written in our own source.
    pub const fn from_text(text: &str) -> Option<Self> {
        macro_rules! spelt {
            ($kind:ident, $text:expr) => {{
                let mut known = $kind::ALL.as_slice();
                loop {
                    match known {
                        [] => return None,
                        [first, ..] if is_same(first.text().as_bytes(), $text) => break *first,
                        [_, rest @ ..] => known = rest,
                    }
                }
            }};
        }
        let (dest, rest) = match cut(text.as_bytes(), b'=') {
            Some(parts) => parts,
            None => (b"".as_slice(), text.as_bytes()),
        };
        let (comp, jump) = match cut(rest, b';') {
            Some(parts) => parts,
            None => (rest, b"".as_slice()),
        };
        Some(Self { dest: spelt!(Dest, dest), comp: spelt!(Comp, comp), jump: spelt!(Jump, jump) })
    }
}

/// `split_once`, which cannot run at compile time.
const fn cut(text: &[u8], sign: u8) -> Option<(&[u8], &[u8])> {
    let mut at = 0;
    while at < text.len() {
        if text[at] == sign {
            return Some((text.split_at(at).0, text.split_at(at + 1).1));
        }
        at += 1;
    }
    None
}

/// `==`, likewise.
const fn is_same(left: &[u8], right: &[u8]) -> bool {
    match (left, right) {
        ([first, left @ ..], [other, right @ ..]) => *first == *other && is_same(left, right),
        _ => left.is_empty() && right.is_empty(),
    }
}

impl fmt::Display for Compute {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.dest != Dest::None {
            write!(out, "{}=", self.dest.text())?;
        }
        out.write_str(self.comp.text())?;
        if self.jump != Jump::Never {
            write!(out, ";{}", self.jump.text())?;
        }
        Ok(())
    }
}
