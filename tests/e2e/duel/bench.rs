//! The practice bench, by way of stdin and stdout.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::model::{Command, Processor, values_in};
use super::seat::Seat;
use crate::common::{Scratch, seeds};

fn piped(text: &str) -> String {
    Scratch::new().hack_with(["play", "duel", "--headless"], text).succeeds().stdout
}

/// What the bench answers to each command.
fn answers(commands: &[impl AsRef<str>]) -> Vec<String> {
    let text: String = commands.iter().map(|it| format!("{}\n", it.as_ref())).collect();
    let stdout = piped(&format!("3{text}"));
    let answers =
        Vec::from_iter(stdout.lines().filter(|it| !it.starts_with('>')).map(str::to_owned));
    assert_eq!(answers.len(), commands.len());
    answers
}

#[test]
fn it_prints_the_state_and_ends_with_stdin() {
    let outcome =
        Scratch::new().hack_with(["play", "duel", "--headless"], "3mov ax,105e\r\n\nquit\n3nop");
    let state = |ax| {
        let others = "BX=0000 CX=0000 DX=0000 SI=0000 DI=0000 SP=0000 BP=0000 CF=0";
        format!("AX={ax} {others} Memory:{}", " 00".repeat(16))
    };
    let expected =
        format!("> mov ax,105e\n{}\n> \n> quit\n> nop\n{}\n> \n", state("105E"), state("0000"));
    assert_eq!((outcome.status, outcome.stdout, &outcome.stderr[..]), (Some(0), expected, ""));
}

/// An x86 processor computed the rows. `*` is a carry that the architecture leaves undefined.
#[test]
fn every_vector_comes_out_right() {
    let lines = include_str!("vectors.tsv").lines().skip(1);
    let rows = Vec::from_iter(lines.map(|line| Vec::from_iter(line.split('\t'))));
    let commands = rows.iter().flat_map(|row| {
        let loads =
            ["ax", "bx", "cx", "dx"].iter().zip(&row[1..]).map(|(to, it)| format!("mov {to},{it}"));
        loads.chain([format!("mov si,{}", row[5]), "shr si,1".into(), row[0].into(), "nop".into()])
    });
    assert_eq!(rows.len(), 1176);
    for (row, answers) in rows.iter().zip(answers(&Vec::from_iter(commands)).chunks(8)) {
        let values = values_in(&answers[7]);
        let mut got = [0, 1, 2, 3, 8].map(|at| &values[at][..]);
        if row[6] == "error" {
            assert_eq!((&answers[6][..], &got[..]), ("Error: divide error", &row[1..6]));
            continue;
        }
        if row[10] == "*" {
            got[4] = "*";
        }
        assert_eq!(got, row[6..], "{row:?}");
    }
}

#[test]
fn random_commands_agree_with_a_model() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let commands = Vec::from_iter(seeds(5000).map(|_| Command::random(&mut random, u16::MAX)));
    let texts = Vec::from_iter(commands.iter().map(|it| it.text(&mut random)));
    let mut model = Processor::default();
    for ((command, text), answer) in commands.iter().zip(&texts).zip(answers(&texts)) {
        match model.after(command) {
            None => assert_eq!(answer, "Error: divide error", "{text}"),
            Some(next) => {
                assert_eq!(values_in(&answer), next.values(), "{text} on {:?}", model.values());
                model = next;
            }
        }
    }
}

#[test]
fn each_spelling_is_read_or_its_fault_is_named() {
    let table = [
        ("AX=000A", "mov ax,a; mov ax,0Ah;   MoV\tAx , 0000000a  ; mov al,byte 0a; mov word ax,A"),
        (
            "AX=0E00",
            "mov ax,e00H; mov ah,Eh; mov ah,ah; mov[0],ax; mov ax,[ 00h ]; push[0]; pop ax",
        ),
        ("AX=00BC", "mov ax,BC; mov byte[b],bc; mov al,[0B]"),
        ("Error: unknown command", "jmp 5; movs; mo ax,1; movax,1; 5; ,; [0]; imull bx"),
        (
            "Error: size mismatch",
            "mov ax,bl; add cl,si; mov al,100; mov byte [0],ax; mov word al,1; push al; \
             pop byte [0]; shl ax,100; mov byte [0],word 1; mov byte [0],1ff",
        ),
        ("Error: size mismatch (say BYTE or WORD)", "mov [0],1; inc [si]; shl [0],cl; mul [bx]"),
        (
            "Error: bad operand",
            "mov; mov ax; mov ax,; mov ,ax; mov 1,ax; mov [0],[1]; mov ax,10000; mov ax,-1; \
             mov ax,0x10; mov ax,g; mov ax,h; mov ax,1hh; mov ax,1 2; mov ax,bx,cx; mov ax bx; \
             mov ax,[10]; mov ax,[bp]; mov ax,[ah]; mov ax,[]; mov ax,[0; mov ax,[si+1]; \
             mov ax,word; nop ax; clc 1; inc; inc ax,1; push 5; mul 3; shl ax; shl ax,cx; shl ax,[0]",
        ),
        ("Error: divide error", "div dx; idiv byte [5]"),
    ];
    let cases = table.iter().flat_map(|(answer, all)| all.split(';').map(move |it| (it, *answer)));
    let (commands, expected): (Vec<_>, Vec<_>) = cases.unzip();
    for ((command, expected), answer) in commands.iter().zip(expected).zip(answers(&commands)) {
        let is_state = !expected.starts_with("Error") && answer.starts_with(expected);
        assert!(is_state || answer == expected, "{command}: {answer}");
    }
}

/// It pushes the lowered SP, refuses the most negative quotient, and takes a shift's whole count.
#[test]
fn it_is_an_8086_where_later_processors_differ() {
    let commands = "push sp; pop ax; mov ax,ff80; mov bx,1; idiv bl; inc ax; idiv bl; shl ax,21";
    let answers = answers(&Vec::from_iter(commands.split(';')));
    let starts = [1, 4, 6, 7].map(|at| &answers[at][..7]);
    assert_eq!(starts, ["AX=FFFE", "Error: ", "AX=0081", "AX=0000"]);
}

#[test]
fn its_screen_scrolls_and_the_rules_are_whole() {
    let mut seat = Seat::new(0);
    seat.press(&format!("3{}mov [f],ax\n", "dec ax\n".repeat(9)));
    assert_eq!(seat.screen().marks(), ["FF F7", ""]);
    seat.shows("> mov [f],ax\nAX=FFF7 BX=0000");
    seat.press("<Esc>\nr");
    for page in include_str!("../../../jack-src/duel/rules.txt").split('#').skip(1) {
        let lines = page.lines().map(str::trim).filter(|it| !it.is_empty());
        seat.shows(&lines.collect::<Vec<_>>().join("\n"));
        seat.press(" ");
    }
    seat.shows("The practice bench");
}
