//! Runs of words that the book's translators and optimising compilers write all the time. The
//! interpreter runs each with one dispatch.

use hack_asm::Compute;

use crate::cpu::word::Word;

/// The most words in a phrase.
pub(crate) const LONGEST: u64 = 6;

/// Hands the phrases, longest first, to another macro. This is the one table: a phrase's number is
/// its place in it, and the interpreter makes an arm of each.
macro_rules! with_phrases {
    ($user:ident $($before:tt)*) => {
        $user! {
            $($before)*
            ["@" "A=M" "D=M" "@" "A=M" "D=D+M"]
            ["@" "A=M" "D=M" "@" "A=M" "M=D"]
            ["@" "A=M" "M=D" "@" "A=M" "D=M"]
            ["@" "D;JEQ" "@" "D=M" "@" "D;JEQ"]
            ["@" "D;JLT" "@" "D=D-A" "@" "D;JGE"]
            ["@" "D;JLT" "@" "D=D-A" "@" "D;JGT"]
            ["@" "D;JLT" "@" "D=D-M" "@" "D;JGE"]
            ["@" "D;JLT" "@" "D=M" "@" "D;JLT"]
            ["@" "D=A" "@" "M=D" "@" "0;JMP"]
            ["@" "D=A" "@" "M=D" "@" "D=M"]
            ["@" "D=A" "@" "M=D+M" "@" "D=M"]
            ["@" "D=D+A" "@" "M=D" "@" "D=M"]
            ["@" "D=D+M" "@" "M=D" "@" "D=M"]
            ["@" "D=D-A" "@" "D;JEQ" "@" "D=M"]
            ["@" "D=M" "@" "D=D&A" "@" "D;JEQ"]
            ["@" "D=M" "@" "D=D&M" "@" "D;JEQ"]
            ["@" "D=M" "@" "D=D+M" "@" "M=D"]
            ["@" "D=M" "@" "D=D-A" "@" "D;JEQ"]
            ["@" "D=M" "@" "D=D-A" "@" "D;JGE"]
            ["@" "D=M" "@" "D=D-A" "@" "D;JGT"]
            ["@" "D=M" "@" "D=D-A" "@" "D;JLE"]
            ["@" "D=M" "@" "D=D-A" "@" "D;JLT"]
            ["@" "D=M" "@" "D=D-A" "@" "D;JNE"]
            ["@" "D=M" "@" "D=D-M" "@" "D;JEQ"]
            ["@" "D=M" "@" "D=D-M" "@" "D;JGE"]
            ["@" "D=M" "@" "D=D-M" "@" "D;JGT"]
            ["@" "D=M" "@" "D=D-M" "@" "D;JLE"]
            ["@" "D=M" "@" "D=D-M" "@" "D;JLT"]
            ["@" "D=M" "@" "D=D-M" "@" "D;JNE"]
            ["@" "D=M" "@" "D=D-M" "@" "M=D"]
            ["@" "D=M" "@" "M=D" "@" "D=M"]
            ["@" "D=M" "@" "M=D+M" "@" "D=M"]
            ["D=D+1" "A=D" "D=D+A" "@" "D;JGE" "D=D+1"]
            ["D=D+A" "@" "D;JGE" "D=D+1" "A=D" "D=D+A"]
            ["@" "A=D+A" "D=M" "@" "M=D"]
            ["@" "A=D+M" "D=M" "@" "M=D"]
            ["@" "A=M+1" "A=A+1" "A=A+1" "D=M"]
            ["@" "A=M+1" "M=D" "@" "0;JMP"]
            ["@" "AM=M-1" "D=M" "A=A-1" "M=D+M"]
            ["@" "D;JGE" "D=D+1" "A=D" "D=D+A"]
            ["@" "D=A" "@" "A=D+M" "D=M"]
            ["@" "D=D&A" "D=D-A" "@" "D;JNE"]
            ["@" "D=D+M" "@" "A=D+A" "D=M"]
            ["@" "D=M" "@" "A=D+A" "D=M"]
            ["@" "D=M" "@" "A=D+M" "D=M"]
            ["@" "D=M" "@" "A=D+M" "M=0"]
            ["@" "D=M" "@" "A=M" "M=D"]
            ["@" "M=D" "@" "A=M" "0;JMP"]
            ["@" "M=D" "@" "A=M" "D=M"]
            ["@" "M=D" "@" "AM=M-1" "D=M"]
            ["A=D" "D=D+A" "@" "D;JGE" "D=D+1"]
            ["AD=D+A" "AD=D+A" "D=D+A" "@" "0;JMP"]
            ["D=D+1" "@" "D=D-M" "@" "D;JLT"]
            ["D=D+M" "@" "D=M-D" "@" "D;JLT"]
            ["D=D-1" "@" "D;JGT" "@" "MD=M-1"]
            ["D=M-D" "@" "A=M+1" "A=A+1" "M=D"]
            ["M=M+1" "@" "D=M" "@" "D;JEQ"]
            ["@" "A=M+1" "A=A+1" "A=A+1"]
            ["@" "A=M+1" "A=A+1" "D=M"]
            ["@" "AM=M+1" "A=A-1" "M=D"]
            ["@" "AM=M-1" "D=M" "A=A-1"]
            ["@" "D;JEQ" "@" "D=M"]
            ["@" "D;JGE" "@" "D=M"]
            ["@" "D;JGT" "@" "D=M"]
            ["@" "D;JLE" "@" "D=M"]
            ["@" "D;JLT" "@" "D=M"]
            ["@" "D;JNE" "@" "0;JMP"]
            ["@" "D;JNE" "@" "D=M"]
            ["@" "D=A" "@" "0;JMP"]
            ["@" "D=A" "@" "D=D&M"]
            ["@" "D=A" "@" "D=D+M"]
            ["@" "D=A" "@" "D=M-D"]
            ["@" "D=A" "@" "M=D"]
            ["@" "D=A" "@" "M=D+M"]
            ["@" "D=D&A" "@" "M=D"]
            ["@" "D=D+A" "@" "M=D"]
            ["@" "D=D+M" "@" "M=D"]
            ["@" "D=D+M" "A=D+1" "D=M"]
            ["@" "D=D-A" "@" "D;JEQ"]
            ["@" "D=D-A" "@" "D;JGE"]
            ["@" "D=D-A" "@" "D;JLT"]
            ["@" "D=D-A" "@" "D;JNE"]
            ["@" "D=D-M" "@" "D;JGE"]
            ["@" "D=D-M" "@" "D;JGT"]
            ["@" "D=D-M" "@" "D;JLE"]
            ["@" "D=D-M" "@" "D;JLT"]
            ["@" "D=D-M" "@" "M=D"]
            ["@" "D=M" "@" "A=D+A"]
            ["@" "D=M" "@" "A=D+M"]
            ["@" "D=M" "@" "D;JEQ"]
            ["@" "D=M" "@" "D;JGE"]
            ["@" "D=M" "@" "D;JGT"]
            ["@" "D=M" "@" "D;JLE"]
            ["@" "D=M" "@" "D;JLT"]
            ["@" "D=M" "@" "D;JNE"]
            ["@" "D=M" "@" "D=D&A"]
            ["@" "D=M" "@" "D=D&M"]
            ["@" "D=M" "@" "D=D+A"]
            ["@" "D=M" "@" "D=D+M"]
            ["@" "D=M" "@" "D=D-A"]
            ["@" "D=M" "@" "D=D-M"]
            ["@" "D=M" "@" "M=D"]
            ["@" "D=M" "@" "M=D+M"]
            ["@" "D=M" "@" "MD=D+M"]
            ["@" "D=M-D" "@" "M=D"]
            ["@" "M=0" "@" "0;JMP"]
            ["@" "M=D" "@" "0;JMP"]
            ["@" "M=D" "@" "D;JGE"]
            ["@" "M=D" "@" "D=A"]
            ["@" "M=D" "@" "D=M"]
            ["@" "M=D" "@" "M=0"]
            ["@" "M=D+M" "@" "D=M"]
            ["@" "M=M+1" "@" "D=M"]
            ["@" "M=M+1" "A=M-1" "M=0"]
            ["@" "M=M+1" "A=M-1" "M=1"]
            ["@" "M=M+1" "A=M-1" "M=D"]
            ["@" "MD=M-1" "@" "D;JGT"]
            ["A=A+1" "M=0" "A=A+1" "M=0"]
            ["A=D" "D=D+A" "@" "D;JGE"]
            ["A=D" "D=D+A" "A=D" "D=D+A"]
            ["AD=D+A" "AD=D+A" "AD=D+A" "AD=D+A"]
            ["D=-1" "@" "A=M" "0;JMP"]
            ["MD=D+M" "MD=D+M" "MD=D+M" "MD=D+M"]
            ["@" "A=D+A" "D=M"]
            ["@" "A=D+A" "M=M+1"]
            ["@" "A=D+M" "D=M"]
            ["@" "A=M" "0;JMP"]
            ["@" "A=M" "D=D+M"]
            ["@" "A=M" "D=M"]
            ["@" "A=M" "M=0"]
            ["@" "A=M" "M=D"]
            ["@" "A=M+1" "A=A+1"]
            ["@" "A=M+1" "D=D-M"]
            ["@" "A=M+1" "D=M"]
            ["@" "A=M+1" "M=D"]
            ["@" "A=M-1" "D=M"]
            ["@" "A=M-1" "M=D"]
            ["@" "AM=M+1" "M=D"]
            ["@" "AM=M-1" "D=M"]
            ["@" "D=M" "M=D+M"]
            ["@" "D=M" "MD=D+M"]
            ["@" "M=D" "A=D"]
            ["@" "MD=D+M" "M=D+M"]
            ["@" "MD=D+M" "MD=D+M"]
            ["A=A-1" "D=M-D" "M=0"]
            ["A=D" "D=D+A" "D=D+1"]
            ["AD=D+A" "AD=D+A" "AD=D+A"]
            ["AD=D+A" "AD=D+A" "D=D+A"]
            ["D=!D" "@" "D;JNE"]
            ["D=D+A" "@" "D=D+M"]
            ["D=M" "@" "M=D"]
            ["A=A+1" "A=A+1"]
            ["A=A+1" "D=M"]
            ["A=A+1" "M=D"]
            ["A=D" "D=D+A"]
            ["A=M" "D=M"]
            ["AD=D+A" "AD=D+A"]
            ["AD=D+A" "D=D+A"]
        }
    };
}
pub(crate) use with_phrases;

/// The instruction spelt `text`, at compile time. `@`, for any constant, gives 0.
pub(crate) const fn encode(text: &str) -> u16 {
    match Compute::from_text(text) {
        Some(compute) => compute.word(),
        None if matches!(text.as_bytes(), b"@") => 0,
        None => panic!("this is no instruction"),
    }
}

macro_rules! table {
    ($([$($text:literal)*])*) => {
        [$((pack(&[$(encode($text)),*]), [$($text),*].len())),*]
    };
}

/// Each phrase, packed, with its length.
const TABLE: &[(u128, usize)] = &with_phrases!(table);

/// The number of a phrase of the table.
pub(crate) const fn number(phrase: &[&str]) -> u16 {
    let (mut words, mut at) = ([0; LONGEST as usize], 0);
    while at < phrase.len() {
        words[at] = encode(phrase[at]);
        at += 1;
    }
    find(words.split_at(at).0).unwrap()
}

/// The number of the longest phrase that `words` start with.
pub(crate) const fn find(words: &[u16]) -> Option<u16> {
    let (packed, mut number) = (pack(words), 0);
    while number < TABLE.len() {
        let (phrase, length) = TABLE[number];
        if (packed ^ phrase) << (u128::BITS - u16::BITS * length as u32) == 0 {
            return Some(number as u16);
        }
        number += 1;
    }
    None
}

/// Up to eight words in one number, the first lowest; a constant as 1.
const fn pack(words: &[u16]) -> u128 {
    match words {
        [] => 0,
        [word, rest @ ..] => {
            pack(rest) << u16::BITS | if Word(*word).is_constant() { 1 } else { *word as u128 }
        }
    }
}
