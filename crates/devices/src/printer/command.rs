//! Where an ESC/P command ends. Those that are not obeyed must still be passed over whole.

pub const ESCAPE: u8 = 0x1B;
/// A list of tab stops ends with a 0, or when the command is this long.
const LONGEST_LIST: usize = 36;

/// The spacing of a bit image's dots, in dots an inch, and the bytes of one of its columns.
#[derive(Clone, Copy)]
pub struct Density {
    pub across: u32,
    pub down: u32,
    pub column_bytes: usize,
}

impl Density {
    /// That of `ESC * mode`.
    pub fn of_mode(mode: u8) -> Density {
        let across = match mode {
            1 | 2 | 33 => 120,
            3 => 240,
            4 => 80,
            5 => 72,
            6 | 38 => 90,
            7 => 144,
            39 | 71 => 180,
            40 | 72 | 73 => 360,
            _ => 60,
        };
        let (down, column_bytes) = match mode {
            ..32 => (72, 1),
            32..64 => (180, 3),
            64.. => (360, 6),
        };
        Density { across, down, column_bytes }
    }
}

/// If `command` has the whole head of a bit image: its density, its columns, and the data so far.
pub fn bit_image(command: &[u8]) -> Option<(Density, usize, &[u8])> {
    let (density, rest) = match command {
        [ESCAPE, b'K', rest @ ..] => (Density::of_mode(0), rest),
        [ESCAPE, b'L' | b'Y', rest @ ..] => (Density::of_mode(1), rest),
        [ESCAPE, b'Z', rest @ ..] => (Density::of_mode(3), rest),
        [ESCAPE, b'*', mode, rest @ ..] => (Density::of_mode(*mode), rest),
        // All nine pins.
        [ESCAPE, b'^', mode, rest @ ..] => {
            (Density { column_bytes: 2, ..Density::of_mode(mode & 1) }, rest)
        }
        _ => return None,
    };
    let (&count, data) = rest.split_first_chunk()?;
    Some((density, u16::from_le_bytes(count).into(), data))
}

/// Whether these bytes, of which no fewer were complete, are a character or a whole command.
pub fn is_complete(command: &[u8]) -> bool {
    let [ESCAPE, rest @ ..] = command else { return true };
    match rest {
        [] | [b'C', 0] => false,
        [b'K' | b'L' | b'Y' | b'Z' | b'*' | b'^', ..] => bit_image(command)
            .is_some_and(|(density, columns, data)| data.len() == columns * density.column_bytes),
        [b'(', _, low, high, data @ ..] => data.len() == u16::from_le_bytes([*low, *high]).into(),
        [b'(', ..] | [b'b', _] => false,
        [b'B' | b'D' | b'b', list @ ..] => list.ends_with(&[0]) || command.len() == LONGEST_LIST,
        [letter, parameters @ ..] => parameters.len() >= parameters_of(*letter),
    }
}

fn parameters_of(letter: u8) -> usize {
    match letter {
        b':' | b'X' => 3,
        b'$' | b'\\' | b'?' | b'c' | b'e' | b'f' => 2,
        _ => usize::from(b"\x19 !%+-/3ACIJNQRSUWaijklmpqrstwx".contains(&letter)),
    }
}
