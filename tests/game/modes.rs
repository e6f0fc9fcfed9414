//! The map, the four modes and the solver.

use std::collections::HashSet;

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::game::*;
use crate::maze::{Maze, Square, beside};

const HALLS: &str = "\
#########
#S    ###
##### F E
###     #
### #####
#########";

fn on_the_map() -> (Game, Maze) {
    let mut game = Game::of(HALLS);
    game.switch_view();
    (game, Maze::new(HALLS))
}

#[test]
fn the_map_shows_walls_exit_player_and_decision_points() {
    let (mut game, maze) = on_the_map();
    let map = ["#########", "#>    ###", "##### F E", "###  o  #", "### #####", "#########"];
    assert_eq!(game.screen().map(&maze), map);
    assert!(game.screen().status().ends_with("MANUAL DELAY 50"));
    assert!(game.screen().text(244).starts_with("ARROWS MOVE"));

    game.act(&[UP, UP, UP, UP, RIGHT, UP, UP, RIGHT, UP]);
    let map = ["#########", "#.....###", "#####.F E", "### <*  #", "### #####", "#########"];
    assert_eq!(game.screen().map(&maze), map);
}

#[test]
fn turbo_and_autoadv_stop_where_they_should_in_both_views() {
    let (mut game, maze) = on_the_map();
    let start = game.save();
    let allowance = game.screen().number("ACTIONS");
    let cases = [
        (b'1', "TURBO", vec![UP], ((5, 1), 0), 4),
        (b'1', "TURBO", vec![UP, DOWN], ((1, 1), 0), 8),
        (b'2', "AUTOADV", vec![UP], ((5, 3), 1), 7),
        (b'2', "AUTOADV", vec![UP, RIGHT, UP], ((3, 4), 1), 12),
        (b'0', "MANUAL", vec![UP], ((2, 1), 0), 1),
    ];
    for (digit, name, keys, pose, cost) in cases {
        for at_eye_level in [false, true] {
            game.restore(&start);
            if at_eye_level {
                game.switch_view();
            }
            game.choose_mode(digit);
            for &key in &keys {
                game.tap(key);
                game.wait(120);
            }
            assert!(game.screen().status().contains(name));
            if at_eye_level {
                game.switch_view();
            }
            assert_eq!(game.screen().player(&maze), pose, "{name} {keys:?}");
            assert_eq!(game.screen().number("ACTIONS"), allowance - cost);
        }
    }
}

#[test]
fn a_key_interrupts_each_mode_and_the_delay_slows_it() {
    let (mut game, maze) = on_the_map();
    game.hold(b'-'.into(), 100);
    assert_eq!(game.screen().number("DELAY"), 0);
    game.tap(b'+');
    assert_eq!(game.screen().number("DELAY"), 5);
    game.hold(b'+'.into(), 200);
    assert_eq!(game.screen().number("DELAY"), 255);
    let start = game.save();
    for digit in *b"123" {
        game.restore(&start);
        game.choose_mode(digit);
        if digit != b'3' {
            game.tap(UP);
        }
        game.wait(20);
        game.hold(UP, 100);
        game.wait(100);
        assert_eq!(game.screen().player(&maze), ((3, 1), 0), "mode {}", char::from(digit));
    }
}

#[test]
fn the_solver_starts_afresh_after_the_player_has_moved() {
    let (mut game, _) = on_the_map();
    game.choose_mode(b'3');
    game.wait(50);
    game.tap(b'X');
    game.act(&[DOWN, LEFT, DOWN]);
    game.choose_mode(b'3');
    game.wait(400);
    assert!(game.screen().shows("victory"));
}

/// A maze of `rooms` across and down, with `loops` more walls taken out.
fn random_maze(random: &mut StdRng, rooms: Square, loops: usize) -> Maze {
    let mut maze = Maze(vec![vec![b'#'; 2 * rooms.0 as usize + 1]; 2 * rooms.1 as usize + 1]);
    let set = |maze: &mut Maze, (column, row): Square, letter| {
        maze.0[row as usize][column as usize] = letter
    };
    let mut stack = vec![((1, 1), (1, 1))];
    while let Some((door, room)) = stack.pop() {
        let inside = (0..2 * rooms.0).contains(&room.0) && (0..2 * rooms.1).contains(&room.1);
        if inside && !maze.is_open(room) {
            set(&mut maze, door, b' ');
            set(&mut maze, room, b' ');
            let mut ways = [0, 1, 2, 3];
            ways.shuffle(random);
            stack.extend(ways.map(|way| (beside(room, way), beside(beside(room, way), way))));
        }
    }
    for _ in 0..loops {
        let wall = (random.random_range(1..2 * rooms.0), random.random_range(1..2 * rooms.1));
        if (0..4).any(|way| maze.is_open(beside(wall, way))) {
            set(&mut maze, wall, b' ');
        }
    }
    let mut halls: Vec<Square> = maze.places().filter(|&place| maze.is_open(place)).collect();
    halls.shuffle(random);
    set(&mut maze, halls[0], b'S');
    set(&mut maze, halls[1], b'E');
    maze
}

/// The search as a textbook has it, trying ahead, right, left and behind.
#[derive(Default)]
struct Search {
    heading: usize,
    visited: HashSet<Square>,
    finished: HashSet<Square>,
}

impl Search {
    fn reaches_exit(&mut self, maze: &Maze, place: Square) -> bool {
        self.visited.insert(place);
        if maze.at(place) == b'E' {
            return true;
        }
        loop {
            let is_new = |&way: &usize| {
                maze.is_open(beside(place, way)) && !self.visited.contains(&beside(place, way))
            };
            let Some(way) =
                [0, 1, 3, 2].map(|turn| (self.heading + turn) % 4).into_iter().find(is_new)
            else {
                self.finished.insert(place);
                return false;
            };
            self.heading = way;
            if self.reaches_exit(maze, beside(place, way)) {
                return true;
            }
            self.heading = (way + 2) % 4;
        }
    }

    fn letter(&self, maze: &Maze, place: Square) -> char {
        let (visited, finished) = (self.visited.contains(&place), self.finished.contains(&place));
        match maze.at(place) {
            b'#' => '#',
            b'E' => char::from(b">v<^"[self.heading]),
            _ if maze.is_decision(place) && finished => 'x',
            _ if maze.is_decision(place) && visited => '*',
            _ if maze.is_decision(place) => 'o',
            _ if visited && !finished => '.',
            _ => ' ',
        }
    }
}

#[test]
fn the_solver_marks_what_a_model_does_in_random_mazes() {
    (0..10).into_par_iter().for_each(|seed| {
        let mut random = StdRng::seed_from_u64(seed);
        let rooms = if seed < 4 {
            (39, 11)
        } else {
            (random.random_range(3..25), random.random_range(2..12))
        };
        let maze = random_maze(&mut random, rooms, [0, 60, 0, 300][seed as usize % 4]);
        let text = String::from_utf8(maze.0.join(&b'\n')).unwrap();
        let (start, heading) = maze.start();
        let mut search = Search { heading, ..Search::default() };
        assert!(search.reaches_exit(&maze, start));
        let row = |row| {
            (0..maze.width() as i32).map(|column| search.letter(&maze, (column, row))).collect()
        };
        let expected: Vec<String> = (0..maze.height() as i32).map(row).collect();

        let mut game = Game::of(&text);
        let allowance = game.screen().number("ACTIONS");
        game.switch_view();
        game.hold(b'-'.into(), 50);
        game.choose_mode(b'3');
        for _ in 0..1000 {
            if !game.screen().status().contains("AUTOSLV") {
                break;
            }
            game.wait(20);
        }
        assert_eq!(game.screen().map(&maze), expected, "seed {seed}");
        assert_eq!(game.screen().number("ACTIONS"), allowance);
        game.wait(60 + PICTURE);
        assert!(game.screen().shows("victory"));
    });
}
