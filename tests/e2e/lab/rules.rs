//! The deductions, on seeded grids of every size.

use std::sync::LazyLock;

use hack_machine::{Cpu, Machine, Stop};
use rand::prelude::*;
use rayon::prelude::*;

use super::app::build;
use super::grid::{Grid, Item, Pair, Random, holds};
use crate::common::on_threads_of_its_own;

static ROM: LazyLock<Vec<u16>> =
    LazyLock::new(|| on_threads_of_its_own(|| build(Some(include_str!("Probe.jack"))).words));

const SIZE: u16 = 3;
const SWITCH: u16 = 4;
const CLICK: u16 = 5;
const DOUBLE_CLICK: u16 = 6;
const UNDO: u16 = 7;
const WHY: u16 = 8;

/// A search gives up at so many solutions. All that a small grid has are fewer.
const MOST_SOLUTIONS: usize = 40;

struct Probe {
    cpu: Cpu,
    empty: Grid,
}

fn place(item: Item) -> u16 {
    (item.0 * 6 + item.1) as u16
}

impl Probe {
    fn new() -> Probe {
        Probe { cpu: Cpu::new(&ROM), empty: Grid::new(2, 2) }
    }

    fn send(&mut self, words: [u16; 3]) {
        self.cpu.input_mut().play(words.into_iter().map(|word| (word, 1)).collect());
        assert_eq!(self.cpu.run(100_000_000), Stop::KeysUsedUp);
    }

    fn at(&mut self, command: u16, (a, b): Pair) {
        self.send([command, place(a), place(b)]);
    }

    fn set(&mut self, grid: &Grid, rules: [bool; 3]) {
        self.empty = Grid::new(grid.categories, grid.items);
        self.send([SIZE, grid.categories as u16, grid.items as u16]);
        (0..).zip(rules).for_each(|(switch, is_on)| self.send([SWITCH, switch, is_on.into()]));
        grid.marks.iter().for_each(|(&pair, &is_o)| self.at(1 + u16::from(is_o), pair));
    }

    /// All the marks, or only the flagged ones.
    fn grid(&self, only_flagged: bool) -> Grid {
        let mark = |(a, b): Pair| {
            let word = self.cpu.word(16384 + 32 * place(a) + place(b));
            assert_ne!(word, 4, "an empty box is flagged");
            (word > if only_flagged { 4 } else { 0 }).then_some(((a, b), word & 2 != 0))
        };
        Grid {
            marks: self.empty.pairs().into_iter().filter_map(mark).collect(),
            ..self.empty.clone()
        }
    }

    fn is_sound(&self) -> bool {
        self.cpu.word(20000) != 0
    }
}

fn solutions(grid: &Grid, most: usize) -> Vec<super::grid::Solution> {
    grid.solutions(most, &|_| true)
}

/// Returns how many marks followed, or nothing for a contradiction.
fn check_move(probe: &mut Probe, seed: u64) -> Option<usize> {
    let random = &mut Random::seed_from_u64(seed);
    let mut grid = Grid::new(random.random_range(2..=5), random.random_range(2..=6));
    let (truth, rules) = (grid.random_solution(random), [0; 3].map(|_| random.random_bool(0.7)));
    let mut pairs = grid.pairs();
    pairs.shuffle(random);
    let moved = pairs.pop().unwrap();
    let shares = [random.random_range(0.0..0.7), random.random_range(0.0..0.4)];
    let marks = pairs.into_iter().map(|pair| (pair, holds(&truth, pair)));
    grid.marks = marks.filter(|&(_, is_o)| random.random_bool(shares[usize::from(is_o)])).collect();
    probe.set(&grid, rules);

    let is_true = random.random_bool(0.8);
    let is_o = holds(&truth, moved) == is_true;
    probe.at(if is_o { DOUBLE_CLICK } else { CLICK }, moved);
    let before = grid.clone();
    grid.marks.insert(moved, is_o);
    let (after, flagged, is_sound) = (probe.grid(false), probe.grid(true), probe.is_sound());
    assert!(grid.marks.iter().all(|(pair, mark)| after.marks.get(pair) == Some(mark)), "{seed}");
    let deduced: Vec<_> = after.marks.iter().filter(|it| !grid.marks.contains_key(it.0)).collect();
    let is_small = grid.categories * grid.items <= 16;
    if is_sound {
        assert_eq!(flagged.marks.len(), 0, "seed {seed}");
        assert_eq!(after.next_marks(rules), [], "seed {seed}: these are missed");
        assert!(rules.contains(&true) || deduced.is_empty(), "seed {seed}");
        // A search of a large grid with a false mark can take minutes to find nothing.
        let found = if is_true || is_small { solutions(&grid, MOST_SOLUTIONS) } else { Vec::new() };
        for solution in found.iter().chain(is_true.then_some(&truth)) {
            assert!(deduced.iter().all(|&(&it, &is_o)| holds(solution, it) == is_o), "seed {seed}");
        }
        if let Some(&(&pair, &is_o)) = deduced.choose(random) {
            probe.at(WHY, pair);
            let mut reasons = probe.grid(true);
            assert!(
                probe.cpu.word(20001) != 0 && !reasons.marks.contains_key(&pair),
                "seed {seed}"
            );
            reasons.marks.insert(pair, !is_o);
            assert!(!is_small || solutions(&reasons, 1).is_empty(), "seed {seed}: no reason");
        }
    } else {
        assert!(
            !is_true && deduced.is_empty() && flagged.marks.contains_key(&moved),
            "seed {seed}"
        );
        assert!(!is_small || solutions(&flagged, 1).is_empty(), "seed {seed}: no contradiction");
    }
    probe.send([UNDO, 0, 0]);
    assert!(probe.grid(false) == before && probe.is_sound(), "seed {seed}");
    is_sound.then_some(deduced.len())
}

#[test]
fn no_deduction_is_wrong_and_none_is_missed() {
    let seeds = crate::common::seeds(3000).end;
    let in_turn = |first: u64| {
        let mut probe = Probe::new();
        Vec::from_iter((first..seeds).step_by(4).map(|seed| check_move(&mut probe, seed)))
    };
    let outcomes: Vec<Option<usize>> = (0..4).into_par_iter().flat_map_iter(in_turn).collect();
    assert!(outcomes.iter().filter(|it| it.is_none()).count() > outcomes.len() / 20);
    assert!(outcomes.iter().flatten().sum::<usize>() > 10 * outcomes.len());
}

/// Each of these marks is against one that a single step of some rule gives.
#[test]
fn a_move_against_any_rule_is_flagged_whichever_are_on() {
    let mut probe = Probe::new();
    for seed in 0..200 {
        let random = &mut Random::seed_from_u64(seed);
        let mut grid = Grid::new(random.random_range(3..=4), random.random_range(2..=5));
        let truth = grid.random_solution(random);
        let marks = grid.pairs().into_iter().map(|pair| (pair, holds(&truth, pair)));
        grid.marks = marks.filter(|_| random.random_bool(0.4)).collect();
        let Some(&(pair, is_o)) = grid.next_marks([true; 3]).choose(random) else { continue };
        probe.set(&grid, random.random());
        probe.at(if is_o { CLICK } else { DOUBLE_CLICK }, pair);
        assert!(!probe.is_sound() && probe.grid(true).marks.len() > 1, "seed {seed}");
    }
}
