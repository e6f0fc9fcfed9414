//! Counts how many seeded mistakes are named.

use hack_compare::{Difference, Outcome};
use hack_source::Sources;

#[derive(Default)]
pub struct Tally {
    exact: usize,
    misplaced: usize,
    missed: usize,
}

#[allow(clippy::disallowed_macros, reason = "the figures are for `--nocapture`")]
impl Tally {
    /// `mistake` says in words what was seeded.
    pub fn add(
        &mut self,
        outcome: &Outcome,
        is_exact: impl Fn(&Difference) -> bool,
        mistake: &str,
        sources: &Sources,
    ) {
        match outcome {
            Outcome::Differ(difference) if is_exact(difference) => self.exact += 1,
            Outcome::Differ(difference) => {
                self.misplaced += 1;
                println!("misplaced: {mistake}\n    {}", difference.summary(sources));
            }
            Outcome::Agree(_) => {
                self.missed += 1;
                println!("missed: {mistake}");
            }
        }
    }

    /// So many in a hundred must have been named.
    #[track_caller]
    pub fn check(&self, name: &str, percent: usize) {
        let Tally { exact, misplaced, missed } = *self;
        let all = exact + misplaced + missed;
        println!(
            "{name}: of {all} mistakes, {exact} named, {misplaced} misplaced, {missed} missed"
        );
        assert!(all > 0 && exact * 100 >= all * percent);
    }
}
