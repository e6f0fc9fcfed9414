//! Keeps the columns of like lines that the author has padded into a table, such as a font.

use hack_jack::Rule;

use crate::line::{Line, MOST_SPACES};
use crate::tokens::{Role, Token};

/// A line's words from `first` up to `end`, which is a word too.
#[derive(Clone, Copy)]
struct Cell {
    first: usize,
    end: usize,
}

/// Adjacent lines with the same name and as many cells may be a table.
struct Row<'t> {
    name: &'t str,
    cells: Vec<Cell>,
}

pub fn align(lines: &mut [Line<'_>]) {
    align_by(lines, index_row);
    align_by(lines, statement_row);
    align_by(lines, list_row);
}

fn align_by<'t>(lines: &mut [Line<'t>], row_of: fn(&[&'t Token<'t>]) -> Option<Row<'t>>) {
    let row_of = |line: &Line<'t>| {
        let tokens: Vec<_> = line.words.iter().map(|word| word.token).collect();
        row_of(&tokens).filter(|_| !tokens.iter().any(|token| token.spans_lines()))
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

/// The end of the index in `let table[base + 1] = `.
fn index_row<'t>(tokens: &[&'t Token<'t>]) -> Option<Row<'t>> {
    let assign = tokens.iter().position(|token| token.role == Role::Assign)?;
    let [_, array, .., _, close] = tokens[..assign] else { return None };
    let cells = vec![Cell { first: assign - 2, end: assign - 1 }];
    (close.role == Role::Close).then_some(Row { name: array.text, cells })
}

/// The `=` and the value of a `let`, a declaration's first name, or a block on its `if`'s line.
fn statement_row<'t>(tokens: &[&'t Token<'t>]) -> Option<Row<'t>> {
    let find = |wanted: fn(&Token<'_>) -> bool| tokens.iter().position(|token| wanted(token));
    let end = find(|token| token.role == Role::Semicolon)?;
    let start = |first| Cell { first, end: first };
    let name = tokens[0].text;
    let cells = match name {
        "let" => {
            let assign = find(|token| token.role == Role::Assign)?;
            vec![start(assign), Cell { first: assign + 1, end }]
        }
        "static" | "field" | "var" => {
            vec![start(find(|token| token.parent == Rule::type_name)? + 1)]
        }
        _ => vec![start(find(|token| matches!(token.role, Role::OpenBlock(_)))?)],
    };
    Some(Row { name, cells })
}

/// A call's arguments, or those on a line that carries a list on.
fn list_row<'t>(tokens: &[&'t Token<'t>]) -> Option<Row<'t>> {
    let open = tokens.iter().position(|token| token.role == Role::OpenList);
    let open = open.filter(|_| tokens[0].role == Role::Start);
    let name = open.map_or("", |open| tokens[open - 1].text);
    let ends = (open.unwrap_or(0)..tokens.len())
        .filter(|&at| matches!(tokens[at].role, Role::Comma | Role::Semicolon));
    let cells: Vec<_> = ends
        .scan(open.map_or(0, |open| open + 1), |first, end| {
            Some(Cell { first: std::mem::replace(first, end + 1), end })
        })
        .collect();
    // What pads a line's first word would pass for its indent.
    Some(Row { name, cells: cells.into_iter().filter(|cell| cell.first > 0).collect() })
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
