//! `hack profile`.

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use hack_build::{Build, Code, Project};
use hack_vm::interpreter::{Interpreter, Mode, Stop};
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
    let Ok(Code::Vm(code)) = Build::new(&OS).load(&project, &mut |_| Err(String::new())) else {
        panic!()
    };
    let mut interpreter = Interpreter::new(&code, Mode::Run, 25_000_000).unwrap();
    interpreter.set_key_script(KEYS);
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
#[cfg(unix)]
#[ignore = "needs Chromium"]
fn the_page_draws_and_a_click_shows_the_source() {
    use std::os::unix::fs::MetadataExt;

    let scratch = program();
    scratch.hack(&format!("{RUN} --html page.html")).succeeds();
    let probe = r##"<script>
        const count = (selector) => document.querySelectorAll(selector).length;
        const text = (id) => document.getElementById(id).textContent;
        const click = (selector) => document.querySelector(selector).click();
        const facts = { boxes: count("#flame div"), bars: count("#timeline g"), blocks: count("#rom div") };
        click('#functions [data-function="Screen.drawLine"]');
        facts.first = text("source-name");
        click('#flame [data-function="Main.main"]');
        Object.assign(facts, { second: text("source-name"), source: text("source"), injected: count("#x") });
        click("#source tr.code");
        facts.instructions = count("#assembly tr");
        document.body.textContent = `FACTS${JSON.stringify(facts).replace(/[<>&]/g, "_")}FACTS`;
    </script>"##;
    let page = scratch.read("page.html");
    assert!(!page.contains(" src=") && !page.contains(" href="));
    scratch.write("probed.html", page + probe);
    // Chromium refuses to start its sandbox as root.
    let is_root = fs::metadata(scratch.path("page.html")).unwrap().uid() == 0;
    let output = assert_cmd::Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--dump-dom"])
        .args(["--disable-background-networking", "--disable-component-update", "--disable-sync"])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", scratch.path("chromium").display()))
        .arg(scratch.path("probed.html"))
        .timeout(Duration::from_secs(300))
        .output()
        .unwrap();
    let dom = String::from_utf8(output.stdout).unwrap();
    let facts: Value = serde_json::from_str(dom.split("FACTS").nth(1).unwrap()).unwrap();
    assert!(
        ["boxes", "blocks", "instructions"].iter().all(|name| number(&facts[name]) > 2),
        "{facts}"
    );
    assert_eq!([&facts["bars"], &facts["injected"]].map(number), [6, 0]);
    assert_eq!(
        [&facts["first"], &facts["second"]],
        ["Screen.drawLine in Screen.jack", "Main.main in Main.jack"]
    );
    assert!(
        facts["source"].as_str().unwrap().contains("_/script__!--_script_document.body.remove()")
    );
}
