//! Decides whether two combinational chips are the same.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::{Comparison, Example};
use crate::aig::{Aig, Literal, Samples};
use crate::logic::Logic;
use crate::sat::Sat;

/// A few seconds. An ALU takes under a hundredth of it.
pub(super) const MOST_WORK: u64 = 400_000_000;
/// Of 64 random rows each.
const TRIALS: usize = 4;

/// `logic` has been made beside `right`.
pub(super) fn prove(
    logic: &mut Logic,
    right: &Logic,
    most_work: u64,
    work: &mut u64,
) -> Comparison {
    let mut sat = Sat::new(most_work);
    let comparison = decide(logic, right, &mut sat);
    *work += sat.work() + (TRIALS * logic.aig.len()) as u64;
    comparison.unwrap_or_else(|| Comparison::Undecided("the proof would take too long".to_owned()))
}

fn decide(logic: &mut Logic, right: &Logic, sat: &mut Sat) -> Option<Comparison> {
    let mut pairs = Vec::new();
    for pin in &right.outputs {
        pairs.extend(logic.output(&pin.name)?.iter().copied().zip(pin.bits.iter().copied()));
    }
    let differs = pairs.iter().fold(Literal::FALSE, |any, &(found, expected)| {
        let this = logic.aig.xor(found, expected);
        logic.aig.or(any, this)
    });
    let (aig, bits) = (
        &logic.aig,
        Vec::from_iter(right.inputs.iter().flat_map(|pin| pin.bits.iter().rev().copied())),
    );
    // A bit that is plainly wrong must not wait behind one that is hard to prove.
    let mut row = random_wrong_row(aig, &bits, differs);
    // From the lowest bit up, each proof helps the next.
    for &(found, expected) in &pairs {
        if row.is_none() && !sat.are_equal(aig, found, expected)? {
            row = Some(bits.iter().map(|&bit| bit ^ !sat.value(bit)).collect());
        }
    }
    let Some(row) = row else { return Some(Comparison::Proved) };
    let example = example(logic, right, &first_wrong_row(aig, row, differs, sat))?;
    Some(Comparison::Differs { example, blamed: Vec::new() })
}

/// The bits of the inputs from the first pin's highest, each inverted if it is 0.
type Row = Vec<Literal>;

fn random_wrong_row(aig: &Aig, bits: &[Literal], differs: Literal) -> Option<Row> {
    let mut random = StdRng::seed_from_u64(0);
    (0..TRIALS).find_map(|_| {
        let samples = Samples::of(aig, |_| random.random());
        let first = Some(samples.at(differs)).filter(|&wrong| wrong != 0)?.trailing_zeros();
        Some(bits.iter().map(|&bit| bit ^ (samples.at(bit) >> first & 1 == 0)).collect())
    })
}

/// Makes each bit in turn 0 if a difference is then still to be had, for as long as the work lasts.
fn first_wrong_row(aig: &Aig, mut row: Row, differs: Literal, sat: &mut Sat) -> Row {
    for at in 0..row.len() {
        if !row[at].is_inverted()
            && sat.can_hold(aig, &[&row[..at], &[!row[at], differs]].concat()) == Some(true)
        {
            row.iter_mut().for_each(|bit| *bit = *bit ^ !sat.value(*bit));
        }
    }
    row
}

fn example(logic: &Logic, right: &Logic, row: &Row) -> Option<Example> {
    let samples = Samples::of(&logic.aig, |leaf| row.contains(&leaf).into());
    let word = |bits: &[Literal]| {
        bits.iter().rev().fold(0, |all, &it| all << 1 | (samples.at(it) & 1) as i16)
    };
    let settings = right.inputs.iter().map(|pin| format!("set {} {}, ", pin.name, word(&pin.bits)));
    let script = vec![settings.collect::<String>() + "eval, output;"];
    let mut wrong = Vec::new();
    for pin in &right.outputs {
        let (is, should) = (word(logic.output(&pin.name)?), word(&pin.bits));
        wrong.extend((is != should).then(|| (pin.name.clone(), is, should)));
    }
    Some(Example { script, wrong })
}
