//! One maze in the classic text form, read and checked.

use std::collections::VecDeque;

use hack_source::{Diagnostic, FileId, Span, Warnings};

const MAX_COLUMNS: usize = 80;
const MAX_ROWS: usize = 23;

/// Dots are a usual way to draw a hall.
const PLAIN_HALLS: &str = " .·SE";
/// A message names at most this many characters.
const MOST_NAMED: usize = 8;

pub const HALL: i16 = 0;
pub const EXIT: i16 = 1;
/// The kinds of wall have the codes from here up, and the kinds of thing follow them.
pub const FIRST_WALL: i16 = 2;

/// The characters that have codes, in their order.
pub struct Legend {
    pub walls: Vec<char>,
    /// Some of the walls.
    pub goals: Vec<char>,
    /// Halls with something in them.
    pub things: Vec<char>,
}

impl Legend {
    /// Whether `letter` draws lines or blocks, or is a wall's letter in the other case.
    fn is_like_wall(&self, letter: char) -> bool {
        matches!(letter, '#' | '+' | '-' | '|' | '=' | 'X' | '\u{2500}'..='\u{25A0}')
            || self.walls.iter().any(|wall| wall.eq_ignore_ascii_case(&letter))
    }
}

pub struct Level {
    pub width: usize,
    pub height: usize,
    /// Row by row.
    pub cells: Vec<i16>,
    /// Column and row.
    pub start: (usize, usize),
    pub goals: usize,
    pub things: usize,
    /// Steps from the start to the nearest exit, by way of the nearest goal left each time.
    pub route: usize,
}

#[derive(Clone, Copy)]
struct Cell {
    letter: char,
    span: Span,
}

struct Grid<'a> {
    width: usize,
    cells: Vec<Cell>,
    legend: &'a Legend,
}

impl Level {
    pub fn read(
        text: &str,
        file: FileId,
        legend: &Legend,
        warnings: &mut Warnings,
    ) -> Result<Self, Vec<Diagnostic>> {
        let grid = Grid::read(text, file, legend).map_err(|error| vec![error])?.trimmed();
        let starts = grid.find(|letter| letter == 'S');
        let exits = grid.find(|letter| letter == 'E');
        let goals = grid.find(|letter| legend.goals.contains(&letter));

        let mut errors = Vec::new();
        for (found, what, letter) in [(&starts, "start", 'S'), (&exits, "exit", 'E')] {
            if found.is_empty() {
                errors.push(
                    Diagnostic::error(format!("the level has no {what}"))
                        .at(Span::new(file, 0..0), "")
                        .with_help(format!(
                            "put a capital `{letter}` in the first {MAX_COLUMNS} columns"
                        )),
                );
            }
        }
        if let [first, second, ..] = starts[..] {
            errors.push(
                Diagnostic::error("the level has more than one start")
                    .at(grid.cells[second].span, "a second `S`")
                    .at(grid.cells[first].span, "the first"),
            );
        }
        let [start] = starts[..] else { return Err(errors) };
        if let Some(warning) = grid.false_walls(start) {
            warnings.add("characters that are not walls", || warning);
        }
        let steps = grid.steps_from(start, |_| true);
        for (cells, what) in [(&exits, "exit"), (&goals, "target")] {
            let mut cut_off = cells.iter().filter(|&&cell| grid.approach(&steps, cell).is_none());
            if let Some(&cell) = cut_off.next() {
                let label = match cut_off.count() {
                    0 => "walled off".into(),
                    more => format!("walled off, like {more} more"),
                };
                errors.push(
                    Diagnostic::error(format!("this {what} cannot be reached from the start"))
                        .at(grid.cells[cell].span, label)
                        .at(grid.cells[start].span, "the start"),
                );
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }

        Ok(Self {
            width: grid.width,
            height: grid.cells.len() / grid.width,
            cells: grid.cells.iter().map(|cell| grid.code(cell.letter)).collect(),
            start: (start % grid.width, start / grid.width),
            goals: goals.len(),
            things: grid.find(|letter| legend.things.contains(&letter)).len(),
            route: grid.route(start, goals, &exits),
        })
    }
}

impl<'a> Grid<'a> {
    fn read(text: &str, file: FileId, legend: &'a Legend) -> Result<Self, Diagnostic> {
        // DOS editors end a file with Ctrl-Z, and old Macs end a line with CR alone.
        let text = text.trim_end_matches(['\r', '\n', '\x1a']);
        let line_end = if text.contains('\n') { '\n' } else { '\r' };
        let mut rows: Vec<Vec<Cell>> = Vec::new();
        let mut offset = 0;
        for line in text.split(line_end) {
            let cell = |(at, letter): (usize, char)| Cell {
                letter: if letter.is_whitespace() { ' ' } else { letter },
                span: Span::new(file, offset + at..offset + at + letter.len_utf8()),
            };
            let letters = line.char_indices().filter(|&(_, letter)| letter != '\r');
            let row: Vec<Cell> = letters.take(MAX_COLUMNS).map(cell).collect();
            if rows.len() < MAX_ROWS {
                rows.push(row);
            } else if let Some(cell) = row.iter().find(|cell| cell.letter != ' ') {
                return Err(Diagnostic::error(format!("the level has more than {MAX_ROWS} rows"))
                    .at(cell.span, "this row is one too many"));
            }
            offset += line.len() + 1;
        }
        let width = rows.iter().map(Vec::len).max().unwrap_or(0).max(1);
        for row in &mut rows {
            row.resize(width, Cell { letter: ' ', span: Span::new(file, 0..0) });
        }
        Ok(Self { width, cells: rows.concat(), legend })
    }

    /// Editors add and drop blanks to the right and below unseen, so those count only if they can
    /// be walked to without passing an exit.
    fn trimmed(self) -> Self {
        let Some(&start) = self.find(|letter| letter == 'S').first() else { return self };
        let steps = self.steps_from(start, |cell| self.cells[cell].letter != 'E');
        let matters = |&cell: &usize| steps[cell].is_some() || self.cells[cell].letter != ' ';
        let used = (0..self.cells.len()).filter(matters);
        let width = used.clone().map(|cell| cell % self.width + 1).max().unwrap_or(1);
        let height = used.map(|cell| cell / self.width + 1).max().unwrap_or(1);
        let rows = self.cells.chunks(self.width).take(height);
        Self { width, cells: rows.flat_map(|row| &row[..width]).copied().collect(), ..self }
    }

    /// A warning of the characters that seem drawn as walls, and that the player can walk through.
    fn false_walls(&self, start: usize) -> Option<Diagnostic> {
        let steps = self.steps_from(start, |cell| self.cells[cell].letter != 'E');
        let halls = (0..self.cells.len()).filter(|&cell| steps[cell].is_some());
        let letter = |cell: usize| self.cells[cell].letter;
        let has_walls = (0..self.cells.len()).any(|cell| self.is_wall(cell));
        // In a maze whose halls are all one character, that character is the floor.
        let mut floors = halls.clone().filter(|&cell| cell != start).map(letter);
        if has_walls && floors.next().is_none_or(|first| floors.all(|other| other == first)) {
            return None;
        }
        let seems_wall = |&cell: &usize| {
            let is_on_border = self.neighbours(cell).count() < 4;
            !PLAIN_HALLS.contains(letter(cell))
                && !self.legend.things.contains(&letter(cell))
                && (!has_walls || is_on_border || self.legend.is_like_wall(letter(cell)))
        };
        let found: Vec<usize> = halls.filter(seems_wall).collect();
        let mut letters: Vec<char> = Vec::new();
        for &cell in &found {
            if letters.len() < MOST_NAMED && !letters.contains(&letter(cell)) {
                letters.push(letter(cell));
            }
        }
        let verdict = if letters.len() == 1 { "is not a wall" } else { "are not walls" };
        Some(
            Diagnostic::warning(format!("{} {verdict}", listed(&letters, "and")))
                .at(self.cells[*found.first()?].span, "the player walks through this")
                .with_help(match &self.legend.walls[..] {
                    [] => "the manifest's `walls` is empty".to_owned(),
                    walls => format!("draw walls with {}; the rest is hall", listed(walls, "or")),
                }),
        )
    }

    fn find(&self, wanted: impl Fn(char) -> bool) -> Vec<usize> {
        (0..self.cells.len()).filter(|&cell| wanted(self.cells[cell].letter)).collect()
    }

    fn code(&self, letter: char) -> i16 {
        let Legend { walls, things, .. } = self.legend;
        match walls.iter().chain(things).position(|&coded| coded == letter) {
            Some(kind) => FIRST_WALL + kind as i16,
            None if letter == 'E' => EXIT,
            None => HALL,
        }
    }

    fn is_wall(&self, cell: usize) -> bool {
        self.legend.walls.contains(&self.cells[cell].letter)
    }

    fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> {
        let column = cell % self.width;
        let above = cell.checked_sub(self.width);
        let left = (column > 0).then(|| cell - 1);
        let right = (column + 1 < self.width).then_some(cell + 1);
        let below = Some(cell + self.width).filter(|&below| below < self.cells.len());
        [above, left, right, below].into_iter().flatten()
    }

    /// The fewest steps to each cell that can be walked to, over halls that are `allowed`.
    fn steps_from(&self, start: usize, allowed: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let mut steps = vec![None; self.cells.len()];
        steps[start] = Some(0);
        let mut queue = VecDeque::from([(start, 0)]);
        while let Some((cell, count)) = queue.pop_front() {
            for next in self.neighbours(cell) {
                if steps[next].is_none() && !self.is_wall(next) && allowed(next) {
                    steps[next] = Some(count + 1);
                    queue.push_back((next, count + 1));
                }
            }
        }
        steps
    }

    /// The fewest steps onto `cell`, or beside it if it is a wall, and the cell that they end on.
    fn approach(&self, steps: &[Option<usize>], cell: usize) -> Option<(usize, usize)> {
        let reach = |cell: usize| steps[cell].map(|count| (count, cell));
        if self.is_wall(cell) { self.neighbours(cell).filter_map(reach).min() } else { reach(cell) }
    }

    fn route(&self, start: usize, mut goals: Vec<usize>, exits: &[usize]) -> usize {
        let (mut here, mut total) = (start, 0);
        loop {
            let steps = self.steps_from(here, |_| true);
            let wanted = if goals.is_empty() { exits } else { &goals };
            let approach = |(index, &cell)| Some((self.approach(&steps, cell)?, index));
            let nearest = wanted.iter().enumerate().filter_map(approach).min();
            let Some(((count, there), index)) = nearest else { return total };
            total += count;
            if goals.is_empty() {
                return total;
            }
            goals.remove(index);
            here = there;
        }
    }
}

/// "`a`, `b` and `c`".
fn listed(letters: &[char], last_joint: &str) -> String {
    let quoted: Vec<String> = letters.iter().map(|letter| format!("`{letter}`")).collect();
    match quoted.split_last() {
        Some((last, others @ [_, ..])) => format!("{} {last_joint} {last}", others.join(", ")),
        _ => quoted.concat(),
    }
}
