//! The face that takes commands from stdin.

use std::time::Duration;

use hack_debugger::{Cause, Prompt, Reply, Vocabulary};

use super::lines::{Input, Lines};
use super::{Face, Subject};
use crate::failure::{Failure, Result};
use crate::{interrupt, terminal};

const GREETING: &str = "`continue` starts the program, and `help` lists the commands.";
/// So many lines of a script are obeyed before the window gets a turn.
const MOST_LINES: usize = 64;

pub fn at_prompt(mut subject: Subject<'_>) -> Result {
    let mut face = Terminal { lines: Lines::of_stdin()?, repetition: None, outcome: None };
    if face.lines.is_typed() {
        terminal::say(GREETING);
    }
    let driven = subject.drive(&mut face);
    Failure::worse(driven, face.outcome.take().unwrap_or(Ok(())))
}

struct Terminal {
    lines: Lines,
    /// What an empty line means.
    repetition: Option<String>,
    /// Set once it is time to quit.
    outcome: Option<Result>,
}

impl Terminal {
    fn write(&mut self, subject: &Subject<'_>, text: &str) {
        if let Err(failure) = subject.run.plan.stream.write(text) {
            self.outcome = Some(Err(failure));
        }
    }
}

impl Face for Terminal {
    fn attend(&mut self, subject: &mut Subject<'_>, mut patience: Duration) -> bool {
        for _ in 0..MOST_LINES {
            let Subject { debugger, run, .. } = &*subject;
            // The window may have let the program go on from a prompt that is still there.
            if self.outcome.is_some() || debugger.is_running() && !self.lines.is_prompting() {
                break;
            }
            let vocabulary = || Vocabulary::at(debugger, &run.session);
            let Some(input) = self.lines.next(vocabulary, std::mem::take(&mut patience)) else {
                break;
            };
            subject.interrupt(self);
            match input {
                Input::Line(line) if line.trim().is_empty() => {
                    let line = self.repetition.clone().unwrap_or(line);
                    self.obey(subject, &line);
                }
                Input::Line(line) => {
                    let repetition = Prompt::repetition(&line).filter(|_| self.lines.is_typed());
                    self.repetition = repetition.map(str::to_owned);
                    self.obey(subject, &line);
                }
                Input::Interrupt => {}
                Input::End(outcome) => self.outcome = Some(outcome),
            }
        }
        self.outcome.is_none()
    }

    fn stopped(&mut self, subject: &mut Subject<'_>, cause: Cause) {
        let report = subject.prompt.report(&cause, &subject.debugger, &subject.run.session);
        // A terminal has shown `^C` where its cursor was.
        let is_after_echo =
            cause == Cause::Interrupted && self.lines.is_typed() && !self.lines.is_prompting();
        self.write(subject, &format!("{}{report}", if is_after_echo { "\n" } else { "" }));
    }

    fn obey(&mut self, subject: &mut Subject<'_>, line: &str) {
        match subject.obey(line, &mut || interrupt::take_ctrl_c() || interrupt::is_pending()) {
            Ok(Reply::Text(text)) => self.write(subject, &text),
            Ok(Reply::Stopped(cause)) => self.stopped(subject, cause),
            Ok(Reply::Quit) => self.outcome = Some(Ok(())),
            Ok(Reply::Going) => {}
            Err(message) => terminal::error(message),
        }
    }
}
