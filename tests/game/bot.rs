//! A scripted player for a raid. It presses one key a frame, and never sidesteps a shot.

use std::collections::{HashMap, VecDeque};

use crate::game::*;
use crate::maze::{Maze, Square, beside};
use crate::raid::*;

/// How near a sentry must be to be fought, and a target to be shot at, in 1/64 cell.
const FIGHTING: f64 = 7.0 * 64.0;
const SHOOTING: f64 = 4.0 * 64.0;

/// The health below which it goes for a kit.
const WOUNDED: i32 = 56;

/// Plays until the level is over, and gives the keys with the cycles of their frames.
pub fn play(game: &mut Game) -> Vec<(u16, u64)> {
    let mut frames = Vec::new();
    loop {
        let maze = game.maze();
        let is_won = maze.count(b"T") == 0 && maze.at(square(game.place())) == b'E';
        if is_won || game.get("Raider.health") == 0 || game.get("Player.actions") == 0 {
            return frames;
        }
        assert!(frames.len() < 60_000, "stuck at {:?}", game.place());
        let key = next_key(game, &maze);
        frames.push((key, game.hold(key, 1)));
    }
}

fn next_key(game: &Game, maze: &Maze) -> u16 {
    let here = game.place();
    let sentries = game.sentries().into_iter().filter(|&(_, look)| look != Look::Wreck);
    let foes = sentries.map(|(place, _)| place).filter(|&it| distance(here, it) < FIGHTING);
    let targets = maze.places().filter(|&place| maze.at(place) == b'T');
    let boards = targets.clone().flat_map(|target| {
        let faces = (0..4).map(move |way| beside(target, way)).filter(|&it| maze.is_open(it));
        faces.map(move |face| [0, 1].map(|axis| (middle(target)[axis] + middle(face)[axis]) / 2))
    });
    let is_square_on = |board: &Place| {
        let [across, down] = [0, 1].map(|axis| (board[axis] - here[axis]).abs());
        distance(here, *board) < SHOOTING && (board[0] % 64 == 0) == (across > down)
    };
    let nearest = |places: &mut dyn Iterator<Item = Place>| {
        let seen = places.filter(|&place| is_plain_to_see(maze, here, place));
        seen.min_by_key(|&place| distance(here, place) as i32)
    };
    let mark = nearest(&mut { foes }).or_else(|| nearest(&mut boards.filter(is_square_on)));
    if let Some(mark) = mark {
        // It is a ninth of a cell to either side of the middle.
        let leeway = (2400.0 / distance(here, mark)) as i32;
        return turn_or(game, mark, leeway, SPACE);
    }

    let kits = game.kits().into_iter().filter(|&(_, look)| look == Look::Kit);
    let mut goals: Vec<Square> = kits.map(|(place, _)| square(place)).collect();
    if game.get("Raider.health") >= WOUNDED || goals.is_empty() {
        goals = targets.flat_map(|target| (0..4).map(move |way| beside(target, way))).collect();
    }
    if goals.is_empty() {
        goals = maze.places().filter(|&place| maze.at(place) == b'E').collect();
    }
    let way = route(maze, square(here), &goals);
    let is_roomy = |cell: &&Square| {
        let shoulders = [[-12, -12], [-12, 12], [12, -12], [12, 12]];
        let shifted = |place: Place, by: Place| [place[0] + by[0], place[1] + by[1]];
        shoulders.iter().all(|&by| maze.is_clear(shifted(here, by), shifted(middle(**cell), by)))
    };
    let next = way.iter().take(4).rfind(is_roomy).or(way.first());
    turn_or(game, middle(next.copied().unwrap_or(square(here))), 48, UP)
}

/// Whether no corner hides any of what a shot at `mark` may stray to.
fn is_plain_to_see(maze: &Maze, eye: Place, mark: Place) -> bool {
    let length = distance(eye, mark);
    let [east, south] = [0, 1].map(|axis| f64::from(mark[axis] - eye[axis]) / length);
    [-9.0, 9.0].into_iter().all(|aside: f64| {
        let beside = [-south * aside - east * 12.0, east * aside - south * 12.0];
        maze.is_clear(eye, [0, 1].map(|axis| mark[axis] + beside[axis] as i32))
    })
}

/// The arrow that turns toward a place, or `key` if that is within `leeway` of straight ahead.
fn turn_or(game: &Game, toward: Place, leeway: i32, key: u16) -> u16 {
    match bearing(game.place(), game.angle(), toward) {
        turn if turn.abs() <= leeway => key,
        // A walk goes on through a turn, and would make a sharp one into a circle.
        turn if turn.abs() > CIRCLE / 8 && game.get("Steering.ahead") > 0 => 0,
        ..0 => LEFT,
        _ => RIGHT,
    }
}

/// The cells after `start` on the shortest way to a goal.
fn route(maze: &Maze, start: Square, goals: &[Square]) -> Vec<Square> {
    let mut before = HashMap::from([(start, start)]);
    let mut queue = VecDeque::from([start]);
    loop {
        let cell = queue.pop_front().unwrap();
        if goals.contains(&cell) {
            let back = std::iter::successors(Some(cell), |it| Some(before[it]));
            let mut way: Vec<Square> = back.take_while(|&it| it != start).collect();
            way.reverse();
            return way;
        }
        for next in (0..4).map(|way| beside(cell, way)) {
            if maze.is_open(next) && !before.contains_key(&next) {
                before.insert(next, cell);
                queue.push_back(next);
            }
        }
    }
}
