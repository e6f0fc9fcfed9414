//! Fills the tables in RAM at start-up, each from its `last` index down.

/// Only a multiple of the divisor has an entry.
pub fn shifts(start: u16, last: u16, by: u8) -> String {
    let (step, count) = (1 << by, (last >> by) + 1);
    format!(
        "@{} D=A @R13 M=D @{count} D=A @R14 M=D
        (.next) @{step} D=A @R13 M=M-D @R14 MD=M-1 @R13 A=M M=D @.next D;JGT",
        start + last + step
    )
}

/// Each square is the one above less an odd number, which R14 counts down.
pub fn squares(start: u16, last: u16) -> String {
    let above = (last + 1).wrapping_mul(last + 1);
    debug_assert!(above <= i16::MAX as u16);
    format!(
        "@{} D=A @R13 M=D @{} D=A @R14 M=D @{above} D=A
        (.next) @R14 M=M-1 M=M-1 D=D-M @R13 AM=M-1 M=D @.next D;JNE",
        start + last + 1,
        2 * last + 3
    )
}
