//! Keeps the columns of like lines that the author has padded into a table, such as a font.

mod rows;

use crate::line::{Line, MOST_SPACES};
use crate::tokens::Token;
use rows::{Cell, Kind, Row};

pub fn align(lines: &mut [Line<'_>]) {
    for kind in rows::KINDS {
        align_by(lines, kind);
    }
}

fn align_by<'t>(lines: &mut [Line<'t>], kind: Kind) {
    let row_of = |line: &Line<'t>| {
        let tokens: Vec<_> = line.words.iter().map(|word| word.token).collect();
        kind(&tokens).filter(|_| !tokens.iter().any(|token| token.spans_lines()))
    };
    let mut rows: Vec<_> = lines.iter_mut().map(|line| (row_of(line), line)).collect();
    let shape = |row: &Option<Row<'t>>| row.as_ref().map(|row| (row.name, row.cells.len()));
    for run in rows.chunk_by_mut(|(upper, above), (lower, below)| {
        shape(upper) == shape(lower)
            && below.blank_lines_before == 0
            && above.words[0].space == below.words[0].space
    }) {
        let mut table: Vec<_> = (run.iter_mut())
            .filter_map(|(row, line)| Some(Padded::new(line, row.take()?.cells)))
            .collect();
        for column in 0..table.first().map_or(0, |row| row.cells.len()) {
            align_column(&mut table, column);
        }
    }
}

/// A row that is being padded from left to right.
struct Padded<'l, 't> {
    line: &'l mut Line<'t>,
    cells: Vec<Cell>,
    /// Where each word was before the padding.
    columns: Vec<usize>,
    padding: usize,
}

impl<'l, 't> Padded<'l, 't> {
    fn new(line: &'l mut Line<'t>, cells: Vec<Cell>) -> Self {
        Self { columns: line.columns().collect(), line, cells, padding: 0 }
    }

    fn token(&self, word: usize) -> &Token<'t> {
        self.line.words[word].token
    }
}

/// Lines the cells up by their left or their right edge, if it took padding to do so in the source.
fn align_column(table: &mut [Padded<'_, '_>], column: usize) {
    let is_even = |measure: &dyn Fn(&Padded<'_, '_>) -> usize| {
        table.windows(2).all(|pair| measure(&pair[0]) == measure(&pair[1]))
    };
    if is_even(&|row| row.token(row.cells[column].first).space) {
        return;
    }
    let edges: [fn(Cell) -> usize; 2] = [|cell| cell.first, |cell| cell.end];
    let was_straight =
        |edge: &fn(Cell) -> usize| is_even(&|row| row.token(edge(row.cells[column])).column);
    let Some(edge) = edges.into_iter().find(was_straight) else { return };
    let place = |row: &Padded<'_, '_>| row.columns[edge(row.cells[column])] + row.padding;
    let rightmost = table.iter().map(place).max().unwrap_or(0);
    if table.iter().all(|row| rightmost - place(row) < MOST_SPACES) {
        for row in table {
            let padding = rightmost - place(row);
            row.line.words[row.cells[column].first].space += padding;
            row.padding += padding;
        }
    }
}
