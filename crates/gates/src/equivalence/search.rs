//! Seeks a sequence on which a clocked chip differs from the built-in one, and makes it small.

use hack_machine::Word;
use hack_platform::{ADDRESS_MASK, KEYBOARD, SCREEN};
use rand::SeedableRng;
use rand::rngs::StdRng;

use super::stimulus::{self, Cycle, Input};
use super::{Comparison, Example};
use crate::design::Design;
use crate::logic::Logic;
use crate::simulator::{Simulator, State};

const RUNS: usize = 100;
const CYCLES_A_RUN: usize = 200;
/// For the search, and as much again for making a sequence small. About two seconds.
const MOST_WORK: u64 = 400_000_000;
/// A computer has no outputs, so it is judged by what scripts see of it.
const REGISTERS: [&str; 3] = ["PC", "ARegister", "DRegister"];

/// The user's chip and the built-in one, as they are when loaded.
struct Pair {
    fresh: [Simulator; 2],
    inputs: Vec<Input>,
    outputs: Vec<(String, [usize; 2])>,
    is_memory: bool,
    work: u64,
}

pub(super) fn search(
    design: &Design<'_>,
    logic: Logic,
    reference: &Design<'_>,
    right: Logic,
) -> Comparison {
    let mut pair = Pair::new([design, reference], [logic, right].map(Simulator::new));
    if pair.inputs.contains(&Input::Instruction)
        && let Some(part) = REGISTERS.iter().chain(&["ROM32K"]).find(|it| pair.state(it).is_none())
    {
        return Comparison::Undecided(format!("it has no built-in `{part}` to look into"));
    }
    let (mut random, mut cycles) = (StdRng::seed_from_u64(0), 0);
    while cycles < RUNS * CYCLES_A_RUN && pair.work < MOST_WORK {
        let run = stimulus::cycles(&pair.inputs, CYCLES_A_RUN, &mut random);
        match pair.play(&run, MOST_WORK) {
            Ok(played) => cycles += played,
            Err(example) => {
                return Comparison::Differs {
                    example: pair.shrink(run, example),
                    blamed: Vec::new(),
                };
            }
        }
    }
    Comparison::NoDifferenceFound { cycles }
}

impl Pair {
    fn new(designs: [&Design<'_>; 2], fresh: [Simulator; 2]) -> Self {
        let (right, is) = (designs[1].chip(), |name| designs[1].chip().name == name);
        let numbers = |name: &str| {
            designs.map(|it| {
                it.chip()
                    .inputs
                    .iter()
                    .chain(&it.chip().outputs)
                    .take_while(|pin| pin.name != name)
                    .count()
            })
        };
        let pins = (right.inputs.iter()).map(|pin| Input::Pin {
            name: pin.name.clone(),
            width: pin.width,
            numbers: numbers(&pin.name),
        });
        let key = fresh[1].state("Keyboard").map(|_| Input::Key);
        let inputs = pins.chain(key).chain(is("Computer").then_some(Input::Instruction)).collect();
        let outputs =
            right.outputs.iter().map(|pin| (pin.name.clone(), numbers(&pin.name))).collect();
        Self { fresh, inputs, outputs, is_memory: is("Memory"), work: 0 }
    }

    fn state(&self, name: &str) -> Option<[State; 2]> {
        Some([self.fresh[0].state(name)?, self.fresh[1].state(name)?])
    }

    /// Gives how many of the cycles there was work left for, or what has gone wrong.
    fn play(&mut self, cycles: &[Cycle], most_work: u64) -> Result<usize, Example> {
        let mut chips = self.fresh.clone();
        chips.iter_mut().for_each(|chip| chip.work = chip.copying_work());
        let (mut settings, mut outcome) = (Vec::new(), Ok(0));
        for cycle in cycles {
            if self.work + chips[0].work + chips[1].work > most_work {
                break;
            }
            let (set, address) = self.apply(cycle, &mut chips);
            settings.push(set);
            let phases = [
                ("tick, output, tock;", Simulator::tick as fn(&mut Simulator)),
                ("tick, tock, output;", Simulator::tock),
            ];
            let found = phases.into_iter().find_map(|(ending, phase)| {
                chips.iter_mut().for_each(phase);
                Some((ending, self.differences(&chips, address))).filter(|it| !it.1.is_empty())
            });
            if let Some((ending, wrong)) = found {
                outcome = Err(Example { script: self.script(&settings, ending), wrong });
                break;
            }
            outcome = Ok(settings.len());
        }
        self.work += chips[0].work + chips[1].work;
        outcome
    }

    /// Sets the inputs, kept to what the book defines. Gives each with its index if it has one,
    /// and the address of the memory that the cycle uses.
    fn apply(&self, cycle: &Cycle, chips: &mut [Simulator; 2]) -> (Vec<(usize, u16)>, u16) {
        let mut address = 0;
        let mut set = |(input, &value): (&Input, &u16)| match input {
            Input::Pin { name, numbers, .. } => {
                let value = match name.as_str() {
                    "instruction" => stimulus::documented(value),
                    "address" if self.is_memory => {
                        address = value.min(KEYBOARD);
                        address
                    }
                    _ => value,
                };
                (0..2).for_each(|at| chips[at].set_input(numbers[at], value.into()));
                (0, value)
            }
            Input::Key => {
                for chip in chips.iter_mut() {
                    chip.state("Keyboard").into_iter().for_each(|it| chip.write(it, 0, &[value]));
                }
                (0, value)
            }
            Input::Instruction => {
                let register =
                    |name| chips[1].state(name).map_or(0, |it| chips[1].read(it, 0) & ADDRESS_MASK);
                let (pc, word) = (register("PC").into(), Word(stimulus::documented(value)));
                address = register("ARegister");
                let word = if !word.is_constant() && word.uses_m() && address > KEYBOARD {
                    0
                } else {
                    word.0
                };
                for chip in chips.iter_mut() {
                    chip.state("ROM32K").into_iter().for_each(|it| chip.write(it, pc, &[word]));
                }
                (pc, word)
            }
        };
        (self.inputs.iter().zip(cycle).map(&mut set).collect(), address)
    }

    fn differences(&self, chips: &[Simulator; 2], address: u16) -> Vec<(String, i16, i16)> {
        let mut wrong = Vec::new();
        let mut compare = |name: &dyn Fn() -> String, [is, should]: [u16; 2]| {
            wrong.extend((is != should).then(|| (name(), is as i16, should as i16)));
        };
        // `outM` may be anything while it is not written.
        let is_idle =
            self.outputs.iter().any(|(name, at)| name == "writeM" && chips[1].pin(at[1]) == 0);
        for (name, numbers) in self.outputs.iter().filter(|it| !(is_idle && it.0 == "outM")) {
            compare(&|| name.clone(), [0, 1].map(|at| chips[at].pin(numbers[at]) as u16));
        }
        let mut look_into = |name: &str, index: Option<u16>| {
            let Some(states) = self.state(name) else { return };
            let shown = || format!("{name}[{}]", index.map_or(String::new(), |it| it.to_string()));
            let words = [0, 1].map(|at| chips[at].read(states[at], index.unwrap_or(0).into()));
            // No ROM is large enough for the counter's top bit.
            if name != "PC" || (words[0] ^ words[1]) & ADDRESS_MASK != 0 {
                compare(&shown, words);
            }
        };
        if self.outputs.is_empty() {
            REGISTERS.into_iter().for_each(|name| look_into(name, None));
        }
        // Words that are stored in each other's places read back well, and show a wrong picture.
        if (SCREEN..KEYBOARD).contains(&address) {
            look_into("Screen", Some(address - SCREEN));
        }
        wrong
    }

    /// A line a cycle. After the first, a line sets only what has changed.
    fn script(&self, settings: &[Vec<(usize, u16)>], ending: &str) -> Vec<String> {
        let has_keyboard = self.state("Keyboard").is_some();
        let line = |(number, cycle): (usize, &Vec<(usize, u16)>)| {
            let before = number.checked_sub(1).map(|it| &settings[it]);
            let set = |(at, (input, &(index, value))): (usize, (&Input, &(usize, u16)))| {
                let before = before.map(|it| it[at].1);
                match input {
                    Input::Pin { .. } if before == Some(value) => None,
                    Input::Pin { name, .. } if name == "instruction" => {
                        Some(format!("set {name} %B{value:016b}, "))
                    }
                    Input::Pin { name, .. } => Some(format!("set {name} {}, ", value as i16)),
                    Input::Key if before.unwrap_or(0) == value || !has_keyboard => None,
                    Input::Key => Some(format!("set Keyboard[] {}, ", value as i16)),
                    Input::Instruction => Some(format!("set ROM32K[{index}] %B{value:016b}, ")),
                }
            };
            let sets: String = self.inputs.iter().zip(cycle).enumerate().filter_map(set).collect();
            sets + if number + 1 == settings.len() { ending } else { "tick, tock;" }
        };
        settings.iter().enumerate().map(line).collect()
    }

    /// Leaves out cycles and clears bits for as long as a difference remains.
    fn shrink(&mut self, mut cycles: Vec<Cycle>, mut example: Example) -> Example {
        let most_work = self.work + MOST_WORK;
        cycles.truncate(example.script.len());
        let mut attempt = |cycles: &mut Vec<Cycle>, change: &dyn Fn(&mut Vec<Cycle>)| {
            let mut smaller = cycles.clone();
            change(&mut smaller);
            if smaller != *cycles
                && self.work < most_work
                && let Err(found) = self.play(&smaller, most_work)
            {
                smaller.truncate(found.script.len());
                (*cycles, example) = (smaller, found);
            }
        };
        let mut before = Vec::new();
        while before != cycles {
            before.clone_from(&cycles);
            for length in (0..=cycles.len().ilog2()).rev().map(|power| 1 << power) {
                for start in (0..cycles.len()).step_by(length).rev() {
                    attempt(&mut cycles, &|it| {
                        drop(it.drain(start.min(it.len())..(start + length).min(it.len())))
                    });
                }
            }
            for input in 0..before[0].len() {
                for kept in std::iter::once(0).chain((0..u16::BITS).rev().map(|bit| !(1 << bit))) {
                    // An address may have to change in the cycle that writes and the one that reads.
                    attempt(&mut cycles, &|it| {
                        it.iter_mut().for_each(|cycle| cycle[input] &= kept)
                    });
                    for at in 0..cycles.len() {
                        attempt(&mut cycles, &|it| {
                            it.iter_mut().skip(at).take(1).for_each(|cycle| cycle[input] &= kept)
                        });
                    }
                }
            }
        }
        example
    }
}
