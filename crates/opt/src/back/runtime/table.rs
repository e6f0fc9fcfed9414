//! The ROM table's entries, and the routines that read them.
//!
//! A reader sets D to -1 and jumps to an entry. That entry and the rest of its chunk each change D,
//! so each is chosen to make the total come out as its value. The chunk then returns through R12.

use hack_asm::Comp;

use super::rotation;

pub const START: &str = "$table";
/// Where every chunk jumps when it ends.
pub const RETURN: &str = "($table_return) @R12 A=M BACK";
pub const END_OF_CHUNK: &str = "@$table_return 0;JMP";

/// Each entry's two instructions: `@number` and `D=comp`.
pub fn encode(chunk: &[i16]) -> Vec<(u16, Comp)> {
    // The entries after the one in hand turn -1 into `later`, and pass changes on with this sign.
    let (mut later, mut sign) = (-1_i16, 1_i16);
    let entry = |&value: &i16| {
        let change = value.wrapping_sub(later).wrapping_mul(sign);
        later = value;
        match change {
            0.. => (change as u16, Comp::DPlusA),
            // No `@` is large enough, but 32766 - (-1) is the same as -1 + 32768.
            i16::MIN => {
                sign = -sign;
                (32766, Comp::AMinusD)
            }
            _ => (-change as u16, Comp::DMinusA),
        }
    };
    let mut entries: Vec<_> = chunk.iter().rev().map(entry).collect();
    entries.reverse();
    entries
}

/// Steps over the jump that ends a chunk.
fn skip_chunk_end(cursor: u16) -> String {
    format!("@{cursor} D=M @30 D=D&A D=D-A @.ready D;JNE @{cursor} M=M+1 M=M+1 (.ready)")
}

pub fn fetch_word(cursor: u16) -> String {
    format!("@R12 M=D {} @{cursor} D=M M=M+1 M=M+1 @{START} A=D+A D=-1;JMP", skip_chunk_end(cursor))
}

/// An entry's low byte comes first.
pub fn fetch_byte(cursor: u16) -> String {
    format!(
        "@R15 M=D {} @{cursor} D=M @1 D=D&A @.odd D;JNE
        @.low D=A @R12 M=D @{cursor} D=M M=M+1 @{START} A=D+A CALL
        (.low) @255 D=D&A RET
        (.odd) @.high D=A @R12 M=D @{cursor} D=M-1 M=M+1 @{START} A=D+A CALL
        (.high) @255 A=!A D=D&A {}RET",
        skip_chunk_end(cursor),
        rotation(8, ".")
    )
}
