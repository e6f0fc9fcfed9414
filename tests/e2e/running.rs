//! How runs start and stop.

use crate::common::{Background, LEVELS, Scratch, eventually, main_class};

fn assembly(text: &str) -> Scratch {
    let folder = Scratch::new();
    folder.write("Program.asm", text);
    folder
}

#[test]
fn a_run_stops_after_exactly_the_cycles_given() {
    let folder = assembly("@0\nM=M+1\n0;JMP\n");
    for (cycles, count) in
        [(0, 0), (1, 0), (2, 1), (4, 1), (5, 2), (100_000_001, 33_333_334_u32 as i16)]
    {
        for engine in ["", "--no-jit"] {
            let run = folder.hack(&format!("run . --headless --cycles {cycles} --dump 0 {engine}"));
            assert_eq!(run.succeeds().dumped(), [count], "{cycles}");
        }
    }
}

#[test]
fn an_idle_loop_is_a_halt_and_is_exact_under_a_cycle_limit() {
    let folder = assembly("@0\nM=!M\n0;JMP\n");
    folder.hack("run . --headless").succeeds();
    for (cycles, value) in [(6_000_000_000_001_u64, 0), (6_000_000_000_002, -1)] {
        assert_eq!(
            folder
                .hack(&format!("run . --headless --cycles {cycles} --dump 0"))
                .succeeds()
                .dumped(),
            [value]
        );
    }
}

#[test]
fn a_rom_with_no_debug_map_halts_too() {
    let folder = Scratch::with_main("do Memory.poke(9000, 5);");
    for level in LEVELS {
        folder.hack(&format!("build . -o out.hack {level}")).succeeds();
        assert_eq!(folder.hack("run out.hack --headless --dump 9000").succeeds().dumped(), [5]);
    }
}

#[test]
fn running_past_the_last_word_ends_with_a_note() {
    let run = assembly("@0\nD=M\n@1\nM=D+M\n")
        .hack("run Program.asm --headless --set 0=-5 --set 1=2 --dump 1");
    assert_eq!(run.succeeds().says("past its last instruction after 4 cycles").dumped(), [-3]);
}

#[test]
fn keys_are_counted_in_reads_at_every_level() {
    let folder = Scratch::with_main(
        "var int i;\nwhile (true) { do Memory.poke(9000 + i, Keyboard.keyPressed()); let i = i + 1; }",
    );
    for way in LEVELS.into_iter().chain(["--vm"]) {
        let run = folder.hack(&format!(
            "run . --headless --keys 65:2,0:1,130:1 --set 9004=-1 --dump 9000:9004 {way}"
        ));
        assert_eq!(run.succeeds().dumped(), [65, 65, 0, 130, -1]);
    }
}

#[test]
fn sys_wait_is_within_two_percent_of_the_clock() {
    for (milliseconds, hertz) in [
        (1, 25_000_000_u64),
        (50, 25_000_000),
        (32767, 1_000_000),
        (1000, 100_000),
        (20, 400_000_000),
    ] {
        let folder = Scratch::with_main(&format!(
            "var int key;\nlet key = Keyboard.keyPressed();\ndo Sys.wait({milliseconds});\ndo Memory.poke(9000, 1);"
        ));
        for way in LEVELS.into_iter().chain(["--vm"]) {
            let marked = |flags: String| {
                folder
                    .hack(&format!("run . --headless --clock {hertz} --dump 9000 {way} {flags}"))
                    .succeeds()
                    .dumped()
                    == [1]
            };
            // With no key to give, the run stops at the read and its recording has the cycle.
            assert!(!marked("--keys 0:0 --record start.keys".into()));
            let recording = folder.read("start.keys");
            let start: u64 = recording
                .lines()
                .find_map(|line| line.strip_prefix("cycles ")?.parse().ok())
                .unwrap();
            let wait = milliseconds * hertz / 1000;
            assert!(
                !marked(format!("--cycles {}", start + wait * 98 / 100)),
                "{way} {hertz} is too quick"
            );
            assert!(
                marked(format!("--cycles {}", start + wait * 102 / 100)),
                "{way} {hertz} is too slow"
            );
        }
    }
}

#[test]
fn vm_code_with_no_sys_init_starts_at_its_first_command() {
    let folder = Scratch::new();
    folder.write("Add.vm", "push constant 7\npush constant 8\nadd\n");
    for way in LEVELS.into_iter().chain(["--vm"]) {
        let run =
            folder.hack(&format!("run Add.vm --headless --set 0=256 --dump 0 --dump 256 {way}"));
        assert_eq!(run.succeeds().dumped(), [257, 15], "{way}");
    }
}

#[test]
fn an_address_below_the_heap_means_what_it_does_in_the_book() {
    let folder = Scratch::with_main("do Output.printInt(Memory.peek(1) > 255);");
    for level in LEVELS {
        assert_eq!(folder.hack(&format!("run . --headless {level}")).succeeds().stdout, "-1\n");
    }
}

#[test]
fn a_program_too_large_is_refused_by_build_and_interpreted_by_run() {
    // Each statement differs in shape from its neighbours, so that none can be packed.
    let (mut statements, mut values) = (String::new(), [1_i16, 2, 3, 4]);
    let mut seed = 1_u32;
    for _ in 0..9000 {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let [to, from, other] = [30, 28, 26].map(|shift| (seed >> shift & 3) as usize);
        let constant = (seed >> 8 & 0x7FFF) as i16;
        statements +=
            &format!("if (a[{other}] < {constant}) {{ let a[{to}] = a[{from}] + {constant}; }}\n");
        if values[other] < constant {
            values[to] = values[from].wrapping_add(constant);
        }
    }
    let folder = Scratch::with_main(&format!("var Array a;\nlet a = 9000;\n{statements}"));
    let refusal = folder.hack("build . -o out.hack").exits(1).says("more than 32768");
    refusal.says("the largest functions").says("Main.main");
    assert!(!folder.path("out.hack").exists());
    let run = folder.hack(
        "run . --headless --set 9000=1 --set 9001=2 --set 9002=3 --set 9003=4 --dump 9000:9003",
    );
    assert_eq!(run.succeeds().says("does not fit").says("VM interpreter").dumped(), values);
}

#[test]
fn with_no_display_the_message_points_to_headless() {
    Scratch::with_main("").hack("run .").exits(1).says("--headless");
}

#[test]
fn watch_runs_again_after_each_change_and_outlives_an_error() {
    let folder = Scratch::with_main(
        "do Output.printInt(1);\nwhile (true) { do Memory.poke(9000, Memory.peek(9000) + 1); }",
    );
    let _run = Background(folder.command("run . --headless --watch").spawn().unwrap());
    eventually("the first run", || folder.read("stdout").starts_with('1').then_some(()));
    folder.write("Main.jack", main_class("let nothing = 1;"));
    eventually("the error", || folder.read("stderr").contains("`nothing`").then_some(()));
    folder.write("Main.jack", main_class("do Output.printInt(22);"));
    eventually("the second run", || (folder.read("stdout") == "1\n22\n").then_some(()));
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_still_writes_its_files() {
    let folder = Scratch::with_main(
        "do Output.println();\nwhile (true) { do Memory.poke(9000, Memory.peek(9000) + 1); do Output.moveCursor(0, 0); }",
    );
    let mut run = Background(folder.command("run . --headless --record run.keys").spawn().unwrap());
    eventually("the run", || (folder.read("stdout") == "\n").then_some(()));
    let kill = format!("kill -INT {}", run.0.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    assert_eq!(run.status(), None);
    assert!(folder.read("run.keys").contains("\ncycles "));
}
