//! The tests' own model of a level, which shares nothing with the product.

use std::collections::{HashSet, VecDeque};

use crate::game::{LEFT, RIGHT, SPACE, UP};

/// A column and a row.
pub type Square = (i32, i32);

/// East, south, west and north.
pub const DIRECTIONS: [Square; 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

pub fn beside((column, row): Square, direction: usize) -> Square {
    let (east, south) = DIRECTIONS[direction % 4];
    (column + east, row + south)
}

/// Rows of equal length.
pub struct Maze(pub Vec<Vec<u8>>);

impl Maze {
    pub fn new(text: &str) -> Self {
        Self(text.lines().map(Vec::from).collect())
    }

    pub fn width(&self) -> usize {
        self.0[0].len()
    }

    pub fn height(&self) -> usize {
        self.0.len()
    }

    pub fn at(&self, (column, row): Square) -> u8 {
        *self.0.get(row as usize).and_then(|row| row.get(column as usize)).unwrap_or(&b'#')
    }

    pub fn is_open(&self, place: Square) -> bool {
        !b"#RFT".contains(&self.at(place))
    }

    pub fn is_decision(&self, place: Square) -> bool {
        self.is_open(place) && (0..4).filter(|&way| !self.is_open(beside(place, way))).count() < 2
    }

    pub fn places(&self) -> impl Iterator<Item = Square> + Clone {
        (0..self.height() as i32)
            .flat_map(|row| (0..self.width() as i32).map(move |column| (column, row)))
    }

    pub fn count(&self, letters: &[u8]) -> usize {
        self.places().filter(|&place| letters.contains(&self.at(place))).count()
    }

    /// The start, facing the first of its longest halls.
    pub fn start(&self) -> (Square, usize) {
        let start = self.places().find(|&place| self.at(place) == b'S').unwrap();
        let length = |&way: &usize| {
            let line = std::iter::successors(Some(start), |&place| Some(beside(place, way)));
            line.take_while(|&place| self.is_open(place)).count()
        };
        (start, (0..4).rev().max_by_key(length).unwrap())
    }

    /// Keys that shoot each target from next to it, and then reach the exit.
    pub fn winning_keys(&self) -> Vec<u16> {
        let mut targets: HashSet<Square> =
            self.places().filter(|&place| self.at(place) == b'T').collect();
        let mut pose = self.start();
        let mut keys = Vec::new();
        while !targets.is_empty() {
            keys.extend(self.go(&mut pose, |(place, way)| targets.contains(&beside(place, way))));
            keys.push(SPACE);
            targets.remove(&beside(pose.0, pose.1));
        }
        keys.extend(self.go(&mut pose, |(place, _)| self.at(place) == b'E'));
        keys
    }

    /// The fewest keys to a pose that is wanted.
    fn go(&self, pose: &mut (Square, usize), wanted: impl Fn((Square, usize)) -> bool) -> Vec<u16> {
        let mut seen = HashSet::from([*pose]);
        let mut queue = VecDeque::from([(*pose, Vec::new())]);
        loop {
            let ((place, way), keys) = queue.pop_front().unwrap();
            if wanted((place, way)) {
                *pose = (place, way);
                return keys;
            }
            let moves = [
                (UP, (beside(place, way), way)),
                (RIGHT, (place, (way + 1) % 4)),
                (LEFT, (place, (way + 3) % 4)),
            ];
            for (key, next) in moves {
                if self.is_open(next.0) && seen.insert(next) {
                    queue.push_back((next, [&keys[..], &[key]].concat()));
                }
            }
        }
    }
}
