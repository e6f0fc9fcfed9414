//! The codes of the keys that are not ASCII. `Output` takes the first two as characters.

pub const NEW_LINE: u16 = 128;
pub const BACKSPACE: u16 = 129;
pub const ESCAPE: u16 = 140;
/// The Hack keyboard has no Tab, so it gets its ASCII code.
pub const TAB: u16 = 9;
