//! Decides whether two combinational chips are the same.

use super::{Comparison, Example};
use crate::aig::Literal;
use crate::logic::Logic;
use crate::sat::Sat;

/// About ten seconds.
pub(super) const MOST_WORK: u64 = 2_000_000_000;

/// `logic` has been made beside `right`.
pub(super) fn prove(
    logic: &mut Logic,
    right: &Logic,
    most_work: u64,
    work: &mut u64,
) -> Comparison {
    let mut sat = Sat::new(most_work);
    let comparison = decide(logic, right, &mut sat);
    *work += sat.work();
    comparison.unwrap_or_else(|| Comparison::Undecided("the proof would take too long".to_owned()))
}

fn decide(logic: &mut Logic, right: &Logic, sat: &mut Sat) -> Option<Comparison> {
    let mut pairs = Vec::new();
    for pin in &right.outputs {
        pairs.extend(logic.output(&pin.name)?.iter().copied().zip(pin.bits.iter().copied()));
    }
    // From the lowest bit up, each proof helps the next.
    for &(found, expected) in &pairs {
        if !sat.are_equal(&logic.aig, found, expected)? {
            let differs = pairs.iter().fold(Literal::FALSE, |any, &(found, expected)| {
                let this = logic.aig.xor(found, expected);
                logic.aig.or(any, this)
            });
            let example = first_wrong_row(logic, right, differs, sat)?;
            return Some(Comparison::Differs { example, blamed: Vec::new() });
        }
    }
    Some(Comparison::Proved)
}

/// The first row of the truth table in which the two differ: each bit of the inputs, from the first
/// pin's highest, is 0 if a difference is then still to be had.
fn first_wrong_row(
    logic: &Logic,
    right: &Logic,
    differs: Literal,
    sat: &mut Sat,
) -> Option<Example> {
    let mut chosen = vec![differs];
    for &bit in right.inputs.iter().flat_map(|pin| pin.bits.iter().rev()) {
        chosen.push(!bit);
        if !sat.can_hold(&logic.aig, &chosen)? {
            chosen.pop();
            chosen.push(bit);
        }
    }
    sat.can_hold(&logic.aig, &chosen)?;
    // `differs` may have been folded, so the solver need not know every output.
    let mut values = Vec::from_iter((0..logic.aig.len()).map(|node| sat.value(Literal::of(node))));
    let value = |values: &[bool], bit: Literal| values[bit.node()] != bit.is_inverted();
    for (gate, [a, b]) in logic.aig.gates() {
        values[gate] = value(&values, a) && value(&values, b);
    }
    let word = |bits: &[Literal]| {
        bits.iter().rev().fold(0, |all, &it| all << 1 | i16::from(value(&values, it)))
    };
    let settings = right.inputs.iter().map(|pin| format!("set {} {}, ", pin.name, word(&pin.bits)));
    let script = vec![settings.collect::<String>() + "eval, output;"];
    let outputs = right.outputs.iter().filter_map(|pin| {
        Some((pin.name.clone(), word(logic.output(&pin.name)?), word(&pin.bits)))
    });
    Some(Example { script, wrong: outputs.filter(|(_, is, should)| is != should).collect() })
}
