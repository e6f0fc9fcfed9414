//! The values of numbers and strings, as the course's Java compiler reads them.

use std::iter::Peekable;
use std::str::Chars;

/// The largest constant, index or count that a VM command holds.
pub const LARGEST: usize = 32767;

/// A number's value without its fraction, or `u32::MAX` if it is more.
pub fn number(written: &str) -> u32 {
    (written.bytes().take_while(u8::is_ascii_digit)).fold(0, |value: u32, digit| {
        value.saturating_mul(10).saturating_add(u32::from(digit - b'0'))
    })
}

pub struct Decoded {
    /// UTF-16 units.
    pub codes: Vec<u16>,
    /// False if the end of the line ended it.
    pub is_closed: bool,
}

/// Decodes a string that is written with its quotes.
pub fn string(written: &str) -> Decoded {
    let mut codes = Vec::with_capacity(written.len());
    let mut letters = written[1..].chars().peekable();
    while let Some(letter) = letters.next() {
        let letter = match letter {
            '"' => return Decoded { codes, is_closed: true },
            '\\' => escaped(&mut letters),
            plain => plain,
        };
        codes.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
    }
    Decoded { codes, is_closed: false }
}

fn escaped(letters: &mut Peekable<Chars<'_>>) -> char {
    match letters.next().unwrap_or('\\') {
        'a' => '\x07',
        'b' => '\x08',
        't' => '\t',
        'n' => '\n',
        'v' => '\x0b',
        'f' => '\x0c',
        'r' => '\r',
        first @ '0'..='7' => {
            let further = std::iter::from_fn(|| letters.next_if(|digit| digit.is_digit(8)));
            let digits =
                std::iter::once(first).chain(further.take(if first <= '3' { 2 } else { 1 }));
            char::from(digits.fold(0, |code, digit| code * 8 + (digit as u8 - b'0')))
        }
        other => other,
    }
}
