//! Random inputs of the kinds that bring out mistakes in registers and memories.

use rand::RngExt;
use rand::rngs::StdRng;

/// What is set before each cycle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Input {
    /// With its number in each of the two chips.
    Pin {
        name: String,
        width: u8,
        numbers: [usize; 2],
    },
    Key,
    /// The word in a computer's ROM that is to run next.
    Instruction,
}

/// A value for each input.
pub(super) type Cycle = Vec<u16>;

const C_INSTRUCTION: u16 = 0xE000;
const JUMP_BITS: u16 = 0b111;

pub(super) fn cycles(inputs: &[Input], count: usize, random: &mut StdRng) -> Vec<Cycle> {
    let mut cycles: Vec<Cycle> = Vec::new();
    for _ in 0..count {
        let value = |(at, input): (usize, &Input)| {
            // Mostly a recent one, so that what was written is read again.
            let reach = if random.random_bool(0.7) { 3 } else { cycles.len() + 1 };
            let earlier =
                cycles.iter().rev().nth(random.random_range(0..reach)).map_or(0, |it| it[at]);
            match input {
                Input::Pin { name, .. } if name == "reset" => random.random_bool(0.05).into(),
                Input::Pin { width: 1, .. } => random.random_bool(0.5).into(),
                Input::Pin { name, .. } if name == "instruction" => instruction(earlier, random),
                Input::Pin { width, .. } => word(*width, earlier, random),
                Input::Key => word(16, earlier, random),
                Input::Instruction => instruction(earlier, random),
            }
        };
        cycles.push(inputs.iter().enumerate().map(value).collect());
    }
    cycles
}

fn word(width: u8, earlier: u16, random: &mut StdRng) -> u16 {
    let bit = 1 << random.random_range(0..width);
    let word = match random.random_range(0..12) {
        0..=2 => earlier,
        3..=5 => earlier ^ bit,
        6 => bit,
        // A carry runs through all of these.
        7 => bit | (bit - 1),
        8 => random.random::<u16>() | (bit - 1),
        _ => random.random(),
    };
    word & u16::MAX >> (16 - width)
}

fn instruction(earlier: u16, random: &mut StdRng) -> u16 {
    match random.random_range(0..5) {
        0 | 1 => word(15, earlier, random),
        2 => random.random::<u16>() | C_INSTRUCTION,
        _ => (random.random::<u16>() | C_INSTRUCTION) & !JUMP_BITS,
    }
}

/// The book leaves open what the two bits after a C-instruction's first do, unless they are 1.
pub(super) fn documented(word: u16) -> u16 {
    if (word as i16) < 0 { word | C_INSTRUCTION } else { word }
}
