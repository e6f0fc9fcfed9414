//! What a frame costs, and what it writes.

use std::collections::{HashSet, VecDeque};

use hack_machine::Machine;
use rayon::prelude::*;

use crate::game::*;
use crate::maze::{Maze, beside};

/// How many of a level's dearest actions are tried again with all else going on at once.
const RETRIED: usize = 12;

/// The worst frame of every turn in every open cell of a level, and of every step between two.
fn worst_frame(level: usize, fine: bool) -> u64 {
    let maze = Maze::new(&level_text(level));
    let frames = if fine { GLIDE / 2 } else { GLIDE };
    let mut game = Game::at_level(&ROM, level);
    if fine {
        game.tap(b'D');
    }
    let (start, heading) = maze.start();
    let mut seen = HashSet::from([start]);
    let mut queue = VecDeque::from([(start, heading, game.save())]);
    let mut dearest: Vec<(u64, u16, Saved)> = Vec::new();
    let mut act = |game: &mut Game, from: &Saved, key: u16| {
        game.restore(from);
        let cycles: Vec<u64> = (0..frames).map(|_| game.hold(key, 1)).collect();
        let is_drawn = |&cycles: &u64| cycles > 100_000;
        assert!(cycles.iter().all(is_drawn), "{cycles:?}");
        dearest.push((cycles.into_iter().max().unwrap(), key, from.clone()));
        dearest.sort_by_key(|(cycles, ..)| u64::MAX - cycles);
        dearest.truncate(RETRIED);
        game.save()
    };
    while let Some((place, heading, mut saved)) = queue.pop_front() {
        // To step into an open exit is to leave the level.
        if maze.at(place) == b'E' && !maze.places().any(|place| maze.at(place) == b'T') {
            continue;
        }
        for way in heading..heading + 4 {
            let next = beside(place, way);
            if maze.is_open(next) {
                let there = act(&mut game, &saved, UP);
                if seen.insert(next) {
                    queue.push_back((next, way % 4, there));
                }
            }
            saved = act(&mut game, &saved, RIGHT);
        }
    }
    assert_eq!(seen.len(), maze.places().filter(|&place| maze.is_open(place)).count());

    // A shot adds the flash, and M redraws the status line. Turning left shows the same views as
    // turning right, and stepping back the same as stepping forward.
    let mut worst = dearest[0].0;
    for (_, key, saved) in &dearest {
        for extra in [b'M'.into(), b'D'.into(), TAB] {
            for offset in 0..4 {
                game.restore(saved);
                let toggles = [extra, 0].into_iter().cycle().take(frames);
                let keys =
                    [SPACE, *key].into_iter().chain([0; 4].into_iter().take(offset)).chain(toggles);
                let mut shown_fine = fine;
                for key in keys {
                    shown_fine ^= key == u16::from(b'D');
                    let cycles = game.hold(key, 1);
                    worst = worst.max(if shown_fine == fine { cycles } else { 0 });
                }
            }
        }
    }
    worst
}

#[test]
fn no_frame_in_any_cell_or_direction_passes_its_limit() {
    let sweeps: Vec<_> =
        (0..LEVELS.len()).rev().flat_map(|level| [(level, false), (level, true)]).collect();
    let worst: Vec<u64> =
        sweeps.par_iter().map(|&(level, fine)| worst_frame(level, fine)).collect();
    for (&(level, fine), cycles) in sweeps.iter().zip(&worst) {
        println!("{} {}: {cycles}", LEVELS[level], if fine { "512x256" } else { "256x128" });
    }
    assert!(
        sweeps.iter().zip(worst).all(|(&(_, fine), cycles)| cycles <= LIMITS[usize::from(fine)])
    );
}

/// What one frame did.
pub struct Frame {
    cycles: u64,
    pub words_written: usize,
}

/// Runs a frame an instruction at a time, and checks that no screen word is written twice.
pub fn traced_frame(game: &mut Game, key: u16) -> Frame {
    let cpu = &mut game.0;
    cpu.input_mut().hold(key);
    let (start, reads) = (cpu.cycles(), cpu.input().reads());
    let mut written = [false; 8192];
    loop {
        let (word, address) = (cpu.rom()[usize::from(cpu.pc())], usize::from(cpu.a()));
        let computes = word & 0x8000 != 0;
        if computes && word & 0x1000 != 0 && address == 24576 && cpu.input().reads() > reads {
            let words_written = written.iter().filter(|&&written| written).count();
            return Frame { cycles: cpu.cycles() - start, words_written };
        }
        if computes && word & 8 != 0 && address >= 16384 {
            assert!(
                !std::mem::replace(&mut written[address - 16384], true),
                "{address} is written twice"
            );
        }
        cpu.run(1);
    }
}

fn traced(game: &mut Game, script: &[(u16, usize)]) -> Vec<Frame> {
    let keys = script.iter().flat_map(|&(key, frames)| std::iter::repeat_n(key, frames));
    let frames: Vec<Frame> = keys.map(|key| traced_frame(game, key)).collect();
    let fine = script.iter().any(|&(key, _)| key == u16::from(b'D'));
    let worst = frames.iter().map(|frame| frame.cycles).max().unwrap();
    assert!(worst <= LIMITS[usize::from(fine)], "{worst} cycles in {script:?}");
    frames
}

/// The words below the status line.
const VIEW: usize = 244 * 32;

/// Those below the horizon. Above it, a ceiling that stays black is not written.
pub const LOWER_VIEW: usize = 128 * 32;

#[test]
fn each_keyboard_read_begins_a_frame_that_writes_each_word_once() {
    let mut game = Game::at_title(&ROM);
    traced(&mut game, &[(SPACE, 1), (0, 1)]);
    let glide = traced(&mut game, &[(SPACE, 1), (UP, 1), (0, 11), (b'M'.into(), 1), (RIGHT, 6)]);
    assert!(glide.iter().all(|frame| frame.words_written > LOWER_VIEW));
    traced(&mut game, &[(b'D'.into(), 1), (0, 3), (TAB, 1), (UP, 4), (TAB, 1), (0, 1)]);
}

#[test]
fn a_move_on_the_map_redraws_only_what_changed() {
    let mut game = Game::at_title(&ROM);
    traced(&mut game, &[(b'3'.into(), 1), (0, 1)]);
    let switch = traced(&mut game, &[(TAB, 1), (0, 9)]);
    assert_eq!(switch.iter().map(|frame| frame.words_written).sum::<usize>(), VIEW);
    let step = traced(&mut game, &[(UP, GLIDE)]);
    let words: usize = step.iter().map(|frame| frame.words_written).sum();
    assert!((20..=64).contains(&words), "{words} words for two cells and the count of actions");
    traced(&mut game, &[(b'M'.into(), 1), (b'3'.into(), 1), (0, 30), (SPACE, 1), (DOWN, 20)]);
    traced(&mut game, &[(b'M'.into(), 1), (b'3'.into(), 1), (0, 10)]);
}

#[test]
fn the_screens_between_levels_keep_to_a_frame_too() {
    for (keys, picture) in [(vec![UP], "victory"), (vec![LEFT; 208], "defeat")] {
        let mut game = Game::of("SE");
        game.act(&keys);
        let frames = traced(&mut game, &[(0, PICTURE)]);
        assert_eq!(frames[0].words_written, 8192);
        assert!(game.screen().shows(picture));
    }
}
