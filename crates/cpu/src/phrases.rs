//! Runs of words that the book's translators and optimising compilers write all the time. The
//! interpreter runs each with one dispatch.

/// The most words in a phrase.
pub(crate) const LONGEST: u64 = 6;

/// Hands the phrases, longest first, to another macro as `number: [words]`.
macro_rules! with_phrases {
    ($user:ident $($before:tt)*) => {
        $user! {
            $($before)*
            0: ["@" "A=M" "D=M" "@" "A=M" "D=D+M"]
            1: ["@" "A=M" "D=M" "@" "A=M" "M=D"]
            2: ["@" "A=M" "M=D" "@" "A=M" "D=M"]
            3: ["@" "D;JEQ" "@" "D=M" "@" "D;JEQ"]
            4: ["@" "D;JLT" "@" "D=D-A" "@" "D;JGE"]
            5: ["@" "D;JLT" "@" "D=D-A" "@" "D;JGT"]
            6: ["@" "D;JLT" "@" "D=D-M" "@" "D;JGE"]
            7: ["@" "D;JLT" "@" "D=M" "@" "D;JLT"]
            8: ["@" "D=A" "@" "M=D" "@" "0;JMP"]
            9: ["@" "D=A" "@" "M=D" "@" "D=M"]
            10: ["@" "D=A" "@" "M=D+M" "@" "D=M"]
            11: ["@" "D=D+A" "@" "M=D" "@" "D=M"]
            12: ["@" "D=D+M" "@" "M=D" "@" "D=M"]
            13: ["@" "D=D-A" "@" "D;JEQ" "@" "D=M"]
            14: ["@" "D=M" "@" "D=D&A" "@" "D;JEQ"]
            15: ["@" "D=M" "@" "D=D&M" "@" "D;JEQ"]
            16: ["@" "D=M" "@" "D=D+M" "@" "M=D"]
            17: ["@" "D=M" "@" "D=D-A" "@" "D;JEQ"]
            18: ["@" "D=M" "@" "D=D-A" "@" "D;JGE"]
            19: ["@" "D=M" "@" "D=D-A" "@" "D;JGT"]
            20: ["@" "D=M" "@" "D=D-A" "@" "D;JLE"]
            21: ["@" "D=M" "@" "D=D-A" "@" "D;JLT"]
            22: ["@" "D=M" "@" "D=D-A" "@" "D;JNE"]
            23: ["@" "D=M" "@" "D=D-M" "@" "D;JEQ"]
            24: ["@" "D=M" "@" "D=D-M" "@" "D;JGE"]
            25: ["@" "D=M" "@" "D=D-M" "@" "D;JGT"]
            26: ["@" "D=M" "@" "D=D-M" "@" "D;JLE"]
            27: ["@" "D=M" "@" "D=D-M" "@" "D;JLT"]
            28: ["@" "D=M" "@" "D=D-M" "@" "D;JNE"]
            29: ["@" "D=M" "@" "D=D-M" "@" "M=D"]
            30: ["@" "D=M" "@" "M=D" "@" "D=M"]
            31: ["@" "D=M" "@" "M=D+M" "@" "D=M"]
            32: ["D=D+1" "A=D" "D=D+A" "@" "D;JGE" "D=D+1"]
            33: ["D=D+A" "@" "D;JGE" "D=D+1" "A=D" "D=D+A"]
            34: ["@" "A=D+A" "D=M" "@" "M=D"]
            35: ["@" "A=D+M" "D=M" "@" "M=D"]
            36: ["@" "A=M+1" "A=A+1" "A=A+1" "D=M"]
            37: ["@" "A=M+1" "M=D" "@" "0;JMP"]
            38: ["@" "AM=M-1" "D=M" "A=A-1" "M=D+M"]
            39: ["@" "D;JGE" "D=D+1" "A=D" "D=D+A"]
            40: ["@" "D=A" "@" "A=D+M" "D=M"]
            41: ["@" "D=D&A" "D=D-A" "@" "D;JNE"]
            42: ["@" "D=D+M" "@" "A=D+A" "D=M"]
            43: ["@" "D=M" "@" "A=D+A" "D=M"]
            44: ["@" "D=M" "@" "A=D+M" "D=M"]
            45: ["@" "D=M" "@" "A=D+M" "M=0"]
            46: ["@" "D=M" "@" "A=M" "M=D"]
            47: ["@" "M=D" "@" "A=M" "0;JMP"]
            48: ["@" "M=D" "@" "A=M" "D=M"]
            49: ["@" "M=D" "@" "AM=M-1" "D=M"]
            50: ["A=D" "D=D+A" "@" "D;JGE" "D=D+1"]
            51: ["AD=D+A" "AD=D+A" "D=D+A" "@" "0;JMP"]
            52: ["D=D+1" "@" "D=D-M" "@" "D;JLT"]
            53: ["D=D+M" "@" "D=M-D" "@" "D;JLT"]
            54: ["D=D-1" "@" "D;JGT" "@" "MD=M-1"]
            55: ["D=M-D" "@" "A=M+1" "A=A+1" "M=D"]
            56: ["M=M+1" "@" "D=M" "@" "D;JEQ"]
            57: ["@" "A=M+1" "A=A+1" "A=A+1"]
            58: ["@" "A=M+1" "A=A+1" "D=M"]
            59: ["@" "AM=M+1" "A=A-1" "M=D"]
            60: ["@" "AM=M-1" "D=M" "A=A-1"]
            61: ["@" "D;JEQ" "@" "D=M"]
            62: ["@" "D;JGE" "@" "D=M"]
            63: ["@" "D;JGT" "@" "D=M"]
            64: ["@" "D;JLE" "@" "D=M"]
            65: ["@" "D;JLT" "@" "D=M"]
            66: ["@" "D;JNE" "@" "0;JMP"]
            67: ["@" "D;JNE" "@" "D=M"]
            68: ["@" "D=A" "@" "0;JMP"]
            69: ["@" "D=A" "@" "D=D&M"]
            70: ["@" "D=A" "@" "D=D+M"]
            71: ["@" "D=A" "@" "D=M-D"]
            72: ["@" "D=A" "@" "M=D"]
            73: ["@" "D=A" "@" "M=D+M"]
            74: ["@" "D=D&A" "@" "M=D"]
            75: ["@" "D=D+A" "@" "M=D"]
            76: ["@" "D=D+M" "@" "M=D"]
            77: ["@" "D=D+M" "A=D+1" "D=M"]
            78: ["@" "D=D-A" "@" "D;JEQ"]
            79: ["@" "D=D-A" "@" "D;JGE"]
            80: ["@" "D=D-A" "@" "D;JLT"]
            81: ["@" "D=D-A" "@" "D;JNE"]
            82: ["@" "D=D-M" "@" "D;JGE"]
            83: ["@" "D=D-M" "@" "D;JGT"]
            84: ["@" "D=D-M" "@" "D;JLE"]
            85: ["@" "D=D-M" "@" "D;JLT"]
            86: ["@" "D=D-M" "@" "M=D"]
            87: ["@" "D=M" "@" "A=D+A"]
            88: ["@" "D=M" "@" "A=D+M"]
            89: ["@" "D=M" "@" "D;JEQ"]
            90: ["@" "D=M" "@" "D;JGE"]
            91: ["@" "D=M" "@" "D;JGT"]
            92: ["@" "D=M" "@" "D;JLE"]
            93: ["@" "D=M" "@" "D;JLT"]
            94: ["@" "D=M" "@" "D;JNE"]
            95: ["@" "D=M" "@" "D=D&A"]
            96: ["@" "D=M" "@" "D=D&M"]
            97: ["@" "D=M" "@" "D=D+A"]
            98: ["@" "D=M" "@" "D=D+M"]
            99: ["@" "D=M" "@" "D=D-A"]
            100: ["@" "D=M" "@" "D=D-M"]
            101: ["@" "D=M" "@" "M=D"]
            102: ["@" "D=M" "@" "M=D+M"]
            103: ["@" "D=M" "@" "MD=D+M"]
            104: ["@" "D=M-D" "@" "M=D"]
            105: ["@" "M=0" "@" "0;JMP"]
            106: ["@" "M=D" "@" "0;JMP"]
            107: ["@" "M=D" "@" "D;JGE"]
            108: ["@" "M=D" "@" "D=A"]
            109: ["@" "M=D" "@" "D=M"]
            110: ["@" "M=D" "@" "M=0"]
            111: ["@" "M=D+M" "@" "D=M"]
            112: ["@" "M=M+1" "@" "D=M"]
            113: ["@" "M=M+1" "A=M-1" "M=0"]
            114: ["@" "M=M+1" "A=M-1" "M=1"]
            115: ["@" "M=M+1" "A=M-1" "M=D"]
            116: ["@" "MD=M-1" "@" "D;JGT"]
            117: ["A=A+1" "M=0" "A=A+1" "M=0"]
            118: ["A=D" "D=D+A" "@" "D;JGE"]
            119: ["A=D" "D=D+A" "A=D" "D=D+A"]
            120: ["AD=D+A" "AD=D+A" "AD=D+A" "AD=D+A"]
            121: ["D=-1" "@" "A=M" "0;JMP"]
            122: ["MD=D+M" "MD=D+M" "MD=D+M" "MD=D+M"]
            123: ["@" "A=D+A" "D=M"]
            124: ["@" "A=D+A" "M=M+1"]
            125: ["@" "A=D+M" "D=M"]
            126: ["@" "A=M" "0;JMP"]
            127: ["@" "A=M" "D=D+M"]
            128: ["@" "A=M" "D=M"]
            129: ["@" "A=M" "M=0"]
            130: ["@" "A=M" "M=D"]
            131: ["@" "A=M+1" "A=A+1"]
            132: ["@" "A=M+1" "D=D-M"]
            133: ["@" "A=M+1" "D=M"]
            134: ["@" "A=M+1" "M=D"]
            135: ["@" "A=M-1" "D=M"]
            136: ["@" "A=M-1" "M=D"]
            137: ["@" "AM=M+1" "M=D"]
            138: ["@" "AM=M-1" "D=M"]
            139: ["@" "D=M" "M=D+M"]
            140: ["@" "D=M" "MD=D+M"]
            141: ["@" "M=D" "A=D"]
            142: ["@" "MD=D+M" "M=D+M"]
            143: ["@" "MD=D+M" "MD=D+M"]
            144: ["A=A-1" "D=M-D" "M=0"]
            145: ["A=D" "D=D+A" "D=D+1"]
            146: ["AD=D+A" "AD=D+A" "AD=D+A"]
            147: ["AD=D+A" "AD=D+A" "D=D+A"]
            148: ["D=!D" "@" "D;JNE"]
            149: ["D=D+A" "@" "D=D+M"]
            150: ["D=M" "@" "M=D"]
            151: ["A=A+1" "A=A+1"]
            152: ["A=A+1" "D=M"]
            153: ["A=A+1" "M=D"]
            154: ["A=D" "D=D+A"]
            155: ["A=M" "D=M"]
            156: ["AD=D+A" "AD=D+A"]
            157: ["AD=D+A" "D=D+A"]
        }
    };
}
pub(crate) use with_phrases;

/// The instruction spelt `text`, at compile time. `@`, for any constant, gives 0.
pub(crate) const fn encode(text: &str) -> u16 {
    let (mut text, mut word) = (text.as_bytes(), 0xE000);
    if let [b'@'] = text {
        return 0;
    }
    if let [_, b'=', ..] | [_, _, b'=', ..] = text {
        while let [destination, rest @ ..] = text {
            text = rest;
            word |= match destination {
                b'A' => 32,
                b'D' => 16,
                b'M' => 8,
                _ => break,
            };
        }
    }
    word | match text {
        b"0" => 0x2A << 6,
        b"1" => 0x3F << 6,
        b"-1" => 0x3A << 6,
        b"D" => 0x0C << 6,
        b"!D" => 0x0D << 6,
        b"D+1" => 0x1F << 6,
        b"D-1" => 0x0E << 6,
        b"A" => 0x30 << 6,
        b"A+1" => 0x37 << 6,
        b"A-1" => 0x32 << 6,
        b"D+A" => 0x02 << 6,
        b"D-A" => 0x13 << 6,
        b"D&A" => 0,
        b"M" => 0x70 << 6,
        b"M+1" => 0x77 << 6,
        b"M-1" => 0x72 << 6,
        b"D+M" => 0x42 << 6,
        b"D-M" => 0x53 << 6,
        b"M-D" => 0x47 << 6,
        b"D&M" => 0x40 << 6,
        b"D;JGT" => 0x0C << 6 | 1,
        b"D;JEQ" => 0x0C << 6 | 2,
        b"D;JGE" => 0x0C << 6 | 3,
        b"D;JLT" => 0x0C << 6 | 4,
        b"D;JNE" => 0x0C << 6 | 5,
        b"D;JLE" => 0x0C << 6 | 6,
        b"0;JMP" => 0x2A << 6 | 7,
        _ => panic!("add this computation to the list"),
    }
}

/// The number of the longest phrase that `words` start with.
pub(crate) fn find(words: &[u16]) -> Option<u16> {
    macro_rules! table {
        ($($number:literal: [$($word:literal)*])*) => {
            [$(($number, pack(&[$(encode($word)),*]), [$($word),*].len())),*]
        };
    }
    const TABLE: &[(u16, u128, usize)] = &with_phrases!(table);
    let packed = pack(words);
    let starts =
        |&&(_, phrase, length): &&(u16, u128, usize)| (packed ^ phrase) << (128 - 16 * length) == 0;
    TABLE.iter().find(starts).map(|phrase| phrase.0)
}

/// Up to eight words in one number, the first lowest; a constant as 1.
const fn pack(words: &[u16]) -> u128 {
    match words {
        [] => 0,
        [word, rest @ ..] => pack(rest) << 16 | if *word < 0x8000 { 1 } else { *word as u128 },
    }
}
