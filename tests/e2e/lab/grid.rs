//! A model of the grid: the rules as they are worded, and a search of all the solutions.

use std::collections::BTreeMap;

use rand::prelude::*;
pub use rand::rngs::Xoshiro256PlusPlus as Random;

/// A category, and an item of it.
pub type Item = (usize, usize);
/// The lower item first.
pub type Pair = (Item, Item);
/// For each category and each of its items, the item of the first category that it goes with.
pub type Solution = Vec<Vec<usize>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    pub categories: usize,
    pub items: usize,
    /// True for an O, and false for an X.
    pub marks: BTreeMap<Pair, bool>,
}

pub fn pair(a: Item, b: Item) -> Pair {
    (a.min(b), a.max(b))
}

pub fn holds(solution: &Solution, (a, b): Pair) -> bool {
    solution[a.0][a.1] == solution[b.0][b.1]
}

impl Grid {
    pub fn new(categories: usize, items: usize) -> Grid {
        Grid { categories, items, marks: BTreeMap::new() }
    }

    pub fn get(&self, a: Item, b: Item) -> Option<bool> {
        self.marks.get(&pair(a, b)).copied()
    }

    /// The rows of the staircase, each with the items of its boxes.
    pub fn rows(&self) -> Vec<Vec<(Item, Item)>> {
        let items = |category| (0..self.items).map(move |item| (category, item));
        let down = [0].into_iter().chain((2..self.categories).rev());
        let row = |a: Item| {
            let across = 1..if a.0 == 0 { self.categories } else { a.0 };
            across.flat_map(items).map(|b| (a, b)).collect()
        };
        down.flat_map(items).map(row).collect()
    }

    pub fn pairs(&self) -> Vec<Pair> {
        self.rows().concat().into_iter().map(|(a, b)| pair(a, b)).collect()
    }

    /// The row and column of a box.
    pub fn place(&self, wanted: Pair) -> (usize, usize) {
        let column = |row: &Vec<_>| row.iter().position(|&(a, b)| pair(a, b) == wanted);
        self.rows().iter().enumerate().find_map(|(at, row)| Some((at, column(row)?))).unwrap()
    }

    pub fn random_solution(&self, random: &mut Random) -> Solution {
        let mut solution = vec![Vec::from_iter(0..self.items); self.categories];
        solution[1..].iter_mut().for_each(|owners| owners.shuffle(random));
        solution
    }

    /// As a puzzle's file.
    pub fn file(&self) -> String {
        let mut text = String::from("Logic Lab puzzle: 1\nTitle: Test\n");
        for category in 0..self.categories {
            text += &format!("Category: Kind {category}\n");
            text.extend((0..self.items).map(|item| format!("Item: Item {category}.{item}\n")));
        }
        let sign = |(a, b)| self.get(a, b).map_or('.', |is_o| if is_o { 'O' } else { 'X' });
        let line =
            |row: Vec<_>| format!("Marks: {}\n", String::from_iter(row.into_iter().map(sign)));
        text + &String::from_iter(self.rows().into_iter().map(line))
    }

    /// The marks that one step of the rules gives. They are Fill X's, Fill O's and Extrapolate.
    pub fn next_marks(&self, rules: [bool; 3]) -> Vec<(Pair, bool)> {
        let mut table = [[None; 30]; 30];
        for (&(a, b), &mark) in &self.marks {
            let (a, b) = (a.0 * 6 + a.1, b.0 * 6 + b.1);
            (table[a][b], table[b][a]) = (Some(mark), Some(mark));
        }
        let is = |a: Item, b: Item, mark| table[a.0 * 6 + a.1][b.0 * 6 + b.1] == Some(mark);
        let items = |category| (0..self.items).map(move |item| (category, item));
        let mut found = Vec::new();
        for (a, b) in self.pairs().into_iter().filter(|it| !self.marks.contains_key(it)) {
            for (a, b) in [(a, b), (b, a)] {
                let mut rest = items(b.0).filter(|&it| it != b);
                if rules[0] && rest.clone().any(|it| is(a, it, true)) {
                    found.push((pair(a, b), false));
                }
                if rules[1] && rest.all(|it| is(a, it, false)) {
                    found.push((pair(a, b), true));
                }
                for third in (0..self.categories).filter(|&it| rules[2] && it != a.0 && it != b.0) {
                    for same in items(third).filter(|&it| is(a, it, true)) {
                        found.extend(self.get(same, b).map(|mark| (pair(a, b), mark)));
                    }
                    if items(third).all(|it| is(a, it, false) || is(b, it, false)) {
                        found.push((pair(a, b), false));
                    }
                }
            }
        }
        found
    }

    /// Up to `most` solutions that the marks allow, and that `fits` allows whenever a category is whole.
    pub fn solutions(&self, most: usize, fits: &dyn Fn(&Solution) -> bool) -> Vec<Solution> {
        let mut found = Vec::new();
        self.search(&mut vec![Vec::from_iter(0..self.items)], most, fits, &mut found);
        found
    }

    fn search(
        &self,
        partial: &mut Solution,
        most: usize,
        fits: &dyn Fn(&Solution) -> bool,
        found: &mut Vec<Solution>,
    ) {
        let (category, item) = (partial.len() - 1, partial.last().unwrap().len());
        if item == self.items {
            if fits(partial) && partial.len() == self.categories {
                found.push(partial.clone());
            } else if fits(partial) {
                partial.push(Vec::new());
                self.search(partial, most, fits, found);
                partial.pop();
            }
            return;
        }
        let earlier = (0..category).flat_map(|it| (0..self.items).map(move |item| (it, item)));
        let marks: Vec<_> =
            earlier.filter_map(|a| Some((a, self.get(a, (category, item))?))).collect();
        for owner in 0..self.items {
            let agrees = |&(a, is_o): &(Item, bool)| (partial[a.0][a.1] == owner) == is_o;
            if found.len() < most && !partial[category].contains(&owner) && marks.iter().all(agrees)
            {
                partial[category].push(owner);
                self.search(partial, most, fits, found);
                partial[category].pop();
            }
        }
    }
}
