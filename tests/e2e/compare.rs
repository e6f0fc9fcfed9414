//! `hack compare`: its paths, its reports, and the command that `hack test` suggests.

use crate::common::{Outcome, Scratch, shared};
use crate::messy::variants;

const VM_CODE: &str = "// Uses RAM.\npush argument 1\npush constant 3\nsub\npop local 0\n";
const ASSEMBLY: &str = "// Uses RAM.\n@ARG\nA=M+1\nD=M\n@SP\nM=M+1\nA=M-1\nM=D\n\
                        @3\nD=A\n@SP\nM=M+1\nA=M-1\nM=D\n\
                        @SP\nAM=M-1\nD=M\nA=A-1\nM=M-D\n\
                        @SP\nAM=M-1\nD=M\n@LCL\nA=M\nM=D\n";

fn with_translation(assembly: &str) -> Scratch {
    let folder = Scratch::new();
    folder.write("T.vm", VM_CODE).write("T.asm", assembly);
    folder
}

/// Runs the command that a failed `hack test` has suggested.
#[track_caller]
fn paste(folder: &Scratch, test: Outcome) -> Outcome {
    let test = test.exits(1).says("\n  hack compare ");
    let line = test.stderr.lines().find_map(|line| line.strip_prefix("  hack ")).unwrap();
    folder.hack_with(shlex::split(line).unwrap(), "")
}

#[test]
fn a_wrong_command_is_shown_with_the_lines_that_ran() {
    let folder = with_translation(&ASSEMBLY.replace("M-D", "D-M"));
    let run = folder.hack("compare T.vm T.asm --set ARG=500 --set 501=10").exits(1);
    let problem =
        "`sub` is translated wrongly: expected the top of the stack (RAM[256]) = 7, found -7";
    assert_eq!(run.stdout, format!("T.vm:4: {problem}\n"));
    let run = run.says("4 | sub").says("19 | M=D-M").says("these lines of T.asm ran:");
    assert!(run.stderr.contains("15  @SP") && !run.stderr.contains("14  M=D"), "{}", run.stderr);
}

#[test]
fn every_way_of_saving_the_files_gives_the_same_result() {
    let folder = Scratch::new();
    for (vm_code, assembly) in variants(VM_CODE).into_iter().zip(variants(ASSEMBLY)) {
        folder.write("T.vm", vm_code).write("T.asm", assembly);
        let run = folder.hack("compare . .").succeeds();
        assert_eq!(run.stdout, "agree for 4 steps, to the program's end; 4 of 4 VM commands ran\n");
    }
}

#[test]
fn the_suggested_command_has_the_values_that_show_the_mistake() {
    // This is right where LCL is 300, as it is by default.
    let assembly = ASSEMBLY.replace("@LCL\nA=M", "@300");
    let script = "load T.asm, compare-to T.cmp, output-list RAM[700]%D1.6.1;\n\
                  set RAM[0] 256, set RAM[1] 700, set RAM[2] 400, set RAM[401] -5;\n\
                  repeat 50 { ticktock; } set RAM[401] 0, output;";
    let folder = Scratch::new();
    folder.write("it's a/T.vm", VM_CODE).write("it's a/T.asm", assembly);
    folder.write("it's a/T.tst", script).write("it's a/T.cmp", "|RAM[700]|\n|     -8 |\n");
    let run =
        paste(&folder, folder.hack("test")).exits(1).says("also expected RAM[300] = 0, found -8");
    assert!(run.stdout.starts_with("it's a/T.vm:5: ") && run.stdout.contains("= -8, found 0"));

    std::fs::remove_file(folder.path("it's a/T.vm")).unwrap();
    assert!(!folder.hack("test").exits(1).stderr.contains("hack compare"));
}

#[test]
fn the_suggested_command_shows_that_start_up_code_is_missing() {
    let folder = Scratch::new();
    folder.write("Sys.vm", "function Sys.init 0\nlabel END\ngoto END\n");
    folder.write("T.asm", "(Sys.init)\n(Sys.init$END)\n@Sys.init$END\n0;JMP\n");
    folder.hack("compare . T.asm").succeeds();
    folder.write("T.cmp", "| RAM[0] |\n|    261 |\n");
    for setting in ["", "set RAM[0] 256,"] {
        let list = "load T.asm, compare-to T.cmp, output-list RAM[0]%D1.6.1;";
        folder.write("T.tst", format!("{list} {setting} repeat 9 {{ ticktock; }} output;"));
        paste(&folder, folder.hack("test")).exits(1).says("the start-up code is wrong");
    }
}

#[test]
fn a_label_without_its_functions_name_is_named() {
    let folder = Scratch::new();
    folder.write("T.vm", "function T.f 0\nlabel A\ngoto A\nfunction T.g 0\nlabel A\ngoto A\n");
    folder.write("T.asm", "(T.f)\n(A)\n@A\n0;JMP\n(T.g)\n(A)\n@A\n0;JMP\n");
    assert!(
        folder.hack("compare . .").exits(1).says("`F$L`").stdout.starts_with("T.vm:5: `label A`")
    );
    folder.write("T.asm", "D=Q\n").hack("compare . .").exits(1).says("T.asm:1");
}

#[test]
fn jack_is_compared_with_vm_code_in_its_folder_or_another() {
    let folder = Scratch::with_main("do Output.printInt(Twice.of(4));");
    folder.write(
        "Twice.jack",
        "class Twice {\n  function int of(int x) {\n    return x + x;\n  }\n}\n",
    );
    folder.hack("build . --emit vm").succeeds();
    assert!(folder.hack("compare . .").succeeds().stdout.ends_with("3 of 3 statements ran\n"));

    folder.write("mine/Twice.vm", folder.read("Twice.vm").replace("add", "sub"));
    for paths in [". mine", "Twice.jack mine/Twice.vm"] {
        assert_eq!(
            folder.hack(&format!("compare {paths}")).exits(1).says("return x + x;").stdout,
            "Twice.jack:3: a statement of `Twice.of` is compiled wrongly: \
             expected a return of 8, found a return of 0\n"
        );
    }
    folder.write("mine/Twice.vm", folder.read("Twice.vm"));
    folder.hack("compare . mine").succeeds().says("for want of a `.vm` file: `Main.jack`");
    folder.hack("compare Main.jack mine").exits(2).says("mine has no Main.vm");
}

#[test]
fn a_program_that_does_not_end_agrees_only_so_far() {
    let folder = Scratch::with_main("do Output.printChar(Keyboard.readChar());");
    folder.hack("build . --emit vm").succeeds();
    let run = folder.hack("compare . . --limit 400000").succeeds().says("`--keys`");
    assert_eq!(run.stdout, "agree for 400000 steps, up to the limit; 1 of 2 statements ran\n");
    let run = folder.hack("compare . . --keys 0:2,a:2,0:2").succeeds();
    assert!(run.stdout.ends_with("to the program's end; 2 of 2 statements ran\n"));
    folder.hack("compare . . --limit 0").exits(1).says("nothing was compared");
}

#[test]
fn assembly_is_compared_with_its_words() {
    let folder = Scratch::new();
    folder.write("P.asm", "@2\n\nD=A\n").hack("build P.asm").succeeds();
    assert_eq!(folder.hack("compare . .").succeeds().stdout, "agree in all 2 words\n");
    folder.write("P.hack", "0000000000000010\n1110110000001000\n");
    assert_eq!(
        folder.hack("compare P.asm P.hack").exits(1).says("this is `M=A`").stdout,
        "P.asm:3: `D=A` is assembled wrongly: expected 1110110000010000, found 1110110000001000\n"
    );
}

#[test]
fn a_wrong_call_is_explained() {
    let folder = with_translation(ASSEMBLY);
    folder.hack("compare T.asm T.vm").exits(2).says(".vm and then .asm");
    folder.hack("compare T.vm Lost.asm").exits(2).says("cannot read Lost.asm");
    folder.hack("compare . . --set Q=1").exits(2).says("such as LCL");
    folder.write("U.asm", "").hack("compare T.vm .").succeeds();
    folder.hack("compare . .").exits(2).says("several programs");
    folder.hack("compare T.vm U.asm").exits(1).says("no more instructions");
}

#[test]
#[ignore = "needs ../shared"]
fn our_own_tools_agree_on_the_courses_programs() {
    let folder = Scratch::copy_of(&shared("course/08/FunctionCalls"));
    for name in ["FibonacciElement", "NestedCall", "SimpleFunction", "StaticsTest"] {
        folder.hack(&format!("build -O0 {name} -o {name}/{name}.asm")).succeeds();
        let run = folder.hack(&format!("compare {name} {name}")).succeeds();
        assert!(run.stdout.contains("to the program's end"), "{name}: {}", run.stdout);
    }
    let folder = Scratch::copy_of(&shared("course/11/Pong"));
    folder.hack("build . --emit vm").succeeds();
    assert!(folder.hack("compare . .").succeeds().stdout.starts_with("agree for "));
}
