//! R13 times R14.

use super::{doubling, fused};

/// One turn for each bit of R14, up to its highest.
pub const BY_LOOP: &str = "
    @R15 M=D @R14 D=M @.start D;JGE @R13 M=-M @R14 M=-M
    (.start) @R12 M=0 @R11 MD=1
    (.turn) @R14 D=D&M @.shift D;JEQ @R14 M=M-D @R13 D=M @R12 M=D+M
    (.shift) @R14 D=M @.done D;JEQ @R13 D=M M=D+M @R11 D=M MD=D+M @.turn 0;JMP
    (.done) @R12 D=M RET";

/// A product that fits 16 bits has a factor under 256. Its high four bits choose one piece of
/// straight code by comparisons, and its low four another through a table of jumps.
pub fn by_nibbles() -> String {
    let mut text = String::from(
        "@R15 M=D @R14 D=M @.negative D;JLT
        (.natural) @16 D=D-A @.two_nibbles D;JGE A=D D=D+A @.firsts_end A=D+A D=0;JMP
        (.negative) @R13 M=-M @R14 MD=-M @.natural D;JGE @$multiply_by_loop.start 0;JMP
        (.large) @R13 D=M @.compare D;JGE @R14 M=-M @R13 MD=-M @$multiply_by_loop.start D;JLT
        (.compare) @256 D=D-A @$multiply_by_loop.start D;JGE
        @R13 D=M @R14 D=D+M M=D-M D=D-M @R13 M=D @R14 D=M @.natural 0;JMP
        (.two_nibbles) @240 D=D-A @.large D;JGE
        @15 D=D&A A=D D=D+A @.lows D=D+A @R12 M=D @R14 D=M ",
    );
    text += &choose_high(1, 16, 0);
    for (table, entry) in [("lows", "low"), ("firsts", "first")] {
        text += &format!("(.{table}) ");
        text.extend((0..16).map(|nibble| format!("@.{entry}{nibble} 0;JMP ")));
    }
    text += "(.firsts_end) ";
    for nibble in 0..16_u8 {
        text += &format!("(.low{nibble}) ");
        let first = nibble.checked_ilog2().map_or(0, |bit| bit as u8);
        text += &format!("{}(.first{nibble}) ", doubling(4 - first));
        text += if nibble == 0 { "" } else { "@R13 D=D+M " };
        text += &horner(nibble, first);
        text += "RET ";
    }
    fused(&text)
}

/// Takes in the bits of `factor` below `from`.
fn horner(factor: u8, from: u8) -> String {
    let add = |bit: u8| if factor >> bit & 1 == 1 { "@R13 D=D+M " } else { "" };
    (0..from).rev().map(|bit| format!("A=D D=D+A {}", add(bit))).collect()
}

/// Finds the high nibble among `from..to`, small ones soonest. D is the factor less `taken`.
fn choose_high(from: u8, to: u8, taken: i32) -> String {
    if from + 1 == to {
        return format!("@R13 D=M {}@R12 A=M 0;JMP ", horner(from, from.ilog2() as u8));
    }
    let middle = if to > 2 * from { 2 * from } else { (from + to) / 2 };
    let limit = 16 * i32::from(middle);
    let subtract = if limit > taken { "D=D-A" } else { "D=D+A" };
    let (below, above) = (choose_high(from, middle, limit), choose_high(middle, to, limit));
    format!(
        "@{} {subtract} @.high{middle} D;JGE {below}(.high{middle}) {above}",
        (limit - taken).abs()
    )
}
