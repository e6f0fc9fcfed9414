//! The rules: winning, losing, and what things cost.

use crate::common::{Scratch, repository};
use crate::game::*;
use crate::maze::Maze;

#[test]
fn scripted_keys_win_each_level_in_turn() {
    let mut game = Game::at_title(&ROM);
    assert!(game.screen().shows("title"));
    for level in 0..LEVELS.len() {
        game.tap(SPACE);
        assert_eq!(game.screen().number("LEVEL"), level + 1);
        let allowance = game.screen().number("ACTIONS");
        let keys = Maze::new(&level_text(level)).winning_keys();
        let shots = keys.iter().filter(|&&key| key == SPACE).count();
        assert_eq!(game.screen().number("TARGETS"), shots);
        if level == 0 {
            assert_eq!((shots, allowance), (3, 1000));
        }
        game.act(&keys);
        game.wait(PICTURE);
        assert!(game.screen().shows("victory"), "level {level}");
        let spare = allowance - keys.len() - 3 * shots;
        assert!(game.screen().text(208).ends_with(&format!(" {spare}")));
    }
    game.tap(SPACE);
    assert_eq!(game.screen().number("LEVEL"), 1);
}

#[test]
fn the_thousandth_action_loses_and_space_tries_again() {
    let mut game = Game::at_level(&ROM, 0);
    let first_view = game.screen();
    game.hold(LEFT, 999 * GLIDE);
    game.wait(GLIDE);
    assert_eq!(game.screen().number("ACTIONS"), 1);
    game.act(&[SPACE]);
    assert_eq!(game.screen().number("TARGETS"), 3, "a shot needs four actions");
    game.act(&[LEFT]);
    game.wait(PICTURE);
    assert!(game.screen().shows("defeat"));
    game.tap(SPACE);
    assert!(game.screen() == first_view);
}

#[test]
fn moves_cost_one_and_a_shot_four_with_the_moves_in_its_flight() {
    let mut game = Game::at_level(&ROM, 0);
    let first_view = game.screen();
    game.act(&[UP, DOWN, LEFT, RIGHT]);
    assert_eq!(game.screen().number("ACTIONS"), 996);
    assert!(game.screen().0[12 * 32..] == first_view.0[12 * 32..]);

    game.tap(SPACE);
    game.act(&[UP, LEFT, RIGHT, DOWN]);
    assert_eq!(game.screen().status(), "TARGETS 2 ACTIONS 992 LEVEL 1 MANUAL DELAY 50");
    assert!(game.screen().0[12 * 32..] != first_view.0[12 * 32..], "the target looks hit");
    game.act(&[UP, SPACE]);
    assert_eq!(game.screen().status(), "TARGETS 2 ACTIONS 987 LEVEL 1 MANUAL DELAY 50");
}

#[test]
fn the_sight_and_the_pistol_look_fired_until_the_shot_is_over() {
    let mut game = Game::at_level(&ROM, 0);
    game.act(&[LEFT]);
    let at_rest = game.screen();
    let looks_fired = |game: &Game| {
        let (sight, pistol) = (120 * 32..136 * 32, 184 * 32..256 * 32);
        [sight, pistol].map(|words| game.screen().0[words.clone()] != at_rest.0[words])
    };
    game.tap(SPACE);
    assert_eq!(looks_fired(&game), [true; 2]);
    game.wait(4 * GLIDE);
    assert_eq!(looks_fired(&game), [false; 2]);
}

#[test]
fn full_detail_costs_the_same_actions() {
    let mut game = Game::at_level(&ROM, 0);
    let doubled = game.screen();
    game.tap(b'D');
    assert!(game.screen() != doubled);
    game.hold(RIGHT, 4 * GLIDE / 2);
    game.tap(b'd');
    assert_eq!(game.screen().number("ACTIONS"), 996);
    assert!(game.screen().0[12 * 32..] == doubled.0[12 * 32..]);
}

#[test]
fn walls_stop_the_player_and_quick_presses_all_count() {
    let maze = Maze::new(&level_text(0));
    let mut game = Game::at_level(&ROM, 0);
    game.hold(UP, 20 * GLIDE);
    for key in [LEFT, UP, UP, LEFT, UP] {
        game.tap(key);
    }
    game.wait(5 * GLIDE);
    game.switch_view();
    assert_eq!(game.screen().player(&maze), ((5, 1), 2));
    assert_eq!(game.screen().number("ACTIONS"), 1000 - 3 - 4);
}

#[test]
fn the_exit_waits_for_the_targets() {
    let mut game = Game::of("S E T");
    game.act(&[SPACE, UP, UP]);
    assert!(game.screen().status().starts_with("TARGETS 1 "), "the door stops a shot");
    assert!(game.screen().status().contains("TARGETS FIRST!"));
    game.act(&[SPACE]);
    game.wait(PICTURE);
    assert!(game.screen().shows("victory"));
}

#[test]
fn q_quits() {
    for keys in ["0:2,81:1,0:99999", "32:1,131:5,113:1,0:99999"] {
        let scratch = Scratch::new();
        let dump = "--dump 20224:20607";
        let outcome = scratch.hack(&format!("play --headless --keys {keys} {dump}")).succeeds();
        let line = outcome.dumped().into_iter().map(|word| word as u16).collect();
        assert_eq!(crate::screen::Screen(line).text(0), "THANKS FOR PLAYING");
    }
}

/// Turns, walks, a shot, full detail, the map and the solver.
const TOUR: &str = "0:2,32:1,0:2,32:1,131:40,132:20,68:1,130:12,68:1,9:1,77:1,51:1,0:80,9:1,0:21";

#[test]
fn the_rom_shows_what_the_vm_interpreter_does() {
    let scratch = Scratch::copy_of(&repository("jack-src/hackenstein"));
    let screen = |flag: &str| {
        let line = format!("run . --headless --clock 1kHz --keys {TOUR} --dump 16384:24575 {flag}");
        scratch.hack(&line).succeeds().dumped()
    };
    let expected = screen("--vm");
    assert_eq!(expected.len(), 8192);
    assert!(screen("-O2") == expected && screen("-Os") == expected);
}

#[test]
fn its_statics_fit_the_books_mapping() {
    let scratch = Scratch::copy_of(&repository("jack-src/hackenstein"));
    scratch.hack("run . --headless -O0 --keys 0:1").succeeds().says("VM interpreter");
}

#[test]
#[ignore = "needs ../shared"]
fn the_referee_ends_on_the_same_screen() {
    let scratch = Scratch::copy_of(&repository("jack-src/hackenstein"));
    scratch.hack("build . -o game.hack").succeeds();
    let ours = scratch.hack(&format!("run game.hack --headless --keys {TOUR} --dump 16384:24575"));
    let ours = ours.succeeds().dumped().into_iter().map(|word| word as u16);
    assert!(ours.eq(screen_on_the_referee(&scratch, TOUR).0));
}
