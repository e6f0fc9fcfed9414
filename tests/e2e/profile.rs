//! `hack profile`.

use std::collections::BTreeMap;

use hack_driver::{Build, Executable, Project};
use hack_machine::{Keys, Machine, Mode, Stop, Vm};
use serde_json::Value;

use crate::common::{LEVELS, OS, Scratch};

/// Has calls that are inlined, recursion both direct and mutual, text, frames and waiting.
const PROGRAM: &str = r#"class Main {
    function int twice(int x) { return x + x; }
    function int fib(int n) {
        if (n < 2) { return n; }
        return Main.fib(n - 1) + Main.fib(n - 2);
    }
    function int even(int n) {
        if (n = 0) { return 1; }
        return Main.odd(n - 1) + 1;
    }
    function int odd(int n) {
        if (n = 0) { return 0; }
        return Main.twice(Main.even(n - 1));
    }
    function void frame(int key) {
        do Memory.poke(20000, Main.fib(key) + Main.even(key * key));
        do Screen.drawLine(key, 100, 300 / key, 200);
        do Sys.wait(1);
        return;
    }
    function void main() {
        var int key;
        do Output.printString("</script><!--<script>document.body.remove()</script><b id=x>");
        let key = Keyboard.keyPressed();
        while (key > 0) {
            do Main.frame(key);
            let key = Keyboard.keyPressed();
        }
        return;
    }
}
"#;
const KEYS: [(u16, u64); 4] = [(3, 2), (9, 1), (4, 3), (0, 1)];
const RUN: &str = "profile . --headless --keys 3:2,9:1,4:3,0:1";

fn program() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("Main.jack", PROGRAM);
    scratch
}

fn json(scratch: &Scratch, command: &str) -> Value {
    serde_json::from_str(&scratch.hack(&format!("{command} --json")).succeeds().stdout).unwrap()
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

/// One field of each function in a list, by name.
fn by_name(functions: &Value, field: &str) -> BTreeMap<String, u64> {
    let entry = |it: &Value| (it["name"].as_str().unwrap().to_owned(), number(&it[field]));
    functions.as_array().unwrap().iter().map(entry).collect()
}

fn line(profile: &Value, file: &str, line: u32, field: &str) -> u64 {
    let mut lines = profile["lines"].as_array().unwrap().iter();
    number(&lines.find(|it| it["file"] == file && it["line"] == line).unwrap()[field])
}

#[test]
fn self_cycles_add_up_to_the_cycles_run() {
    let scratch = program();
    for level in LEVELS {
        for cycles in [0, 1, 12_345, 3_000_001] {
            let profile = json(
                &scratch,
                &format!("profile . --headless --keys 9:999 --cycles {cycles} {level}"),
            );
            assert_eq!(profile["cycles"], cycles);
            assert_eq!(by_name(&profile["functions"], "self_cycles").values().sum::<u64>(), cycles);
            let words = by_name(&profile["functions"], "rom_words").values().sum::<u64>();
            assert_eq!(words, number(&profile["rom_words"]));
        }
    }
}

#[test]
fn an_assembly_program_counts_as_on_paper() {
    let scratch = Scratch::new();
    // 4 words once; then 3 times a keyboard read in 2 words, and 4 words of counting; then 2 words.
    let source =
        "@3\nD=A\n@n\nM=D\n(POLL)\n@KBD\nD=M\n(COUNT)\n@n\nMD=M-1\n@POLL\nD;JGT\n(END)\n@n\nM=-1\n";
    scratch.write("Count.asm", source);
    let profile = json(&scratch, "profile Count.asm --headless --keys 0:9 --clock 600");
    let labels = |counts: [u64; 4]| {
        ["(start)", "POLL", "COUNT", "END"].map(String::from).into_iter().zip(counts).collect()
    };
    assert_eq!(by_name(&profile["functions"], "self_cycles"), labels([4, 6, 12, 2]));
    assert_eq!(by_name(&profile["functions"], "calls"), labels([1, 3, 3, 1]));
    assert_eq!(by_name(&profile["functions"], "rom_words"), labels([4, 2, 4, 2]));
    assert_eq!([2, 10, 15].map(|at| line(&profile, "Count.asm", at, "self_cycles")), [1, 3, 1]);
    let frames = &profile["frames"];
    assert_eq!(
        [&frames["count"], &frames["work"]["least"], &frames["work"]["worst"]].map(number),
        [2, 6, 6]
    );
    assert_eq!(frames["per_second"], 100.0);
    let by_label = json(&scratch, "profile Count.asm --headless --keys 0:9 --frame COUNT");
    assert_eq!(by_label["frames"]["work"], frames["work"]);
}

#[test]
fn call_counts_equal_the_vm_interpreters() {
    let project = Project::of_texts([("Main.jack", PROGRAM)]);
    let Ok(Executable::Vm(code)) = Build::new(&OS).load(&project, &mut |_| Err(String::new()))
    else {
        panic!()
    };
    let mut interpreter = Vm::new(&code, Mode::Run, 25_000_000).unwrap();
    interpreter.input_mut().play(Keys::from_iter(KEYS));
    interpreter.stop_at.idle = true;
    assert_eq!(interpreter.run(u64::MAX), Stop::Halted);
    // A run ends as it reaches Sys.halt, before that call's first word.
    let expected = interpreter.call_counts().filter(|&(name, _)| name != "Sys.halt");
    let expected: BTreeMap<_, _> = expected.map(|(name, calls)| (name.to_owned(), calls)).collect();
    assert_eq!(expected["Main.fib"], 2 * 5 + 109 + 3 * 9);
    for level in LEVELS {
        let mut calls = by_name(&json(&program(), &format!("{RUN} {level}"))["functions"], "calls");
        calls.retain(|name, calls| *calls > 0 && name != "Sys.halt");
        assert_eq!(calls, expected, "{level}");
    }
}

/// The two are worked out separately: totals from the calls under way, stacks from their tree.
#[test]
fn a_functions_total_is_the_sum_of_the_stacks_that_hold_it() {
    let scratch = program();
    for level in LEVELS {
        let profile = json(&scratch, &format!("{RUN} {level} --folded stacks"));
        let folded = scratch.read("stacks");
        let stacks: Vec<_> = folded.lines().map(|line| line.rsplit_once(' ').unwrap()).collect();
        let totals = by_name(&profile["functions"], "total_cycles");
        for (name, &total) in &totals {
            let holding = stacks.iter().filter(|(stack, _)| stack.split(';').any(|it| it == name));
            let sum: u64 = holding.map(|(_, cycles)| cycles.parse::<u64>().unwrap()).sum();
            assert_eq!(total, sum, "{name} at {level}");
        }
        assert!(folded.contains("Main.main;Main.frame;Main.even;Main.odd;Main.twice"), "{folded}");
        assert!(!folded.contains("Main.fib;Main.fib"));
        let recursive_line = line(&profile, "Main.jack", 5, "total_cycles");
        assert!((totals["Main.fib"] * 9 / 10..=totals["Main.fib"]).contains(&recursive_line));
    }
}

#[test]
fn shared_code_is_charged_to_the_line_that_runs_it() {
    let sum = "let a[0] = a[1] + a[2] + a[3] + a[4] + a[5] + a[6];";
    let scratch = Scratch::new();
    scratch.write(
        "Main.jack",
        format!(
            "class Main {{ function void main() {{ var Array a; var int key;
                while (true) {{ let key = Keyboard.keyPressed(); let a = key + 9000;
                if (key = 1) {{\n{sum}\nlet a[9] = 1; }}
                if (key = 2) {{\n{sum}\nlet a[9] = 0; }}
                if (key = 3) {{\n{sum}\nlet a[9] = -1; }}
                }} return; }} }}"
        ),
    );
    let profile = json(&scratch, "profile . --headless --keys 2:10,3:30 -Os");
    assert!(by_name(&profile["functions"], "rom_words")["(shared code)"] > 20);
    assert_eq!(by_name(&profile["functions"], "self_cycles")["(shared code)"], 0);
    let [never, seldom, often] =
        [4, 7, 10].map(|at| line(&profile, "Main.jack", at, "self_cycles"));
    assert!(never == 0 && seldom > 200 && often.abs_diff(3 * seldom) < 100, "{seldom} {often}");
}

#[test]
fn frames_keep_waiting_apart_from_work() {
    for level in LEVELS {
        let profile = json(&program(), &format!("{RUN} {level}"));
        let (frames, worst) = (&profile["frames"], &profile["frames"]["worst"]);
        assert_eq!([&frames["count"], &worst["number"]].map(number), [6, 3]);
        assert!(number(&frames["waiting"]["worst"]).abs_diff(25_000) < 500);
        assert_eq!(
            by_name(&worst["functions"], "self_cycles").values().sum::<u64>(),
            number(&worst["work"])
        );
        assert_eq!(
            by_name(&worst["functions"], "total_cycles")["Main.main"],
            number(&worst["work"])
        );
        let named = json(&program(), &format!("{RUN} {level} --frame Main.frame"));
        assert_eq!(named["frames"]["count"], 5);
    }
    program().hack(&format!("{RUN} --frame Main.frme")).exits(2).says("did you mean `Main.frame`?");
}

#[test]
fn the_table_follows_the_programs_text_even_after_a_fault() {
    let scratch = Scratch::with_main("do Output.printInt(7);\ndo Sys.wait(-1);");
    let outcome = scratch.hack("profile . --headless --top 99").exits(1).says("Main.jack:4");
    assert!(outcome.stdout.starts_with("7ERR1\n"));
    assert!(outcome.stdout.contains("Sys.error"));
}

#[test]
fn a_comparison_names_what_changed() {
    let scratch = program();
    let old = scratch.hack(&format!("{RUN} --json")).succeeds().stdout;
    let utf16 = [0xFEFF]
        .into_iter()
        .chain(old.replace('\n', "\r\n").encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    scratch.write("old.json", &old).write("utf16.json", utf16);
    let same = scratch.hack(&format!("{RUN} -q --compare utf16.json")).succeeds().stdout;
    assert!(same.contains("No function got faster or slower"), "{same}");
    scratch.write(
        "Main.jack",
        PROGRAM.replace("fib(key)", "fib(key + 3)").replace("key * key", "key"),
    );
    let changed = scratch.hack(&format!("{RUN} --compare old.json")).succeeds().stdout;
    let words = changed.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("slower Main.fib") && words.contains("faster Main.odd"), "{changed}");

    for (text, message) in
        [("", "not a profile"), (&old[..99], "bad.json:"), ("{\"version\":2}", "version 2")]
    {
        scratch
            .write("bad.json", text)
            .hack(&format!("{RUN} --compare bad.json"))
            .exits(1)
            .says(message);
    }
}

#[test]
fn many_short_frames_have_exact_figures() {
    let scratch = Scratch::new();
    // Frame number n takes 8 cycles and 2 more for each of (n & 127) + 1 turns.
    let source =
        "(POLL)\n@KBD\nD=M\n@n\nMD=M+1\n@127\nD=D&A\n(TURN)\n@TURN\nD=D-1;JGE\n@POLL\n0;JMP\n";
    scratch.write("Turns.asm", source);
    let mut cycles: Vec<u64> = (1..=20_000).map(|frame| 10 + 2 * (frame & 127)).collect();
    cycles.sort_unstable();
    let frames = &json(&scratch, "profile Turns.asm --headless --keys 0:20001")["frames"];
    let mean = cycles.iter().sum::<u64>() as f64 / 20_000.0;
    let expected = serde_json::json!({
        "least": 10, "mean": mean, "p99": cycles[19_799], "p99_is_rounded": false, "worst": 264
    });
    assert_eq!(frames["work"], expected);
    assert_eq!([&frames["count"], &frames["worst"]["number"]].map(number), [20_000, 127]);
}

/// The data that the page is drawn from.
fn page_data(scratch: &Scratch, command: &str) -> Value {
    scratch.hack(&format!("{command} --html page.html")).succeeds();
    let page = scratch.read("page.html");
    let (_, data) = page.split_once("id=\"data\">").unwrap();
    serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap()
}

fn numbers(value: &Value) -> Vec<u64> {
    value
        .as_array()
        .map_or_else(|| vec![number(value)], |all| all.iter().flat_map(numbers).collect())
}

/// A run stops just before the read that it has no key for, which is where a frame ends.
#[test]
fn the_worst_frame_is_the_difference_of_the_runs_that_end_before_and_after_it() {
    let scratch = program();
    for level in LEVELS {
        let [before, after, whole] = ["3:2", "3:2,9:1", "3:2,9:1,4:3,9:1,0:1"].map(|keys| {
            page_data(&scratch, &format!("profile . --headless --keys {keys} {level}"))
        });
        for field in ["words", "costs", "calls"] {
            let [before, after] = [&before, &after].map(|run| numbers(&run["work"][field]));
            let difference: Vec<u64> = after.iter().zip(before).map(|(a, b)| a - b).collect();
            assert_eq!(numbers(&whole["worst"][field]), difference, "{field} at {level}");
        }
    }
}

#[test]
fn a_lines_total_leaves_out_the_waiting_as_a_functions_does() {
    let scratch = program();
    let run = format!("{RUN} -O0");
    let profile = json(&scratch, &run);
    let waited = ["total_cycles", "waiting_cycles"].map(|it| line(&profile, "Main.jack", 26, it));
    assert_eq!(waited[1], number(&profile["waiting_cycles"]));
    let table = scratch.hack(&format!("{run} --top 999")).succeeds().stdout;
    let row = table.lines().find(|row| row.contains("Main.jack:26")).unwrap().replace(',', "");
    assert_eq!(row.split_whitespace().nth(2).unwrap(), (waited[0] - waited[1]).to_string());
}

#[test]
fn a_line_that_two_functions_share_counts_each_cycle_once() {
    let scratch = Scratch::new();
    scratch.write("Main.jack", PROGRAM.replace('\n', " "));
    for level in LEVELS {
        let profile = json(&scratch, &format!("{RUN} {level}"));
        let main = by_name(&profile["functions"], "total_cycles")["Main.main"];
        assert_eq!(line(&profile, "Main.jack", 1, "total_cycles"), main, "{level}");
    }
}

#[test]
fn too_many_stacks_are_cut_with_a_note_and_the_totals_stay_exact() {
    let scratch = Scratch::new();
    // Each level calls both functions of the next, which makes 2 to the 16th stacks.
    let level = |n: u32| {
        let calls = format!("do Main.a{0}(); do Main.b{0}();", n + 1);
        let body = if n < 15 { &calls } else { "" };
        format!(
            "function void a{n}() {{ {body} return; }}\nfunction void b{n}() {{ {body} return; }}\n"
        )
    };
    let main = "function void main() { do Main.a0(); do Main.b0(); do Sys.wait(1); return; }";
    let levels: String = (0..16).map(level).collect();
    scratch.write("Main.jack", format!("class Main {{\n{levels}{main}\n}}"));
    let profile = json(&scratch, "profile . --headless -O0 --folded stacks");
    let folded = scratch.read("stacks");
    let stacks: Vec<_> = folded.lines().map(|line| line.rsplit_once(' ').unwrap()).collect();
    let sum = |start: &str| -> u64 {
        let stacks = stacks.iter().filter(|(stack, _)| stack.starts_with(start));
        stacks.map(|(_, cycles)| cycles.parse::<u64>().unwrap()).sum()
    };
    assert!(stacks.len() < 50_100);
    assert_eq!(sum(""), number(&profile["cycles"]));
    assert_eq!(sum("(other stacks)"), number(&profile["other_stacks_cycles"]));
    let totals = by_name(&profile["functions"], "total_cycles");
    assert_eq!(totals["Main.a0"], totals["Main.b0"]);
    let waiting = by_name(&profile["functions"], "waiting_cycles");
    assert_eq!([waiting["Main.main"], totals["Sys.wait"]], [number(&profile["waiting_cycles"]); 2]);
    let table = scratch.hack("profile . --headless -O0").succeeds().stdout;
    assert!(table.contains("too many call stacks"), "{table}");
}
