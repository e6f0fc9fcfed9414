//! What programs cost, in cycles and words, and how a full ROM or a profile changes that.

use rayon::prelude::*;
use serde_json::Value;

use crate::common::Scratch;

struct Cost {
    cycles: u64,
    words: u64,
    is_traded: bool,
}

#[track_caller]
fn cost(scratch: &Scratch, flags: &str) -> Cost {
    let run = scratch.hack(&format!("profile . --headless -q --json {flags}")).succeeds();
    let json: Value = serde_json::from_str(&run.stdout).unwrap();
    let built = scratch.hack(&format!("build . -o rom.hack {flags}")).succeeds();
    Cost {
        cycles: json["cycles"].as_u64().unwrap(),
        words: json["rom_words"].as_u64().unwrap(),
        is_traded: built.stderr.contains("speed was traded for size"),
    }
}

fn pixels(count: usize) -> String {
    let call = |n: usize| format!("do Screen.drawPixel({}, {});\n", n * n % 509, n * 37 % 251);
    (0..count).map(call).collect()
}

#[test]
fn an_empty_program_costs_next_to_nothing() {
    for level in ["-O2", "-Os"] {
        let Cost { cycles, words, .. } = cost(&Scratch::with_main(""), level);
        assert!(words < 100 && cycles < 200, "{level}: {words} words, {cycles} cycles");
    }
}

#[test]
fn a_string_literal_in_a_loop_takes_few_cycles() {
    const TURNS: u64 = 100;
    let with = |statement: &str| {
        let body = format!("var int i; while (i < {TURNS}) {{ {statement} let i = i + 1; }}");
        cost(&Scratch::with_main(&body), "").cycles
    };
    let each = (with("do Memory.poke(16384, \"Hello, world!\");") - with("")) / TURNS;
    assert!(each < 225, "{each}");
}

#[test]
fn a_loop_grows_slower_smoothly_as_it_fills_the_rom() {
    const TURNS: usize = 20;
    let measure = |calls: usize| {
        let body = format!("var int i; while (i < {TURNS}) {{ {} let i = i + 1; }}", pixels(calls));
        let cost = cost(&Scratch::with_main(&body), "");
        assert!(!cost.is_traded || cost.words > 24000, "{calls} calls: {} words", cost.words);
        (cost.cycles / (TURNS * calls) as u64, cost.is_traded)
    };
    let steps: Vec<_> = (4..26).into_par_iter().map(|step| measure(step * 300)).collect();
    assert!(!steps[0].1 && steps[steps.len() - 1].1, "{steps:?}");
    assert!(steps.windows(2).all(|pair| pair[1].0 <= pair[0].0 + 70), "{steps:?}");
}

/// Too large to be all fast. Only a run shows which of its two loops has the many turns.
fn two_pictures(turns: [u16; 2]) -> Scratch {
    let scratch = Scratch::new();
    let picture = |name: &str| {
        format!(
            "function void {name}(int turns) {{
                while (turns > 0) {{ {} let turns = turns - 1; }} return; }}",
            pixels(3500)
        )
    };
    let main = format!(
        "class Main {{ {} {} function void main() {{
            do Main.first(Keyboard.keyPressed() + {}); do Main.second(Keyboard.keyPressed() + {});
            return; }} }}",
        picture("first"),
        picture("second"),
        turns[0],
        turns[1]
    );
    scratch.write("Main.jack", main);
    scratch
}

fn screen(scratch: &Scratch, flags: &str) -> Vec<i16> {
    scratch.hack(&format!("run . --headless -q --dump 16384:24575 {flags}")).succeeds().dumped()
}

#[test]
fn a_profile_steers_the_rom_to_what_runs_and_a_stale_one_changes_no_result() {
    const USE: &str = "--use-profile counts.json";
    let [early, late] = [[40, 1], [1, 40]].map(two_pictures);
    let profile = |it: &Scratch| it.hack("profile . --headless -q --json").succeeds().stdout;
    for scratch in [&early, &late] {
        scratch.write("counts.json", profile(scratch));
        let (guessed, counted) = (cost(scratch, ""), cost(scratch, USE));
        assert!(guessed.is_traded);
        assert!(counted.cycles * 11 < guessed.cycles * 10, "{}", counted.cycles);
    }
    let expected = screen(&early, "--vm");
    let stranger = Scratch::with_main("do Output.printInt(Math.sqrt(Keyboard.keyPressed()));");
    for stale in [&late, &stranger] {
        early.write("counts.json", profile(stale));
        assert!(screen(&early, USE) == expected);
    }
    stranger.write("counts.json", late.read("counts.json"));
    assert!(screen(&stranger, USE) == screen(&stranger, "--vm"));
}

#[test]
fn a_profile_that_cannot_be_read_is_named_and_leaves_the_rom() {
    let scratch = Scratch::with_main("");
    scratch.write("rom.hack", "old").write("counts.json", "{\"version\": 1,");
    for (name, status) in [("counts.json", 1), ("absent.json", 2)] {
        scratch.hack(&format!("build . -o rom.hack --use-profile {name}")).exits(status).says(name);
    }
    assert_eq!(scratch.read("rom.hack"), "old");
}

#[test]
fn a_profile_is_never_written_over_by_the_build_that_reads_it() {
    let scratch = Scratch::with_main("");
    let profile = scratch.hack("profile . --headless -q --json").succeeds().stdout;
    scratch.write("counts.json", &profile);
    scratch.hack("build . -o counts.json --use-profile counts.json").exits(2);
    assert_eq!(scratch.read("counts.json"), profile);
}
