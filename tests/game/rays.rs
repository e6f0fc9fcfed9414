//! The renderer against floating point, in every open cell of every level: from the maze
//! game's poses, and from free ones as near to a wall as a raid can come.
//!
//! The game is built with white walls, a black floor and no pistol, so that a wall's height can be
//! read off the screen, and with `Probe.jack` to place the eye and to report what the rays meet.

use std::f64::consts::TAU;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::common::seeds;
use crate::game::*;
use crate::maze::{Maze, Square, beside};
use crate::raid::{CIRCLE, PITCH, Place, middle, square};
use crate::raid_frames::random_place;

/// What a column shows must be what an exact ray shows, at most this many pixels to one side.
const PIXELS: f64 = 1.5;
/// To within this many texels along the wall, of its 128.
const TEXELS: f64 = 1.5;
/// And to within a row and this share of the wall's height from the horizon.
const HEIGHT_SHARE: f64 = 0.01;
/// The eye itself must be within this much of a cell from its place, on each axis.
const EYE: f64 = 1.5 / 64.0;
/// Walls deeper than this are all but black, and rays may stop short of them.
const DARK: f64 = 7.0;

/// The free poses that are tried in each open cell.
const POSES: u64 = 3;

pub struct Hit {
    cell: Square,
    side: usize,
    texel: f64,
    pub depth: f64,
    /// From the eye to the face's plane.
    distance: f64,
}

pub struct Model<'a> {
    maze: &'a Maze,
    standing: Square,
    pub eye: [f64; 2],
    angle: f64,
}

impl<'a> Model<'a> {
    pub fn at(maze: &'a Maze, eye: Place, angle: f64) -> Self {
        Self { maze, standing: square(eye), eye: eye.map(|at| f64::from(at) / 64.0), angle }
    }

    fn ray(&self, x: f64) -> [f64; 2] {
        let (sine, cosine) = self.angle.sin_cos();
        let across = (x - 256.0) / 256.0;
        [cosine - sine * across, sine + cosine * across]
    }

    /// The ray through the screen at `x`, from grid line to grid line.
    pub fn cast(&self, x: f64) -> Hit {
        let ray = self.ray(x);
        let mut cell = self.eye.map(|at| at.floor() as i32);
        loop {
            let depth_of = |axis: usize| {
                let line = f64::from(cell[axis] + i32::from(ray[axis] > 0.0));
                ((line - self.eye[axis]) / ray[axis]).abs()
            };
            let axis = usize::from(depth_of(1) < depth_of(0));
            let depth = depth_of(axis);
            cell[axis] += if ray[axis] > 0.0 { 1 } else { -1 };
            let place = (cell[0], cell[1]);
            let along =
                |depth: f64| self.eye[1 - axis] + depth * ray[1 - axis] - f64::from(cell[1 - axis]);
            let (depth, stops) = match self.maze.at(place) {
                // A door stands half way through its cell.
                b'D' => {
                    let depth = depth + 0.5 / ray[axis].abs();
                    (depth, (0.0..1.0).contains(&along(depth)))
                }
                letter => (depth, letter == b'E' || !self.maze.is_open(place)),
            };
            if stops && place != self.standing {
                let side = axis + 2 * usize::from(ray[axis] < 0.0);
                let from_left =
                    if side == 0 || side == 3 { along(depth) } else { 1.0 - along(depth) };
                let distance = depth * ray[axis].abs();
                return Hit { cell: place, side, texel: 128.0 * from_left, depth, distance };
            }
        }
    }

    /// Whether any exact ray near a pixel's middle passes a test. The nearest are tried first.
    fn any_near(&self, pixel: usize, test: impl Fn(Hit) -> bool) -> bool {
        // A face that is seen edge on passes in a fraction of a pixel, and needs the finer steps.
        let shifts = [96, 1536].into_iter().flat_map(|steps| {
            let share = move |step| f64::from(step) / f64::from(steps);
            (0..=steps).flat_map(move |step| [share(step), -share(step)])
        });
        shifts.map(|shift| self.cast(pixel as f64 + 0.5 + shift * PIXELS)).any(test)
    }
}

pub fn plain_picture(width: u32, height: u32, grey_and_alpha: [u8; 2]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::GrayscaleAlpha);
    let pixels = grey_and_alpha.repeat((width * height) as usize);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

fn check_pose(game: &mut Game, maze: &Maze, fine: bool, standing: Square, at: Place, angle: i32) {
    let pose = format!("{at:?} from {standing:?}, angle {angle}, fine {fine}");
    let [east, south] = [0, 1].map(|axis| 128 + at[axis] - middle(standing)[axis]);
    for number in [standing.1 * PITCH + standing.0, east, south, angle] {
        game.hold(number as u16, 1);
    }
    let view = game.screen();
    let first_ray = (standing.0 + standing.1).rem_euclid(8) as usize;
    game.hold(first_ray as u16, 1);
    let report = game.screen().0;

    let index = |(column, row): Square| ((row + 1) * PITCH + column + 1) as u16;
    let (eye_cell, angle) = (i32::from(report[0]), f64::from(angle) / 2048.0 * TAU);
    let eye = [(eye_cell % PITCH - 1, report[1]), (eye_cell / PITCH - 1, report[2])]
        .map(|(cell, gap)| f64::from(cell) + f64::from(gap) / 64.0);
    let ideal = at.map(|at| f64::from(at) / 64.0);
    assert!((0..2).all(|axis| (eye[axis] - ideal[axis]).abs() <= EYE), "{eye:?} at {pose}");
    let model = Model { maze, standing, eye, angle };

    for (x, met) in (first_ray..512).step_by(8).zip(report[3..].chunks(3)) {
        let agrees = |hit: Hit| match *met {
            [u16::MAX, ..] => hit.depth > DARK,
            [cell, side, offset] => {
                (cell, usize::from(side)) == (index(hit.cell), hit.side)
                    && (f64::from(offset) / 256.0 - hit.texel).abs() <= TEXELS
            }
            _ => false,
        };
        assert!(model.any_near(x, agrees), "the ray at x = {x} met {met:?}, at {pose}");
    }

    let row = if fine { 1 } else { 2 };
    let downwards = view.white_runs(&Vec::from_iter(128..256));
    let upwards = view.white_runs(&Vec::from_iter((12..128).rev()));
    for x in (0..512).step_by(row) {
        let (below, above) = (downwards[x], upwards[x]);
        assert_eq!(above, below.min(116), "x = {x} at {pose}");
        let agrees = |hit: Hit| {
            // A face may reach a little past its end, and is then as high as its plane there.
            let of_plane = |x: f64| hit.distance / model.ray(x)[hit.side % 2].abs();
            let depths = [hit.depth, of_plane(x as f64 + 0.25), of_plane(x as f64 + 0.75)];
            let heights = depths.map(|depth| (96.0 / depth).min(128.0));
            heights.iter().any(|it| (below as f64 - it).abs() <= row as f64 + HEIGHT_SHARE * it)
                || (hit.depth > DARK && below as f64 <= 96.0 / DARK + 1.0)
        };
        assert!(model.any_near(x, agrees), "the wall at x = {x} is {below} high, at {pose}");
    }
}

#[test]
fn hits_and_heights_agree_with_floating_point() {
    let (white, black, clear) = ([255, 255], [0, 255], [0, 0]);
    let replaced = [
        ("Main.jack", include_bytes!("Probe.jack").to_vec()),
        ("art/walls.png", plain_picture(7 * 128, 96, white)),
        ("art/shades.png", plain_picture(17 * 16, 4, white)),
        ("art/floor.png", plain_picture(16, 64, black)),
        ("art/pistol.png", plain_picture(64, 72, clear)),
        ("art/sight.png", plain_picture(64, 16, clear)),
    ];
    let rom = build(None, &replaced);
    let levels = [LEVELS, RAID_LEVELS].concat();
    (0..2 * levels.len()).into_par_iter().for_each(|sweep| {
        let (level, fine) = (sweep / 2, sweep % 2 == 1);
        let maze = Maze::new(&text_of(levels[level]));
        let mut game = Game::at_title(&rom);
        game.hold(level as u16, 1);
        game.hold(fine.into(), 1);
        let mut random = StdRng::seed_from_u64(sweep as u64);
        // A raid keeps as far from a shut door as from a wall. An exit can be walked into.
        let shut = Maze::new(&text_of(levels[level]).replace('D', "#"));
        for (count, cell) in maze.places().filter(|&cell| shut.is_open(cell)).enumerate() {
            let mut check = |at, angle| check_pose(&mut game, &maze, fine, cell, at, angle);
            for _ in seeds(POSES) {
                let at = random_place(&mut random, &shut, cell);
                check(at, 4 * random.random_range(0..CIRCLE / 4));
            }
            // Each direction at rest; and one of the frames of a turn, and of a step, by turns.
            let phase = count as i32 % 15 + 1;
            for direction in (0..4).filter(|_| level < LEVELS.len()) {
                let mut behind = |back: i32, angle: i32| {
                    let (sine, cosine) = (f64::from(angle) / f64::from(CIRCLE) * TAU).sin_cos();
                    let shift = [cosine, sine].map(|share| (share * f64::from(back)) as i32);
                    check([0, 1].map(|axis| middle(cell)[axis] - shift[axis]), angle);
                };
                let angle = direction as i32 * 512;
                behind(24, angle);
                behind(24, angle + 32 * phase);
                if maze.is_open(beside(cell, direction + 2)) && maze.at(cell) != b'E' {
                    behind(24 + 4 * phase, angle);
                }
            }
        }
    });
}
