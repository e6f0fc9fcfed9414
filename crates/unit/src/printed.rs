//! The end of what a test prints.

use std::collections::VecDeque;

use hack_run::Console;

const MOST_LINES: usize = 20;

#[derive(Default)]
pub(crate) struct Printed {
    lines: VecDeque<String>,
    has_dropped_some: bool,
}

impl Printed {
    pub fn take_from(&mut self, console: &mut Console) {
        for line in console.take_lines().lines() {
            if self.lines.len() == MOST_LINES {
                self.lines.pop_front();
                self.has_dropped_some = true;
            }
            self.lines.push_back(line.to_owned());
        }
    }

    pub fn finish(mut self, console: &mut Console) -> Vec<String> {
        console.break_line();
        self.take_from(console);
        self.has_dropped_some.then(|| "...".to_owned()).into_iter().chain(self.lines).collect()
    }
}
