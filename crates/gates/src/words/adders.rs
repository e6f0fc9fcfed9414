//! Finds the buses that are the sum of two others, however their carries are made. Random inputs
//! suggest a sum, and the SAT solver must then prove it.

use hack_machine::circuit::Op;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashMap;

use super::builder::Word;
use super::homes::{Homes, Lanes};
use crate::aig::{Aig, Literal, Samples};
use crate::netlist::NARROWEST_BUS;
use crate::sat::Sat;

const SAMPLES: usize = 32;
/// For all the sums of a design. Past it they stay gates, which are slower and as right.
const MOST_WORK: u64 = 50_000_000;
/// What one bus costs as a candidate.
const CANDIDATE_WORK: u64 = 20;

/// A bus's value in each sample.
type Values = [u16; SAMPLES];

pub(super) struct Adders<'a> {
    buses: Vec<(&'a Lanes, Values)>,
    /// By the lowest bits of their samples.
    alike: FxHashMap<Values, Vec<usize>>,
    nodes: Samples,
    sat: Sat,
    work: u64,
}

fn lowest(samples: Values) -> Values {
    samples.map(|word| word % (1 << NARROWEST_BUS))
}

impl<'a> Adders<'a> {
    pub fn new(aig: &Aig, buses: &'a [Lanes]) -> Self {
        let mut random = StdRng::seed_from_u64(0);
        let (alike, sat) = (FxHashMap::default(), Sat::new(MOST_WORK));
        let nodes = Samples::of(aig, |_| random.random());
        let mut this = Self { buses: Vec::new(), alike, nodes, sat, work: 0 };
        for (number, bus) in buses.iter().enumerate() {
            let samples = this.samples(bus);
            this.buses.push((bus, samples));
            this.alike.entry(lowest(samples)).or_default().push(number);
        }
        this
    }

    fn samples(&self, bus: &Lanes) -> Values {
        std::array::from_fn(|sample| {
            let bit =
                |bit: &Option<Literal>| bit.map_or(0, |it| self.nodes.at(it) >> sample & 1) as u16;
            bus.iter().rev().fold(0, |word, it| word << 1 | bit(it))
        })
    }

    /// A word with the lanes of `bus`, if that is a sum of buses that have their homes.
    pub fn sum(&mut self, homes: &mut Homes<'_>, bus: &Lanes) -> Option<Word> {
        let width = bus.iter().rposition(Option::is_some)? + 1;
        let mask =
            (0..).zip(bus).fold(0, |mask, (lane, bit)| mask | u16::from(bit.is_some()) << lane);
        let own = self.samples(bus);
        let is_usable = |homes: &Homes<'_>, operand: &Lanes| {
            let is_earlier = |it: Literal| homes.of(it).is_some();
            let shared = operand
                .iter()
                .zip(bus)
                .filter(|(a, b)| a.map(Literal::node) == b.map(Literal::node));
            operand.len() >= width
                && operand[..width].iter().all(|it| it.is_some_and(is_earlier))
                && shared.count() <= width / 2
        };
        for at in 0..self.buses.len() {
            self.work += CANDIDATE_WORK;
            (self.work < MOST_WORK).then_some(())?;
            let (first, samples) = self.buses[at];
            if !is_usable(homes, first) || first.iter().flatten().all(|it| it.is_constant()) {
                continue;
            }
            let rest: Values = std::array::from_fn(|it| own[it].wrapping_sub(samples[it]));
            let constant = Lanes::from_iter(
                (0..width).map(|lane| Some(Literal::FALSE ^ (rest[0] >> lane & 1 != 0))),
            );
            let mut guesses = vec![(constant, [rest[0]; SAMPLES], false)];
            for carry in [false, true] {
                let others = self.alike.get(&lowest(rest.map(|it| it.wrapping_sub(carry.into()))));
                let others = others.into_iter().flatten().map(|&other| self.buses[other]);
                self.work += others.clone().count() as u64 * CANDIDATE_WORK;
                guesses.extend(
                    others
                        .filter(|it| is_usable(homes, it.0))
                        .map(|it| (it.0[..width].to_vec(), it.1, carry)),
                );
            }
            for (second, others, carry) in guesses {
                let sum =
                    |at: usize| samples[at].wrapping_add(others[at]).wrapping_add(carry.into());
                let fits = (0..SAMPLES).all(|at| (sum(at) ^ own[at]) & mask == 0);
                let operands = [first[..width].to_vec(), second];
                if fits && self.proves(homes.aig, bus, &operands, carry)? {
                    return Some(add(homes, bus, &operands, carry));
                }
            }
        }
        None
    }

    fn proves(
        &mut self,
        aig: &mut Aig,
        bus: &Lanes,
        [a, b]: &[Lanes; 2],
        carry: bool,
    ) -> Option<bool> {
        let mut carry = Literal::FALSE ^ carry;
        for (found, (a, b)) in bus.iter().zip(a.iter().flatten().zip(b.iter().flatten())) {
            let half = aig.xor(*a, *b);
            let sum = aig.xor(half, carry);
            if let Some(found) = *found
                && !self.sat.are_equal(aig, found, sum)?
            {
                return Some(false);
            }
            let (made, passed) = (aig.and(*a, *b), aig.and(half, carry));
            carry = aig.or(made, passed);
        }
        Some(true)
    }
}

fn add(homes: &mut Homes<'_>, bus: &Lanes, operands: &[Lanes; 2], carry: bool) -> Word {
    let [a, b] = operands.each_ref().map(|lanes| {
        let word = homes.gather(lanes);
        homes.builder.plain(word)
    });
    let mut sum = homes.builder.op(Op::Add(a, b));
    if carry {
        let one = homes.builder.op(Op::Constant(1));
        sum = homes.builder.op(Op::Add(sum.value, one.value));
    }
    homes.learn(sum, |lane| *bus.get(lane)?);
    sum
}
