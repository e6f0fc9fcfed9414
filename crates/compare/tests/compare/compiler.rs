//! Jack against VM code.

use hack_compare::{Options, Outcome};
use hack_machine::{Machine, Mode, Vm};
use hack_source::{Sources, Span};
use hack_vm::{Module, Program};
use rand::prelude::*;

use crate::compilers::{Style, compile};
use crate::tally::Tally;
use crate::{JACK, load, seeds};

const STYLES: [Style; 2] = [Style::Book, Style::Contrary];
const LIMIT: u64 = 400_000;

/// Each class's name and lines.
type Output = Vec<(String, Vec<(String, Span)>)>;

struct Case {
    program: Program,
    sources: Sources,
    options: Options,
}

impl Case {
    fn of<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let (program, sources) = load(files);
        Self { program, sources, options: Options { limit: Some(LIMIT), ..Options::default() } }
    }

    fn generated(seed: u64) -> Self {
        let generated = hack_generator::Program::generate(seed);
        let mut case = Self::of(generated.files().iter().map(|it| (&it.0[..], &it.1[..])));
        case.options.keys = Some(generated.keys().collect());
        case
    }

    fn output(&self, style: Style) -> Output {
        let users = self.program.modules.iter().filter(|module| !module.built_in);
        let class = |module: &Module| {
            let file = module.commands.first()?.span.file;
            Some((module.name.clone(), compile(&self.sources, file, style)))
        };
        users.filter_map(class).collect()
    }

    fn parse(&self, output: &Output) -> Option<(Vec<Module>, Sources)> {
        let mut sources = self.sources.clone();
        let module = |(name, lines): &(String, Vec<(String, Span)>)| {
            let text: String = lines.iter().map(|line| format!("{}\n", line.0)).collect();
            hack_vm::parse(sources.add(format!("{name}.vm"), &text), name, &text).ok()
        };
        Some((output.iter().map(module).collect::<Option<_>>()?, sources))
    }

    fn compare(&self, output: &Output) -> (Outcome, Sources) {
        let (mine, sources) = self.parse(output).unwrap();
        (hack_compare::compiler(&self.program, &mine, &self.options, &sources).unwrap(), sources)
    }

    fn verdict(&self, output: &Output) -> String {
        crate::verdict(self.compare(output))
    }

    /// The heap and the screen at the end, if the code can be loaded.
    fn result(&self, output: &Output) -> Option<Vec<u16>> {
        let (mine, _) = self.parse(output)?;
        let own = |module: &Module| {
            mine.iter().find(|it| it.name == module.name).unwrap_or(module).clone()
        };
        let program = Program { modules: self.program.modules.iter().map(own).collect() };
        let mut vm = Vm::new(&program, Mode::Run, 0).ok()?;
        vm.stop_at.idle = true;
        self.options.keys.iter().for_each(|keys| vm.input_mut().play(keys.clone()));
        vm.run(LIMIT * 10);
        Some(vm.ram()[2048..].to_vec())
    }

    /// Seeds one mistake, and counts it if it changes the result.
    fn seed_mistake(&self, style: Style, seed: u64, tally: &mut Tally) {
        let mut output = self.output(style);
        let correct = self.result(&output);
        let mut dice = StdRng::seed_from_u64(seed);
        let lines = &mut output.choose_weighted_mut(&mut dice, |it| it.1.len()).unwrap().1;
        let at = dice.random_range(0..lines.len());
        let Some(wrong) = mistake(&lines[at].0, lines, &mut dice) else { return };
        let (right, owner) = lines[at].clone();
        let (name, line) = (self.sources.name(owner.file), self.sources.line(owner));
        let mistake =
            format!("{style:?} {seed}: {name}:{line}, vm {}: `{right}` to `{wrong}`", at + 1);
        lines[at].0 = wrong;
        if self.result(&output).is_some_and(|result| Some(result) != correct) {
            let (outcome, sources) = self.compare(&output);
            tally.add(&outcome, |difference| difference.place == owner, &mistake, &sources);
        }
    }
}

/// A command left out, or with another operator, segment, number, label or callee.
fn mistake(line: &str, lines: &[(String, Span)], dice: &mut StdRng) -> Option<String> {
    const SEGMENTS: [&str; 7] = ["constant", "local", "argument", "static", "this", "that", "temp"];
    const OPERATORS: [&str; 9] = ["add", "sub", "neg", "eq", "gt", "lt", "and", "or", "not"];
    let words: Vec<&str> = line.split(' ').collect();
    let name_in = |first: &str, dice: &mut StdRng| {
        let names = lines.iter().filter_map(|it| it.0.strip_prefix(first)?.split(' ').nth(1));
        names.choose(dice)
    };
    Some(match (&words[..], dice.random_range(0..4)) {
        (["label", _], _) => return None,
        (&[command, name, number], choice) if choice > 1 || command == "function" => {
            let number: u16 = number.parse().ok()?;
            format!(
                "{command} {name} {}",
                if choice == 3 { number + 1 } else { number.abs_diff(1) }
            )
        }
        (_, 0) => String::new(),
        (["call", _, count], _) => format!("call {} {count}", name_in("call", dice)?),
        ([command, _, index], _) => format!("{command} {} {index}", SEGMENTS.choose(dice)?),
        ([jump, _], _) => format!("{jump} {}", name_in("label", dice)?),
        _ => OPERATORS.choose(dice)?.to_string(),
    })
}

/// On the code for a class `Main` with these members, after each replacement in its text.
fn verdict(members: &str, style: Style, replacements: &[(&str, &str)]) -> String {
    let case = Case::of([("Main.jack", &format!("class Main {{\n{members}\n}}")[..])]);
    let mut output = case.output(style);
    let mut text = output[0].1.iter().map(|line| &line.0[..]).collect::<Vec<_>>().join("\n");
    for (right, wrong) in replacements {
        assert!(text.contains(right), "{text}");
        text = text.replace(right, wrong);
    }
    output[0].1 = vec![(text, Span::default())];
    case.verdict(&output)
}

#[test]
fn correct_compilers_raise_no_alarm() {
    for style in STYLES {
        let case = Case::of(JACK);
        assert_eq!(case.verdict(&case.output(style)), "Finished");
        for seed in 0..seeds(200).end.div_ceil(20) {
            let case = Case::generated(seed);
            let verdict = case.verdict(&case.output(style));
            assert!(!verdict.contains("expected"), "{style:?} {seed}: {verdict}");
        }
    }
}

#[test]
fn seeded_mistakes_are_named() {
    let case = Case::of(JACK);
    for style in STYLES {
        let mut tally = Tally::default();
        seeds(200).for_each(|seed| case.seed_mistake(style, seed, &mut tally));
        tally.check(&format!("{style:?}"), 95);
    }
}

#[test]
fn seeded_mistakes_in_generated_programs_are_named() {
    let mut tally = Tally::default();
    for program in 0..seeds(100).end.div_ceil(25) {
        let mut case = Case::generated(program);
        case.options.limit = Some(LIMIT * 10);
        for seed in program * 25..(program + 1) * 25 {
            case.seed_mistake(STYLES[seed as usize % 2], seed, &mut tally);
        }
    }
    tally.check("generated", 95);
}

#[test]
fn choices_that_the_book_leaves_open_are_followed_and_told() {
    let next = "static int n; static Array a;
        function int next() { let n = n + 1; let a = a + 10; return n; }";
    for (statement, style, note) in [
        ("if (2) { let n = 1; }", Style::Book, "an `if` takes only -1"),
        ("let n = 3; while (n) { let n = n - 1; }", Style::Contrary, "a `while` takes any value"),
        ("let a[Main.next()] = Main.next();", Style::Contrary, "works out `x` before"),
        ("let a[Main.next()] = 1;", Style::Book, "reads `a` before"),
        (r#"let a = "a\\b";"#, Style::Book, "a backslash"),
    ] {
        let main = format!("{next} function void main() {{ let a = 8000; {statement} return; }}");
        let verdict = verdict(&main, style, &[]);
        assert!(verdict.starts_with("Finished; ") && verdict.contains(note), "{verdict}");
    }
}

const SUM: &str = "function void main() { var int x, y;
let x = 3;
let y = x * 2;
if (y > x) {
  let x = y + x;
}
return; }";

#[test]
fn other_correct_code_is_accepted() {
    let doubled = [("push constant 2\ncall Math.multiply 2", "push local 0\nadd")];
    let spare_local =
        [("main 2", "main 3"), ("pop local 1", "pop local 2\npush local 2\npop local 1")];
    let any_result = [("push constant 0\nreturn", "return")];
    for replacements in [&doubled[..], &spare_local, &any_result] {
        assert_eq!(verdict(SUM, Style::Book, replacements), "Finished");
    }
    let exchanged = [("local 0", "local 9"), ("local 1", "local 0"), ("local 9", "local 1")];
    assert!(
        verdict(SUM, Style::Book, &exchanged).starts_with("Finished; in this VM code, variables")
    );
}

#[test]
fn a_mistake_is_told_in_the_words_of_the_source() {
    let wrong = "`Main.main` is compiled wrongly: expected";
    for (replacement, expected) in [
        (
            ("add", "sub"),
            format!("6: a statement of {wrong} x (local 0) = 9, found x (local 0) = 3"),
        ),
        (
            ("not\n", ""),
            format!("5: a statement of {wrong} to go on at line 6, found it going on at line 8"),
        ),
        (
            ("Main.main", "main"),
            format!("2: the start of {wrong} `function Main.main`, found no such function"),
        ),
        (("main 2", "main 1"), format!("2: the start of {wrong} 2 locals, found 1")),
    ] {
        assert_eq!(verdict(SUM, Style::Book, &[replacement]), format!("Main.jack:{expected}"));
    }
}

#[test]
fn a_program_that_waits_for_a_key_is_cut_short() {
    let main = "function void main() { while (Keyboard.keyPressed() = 0) {} return; }";
    assert_eq!(verdict(main, Style::Book, &[]), "Limit { reads_keys: true }");
}
