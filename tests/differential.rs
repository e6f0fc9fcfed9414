//! Generated Jack programs do the same on the VM interpreter and at every optimisation level.
//!
//! ```sh
//! HACK_SEED=5000 HACK_PROGRAMS=100000 cargo test --release --test differential -- --nocapture
//! ```
//!
//! The first few failures are shrunk and written to `target/tmp/differential/SEED`, where
//! `hack run` takes them. `HACK_SHRINK` says how many.

#[path = "differential/checker.rs"]
mod checker;
mod common;
#[path = "differential/debugger.rs"]
mod debugger;
#[path = "differential/engines.rs"]
mod engines;
#[path = "differential/outcome.rs"]
mod outcome;
#[path = "differential/statics.rs"]
mod statics;
#[path = "differential/values.rs"]
mod values;
#[path = "differential/variables.rs"]
mod variables;

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use hack_asm::debug::Unwind;
use hack_asm::{Compute, Dest, Jump};
use hack_driver::{Build, Level, Options, Project};
use hack_generator::Program;
use hack_machine::{Fault, Machine, Mode, Stop, Vm};
use rayon::prelude::*;

use common::OS;
use outcome::{End, Outcome};

const LEVELS: [(Level, &str); 3] =
    [(Level::Standard, "-O0"), (Level::Speed, "-O2"), (Level::Size, "-Os")];
/// The search ends early at this many.
const MOST_FAILURES: usize = 40;

#[derive(Debug)]
struct Failure {
    /// Shrinking keeps these two.
    stage: &'static str,
    kind: &'static str,
    details: String,
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

/// The program's keys, as `--keys` takes them.
fn keys_flag(program: &Program) -> String {
    program.keys().map(|(code, reads)| format!("{code}:{reads}")).collect::<Vec<_>>().join(",")
}

fn messages(build: &Build<'_>) -> String {
    let errors = build.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    errors.map(|error| error.render(&build.sources, false)).collect::<Vec<_>>().join("\n")
}

fn vm_code(program: &Program, build: &mut Build<'_>) -> Result<hack_vm::Program, Failure> {
    let files = program.files();
    let project =
        Project::of_texts(files.iter().map(|(name, text)| (name.as_str(), text.as_str())));
    let code = build.program(&project, &mut |name| Err(format!("there is no {name}")));
    code.map_err(|_| Failure { stage: "Jack", kind: "refused", details: messages(build) })
}

/// Whether the course's emulators do with `word` what the hardware does.
fn runs_everywhere(word: u16) -> bool {
    let is_plain = |it: Compute| it.jump == Jump::Never || !it.dest.writes(Dest::A);
    word as i16 >= 0 || Compute::from_word(word).is_some_and(is_plain)
}

/// Tells whether the optimiser declined the program. It rightly does if a branch that is never
/// taken would use an address below the heap, as in `if (p = 16) { let p[0] = 1; }`.
fn check(program: &Program, seed: u64, levels: &[(Level, &'static str)]) -> Result<bool, Failure> {
    let mut is_declined = false;
    let mut build = Build::new(&OS);
    let code = vm_code(program, &mut build)?;
    let expected = Outcome::on_vm(&code, program.keys());
    if let End::Astray(details) = expected.end {
        return Err(Failure { stage: "VM", kind: "end", details });
    }
    for &(level, stage) in levels {
        let fail = |(kind, details)| Failure { stage, kind, details };
        let mut options = Options { level, ..Options::default() };
        // Some programs get a small ROM, so that all mixtures of quick and small code are tried.
        if seed % 8 == 7 {
            options.room = 1500 + (seed / 8 * 997 % 6000) as usize;
        }
        let rom = catch_unwind(AssertUnwindSafe(|| build.rom(&code, &options)))
            .map_err(|cause| {
                fail(("panic", cause.downcast().map_or_else(|_| String::new(), |text| *text)))
            })?
            .map_err(|error| fail(("refused", format!("{error:?} {}", messages(&build)))))?;
        if let Some(word) = rom.words.iter().find(|&&word| !runs_everywhere(word)) {
            return Err(fail(("instruction", format!("{word:016b}"))));
        }
        let has_books_frames = rom.map.words.iter().any(|word| word.unwind == Unwind::Standard);
        if has_books_frames && level != Level::Standard {
            let mut notes = build.diagnostics.iter().map(|it| it.render(&build.sources, false));
            if !notes.any(|note| note.contains("because it uses address")) {
                return Err(fail(("declined", "for no low address".to_owned())));
            }
            is_declined = true;
        }
        if let Some(difference) = Outcome::on_cpu(&rom, program.keys(), seed).difference(&expected)
        {
            return Err(fail(difference));
        }
    }
    Ok(is_declined)
}

/// Writes the smallest program found that fails in the same way, and says where.
fn shrink_and_save(seed: u64, failure: &Failure) -> String {
    let level: Vec<_> = LEVELS.into_iter().filter(|&(_, flag)| flag == failure.stage).collect();
    let fails_alike = |smaller: &Program| {
        check(smaller, seed, &level)
            .is_err_and(|own| (own.stage, own.kind) == (failure.stage, failure.kind))
    };
    let program = Program::generate(seed);
    let program = if failure.stage == "Jack" { program } else { program.shrink(fails_alike) };
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("differential").join(seed.to_string());
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    for (name, text) in program.files() {
        fs::write(folder.join(name), text).unwrap();
    }
    fs::write(folder.join("keys.txt"), keys_flag(&program)).unwrap();
    let details = check(&program, seed, &level).err().map(|own| own.details).unwrap_or_default();
    format!("seed {seed} shrinks to {}: {details}", folder.display())
}

#[test]
fn every_level_agrees_with_the_vm_interpreter() {
    let (first, programs) = (setting("HACK_SEED", 0), setting("HACK_PROGRAMS", 500));
    let (found, declined) = (AtomicUsize::new(0), AtomicU64::new(0));
    let failure = |seed| {
        let failure = match check(&Program::generate(seed), seed, &LEVELS) {
            Ok(is_declined) => {
                declined.fetch_add(is_declined.into(), Ordering::Relaxed);
                return None;
            }
            Err(failure) => failure,
        };
        eprintln!("seed {seed}, {}, {}: {}", failure.stage, failure.kind, failure.details);
        found.fetch_add(1, Ordering::Relaxed);
        Some((seed, failure))
    };
    let seeds = (first..first + programs).into_par_iter();
    let seeds = seeds.filter(|_| found.load(Ordering::Relaxed) < MOST_FAILURES);
    let failures: Vec<(u64, Failure)> = seeds.filter_map(failure).collect();
    let to_shrink = failures.par_iter().take(setting("HACK_SHRINK", 2) as usize);
    to_shrink.for_each(|(seed, failure)| eprintln!("{}", shrink_and_save(*seed, failure)));
    let seeds: Vec<u64> = failures.iter().map(|&(seed, _)| seed).collect();
    assert!(seeds.is_empty(), "these seeds fail: {seeds:?}");
    let declined = declined.into_inner();
    eprintln!("{programs} programs agree; {declined} of them got the book's mapping");
    assert!(declined <= programs / 500, "too few programs test the optimiser");
}

/// The interpreter and `-O0` share a layout, so they could agree on a program that breaks it.
#[test]
fn generated_programs_keep_out_of_the_compilers_ram() {
    (0..100).into_par_iter().for_each(|seed| {
        let program = Program::generate(seed);
        let code = vm_code(&program, &mut Build::new(&OS)).unwrap();
        let mut vm = Vm::new(&code, Mode::Script, Options::default().clock_hz).unwrap();
        vm.input_mut().play(program.keys().collect());
        (vm.stop_at.idle, vm.stop_at.request) = (true, true);
        match outcome::run_with_replies(&mut vm, u64::MAX) {
            Stop::Halted | Stop::Fault(Fault::Missing(_)) => {}
            // The course's emulator is stricter than the hardware about what is past the heap.
            Stop::Fault(Fault::OutsideSegment { address: 16384.., .. }) => {}
            stop => panic!("seed {seed}: {stop:?}"),
        }
    });
}

#[test]
fn generated_programs_end_in_every_way_but_mostly_run_through() {
    let run = |seed| {
        let program = Program::generate(seed);
        Outcome::on_vm(&vm_code(&program, &mut Build::new(&OS)).unwrap(), program.keys())
    };
    let outcomes: Vec<Outcome> = (0..400).into_par_iter().map(run).collect();
    let count =
        |test: fn(&Outcome) -> bool| outcomes.iter().filter(|outcome| test(outcome)).count();
    assert!(count(|outcome| outcome.end == End::Halted) > 320);
    assert!(count(|outcome| outcome.end == End::Error(3)) > 0);
    assert!(count(|outcome| matches!(outcome.end, End::Missing(_))) > 0);
    assert!(count(|outcome| matches!(outcome.end, End::Wild(_))) > 0);
    assert!(count(|outcome| outcome.key_reads > 0) > 100);
    assert!(count(|outcome| !outcome.requests.is_empty()) > 60);
}

#[test]
fn shrinking_keeps_a_program_sound() {
    let recurses =
        |program: &Program| program.files().iter().any(|(_, text)| text.contains("(depth - 1"));
    let (seed, program) =
        (0..).map(|seed| (seed, Program::generate(seed))).find(|(_, one)| recurses(one)).unwrap();
    let size =
        |program: &Program| program.files().iter().map(|(_, text)| text.len()).sum::<usize>();
    let smaller = program.clone().shrink(|smaller| {
        let result = check(smaller, seed, &[]);
        assert!(result.as_ref().err().is_none_or(|failure| failure.stage == "Jack"), "{result:?}");
        result.is_ok() && recurses(smaller)
    });
    assert!(recurses(&smaller) && size(&smaller) < size(&program));
}
