//! VM code against assembly.

use hack_asm::{Comp, Compiled, Compute, Dest, Jump, Line};
use hack_compare::{Difference, Options, Outcome};
use hack_driver::Rom;
use hack_machine::{Cpu, Engine, Machine};
use hack_source::{Sources, Span};
use hack_vm::Program;
use rand::prelude::*;

use crate::tally::Tally;
use crate::translators::{Owner, Style, translate};
use crate::{JACK, load, seeds};

const STYLES: [Style; 3] = [Style::Plain, Style::Shared, Style::Terse];
/// As `hack compare` sets them where there is no start-up code.
const POINTERS: [u16; 5] = [256, 300, 400, 3000, 3010];

struct Case {
    program: Program,
    sources: Sources,
}

impl Case {
    fn of(files: &[(&str, &str)]) -> Self {
        let (program, sources) = load(files.iter().copied());
        Self { program, sources }
    }

    /// [`JACK`] as `.vm` files, so that each command has a place of its own.
    fn with_functions() -> Self {
        let modules = load(JACK).0.modules;
        let texts: Vec<_> =
            modules.iter().map(|it| (format!("{}.vm", it.name), it.to_string())).collect();
        Self::of(&texts.iter().map(|(name, text)| (&name[..], &text[..])).collect::<Vec<_>>())
    }

    /// Commands with no function, as in project 7, in a loop of two turns.
    fn bare(seed: u64) -> Self {
        let mut dice = StdRng::seed_from_u64(seed);
        let mut text = "push constant 2\npop local 9\nlabel AGAIN\n".to_owned();
        let mut depth = 0;
        for _ in 0..60 {
            let segments = ["local", "argument", "this", "that", "temp", "static"];
            let word =
                format!("{} {}", segments.choose(&mut dice).unwrap(), dice.random_range(0..4));
            let binary = ["add", "sub", "and", "or", "eq", "lt", "gt"].choose(&mut dice).unwrap();
            let (line, change) = match dice.random_range(0..10) {
                0..=2 if depth >= 2 => (binary.to_string(), -1),
                3 if depth >= 1 => (["neg", "not"].choose(&mut dice).unwrap().to_string(), 0),
                4..=5 if depth >= 1 => (format!("pop {word}"), -1),
                6..=7 => (format!("push {word}"), 1),
                _ => (format!("push constant {}", dice.random_range(0..200)), 1),
            };
            (text, depth) = (text + &line + "\n", depth + change);
            if depth > 6 {
                (text, depth) = (text + "add\n", depth - 1);
            }
        }
        text += "push local 9\npush constant 1\nsub\npop local 9\npush local 9\nif-goto AGAIN\n";
        Self::of(&[("Bare.vm", &text)])
    }

    fn assemble(&self, text: &str) -> Option<(Rom, Sources)> {
        let mut sources = self.sources.clone();
        let assembly = hack_asm::assemble(sources.add("Mine.asm", text), text).ok()?;
        Some((Rom::new(assembly.words, assembly.compiled), sources))
    }

    fn compare(&self, text: &str, options: &Options) -> (Outcome, Sources) {
        let (rom, sources) = self.assemble(text).unwrap();
        (hack_compare::translator(&self.program, &rom, options, &sources).unwrap(), sources)
    }

    fn text(&self, style: Style) -> String {
        joined(&translate(&self.program, style))
    }

    fn verdict(&self, text: &str, options: &Options) -> String {
        crate::verdict(self.compare(text, options))
    }

    /// What a test script could see at the end: pointers, `temp 0` to 3, stack, segments and heap.
    fn result(&self, rom: &Rom) -> Vec<u16> {
        let mut cpu = Cpu::with_engine(&rom.words, Engine::Interpreter);
        let is_bare = self.program.modules.len() == 1;
        if is_bare {
            cpu.ram_mut()[..POINTERS.len()].copy_from_slice(&POINTERS);
        }
        cpu.stop_at.past_end = true;
        cpu.run(1_000_000);
        let ram = cpu.ram();
        let stack = 256..usize::from(ram[0]).clamp(256, 300);
        let parts =
            if is_bare { [0..9, stack, 300..ram.len()] } else { [1..3, 0..0, 2048..ram.len()] };
        parts.into_iter().flat_map(|part| &ram[part]).copied().collect()
    }

    /// Seeds one mistake, and counts it if it changes the result. The line named may be `leeway` off.
    fn seed_mistake(
        &self,
        mut lines: Vec<(String, Owner)>,
        leeway: u32,
        seed: u64,
        tally: &mut Tally,
    ) {
        let (correct, _) = self.assemble(&joined(&lines)).unwrap();
        let mut dice = StdRng::seed_from_u64(seed);
        let at = dice.random_range(0..lines.len());
        let Some(wrong) = mistake(&lines[at].0, &lines, &mut dice) else { return };
        let (right, owner) = (std::mem::replace(&mut lines[at].0, wrong), &lines[at].1.clone());
        let text = joined(&lines);
        if self.assemble(&text).is_none_or(|(rom, _)| self.result(&rom) == self.result(&correct)) {
            return;
        }
        let (outcome, sources) = self.compare(&text, &Options::default());
        let text_of = |span: Span| &sources.text(span.file)[span.range()];
        let is_exact = |difference: &Difference| {
            let is_start_up = difference.report.headline.starts_with("the start-up code");
            match owner {
                Owner::Command(span) => {
                    difference.place.file == span.file
                        && sources.line(difference.place).abs_diff(sources.line(*span)) <= leeway
                }
                Owner::Routine(name) => {
                    let names =
                        if leeway > 0 { &["call", "return", "lt", "gt"][..] } else { &[&name[..]] };
                    names.iter().any(|name| text_of(difference.place).starts_with(name))
                        || is_start_up && name == "call"
                }
                Owner::StartUp => is_start_up,
                Owner::FinalLoop => difference.report.headline.starts_with("the code runs on"),
            }
        };
        let place = match *owner {
            Owner::Command(span) => format!("line {} `{}`", sources.line(span), text_of(span)),
            _ => format!("{owner:?}"),
        };
        let mistake = format!("{seed}: {place}, asm {}: `{right}` to `{}`", at + 1, lines[at].0);
        tally.add(&outcome, is_exact, &mistake, &sources);
    }
}

fn joined(lines: &[(String, Owner)]) -> String {
    lines.iter().map(|line| format!("{}\n", line.0)).collect()
}

/// An instruction left out, or with another number, symbol, computation, destination or jump.
fn mistake(line: &str, lines: &[(String, Owner)], dice: &mut StdRng) -> Option<String> {
    if line.starts_with('(') {
        return None;
    }
    if dice.random_ratio(1, 4) {
        return Some(String::new());
    }
    let Some(mut compute) = Compute::from_text(line) else {
        let symbols = lines.iter().filter(|other| other.0.starts_with('@') && other.0 != line);
        return Some(match line[1..].parse::<u16>() {
            Ok(number) => format!("@{}", number.abs_diff(1) + 2 * u16::from(dice.random_bool(0.5))),
            Err(_) => symbols.choose(dice)?.0.clone(),
        });
    };
    match dice.random_bool(0.6) {
        true if compute.jump != Jump::Never => compute.jump = *Jump::ALL[1..].choose(dice)?,
        false if compute.dest != Dest::None => compute.dest = *Dest::ALL[1..].choose(dice)?,
        _ => compute.comp = *Comp::ALL.choose(dice)?,
    }
    Some(compute.to_string())
}

fn verdicts(vm_code: &str, options: &Options) -> [String; 3] {
    let case = Case::of(&[("T.vm", vm_code)]);
    STYLES.map(|style| case.verdict(&case.text(style), options))
}

/// With the first `right` of the plain translation replaced.
fn verdict_with(files: &[(&str, &str)], right: &str, wrong: &str) -> String {
    let case = Case::of(files);
    let (text, right) = (case.text(Style::Plain), right.replace(' ', "\n"));
    assert!(text.contains(&right), "{text}");
    case.verdict(&text.replacen(&right, &wrong.replace(' ', "\n"), 1), &Options::default())
}

#[test]
fn correct_translators_raise_no_alarm() {
    let uncalled =
        Case::of(&[("T.vm", "function T.f 1\npush local 0\nnot\npush constant 2\nadd\nreturn")]);
    for case in seeds(20).map(Case::bare).chain([Case::with_functions(), uncalled]) {
        let ours = hack_vm::translate(&case.program, 1).unwrap().listing.to_string();
        for text in STYLES.map(|style| case.text(style)).into_iter().chain([ours]) {
            assert_eq!(case.verdict(&text, &Options::default()), "Finished", "{text}");
        }
    }
}

#[test]
fn generated_programs_with_the_os_raise_no_alarm() {
    let mut compared = 0;
    for seed in 0..seeds(400).end.div_ceil(100) {
        let generated = hack_generator::Program::generate(seed);
        let files = generated.files();
        let case = Case::of(&files.iter().map(|it| (&it.0[..], &it.1[..])).collect::<Vec<_>>());
        let keys = Some(generated.keys().collect());
        let options = Options { keys, limit: Some(100_000), ..Options::default() };
        let ours = hack_vm::translate(&case.program, 1).unwrap().listing.to_string();
        for text in [ours, case.text(Style::Shared)].iter().filter(|it| case.assemble(it).is_some())
        {
            let verdict = case.verdict(text, &options);
            assert!(
                !verdict.contains("expected") && !verdict.contains("built-in"),
                "{seed}: {verdict}"
            );
            compared += 1;
        }
    }
    assert!(compared > 0);
}

#[test]
fn seeded_mistakes_are_named() {
    let with_functions = Case::with_functions();
    for style in STYLES {
        let mut tally = Tally::default();
        for seed in seeds(100) {
            for case in [&with_functions, &Case::bare(seed / 20)] {
                case.seed_mistake(translate(&case.program, style), 0, seed, &mut tally);
            }
        }
        tally.check(&format!("{style:?}"), 95);
    }
}

/// Our own translator joins commands, so that a neighbour may be named.
#[test]
fn seeded_mistakes_in_joined_commands_are_named_within_two_lines() {
    let (with_functions, mut tally) = (Case::with_functions(), Tally::default());
    for seed in seeds(100) {
        let Compiled { listing, map } = hack_vm::translate(&with_functions.program, 1).unwrap();
        let (mut address, mut is_routine) = (0, false);
        let owned = |line: &Line| {
            is_routine |= matches!(line, Line::Label(name) if name.contains("$call"));
            let owner = match map.span_at(address) {
                _ if is_routine => Owner::Routine("call".to_owned()),
                span => span.map_or(Owner::StartUp, Owner::Command),
            };
            address += usize::from(line.is_instruction());
            (line.to_string().trim().to_owned(), owner)
        };
        let lines = listing.lines.iter().filter(|it| !matches!(it, Line::Comment(_))).map(owned);
        with_functions.seed_mistake(lines.collect(), 2, seed, &mut tally);
    }
    tally.check("-O0", 85);
}

#[test]
fn any_settings_and_commands_come_to_a_verdict() {
    const COMMANDS: [&str; 14] = [
        "push constant 24576",
        "push constant 1",
        "pop pointer 1",
        "push that 0",
        "pop that 0",
        "pop local 3",
        "push argument 2",
        "pop static 1",
        "neg",
        "lt",
        "if-goto A",
        "goto A",
        "call T.f 1",
        "return",
    ];
    for seed in seeds(100) {
        let mut dice = StdRng::seed_from_u64(seed);
        let mut lines: Vec<&str> = (0..12).map(|_| *COMMANDS.choose(&mut dice).unwrap()).collect();
        lines.insert(dice.random_range(0..12), "label A");
        let case = Case::of(&[("T.vm", &format!("function T.f 2\n{}", lines.join("\n")))]);
        let value = *[0, 5, 256, 260, 2047, 2048, 24576, 30000, 65535].choose(&mut dice).unwrap();
        let settings = vec![(dice.random_range(0..5), value)];
        let options = Options { settings, limit: Some(1000), ..Options::default() };
        let verdict = case.verdict(&case.text(STYLES[seed as usize % 3]), &options);
        assert!(!verdict.contains("expected"), "{seed} {options:?} {lines:?}: {verdict}");
    }
}

#[test]
fn a_comparison_may_overflow() {
    let far_apart = "push constant 20000\npush constant 20000\nneg\n";
    let half_range = "push constant 0\npush constant 32767\nnot\n";
    let text = [far_apart, "gt\n", far_apart, "lt\nnot\n", half_range, "gt\n", half_range, "lt\n"];
    for verdict in verdicts(&text.concat(), &Options::default()) {
        assert!(verdict.starts_with("Finished; a comparison gives the wrong answer"), "{verdict}");
    }
}

#[test]
fn a_run_is_bounded_and_takes_keys() {
    let poll = "push constant 24576\npop pointer 1\nlabel A\npush that 0\npop static 0\ngoto A\n";
    let options = Options { limit: Some(1000), ..Options::default() };
    assert_eq!(verdicts(poll, &options), ["Limit { reads_keys: true }"; 3]);
    let options = Options { keys: "0:3,65:2".parse().ok(), ..options };
    assert_eq!(verdicts(poll, &options), ["KeysUsedUp"; 3]);
}

#[test]
fn words_that_are_the_translators_own_end_the_comparison() {
    for verdict in verdicts("push constant 13\npop pointer 1\npush that 0\n", &Options::default()) {
        assert!(verdict.contains("ends early: `that 0` is RAM[13]"), "{verdict}");
    }
}

const CALLS: [(&str, &str); 3] = [
    ("A.vm", "function A.set 0\npush constant 5\npop static 0\npush constant 0\nreturn\n"),
    ("B.vm", "function B.set 0\npush constant 6\npop static 0\npush constant 0\nreturn\n"),
    (
        "Sys.vm",
        "function Sys.init 0\npush constant 7\npop static 0\ncall A.set 0\npop temp 0\n\
         call B.set 0\npush static 0\nlabel END\ngoto END\n",
    ),
];

#[test]
fn statics_of_two_files_in_one_cell_are_blamed_on_the_second_pop() {
    let case = Case::of(&CALLS);
    let text = case.text(Style::Plain).replace("Sys.0", "static0").replace("B.0", "static0");
    assert_eq!(
        case.verdict(&text, &Options::default()),
        "B.vm:3: `pop static 0` is translated wrongly: expected a static (RAM[16]) to stay 7, found 6"
    );
}

#[test]
fn a_borrowed_temp_is_wrong_once_it_holds_a_result() {
    let case = Case::of(&CALLS);
    let verdict = case.verdict(&case.text(Style::Plain).replace("R13", "R5"), &Options::default());
    assert!(verdict.starts_with("B.vm:5: `return`") && verdict.contains("temp 0"), "{verdict}");
}

#[test]
fn start_up_code_is_checked() {
    let wrong = "Mine.asm:1: the start-up code is wrong: expected";
    assert_eq!(
        verdict_with(&CALLS, "@256", "@255"),
        format!("{wrong} SP = 261 on entry to `Sys.init`, found 260")
    );
    let bare = [("T.vm", "push constant 1\npop local 0\n")];
    assert_eq!(
        verdict_with(&bare, "@1", "@256 D=A @SP M=D @Sys.init 0;JMP @1"),
        format!("{wrong} none, found a call of `Sys.init`, which the program lacks")
    );
    assert_eq!(verdict_with(&bare, "@1", "@256 D=A @SP M=D @700 D=A @LCL M=D @1"), "Finished");
}

#[test]
fn a_wrong_jump_is_blamed_though_the_next_commands_look_right() {
    let text = "push constant 1\nif-goto B\npush constant 4\npush constant 5\n\
                label B\npush constant 4\npush constant 6\n";
    assert_eq!(
        verdict_with(&[("T.vm", text)], "D;JNE", "D;JLT"),
        "T.vm:2: `if-goto B` is translated wrongly: expected a jump to `B` (Mine.asm:29), found no jump"
    );
}

#[test]
fn code_after_the_last_command_must_do_no_harm() {
    assert_eq!(
        verdict_with(&[("T.vm", "push constant 1\n")], "M=M+1", "M=M+1 (EQ) @SP A=M-1 M=0"),
        "T.vm:1: the code runs on after the last command: expected the top of the stack (RAM[256]) = 1, found 0"
    );
}
