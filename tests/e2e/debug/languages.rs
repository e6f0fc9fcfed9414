//! What the prompt shows of Jack, VM code and assembly.

use super::converse;
use crate::common::{Scratch, repository};

const SHOP: &str = r#"class Main {
    static Array stock;
    static int never;
    field String name;
    field boolean isSold;
    constructor Main new(String text) { let name = text; return this; }
    method int letters() { return name.length(); }
    function int sum(int n) {
        if (n = 0) { return 0; }
        return n + Main.sum(n - 1);
    }
    function void spin(int turns) {
        while (turns > 0) {
            let turns = turns - 1;
        }
        return;
    }
    function void main() {
        var Main item, gone;
        var char grade;
        var int total;
        let item = Main.new("Tea");
        let stock = Array.new(3);
        let stock[0] = -7;
        let stock[1] = item;
        let gone = Main.new(null);
        do Memory.deAlloc(gone);
        let grade = 66;
        let total = Main.sum(1) + Main.sum(2);
        do Main.spin(3);
        do Main.spin(2);
        return;
    }
}"#;

fn shop(transcript: &str) {
    converse(Scratch::new().write("Main.jack", SHOP), ".", transcript);
}

#[test]
fn values_are_shown_by_their_types() {
    shop(
        r#"
        (hack) b 29
        Breakpoint 1 at Main.jack:29, in Main.main
        (hack) c
        Breakpoint 1, Main.main() at Main.jack:29
        29  let total = Main.sum(1) + Main.sum(2);
        (hack) info locals
        item = Main@2946 {name = "Tea", isSold = false}
        gone = Main@2955 {name = null, isSold = false} (in no live block)
        grade = 'B' (66)
        total = 0
        (hack) info statics
        stock = Array@2950 [-7, 2946, 0]
        never = 0
        (hack) p Main.stock[1]
        Main.stock[1] = 2946 -> Main@2946 {name = "Tea", isSold = false}
        (hack) p stock[1].name
        stock[1].name = "Tea"
        (hack) p 1 + 2 * 3 == 9 && !item.isSold
        1 + 2 * 3 == 9 && !item.isSold = true
        (hack) p item.letters() + Main.sum(4)
        item.letters() + Main.sum(4) = 13
        (hack) p/x -32768 / -1
        -32768 / -1 = 0x8000
        (hack) x/3 &stock[0]
        2950: -7 2946 0
        (hack) heap
        address words made in block
        2082 855 Output.init (<os>/Output.jack:68) Array [-1, 0, 0, 0, 0, 0, 0, 0, 0, -1, 0, 0, 0, ...
        2939 5 Main.main (Main.jack:22) "Tea"
        2946 2 Main.main (Main.jack:22) Main {name = "Tea", isSold = false}
        2950 3 Main.main (Main.jack:23) Array [-7, 2946, 0]
        4 live blocks, with 865 of the heap's 14336 words.
        (hack) p totl
        error: there is no `totl` in Main.main; did you mean `total`?
        (hack) p item.nam
        error: Main has no field `nam`; did you mean `name`?
        (hack) p name
        error: `name` needs an object, and a function has none
        (hack) p gone.name.length()
        error: null has no method `length`
        (hack) p Main.sum(-1)
        error: `Main.sum` gives no value: it faults, halts, waits or takes input
        (hack) p (total
        error: `(total` ends too soon
        (hack) set never = 1
        error: `never` is not a word that the program has
        "#,
    );
}

#[test]
fn next_stays_out_of_later_calls_and_a_function_that_is_a_loop_stops_once_a_call() {
    shop(
        "
        (hack) tbreak sum if n = 1
        Breakpoint 1 at Main.jack:9, in Main.sum, if n = 1, once
        (hack) break Main.spin
        Breakpoint 2 at Main.jack:13, in Main.spin
        (hack) continue
        Breakpoint 1, Main.sum(n = 1) at Main.jack:9
        9  if (n = 0) { return 0; }
        (hack) next 2
        Main.main() at Main.jack:30
        30  do Main.spin(3);
        (hack) c
        Breakpoint 2, Main.spin(turns = 3) at Main.jack:13
        13  while (turns > 0) {
        (hack) c
        Breakpoint 2, Main.spin(turns = 2) at Main.jack:13
        13  while (turns > 0) {
        (hack) display turns
        1: turns = 2
        (hack) until
        Main.spin(turns = 2) at Main.jack:14
        14  let turns = turns - 1;
        1: turns = 2
        (hack) until
        Main.spin(turns = 0) at Main.jack:16
        16  return;
        1: turns = 0
        (hack) rc
        Breakpoint 2, Main.spin(turns = 2) at Main.jack:13
        13  while (turns > 0) {
        1: turns = 2
        (hack) who turns
        turns = 2 was written 3 steps ago by Main.main() at Main.jack:31
        31  do Main.spin(2);
        (hack) watch turns if turns = 0
        Watchpoint 3: turns, if turns = 0
        (hack) c
        Watchpoint 3: turns
        Old value = 1
        New value = 0
        Written at Main.jack:14: let turns = turns - 1;
        Main.spin(turns = 0) at Main.jack:14
        14  let turns = turns - 1;
        1: turns = 0
        (hack) c
        Watchpoint 3 is deleted: the program has left the call that has `turns`.
        Main.main() at Main.jack:31
        31  do Main.spin(2);
        (hack) up
        #1 Sys.init() at <os>/Sys.jack:10
        10  do Main.main();
        (hack) info breakpoints
        Breakpoint 2 at Main.jack:13, in Main.spin, hit 3 times
        ",
    );
}

#[test]
fn the_checker_s_faults_stop_too_and_are_met_again_after_going_back() {
    let folder = Scratch::with_main("var Array a;\nlet a = Array.new(2);\nlet a[2] = 1;");
    let fault = "out of bounds: write past the end of a block of 2 words, at index 2";
    let at_fault = format!("Fault: {fault}\nMain.main() at Main.jack:5\n5 let a[2] = 1;");
    let transcript = format!(
        "(hack) c\nerror: {fault}\n{at_fault}
        (hack) rn 2\nMain.main() at Main.jack:4\n4 let a = Array.new(2);
        (hack) c\n{at_fault}"
    );
    converse(&folder, ". --check", &transcript);
}

#[test]
fn vm_code_has_segments_and_a_stack() {
    let code =
        "function Sys.init 0\npush constant 5\ncall Sys.twice 1\npop static 1\nlabel END\ngoto END
function Sys.twice 1\npush argument 0\npop local 0\npush local 0\npush local 0\nadd\nreturn";
    converse(
        Scratch::new().write("Sys.vm", code),
        "Sys.vm",
        "
        (hack) until 12
        Sys.twice(5) at Sys.vm:12
        12 add
        (hack) set local 0 = argument[0] + 1
        (hack) info segments
        stack [5, 5]
        argument [5]
        local [6]
        static [0, 0]
        this []
        that []
        pointer [0, 0]
        temp [0, 0, 0, 0, 0, 0, 0, 0]
        (hack) who local 0
        local 0 = 6 was written by you, with `set`.
        (hack) finish
        Value returned = 10
        Sys.init() at Sys.vm:4
        4 pop static 1
        (hack) break END
        Breakpoint 1 at Sys.vm:6, in Sys.init
        (hack) c
        Breakpoint 1, Sys.init() at Sys.vm:6
        6 goto END
        (hack) p Sys.1
        Sys.1 = 10
        (hack) rn 2
        Sys.init() at Sys.vm:3
        3 call Sys.twice 1
        ",
    );
}

#[test]
fn assembly_and_its_rom_have_registers_and_symbols() {
    let folder = Scratch::copy_of(&repository("tests/asm"));
    converse(
        &folder,
        "Mult.asm --set R0=3 --set R1=4",
        "
        (hack) break DOUBLE if bit = 4
        Breakpoint 1 at Mult.asm:30, ROM[26], if bit = 4
        (hack) c
        Breakpoint 1, ROM[26] (DOUBLE) at Mult.asm:30
        30 @addend
        (hack) info registers
        A = 2
        D = 12
        M = 12
        PC = 26
        (hack) who R2
        R2 = 12 was written 1 step ago by ROM[25] (NEXT+13) at Mult.asm:28
        28 M=D+M
        (hack) rsi
        ROM[25] (NEXT+13) at Mult.asm:28
        28 M=D+M
        (hack) set D = 1
        The run goes on from here anew.
        (hack) watch M
        Watchpoint 2: M
        (hack) disable 1
        (hack) c
        Watchpoint 2: M
        Old value = 0
        New value = 1
        Written at Mult.asm:28: M=D+M
        ROM[26] (DOUBLE) at Mult.asm:30
        30 @addend
        ",
    );
    folder.hack("build Mult.asm").succeeds();
    converse(
        &folder,
        "Mult.hack",
        "
        (hack) b *0
        Breakpoint 1 at Mult.hack:1, ROM[0]
        (hack) c
        Breakpoint 1, ROM[0] at Mult.hack:1
        1 0000000000000010 @2
        (hack) x/2i PC
        => 0 @2
        1 M=0
        ",
    );
}

#[test]
fn a_string_shows_its_fields_to_whoever_writes_the_class() {
    let string = "class String { field int size;
        constructor String new(int room) { let size = 0; return this; }
        method int length() { return size; }
        method char charAt(int index) { return 65; }
        method String appendChar(char code) { let size = size + 1; return this; } }";
    let folder = Scratch::with_main("var String text;\nlet text = \"hi\";");
    let transcript = r#"
        (hack) until 5
        Main.main() at Main.jack:5
        5 return;
        (hack) p text
        text = "AA" {size = 2}"#;
    converse(folder.write("String.jack", string), ".", transcript);
}

#[test]
fn gdb_s_other_forms_work_and_run_always_begins_afresh() {
    let at_line_14 =
        |turns| format!("Main.spin(turns = {turns}) at Main.jack:14\n14 let turns = turns - 1;");
    let (first, third) = (at_line_14(3), at_line_14(1));
    shop(&format!(
        "(hack) b Main.jack:14\nBreakpoint 1 at Main.jack:14, in Main.spin
        (hack) c 3\nBreakpoint 1, {third}
        (hack) x/2xw &stock[0]\n2950: 0xfff9 0x0b82
        (hack) rc 2\nBreakpoint 1, {first}
        (hack) set stock[0] = 5\nThe run goes on from here anew.
        (hack) watch -l stock[2]\nWatchpoint 2: stock[2]
        (hack) disable 1-2
        (hack) rc\nNo more history: this is the start of the run.
        (hack) enable 1
        (hack) run\nBreakpoint 1, {first}
        (hack) call stock[0]\nstock[0] = -7
        (hack) clear
        (hack) clear 14\nerror: there is no breakpoint at Main.jack:14"
    ));
}

#[test]
fn bare_vm_code_has_usable_segments_unless_they_are_set() {
    let folder = Scratch::new();
    folder.write(
        "Bare.vm",
        "push constant 9\npop local 1\npush constant 8\npop that 0\nlabel A\ngoto A",
    );
    let transcript = "(hack) n 4\n(top of Bare) at Bare.vm:6\n6 goto A
        (hack) p RAM[301] + RAM[5000]\nRAM[301] + RAM[5000] = 17";
    converse(&folder, "Bare.vm --set THAT=5000", transcript);
}
