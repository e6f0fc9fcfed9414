//! Scripts for chips. The outputs are those of the course's Java simulator, where it has any.

use hack_script::{Reliance, Verdict};

use crate::language::{fails, output};
use crate::{run, run_named};

fn chip(pins: &str, parts: &str) -> String {
    format!("CHIP T {{ {pins} PARTS: {parts} }}")
}

/// The rows that `commands` write of the chip `T`, with the cells of each between commas.
#[track_caller]
fn rows(text: &str, names: &str, commands: &str) -> Vec<String> {
    let column = |name| format!("{name}%{}0.6.0", if name == "time" { 'S' } else { 'D' });
    let columns = Vec::from_iter(names.split(' ').map(column)).join(" ");
    let script = format!("load T.hdl, output-file T.out, output-list {columns}; {commands}");
    let lines = output(&script, &[("T.hdl", text), ("P.asm", "@5\nD=A")]);
    lines
        .lines()
        .skip(1)
        .map(|it| it.trim_matches('|').replace(' ', "").replace('|', ","))
        .collect()
}

#[test]
fn a_set_waits_for_eval_and_a_tick_for_its_tock() {
    let text = chip(
        "IN a[16]; OUT o[16], p[16];",
        "Not16(in=a, out=o); DRegister(in=a, load=true, out=p);",
    );
    assert_eq!(
        rows(
            &text,
            "time a o p DRegister[]",
            "set a 7, output; eval, output; tick, output; tock, output;"
        ),
        ["0,7,-1,0,0", "0,7,-8,0,0", "0+,7,-8,0,7", "1,7,-8,7,7"]
    );
    assert_eq!(
        rows(&text, "p DRegister[0]", "set DRegister[] -3, output; tick, tock, output;"),
        ["-3,-3", "0,0"]
    );
    let text = chip("OUT o;", "Not(in=clk, out=o);");
    assert_eq!(rows(&text, "o", "output; tick, output; tock, output;"), ["0", "1", "0"]);
}

#[test]
fn eval_does_nothing_for_a_clocked_input() {
    let text = chip("IN a; OUT o;", "Not(in=a, out=x); DFF(in=x, out=o);");
    assert_eq!(rows(&text, "x", "set a 1, eval, output; tick, output;"), ["1", "0"]);
}

#[test]
fn a_memory_shows_a_new_word_early_only_at_a_new_address() {
    let text = chip("IN a[16], s[3]; OUT o[16];", "RAM8(in=a, load=true, address=s, out=o);");
    let commands = "set a 9, tick, eval, output; set s 1, eval, set s 0, eval, output;";
    assert_eq!(rows(&text, "o RAM8[0]", commands), ["0,9", "9,9"]);
}

#[test]
fn the_first_part_of_a_name_is_the_one_that_is_seen() {
    let text =
        chip("OUT o[16];", "PC(in=x, load=true, out=o); PC(inc=true, out=x); ROM32K(out=w);");
    let commands = "ROM32K load P.asm, repeat 3 { tick, tock; } output;";
    assert_eq!(rows(&text, "PC[] x w ROM32K[1] ROM32K[2]", commands), ["2,3,5,-5104,0"]);
}

#[test]
fn of_two_feeds_the_one_that_changed_last_counts() {
    let text = chip("IN a, b; OUT o;", "Not(in=a, in=b, out=o);");
    let commands =
        "set a 1, eval, output; set b 1, set a 0, eval, output; set a 1, set b 0, eval, output;";
    assert_eq!(rows(&text, "o", commands), ["0", "1", "1"]);
    let text = chip("IN a; OUT o[16];", "Add16(a=true, a[0]=a, b[0]=true, out=o);");
    assert_eq!(
        rows(&text, "o", "output; set a 1, eval, output; set a 0, eval, output;"),
        ["0", "0", "-1"]
    );
}

#[test]
fn a_loop_that_waits_for_a_key_gets_it() {
    let text = chip("OUT o[16];", "Keyboard(out=k); Register(in=k, load=true, out=o);");
    let wait = |condition| format!("while {condition} {{ tick, tock; }} output;");
    let commands = ["o <> 75", "89 <> o", "o > 0", "o = 0", "Keyboard[] <> 32"].map(wait).concat();
    assert_eq!(rows(&text, "o", &commands), ["75", "89", "0", "75", "32"]);

    let script = "load T.hdl, while o <> 75 { tick, tock; }";
    let text = chip("OUT o[16];", "Keyboard(out[1..8]=o[0..7]);");
    fails(
        script,
        &[("T.hdl", &text)],
        &["never ends: `o` stays 37, even with the key 75 held down"],
    );
    // A chip that is busy is not waiting.
    let text = chip("OUT o[16];", "PC(inc=true, out=o); Keyboard(out=k);");
    assert_eq!(rows(&text, "o k", &wait("o <> 75")), ["75,0"]);
}

#[test]
fn a_chip_with_no_parts_is_not_started_and_spoils_one_that_uses_it() {
    let files = [
        ("Not.hdl", "CHIP Not { IN in; OUT out; PARTS: // Later.\n}"),
        ("T.hdl", &chip("IN a; OUT o;", "Not(in=a, out=o);")),
        ("T.cmp", "| o |\n| 1 |\n"),
    ];
    let (report, _) = run("output-file N.out, load Not.hdl, output-list out; output;", &files);
    assert_eq!((report.verdict, report.outputs), (Verdict::NotStarted, Vec::new()));
    let (report, _) = run("load Gone.hdl, set in 1, eval;", &files);
    assert_eq!(
        (report.verdict, &*report.notes[0].brief),
        (Verdict::NotStarted, "there is no Gone.hdl")
    );
    let script = "load T.hdl, compare-to T.cmp, output-list o; output;";
    fails(script, &files, &["o is 0 and should be 1", "the part `Not` is not started"]);
}

#[test]
fn a_pass_that_is_the_built_in_chips_is_noted() {
    let noted = |files: &[(&str, &str)]| {
        let (report, said) = run("load Xor.hdl, set a 1, eval;", files);
        assert_eq!((report.verdict, &*said), (Verdict::Passed { lines: 0 }, ""));
        report.notes.iter().find_map(|it| Some((it.reliance?, it.brief.clone())))
    };
    let xor = |body: &str| format!("CHIP Xor {{ IN a, b; OUT out; {body} }}");
    assert_eq!(noted(&[]), Some((Reliance::MissingFile, "tested the built-in `Xor`".into())));
    let hidden = ("Mine.hdl", "CHIP Mine { IN p, q; OUT r; BUILTIN Xor; }");
    let wide =
        ("Wide.hdl", "CHIP Wide { IN p, q; OUT r; PARTS: Xor16(a[0]=p, b[0]=q, out[0]=r); }");
    for (body, brief) in [
        ("BUILTIN Xor;", "`Xor` is the built-in `Xor`"),
        ("PARTS: Mine(p=a, q=b, r=out);", "`Mine` is the built-in `Xor`"),
        ("PARTS: XOr(a=a, b=b, out=out);", "`Xor` is made of the built-in `XOr`"),
        ("PARTS: Wide(p=a, q=b, r=out);", "`Xor` is made of the built-in `Xor16`"),
    ] {
        assert_eq!(
            noted(&[("Xor.hdl", &xor(body)), hidden, wide]),
            Some((Reliance::BuiltInChip, brief.into()))
        );
    }
    let copied = ("Nand.hdl", "CHIP Nand { IN a, b; OUT out; BUILTIN Nand; }");
    assert_eq!(noted(&[("Xor.hdl", &xor("PARTS: Nand(a=a, b=b, out=out);")), copied]), None);
}

#[test]
fn what_the_java_tool_would_not_do_is_noted() {
    let text = chip("IN a[3]; OUT o;", "Not(in=a[2], out=o,); Keyboard(out=k);");
    let (report, _) = run("load T.hdl, set a -1, set Keyboard[] 5;", &[("T.hdl", &text)]);
    let notes = String::from_iter(report.notes.into_iter().map(|it| it.text));
    for cause in ["stop at a comma", "another way at a negative value", "stop at `set Keyboard[]`"]
    {
        assert!(notes.contains(cause), "{notes}");
    }
    assert_eq!(rows(&text, "a o", "set a -1, eval, output;"), ["7,0"]);
}

#[test]
fn with_no_load_the_chip_is_named_after_the_script() {
    for (name, script) in
        [("Not-more.tst", "set in 1, eval;"), ("ComputerAdd.tst", "set RAM16K[0] 1, tick;")]
    {
        assert_eq!(run_named(name, script, &[]).0.verdict, Verdict::Passed { lines: 0 });
    }
}

#[test]
fn mistakes_are_explained() {
    let text = chip("IN sel[3]; OUT out[16];", "RAM8(address=sel, out=out); PC(inc=true);");
    let files =
        [("T.hdl", &*text), ("PC.hdl", "CHIP PC { IN inc; PARTS: DFF(in=inc); }"), ("P.asm", "@5")];
    for (commands, cause) in [
        ("tick, tick;", "a `tock` is missing"),
        ("tock;", "no `tick` before it"),
        ("ticktock;", "a chip takes `tick, tock`"),
        ("set sel 8;", "8 does not fit `sel`, which has 3 bits"),
        ("set out 1;", "`out` is no IN pin"),
        ("set sell 1;", "did you mean `sel`?"),
        ("set sel[1] 1;", "a script takes whole pins"),
        ("set sel[0..1] 1;", "a script takes whole pins"),
        ("set RAM8[8] 1;", "write `RAM8[0]` to `RAM8[7]`"),
        ("set PC[] 1;", "cannot look into your own `PC`"),
        ("set DRegister[] 1;", "needs a part `DRegister`"),
        ("output-list time%D1.4.1;", "its format is `%S`"),
        ("ROM32K load P.asm;", "`T` has no `ROM32K`"),
        ("load P.asm;", "`P.asm` is no .hdl file"),
        ("while sel = 0 { eval; }", "never ends: `sel` stays 0"),
        ("repeat 999999 { tick, tock; }", "limit of 50000 steps"),
        ("repeat 999999 { set RAM8[0] 1, set RAM8[0] 2; }", "limit of 50000 steps"),
    ] {
        fails(&format!("load T.hdl, {commands}"), &files, &[cause]);
    }
    fails("set a 1, load T.hdl;", &files, &["no chip has been loaded yet"]);
    let broken = chip("IN a; OUT o;", "Nto(in=a, out=o);");
    fails(
        "load T.hdl;",
        &[("T.hdl", &broken)],
        &["the chip has errors: there is no chip `Nto`", "T.hdl:1:"],
    );
}

#[test]
fn the_waveforms_read_back_as_what_happened() {
    let text =
        chip("IN a[16]; OUT o[16];", "Not16(in=a, out=n.x); Register(in=n.x, load=true, out=o);");
    let (report, _) = run("load T.hdl, set a -2, tick, tock;", &[("T.hdl", &text)]);
    let bytes = hack_script::vcd([("a b/$T.tst", &report.waves.unwrap())]).unwrap();
    let mut parser = vcd::Parser::new(&bytes[..]);
    let header = parser.parse_header().unwrap();
    let code = |name| header.find_var(&["a_b__T_tst", "T", name]).unwrap().code;
    let (mut time, mut changes) = (0, Vec::new());
    for command in parser {
        match command.unwrap() {
            vcd::Command::Timestamp(now) => time = now,
            vcd::Command::ChangeScalar(of, value) => changes.push((of, time, value.to_string())),
            vcd::Command::ChangeVector(of, value) => changes.push((of, time, value.to_string())),
            other => panic!("{other:?}"),
        }
    }
    let of = |name| {
        let own = changes.iter().filter(|it| it.0 == code(name));
        Vec::from_iter(own.map(|it| (it.1, u16::from_str_radix(&it.2, 2).unwrap() as i16)))
    };
    assert_eq!(of("clk"), [(0, 1), (2, 0), (3, 1)]);
    assert_eq!(
        [of("a"), of("n_x"), of("o")],
        [[(0, 0), (1, -2)], [(0, -1), (1, 1)], [(0, 0), (3, 1)]]
    );
}
