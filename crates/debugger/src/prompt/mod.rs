//! The debugger in gdb's words. Each answer is whole lines of text.

mod commands;
mod completion;
mod control;
mod display;
mod keys;
mod listing;
mod memory;
mod report;
mod stack;
mod writes;

use hack_run::Session;
use hack_source::FileId;

use self::commands::{Command, Verb};
pub use self::completion::Vocabulary;
use self::display::Display;
use crate::{Cause, Debugger, Result};

/// What has come of a command.
#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    Text(String),
    /// The program has been set going, and needs [`Debugger::work`].
    Going,
    /// It has moved, and stopped again. [`Prompt::report`] tells where.
    Stopped(Cause),
    Quit,
}

/// What a command needs of the shell.
pub struct Host<'a> {
    /// Asked often in a search of the past.
    pub is_interrupted: &'a mut dyn FnMut() -> bool,
    /// Writes the file that the user has named.
    pub save: &'a dyn Fn(&str, &[u8]) -> Result<()>,
}

#[derive(Default)]
pub struct Prompt {
    /// Whether `key` lets letters keep their case.
    keys_as_typed: bool,
    displays: Vec<Display>,
    last_display: u32,
    /// The line at which a bare `list` goes on.
    listed: Option<(FileId, u32)>,
    /// Whether the last motion was by single steps, so that the next one is shown.
    shows_step: bool,
}

/// One line, taken apart, and what it works on.
struct Order<'a> {
    command: &'static Command,
    /// What follows a `/`.
    form: &'a str,
    rest: &'a str,
    debugger: &'a mut Debugger,
    session: &'a mut Session,
    host: Host<'a>,
}

/// The command's word, its form and the rest.
fn split(line: &str) -> (&str, &str, &str) {
    let line = line.trim();
    let is_of_word = |it: char| it.is_alphabetic() || it == '-';
    let end = line.find(|it| !is_of_word(it)).filter(|&end| end > 0);
    let (word, rest) = line.split_at(end.or(line.find(' ')).unwrap_or(line.len()));
    let (form, rest) = match rest.trim_start().strip_prefix('/') {
        Some(rest) => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        None => ("", rest),
    };
    // A path may start with a slash.
    match commands::find(word).map(|command| command.verb) {
        Ok(Verb::Print | Verb::Display | Verb::Examine) => (word, form, rest.trim()),
        _ => (word, "", line[word.len()..].trim()),
    }
}

impl Prompt {
    pub fn new(keys_as_typed: bool) -> Prompt {
        Prompt { keys_as_typed, ..Prompt::default() }
    }

    /// What an empty line at a terminal means after `line`.
    pub fn repetition(line: &str) -> Option<&str> {
        use Verb::*;
        match commands::find(split(line).0).ok()?.verb {
            Continue | Next | Step | Finish | Until | StepInstruction | Up | Down => Some(line),
            ReverseContinue | ReverseNext | ReverseStep | ReverseFinish => Some(line),
            ReverseInstruction => Some(line),
            List => Some("list"),
            _ => None,
        }
    }

    pub fn is_command(line: &str) -> bool {
        commands::find(split(line).0).is_ok()
    }

    /// The program must be stopped.
    pub fn obey<'a>(
        &mut self,
        line: &'a str,
        debugger: &'a mut Debugger,
        session: &'a mut Session,
        host: Host<'a>,
    ) -> Result<Reply> {
        if line.trim().is_empty() || line.trim_start().starts_with('#') {
            return Ok(Reply::Text(String::new()));
        }
        let (word, form, rest) = split(line);
        let command = commands::find(word)?;
        let mut order = Order { command, form, rest, debugger, session, host };
        if !command.takes_arguments() && !rest.is_empty() {
            return Err(order.misuse());
        }
        let text = match command.verb {
            Verb::Break | Verb::BreakOnce | Verb::Watch => order.add_point()?,
            Verb::Condition => order.set_condition()?,
            Verb::Delete | Verb::Disable | Verb::Enable => order.change_points()?,
            Verb::Clear => order.clear()?,
            Verb::Print => order.print()?,
            Verb::Display => self.display(&order)?,
            Verb::Undisplay => self.undisplay(&order)?,
            Verb::Backtrace => order.backtrace()?,
            Verb::Frame | Verb::Up | Verb::Down => {
                self.listed = None;
                order.select_frame()?
            }
            Verb::Info => order.info(&self.displays)?,
            Verb::List => order.list(&mut self.listed)?,
            Verb::Examine => order.examine()?,
            Verb::Disassemble => order.disassemble()?,
            Verb::Heap => order.heap()?,
            Verb::Screenshot if rest.is_empty() => return Err(order.misuse()),
            Verb::Screenshot => {
                let name = rest.trim_matches(['"', '\'']);
                (order.host.save)(name, &order.session.screenshot())?;
                format!("Wrote {name}\n")
            }
            Verb::Set => order.set()?,
            Verb::Key => order.key(self.keys_as_typed)?,
            Verb::Who => order.who()?,
            Verb::Help if rest.is_empty() => commands::help(),
            Verb::Help => commands::find(rest)?.help(),
            Verb::Quit => return Ok(Reply::Quit),
            verb => {
                self.shows_step = matches!(verb, Verb::StepInstruction | Verb::ReverseInstruction);
                return order.travel();
            }
        };
        Ok(Reply::Text(text))
    }
}

impl Order<'_> {
    fn misuse(&self) -> String {
        format!("the form is `{}`", self.command.usage())
    }

    fn count(&self) -> Result<u32> {
        match self.rest {
            "" => Ok(1),
            text => text.parse().ok().filter(|&count| count > 0).ok_or_else(|| self.misuse()),
        }
    }

    /// The numbers that are given, each one of the `known`; with none, all of those.
    fn numbers(&self, known: impl Iterator<Item = u32>, noun: &str) -> Result<Vec<u32>> {
        let known: Vec<u32> = known.collect();
        let mut given = Vec::new();
        for word in self.rest.split([' ', ',']).filter(|word| !word.is_empty()) {
            let (first, last) = word.split_once('-').unwrap_or((word, word));
            let (first, last) =
                first.parse().ok().zip(last.parse().ok()).ok_or_else(|| self.misuse())?;
            let count = given.len();
            given.extend(known.iter().filter(|number| (first..=last).contains(*number)));
            if given.len() == count {
                return Err(format!("there is no {noun} {word}"));
            }
        }
        Ok(if given.is_empty() { known } else { given })
    }
}
