//! `--dump`, `--set` and `--keys` by name.

use crate::common::{LEVELS, Outcome, Scratch};

fn each_way(folder: &Scratch, flags: &str) -> impl Iterator<Item = Outcome> {
    let ways = LEVELS.into_iter().chain(["--vm", "--check"]);
    ways.map(move |way| folder.hack(&format!("run . --headless -q {way} {flags}")))
}

#[track_caller]
fn dumps(folder: &Scratch, flags: &str, status: i32, expected: &str) {
    each_way(folder, flags).for_each(|run| assert_eq!(run.exits(status).stdout, expected));
}

/// A class `Game`, whose `play` has these declarations and statements.
fn game(body: &str) -> Scratch {
    let folder = Scratch::with_main("do Game.play();");
    let class = format!(
        "class Game {{
            static int score, level, unused, dead;
            field int width;
            function void never() {{ let dead = 1; return; }}
            function void play() {{\n{body}\nreturn; }}
        }}"
    );
    folder.write("Game.jack", class);
    folder
}

#[test]
fn a_static_is_kept_even_if_the_program_never_reads_it() {
    let folder = game("let level = 4; let score = level * -3;");
    let flags = "--dump Game.score --dump 9000 --dump Game.1 --dump Game.unused --dump Game.dead";
    dumps(&folder, flags, 0, "Game.score -12\n9000 0\nGame.1 4\nGame.unused 0\nGame.dead 0\n");
}

#[test]
fn a_static_starts_as_it_is_set() {
    let folder = game("if (level > 0) { let score = score + (100 / level); }");
    let flags = "--set Game.level=9 --set Game.level=5 --set Game.score=-1 --dump Game.score";
    dumps(&folder, flags, 0, "Game.score 19\n");
    dumps(&folder, &format!("{flags} --cycles 0"), 0, "Game.score -1\n");
    let flags = "--set Game.unused=7 --set Game.dead=8 --dump Game.unused --dump Game.dead";
    dumps(&folder, flags, 0, "Game.unused 7\nGame.dead 8\n");
}

#[test]
fn a_static_is_not_ahead_of_the_read_that_ends_the_run() {
    let folder = game(
        "var Array words; var int word;
        let words = Memory.peek(9000); let score = 1;
        let word = words[0]; let score = 7; do Memory.poke(9001, word + 3);
        let word = 1 / word; let score = 9; do Memory.poke(9002, word);",
    );
    dumps(&folder, "--set 9000=-5 --dump Game.score", 1, "Game.score 1\n");
    dumps(&folder, "--set 9000=24576 --keys none:0 --dump Game.score", 0, "Game.score 1\n");
    dumps(&folder, "--set 9000=24576 --keys none:1 --dump Game.score", 1, "Game.score 7\n");
}

#[test]
fn a_limit_finds_no_value_that_the_source_never_gives() {
    let folder = game("while (true) { let score = score + 2; let level = 2; let level = -2; }");
    for cycles in 5000..5012 {
        let flags = format!("--cycles {cycles} --dump Game.score --dump Game.level");
        for run in each_way(&folder, &flags) {
            let stdout = run.succeeds().stdout;
            let values: Vec<i16> = stdout.split_whitespace().flat_map(str::parse).collect();
            assert!(matches!(values[..], [score @ (1..), 2 | -2] if score % 2 == 0), "{stdout}");
        }
    }
}

#[test]
fn statics_past_the_books_room_have_names_too() {
    let names: Vec<String> = (0..300).map(|nth| format!("s{nth}")).collect();
    let steps: String = names.iter().map(|it| format!("let {it} = {it} + 1;\n")).collect();
    let class = format!(
        "class Main {{ static int {}; function void main() {{ {steps} return; }} }}",
        names.join(", ")
    );
    let folder = Scratch::new();
    folder.write("Main.jack", class);
    for way in ["-O2", "-Os", "--vm"] {
        let flags = "--set Main.s299=41 --dump Main.s299 --dump Main.s298 --dump KBD";
        let run = folder.hack(&format!("run . --headless {way} {flags}")).succeeds();
        assert_eq!(run.stdout, "Main.s299 42\nMain.s298 1\nKBD 0\n");
    }
}

#[test]
fn vm_code_numbers_its_statics() {
    let steps = "push static 3\npush constant 2\nadd\npop static 1\n";
    let (bare, whole) = (Scratch::new(), Scratch::new());
    bare.write("Main.vm", steps);
    whole.write("Main.vm", format!("function Main.main 0\n{steps}push constant 0\nreturn\n"));
    for folder in [bare, whole] {
        dumps(&folder, "--set SP=256 --set Main.3=5 --dump Main.1", 0, "Main.1 7\n");
        let run = folder.hack("run . --headless --dump Main.2").exits(2);
        run.says("`Main` has no static `2`; it has `Main.1`, `Main.3`");
    }
}

#[test]
fn assembly_has_its_variables_and_the_predefined_symbols() {
    let folder = Scratch::new();
    folder.write("Add.asm", "@R0\nD=M\n@step\nD=D+M\n@R2\nM=D\n@a:b\nM=D+1\n(END)\n@END\n0;JMP\n");
    let flags = "--set R0=3 --set step=4 --dump R2 --dump a:b --dump R1:ARG --dump 16";
    for command in ["run", "profile"] {
        let run = folder.hack(&format!("{command} Add.asm --headless {flags}")).succeeds();
        assert!(run.stdout.starts_with("R2 7\na:b 8\n1 0\n2 7\n16 4\n"), "{}", run.stdout);
    }
    folder.hack("run Add.asm --dump stpe").exits(2).says("did you mean `step`?");
    folder.hack("run Add.asm --set r0=1").exits(2).says("did you mean `R0`?");
    folder.hack("run Add.asm --dump END").exits(2).says("`END` is a label, of ROM[8]");
    folder.hack("build Add.asm").succeeds();
    assert_eq!(folder.hack("run Add.hack --headless --set R0=3 --dump R2").stdout, "R2 3\n");
    folder.hack("run Add.hack --dump step").exits(2).says("no variable `step`; it has none");
}

#[test]
fn a_wrong_name_is_refused_before_the_run() {
    let folder = game("do Output.printInt(score + level);");
    for (flag, help) in [
        (
            "--dump Game.scroe",
            "--dump Game.scroe: `Game` has no static `scroe`; did you mean `Game.score`?",
        ),
        ("--set game.level=1", "did you mean `Game.level`?"),
        ("--dump score", "did you mean `Game.score`?"),
        ("--dump Main.score", "did you mean `Game.score`?"),
        ("--dump Game.width", "is a field"),
        ("--dump Game.ammunition", "it has `Game.score`, `Game.level`, `Game.unused`, `Game.dead`"),
        ("--dump Game.4", "has no static `4`"),
        ("--dump Game.score:Game.level", "each needs a `--dump` of its own"),
        ("--dump 0:24577", "from 0 to 24576"),
        ("--dump R3:R1", "FROM is greater than TO"),
        ("--dump :", "from 0 to 24576"),
        ("--set =1", "from 0 to 24576"),
        ("--set Game.score", "give a word and its value"),
        ("--set Game.score=70000", "from -32768 to 65535"),
        ("--keys lefft:1", "did you mean `left`?"),
    ] {
        for command in ["run", "run --watch", "profile"] {
            let run = folder.hack(&format!("{command} . --headless {flag}"));
            assert_eq!(run.exits(2).says(help).stdout, "");
        }
    }
}

#[test]
fn a_recording_sets_its_statics_on_any_build() {
    let folder = game("let score = level * Keyboard.keyPressed();");
    folder.hack("run . --headless --set Game.level=3 --keys space:1 --record a.keys").succeeds();
    assert!(folder.read("a.keys").ends_with("\nstatic Game.level=3\nkeys 32:1\n"));
    dumps(&folder, "--replay a.keys --dump Game.score", 0, "Game.score 96\n");
    folder.hack("run . --headless --replay a.keys --record b.keys").succeeds();
    assert_eq!(folder.read("b.keys"), folder.read("a.keys"));
    folder.write("c.keys", "hack-recording 1\nstatic Game.levle=3\n");
    folder
        .hack("run . --watch --replay c.keys")
        .exits(1)
        .says("c.keys sets Game.levle=3")
        .says("Game.level");
}

#[test]
fn keys_have_names_and_letters_follow_as_typed() {
    let folder = game("while (true) { let level = score; let score = Keyboard.keyPressed(); }");
    dumps(&folder, "--keys left:5 --dump Game.score", 0, "Game.score 130\n");
    dumps(&folder, "--keys space:1,q:1 --dump Game.score", 0, "Game.score 81\n");
    dumps(&folder, "--keys q:1 --as-typed --dump Game.score", 0, "Game.score 113\n");
}

#[test]
fn the_game_has_room_for_named_statics() {
    let play = |flags: &str| {
        let names = "--dump Camera.angle --dump Display.rays --dump Garrison.posted";
        let line = format!(
            "play --headless -q --seed 1 --keys none:3,space:1,none:9,left:4 {names} {flags}"
        );
        Scratch::new().hack(&line).succeeds().stdout
    };
    let dumped = play("");
    assert!(dumped.starts_with("Camera.angle ") && !dumped.contains("rays 0"), "{dumped}");
    assert!(play("-Os --profile").starts_with(&dumped));
}
