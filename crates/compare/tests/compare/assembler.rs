//! Assembly against a `.hack` text.

use hack_compare::Outcome;
use hack_driver::Rom;
use hack_source::Sources;
use rand::prelude::*;

use crate::seeds;

const PROGRAM: &str = "// Counts.\n@i\nM=1\n(LOOP)\n\n@i\nMD=M+1\n@LOOP\nD;JGT\n";
const LINES: [usize; 6] = [2, 3, 6, 7, 8, 9];
const WORDS: [u16; 6] = [16, 0xEFC8, 16, 0xFDD8, 2, 0xE301];

/// The summary and the help.
fn verdict(hack: &str) -> String {
    let mut sources = Sources::default();
    let assembly = hack_asm::assemble(sources.add("P.asm", PROGRAM), PROGRAM).unwrap();
    let mine = sources.add("P.hack", hack);
    match hack_compare::assembler(&Rom::new(assembly.words, assembly.compiled), mine, &sources) {
        Outcome::Agree(agreement) => format!("{} agree", agreement.steps),
        Outcome::Differ(it) => format!("{}; {}", it.summary(&sources), it.report.help.join("; ")),
    }
}

#[test]
fn any_wrong_bit_is_named_with_its_line() {
    assert_eq!(verdict(&hack_asm::write_hack(&WORDS).replace('\n', "\r\n\r\n")), "6 agree");
    for seed in seeds(100) {
        let (mut dice, mut words) = (StdRng::seed_from_u64(seed), WORDS);
        let at = dice.random_range(0..words.len());
        words[at] ^= 1 << dice.random_range(0..16);
        let verdict = verdict(&hack_asm::write_hack(&words));
        assert!(verdict.starts_with(&format!("P.asm:{}: ", LINES[at])), "{verdict}");
        assert!(
            verdict.contains(&format!("expected {:016b}, found {:016b}", WORDS[at], words[at]))
        );
    }
}

#[test]
fn the_cause_is_explained() {
    let with = |at: usize, line: &str| {
        let mut lines = WORDS.map(|word| format!("{word:016b}\n")).to_vec();
        lines.resize(lines.len().max(at + 1), String::new());
        lines[at] = line.to_owned();
        verdict(&lines.concat())
    };
    for (verdict, part) in [
        (with(3, "1111110111010000\n"), "the `dest` bits: expected 011, found 010"),
        (with(4, "0000000000000011\n"), "`LOOP` is a label with 2 instructions before it"),
        (with(2, "0000000000010001\n"), "`i` is the variable at 16"),
        (with(3, "111null011000\n"), "P.asm:7: `MD=M+1` is assembled wrongly"),
        (with(5, ""), "found the end of the file"),
        (with(6, "0000000000000000\n"), "P.hack:7: expected the end of the file after 6 words"),
    ] {
        assert!(verdict.contains(part), "{verdict}");
    }
}
