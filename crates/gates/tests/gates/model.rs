//! The book's chips in Rust's arithmetic, with no gates.

use std::collections::HashMap;

use rand::RngExt;
use rand::rngs::StdRng;

use crate::mask;

/// What a chip has stored, by address.
#[derive(Clone, Default)]
pub struct Stored(HashMap<u64, u64>);

const A: u64 = 0;
const D: u64 = 1;
const PC: u64 = 2;

impl Stored {
    fn at(&self, address: u64) -> u64 {
        self.0.get(&address).copied().unwrap_or(0)
    }

    /// Gives the outputs at the tick, and then stores.
    pub fn cycle(&mut self, chip: &str, inputs: &[u64]) -> Vec<u64> {
        let held = self.at(0);
        let (address, word) = match (chip, inputs) {
            ("DFF", &[input]) => (0, input),
            ("Bit" | "Register" | "ARegister" | "DRegister", &[input, load]) => {
                (0, [held, input][load as usize])
            }
            ("PC", &[.., 1]) => (0, 0),
            ("PC", &[input, 1, ..]) => (0, input),
            ("PC", &[_, _, inc, _]) => (0, (held + inc) & 0xFFFF),
            ("CPU", &[m, instruction, reset]) => return self.cpu(m, instruction, reset),
            ("Memory", &[.., 24576]) => return vec![0],
            (_, &[input, load, address])
                if chip.starts_with("RAM") || matches!(chip, "Screen" | "Memory") =>
            {
                (address, [self.at(address), input][load as usize])
            }
            _ => return combinational(chip, inputs),
        };
        vec![self.0.insert(address, word).unwrap_or(0)]
    }

    fn cpu(&mut self, m: u64, instruction: u64, reset: u64) -> Vec<u64> {
        let ([a, d, pc], bit) = ([A, D, PC].map(|it| self.at(it)), |at: u32| instruction >> at & 1);
        let control = (6..12).rev().map(bit);
        let out = combinational(
            "ALU",
            &Vec::from_iter([d, [a, m][bit(12) as usize]].into_iter().chain(control)),
        )[0];
        let does = |at| bit(15) & bit(at) == 1;
        let jumps = does((1 - (out as i16).signum()) as u32);
        self.0.extend((bit(15) == 0).then_some((A, instruction)));
        self.0.extend([(A, 5), (D, 4)].into_iter().filter(|it| does(it.1)).map(|it| (it.0, out)));
        self.0.insert(
            PC,
            if reset == 1 {
                0
            } else if jumps {
                a
            } else {
                (pc + 1) & 0xFFFF
            },
        );
        vec![out, does(3).into(), a & 0x7FFF, pc & 0x7FFF]
    }
}

fn combinational(chip: &str, inputs: &[u64]) -> Vec<u64> {
    let all = if chip.ends_with("16") { 0xFFFF } else { 1 };
    let sum: u64 = inputs.iter().sum();
    vec![match (chip.trim_end_matches("16"), inputs) {
        ("Nand", [a, b]) => a & b ^ all,
        ("Not", [a]) => a ^ all,
        ("And", [a, b]) => a & b,
        ("Or", [a, b]) => a | b,
        ("Xor" | "XOr", [a, b]) => a ^ b,
        ("Or8Way", _) => sum.min(1),
        ("Mux" | "Mux4Way" | "Mux8Way", [.., sel]) => inputs[*sel as usize],
        ("Add", _) => sum & all,
        ("Inc", _) => (sum + 1) & all,
        ("HalfAdder" | "FullAdder", _) => return vec![sum % 2, sum / 2],
        (name @ ("DMux" | "DMux4Way" | "DMux8Way"), &[input, sel]) => {
            let ways = name.trim_matches(char::is_alphabetic).parse().unwrap_or(2);
            return (0..ways).map(|way| input * u64::from(way == sel)).collect();
        }
        (name @ ("ALU" | "ALUNoStat"), &[x, y, zx, nx, zy, ny, f, no]) => {
            let (x, y) = ((x * (1 - zx)) ^ (nx * 0xFFFF), (y * (1 - zy)) ^ (ny * 0xFFFF));
            let out = [x & y, (x + y) & 0xFFFF][f as usize] ^ (no * 0xFFFF);
            return [out, (out == 0).into(), out >> 15][..if name == "ALU" { 3 } else { 1 }]
                .to_vec();
        }
        _ => panic!("no model of {chip}"),
    }]
}

/// Often one that carries far, or is near an earlier one.
pub fn value(width: usize, earlier: u64, random: &mut StdRng) -> u64 {
    let bit = 1 << random.random_range(0..width);
    mask(width)
        & match random.random_range(0..8) {
            _ if width == 1 => random.random(),
            0 | 1 => earlier,
            2 | 3 => earlier ^ bit,
            4 => random.random::<u64>() | (bit - 1),
            5 => bit - 1,
            _ => random.random(),
        }
}
