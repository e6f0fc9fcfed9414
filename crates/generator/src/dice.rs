//! Seeded choices.

use std::cell::RefCell;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub struct Dice(RefCell<Xoshiro256PlusPlus>);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(RefCell::new(Xoshiro256PlusPlus::seed_from_u64(seed)))
    }

    /// Both ends are included.
    pub fn between(&self, low: i32, high: i32) -> i32 {
        self.0.borrow_mut().random_range(low..=high)
    }

    pub fn below(&self, count: usize) -> usize {
        self.between(0, count as i32 - 1) as usize
    }

    pub fn percent(&self, chance: i32) -> bool {
        self.between(1, 100) <= chance
    }

    pub fn one_of<T: Copy>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn any<T>(&self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices: Vec<T> = choices.into_iter().collect();
        (!choices.is_empty()).then(|| choices.swap_remove(self.below(choices.len())))
    }

    pub fn weighted<T: Copy>(&self, choices: &[(i32, T)]) -> T {
        let mut left = self.between(1, choices.iter().map(|(weight, _)| weight).sum());
        let chosen = choices.iter().find(|(weight, _)| {
            left -= weight;
            left <= 0
        });
        chosen.expect("the throw is within the weights' sum").1
    }

    /// A word, most often small or at an edge of 16 bits.
    pub fn word(&self) -> i16 {
        let near = |edge: i32| edge + self.one_of(&[-2, -1, -1, 0, 0, 0, 1, 1, 2]);
        let value = match self.below(12) {
            0..=2 => self.between(-2, 3),
            3..=4 => self.between(-20, 40),
            5 => self.between(0, 300),
            6 => near(1 << self.between(1, 15)),
            7 => near(-(1 << self.between(1, 15))),
            8..=9 => near(self.one_of(&[32767, 32768, 32768, 16384, -16384])),
            _ => self.between(-32768, 32767),
        };
        value as i16
    }

    /// A constant to multiply or divide by; never zero.
    pub fn factor(&self) -> i16 {
        let value = match self.below(8) {
            0..=2 => (1 << self.between(0, 15)) as i16,
            3..=5 => self.between(2, 33) as i16,
            _ => self.word(),
        };
        match value {
            0 => 10,
            _ if self.percent(15) => value.wrapping_neg(),
            _ => value,
        }
    }
}
