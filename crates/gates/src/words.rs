//! Finds the operations on whole words that a chip's gates are the slices of.
//!
//! Every node gets a *home*: one of the 16 *lanes* of some word, or all of them. A gate's home is
//! an And of the words that its operands live in, so the result is right by its making, however
//! the chip is wired. Where the slices are alike they ask for the same word, and share it.

mod adders;
mod builder;
mod cuts;
mod homes;
mod schedule;

use hack_machine::Engine;
use hack_machine::circuit::{Circuit, Formula, Op, Slot, Value};
use hack_source::Diagnostic;
use rustc_hash::FxHashSet;

use self::homes::{Homes, Lanes};
use crate::aig::Literal;
use crate::design::Design;
use crate::logic::Logic;
use crate::netlist::{Bus, NARROWEST_BUS, WORD_BITS};

/// Logic that has no blocks, as it is while the clock is about to tick. The slots hold the inputs,
/// the outputs and then the flip-flops.
pub(crate) struct Words {
    ops: Vec<Op>,
    outputs: Vec<(Slot, Value)>,
    next: Vec<(Slot, Value)>,
}

impl Words {
    /// Each of `inputs` and `outputs` is the bits of one slot.
    pub fn recover(mut logic: Logic, inputs: &[Vec<Literal>], outputs: &[Vec<Literal>]) -> Self {
        let lanes = |bits: &Vec<Literal>| Lanes::from_iter(bits.iter().copied().map(Some));
        let mut seen = FxHashSet::default();
        let buses = logic.buses.iter().flat_map(|bus| bus.chunks(WORD_BITS)).map(<[_]>::to_vec);
        let mut buses = Vec::from_iter(buses.filter(|bus| seen.insert(bus.clone())));
        buses.sort_by_key(|bus| std::cmp::Reverse(bus.len()));
        let state = state_words(&logic, &buses);
        let input_of = |bit: Literal| {
            logic.flip_flops[logic.flip_flops.partition_point(|it| it.output < bit)].input
        };
        let next = Vec::from_iter(
            state.iter().map(|word| Lanes::from_iter(word.iter().map(|it| it.map(input_of)))),
        );
        buses.extend(next.iter().cloned());

        let (first_output, first_state) = (inputs.len(), inputs.len() + outputs.len());
        let mut homes = Homes::new(&mut logic.aig, logic.clock);
        for (slot, word) in inputs.iter().map(lanes).enumerate().chain((first_state..).zip(state)) {
            homes.load(slot as Slot, &word);
        }
        schedule::place_all(&mut homes, &buses);
        let mut store = |(slot, bits): (usize, Lanes)| (slot as Slot, homes.exactly(&bits));
        let outputs = (first_output..).zip(outputs.iter().map(lanes)).map(&mut store).collect();
        let next = (first_state..).zip(next).map(&mut store).collect();
        Self { ops: homes.builder.ops, outputs, next }
    }

    /// Gives the outputs, and moves the flip-flops on.
    pub fn cycle(&self) -> Formula {
        Formula::new(&self.ops, &[&self.outputs[..], &self.next].concat())
    }

    /// Gives only the outputs that have these slots.
    pub fn outputs(&self, slots: &[Slot]) -> Formula {
        let wanted = self.outputs.iter().filter(|it| slots.contains(&it.0));
        Formula::new(&self.ops, &Vec::from_iter(wanted.copied()))
    }
}

/// Flip-flops that are on a bus together keep their lanes in one word. The rest fill up words.
fn state_words(logic: &Logic, buses: &[Lanes]) -> Vec<Lanes> {
    let mut left: FxHashSet<Literal> = logic.flip_flops.iter().map(|it| it.output).collect();
    let mut words = Vec::new();
    for bus in buses {
        if bus.iter().flatten().filter(|it| left.contains(it)).collect::<FxHashSet<_>>().len()
            >= NARROWEST_BUS
        {
            words.push(bus.iter().map(|bit| bit.filter(|it| left.remove(it))).collect());
        }
    }
    let rest = logic.flip_flops.iter().map(|it| it.output).filter(|it| left.contains(it));
    words.extend(Vec::from_iter(rest.map(Some)).chunks(WORD_BITS).map(<[_]>::to_vec));
    words
}

/// Any chip, run in the way that a user's CPU is.
pub struct WordCircuit {
    circuit: Circuit,
    slots: Vec<u16>,
    /// How many slots each IN pin has, and each OUT pin.
    pins: [Vec<usize>; 2],
    pub operations: usize,
}

impl WordCircuit {
    pub fn new(design: &Design<'_>, engine: Engine) -> Result<Self, Diagnostic> {
        let logic = design.logic_for_words("compile")?;
        let words =
            |pin: &Bus<Literal>| Vec::from_iter(pin.bits.chunks(WORD_BITS).map(<[_]>::to_vec));
        let sides = [&logic.inputs, &logic.outputs];
        let pins = sides.map(|side| Vec::from_iter(side.iter().map(|pin| words(pin).len())));
        let [inputs, outputs] = sides.map(|side| Vec::from_iter(side.iter().flat_map(words)));
        let formula = Words::recover(logic, &inputs, &outputs).cycle();
        let (slots, operations) = (vec![0; formula.slots().max(inputs.len())], formula.ops().len());
        Ok(Self { circuit: Circuit::new(formula, engine), slots, pins, operations })
    }

    pub fn is_native(&self) -> bool {
        self.circuit.is_native()
    }

    /// Gives the OUT pins as they are at the tick.
    pub fn cycle(&mut self, inputs: &[u64]) -> Vec<u64> {
        let words = inputs.iter().zip(&self.pins[0]).flat_map(|(&value, &slots)| {
            (0..slots).map(move |at| (value >> (at * WORD_BITS)) as u16)
        });
        self.slots.iter_mut().zip(words).for_each(|(slot, word)| *slot = word);
        self.circuit.run(&mut self.slots);
        let mut slots = self.slots.iter().skip(self.pins[0].iter().sum());
        let value = |&count: &usize| {
            (0..count)
                .zip(slots.by_ref())
                .map(|(at, &word)| u64::from(word) << (at * WORD_BITS))
                .sum()
        };
        self.pins[1].iter().map(value).collect()
    }
}
