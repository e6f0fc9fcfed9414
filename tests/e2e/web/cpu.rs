//! The page's CPU against the referee, however a run is cut up and whatever it skips.

use std::path::PathBuf;
use std::process::Command;

use hack_machine::Press;
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use serde_json::json;

use super::generate::{Case, case};
use super::{FOR_EVER, Program, assemble, execute};
use crate::browser::Browser;
use crate::common::seeds;

/// Gives the referee's last line, and the instructions that were really run. Like the referee's,
/// the ROM is full.
const RUN: &str = "
    const full = new Uint16Array(ROM_WORDS);
    full.set(rom);
    const machine = new Machine(markedCode(full), new Devices(1, new Folder(''))), { cpu } = machine;
    cpu.ram.set(ram);
    let readLimit = 0, turn = 0;
    for (const [code, reads] of keys) {
        machine.holdKey(code);
        readLimit += reads;
        while (cpu.keyReads < readLimit && cpu.cycles < cycles) {
            machine.run(Math.min(cycles, cpu.cycles + cuts[turn++ % cuts.length]), readLimit);
        }
    }
    const hash = cpu.ram.reduce((sum, word) => Math.imul(sum ^ word & 0xFFFF, 16777619), 2166136261);
    const ramHash = (hash >>> 0).toString(16).padStart(8, '0');
    return [`end cycles=${cpu.cycles} pc=${cpu.pc} a=${cpu.a} d=${cpu.d} ram=${ramHash}\\n`, cpu.work];";

struct Judge {
    program: Program,
    browser: Browser,
    referee: PathBuf,
}

impl Judge {
    fn new() -> Judge {
        let program = Program::with_main("");
        Judge { browser: program.on_desktop(), referee: program.folder.referee(), program }
    }

    /// Tells whether most of the cycles were skipped.
    fn compare(&self, seed: u64, case: Case, most_cycles: u64) -> bool {
        let Case { rom, ram, keys, mut random } = case;
        let (ram, cycles) = (&ram[..40], random.random_range(1..most_cycles));
        let keys: Vec<_> =
            keys.iter().map(|it| (it.code, it.reads)).chain([(1, FOR_EVER)]).collect();
        let script: Vec<_> = keys.iter().map(|(code, reads)| format!("{code}:{reads}")).collect();

        let folder = self.program.folder.write("rom.hack", hack_asm::write_hack(&rom));
        let mut command = Command::new(&self.referee);
        command.arg(folder.path("rom.hack"));
        command.args(["--cycles", &cycles.to_string(), "--keys", &script.join(",")]);
        for (address, value) in ram.iter().enumerate() {
            command.args(["--set", &format!("{address}={value}")]);
        }
        let expected = String::from_utf8(command.output().unwrap().stdout).unwrap();

        let cuts = [3, 100, 10_000, most_cycles].map(|most| random.random_range(1..most));
        let given = json!([rom, ram, keys, cycles, cuts]).to_string();
        let script = format!("const [rom, ram, keys, cycles, cuts] = JSON.parse('{given}'); {RUN}");
        let (end, work): (String, u64) = execute(&self.browser, &script);
        assert_eq!(end, expected, "seed {seed}");
        work < cycles / 2
    }
}

#[test]
#[ignore = "needs Chromium and ../shared"]
fn generated_roms_end_as_on_the_referee() {
    let judge = Judge::new();
    for seed in seeds(120) {
        judge.compare(seed, case(seed), 400_000);
    }
}

/// Loops that count, compare and read keys, with now and then something that spoils a skip.
fn counting_case(seed: u64) -> Case {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut text = String::from("(TOP) ");
    for label in 0..random.random_range(1..7) {
        let [cell, other] = [0; 2].map(|_| random.random_range(1..6));
        let number = random.random_range(0..32768) >> random.random_range(0..15);
        let jump = ["JGT", "JEQ", "JGE", "JLT", "JNE", "JLE"].choose(&mut random).unwrap();
        let sum = ["D+M", "D-M", "M-D", "!D", "-D", "D", "D&M", "D|M"].choose(&mut random).unwrap();
        let skip = format!("@L{label} D;{jump} @{other} M=M+1 (L{label})");
        text += &match random.random_range(0..14) {
            0 | 1 => format!("@{cell} M=M+1 "),
            2 => format!("@{cell} MD=M-1 {skip} "),
            3 => format!("@{number} D=A @{cell} M=D+M "),
            4 => format!("@{cell} D=M @{number} D=D-A {skip} "),
            5 => format!("@KBD D=M {skip} "),
            6 => format!("@KBD D=M @{cell} M=D+M "),
            7 => format!("@{cell} D=M @{other} D={sum} @{} M=D {skip} ", 10 + label),
            8 => format!("@{cell} D=M @{other} M={sum} "),
            9 => format!("@{number} D=A @20 M=D (L{label}) @20 MD=M-1 @L{label} D;JGT "),
            10 => format!("@{cell} D=M (L{label}) @L{label} D=D-1;JGT "),
            11 => format!("@{cell} A=M {} ", ["D=M", "M=1", "D=A"].choose(&mut random).unwrap()),
            12 => format!("D=D+1 @{cell} M=D "),
            _ => format!("@{cell} D=M @KBD M=D "),
        };
    }
    let rom = assemble(&(text + "@TOP 0;JMP"));
    let word = |_| *[0, u16::MAX, random.random()].choose(&mut random).unwrap();
    let ram = (0..40).map(word).collect();
    let press = |code| Press { code, reads: random.random_range(0..50_000) };
    let keys = [0, 3, 0, 130].map(press).into();
    Case { rom, ram, keys, random }
}

#[test]
#[ignore = "needs Chromium and ../shared"]
fn skipped_turns_end_as_on_the_referee() {
    let (judge, seeds) = (Judge::new(), seeds(200));
    let skips = |&seed: &u64| judge.compare(seed, counting_case(seed), 3_000_000);
    let skipped = seeds.clone().filter(skips).count();
    assert!(skipped > seeds.count() / 2, "only {skipped} were mostly skipped");
}
