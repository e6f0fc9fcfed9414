//! Our Verilog, run by Verilator. Many chips share one build, which is what takes the time.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::random::RandomChip;
use crate::{Chips, seeds};

/// The lines that the module `bench` prints. Any warning of Verilator's is an error.
fn simulate(folder: &Path, verilog: &str) -> Vec<String> {
    fs::write(folder.join("bench.v"), verilog).unwrap();
    let mut build = Command::new("verilator");
    build.args([
        "--binary",
        "--top-module",
        "bench",
        "-MAKEFLAGS",
        "OPT_FAST=-O0 OPT_GLOBAL=-O0",
        "-j",
        "2",
        "bench.v",
    ]);
    let built = build.current_dir(folder).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let run = Command::new(folder.join("obj_dir/Vbench")).current_dir(folder).output().unwrap();
    let lines = String::from_utf8(run.stdout).unwrap();
    lines.lines().filter_map(|line| Some(line.strip_prefix("= ")?.to_owned())).collect()
}

/// A module that feeds the chip from a file, and prints its outputs before each rising edge.
fn harness(chip: &RandomChip, folder: &Path) -> String {
    let (name, loaded) = (&chip.name, chip.chips.load(&chip.name));
    let (pins, mut text) = (&loaded.library[loaded.top], loaded.design().verilog().unwrap());
    let inputs = chip.cycles.iter().flat_map(|it| &it.0).map(|it| format!("{it:x}\n"));
    fs::write(folder.join(name), inputs.collect::<String>()).unwrap();
    let (count, cycles) = (pins.inputs.len(), chip.cycles.len());
    let mut ports = Vec::from_iter(text.contains("input clk").then(|| "clk".to_owned()));
    ports.extend(
        (0..)
            .zip(&pins.inputs)
            .map(|(at, pin)| format!("words[cycle * {count} + {at}][{}:0]", pin.width - 1)),
    );
    ports.extend(pins.outputs.iter().map(|pin| pin.name.clone()));
    writeln!(text, "module of_{name}(input clk, input [31:0] cycle);").unwrap();
    writeln!(
        text,
        "reg [63:0] words [0:{}]; initial $readmemh(\"{name}\", words);",
        count * cycles - 1
    )
    .unwrap();
    pins.outputs
        .iter()
        .for_each(|pin| writeln!(text, "wire [{}:0] {};", pin.width - 1, pin.name).unwrap());
    let shown = Vec::from_iter(pins.outputs.iter().map(|pin| pin.name.as_str())).join(", ");
    let format = " %0d".repeat(pins.outputs.len());
    writeln!(
        text,
        "{name} chip({});\nalways @(posedge clk) $display(\"= {name}{format}\", {shown});",
        ports.join(", ")
    )
    .unwrap();
    text + "endmodule\n"
}

#[test]
#[ignore = "needs Verilator"]
fn random_chips_do_in_verilator_what_the_model_says() {
    let all = Vec::from_iter(seeds(16).map(RandomChip::new));
    for chips in all.chunks(16) {
        let folder = tempfile::tempdir().unwrap();
        let mut text: String = chips.iter().map(|chip| harness(chip, folder.path())).collect();
        let instances: String =
            chips.iter().map(|it| format!("of_{0} the_{0}(clk, cycle);\n", it.name)).collect();
        let cycles = chips[0].cycles.len();
        text += &format!(
            "module bench; reg clk = 0; reg [31:0] cycle = 0;\n{instances}\
             initial begin repeat ({cycles}) begin #1 clk = 1; #1 clk = 0; cycle = cycle + 1; end $finish; end endmodule\n"
        );
        let lines = simulate(folder.path(), &text);
        for RandomChip { name, chips, cycles } in chips {
            let found =
                Vec::from_iter(lines.iter().filter_map(|it| it.strip_prefix(&format!("{name} "))));
            let expected =
                cycles.iter().map(|it| Vec::from_iter(it.1.iter().map(u64::to_string)).join(" "));
            assert_eq!(found, Vec::from_iter(expected), "{}", chips.0[name]);
        }
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_computer_reads_its_rom_from_a_file_and_has_ports_for_its_keyboard_and_screen() {
    let folder = tempfile::tempdir().unwrap();
    // @KBD, D=M+1, @16385, M=D
    let rom = [24576, 0xFDD0, 16385, 0xE308].map(|word| format!("{word:016b}\n"));
    fs::write(folder.path().join("rom.hack"), rom.concat()).unwrap();
    let mut chips = Chips::ours()
        .with("CHIP wire { IN input, a.b, set, process; OUT clk; PARTS: DFF(in=input, out=clk); }");
    chips.0.remove("RAM16K");
    let modules = ["Computer", "wire"].map(|name| chips.load(name).design().verilog().unwrap());
    let bench = "module bench; reg clk = 0; wire [15:0] word; wire held;
        Computer computer(.clk(clk), .reset(1'b0), .key_code(16'd75), .screen_address(13'd1), .screen_word(word));
        wire_ other(.clk_(clk), .input_(1'b1), .a_2e_b(1'b0), .set(1'b0), .process_(1'b0), .clk(held));
        initial begin repeat (8) #1 clk = !clk; #1 $display(\"= %0d %0d\", word, held); $finish; end endmodule\n";
    assert_eq!(simulate(folder.path(), &(modules.concat() + bench)), ["76 1"]);
}

#[test]
#[ignore = "needs Yosys"]
fn a_rom_keeps_its_words_in_synthesis() {
    let folder = tempfile::tempdir().unwrap();
    let chip = "CHIP T { IN a[15]; OUT out[16], o[16]; PARTS: ROM32K(address=a, out=out); RAM16K(load=true, out=o); }";
    fs::write(
        folder.path().join("T.v"),
        Chips::default().with(chip).load("T").design().verilog().unwrap(),
    )
    .unwrap();
    fs::write(folder.path().join("rom.hack"), "0000000000000010\n1110110000010000\n").unwrap();
    let script = "read_verilog T.v; proc; memory_collect; dump t:$mem_v2";
    let run =
        Command::new("yosys").args(["-p", script]).current_dir(folder.path()).output().unwrap();
    assert!(String::from_utf8(run.stdout).unwrap().contains("x11101100000100000000000000000010\n"));
}
