//! The protocol by which a program reaches the emulator's devices. `docs/devices.md` describes it.

/// The first two words of a request block: "HA" and "CK".
pub const SIGNATURE: [u16; 2] = [0x4841, 0x434B];
/// The signature, the operation, two arguments and the answer.
pub const BLOCK_WORDS: usize = 6;

macro_rules! operations {
    ($($code:literal $variant:ident $name:literal,)*) => {
        /// What a request asks for. ROMs hold its code and recordings its name, so neither may change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Operation {
            $($variant = $code,)*
        }

        impl Operation {
            /// In the order of their codes, which run from 1.
            pub const ALL: &[Operation] = &[$(Operation::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Operation::$variant => $name,)*
                }
            }
        }
    };
}

operations! {
    1 Millis "millis",
    2 Seconds "seconds",
    3 Seed "seed",
    4 MouseX "mouse-x",
    5 MouseY "mouse-y",
    6 Buttons "buttons",
    7 NextClick "next-click",
    8 ClickX "click-x",
    9 ClickY "click-y",
    10 DiskReady "disk-ready",
    11 Open "open",
    12 Create "create",
    13 Read "read",
    14 Write "write",
    15 Close "close",
    16 CountFiles "count-files",
    17 NameLetter "name-letter",
    18 PrinterReady "printer-ready",
    19 Print "print",
    20 FinishPrinting "finish-printing",
    21 Tone "tone",
    22 Palette "palette",
    23 LinkUp "link-up",
    24 Send "send",
    25 HasWord "has-word",
    26 Receive "receive",
}

impl Operation {
    pub const COUNT: usize = Self::ALL.len();

    /// Its place in [`Operation::ALL`].
    pub fn index(self) -> usize {
        self as usize - 1
    }

    pub fn is_of_mouse(self) -> bool {
        use Operation::*;
        matches!(self, MouseX | MouseY | Buttons | NextClick | ClickX | ClickY)
    }
}

/// A filled block whose address is being written to the keyboard's word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    block: u16,
    pub operation: Operation,
    pub arguments: [u16; 2],
}

impl Request {
    /// The request at `block`, if a whole block with the signature and a known operation is there.
    pub fn at(ram: &[u16], block: u16) -> Option<Request> {
        let words = ram.get(usize::from(block)..)?.first_chunk::<BLOCK_WORDS>()?;
        let &[first, second, code, a, b, _] = words;
        let operation = *Operation::ALL.get(usize::from(code).checked_sub(1)?)?;
        ([first, second] == SIGNATURE).then_some(Request { block, operation, arguments: [a, b] })
    }

    /// The addresses that an answer writes, lowest first: the signature's, and its own.
    pub fn written(self) -> [u16; 3] {
        [self.block, self.block + 1, self.block + (BLOCK_WORDS as u16 - 1)]
    }

    /// Erases the signature, and puts `answer` in the block. `ram` is where the request was found.
    pub fn answer(self, ram: &mut [u16], answer: u16) {
        for (address, word) in self.written().into_iter().zip([0, 0, answer]) {
            ram[usize::from(address)] = word;
        }
    }
}
