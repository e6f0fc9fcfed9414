//! Reads the screen as a player does, by comparing it with the game's picture files.

use std::io::Cursor;
use std::sync::LazyLock;

use crate::game::game_file;
use crate::maze::{Maze, Square};

/// What the map's tiles are written as, in their order. The four arrows start at 12.
const TILE_LETTERS: &[u8; 17] = b" E##FTX~.o*x>v<^D";

static FONT: LazyLock<Picture> = LazyLock::new(|| Picture::read("font"));

struct Picture {
    width: usize,
    black: Vec<bool>,
}

impl Picture {
    fn read(name: &str) -> Self {
        let mut decoder = png::Decoder::new(Cursor::new(game_file(&format!("art/{name}.png"))));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().unwrap();
        let mut samples = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut samples).unwrap();
        let pixels = samples.chunks(frame.color_type.samples());
        Self { width: frame.width as usize, black: pixels.map(|pixel| pixel[0] < 128).collect() }
    }
}

#[derive(PartialEq)]
pub struct Screen(pub Vec<u16>);

impl Screen {
    pub fn is_black(&self, x: usize, y: usize) -> bool {
        self.0[y * 32 + x / 16] >> (x % 16) & 1 == 1
    }

    /// For each x, how many of `rows` are white before the first black one. It goes by words, since
    /// the tests' own code is not optimised.
    pub fn white_runs(&self, rows: &[usize]) -> [usize; 512] {
        let mut runs = [rows.len(); 512];
        for word in 0..32 {
            let (mut white, mut passed) = (u16::MAX, 0);
            while white != 0 && passed < rows.len() {
                let mut ended = white & self.0[rows[passed] * 32 + word];
                white &= !ended;
                while ended != 0 {
                    runs[word * 16 + ended.trailing_zeros() as usize] = passed;
                    ended &= ended - 1;
                }
                passed += 1;
            }
        }
        runs
    }

    /// Which of a picture's tiles stands at (x, y).
    fn tile(
        &self,
        picture: &Picture,
        [width, height]: [usize; 2],
        x: usize,
        y: usize,
    ) -> Option<usize> {
        let across = picture.width / width;
        (0..picture.black.len() / (width * height)).find(|tile| {
            let corner = tile / across * height * picture.width + tile % across * width;
            (0..width * height).map(|at| (at % width, at / width)).all(|(right, down)| {
                picture.black[corner + down * picture.width + right]
                    == self.is_black(x + right, y + down)
            })
        })
    }

    /// Whether one of the large pictures is at the top.
    pub fn shows(&self, name: &str) -> bool {
        let picture = Picture::read(name);
        let size = [picture.width, picture.black.len() / picture.width];
        self.tile(&picture, size, (512 - picture.width) / 2, 0).is_some()
    }

    /// The line of text at `y`, with single spaces between its words.
    pub fn text(&self, y: usize) -> String {
        let letter = |column: usize| match self.tile(&FONT, [8, 7], column * 8, y + 2) {
            Some(glyph) => char::from(b' ' + glyph as u8),
            None => '_',
        };
        (0..64).map(letter).collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn status(&self) -> String {
        self.text(0)
    }

    /// The number after a word of the status line.
    pub fn number(&self, word: &str) -> usize {
        let status = self.status();
        let number = status.split(' ').skip_while(|found| *found != word).nth(1);
        number
            .and_then(|number| number.parse().ok())
            .unwrap_or_else(|| panic!("no {word} in {status}"))
    }

    /// The rows of the map of `maze`, in [`TILE_LETTERS`].
    pub fn map(&self, maze: &Maze) -> Vec<String> {
        let (name, width) = if maze.width() <= 42 { ("map-wide", 12) } else { ("map-narrow", 6) };
        let tiles = Picture::read(name);
        let (left, top) = ((512 / width - maze.width()) / 2, (23 - maze.height()) / 2);
        let letter = |column: usize, row: usize| {
            let tile =
                self.tile(&tiles, [width, 10], (left + column) * width, 12 + (top + row) * 10);
            tile.map_or('?', |tile| char::from(TILE_LETTERS[tile]))
        };
        (0..maze.height())
            .map(|row| (0..maze.width()).map(|column| letter(column, row)).collect())
            .collect()
    }

    /// Where the map's arrow is, and its direction.
    pub fn player(&self, maze: &Maze) -> (Square, usize) {
        let map = self.map(maze);
        let arrow = |place: Square| {
            let letter = map[place.1 as usize].as_bytes()[place.0 as usize];
            Some((place, TILE_LETTERS[12..16].iter().position(|&arrow| arrow == letter)?))
        };
        maze.places().find_map(arrow).unwrap_or_else(|| panic!("no arrow in {map:#?}"))
    }
}
