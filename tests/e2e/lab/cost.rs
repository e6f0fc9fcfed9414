//! The dearest moves on the largest grid, with their redraw.
//!
//! ```sh
//! HACK_SEEDS=2000 cargo test --release --test e2e dearest -- --nocapture
//! ```

use rand::prelude::*;

use super::app::{App, DOWN, ENTER, RIGHT, pixel_of};
use super::grid::{Grid, Pair, Random, holds};

const MOST_CYCLES: u64 = 2_500_000;

/// The Options' keys that lead from the first setting through all eight.
const SWITCHES: [char; 8] = ['3', '1', '2', '1', '3', '1', '2', '1'];

/// Adds marks that do not follow, until the whole grid does. `eagerness` is the chance of an O.
fn fewest_marks(random: &mut Random, eagerness: f64) -> Vec<(Pair, bool)> {
    let mut known = Grid::new(5, 6);
    let (truth, mut given) = (known.random_solution(random), Vec::new());
    loop {
        let is_o = random.random_bool(eagerness);
        let mut open = known.pairs();
        open.retain(|it| !known.marks.contains_key(it) && holds(&truth, *it) == is_o);
        if known.marks.len() == 360 {
            return given;
        }
        let mut news = Vec::from_iter(open.choose(random).map(|&pair| (pair, is_o)));
        given.extend(&news);
        while !news.is_empty() {
            known.marks.extend(news);
            news = known.next_marks([true; 3]);
        }
    }
}

/// Nothing that follows from the marks is on the grid, so one move has all of it to do.
fn dearest_on(app: &mut App, marks: &[(Pair, bool)]) -> u64 {
    let (&(last, _), earlier) = marks.split_last().unwrap();
    let grid = Grid { marks: earlier.iter().copied().collect(), ..Grid::new(5, 6) };
    let (row, column) = grid.place(last);
    app.disk.write("big.txt", grid.file());
    app.load();
    app.press(format!("{}{}", DOWN.to_string().repeat(row), RIGHT.to_string().repeat(column)));
    // One of the two marks is true. The hint leaves flags, which the next move must clear.
    let mut costs = Vec::from_iter(format!(" uh{ENTER}u").chars().map(|key| app.press(key)));
    costs.push(app.double_click(pixel_of(24, row as i32, column as i32)));
    costs.into_iter().max().unwrap()
}

#[test]
fn the_dearest_move_takes_under_a_tenth_of_a_second() {
    let seeds = crate::common::seeds(16).end;
    let (mut app, mut dearest) = (App::new(), 0);
    for (seed, switch) in (0..seeds).zip(SWITCHES.into_iter().cycle()) {
        let random = &mut Random::seed_from_u64(seed);
        let eagerness = *[1.0, 0.5, 0.1, 0.0].choose(random).unwrap();
        app.press(switch);
        dearest = dearest.max(dearest_on(&mut app, &fewest_marks(random, eagerness)));
    }
    eprintln!("the dearest move takes {dearest} cycles");
    assert!((MOST_CYCLES / 5..MOST_CYCLES).contains(&dearest), "{dearest}");
}
