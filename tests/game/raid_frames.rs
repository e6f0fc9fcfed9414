//! What a frame of a raid costs, from free places and angles.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::common::seeds;
use crate::frames::{LOWER_VIEW, traced_frame};
use crate::game::*;
use crate::maze::{Maze, Square};
use crate::raid::*;

/// The poses that are tried in each open cell.
const POSES: u64 = 8;

const FAR_AWAY: Place = [5000, 0];

/// A place in `cell` where the player has room. Half are as near to a side as a wall can be.
pub fn random_place(random: &mut StdRng, maze: &Maze, cell: Square) -> Place {
    loop {
        let place = [cell.0, cell.1].map(|line| match random.random_range(0..4) {
            0 => 64 * line + RADIUS,
            1 => 64 * line + 64 - RADIUS,
            _ => 64 * line + random.random_range(0..64),
        });
        if corners(place).iter().all(|&corner| maze.is_open(corner)) {
            return place;
        }
    }
}

/// The middles of the nearest cells in view that four sentries could hold, with a cell between.
fn posts_in_view(maze: &Maze, eye: Place, angle: i32) -> Vec<Place> {
    let free = maze.places().filter(|&it| maze.at(it) == b' ' && !corners(eye).contains(&it));
    let ahead = free.map(middle).filter(|&post| bearing(eye, angle, post).abs() <= CIRCLE / 8);
    let mut posts: Vec<Place> = ahead.filter(|&post| distance(eye, post) < 704.0).collect();
    posts.sort_by_key(|&post| distance(eye, post) as i32);
    let mut held: Vec<Place> = Vec::new();
    for post in posts.into_iter().filter(|&post| maze.is_clear(eye, post)) {
        if held.len() < 4 && held.iter().all(|&other| distance(post, other) >= 128.0) {
            held.push(post);
        }
    }
    held
}

/// The worst frame in a level, with a shot going off and four sentries as near as they can be.
fn worst_frame(level: &str, fine: bool) -> (u64, String) {
    let text = text_of(level);
    let missing = 4usize.saturating_sub(Maze::new(&text).count(b"GP"));
    let mut game = Game::raid_of(&text.replacen("  ", " G", missing));
    if fine {
        game.tap(b'D');
    }
    game.open_doors();
    let (maze, start) = (game.maze(), game.save());
    let mut random = StdRng::seed_from_u64(1);
    let mut worst = (0, String::new());
    for cell in maze.places().filter(|&cell| maze.at(cell) == b' ') {
        for _ in seeds(POSES) {
            let eye = random_place(&mut random, &maze, cell);
            let angle = 4 * random.random_range(0..CIRCLE / 4);
            game.restore(&start);
            game.stand(eye, angle);
            // The first four leave their posts for the view. The rest stay, unless they might show.
            let mut posts = posts_in_view(&maze, eye, angle).into_iter();
            for (nth, (post, _)) in game.sentries().into_iter().enumerate() {
                let shoulders = [[-16, -16], [-16, 16], [16, -16], [16, 16]];
                let shows = |[x, y]: Place| maze.is_clear(eye, [post[0] + x, post[1] + y]);
                if nth < 4 || shoulders.into_iter().any(shows) {
                    game.put_sentry(nth, posts.next().unwrap_or(FAR_AWAY));
                }
            }
            let cycles = game.hold(SPACE, 1);
            assert!(cycles > 100_000);
            worst = worst.max((cycles, format!("{eye:?}, angle {angle}")));
        }
    }
    worst
}

#[test]
fn no_frame_with_four_sentries_in_view_passes_its_limit() {
    let sweeps: Vec<_> = RAID_LEVELS.iter().flat_map(|&it| [(it, false), (it, true)]).collect();
    let worst: Vec<_> = sweeps.par_iter().map(|&(level, fine)| worst_frame(level, fine)).collect();
    for (&(level, fine), (cycles, pose)) in sweeps.iter().zip(&worst) {
        println!("{level} {}: {cycles} at {pose}", if fine { "512x256" } else { "256x128" });
    }
    let limits = sweeps.iter().map(|&(_, fine)| RAID_LIMITS[usize::from(fine)]);
    assert!(limits.zip(worst).all(|(limit, (cycles, _))| cycles <= limit));
}

#[test]
fn each_keyboard_read_begins_a_frame_that_writes_each_word_once() {
    let mut game = Game::raid_of("#######\n#   G #\n#S GHGE\n#  G  #\n#######");
    let keys = [UP, UP, SPACE, LEFT, b'D'.into(), STEP_RIGHT];
    assert!(keys.into_iter().all(|key| traced_frame(&mut game, key).words_written > LOWER_VIEW));
    for key in [TAB, UP, UP, 0, 0, 0, 0, 0, TAB, 0] {
        traced_frame(&mut game, key);
    }
}
