//! Plays a raid, and reads and sets its variables through the debug map.

use std::f64::consts::TAU;

use hack_driver::Rom;
use hack_machine::Machine;

use crate::game::{Game, build};
use crate::maze::{Maze, Square};

pub const STEP_LEFT: u16 = b'Z' as u16;
pub const STEP_RIGHT: u16 = b'X' as u16;

/// The angles in a circle.
pub const CIRCLE: i32 = 2048;

/// From the player's middle to the nearest that a wall can be, in 1/64 cell.
pub const RADIUS: i32 = 16;

/// The distance between rows of the game's cells.
pub const PITCH: i32 = 81;

/// A figure's tile, by `Figure.jack`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Front,
    Back,
    Aiming,
    Wreck,
    Kit,
    Nothing,
}

/// In 1/64 cell from the corner of the level's first cell.
pub type Place = [i32; 2];

pub fn square(place: Place) -> Square {
    (place[0].div_euclid(64), place[1].div_euclid(64))
}

pub fn middle((column, row): Square) -> Place {
    [64 * column + 32, 64 * row + 32]
}

/// The cells under the corners of a player at `place`.
pub fn corners([x, y]: Place) -> [Square; 4] {
    let (low, high) = (-RADIUS, RADIUS - 1);
    [[low, low], [low, high], [high, low], [high, high]].map(|[dx, dy]| square([x + dx, y + dy]))
}

pub fn distance(from: Place, to: Place) -> f64 {
    f64::from(to[0] - from[0]).hypot(f64::from(to[1] - from[1]))
}

/// How far to the right of `angle` the way from one place to another lies.
pub fn bearing(from: Place, angle: i32, to: Place) -> i32 {
    let radians = f64::from(to[1] - from[1]).atan2(f64::from(to[0] - from[0]));
    let turn = (radians / TAU * f64::from(CIRCLE)).round() as i32 - angle;
    (turn + CIRCLE / 2).rem_euclid(CIRCLE) - CIRCLE / 2
}

impl Game {
    /// At the first view of a raid's level, counted from 0.
    pub fn at_raid(rom: &Rom, level: usize) -> Self {
        let mut game = Self::at_title(rom);
        game.tap(b'R');
        game.tap(u16::from(b'1') + level as u16);
        game
    }

    /// At the first view of a raid on a level of the test's own.
    pub fn raid_of(level: &str) -> Self {
        Self::at_raid(&build(Some(level), &[]), 0)
    }

    fn address(&self, name: &str) -> u16 {
        self.0.map().cells.iter().find(|cell| *cell.name == *name).expect(name).address
    }

    /// A static, such as `Raider.health`.
    pub fn get(&self, name: &str) -> i32 {
        (self.0.word(self.address(name)) as i16).into()
    }

    pub fn set(&mut self, name: &str, value: i32) {
        self.0.set_word(self.address(name), value as u16);
    }

    /// The address of a field, such as `Figure.x`, of the object at a place in a static array.
    fn field(&self, array: &str, place: usize, name: &str) -> u16 {
        let (class, field) = name.split_once('.').unwrap();
        let class = self.0.classes().iter().find(|it| it.name == class).unwrap();
        let offset = class.fields.iter().position(|it| it.name == field).expect(name);
        self.0.word(self.get(array) as u16 + place as u16) + offset as u16
    }

    pub fn place(&self) -> Place {
        ["Raider.x", "Raider.y"].map(|name| self.get(name) - 64)
    }

    pub fn angle(&self) -> i32 {
        self.get("Raider.angle")
    }

    pub fn stand(&mut self, [x, y]: Place, angle: i32) {
        self.set("Raider.x", x + 64);
        self.set("Raider.y", y + 64);
        self.set("Raider.angle", angle);
    }

    fn figure(&self, nth: usize) -> (Place, Look) {
        use Look::*;
        let word = |name| i32::from(self.0.word(self.field("Garrison.figures", nth, name)));
        let look = [Front, Back, Aiming, Wreck, Kit, Nothing][word("Figure.look") as usize & 7];
        (["Figure.x", "Figure.y"].map(|name| word(name) - 64), look)
    }

    pub fn sentries(&self) -> Vec<(Place, Look)> {
        (0..self.get("Garrison.posted") as usize).map(|nth| self.figure(nth)).collect()
    }

    pub fn kits(&self) -> Vec<(Place, Look)> {
        (0..self.get("Garrison.kits") as usize).map(|nth| self.figure(16 + nth)).collect()
    }

    /// Moves a sentry's figure. Its logic notices only when it next walks.
    pub fn put_sentry(&mut self, nth: usize, place: Place) {
        for (name, value) in ["Figure.x", "Figure.y"].into_iter().zip(place) {
            self.0.set_word(self.field("Garrison.figures", nth, name), value as u16 + 64);
        }
    }

    fn cell(&self, (column, row): Square) -> u16 {
        (self.get("Maze.cells") + (row + 1) * PITCH + column + 1) as u16
    }

    /// The level as it now is: with no sentries or kits, and with `#` for a target that was hit.
    pub fn maze(&self) -> Maze {
        let letter = |place| b" E#RFT#D"[usize::from(self.0.word(self.cell(place)) & 7)];
        let row = |row| (0..self.get("Maze.width")).map(|column| letter((column, row))).collect();
        Maze((0..self.get("Maze.height")).map(row).collect())
    }

    pub fn open_doors(&mut self) {
        let maze = self.maze();
        for door in maze.places().filter(|&place| maze.at(place) == b'D') {
            self.0.set_word(self.cell(door), 0);
        }
    }
}

impl Maze {
    /// Whether only hall lies on the line between two places, but for the cells at its ends.
    pub fn is_clear(&self, from: Place, to: Place) -> bool {
        let steps = distance(from, to) as i32 / 2 + 1;
        let at = |step: i32| [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * step / steps);
        let mut cells = (0..steps).map(|step| square(at(step)));
        cells.all(|cell| self.at(cell) == b' ' || cell == square(from) || cell == square(to))
    }
}
