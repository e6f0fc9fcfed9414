//! Generated ROMs end as they do on the independent Hack computer in `../shared/referee`.

#![expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "it is a program")]

use std::path::Path;
use std::process::Command;

use hack_machine::{Cpu, Machine};
use rand::prelude::*;

use super::ENGINES;
use super::generate::{Case, case};

#[test]
#[ignore = "needs ../shared"]
fn every_engine_matches_the_referee() {
    let folder = tempfile::tempdir().unwrap();
    let (referee, file) = (folder.path().join("referee"), folder.path().join("rom.hack"));
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/referee/referee.c");
    let built = Command::new("cc").args(["-O2", "-o"]).arg(&referee).arg(source).status();
    assert!(built.unwrap().success());

    for seed in 5000..5120 {
        let Case { rom, ram, keys, mut random } = case(seed);
        std::fs::write(&file, hack_asm::write_hack(&rom)).unwrap();
        let cycles: u64 = random.random_range(1..400_000);
        let script: Vec<_> = keys.iter().map(|run| format!("{}:{}", run.code, run.reads)).collect();
        let mut command = Command::new(&referee);
        command.arg(&file).args(["--cycles", &cycles.to_string(), "--keys", &script.join(",")]);
        for (address, value) in ram[..40].iter().enumerate() {
            command.args(["--set", &format!("{address}={value}")]);
        }
        let expected = String::from_utf8(command.output().unwrap().stdout).unwrap();

        for engine in ENGINES {
            let mut cpu = Cpu::with_engine(&rom, engine);
            cpu.ram_mut()[..40].copy_from_slice(&ram[..40]);
            cpu.input_mut().play(keys.iter().map(|it| (it.code, it.reads)).collect());
            cpu.run(cycles);
            let mix = |hash: u32, &word: &u16| (hash ^ u32::from(word)).wrapping_mul(16_777_619);
            let hash = cpu.ram().iter().fold(2_166_136_261, mix);
            let (cycles, pc, a, d) = (cpu.cycles(), cpu.pc(), cpu.a() as i16, cpu.d() as i16);
            let end = format!("end cycles={cycles} pc={pc} a={a} d={d} ram={hash:08x}\n");
            assert_eq!(end, expected, "seed {seed}, {engine:?}");
        }
    }
}
