//! Passes a program's text on, as it is printed.

use hack_run::Console;

use crate::failure::Result;
use crate::terminal::Stream;

/// A terminal follows the console's open line as it changes. A pipe cannot take text back, so it
/// gets that line only when it is finished or when [`Transcript::show_open_line`] says so.
pub struct Transcript {
    stream: Stream,
    quiet: bool,
    pub on_terminal: bool,
    /// What has been written of the open line.
    shown: String,
}

impl Transcript {
    pub fn new(stream: Stream, quiet: bool) -> Self {
        Self { stream, quiet, on_terminal: !quiet && stream.is_terminal(), shown: String::new() }
    }

    /// Writes the finished lines.
    pub fn update(&mut self, console: &mut Console) -> Result {
        let lines = console.take_lines();
        let Some((first, rest)) = lines.split_once('\n') else { return Ok(()) };
        let text = self.edit_to(first) + "\n" + rest;
        self.shown.clear();
        self.write(&text)
    }

    pub fn show_open_line(&mut self, console: &Console) -> Result {
        let text = self.edit_to(&console.open_line());
        self.write(&text)
    }

    /// Makes room on a terminal for a message.
    pub fn hide_open_line(&mut self) -> Result {
        let text = if self.on_terminal { self.edit_to("") } else { String::new() };
        self.write(&text)
    }

    /// The terminal has ended the line by echoing what was typed.
    pub fn forget_open_line(&mut self) {
        self.shown.clear();
    }

    /// Writes all that is left, and ends the last line.
    pub fn close(&mut self, console: &mut Console) -> Result {
        console.break_line();
        self.update(console)
    }

    /// What to write so that the open line reads `line`.
    fn edit_to(&mut self, line: &str) -> String {
        let same = self.shown.chars().zip(line.chars()).take_while(|(old, new)| old == new);
        let kept: usize = same.map(|(letter, _)| letter.len_utf8()).sum();
        let text = match self.shown[kept..].chars().count() {
            erased if self.on_terminal || erased == 0 => "\x08 \x08".repeat(erased) + &line[kept..],
            _ => format!("\n{line}"),
        };
        line.clone_into(&mut self.shown);
        text
    }

    fn write(&self, text: &str) -> Result {
        if self.quiet { Ok(()) } else { self.stream.write(text) }
    }
}
