//! R13 divided by R14, toward zero.
//!
//! The divisor is doubled up to the dividend. Then each step doubles the remainder and subtracts or
//! adds the divisor, by the remainder's sign, while the quotient gathers in the low bits that the
//! doubling frees. R11 masks those bits. R12 is 0, or -1 to negate the result; it is 2 more when
//! the dividend was -32768, which has no opposite and so gave up one divisor beforehand.

use super::fused;

/// A divisor of 1 can be doubled this often.
const MOST_STEPS: u32 = 14;

/// The small way, which is long division: R13's bits leave at its top for the remainder in R11, and
/// the quotient's come in at its bottom. R12 counts the turns in fours, and the minus signs in ones.
pub const BY_LOOP: &str = "
    @R15 M=D @60 D=A @R12 M=D @R11 M=0
    @R13 D=M @.divisor D;JGE @R13 M=-D @R12 M=M+1
    (.divisor) @R14 D=M @.turn D;JGE @R14 M=-D @R12 M=M+1
    (.turn) @R11 D=M M=D+M @R13 D=M M=D+M @.try D;JGE @R11 M=M+1
    (.try) @R14 D=M @R11 D=M-D @.count D;JLT @R11 M=D @R13 M=M+1
    (.count) @4 D=A @R12 MD=M-D @.turn D;JGE
    @3 D=D+A @.done D;JNE @R13 M=-M
    (.done) @R13 D=M RET";

pub fn by_variable() -> String {
    let mut text = String::from(
        "@R15 M=D @R12 M=0 @R14 D=M @.negative_divisor D;JLT
        (.divisor_ready) @R13 D=M @.negative_dividend D;JLT
        (.dividend_ready) @R14 D=D-M @.zero D;JLT @R14 D=M ",
    );
    for steps in 0..MOST_STEPS {
        text += &format!("D=D+M @R13 D=M-D @.start{steps} D;JLT @R13 D=M-D @R14 M=D ");
    }
    for steps in (0..=MOST_STEPS).rev() {
        let mask = (1 << steps) - 1;
        text += &format!(
            "(.start{steps}) @{mask} D=A @R11 M=D @R13 D=M @R14 D=D-M @.fits{steps} 0;JMP "
        );
    }
    for steps in (1..=MOST_STEPS).rev() {
        text += &format!("(.short{steps}) A=D D=D+A @R14 D=D+M @.fits{} D;JGE ", steps - 1);
    }
    text += "(.short0) @R11 D=D&M A=D D=D+A @.finish 0;JMP ";
    for steps in (1..=MOST_STEPS).rev() {
        text += &format!("(.fits{steps}) A=D D=D+A D=D+1 @R14 D=D-M @.short{} D;JLT ", steps - 1);
    }
    text += "(.fits0) @R11 D=D&M A=D D=D+A D=D+1
        (.finish) @R13 M=D @R12 D=M @.adjust D;JNE @R13 D=M RET
        (.adjust) @.negate D;JLT @R13 M=M+1 @.negate D-1;JEQ @R13 D=M RET
        (.negate) @R13 D=-M RET
        (.zero) @.finish D=0;JMP
        (.negative_dividend) @R12 M=!M @R13 MD=-M @.dividend_ready D;JGE
        (.least_dividend) @R12 M=M+1 M=M+1 @R14 D=M @R13 MD=M-D @.dividend_ready 0;JMP
        (.negative_divisor) @R12 M=-1 @R14 MD=-M @.divisor_ready D;JGE
        @R13 D=D-M @.zero D;JNE D=1 RET";
    fused(&text)
}

/// Knows the doubled divisors beforehand, and chooses among a few by the dividend's size.
pub fn by_constant(divisor: i16) -> String {
    let most = divisor.leading_zeros() - 1;
    let mut text = format!(
        "@R15 M=D @R12 M=0 @R13 D=M @.natural D;JGE @R12 M=-1 @R13 MD=-M @.natural D;JGE
        @{divisor} D=A @R14 M=D @$divide.least_dividend 0;JMP (.natural) "
    );
    let mut taken = 0;
    for steps in [3, 7].into_iter().filter(|&steps| steps + 1 < most).chain([most]) {
        let (doubled, mask) = (i32::from(divisor) << steps, (1 << steps) - 1);
        if steps < most {
            text += &format!("@{} D=D-A @.over{steps} D;JGE ", 2 * doubled - taken);
            taken = 2 * doubled;
        }
        text += &format!(
            "@{mask} D=A @R11 M=D @{doubled} D=A @R14 M=D @R13 D=M-D
            @$divide.short{steps} D;JLT @$divide.fits{steps} 0;JMP (.over{steps}) "
        );
    }
    text
}

/// How many doublings of the divisor [`remainder`] keeps.
pub const MULTIPLES: u16 = MOST_STEPS as u16 + 1;

/// What is left of R13 by R14, with R13's sign. The divisor's doublings go to the words from
/// `first` on, while they fit in the dividend. Each is then taken off, or put back if the last took
/// too much. R12 has the dividend as it came.
pub fn remainder(first: u16) -> String {
    let mut text = String::from(
        "@R15 M=D @R14 D=M @.divisor D;JGE @R14 MD=-M @.least_divisor D;JLT
        (.divisor) @R13 D=M @R12 M=D @.negative D;JLT
        (.natural) @R14 D=D-M @.short0 D;JLT @R14 D=M ",
    );
    for step in 0..MULTIPLES {
        // The dividend less twice this cannot overflow, since this fits in it.
        text += &format!(
            "@{} M=D D=D+M @R13 D=M-D @.short{} D;JLT @R13 D=M-D ",
            first + step,
            step + 1
        );
    }
    for step in (0..MULTIPLES).rev() {
        text += &format!("(.short{}) @{} D=D+M @.fits{step} D;JGE ", step + 1, first + step);
    }
    text += "(.short0) @R14 D=D+M @.fits0 0;JMP ";
    for step in (0..MULTIPLES - 1).rev() {
        text += &format!("(.fits{}) @{} D=D-M @.short{step} D;JLT ", step + 1, first + step);
    }
    text + "(.fits0) @R13 M=D @R12 D=M @.negate D;JLT (.same) @R13 D=M RET
        (.negate) @R13 D=-M RET
        (.negative) @R13 MD=-M @.natural D;JGE @R14 D=M @R13 MD=M-D @.natural 0;JMP
        (.least_divisor) @R13 D=D-M @.same D;JNE RET"
}
