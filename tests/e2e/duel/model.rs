//! The duel's processor in wide arithmetic, and random commands for it.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;

pub const WORDS: [&str; 8] = ["AX", "BX", "CX", "DX", "SI", "DI", "SP", "BP"];
const HALVES: [&str; 8] = ["AH", "AL", "BH", "BL", "CH", "CL", "DH", "DL"];
const SHIFTS: [&str; 7] = ["SHL", "SHR", "SAR", "ROL", "ROR", "RCL", "RCR"];
const OTHERS: [&str; 13] =
    ["MOV", "ADD", "SUB", "INC", "DEC", "MUL", "IMUL", "DIV", "IDIV", "PUSH", "POP", "NOP", "CLC"];
const SP: Operand = Operand::Word(6);

#[derive(Clone, Copy, PartialEq)]
enum Operand {
    Word(usize),
    Half(usize),
    Through(usize),
    At(u16),
    Number(u16),
}

pub struct Command {
    name: &'static str,
    bits: u32,
    operands: Vec<Operand>,
}

impl Command {
    /// A right one, whose numbers are at most `largest`.
    pub fn random(random: &mut Random, largest: u16) -> Command {
        let name = *[&SHIFTS[..], &OTHERS, &["MOV"; 5]].concat().choose(random).unwrap();
        let bits = if matches!(name, "PUSH" | "POP") || random.random() { 16 } else { 8 };
        let register = [Operand::Half, Operand::Word][usize::from(bits == 16)];
        let registers = [0; 2].map(|_| register(random.random_range(0..8)));
        let memory = match random.random_range(0..6) {
            index @ (1 | 4 | 5) => Operand::Through(index),
            _ => Operand::At(random.random_range(0..16)),
        };
        let edge = *[0, 1, 0x7F, 0x80, 0xFF, 0x7FFF, 0x8000, 0xFFFF].choose(random).unwrap();
        let number = *[edge, random.random(), random.random()].choose(random).unwrap() & largest;
        let target = *[registers[0], registers[0], memory].choose(random).unwrap();
        let source = match name {
            "MOV" | "ADD" | "SUB" => {
                let other = if target == memory { registers[0] } else { memory };
                let number = Operand::Number(number >> (16 - bits));
                [registers[1], other, number, number].choose(random).copied()
            }
            _ if SHIFTS.contains(&name) => {
                let counts = [number & 7, number & 31, number & 255].map(Operand::Number);
                [&counts[..], &[Operand::Half(5)]].concat().choose(random).copied()
            }
            _ => None,
        };
        let target = Some(target).filter(|_| !matches!(name, "NOP" | "CLC"));
        Command { name, bits, operands: target.into_iter().chain(source).collect() }
    }

    /// In one of the ways that people type it.
    pub fn text(&self, random: &mut Random) -> String {
        let mut pick = |choices: &[&'static str]| *choices.choose(random).unwrap();
        let (gap, zeros, suffix) =
            (pick(&["", "", " "]), pick(&["", "0", "000"]), pick(&["", "h"]));
        // Ten with no zero before it and an h after it would be a register.
        let suffix = if zeros.is_empty() { "" } else { suffix };
        let size =
            format!("{} {}", if self.bits == 8 { "BYTE" } else { "WORD" }, pick(&["", "PTR "]));
        let spell = |operand: &Operand| match *operand {
            Operand::Word(index) => WORDS[index].to_owned(),
            Operand::Half(index) => HALVES[index].to_owned(),
            Operand::Through(index) => format!("{size}[{gap}{}{gap}]", WORDS[index]),
            Operand::At(address) => format!("{size}[{gap}{zeros}{address:X}{suffix}]"),
            Operand::Number(number) => format!("{zeros}{number:X}{suffix}"),
        };
        let operands =
            Vec::from_iter(self.operands.iter().map(spell)).join(&format!("{gap},{gap}"));
        let text = format!("{} {gap}{operands}", self.name).trim_end().to_owned();
        if random.random() { text.to_lowercase() } else { text }
    }
}

#[derive(Clone, Default)]
pub struct Processor {
    pub registers: [u16; 8],
    pub carry: bool,
    pub memory: [u8; 16],
    /// The line and its level.
    pub stuck: Option<(u32, bool)>,
}

impl Processor {
    fn address(&self, operand: Operand) -> usize {
        match operand {
            Operand::Through(index) => usize::from(self.registers[index]) % 16,
            Operand::At(address) => address.into(),
            _ => unreachable!(),
        }
    }

    fn read(&self, operand: Operand, bits: u32) -> u64 {
        let word = match operand {
            Operand::Word(index) => self.registers[index],
            Operand::Half(index) => self.registers[index / 2].to_be_bytes()[index % 2].into(),
            Operand::Number(number) => number,
            _ => {
                u16::from_le_bytes([0, 1].map(|it| self.memory[(self.address(operand) + it) % 16]))
            }
        };
        u64::from(word) % (1 << bits)
    }

    fn write(&mut self, operand: Operand, bits: u32, value: u64) {
        let stick = |(line, level): (u32, bool)| value & !(1 << line) | u64::from(level) << line;
        let value = self.stuck.map_or(value, stick) as u16;
        match operand {
            Operand::Word(index) => self.registers[index] = value,
            Operand::Half(index) => {
                let mut bytes = self.registers[index / 2].to_be_bytes();
                bytes[index % 2] = value as u8;
                self.registers[index / 2] = u16::from_be_bytes(bytes);
            }
            _ => {
                for at in 0..bits as usize / 8 {
                    self.memory[(self.address(operand) + at) % 16] = value.to_le_bytes()[at];
                }
            }
        }
    }

    /// Nothing for a divide error.
    pub fn after(&self, &Command { name, bits, ref operands }: &Command) -> Option<Processor> {
        let mut next = self.clone();
        let Some(&target) = operands.first() else {
            return Some(Processor { carry: self.carry && name == "NOP", ..next });
        };
        let (a, b) = (self.read(target, bits), self.read(*operands.last()?, bits));
        let number = |value: u64, bits: u32| match name {
            "IMUL" | "IDIV" | "SAR" => (value as i64) << (64 - bits) >> (64 - bits),
            _ => value as i64,
        };
        let [low, high] = match bits {
            8 => [Operand::Half(1), Operand::Half(0)],
            _ => [Operand::Word(0), Operand::Word(3)],
        };
        let rotated = |value: u64, width: u32| {
            let count = (b % u64::from(width)) as u32;
            let left = if name.ends_with('L') { count } else { width - count };
            (value << left | value >> (width - left)) % (1 << width)
        };
        let (result, carry) = match name {
            "MOV" => (b, None),
            "INC" => (a + 1, None),
            "DEC" => (a.wrapping_sub(1), None),
            "ADD" => (a + b, Some((a + b) >> bits)),
            "SUB" => (a.wrapping_sub(b), Some((a < b).into())),
            _ if b == 0 && SHIFTS.contains(&name) => (a, None),
            "SHL" => (a << b.min(20), Some(a << b.min(20) >> bits)),
            "SHR" | "SAR" => {
                let wide = (number(a, bits) << 1 >> b.min(20)) as u64;
                (wide >> 1, Some(wide))
            }
            "ROL" => (rotated(a, bits), Some(rotated(a, bits))),
            "ROR" => (rotated(a, bits), Some(rotated(a, bits) >> (bits - 1))),
            "RCL" | "RCR" => {
                let ring = rotated(a | u64::from(self.carry) << bits, bits + 1);
                (ring, Some(ring >> bits))
            }
            "PUSH" => {
                next.write(SP, 16, self.read(SP, 16).wrapping_sub(2));
                next.write(Operand::Through(6), 16, next.read(target, 16));
                return Some(next);
            }
            "POP" => {
                next.write(SP, 16, self.read(SP, 16) + 2);
                (self.read(Operand::Through(6), 16), None)
            }
            "MUL" | "IMUL" => {
                let product = number(a, bits) * number(self.read(low, bits), bits);
                next.write(Operand::Word(0), 16, product as u64);
                if bits == 16 {
                    next.write(high, 16, product as u64 >> 16);
                }
                next.carry = product != number(product as u64 % (1 << bits), bits);
                return Some(next);
            }
            _ => {
                let dividend =
                    number(self.read(high, bits) << bits | self.read(low, bits), 2 * bits);
                let quotient = dividend.checked_div(number(a, bits))?;
                next.write(low, bits, quotient as u64);
                next.write(high, bits, (dividend % number(a, bits)) as u64);
                return (quotient.abs() >> (bits - u32::from(name == "IDIV")) == 0).then_some(next);
            }
        };
        next.write(target, bits, result);
        next.carry = carry.map_or(self.carry, |it| it & 1 == 1);
        Some(next)
    }

    /// Its values as the screen has them: the registers, the carry and the memory.
    pub fn values(&self) -> Vec<String> {
        let registers = self.registers.iter().map(|it| format!("{it:04X}"));
        let memory = self.memory.iter().map(|it| format!("{it:02X}"));
        registers.chain([u8::from(self.carry).to_string()]).chain(memory).collect()
    }
}

/// The values in a line of the bench, or in the rows of a box.
pub fn values_in(text: &str) -> Vec<String> {
    let is_value = |it: &&str| u16::from_str_radix(it, 16).is_ok();
    let text = text.replace('=', " ").replacen(" CF ", " ", 1);
    text.split_whitespace().filter(is_value).map(str::to_owned).collect()
}
