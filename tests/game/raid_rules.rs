//! The rules of a raid, on a machine with no devices.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::bot;
use crate::common::{Scratch, repository, seeds};
use crate::game::*;
use crate::maze::Maze;
use crate::raid::*;

const YARD: &str = "\
#########################
#                       #
#S                      T
#                       #
#                       E
#########################";

fn wins(game: &mut Game) -> bool {
    game.wait(PICTURE);
    game.screen().shows("victory")
}

#[test]
fn a_scripted_player_wins_each_level_in_turn() {
    [false, true].par_iter().for_each(|&fine| {
        let mut game = Game::at_title(&ROM);
        game.tap(b'R');
        if fine {
            game.tap(b'D');
        }
        for (level, name) in RAID_LEVELS.into_iter().enumerate() {
            let maze = Maze::new(&text_of(name));
            assert_eq!(game.screen().number("TARGETS"), maze.count(b"T"));
            assert_eq!(game.sentries().len(), [2, 9, 14][level]);
            assert_eq!(game.kits().len(), maze.count(b"H"));
            let worst = bot::play(&mut game).into_iter().map(|(_, cycles)| cycles).max().unwrap();
            assert!(worst <= RAID_LIMITS[usize::from(fine)], "{worst} cycles in {name}");
            let spare = game.get("Player.actions");
            assert!(wins(&mut game), "{name}: {spare} actions are left at {:?}", game.place());
            assert!(game.screen().text(208).ends_with(&format!("ACTIONS TO SPARE: {spare}")));
            game.tap(SPACE);
        }
        assert_eq!(game.screen().number("TARGETS"), 3);
    });
}

#[test]
fn a_classic_maze_makes_a_raid_that_can_be_won() {
    [level_text(0), level_text(2), "S E T".into(), "SE".into()].par_iter().for_each(|level| {
        let mut game = Game::raid_of(level);
        bot::play(&mut game);
        assert!(wins(&mut game), "{level}");
    });
}

#[test]
fn the_maze_game_takes_the_letters_of_a_raid_as_hall() {
    let play = |level: &str| {
        let mut game = Game::of(level);
        game.act(&[UP, UP, UP, SPACE]);
        let view = game.screen();
        game.switch_view();
        [view, game.screen()]
    };
    assert!(play("########\nSGDHP  T\n####E###") == play("########\nS      T\n####E###"));
}

#[test]
fn random_play_never_passes_a_wall_or_a_sentry() {
    let keys = [UP, UP, UP, UP, DOWN, LEFT, RIGHT, STEP_LEFT, STEP_RIGHT, SPACE, TAB, 68, 0];
    seeds(6).into_par_iter().for_each(|seed| {
        let mut random = StdRng::seed_from_u64(seed);
        let mut game = Game::at_raid(&ROM, seed as usize % 3);
        let maze = game.maze();
        let halls: Vec<_> = maze.places().filter(|&cell| maze.at(cell) == b' ').collect();
        let mut walked = 0.0;
        for press in 0..150 {
            let is_free = |game: &Game, place: Place| {
                let whole = game.sentries().into_iter().filter(|it| it.1 != Look::Wreck);
                whole.map(|it| distance(place, it.0)).all(|gap| gap > 128.0)
            };
            // A random walk would stay in the first room.
            let hall = middle(halls[random.random_range(0..halls.len())]);
            if press % 10 == 0 && is_free(&game, hall) {
                game.stand(hall, game.angle());
            }
            let key = keys[random.random_range(0..keys.len())];
            for _ in 0..random.random_range(1..30) {
                let before = game.place();
                game.set("Raider.health", 90);
                game.hold(key, 1);
                let (place, maze) = (game.place(), game.maze());
                let context = format!("seed {seed}, press {press}, at {place:?}");
                assert!(corners(place).iter().all(|&it| b" E".contains(&maze.at(it))), "{context}");
                assert!(distance(before, place) < 12.0, "{context}");
                walked += distance(before, place) / 64.0;
                for (post, _) in game.sentries().into_iter().filter(|it| it.1 != Look::Wreck) {
                    assert_eq!(maze.at(square(post)), b' ', "{context}");
                    assert!(distance(place, post) >= 47.0, "{context}");
                }
            }
        }
        assert!(walked > 15.0, "seed {seed} walked {walked} cells");
    });
}

#[test]
fn random_keys_cause_no_fault_and_every_level_of_optimisation_agrees() {
    let mut random = StdRng::seed_from_u64(7);
    let keys = [UP, UP, DOWN, LEFT, RIGHT, STEP_LEFT, STEP_RIGHT, SPACE, TAB, 68, 0];
    let mut press =
        |_| format!(",{}:{}", keys[random.random_range(0..11)], random.random_range(1..9));
    let keys = format!("0:1,82:1,51:1,131:105{}", (0..24).map(&mut press).collect::<String>());
    let scratch = Scratch::copy_of(&repository("jack-src/hackenstein"));
    let screen = |flag: &str| {
        let run = "run . --headless --clock 1kHz --no-devices --dump 16384:24575";
        scratch.hack(&format!("{run} --keys {keys} {flag}")).succeeds().dumped()
    };
    let expected = screen("--check");
    assert!(screen("-O2") == expected && screen("-Os") == expected);
}

#[test]
#[ignore = "needs ../shared"]
fn the_scripted_player_wins_on_the_referee() {
    let mut game = Game::at_raid(&ROM, 0);
    let frames = bot::play(&mut game);
    assert!(wins(&mut game));
    let presses = frames.chunk_by(|a, b| a.0 == b.0).map(|it| format!("{}:{},", it[0].0, it.len()));
    let keys = format!("82:1,0:1,49:1,0:1,{}0:{PICTURE}", presses.collect::<String>());
    let scratch = Scratch::copy_of(&repository("jack-src/hackenstein"));
    scratch.hack("build . -o game.hack").succeeds();
    assert!(screen_on_the_referee(&scratch, &keys) == game.screen());
}

#[test]
fn a_turn_starts_fine_and_costs_an_action_a_right_angle() {
    let mut game = Game::raid_of(YARD);
    let (first_view, actions) = (game.screen(), game.screen().number("ACTIONS"));
    game.tap(RIGHT);
    assert_eq!(game.angle(), 4);
    assert!(game.screen() != first_view);
    game.tap(LEFT);
    assert!(game.screen() == first_view);
    for fine in [false, true] {
        let mut turned = 0;
        while turned < CIRCLE {
            let before = game.angle();
            game.hold(RIGHT, 1);
            let step = (game.angle() - before).rem_euclid(CIRCLE);
            assert!((1..=CIRCLE / 64).contains(&step), "a step of {step}, fine {fine}");
            turned += step;
        }
        game.tap(b'D');
    }
    assert_eq!(game.screen().number("ACTIONS"), actions - 8);
}

#[test]
fn a_walk_goes_where_the_eye_looks_and_costs_an_action_a_cell() {
    let mut game = Game::raid_of(&format!("S{}E", "\n".repeat(22) + &" ".repeat(40)));
    let start = game.save();
    for (angle, key, aside) in
        [(100, UP, 0), (1300, DOWN, 1024), (1700, STEP_RIGHT, 512), (900, 44, -512)]
    {
        game.restore(&start);
        game.stand([40, 40], angle);
        let actions = game.get("Player.actions");
        game.hold(key, 300);
        game.wait(10);
        let cells = distance([40, 40], game.place()) / 64.0;
        assert!((11.0..16.0).contains(&cells), "{cells} cells at {angle}");
        assert!(bearing([40, 40], angle + aside, game.place()).abs() <= 4, "at {angle}");
        let spent = f64::from(actions - game.get("Player.actions"));
        assert!((spent + 0.5 - cells).abs() < 1.0, "{spent} actions for {cells} cells");
    }
}

#[test]
fn a_walk_slides_along_a_wall_and_standing_against_one_is_free() {
    let mut game = Game::raid_of(YARD);
    game.stand(middle((1, 1)), CIRCLE - 200);
    game.hold(UP, 100);
    assert_eq!(game.place()[1], 64 + RADIUS);
    assert!(game.place()[0] > 5 * 64);
    game.stand(game.place(), 3 * CIRCLE / 4);
    let (place, actions) = (game.place(), game.get("Player.actions"));
    game.hold(UP, 200);
    assert_eq!((game.place(), game.get("Player.actions")), (place, actions));
}

#[test]
fn a_shoulder_is_eased_round_a_corner_and_walls_that_touch_leave_no_gap() {
    let mut game = Game::raid_of("S  ####\n      E\n   ####\n #\n# ");
    game.stand([32, 66], 0);
    game.hold(UP, 80);
    assert_eq!(square(game.place()), (4, 1));
    game.stand(middle((0, 3)), CIRCLE / 8);
    game.hold(UP, 80);
    assert_eq!(square(game.place()), (0, 3));
}

#[test]
fn a_walk_goes_on_through_a_shot_or_a_turn_and_soon_stops_with_no_key() {
    let mut game = Game::raid_of(YARD);
    game.hold(UP, 20);
    let running = game.save();
    let [walk, shot, turn, none] = [UP, SPACE, RIGHT, 0].map(|key| {
        game.restore(&running);
        let before = game.place();
        game.hold(key, 15);
        distance(before, game.place())
    });
    assert_eq!(shot, walk);
    assert!(turn > 0.95 * walk && none > 4.0 && none < walk / 3.0, "{walk} {turn} {none}");
    let place = game.place();
    game.wait(10);
    assert_eq!(game.place(), place);
}

#[test]
fn a_shot_hits_what_is_under_the_sight() {
    let mut game = Game::raid_of("#######\n#S    T\n#  #  #\n#    G#\n#E#####");
    let start = game.save();
    let mut shoot = |eye: Place, at: Place| {
        game.restore(&start);
        game.stand(eye, bearing(eye, 0, at).rem_euclid(CIRCLE) / 4 * 4);
        game.hold(SPACE, 1);
        (game.screen().number("TARGETS") == 0, game.sentries()[0].1 == Look::Aiming)
    };
    let (eye, sentry) = (middle((1, 1)), middle((5, 3)));
    assert_eq!(shoot(eye, [384, 96]), (true, false));
    assert_eq!(shoot(eye, [384, 115]), (true, false), "the edge of the board");
    assert_eq!(shoot(eye, [384, 123]), (false, false), "the bricks beside it");
    assert_eq!(shoot(eye, sentry), (false, false), "a pillar is in the way");
    assert_eq!(shoot(middle((1, 3)), [sentry[0], sentry[1] + 6]), (false, true));
    assert_eq!(shoot(middle((1, 3)), [sentry[0], sentry[1] + 16]), (false, false));
}

#[test]
fn a_sentry_shields_a_target_until_three_shots_wreck_it() {
    let mut game = Game::raid_of("S  G T\nE#####");
    game.hold(SPACE, 40);
    assert!(game.sentries()[0].1 != Look::Wreck);
    game.hold(SPACE, 5);
    assert_eq!((game.sentries()[0].1, game.screen().number("TARGETS")), (Look::Wreck, 1));
    game.hold(SPACE, 20);
    assert_eq!(game.screen().number("TARGETS"), 0);
    game.hold(UP, 100);
    assert_eq!(square(game.place()), (4, 0), "a wreck is walked over");
}

#[test]
fn a_patrol_walks_its_round_and_a_guard_stands_while_a_door_hides_the_player() {
    let mut game = Game::raid_of("########\n#SD  P #\n#E# ## #\n###    #\n#G######");
    let mut trodden = std::collections::HashSet::new();
    for _ in 0..80 {
        game.wait(10);
        trodden.insert(square(game.sentries()[0].0));
    }
    assert_eq!(trodden.len(), 10);
    assert_eq!(game.sentries()[1].0, middle((1, 4)));
    assert_eq!(game.screen().number("HEALTH"), 100);
}

#[test]
fn a_sentry_notices_gives_chase_round_a_corner_and_fires_until_the_raid_is_lost() {
    let mut game = Game::raid_of("#########\n#S     G#\n# #######\n#      E#\n#########");
    let first_view = game.screen();
    game.wait(40);
    assert!(game.sentries()[0].0[0] < middle((7, 1))[0]);
    game.stand(middle((6, 3)), 0);
    while game.screen().number("HEALTH") == 100 {
        game.wait(10);
        assert!(game.get("Pace.seconds") < 20);
    }
    assert_eq!(square(game.sentries()[0].0).1, 3);
    assert!(game.screen().status().ends_with("HEALTH 90 OUCH!"));
    game.wait(1000);
    assert!(game.screen().shows("defeat"));
    assert_eq!(game.screen().text(208), "YOU HAVE RUN OUT OF HEALTH");
    game.hold(SPACE, 9);
    assert_eq!(game.screen().status(), first_view.status(), "that Space is no shot");
}

#[test]
fn a_guard_does_not_see_behind_it_but_hears_a_shot() {
    let mut game = Game::raid_of("S  G      \nE#########");
    game.stand(game.place(), CIRCLE / 2);
    game.wait(200);
    assert_eq!(game.sentries(), [(middle((3, 0)), Look::Back)]);
    game.tap(SPACE);
    game.wait(120);
    assert_eq!(game.screen().number("HEALTH"), 90);
}

#[test]
fn a_sidestep_dodges_a_shot() {
    let rows = ["      ", "      ", "S    G", "      ", "     E"].map(|row| format!("{row}#"));
    let mut game = Game::raid_of(&rows.join("\n"));
    game.stand(middle((0, 2)), 0);
    while game.sentries()[0].1 != Look::Aiming {
        game.wait(1);
    }
    let aimed_at = game.save();
    let health = [0, UP, STEP_LEFT].map(|key| {
        game.restore(&aimed_at);
        game.hold(key, 40);
        game.screen().number("HEALTH")
    });
    assert_eq!(health, [90, 90, 100]);
}

#[test]
fn a_kit_is_left_until_it_is_needed() {
    let mut game = Game::raid_of("S H  E");
    game.hold(UP, 70);
    assert_eq!(game.kits()[0].1, Look::Kit);
    game.set("Raider.health", 30);
    game.hold(DOWN, 70);
    assert_eq!((game.kits()[0].1, game.screen().number("HEALTH")), (Look::Nothing, 70));
}

#[test]
fn a_door_stops_a_shot_and_opens_to_a_walk_and_one_with_no_frame_is_hall() {
    let mut game = Game::raid_of("######\nS  D T\n#### #\nED   #\n     #");
    assert_eq!(game.maze().count(b"D"), 1);
    game.hold(SPACE, 1);
    assert_eq!(game.screen().number("TARGETS"), 1);
    game.hold(UP, 90);
    assert_eq!((square(game.place()), game.maze().count(b"D")), ((4, 1), 0));
}

#[test]
fn the_map_shows_only_what_was_seen() {
    let level = "#######\n#S  D #\n# ### #\n#    E#\n#######";
    let mut game = Game::raid_of(level);
    game.switch_view();
    let seen = ["~~##~~~", "~>  D~~", "~~##~~~", "~~~~~~~", "~~~~~~~"];
    let mut map = game.screen().map(&Maze::new(level));
    // The rays at the view's very edges pass through the corners of cells.
    for row in [0, 2] {
        map[row].replace_range(1..2, "~");
        map[row].replace_range(4..5, "~");
    }
    assert_eq!(map, seen);
    game.switch_view();
    game.hold(LEFT, 90);
    game.switch_view();
    let map = game.screen().map(&Maze::new(level));
    assert_eq!((&map[3][1..2], &map[4][1..2], &map[3][4..]), (" ", "#", "~~~"));
}

#[test]
fn running_out_of_actions_loses() {
    let mut game = Game::raid_of(YARD);
    game.set("Player.actions", 2);
    game.hold(LEFT, 80 + PICTURE);
    assert!(game.screen().shows("defeat"));
    assert_eq!(game.screen().text(208), "YOU HAVE RUN OUT OF ACTIONS");
}

#[test]
fn the_first_level_teaches_each_control_until_it_is_used() {
    let mut game = Game::at_title(&ROM);
    game.tap(b'r');
    let lessons: [(&str, &[(u16, usize)]); 6] = [
        ("ARROWS WALK AND TURN", &[(UP, 58), (0, 8)]),
        ("SPACE SHOOTS A TARGET", &[(SPACE, 1), (0, 100)]),
        ("WALK UP TO THE DOOR", &[(RIGHT, 41), (UP, 30)]),
        ("Z AND X SIDESTEP SHOTS", &[(STEP_LEFT, 1)]),
        ("TAB SHOWS THE MAP", &[(TAB, 1)]),
        ("LEVEL 1", &[]),
    ];
    for (lesson, presses) in lessons {
        assert!(game.screen().status().ends_with(lesson), "{}", game.screen().status());
        presses.iter().for_each(|&(key, frames)| _ = game.hold(key, frames));
    }
    game.tap(b'2');
    assert!(game.screen().status().ends_with("LEVEL 1"), "a digit is too late now");
}

#[test]
fn a_level_with_too_many_sentries_says_so() {
    let mut game = Game::raid_of(&format!("SE{}{}", "#G".repeat(17), "H".repeat(8)));
    assert_eq!((game.sentries().len(), game.kits().len()), (16, 8));
    assert!(game.screen().status().ends_with("TOO MANY G, P OR H"));
    game.hold(UP, 20);
    assert!(wins(&mut game));
}
