//! Shifts to the right, on a CPU that can only double: the wanted bits go out at the top and come
//! back in at the bottom.

use super::{doubling, fused};

/// Values below two to this power skip the steps for their leading zeros.
const SMALL_BITS: u8 = 9;

/// Moves `bits` bits from the top of D, where no others are set, to its bottom. Its labels are
/// `prefix` and the number of bits still to move.
pub fn rotation(bits: u8, prefix: &str) -> String {
    let step = |left: u8| {
        format!("({prefix}{left}) @{prefix}{left}z D;JGE D=D+1 ({prefix}{left}z) A=D D=D+A ")
    };
    let steps: String = (2..=bits).rev().map(step).collect();
    // Subtracting 32767 clears the top bit and sets the bottom one.
    format!("{steps}({prefix}1) @{prefix}0 D;JGE @32767 D=D-A ({prefix}0) ")
}

pub fn rotations(most_bits: u8, negated: bool) -> String {
    match negated {
        false => format!("{}RET", rotation(most_bits - 1, ".")),
        true => format!("{}D=-D RET", rotation(most_bits, ".")),
    }
}

/// R13 divided by two to the power `by`, toward zero.
pub fn halve(by: u8) -> String {
    let path = |top: u8, chain: &str| {
        let mask = (1 << top) - (1 << by);
        format!("@{mask} D=D&A {}@{chain}.{} 0;JMP ", doubling(16 - top), top - by)
    };
    // The magnitude of a negative value may need all 16 bits.
    let large_negative =
        format!("@{} A=!A D=D&A @$rotate_negated.{} 0;JMP ", (1 << by) - 1, 16 - by);
    if by + 2 >= SMALL_BITS {
        return fused(&format!(
            "@R15 M=D @R13 D=M @.negative D;JLT {}(.negative) D=-D {large_negative}",
            path(15, "$rotate")
        ));
    }
    let small = 1 << SMALL_BITS;
    fused(&format!(
        "@R15 M=D @R13 D=M @.negative D;JLT @{small} D=D-A @.large D;JGE {}
        (.large) @R13 D=M {}
        (.negative) @{small} D=D+A @.far D;JLE D=-D {}
        (.far) @R13 D=-M {large_negative}",
        path(SMALL_BITS, "$rotate"),
        path(15, "$rotate"),
        path(SMALL_BITS, "$rotate_negated"),
    ))
}
