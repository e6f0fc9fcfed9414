//! The values that one constant of a rolled statement takes, and the shortest way to store them.

use crate::front::steps::{Action, Routine, Slot, Source};
use crate::front::table::Table;
use crate::ir::{Binary, Packing, Site, Unary};

/// In [`Format::Escaped`], says that a pair follows.
const ESCAPE: u8 = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Word,
    Byte,
    /// Two bytes, high then low: a word that need not be aligned.
    Pair,
    /// A byte, or [`ESCAPE`] and a pair.
    Escaped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coding {
    Fixed(i16),
    /// The last value plus this.
    Stride(i16),
    /// The stored number plus `bias`, and plus the last value if `relative`.
    Stored {
        format: Format,
        bias: i16,
        relative: bool,
    },
}

pub struct Column {
    values: Vec<i16>,
    pub coding: Coding,
}

/// Codes the columns of a table that is given by rows.
pub fn choose(
    rows: impl Iterator<Item = impl Iterator<Item = i16>>,
    may_use_bytes: bool,
) -> Vec<Column> {
    let mut all: Vec<Vec<i16>> = Vec::new();
    for row in rows {
        for (index, value) in row.enumerate() {
            all.resize(all.len().max(index + 1), Vec::new());
            all[index].push(value);
        }
    }
    let coded = |bytes| all.iter().map(|values| Column::new(values, bytes)).collect::<Vec<_>>();
    let in_words = coded(false);
    if !may_use_bytes {
        return in_words;
    }
    let in_bytes = coded(true);
    let size = |columns: &[Column]| columns.iter().map(Column::words).sum::<usize>();
    // Words are quicker to read, so bytes must gain something.
    if size(&in_bytes) * 10 < size(&in_words) * 9 { in_bytes } else { in_words }
}

impl Column {
    fn new(values: &[i16], bytes: bool) -> Column {
        let coded = |coding| Column { values: values.to_vec(), coding };
        let stored = |format, bias, relative| coded(Coding::Stored { format, bias, relative });
        let strides: Vec<i16> =
            values.windows(2).map(|pair| pair[1].wrapping_sub(pair[0])).collect();
        if strides.iter().all(|&stride| stride == strides[0]) {
            return coded(if strides[0] == 0 {
                Coding::Fixed(values[0])
            } else {
                Coding::Stride(strides[0])
            });
        }
        if !bytes {
            return stored(Format::Word, 0, false);
        }
        let mut best = stored(Format::Pair, 0, false);
        for (numbers, relative) in [(values, false), (&strides[..], true)] {
            for bias in [0, commonest_window(numbers)] {
                let fits = numbers.iter().all(|n| u8::try_from(n.wrapping_sub(bias)).is_ok());
                let other =
                    stored(if fits { Format::Byte } else { Format::Escaped }, bias, relative);
                if other.words() < best.words() {
                    best = other;
                }
            }
        }
        best
    }

    pub fn is_stored(&self) -> bool {
        matches!(self.coding, Coding::Stored { .. })
    }

    /// What counts as the last value in the first turn.
    pub fn start(&self) -> i16 {
        match self.coding {
            Coding::Fixed(value) => value,
            Coding::Stride(step) | Coding::Stored { bias: step, .. } => {
                self.values[0].wrapping_sub(step)
            }
        }
    }

    fn number(&self, turn: usize, bias: i16, relative: bool) -> i16 {
        let last = turn.checked_sub(1).map_or(self.start(), |last| self.values[last]);
        self.values[turn].wrapping_sub(bias).wrapping_sub(if relative { last } else { 0 })
    }

    /// About how many ROM words the column takes, with the code that reads it.
    pub fn words(&self) -> usize {
        let Coding::Stored { format, bias, relative } = self.coding else {
            return if matches!(self.coding, Coding::Fixed(_)) { 0 } else { 7 };
        };
        let numbers = (0..self.values.len()).map(|turn| self.number(turn, bias, relative));
        let data: usize = numbers.map(|number| bytes(format, number).len()).sum();
        data * 16 / 15 + 6 + 2 * usize::from(bias != 0) + 4 * usize::from(relative)
    }

    /// About how many cycles a value takes to read.
    pub fn cycles(&self) -> usize {
        match self.coding {
            Coding::Fixed(_) => 0,
            Coding::Stride(_) => 4,
            Coding::Stored { format: Format::Word, .. } => 40,
            Coding::Stored { format: Format::Byte, .. } => 72,
            Coding::Stored { format: Format::Escaped, .. } => 110,
            Coding::Stored { format: Format::Pair, .. } => 170,
        }
    }

    pub fn store(&self, turn: usize, table: &mut Table, site: Site) {
        let Coding::Stored { format, bias, relative } = self.coding else { return };
        let number = self.number(turn, bias, relative);
        match format {
            Format::Word => table.push_word(number, site),
            _ => bytes(format, number).into_iter().for_each(|byte| table.push_byte(byte, site)),
        }
    }

    /// Steps that bring `variable` to the next value.
    pub fn read(&self, variable: Slot, source: &mut Source) -> Vec<Action> {
        let add = Action::Binary(Binary::Add);
        let (number, bias, relative) = match self.coding {
            Coding::Fixed(_) => return Vec::new(),
            Coding::Stride(stride) => (Action::Const(0), stride, true),
            Coding::Stored { format, bias, relative } => (reader(format, source), bias, relative),
        };
        let last = if relative { Action::Push(variable) } else { Action::Const(0) };
        vec![number, Action::Const(bias), add, last, add, Action::Pop(variable)]
    }
}

fn bytes(format: Format, number: i16) -> Vec<u8> {
    let [high, low] = number.to_be_bytes();
    match format {
        Format::Word | Format::Pair => vec![high, low],
        Format::Escaped if high != 0 || low == ESCAPE => vec![ESCAPE, high, low],
        Format::Byte | Format::Escaped => vec![low],
    }
}

/// The start of the stretch of 255 values that holds the most numbers.
fn commonest_window(numbers: &[i16]) -> i16 {
    let mut sorted = numbers.to_vec();
    sorted.sort_unstable();
    let held = |&at: &usize| {
        let end = i32::from(sorted[at]) + i32::from(ESCAPE);
        sorted[at..].partition_point(|&number| i32::from(number) < end)
    };
    (0..sorted.len()).max_by_key(held).map_or(0, |at| sorted[at])
}

fn reader(format: Format, source: &mut Source) -> Action {
    use Action::{Const, IfGoto, Label, Pop, Push, Return};
    let byte = Action::Fetch(Packing::Byte);
    let pair =
        [byte, Action::Unary(Unary::ShiftLeft(8)), byte, Action::Binary(Binary::Add), Return];
    let escaped = |routine: &mut Routine| {
        let (first, plain) = (routine.new_local(), routine.new_label());
        let test = [Push(first), Const(ESCAPE.into()), Action::Binary(Binary::Sub), IfGoto(plain)];
        [&[byte, Pop(first)][..], &test, &pair, &[Label(plain), Push(first), Return]].concat()
    };
    match format {
        Format::Word => Action::Fetch(Packing::Word),
        Format::Byte => byte,
        Format::Pair => Action::Call(source.helper("(table pair)", |_| pair.to_vec()), 0),
        Format::Escaped => Action::Call(source.helper("(table number)", escaped), 0),
    }
}
