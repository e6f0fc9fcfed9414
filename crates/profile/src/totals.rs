//! The cycles that functions and lines spend in what they call.
//!
//! An owner (see [`Place::owners`](crate::code::Place)) is open while a call made from it is under
//! way. Its total is its own words' cycles, plus the time that it was open, less the cycles that
//! are both, which only recursion gives. So each cycle counts once however deep the recursion is.

#[derive(Clone, Copy, Debug, Default)]
struct Owner {
    open_calls: u32,
    opened_at: u64,
    while_open: u64,
    counted_twice: u64,
}

#[derive(Debug)]
pub(crate) struct Totals(Vec<Owner>);

impl Totals {
    pub fn new(owners: usize) -> Totals {
        Totals(vec![Owner::default(); owners])
    }

    pub fn is_open(&self, owner: usize) -> bool {
        self.0[owner].open_calls > 0
    }

    pub fn open(&mut self, owners: &[usize], cycle: u64) {
        for &owner in owners {
            let owner = &mut self.0[owner];
            if owner.open_calls == 0 {
                owner.opened_at = cycle;
            }
            owner.open_calls += 1;
        }
    }

    pub fn close(&mut self, owners: &[usize], cycle: u64) {
        for &owner in owners {
            let owner = &mut self.0[owner];
            owner.open_calls -= 1;
            if owner.open_calls == 0 {
                owner.while_open += cycle - owner.opened_at;
            }
        }
    }

    /// Notes that a word of `owners` has run inside a recursive call.
    pub fn note_recursive_word(&mut self, owners: &[usize]) {
        for &owner in owners {
            self.0[owner].counted_twice += u64::from(self.is_open(owner));
        }
    }

    /// What each owner's calls add to its own words' cycles, as of `cycle`.
    pub fn in_calls(&self, cycle: u64) -> Vec<u64> {
        let added = |owner: &Owner| {
            let unfinished = if owner.open_calls > 0 { cycle - owner.opened_at } else { 0 };
            owner.while_open + unfinished - owner.counted_twice
        };
        self.0.iter().map(added).collect()
    }
}
