//! The screen's two colours.

/// Each colour as red, green and blue, from 0 to 255.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Palette {
    /// Of a pixel that is set.
    pub ink: [u8; 3],
    pub paper: [u8; 3],
}

impl Palette {
    /// From two words with four bits for each of red, green and blue, blue lowest.
    pub(crate) fn new(ink: u16, paper: u16) -> Palette {
        let colour = |word: u16| [8, 4, 0].map(|shift| (word >> shift & 0xF) as u8 * 0x11);
        Palette { ink: colour(ink), paper: colour(paper) }
    }

    /// As a GIF holds it: the colour of a 0, then that of a 1.
    pub fn table(self) -> Vec<u8> {
        [self.paper, self.ink].concat()
    }
}

/// Black on white.
impl Default for Palette {
    fn default() -> Palette {
        Palette::new(0x000, 0xFFF)
    }
}
