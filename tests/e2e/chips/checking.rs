//! `hack check` and `hack build`, on chips.

use super::{edit, ours};
use crate::common::main_class;

#[test]
fn each_chip_gets_its_verdict_and_its_cost() {
    let folder = ours();
    folder.write("01/Spare.hdl", "CHIP Spare { IN a; PARTS: }");
    let run = folder.hack("check 01").succeeds().says("01: ok");
    for line in [
        "01/Mux.hdl: proved equal to the built-in chip; 8 Nands, longest path 5\n",
        "01/Spare.hdl: not started\n",
    ] {
        assert!(run.stdout.contains(line), "{run:?}");
    }
    assert_eq!(
        folder.hack("check 03/a/Bit.hdl").succeeds().stdout,
        "03/a/Bit.hdl: no difference from the built-in chip in 20,000 cycles; 4 Nands*, 1 flip-flop, longest path 3\n\
         * with our gates for its built-in parts; `--chips DIR` takes yours from other folders\n"
    );
    assert!(
        folder
            .hack("check 03/a/Bit.hdl --chips .")
            .stdout
            .ends_with("; 8 Nands, 1 flip-flop, longest path 5\n")
    );
}

#[test]
fn an_example_pasted_into_a_script_shows_the_difference() {
    for (file, old, new, pin) in [
        ("02/ALU.hdl", "out[8..15]=high", "out[7..14]=high", "zr"),
        (
            "03/a/PC.hdl",
            "Mux16(a=counted, b=in",
            "Mux16(a=counted, b[0..14]=in[0..14], b[15]=false",
            "out",
        ),
        (
            "05/CPU.hdl",
            "And(a=instruction[15], b=instruction[4]",
            "And(a=true, b=instruction[4]",
            "addressM",
        ),
        (
            "05/Memory.hdl",
            "Keyboard(out=key)",
            "Keyboard(out[0..7]=k); Or16(a[0..7]=k, a[8]=false, b=false, out=key)",
            "out",
        ),
    ] {
        let folder = ours();
        edit(&folder, file, old, new);
        let run =
            folder.hack(&format!("check {file}")).exits(1).says("differs from the built-in chip");
        assert!(run.stdout.contains("DIFFERS"));
        let pasted =
            run.stderr.split_once("for a script:\n").unwrap().1.split_once("\n\n").unwrap().0;
        let (chip, columns) =
            (file.rsplit('/').next().unwrap(), format!("output-list {pin}%D0.6.0"));
        let script = format!("load {chip}, output-file T.out, {columns};\n{pasted}\n");
        let value_in = |place: &str| {
            folder
                .write(format!("{place}.tst"), &script)
                .hack(&format!("test {place}.tst"))
                .succeeds();
            let written = folder.read(std::path::Path::new(place).with_file_name("T.out"));
            written.lines().nth(1).unwrap().replace(['|', ' '], "")
        };
        let [found, expected] = [file.trim_end_matches(".hdl"), "none/T"].map(value_in);
        assert!(
            pasted.contains(&format!("// {pin} is {found} and should be {expected}")),
            "{pasted}"
        );
    }
}

#[test]
fn a_wrong_part_has_the_one_error() {
    let folder = ours();
    edit(&folder, "01/Mux.hdl", "And(a=b, b=sel", "And(a=b, b=true");
    let run = folder.hack("check 01").exits(1).says("01: 1 error");
    assert!(
        run.stdout.contains("Mux16.hdl: DIFFERS from the built-in chip, because of `Mux`;"),
        "{run:?}"
    );
    folder.hack("check 01/Mux16.hdl").exits(1).says("01/Mux.hdl:").says("see to `Mux` first");
    edit(&folder, "01/Mux.hdl", "Not(in=sel", "Not(inn=sel");
    let run = folder.hack("check 01").exits(1).says("did you mean `in`?").says("01: 1 error");
    assert!(run.stdout.contains("Mux16.hdl: has a part with errors\n"), "{run:?}");
}

#[test]
fn a_folder_is_its_program_if_it_has_one() {
    let folder = ours();
    folder.write("05/Add.hack", "0000000000000010\n");
    assert_eq!(folder.hack("check 05").succeeds().stdout.lines().count(), 4);
    folder.write("05/Main.jack", main_class("")).write("05/Broken.hdl", "CHIP");
    assert_eq!(folder.hack("check 05").succeeds().says("its chips are left out").stdout, "");
    folder.hack("check 05/Main.jack --chips .").exits(2);
    folder.hack("check 05/Gone.hdl").exits(2);
}

#[test]
fn a_chip_is_built_as_verilog_or_not_at_all() {
    let folder = ours();
    folder.hack("build 05/CPU.hdl --chips . -o out/cpu.v").succeeds().says("Wrote out/cpu.v");
    let verilog = folder.read("out/cpu.v");
    assert_eq!((verilog.matches("~(").count(), verilog.matches("<=").count()), (2372, 48));
    assert!(verilog.contains("module CPU (\n  input clk,\n  input [15:0] inM,"));
    folder.hack("build 01/Not.hdl").succeeds();
    assert_eq!(folder.read("01/Not.v"), folder.hack("build 01/Not.hdl -o -").stdout);
    folder.hack("build 01/Not.hdl -o 01/Or.hdl").exits(2).says("only as Verilog");

    edit(&folder, "02/ALU.hdl", "Or(a=anyLow, b=anyHigh", "Or(a=anyLow, a=anyHigh");
    folder.hack("build 05/CPU.hdl --chips . -o out/cpu.v").exits(1).says("fed twice is no circuit");
    assert_eq!(folder.read("out/cpu.v"), verilog);
}
