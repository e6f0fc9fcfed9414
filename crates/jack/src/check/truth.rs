//! Which variables and results hold numbers, and which may hold `true`. Jack's types do not say:
//! an `int` may be a flag, and a `boolean` may be given 1.

/// A variable, a subroutine's result, or the elements of the array that one of them points to.
#[derive(Clone, Copy)]
pub struct Cell(usize);

impl Cell {
    /// An array's elements are one cell, and arrays in arrays are not followed.
    pub fn elements(self) -> Cell {
        Cell(self.0 | 1)
    }

    fn is_elements(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Where a value comes from.
#[derive(Clone, Copy)]
pub enum Source {
    Constant(i16),
    /// A comparison, or anything else that is meant to give -1 at times.
    Truth,
    Number,
    Unknown,
    Cell(Cell),
}

#[derive(Clone, Default)]
struct Holds {
    number: bool,
    truth: bool,
    /// Its type is a class, so a `true` that seems to come by way of other cells is not believed.
    is_object: bool,
    copied_to: Vec<Cell>,
}

/// What each cell is given anywhere in the program, in whatever order.
#[derive(Default)]
pub struct Cells(Vec<Holds>);

impl Cells {
    pub fn add(&mut self) -> Cell {
        self.0.extend([Holds::default(), Holds::default()]);
        Cell(self.0.len() - 2)
    }

    pub fn add_object(&mut self) -> Cell {
        let cell = self.add();
        (self.0[cell.0].number, self.0[cell.0].is_object) = (true, true);
        cell
    }

    pub fn give(&mut self, cell: Cell, source: Source) {
        match source {
            Source::Constant(0) | Source::Unknown => {}
            Source::Constant(-1) | Source::Truth => self.0[cell.0].truth = true,
            Source::Constant(_) | Source::Number => self.0[cell.0].number = true,
            Source::Cell(from) => {
                self.0[from.0].copied_to.push(cell);
                if !from.is_elements() && !cell.is_elements() {
                    self.0[from.elements().0].copied_to.push(cell.elements());
                    self.0[cell.elements().0].copied_to.push(from.elements());
                }
            }
        }
    }

    /// Passes what each cell holds on to its copies. A cell changes at most twice.
    pub fn settle(&mut self) {
        let mut waiting: Vec<usize> = (0..self.0.len()).collect();
        while let Some(from) = waiting.pop() {
            let Holds { number, truth, .. } = self.0[from];
            for index in 0..self.0[from].copied_to.len() {
                let Cell(to) = self.0[from].copied_to[index];
                let holds = &mut self.0[to];
                let both = (holds.number || number, holds.truth || truth && !holds.is_object);
                if both != (holds.number, holds.truth) {
                    (holds.number, holds.truth) = both;
                    waiting.push(to);
                }
            }
        }
    }

    /// What to call a value that is never meant as `true`. The cells must have settled.
    pub fn other_than_truth(&self, source: Source) -> Option<&'static str> {
        match source {
            Source::Constant(0 | -1) | Source::Truth | Source::Unknown => None,
            Source::Constant(_) | Source::Number => Some("a number"),
            Source::Cell(cell) => {
                let Holds { number, truth, is_object, .. } = self.0[cell.0];
                (number && !truth).then_some(if is_object { "an object" } else { "a number" })
            }
        }
    }
}
