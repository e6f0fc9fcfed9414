//! What the optimiser promises beyond equal results: fitting, declining, and the same ROM each
//! time.

use std::fmt::Write;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::common::{Scratch, seeds, shared};

fn lines(count: usize, line: impl FnMut(usize) -> String) -> String {
    (0..count).map(line).collect::<Vec<_>>().join("\n")
}

/// Returns the heap and the screen, having checked that each level optimises the program and
/// leaves what the oracle does.
#[track_caller]
fn agreed_memory(scratch: &Scratch) -> Vec<i16> {
    let memory = |how| {
        scratch.hack(&format!("run . --headless -q {how} --dump 2048:24575")).succeeds().dumped()
    };
    let expected = memory("--vm");
    for level in ["-O2", "-Os"] {
        ir(scratch, level);
        assert!(memory(level) == expected, "{level} differs from the VM interpreter");
    }
    expected
}

/// Fails for a program that gets the standard mapping.
#[track_caller]
fn ir(scratch: &Scratch, flags: &str) -> String {
    scratch.hack(&format!("build . --emit ir -o - {flags}")).succeeds().stdout
}

fn word_at(memory: &[i16], address: usize) -> i16 {
    memory[address - 2048]
}

fn rom_words(scratch: &Scratch, flags: &str) -> usize {
    scratch.hack(&format!("build . -o rom.hack {flags}")).succeeds();
    scratch.read("rom.hack").lines().count()
}

#[test]
fn a_comparison_that_folds_after_it_was_lowered_is_still_right() {
    let scratch = Scratch::with_main(
        "var Array t; var int i; let t = 9000;
        while (i < 3) { let t[i] = i - 2; let i = i + 1; }
        let i = 0;
        while (i < 3) {
            let t[i + 3] = (~t[i]) + 77 = 77;
            let t[i + 6] = ((~(t[i] / 2)) + 1) > 0;
            let i = i + 1;
        }",
    );
    assert_eq!(agreed_memory(&scratch)[9003 - 2048..][..6], [0, -1, 0, -1, 0, 0]);
}

#[test]
fn each_read_of_a_field_over_the_keyboard_is_made_however_the_object_got_there() {
    let own_memory = "class Memory { function void init() { return; }
        function int alloc(int size) { return 24575; } }";
    let ways = [
        ("let it = 24575;", None),
        ("let kept = 24575; let it = Main.kept();", None),
        ("let ram[0] = 24575; let it = ram[0];", None),
        ("let it = 24570; while (it < 24575) { let it = it + 1; }", None),
        ("let it = Main.new();", Some(own_memory)),
    ];
    for (way, memory) in ways {
        let scratch = Scratch::new();
        let sys = "class Sys { function void init() { do Main.main(); while (true) {} return; } }";
        let main = format!(
            "class Main {{
                static Main kept;
                field int pixels, code;
                constructor Main new() {{ return this; }}
                function Main kept() {{ return kept; }}
                method int await() {{ while (code = 0) {{}} return code; }}
                method int change() {{ return code - code; }}
                method int skip() {{ var int unused; let unused = code; return code; }}
                function void main() {{
                    var Main it; var Array ram; let ram = 8000; {way}
                    let ram[1] = it.await(); let ram[2] = it.change(); let ram[3] = it.skip();
                    return;
                }}
            }}"
        );
        scratch.write("Main.jack", main).write("Sys.jack", sys);
        if let Some(memory) = memory {
            scratch.write("Memory.jack", memory);
        }
        ir(&scratch, "");
        for how in ["--vm", "-O0", "-O2", "-Os"] {
            let keys = "0:3,65:2,70:1,66:1,67:1,68:1";
            let run =
                scratch.hack(&format!("run . --headless {how} --keys {keys} --dump 8001:8003"));
            assert_eq!(run.succeeds().dumped(), [65, 4, 68], "{how}: {way}");
        }
    }
}

#[test]
fn a_loop_that_checks_its_objects_is_right_for_those_in_the_heap_and_on_the_keyboard() {
    let scratch = Scratch::new();
    let main = "class Main {
        field int word;
        method int mix() { return word + word + word + word - word + word - word + word - word; }
        function void main() {
            var Array all; var Main it; var int i;
            let all = 8000; let all[0] = 8010; let all[1] = 24576; let all[10] = 7;
            while (all[i] > 0) { let it = all[i]; let all[i] = it.mix(); let i = i + 1; }
            return;
        }
    }";
    scratch.write("Main.jack", main);
    let ir = ir(&scratch, "");
    assert_eq!(ir.matches("peek_field").count(), 1 + 9, "{ir}");
    let keys = "1:1,2:1,4:1,8:1,100:1,16:1,32:1,64:1,128:1";
    let run = scratch.hack(&format!("run . --headless --keys {keys} --dump 8000:8001"));
    assert_eq!(run.succeeds().dumped(), [21, -165]);
}

#[track_caller]
fn gives_on_keys(body: &str, keys: &str, expected: i16) {
    let scratch = Scratch::with_main(body);
    for how in ["--vm", "-O2", "-Os"] {
        let run = scratch.hack(&format!("run . --headless {how} --keys {keys} --dump 8000:8000"));
        assert_eq!(run.succeeds().dumped(), [expected], "{how}: {body}");
    }
}

#[test]
fn a_word_that_both_sides_of_a_branch_read_may_be_written_by_the_loop() {
    for (test, sign) in [("k > 9", 1), ("k < 9", -1)] {
        let body = format!(
            "var Array t, u; var int k, n, i, sum;
            let k = Keyboard.keyPressed() & 1023; let n = Keyboard.keyPressed();
            let t = 3000; let u = 4000;
            while (i < n) {{
                if ({test}) {{ let sum = sum + t[k * 4]; }} else {{ let sum = sum - t[k * 4]; }}
                let u[i & 7] = i + 5; let i = i + 1;
            }}
            do Memory.poke(8000, sum);"
        );
        gives_on_keys(&body, "250:1,50:1,0:5", sign * 1253);
    }
}

#[test]
fn an_update_of_the_keyboard_reads_its_operands_in_order() {
    let body = "var Array a, b; var int difference;
        let a = Keyboard.keyPressed() + 24575; let b = Keyboard.keyPressed() + 24575;
        let a[0] = 0; let difference = a[0] - b[0]; let a[0] = difference;
        do Memory.poke(8000, difference);";
    gives_on_keys(body, "1:2,70:1,20:1,0:5", 50);
}

#[test]
fn a_repeated_loop_is_right_for_any_start_of_its_counter() {
    for (start, turns) in [(-23, 23), (-1, 1), (0, 1), (32760, 1), (32765, 1), (32766, 1)] {
        let body = format!(
            "var Array word; var int count, turns; var boolean more;
            let word = 9000; let count = Keyboard.keyPressed() + ({start}); let more = true;
            while (more) {{
                let word[0] = 1; let word = word + 1; let count = count + 1; let more = count < 0;
            }}
            do Memory.poke(8000, word - 9000);"
        );
        gives_on_keys(&body, "0:5", turns);
    }
}

#[test]
fn a_function_with_too_many_values_in_use_gets_the_standard_mapping() {
    let (keys, sums) = ("push that 0,".repeat(2100), "add,".repeat(2099));
    let deep = with_vm(&format!("push constant 24576, pop pointer 1, {keys} {sums} {POKE_8000}"));
    deep.hack("build . -o rom.hack").succeeds().says("`Main.main` has too many values in use");
}

#[test]
fn a_table_takes_little_over_two_words_a_value_whatever_the_values() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut value = |_| match random.random_range(0..6) {
        pick @ 0..4 => [0, i16::MIN, -1, i16::MAX][pick],
        _ => random.random(),
    };
    let values: Vec<i16> = (0..3000).map(&mut value).collect();
    let stores = lines(values.len(), |at| format!("let t[{at}] = {};", values[at]));
    let scratch = Scratch::with_main(&format!("var Array t; let t = 9000; {stores}"));
    assert_eq!(agreed_memory(&scratch)[9000 - 2048..][..values.len()], values);
    assert!(
        rom_words(&scratch, "-Os")
            < rom_words(&Scratch::with_main(""), "-Os") + values.len() * 22 / 10
    );
}

#[test]
fn hot_data_is_packed_only_when_the_rom_is_full_and_the_build_says_so() {
    let program = |count| {
        let poke = |at: usize| {
            format!(
                "do Memory.poke(base + {0}, {1} | Memory.peek(base + {0}));",
                at + at / 7,
                at * 77 % 30011
            )
        };
        Scratch::with_main(&format!(
            "var int base; let base = 16384; while (base < 16386) {{ {} let base = base + 1; }}",
            lines(count, poke)
        ))
    };
    assert_eq!(
        program(500).hack("build . -o rom.hack").succeeds().stderr.matches("traded").count(),
        0
    );
    let large = program(6000);
    large.hack("build . -o rom.hack").succeeds().says("speed was traded for size");
    agreed_memory(&large);
}

#[test]
fn a_fault_in_packed_calls_names_its_own_line() {
    let pixel = |at: usize| {
        format!("do Screen.drawPixel({}, {});", if at == 37 { 512 } else { at * at % 500 }, at % 7)
    };
    let scratch = Scratch::with_main(&lines(60, pixel));
    // The 60 calls are one, in a loop over the table.
    let ir = ir(&scratch, "-Os");
    assert!(ir.contains("fetch") && ir.matches("enter Screen.drawPixel").count() == 1, "{ir}");
    for level in ["-O2", "-Os"] {
        scratch.hack(&format!("run . --headless {level}")).exits(1).says("Main.jack:40");
    }
}

/// `count` ends by calling itself, until it has taken `steps`, and then does `last`.
fn tail_calls(steps: &str, last: &str) -> Scratch {
    let scratch = Scratch::new();
    let main = format!(
        "class Main {{
            function int count(int left, int sum) {{
                if (left = 0) {{ {last} return sum; }}
                return Main.count(left - ({steps}), sum + left);
            }}
            function void main() {{
                var int i;
                while (i < 50) {{
                    do Memory.poke(8000 + i, Main.count(Keyboard.keyPressed() + 40, i));
                    let i = i + 1;
                }}
                return;
            }}
        }}"
    );
    scratch.write("Main.jack", main);
    scratch
}

#[test]
fn a_backtrace_says_where_tail_calls_were_folded() {
    assert_eq!(word_at(&agreed_memory(&tail_calls("1", "")), 8007), 827);
    let run = tail_calls("1", "do Sys.error(9);").hack("run . --headless").exits(1);
    run.says("tail calls from Main.jack:4").says("Main.jack:3").says("Main.jack:9");
}

#[test]
fn tail_calls_without_end_still_overflow() {
    tail_calls("0", "").hack("run . --headless").exits(1).says("stack overflow");
}

#[test]
fn a_listing_has_each_line_above_its_instructions_and_names_the_cells() {
    let scratch = Scratch::new();
    let main = "class Main {
        static int total;
        function void main() {
            var int key, sum;
            while (sum < 900) {
                let key = Keyboard.keyPressed();
                let sum = sum + key;
                if (key = 65) { let total = total + sum; }
            }
            do Memory.poke(8000, total);
            return;
        }
    }";
    scratch.write("Main.jack", main);
    for level in ["-O0", "-O2", "-Os"] {
        scratch.hack(&format!("build . {level} -o listing.asm")).succeeds();
        let listing = scratch.read("listing.asm");
        assert!(listing.contains("// Main.jack:7: let sum = sum + key;\n"), "{listing}");
        for name in ["sum", "Main.total"].into_iter().filter(|_| level != "-O0") {
            let names = |line: &str| line.contains('@') && line.ends_with(&format!("// {name}"));
            assert!(listing.lines().any(names), "{name} in {listing}");
        }
        scratch.hack("build listing.asm -o again.hack").succeeds();
        rom_words(&scratch, level);
        assert!(scratch.read("again.hack") == scratch.read("rom.hack"));
        for made in ["listing.asm", "again.hack", "rom.hack"] {
            std::fs::remove_file(scratch.path(made)).unwrap();
        }
    }
}

#[test]
fn a_cell_that_changes_hands_in_a_statement_has_each_name_in_its_place() {
    let scratch = Scratch::with_main(
        "var Array words; var int word; let words = Keyboard.keyPressed();
        while (Keyboard.keyPressed() > 0) { let words = words + 2; }
        let word = words[6];
        while (Keyboard.keyPressed() > 0) { do Memory.poke(8000, word); }",
    );
    scratch.hack("build . -Os -o listing.asm").succeeds();
    let listing = scratch.read("listing.asm");
    let statement = listing.split_once("let word = words[6];").unwrap().1.lines();
    let names =
        statement.take_while(|line| !line.starts_with("//")).filter_map(|it| it.split_once("// "));
    assert_eq!(Vec::from_iter(names.map(|it| it.1)), ["words", "word"], "{listing}");
}

#[test]
fn there_may_be_more_than_240_statics() {
    let scratch = Scratch::new();
    let class = format!(
        "class Main {{ {} function void main() {{ {} do Main.sum(); do Main.sum(); return; }}
            function void sum() {{ var int sum; {} do Memory.poke(8000, sum); return; }} }}",
        lines(600, |n| format!("static int s{n};")),
        lines(600, |n| format!("let s{n} = s{n} + Memory.peek(8001) + {n};")),
        lines(600, |n| format!("let sum = sum + s{n};")),
    );
    scratch.write("Main.jack", class);
    assert_eq!(word_at(&agreed_memory(&scratch), 8000), (600 * 599 / 2) as i16);
}

#[test]
fn an_address_below_the_heap_gets_the_standard_mapping() {
    for body in
        ["do Memory.poke(8000, Memory.peek(0));", "var Array ram; do Memory.poke(8000, ram[0]);"]
    {
        let scratch = Scratch::with_main(body);
        let run =
            |level| scratch.hack(&format!("run . --headless {level} --dump 8000:8000")).succeeds();
        assert_eq!(run("-O2").says("address 0").dumped(), run("-O0").dumped());
    }
}

/// `Main.main` with this VM code, whose commands are separated by commas.
fn with_vm(code: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("Main.vm", format!("function Main.main 4, {code}").replace(',', "\n"));
    scratch
}

const POKE_8000: &str = "push constant 8000, pop pointer 1, pop that 0, push constant 0, return";

#[test]
fn temps_keep_their_values_across_calls() {
    let scratch = with_vm(&format!(
        "push constant 5, pop temp 3, call Main.bump 0, push temp 3, add, {POKE_8000},
        function Main.bump 0, push temp 3, push temp 3, add, pop temp 3, push constant 1, return"
    ));
    assert_eq!(word_at(&agreed_memory(&scratch), 8000), 11);
}

#[test]
fn code_that_leans_on_the_books_frames_gets_the_standard_mapping() {
    let inherits_this = format!(
        "push constant 9000, pop pointer 0, call Main.own 0, {POKE_8000},
        function Main.own 0, push pointer 0, return"
    );
    let grows_in_a_loop = format!(
        "label more, push constant 4500, push local 0, not, pop local 0, push local 0, if-goto more, add, {POKE_8000}"
    );
    for code in [inherits_this, grows_in_a_loop] {
        let run = with_vm(&code).hack("run . --headless --dump 8000:8000").succeeds();
        assert_eq!(run.says("cannot be followed").dumped(), [9000]);
    }
}

#[test]
fn running_off_the_end_of_a_function_is_a_fault() {
    let scratch =
        with_vm("push constant 1, pop local 0, function Main.next 0, push constant 0, return");
    assert!(ir(&scratch, "").contains("no_return"));
    scratch.hack("run . --headless").exits(1).says("missing `return`");
}

/// Jack has no `goto`, so only VM code has loops with several ways in, or values on the stack
/// across jumps.
#[test]
fn tangled_jumps_agree_with_the_interpreter() {
    const FUNCTIONS: usize = 40;
    for seed in seeds(8) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let call = |n| {
            format!(
                "push constant {}, push constant {n}, call Main.f{n} 1, call Memory.poke 2, pop temp 0,",
                9000 + n
            )
        };
        let mut code = lines(FUNCTIONS, call) + "push constant 0, return,";
        for function in 0..FUNCTIONS {
            write!(
                code,
                "function Main.f{function} 4, push constant 60, pop local 3, push argument 0,"
            )
            .unwrap();
            for label in 0..7 {
                let mut pick = |words: &[&'static str]| words[random.random_range(0..words.len())];
                let places = ["local 0", "local 1", "local 2", "static 0", "argument 0"];
                let operands =
                    [&places[..], &["constant 1", "constant 9", "constant 20000"]].concat();
                write!(
                    code,
                    "label l{label}, push local 3, push constant 1, sub, pop local 3, push local 3, push constant 0, lt, if-goto out,
                    push {}, push {}, {}, pop {}, push {}, add, push {}, push {}, {}, if-goto l{},",
                    pick(&operands), pick(&operands), pick(&["add", "add", "sub", "and", "or"]), pick(&places),
                    pick(&places), pick(&places), pick(&operands), pick(&["lt", "gt", "eq", "and"]),
                    pick(&["0", "1", "2", "3", "4", "5", "6"]),
                )
                .unwrap();
            }
            code += "label out, return,";
        }
        agreed_memory(&with_vm(&code));
    }
}

#[test]
fn the_rom_is_the_same_on_any_number_of_threads() {
    let game = Scratch::copy_of(&crate::common::repository("jack-src/hackenstein"));
    let rom = |threads| {
        assert!(
            game.command("build . -o rom.hack")
                .env("RAYON_NUM_THREADS", threads)
                .status()
                .unwrap()
                .success()
        );
        game.read("rom.hack")
    };
    assert!(["1", "2", "7"].map(rom).windows(2).all(|pair| pair[0] == pair[1]));
}

#[test]
#[ignore = "needs ../shared"]
fn pong_fits_in_4500_words() {
    assert!(rom_words(&Scratch::copy_of(&shared("course/11/Pong")), "-Os") <= 4500);
}
