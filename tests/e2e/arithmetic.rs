//! The optimiser's multiplication, division and comparisons, over all 65,536 values of an operand.

use hack_machine::{Cpu, Machine, Stop};
use rayon::prelude::*;

use crate::common::Scratch;

/// How many results the program leaves on the screen between two reads of the keyboard.
const BATCH: usize = 8192;
/// Where the program finds the first `x` and the `y` of each batch in turn.
const INPUTS: usize = 8000;

const EDGES: [i16; 25] = [
    i16::MIN,
    -32767,
    -16385,
    -4096,
    -257,
    -256,
    -255,
    -17,
    -3,
    -1,
    1,
    2,
    3,
    7,
    10,
    15,
    16,
    100,
    181,
    255,
    256,
    257,
    4097,
    25173,
    i16::MAX,
];

/// Checks `expression` of `x` and `y` against `model`, for every `x` and each of `ys`.
fn check(expression: &str, ys: &[i16], model: impl Fn(i16, i16) -> i16) {
    let scratch = Scratch::with_main(&format!(
        "var int x, y, i; var Array inputs;
        let inputs = {INPUTS};
        while (Keyboard.keyPressed() = 0) {{
            let x = inputs[0];
            let y = inputs[1];
            let inputs = inputs + 2;
            let i = 0;
            while (i < {BATCH}) {{
                do Memory.poke(16384 + i, {expression});
                let x = x + 1;
                let i = i + 1;
            }}
        }}"
    ));
    for level in ["-O2", "-Os"] {
        scratch.hack(&format!("build . {level} -o rom.hack")).succeeds();
        let word = |line| u16::from_str_radix(line, 2).unwrap();
        let mut cpu = Cpu::new(&scratch.read("rom.hack").lines().map(word).collect::<Vec<_>>());
        cpu.stop_at.key_read = true;
        let firsts = || (0..=u16::MAX).step_by(BATCH);
        let batches = || ys.iter().flat_map(|&y| firsts().map(move |first| [first, y as u16]));
        let inputs: Vec<u16> = batches().flatten().collect();
        cpu.ram_mut()[INPUTS..][..inputs.len()].copy_from_slice(&inputs);
        assert_eq!(cpu.run(1 << 30), Stop::KeyRead);
        for [first, y] in batches() {
            assert_eq!(cpu.run(1 << 30), Stop::KeyRead);
            for (x, &result) in (first..=u16::MAX).zip(&cpu.ram()[16384..16384 + BATCH]) {
                let (x, y) = (x as i16, y as i16);
                assert_eq!(result as i16, model(x, y), "{expression} {level}, x = {x}, y = {y}");
            }
        }
    }
}

fn powers_of_two() -> impl Iterator<Item = i16> {
    (1..15).map(|bit| 1 << bit)
}

fn constants() -> Vec<i16> {
    EDGES.into_iter().chain(powers_of_two()).chain([-2, -64, 5, 11, 65, 1000, 10000]).collect()
}

#[test]
fn multiplication_by_constants() {
    constants()
        .into_par_iter()
        .for_each(|c| check(&format!("x * ({c})"), &[0], |x, _| x.wrapping_mul(c)));
}

#[test]
fn division_by_constants() {
    constants()
        .into_par_iter()
        .for_each(|c| check(&format!("x / ({c})"), &[0], |x, _| x.wrapping_div(c)));
}

#[test]
fn division_of_values_in_a_known_range() {
    powers_of_two().chain([3, 10, 100]).collect::<Vec<_>>().into_par_iter().for_each(|c| {
        for mask in [32767, 1023, 496] {
            check(&format!("(x & {mask}) / {c}"), &[0], |x, _| (x & mask) / c);
        }
        check(&format!("((x & 1023) - 600) / {c}"), &[0], |x, _| ((x & 1023) - 600) / c);
    });
}

#[test]
fn remainders() {
    constants().into_par_iter().for_each(|c| {
        check(&format!("x - ((x / ({c})) * ({c}))"), &[0], |x, _| x.wrapping_rem(c));
    });
    check("x - (y * (x / y))", &EDGES, i16::wrapping_rem);
}

#[test]
fn squares() {
    check("x * x", &[0], |x, _| x.wrapping_mul(x));
}

#[test]
fn multiplication_of_variables() {
    check("x * y", &EDGES, i16::wrapping_mul);
    check("y * x", &EDGES, i16::wrapping_mul);
}

#[test]
fn division_of_variables() {
    check("x / y", &EDGES, i16::wrapping_div);
    check("y / (x | ((x = 0) & 1))", &EDGES, |x, y| y.wrapping_div(x | i16::from(x == 0)));
}

#[test]
fn comparisons_are_signed_where_the_difference_overflows() {
    let ys = [i16::MIN, -20000, -1, 0, 1, 20000, i16::MAX];
    let both = |x: i16, y: i16| i16::from(x < y) | i16::from(x > y) << 1;
    check("((x < y) & 1) | ((x > y) & 2)", &ys, both);
    check("((x < (x - y)) & 1) | ((x > (x - y)) & 2)", &ys, |x, y| both(x, x.wrapping_sub(y)));
    for c in ys {
        check(&format!("((x < ({c})) & 1) | ((x > ({c})) & 2)"), &[c], both);
    }
}
