//! The shipped puzzles, with each clue written as a test of a solution.

use super::app::shipped_puzzle;
use super::grid::{Grid, Item, Solution};

/// A solution of a puzzle's first categories, which knows its items by name.
struct Guess<'a> {
    names: &'a [Vec<String>],
    solution: &'a Solution,
}

impl Guess<'_> {
    fn owner(&self, name: &str) -> Option<usize> {
        let find = |(category, items): (usize, &Vec<String>)| {
            Some((category, items.iter().position(|it| it == name)?))
        };
        let (category, item): Item = self.names.iter().enumerate().find_map(find).unwrap();
        Some(self.solution.get(category)?[item])
    }

    fn same(&self, a: &str, b: &str) -> Option<bool> {
        Some(self.owner(a)? == self.owner(b)?)
    }

    /// The place in the second category of the item that goes with `name`.
    fn rank(&self, name: &str) -> Option<i32> {
        let owner = self.owner(name)?;
        Some(self.solution.get(1)?.iter().position(|&it| it == owner)? as i32)
    }
}

/// It gives nothing until the categories that it speaks of are known.
type Clue = fn(&Guess<'_>) -> Option<bool>;

fn count_solutions(name: &str, clues: &[Clue]) -> usize {
    let (text, mut names) = (shipped_puzzle(name), Vec::<Vec<String>>::new());
    for (key, value) in text.lines().filter_map(|line| line.split_once(": ")) {
        match key {
            "Category" => names.push(Vec::new()),
            "Item" => names.last_mut().unwrap().push(value.into()),
            _ => {}
        }
    }
    assert_eq!(text.matches("Clue:").count(), clues.len());
    let fits = |solution: &Solution| {
        clues.iter().all(|clue| clue(&Guess { names: &names, solution }) != Some(false))
    };
    Grid::new(names.len(), names[0].len()).solutions(2, &fits).len()
}

#[test]
fn the_easy_puzzle_has_one_solution() {
    let clues: [Clue; _] = [
        |it| it.same("Bram", "North"),
        |it| it.same("Goat", "East"),
        |it| Some(!it.same("Ada", "Goat")? && !it.same("Dev", "Goat")?),
        |it| it.same("Parrot", "West"),
        |it| Some(!it.same("Dev", "West")?),
        |it| Some(!it.same("Tortoise", "South")?),
    ];
    assert_eq!(count_solutions("easy", &clues), 1);
}

#[test]
fn the_medium_puzzle_has_one_solution() {
    let clues: [Clue; _] = [
        |it| Some(it.rank("Soup")? == it.rank("Yellow")? + 1),
        |it| Some(it.rank("Femi")? < it.rank("Dumplings")?),
        |it| {
            Some(
                it.same("Goran", "Blue")?
                    && !it.same("Goran", "Soup")?
                    && !it.same("Goran", "Dumplings")?,
            )
        },
        |it| it.same("Pancakes", "Red"),
        |it| Some((1..3).contains(&it.rank("Hana")?) && !it.same("Hana", "Green")?),
        |it| Some((it.rank("Edda")? - it.rank("Goran")?).abs() == 1),
    ];
    assert_eq!(count_solutions("medium", &clues), 1);
}

/// "Either" is read as allowing both, which is the weaker sense.
#[test]
fn the_hard_puzzle_has_one_solution() {
    let clues: [Clue; _] = [
        |it| {
            let from_ines = |name| Some(it.rank(name)? - it.rank("Ines")?);
            Some(
                from_ines("Comet")? == -2
                    && from_ines("Halcyon")? == 1
                    && from_ines("Stripes")? == 2,
            )
        },
        |it| {
            Some(
                it.rank("Lotte")? == it.rank("Thistle")? + 1
                    && it.rank("Kemal")? < it.rank("Halcyon")?,
            )
        },
        |it| it.same("Dots", "Barley"),
        |it| Some(it.same("Stars", "Jory")? || it.same("Stars", "Halcyon")?),
        |it| Some(it.same("Quarry", "Thistle")? || it.same("Quarry", "Stars")?),
        |it| Some(!it.same("Stars", "Nimbus")? && !it.same("Stars", "Vineyard")?),
        |it| Some(!it.same("Zephyr", "Jory")? && !it.same("Zephyr", "Zigzags")?),
        |it| Some(it.same("Zigzags", "Jory")? || it.same("Zigzags", "Vineyard")?),
        |it| Some(it.same("Lotte", "Comet")? || it.same("Lotte", "Barley")?),
        |it| Some(it.same("Comet", "Zigzags")? || it.same("Comet", "Orchard")?),
    ];
    assert_eq!(count_solutions("hard", &clues), 1);
}
