//! Lays out the RAM below the heap: registers, statics, frames, the tables, and then the stack.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use hack_platform::{FRAME_WORDS, HEAP, STACK};

use super::instructions::{Action, Cell, FunctionCode, Table};
use super::runtime::{MULTIPLES, Routine};
use super::trees::Callee;
use super::{SQUARES, TABLE_WORDS};
use crate::Declined;
use crate::analysis::calls::CallGraph;
use crate::analysis::summary::read_before_written;
use crate::ir::{FunctionId, Unit};

const FIRST_STATIC: usize = hack_platform::STATICS as usize;

pub struct Ram {
    /// By static. One that is not in use has no word, and 0 here.
    pub statics: Vec<u16>,
    /// The statics that must start as zero.
    pub zeroed: Range<u16>,
    /// Each function's return address is here, with its cells after it.
    frames: Vec<u16>,
    /// The [`Cell::Constant`]s in order, from `table` down.
    pub constants: Vec<i16>,
    table: u16,
    /// The tables that are read, each with its greatest index.
    pub tables: BTreeMap<Table, u16>,
    squares: u16,
    /// The words of the routine for remainders.
    pub multiples: u16,
    /// The last word before the stack.
    pub stack_base: u16,
    /// The most words that a function pushes round one call.
    pub most_pushed: u16,
}

impl Ram {
    pub fn plan(unit: &Unit, calls: &CallGraph, codes: &[FunctionCode]) -> Result<Ram, Declined> {
        let mut used: Vec<bool> =
            unit.statics.iter().map(|info| info.exposure.is_observed()).collect();
        let mut sizes = vec![0; unit.functions.len()];
        let (mut most_pushed, mut tables, mut constants) = (0, BTreeMap::new(), BTreeSet::new());
        let mut has_remainder = false;
        for code in codes {
            sizes[code.function.0 as usize] = 1 + code.cells as usize;
            for ins in code.blocks.iter().flat_map(|block| &block.code) {
                most_pushed = ins.pushed.max(most_pushed);
                match ins.action {
                    Action::At(Cell::Static(id)) => used[id.index()] = true,
                    Action::At(Cell::Table(table, mask)) => {
                        *tables.entry(table).or_insert(0) |= mask
                    }
                    Action::At(Cell::Constant(value)) => _ = constants.insert(value),
                    Action::Call(Callee::Routine(Routine::Remainder)) => has_remainder = true,
                    _ => {}
                }
            }
        }
        let early = read_before_written(unit, calls);
        let needs_zero = |&id: &usize| early.contains(id) && !unit.statics[id].is_preset();
        let (zeroed, others): (Vec<usize>, Vec<usize>) =
            (0..used.len()).filter(|&id| used[id]).partition(needs_zero);
        let mut statics = vec![0; used.len()];
        let mut next = FIRST_STATIC;
        for &id in zeroed.iter().chain(&others) {
            statics[id] = next as u16;
            next += 1;
        }
        // `Sys.error` can be called from anywhere, and a backtrace needs the frames intact.
        let is_apart = |id: FunctionId| unit.function(id).is_fatal();
        let mut frames = vec![0; sizes.len()];
        for id in calls.bottom_up().filter(|&id| is_apart(id)) {
            frames[id.0 as usize] = next;
            next += sizes[id.0 as usize];
        }
        // A frame lies above those of all that its function calls.
        let mut tops = vec![next; sizes.len()];
        for group in &calls.groups {
            let callees = group.iter().flat_map(|&id| calls.callees(id));
            let mut top = callees.map(|callee| tops[callee.0 as usize]).max().unwrap_or(next);
            for id in group.iter().filter(|&&id| !is_apart(id)) {
                frames[id.0 as usize] = top;
                top += sizes[id.0 as usize];
            }
            group.iter().for_each(|id| tops[id.0 as usize] = top);
        }
        let table = tops.into_iter().max().unwrap_or(next) + constants.len();
        let words = |is_needed: bool, words: u16| if is_needed { usize::from(words) } else { 0 };
        let squares = table + words(tables.keys().any(|&it| it != Table::Squares), TABLE_WORDS);
        let multiples = squares + words(tables.contains_key(&Table::Squares), SQUARES);
        let end = multiples + words(has_remainder, MULTIPLES);
        // The tables must not stop a recursion that the book's stack has room for.
        let depth = |words: usize, frame: u16| words / usize::from(frame + most_pushed);
        let is_cramped = !tables.is_empty()
            && codes.iter().any(|code| code.recursive)
            && depth(usize::from(HEAP).saturating_sub(end), 1)
                < depth((HEAP - STACK).into(), FRAME_WORDS);
        if end >= usize::from(HEAP) || is_cramped {
            return Err(Declined::Variables(end));
        }
        Ok(Ram {
            statics,
            zeroed: FIRST_STATIC as u16..(FIRST_STATIC + zeroed.len()) as u16,
            frames: frames.into_iter().map(|frame| frame as u16).collect(),
            table: table as u16,
            constants: constants.into_iter().collect(),
            tables,
            squares: squares as u16,
            multiples: multiples as u16,
            stack_base: end as u16 - 1,
            most_pushed,
        })
    }

    pub fn return_address(&self, function: FunctionId) -> u16 {
        self.frames[function.0 as usize]
    }

    pub fn address(&self, cell: Cell) -> u16 {
        match cell {
            Cell::Frame(function, index) => self.return_address(function) + 1 + index as u16,
            Cell::Static(id) => self.statics[id.index()],
            Cell::Register(number) => number.into(),
            Cell::Heap(address) => address,
            Cell::Constant(value) => {
                self.table - 1 - self.constants.partition_point(|&it| it < value) as u16
            }
            Cell::Table(Table::Shifts(by), _) => self.table + (1 << (by - 1)) - 1,
            Cell::Table(Table::Squares, _) => self.squares,
        }
    }
}
