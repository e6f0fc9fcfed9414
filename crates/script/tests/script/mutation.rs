//! Damaged files of each kind that a script reads are either run or refused with a place.

use hack_machine::{Machine, Mode, Vm};
use hack_script::Verdict;
use hack_source::{Diagnostic, FileId, Sources};
use hack_vm::Program;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::run;

const ASM: &str = "// Sums.\n@i\nM=1 /* one */\n(LOOP)\nD=M[i]\n@32767\nAD=D|A;JLT\n@LOOP 0;JMP\n.word 1000000000000001\n";
const HACK: &str = "0000000000000010\n1110110000010000\r\n0000000000000000\n1110001100001111\n";
const VM: &str = "function Sys.init 2 // Starts.\npush constant 3000\npop pointer 1\nlabel A\npush that 1\n\
    call Memory.alloc 1\npop static 3\npush static 3\ncall Memory.deAlloc 1\nif-goto A\npush local 1\nreturn\n\
    function Memory.alloc 0\npush argument 0\npush pointer 1\nadd\nreturn\n\
    function Memory.deAlloc 1 /* no */\npush temp 7\nnot\npush this 0\nlt\nreturn\n";
const SCRIPTS: [&str; 3] = [
    "load T.asm, output-file T.out, compare-to T.cmp, output-list RAM[16]%D1.6.1 PC%X0.4.0;\n\
     set RAM[0] %B11, echo \"a\"; repeat 3 { ticktock; } /* b */ while PC <> 7 { ticktock, } output;\n",
    "load, output-list line%S1.9.1 local[1]%D1.6.1; set sp 261, set local 261, set line 1,\n\
     repeat 9 { vmstep; output; } set that[2] -1; // c\n",
    "load T.hdl, output-list time%S1.4.1 out%D1.6.1 PC[]%X0.4.0 RAM8[7]; ROM32K load T.asm, set in -2,\n\
     set RAM8[1] 2, eval, repeat 3 { tick, tock, output; } while key <> 75 { tick, tock; }\n",
];
const CHIP: &str = "CHIP T { IN in[16]; OUT out[16]; PARTS: PC(in=in, inc=in[0], out[0..14]=x);\n\
    ROM32K(address=x, out=y); RAM8(in=y, load=true, out=out); Keyboard(out=key); }";
const COMPARISON: &str = "|RAM[16] | PC |\r\n|      1 |****|\n";
const SCRAPS: [&str; 24] = [
    "\n",
    "\r",
    " ",
    "\0",
    "é",
    "\u{2028}",
    "𝄞",
    "/*",
    "*/",
    "//",
    "\"",
    "[",
    "]",
    "(",
    "{",
    "}",
    ";",
    "=",
    "-",
    "%",
    "0",
    "32767",
    "65535",
    "99999999999999999999",
];

fn mutants(clean: &str) -> impl Iterator<Item = String> {
    let mut random = StdRng::seed_from_u64(7);
    (0..1500).map(move |_| {
        let mut text = clean.to_owned();
        for _ in 0..random.random_range(1..4) {
            let mut range = |text: &str| {
                let start = text.floor_char_boundary(random.random_range(0..=text.len()));
                start..text.floor_char_boundary(start + [0, 1, 4, 20].choose(&mut random).unwrap())
            };
            let (hole, copied) = (range(&text), range(clean));
            let scrap =
                if random.random() { &clean[copied] } else { SCRAPS.choose(&mut random).unwrap() };
            text.replace_range(hole, scrap);
        }
        text
    })
}

/// Gives each mutant to `read`, which must accept some and refuse others.
fn survives(clean: &str, read: impl Fn(FileId, &str) -> Result<(), Vec<Diagnostic>>) {
    let mut refused = 0;
    for text in mutants(clean) {
        let mut sources = Sources::default();
        let Err(errors) = read(sources.add("T", &text), &text) else { continue };
        refused += 1;
        assert!(errors.iter().any(Diagnostic::is_error), "{text:?}");
        assert!(errors.iter().all(|it| it.render(&sources, false).contains("T:")), "{text:?}");
    }
    assert!((100..1480).contains(&refused), "{refused}");
}

#[test]
fn assembly() {
    survives(ASM, |file, text| {
        let assembly = hack_asm::assemble(file, text)?;
        assert_eq!(
            hack_asm::assemble(file, &assembly.compiled.listing.to_string())?.words,
            assembly.words
        );
        Ok(())
    });
}

#[test]
fn machine_code() {
    survives(HACK, |file, text| hack_asm::read_hack(file, text).map(drop));
}

#[test]
fn vm_code() {
    survives(VM, |file, text| {
        let program = Program { modules: vec![hack_vm::parse(file, "Sys", text)?] };
        assert!(hack_vm::translate(&program, 1_000_000)?.listing.words().is_ok(), "{text:?}");
        for mode in [Mode::Run, Mode::Checked, Mode::Script] {
            let mut vm = Vm::new(&program, mode, 1_000_000)?;
            vm.run(10_000);
            assert!(vm.calls().len() <= 2049);
        }
        Ok(())
    });
}

#[test]
fn scripts_and_comparison_files() {
    let with = |script: &str, comparison: &str| {
        let (report, said) =
            run(script, &[("T.asm", ASM), ("Sys.vm", VM), ("T.cmp", comparison), ("T.hdl", CHIP)]);
        let failed = matches!(report.verdict, Verdict::Failed(_));
        assert!(
            !failed || said.contains("T.tst:") || said.contains("T.cmp:"),
            "{script:?}: {said}"
        );
        failed
    };
    for script in SCRIPTS {
        assert!(!with(script, COMPARISON), "{script}");
        assert!(mutants(script).filter(|mutant| with(mutant, COMPARISON)).count() > 100);
    }
    assert!(mutants(COMPARISON).filter(|mutant| with(SCRIPTS[0], mutant)).count() > 100);
}
