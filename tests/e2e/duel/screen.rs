//! Reads the duel's screen as text.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::common::repository;

/// The characters by their first eight rows, since the ninth may be underlined.
static FONT: LazyLock<HashMap<[u8; 8], char>> = LazyLock::new(|| {
    let file = std::fs::read(repository("jack-src/duel/font.png")).unwrap();
    let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut grey = vec![0; 128 * 54];
    decoder.read_info().unwrap().next_frame(&mut grey).unwrap();
    let row = |index: usize, y: usize| {
        let pixels = &grey[(index / 16 * 9 + y) * 128 + index % 16 * 8..];
        (0..8).map(|x| u8::from(pixels[x] < 128) << x).sum()
    };
    let glyph = |index| (std::array::from_fn(|y| row(index, y)), char::from(b' ' + index as u8));
    (0..95).rev().map(glyph).collect()
});

#[derive(Clone, Copy, PartialEq)]
enum Look {
    Plain,
    Dark,
    Underlined,
}

/// Each row of cells that has a letter or a digit, from the top.
pub struct Screen(Vec<[(char, Look); 64]>);

impl Screen {
    pub fn of(words: &[u16]) -> Screen {
        let cell = |y: usize, column: usize| {
            let row = |down: usize| (words[(y + down) * 32 + column / 2] >> (column % 2 * 8)) as u8;
            let rows: [u8; 8] = std::array::from_fn(row);
            let look = if row(8) == 255 { Look::Underlined } else { Look::Plain };
            let plain = FONT.get(&rows).map(|&letter| (letter, look));
            let dark = || FONT.get(&rows.map(|it| !it)).map(|&letter| (letter, Look::Dark));
            plain.or_else(dark).unwrap_or((' ', Look::Plain))
        };
        let rows = Vec::from_iter((0..248).map(|y| std::array::from_fn(|column| cell(y, column))));
        let letters =
            |row: &[(char, Look); 64]| row.iter().filter(|it| it.0.is_alphanumeric()).count();
        // Two pixels up, a p is a P.
        let is_text = |&y: &usize| {
            let near = (y.saturating_sub(2)..=y + 2).filter(|&it| it != y);
            near.filter_map(|it| rows.get(it)).all(|it| letters(it) < letters(&rows[y]))
        };
        Screen((0..rows.len()).filter(is_text).map(|y| rows[y]).collect())
    }

    fn part(&self, columns: std::ops::Range<usize>, look: Option<Look>) -> String {
        let shown = |&(letter, it): &(char, Look)| {
            if look.is_none_or(|look| look == it) { letter } else { ' ' }
        };
        let line = |row: &[_; 64]| row[columns.clone()].iter().map(shown).collect::<String>();
        self.0.iter().map(|row| line(row).trim().to_owned() + "\n").collect()
    }

    pub fn text(&self) -> String {
        self.part(0..64, None)
    }

    /// The box of the player at this keyboard, or of the rival, in a duel.
    pub fn panel(&self, is_own: bool) -> String {
        let half = self.part(if is_own { 0..32 } else { 32..64 }, None);
        half.lines().skip(1).take(8).collect::<Vec<_>>().join("\n")
    }

    /// The values in the two boxes that the last command changed, and those of the one before.
    pub fn marks(&self) -> [String; 2] {
        [Look::Dark, Look::Underlined].map(|look| {
            let text = self.part(0..64, Some(look));
            text.lines()
                .skip(2)
                .take(5)
                .flat_map(str::split_whitespace)
                .collect::<Vec<_>>()
                .join(" ")
        })
    }
}
