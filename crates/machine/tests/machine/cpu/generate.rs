//! Seeded ROMs that loop for long enough to be compiled, and do all that is awkward to compile.

use hack_machine::Press;
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

use super::assemble;

const EDGES: [u16; 14] =
    [0, 1, 2, 15, 16, 255, 2047, 2048, 16383, 16384, 24574, 24575, 24576, 32767];
const CONDITIONS: [&str; 6] = ["JGT", "JEQ", "JGE", "JLT", "JNE", "JLE"];
/// Stands in the assembly for a word that is then drawn at random.
const ANY_WORD: &str = "AMD=D|M;JMP";
const ANY_TO_M_OR_D: &str = "AMD=D&M;JMP";
const ANY_WITHOUT_JUMP: &str = "AMD=D-M;JMP";

pub struct Case {
    pub rom: Vec<u16>,
    pub ram: Vec<u16>,
    pub keys: Vec<Press>,
    pub random: Xoshiro256PlusPlus,
}

struct Writer {
    random: Xoshiro256PlusPlus,
    labels: usize,
    /// Whether to go past the keyboard, and to jump at random.
    is_rough: bool,
}

pub fn case(seed: u64) -> Case {
    let random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut writer = Writer { random, labels: 0, is_rough: seed.is_multiple_of(3) };
    let mut text = String::from("(TOP) @256 D=A @0 M=D ");
    text += &writer.pieces(14, 2);
    text += "@TOP 0;JMP ";
    for routine in 0..2 {
        text += &format!("(R{routine}x) @{} M=D ", 30 + routine);
        text += &writer.pieces(3, 0);
        text += &format!("@{} A=M 0;JMP ", 30 + routine);
    }
    let mut random = writer.random;
    let stand_ins = assemble(&[ANY_WORD, ANY_TO_M_OR_D, ANY_WITHOUT_JUMP].join(" "));
    let mut rom = assemble(&text);
    for word in &mut rom {
        if let Some(kind) = stand_ins.iter().position(|stand_in| stand_in == word) {
            *word = 0x8000 | random.random::<u16>() & [0xFFFF, !0x27, !7][kind];
        }
    }
    if seed.is_multiple_of(16) {
        // No structure at all, in a ROM that is full and so wraps round.
        let draw = |_| random.random::<u16>() & if random.random() { 63 } else { 0xFFFF };
        rom = (0..32768).map(draw).collect();
    }
    let ram = (0..24576).map(|_| random.random::<u16>() >> random.random_range(0..4)).collect();
    let keys = (0..random.random_range(1..400))
        .map(|_| Press { code: random.random_range(0..4), reads: random.random_range(0..40) })
        .collect();
    Case { rom, ram, keys, random }
}

impl Writer {
    fn pieces(&mut self, most: usize, depth: u32) -> String {
        (0..self.random.random_range(1..=most)).map(|_| self.piece(depth) + " ").collect()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).expect("there is a choice")
    }

    fn piece(&mut self, depth: u32) -> String {
        self.labels += 1;
        let label = format!("L{}", self.labels);
        let (cell, other) = (self.random.random_range(1..12), self.random.random_range(1..12));
        let (edge, condition) = (self.pick(&EDGES), self.pick(&CONDITIONS));
        let any = ANY_TO_M_OR_D;
        let stir = "@20 D=M M=D+M M=D+M MD=D+M @13849 D=D+A @20 MD=D+M";
        match self.random.random_range(0..if depth == 0 { 15 } else { 21 }) {
            0..=2 => format!("@{cell} {any}"),
            3 => format!("@{} {any} {any}", if self.is_rough { edge } else { edge.min(24575) }),
            4 => format!("@{cell} {ANY_WITHOUT_JUMP} D=D+A"),
            // A pointer among the cells, or one that gets there only now and then.
            5 => {
                let mask = self.pick(&[7, 15, 255, 4095]);
                format!("{stir} @{mask} A=D&A {any} @{cell} {any}")
            }
            // A pointer that walks over an edge.
            6 => {
                let base = if self.is_rough { edge } else { edge.min(24000) };
                let sign = if self.is_rough { self.pick(&["D+A", "A-D", "D-A"]) } else { "D+A" };
                format!("@21 MD=M+1 @255 D=D&A @{base} A={sign} {any} A=A+1 {any}")
            }
            // Two pointers that are sometimes the same.
            7 => format!(
                "@{cell} D=M @3 D=D&A @300 D=D+A @22 AM=D {any} @{other} D=M @3 D=D&A @300 \
                 A=D+A {any} @301 {any} @22 A=M {any}"
            ),
            8 => "@0 AM=M+1 A=A-1 M=D".into(),
            9 => format!("@0 AM=M-1 D=M A=A-1 {any}"),
            10 => format!("@KBD D=M @{cell} M=D+M"),
            11 => format!("{stir} @{label} D;{condition} @{cell} {any} @{other} {any} ({label})"),
            12 => format!(
                "{stir} @{label} D;{condition} @{cell} {any} D=-1 @{label}x 0;JMP \
                 ({label}) @{other} {any} D=0 ({label}x) D=D+A"
            ),
            // A jump into the middle of a block.
            13 => {
                let (mask, sign) = (self.pick(&[1, 3, 7]), self.pick(&["", "@32767 D=D-A D=D-1"]));
                let block = format!("D=D+1 D=D+A @{cell} D=!D D=D-A @{other} D=D+A");
                format!("{stir} @{mask} D=D&A {sign} @{label} A=D+A 0;JMP ({label}) {block}")
            }
            14 if self.is_rough && self.random.random() => format!("@{label} {ANY_WORD} ({label})"),
            14 => {
                let count = self.pick(&[1, 2, 9, 127, 128, 300]);
                let condition = self.pick(&["JGT", "JNE", "JGE"]);
                let wait = match self.random.random_range(0..5) {
                    0 => format!("({label}) D=D-1 @{label} D"),
                    1 => format!("({label}) @{label} D=D-1"),
                    2 => format!("@{label} ({label}) D=D-1"),
                    3 => format!("@23 M=D ({label}) @23 MD=M-1 @{label} D"),
                    _ => format!("@3000 M=D ({label}) @3000 M=M-1 D=M @{label} D"),
                };
                format!("@{count} D=A {wait};{condition}")
            }
            15 | 16 => {
                let (counter, turns) = (24 + depth, self.random.random_range(1..9));
                let body = self.pieces(4, depth - 1);
                let test = format!("@{counter} MD=M-1 @{label} D;JGT");
                format!("@{turns} D=A @{counter} M=D ({label}) {body} {test}")
            }
            17 | 18 => {
                let body = self.pieces(3, depth - 1);
                format!("@{cell} D=M @{label} D;{condition} {body} ({label})")
            }
            _ => format!("@{label} D=A @R{}x 0;JMP ({label})", self.random.random_range(0..2)),
        }
    }
}
