//! A figure's place, size and hiding against floating point.
//!
//! The game is built with black walls and floor and no pistol, and with figures that are white
//! rectangles.

use std::f64::consts::TAU;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::common::seeds;
use crate::game::*;
use crate::raid::*;
use crate::raid_frames::random_place;
use crate::rays::{Model, plain_picture};

const HALL: &str = "\
###########
#S    #   #
#  #    # #
#    G    #
# #    #  #
#   #     E
###########";

/// In cells: a figure's half width, its top above the eye, and the depth of its greatest size.
const HALF_WIDTH: f64 = 16.0 / 96.0;
const TOP: f64 = 12.0 / 96.0;
const LOOMING: f64 = 72.0 / 64.0;

#[test]
fn a_figure_stands_in_its_place_and_nearer_walls_hide_it() {
    let (black, clear) = ([0, 255], [0, 0]);
    let replaced = [
        ("art/figures.png", plain_picture(5 * 32, 48, black)),
        ("art/shades.png", plain_picture(17 * 16, 4, black)),
        ("art/pistol.png", plain_picture(64, 72, clear)),
        ("art/sight.png", plain_picture(64, 16, clear)),
    ];
    let mut game = Game::at_raid(&build(Some(HALL), &replaced), 0);
    game.tap(b'D');
    let (maze, start, post) = (game.maze(), game.save(), game.sentries()[0].0);
    let halls: Vec<_> = maze.places().filter(|&cell| maze.at(cell) == b' ').collect();
    let (mut shown, mut hidden) = (0, 0);
    for seed in seeds(400) {
        let mut random = StdRng::seed_from_u64(seed);
        let cell = halls[random.random_range(0..halls.len())];
        let eye = random_place(&mut random, &maze, cell);
        if corners(eye).contains(&square(post)) {
            continue;
        }
        let angle =
            (bearing(eye, 0, post) + random.random_range(-280..280)).rem_euclid(CIRCLE) & !3;
        game.restore(&start);
        game.stand(eye, angle);
        game.wait(1);
        let screen = game.screen();

        let radians = f64::from(angle) / f64::from(CIRCLE) * TAU;
        let model = Model::at(&maze, eye, radians);
        let [east, south] = [0, 1].map(|axis| f64::from(post[axis]) / 64.0 - model.eye[axis]);
        let depth = east * radians.cos() + south * radians.sin();
        let middle = 256.0 + 256.0 * (south * radians.cos() - east * radians.sin()) / depth;
        let pixels = 256.0 / depth.max(LOOMING);
        for x in (0..512).filter(|_| depth > 0.52) {
            let context = format!("x = {x} at {eye:?}, angle {angle}");
            let inside = HALF_WIDTH * pixels - (x as f64 + 0.5 - middle).abs();
            let is_behind = |shift: f64| model.cast(x as f64 + shift).depth > depth;
            let behind = [-2.0, 0.5, 3.0].map(is_behind);
            if inside < -3.0 || behind == [false; 3] {
                assert!(screen.is_black(x, 127), "{context}");
                hidden += usize::from(inside > 3.0);
            } else if inside > 3.0 && behind == [true; 3] {
                let height = (12..128).rev().take_while(|&y| !screen.is_black(x, y)).count();
                assert!((height as f64 - TOP * pixels).abs() < 1.5, "{height} high at {context}");
                shown += 1;
            }
        }
    }
    assert!(shown > 1000 && hidden > 300, "{shown} columns shown, {hidden} hidden");
}
