//! Runs the text files in `tests/`. Each has a comment, a `run:` line, its input, and the output that
//! is expected. `UPDATE_EXPECT=1 cargo test -p hack-opt` writes the outputs.
//!
//! | On the `run:` line | Does |
//! |---|---|
//! | `FRONT`, first | Takes the input as the VM code of `Main` |
//! | A pass's name, `INLINE`, `PRUNE`, `TAILS`, `BASE_CASES` | Runs that |
//! | `BACK` | Gives assembly |
//! | `small` | Weighs as `-Os` does |
//! | `positions` | Shows them; without it, registers are numbered in order |

#![expect(clippy::disallowed_macros, clippy::disallowed_methods, reason = "the tests are files")]

use std::path::Path;

use hack_asm::Compiled;
use hack_driver::{Build, BuiltIn, OS, Project};
use hack_source::FileId;
use hack_vm::Program;

use crate::analysis::calls::CallGraph;
use crate::analysis::effects::Effects;
use crate::analysis::summary::Summary;
use crate::front::Names;
use crate::front::table::Table;
use crate::ir::verify::{Form, verify};
use crate::ir::{Function, START, Unit, ssa};
use crate::passes::{self, Context, inline, prune, recursion};
use crate::plan::{LEAST_PRICE, Plan};
use crate::{Declined, back, front, pipeline};

const DIVIDER: &str = "=== becomes ===\n";

fn check_folder(name: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name);
    for file in folder.read_dir().unwrap() {
        let path = file.unwrap().path();
        println!("{}", path.display());
        let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let given = text.split(DIVIDER).next().unwrap();
        let (steps, input) = given.split_once("\nrun: ").unwrap().1.split_once("\n\n").unwrap();
        let output = output(&steps.split(' ').collect::<Vec<_>>(), input)
            .unwrap_or_else(|declined| declined.note().unwrap().headline);
        let whole = format!("{given}{DIVIDER}\n{}\n", output.trim_end());
        expect_test::expect_file![path].assert_eq(&whole);
    }
}

fn output(steps: &[&str], input: &str) -> Result<String, Declined> {
    let has_positions = steps.contains(&"positions");
    let plan = &if steps.contains(&"small") { Plan::smallest() } else { Plan::at(LEAST_PRICE) };
    let names = &Names::default();
    let (mut unit, table) = match steps[0] {
        "FRONT" => front::translate(&front::read(&with_sys(input), names, &[])?, plan)?,
        _ => (input.parse().unwrap(), Table::default()),
    };
    for &step in steps {
        match step {
            "FRONT" | "positions" | "small" => {}
            "INLINE" => inline_all(&mut unit, plan),
            "TAILS" => bodies(&mut unit).for_each(|it| drop(recursion::fold_tail_calls(it, plan))),
            "BASE_CASES" => recursion::test_in_callers(&mut unit, plan),
            "PRUNE" => prune::prune(&mut unit, &mut Summary::default()),
            "BACK" => {
                return Ok(assembly(
                    back::generate(&unit, &table, names, plan, 1000)?.0,
                    has_positions,
                ));
            }
            pass => run(&mut unit, pass, plan),
        }
    }
    if has_positions {
        return Ok(format!("{unit:#}"));
    }
    bodies(&mut unit).for_each(ssa::restore);
    let entries: Vec<i16> = table.entries.iter().map(|entry| entry.0).collect();
    Ok(if entries.is_empty() { unit.to_string() } else { format!("{unit}table {entries:?}") })
}

fn with_sys(main: &str) -> Program {
    let texts = [("Main", main), ("Sys", "function Sys.init 0\ncall Main.main 0\nreturn")];
    let module = |(file, (name, text))| hack_vm::parse(FileId(file), name, text).unwrap();
    Program { modules: (0..).zip(texts).map(module).collect() }
}

fn bodies(unit: &mut Unit) -> impl Iterator<Item = &mut Function> {
    unit.functions.iter_mut().filter(|function| !function.blocks.is_empty())
}

fn run(unit: &mut Unit, name: &str, plan: &Plan) {
    let at = passes::ALL.iter().position(|pass| pass.name == name).expect(name);
    let (summary, effects) = (Summary::default(), Effects::of(unit, &CallGraph::of(unit)));
    for function in bodies(unit) {
        Context::new(plan, &summary, Some(&effects)).run(function, &passes::ALL[at..=at]);
    }
}

fn inline_all(unit: &mut Unit, plan: &Plan) {
    let calls = CallGraph::of(unit);
    let mut inliner = inline::Inliner::new(unit, &calls, plan, true);
    for id in calls.bottom_up() {
        let mut function = unit.function(id).clone();
        inliner.inline_into(&mut function, unit);
        inliner.finish(id, &function);
        *unit.function_mut(id) = function;
    }
}

fn assembly(Compiled { listing, map }: Compiled, has_positions: bool) -> String {
    let mut words = map.words.iter().filter(|_| has_positions);
    let line = |line: &hack_asm::Line| {
        let innermost = line.is_instruction().then(|| words.next()).flatten().map(|word| word.site);
        let sites = innermost.into_iter().flat_map(|site| map.chain(site));
        let places = sites
            .filter_map(|site| site.span)
            .map(|span| format!(" {}:{:?}", span.file.0, span.range()));
        format!("{:16}{}", line.to_string(), places.collect::<String>()).trim_end().to_owned()
            + "\n"
    };
    listing.lines.iter().map(line).collect()
}

#[test]
fn front() {
    check_folder("front");
}

#[test]
fn passes() {
    check_folder("passes");
}

#[test]
fn back() {
    check_folder("back");
}

#[test]
fn whole_programs_print_and_parse_back_before_and_after_the_passes() {
    let game = BuiltIn::ALL[0];
    let generated = (0..8).map(|seed| {
        let files = hack_generator::Program::generate(seed).files();
        Project::of_texts(files.iter().map(|(name, text)| (&name[..], &text[..])))
    });
    let faulty = "function Main.main 0\npush static 0\nif-goto END\ncall No.where 0\npop static 0\nlabel END";
    let others = [game.project(None), Project::of_texts([("Main (2).vm", faulty)])];
    let prices = [LEAST_PRICE, f32::INFINITY].into_iter().cycle();
    for (project, plan) in generated.chain(others).zip(prices.map(Plan::at)) {
        let program = Build::new(&OS).program(&project, &mut |path| game.asset(path)).unwrap();
        let mut names = Names::of(program.classes());
        let (mut unit, table) =
            front::translate(&front::read(&program, &names, &[]).unwrap(), &plan).unwrap();
        assert!(format!("{unit:#}").parse::<Unit>().unwrap() == unit);
        pipeline::optimise(&mut unit, &table, &mut names, &plan, || Ok(())).unwrap();
        // Only the debug map has a use for these.
        unit.folded.clear();
        assert!(format!("{unit:#}").parse::<Unit>().unwrap() == unit);
    }
}

fn unit(code: &str) -> Unit {
    format!("function f; {code}").replace("; ", "\n").parse().unwrap()
}

const LOOP_AFTER_A_BRANCH: &str =
    "b0(v0):; if eq v0, 0 then b1() else b2(); b1():; jump b1(); b2():; return";

#[test]
fn the_verifier_finds_each_kind_of_fault() {
    use Form::*;
    let forms = [Reached, NoCopies, Used, Preheaders, NoBooleans, SignTests];
    for (code, fault) in [
        ("b0():; return v1", "v1 is used in b0 but not defined there"),
        ("b0(v0):; v0 = neg v0; return", "v0 is defined twice"),
        ("b0():; jump b0()", "an edge leads to the entry"),
        ("b0():; jump b1(); b1(v0):; return", "an edge from b0 has the wrong number of arguments"),
        ("b0():; return @s1", "b0 names a site that does not exist"),
        ("b0():; return; b1():; return", "`Reached` does not hold"),
        ("b0():; v0 = copy 1; return v0", "`NoCopies` does not hold"),
        ("b0(v0):; v1 = neg v0; return", "`Used` does not hold"),
        (LOOP_AFTER_A_BRANCH, "`Preheaders` does not hold"),
        ("b0(v0):; v1 = lt v0, 0; return v1", "`NoBooleans` does not hold"),
        ("b0(v0):; if eq v0, 1 then b1() else b1(); b1():; return", "`SignTests` does not hold"),
    ] {
        assert_eq!(verify(unit(code).function(START), &forms), Err(fault.into()));
    }
}

#[test]
#[cfg(debug_assertions)]
#[should_panic = "before SIGNS, in f: `Preheaders` does not hold"]
fn a_pass_out_of_order_is_named() {
    run(&mut unit(LOOP_AFTER_A_BRANCH), "SIGNS", &Plan::smallest());
}
