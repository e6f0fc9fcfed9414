//! The memory map.

use std::ops::Range;

pub const ROM_WORDS: usize = 32768;
/// Addresses are 15 bits wide, as on the buses. So is the value of an `@` instruction.
pub const ADDRESS_MASK: u16 = 0x7FFF;

/// The VM's registers, by address.
pub const SP: u8 = 0;
pub const LCL: u8 = 1;
pub const ARG: u8 = 2;
pub const THIS: u8 = 3;
pub const THAT: u8 = 4;
/// The VM's `temp` segment.
pub const TEMP: Range<u16> = 5..13;
/// R13 to R15, which the book leaves to the VM translator.
pub const SCRATCH: Range<u16> = 13..16;
/// The first word of the VM's statics, and of the assembler's variables.
pub const STATICS: u16 = 16;
/// The first word of the stack, which ends at the heap.
pub const STACK: u16 = 256;
/// The words that a call saves on the stack: the return address, then LCL to THAT.
pub const FRAME_WORDS: u16 = 5;
/// The first word of the heap. RAM below it is the compiler's.
pub const HEAP: u16 = 2048;

/// Where the course's scripts put the stack and the segments, for VM code that has no `Sys.init`.
pub const USABLE_POINTERS: [(u8, u16); 5] =
    [(SP, STACK), (LCL, 300), (ARG, 400), (THIS, 3000), (THAT, 3010)];

pub const SCREEN: u16 = 16384;
pub const SCREEN_WIDTH: usize = 512;
pub const SCREEN_HEIGHT: usize = 256;
/// A word holds so many pixels of a row, the leftmost in its lowest bit.
pub const WORD_PIXELS: usize = 16;
pub const ROW_WORDS: usize = SCREEN_WIDTH / WORD_PIXELS;
pub const SCREEN_WORDS: usize = ROW_WORDS * SCREEN_HEIGHT;

/// The last address. All below it is RAM, the screen included.
pub const KEYBOARD: u16 = SCREEN + SCREEN_WORDS as u16;
