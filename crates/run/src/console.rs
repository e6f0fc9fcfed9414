//! What a program prints through `Output`, as lines of text.

use hack_machine::{Machine, Stop};
use hack_platform::key::{BACKSPACE, NEW_LINE};
use hack_platform::os::{self, Hook, TEXT_COLUMNS as COLUMNS, TEXT_ROWS as ROWS};

use crate::observer::{Leg, Observer, Verdict};

/// A line is let go at this length, so that endless printing takes no memory.
const LONGEST_LINE: usize = 4096;

/// The screen's cursor, followed so that moves can become line breaks and spaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Cell {
    row: u16,
    column: u16,
}

impl Cell {
    fn next_line(self) -> Cell {
        Cell { row: (self.row + 1) % ROWS, column: 0 }
    }

    fn next(self) -> Cell {
        if self.column + 1 == COLUMNS {
            self.next_line()
        } else {
            Cell { column: self.column + 1, ..self }
        }
    }

    fn previous(self) -> Cell {
        match self.column.checked_sub(1) {
            Some(column) => Cell { column, ..self },
            None => Cell { row: (self.row + ROWS - 1) % ROWS, column: COLUMNS - 1 },
        }
    }
}

/// A program's text. The last line stays open, because a backspace may still change it.
#[derive(Clone, Debug, Default)]
pub struct Console {
    finished: String,
    /// One entry a cell; `None` where the screen shows a box, such as the cursor.
    line: Vec<Option<char>>,
    /// The cell after the open line.
    end: Cell,
    /// Where `moveCursor` has gone since. It shows only once something is printed there.
    moved: Option<Cell>,
    /// Whether a terminal shows what is typed, so that the echo of `readChar` is left out.
    is_echoed: bool,
}

impl Observer for Console {
    /// Ends the open line, if it has any text, and goes back to the top left.
    fn start(&mut self, _: &mut dyn Machine) {
        self.break_line();
        (self.end, self.moved) = (Cell::default(), None);
    }

    fn prepare(&mut self, _: &mut dyn Machine, leg: &mut Leg) {
        leg.stop_at.hooks = true;
    }

    fn observe(&mut self, machine: &mut dyn Machine, stop: &Stop) -> Option<Verdict> {
        let Stop::Called(hook, [first, second]) = *stop else { return None };
        match hook {
            Hook::ReadChar | Hook::Error | Hook::Halt => {}
            _ if self.is_shown_already(machine) => {}
            Hook::PrintChar => self.print(first),
            Hook::Println => self.new_line(),
            Hook::BackSpace => self.backspace(),
            Hook::MoveCursor => self.move_cursor(first, second),
        }
        None
    }
}

impl Console {
    pub(crate) fn new(is_echoed: bool) -> Self {
        Self { is_echoed, ..Self::default() }
    }

    /// An `Output` class may build one of its functions on another, and only the outermost counts.
    fn is_shown_already(&self, machine: &dyn Machine) -> bool {
        let verdict = |function: &str| match Hook::of(function) {
            Some(Hook::PrintChar | Hook::Println | Hook::BackSpace | Hook::MoveCursor) => {
                Some(true)
            }
            Some(Hook::ReadChar) => self.is_echoed.then_some(true),
            // An error's code is new text, even if `Output` itself raised it.
            Some(Hook::Error | Hook::Halt) => Some(false),
            None => (function == os::OUTPUT_INIT).then_some(true),
        };
        machine.calls().iter().skip(1).find_map(|call| verdict(&call.function)).unwrap_or(false)
    }

    /// The lines finished since the last call, each with its line break.
    pub fn take_lines(&mut self) -> String {
        std::mem::take(&mut self.finished)
    }

    pub(crate) fn has_lines(&self) -> bool {
        !self.finished.is_empty()
    }

    /// The unfinished line.
    pub fn open_line(&self) -> String {
        self.line.iter().flatten().collect()
    }

    fn print(&mut self, code: u16) {
        match code {
            NEW_LINE => self.new_line(),
            BACKSPACE => self.backspace(),
            _ => {
                self.follow_move();
                if self.line.len() >= LONGEST_LINE {
                    self.finish_line();
                }
                let letter = char::from_u32(code.into()).filter(|_| (code as i16) >= 0);
                self.line.push(letter.filter(|letter| !letter.is_control()));
                self.end = self.end.next();
            }
        }
    }

    fn new_line(&mut self) {
        self.finish_line();
        self.end = self.moved.take().unwrap_or(self.end).next_line();
    }

    fn backspace(&mut self) {
        match &mut self.moved {
            Some(cell) => *cell = cell.previous(),
            None => {
                self.line.pop();
                self.end = self.end.previous();
            }
        }
    }

    fn move_cursor(&mut self, row: u16, column: u16) {
        if row < ROWS && column < COLUMNS {
            self.moved = Some(Cell { row, column }).filter(|cell| *cell != self.end);
        }
    }

    /// Drops the open line, which a terminal has ended by echoing what was typed.
    pub(crate) fn forget_line(&mut self) {
        self.line.clear();
        self.end = self.moved.take().unwrap_or(self.end).next_line();
    }

    fn follow_move(&mut self) {
        let Some(cell) = self.moved.take() else { return };
        if cell.row == self.end.row && cell.column >= self.end.column && !self.line.is_empty() {
            self.line.extend((self.end.column..cell.column).map(|_| Some(' ')));
        } else {
            self.break_line();
        }
        self.end = cell;
    }

    /// Finishes the open line, if it has any text.
    pub fn break_line(&mut self) {
        if self.line.iter().any(Option::is_some) {
            self.finish_line();
        }
        self.line.clear();
    }

    fn finish_line(&mut self) {
        self.finished.extend(self.line.drain(..).flatten());
        self.finished.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn print(console: &mut Console, text: &str) {
        text.encode_utf16().for_each(|code| console.print(code));
    }

    fn text(mut console: Console) -> String {
        console.take_lines() + &console.open_line()
    }

    #[test]
    fn the_cursor_box_and_erased_letters_leave_no_trace() {
        let mut console = Console::default();
        print(&mut console, "a\0\u{81}bc\u{81}d\u{80}\0");
        assert_eq!(text(console), "abd\n");
    }

    #[test]
    fn a_move_along_the_row_is_spaces_and_any_other_is_a_line_break() {
        let mut console = Console::default();
        console.move_cursor(3, 10);
        print(&mut console, "a");
        console.move_cursor(3, 14);
        print(&mut console, "b");
        console.move_cursor(9, 9);
        console.move_cursor(3, 0);
        print(&mut console, "c");
        console.move_cursor(0, 0);
        assert_eq!(text(console), "a   b\nc");
    }

    #[test]
    fn a_line_that_wraps_on_the_screen_stays_one_line() {
        let mut console = Console::default();
        print(&mut console, &"x".repeat(70));
        console.move_cursor(1, 7);
        print(&mut console, "y");
        assert_eq!(text(console), "x".repeat(70) + " y");
    }

    #[test]
    fn endless_printing_is_let_go() {
        let mut console = Console::default();
        print(&mut console, &"x".repeat(3 * LONGEST_LINE + 1));
        assert_eq!(console.open_line(), "x");
    }
}
