//! Seeded Jack programs for testing the compilers against each other.
//!
//! Every program ends, fits the ROM and the stack under the book's mapping, and touches no RAM
//! below 2048. What it works out ends up in the heap or on the screen. Some end in a fault.
//!
//! - It ends because loops are counted, and calls go to earlier subroutines or lower a `depth`.
//! - It keeps to its own memory because a pointer's type says which indexes are safe, and every
//!   index is masked, guarded or known to be among them.
//! - What is written from a recipe does both for reasons of its own, in locals of its own.
//! - No statement that [`Program::shrink`] may drop is needed for either.

mod calls;
mod classes;
mod dice;
mod expressions;
mod loops;
mod model;
mod os_calls;
mod outline;
mod pointers;
mod recipe;
mod runs;
mod shapes;
mod startup;
mod statements;
mod subroutine;
mod text;

use crate::dice::Dice;
use crate::text::Text;

/// After this many, no key is held.
const KEY_CHANGES: usize = 3000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// Each class's name and source.
    classes: Vec<(String, Text)>,
    keys: Vec<(u16, u64)>,
}

impl Program {
    pub fn generate(seed: u64) -> Self {
        let dice = Dice::new(seed);
        let code = |index| if index % 2 == 0 { dice.between(32, 152) as u16 } else { 0 };
        let keys = (0..14).map(|index| (code(index), dice.between(1, 3) as u64)).collect();
        Self { classes: classes::program(&dice), keys }
    }

    /// Each file's name and text.
    pub fn files(&self) -> Vec<(String, String)> {
        self.classes.iter().map(|(name, text)| (format!("{name}.jack"), text.to_string())).collect()
    }

    /// Key codes, each with its count of reads: more than the program will use.
    pub fn keys(&self) -> impl Iterator<Item = (u16, u64)> {
        self.keys.iter().copied().cycle().take(KEY_CHANGES).chain([(0, u32::MAX.into())])
    }

    /// Drops statements and subroutines for as long as `still_fails`, which must be false for a
    /// program that does not compile.
    pub fn shrink(mut self, mut still_fails: impl FnMut(&Program) -> bool) -> Self {
        loop {
            let mut has_shrunk = false;
            for class in 0..self.classes.len() {
                for part in (0..self.classes[class].1.part_count()).rev() {
                    let mut smaller = self.clone();
                    if smaller.classes[class].1.drop_part(part) && still_fails(&smaller) {
                        (self, has_shrunk) = (smaller, true);
                    }
                }
            }
            if !has_shrunk {
                return self;
            }
        }
    }
}
