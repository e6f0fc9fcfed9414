//! VM code and assembly in the editor.

use super::{BALL, Editor, MAIN};

const SUM: &str = "// é\r\n@sum\r\nM=0\r\n(LOOP)\r\n  @sum\r\n  M=M+1 // more\r\n  @KBD\r\n  @LOOP\r\n  0;JMP\r\n";

#[test]
fn assembly_has_messages_names_and_bits() {
    let mut editor = Editor::of(&[("Sum.asm", SUM), ("Other.asm", "(LOOP)\nnonsense")]);
    editor.open("Sum.asm");
    assert_eq!(editor.problems(), [""; 0]);
    assert_eq!(
        editor.hover("Sum.asm", "M=M$+1"),
        "In the ROM:\n\n```text\n    3  1111110111001000  M=M+1\n```"
    );
    let variable = editor.hover("Sum.asm", "  @s$um");
    assert!(
        variable.contains("RAM address 16") && variable.contains("2  0000000000010000"),
        "{variable}"
    );
    assert_eq!(editor.hover("Sum.asm", "($LOOP"), "`LOOP` is a label, at ROM address 2.");
    assert_eq!(editor.hover("Sum.asm", "mo$re"), "");

    editor.replace("Sum.asm", "M=0", "M=2");
    assert_eq!(editor.problems(), ["Sum.asm: M=2: the CPU cannot compute `2`"]);
    assert_eq!(editor.definition("Sum.asm", "@$LOOP"), "Sum.asm:4: LOOP");
    assert_eq!(editor.definition("Sum.asm", "  @$sum"), "Sum.asm:2: sum");
    assert_eq!(editor.definition("Sum.asm", "@$KBD"), "");
    assert_eq!(editor.references("Sum.asm", "($LOOP"), ["Sum.asm:4: LOOP", "Sum.asm:8: LOOP"]);
}

const LIB: &str = "\
function Lib.max 0
label END
push static 1
goto END
function Lib.other 0
label END
call Ball.made 0
pop static 1
push constant 7
if-goto END
push constant 0
return
";

#[test]
fn vm_code_and_jack_lead_to_each_other() {
    let main = MAIN.replace("Math.max", "Lib.max");
    let mut editor = Editor::of(&[("Main.jack", &main), ("Ball.jack", BALL), ("Lib.vm", LIB)]);
    editor.open("Lib.vm");
    assert_eq!(editor.definition("Main.jack", "Lib.$max"), "Lib.vm:1: Lib.max");
    assert_eq!(editor.definition("Main.jack", "$Lib.max"), "Lib.vm:1: Lib.max");
    assert_eq!(editor.definition("Lib.vm", "call $Ball"), "Ball.jack:28: made");
    assert!(editor.hover("Lib.vm", "call $Ball").contains("function int Ball.made()"));
    editor.replace("Lib.vm", "push static", "psuh static");
    assert_eq!(editor.problems()[0], "Lib.vm: psuh: there is no command `psuh`");
    assert_eq!(editor.references("Lib.vm", "if-goto $END"), ["Lib.vm:6: END", "Lib.vm:10: END"]);
    let fixes = editor.about("codeAction", "Lib.vm");
    editor.apply(&fixes[0]["edit"]);
    assert_eq!(
        editor.references("Lib.vm", "pop $static"),
        ["Lib.vm:3: static 1", "Lib.vm:8: static 1"]
    );
}

#[test]
fn a_vm_command_shows_the_words_of_the_built_rom() {
    let mut editor = Editor::of(&[("Add.vm", "push constant 7\npush constant 1234\nadd\n")]);
    let hover = editor.hover("Add.vm", "12$34");
    editor.folder.hack("build Add.vm -O0").succeeds();
    let rom = editor.folder.read("Add.hack");
    let words: Vec<Vec<_>> = hover
        .lines()
        .filter(|it| it.starts_with(' '))
        .map(|it| it.split_whitespace().collect())
        .collect();
    assert_eq!(words[0][2], "@1234");
    words.iter().for_each(|it| assert_eq!(rom.lines().nth(it[0].parse().unwrap()), Some(it[1])));
}

#[test]
fn vm_code_beside_its_jack_is_checked_as_it_would_be_preferred() {
    let vm = "function Main.main 0\ngoto NOWHERE\n";
    let mut editor = Editor::of(&[("Main.jack", MAIN), ("Ball.jack", BALL), ("Main.vm", vm)]);
    editor.open("Main.jack");
    assert_eq!(editor.problems(), [""; 0]);
    editor.open("Main.vm");
    assert_eq!(
        editor.problems(),
        ["Main.vm: goto NOWHERE: there is no label `NOWHERE` in `Main.main`"]
    );
}
