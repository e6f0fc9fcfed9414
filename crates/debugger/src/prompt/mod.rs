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
    /// The shell is to save the screen in the file of this name.
    Screenshot(String),
    Quit,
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
    is_interrupted: &'a mut dyn FnMut() -> bool,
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

    /// Whether `line` starts with a command's name or a short form, in full.
    pub fn is_command(line: &str) -> bool {
        commands::all().any(|command| command.names.contains(&split(line).0))
    }

    /// The program must be stopped. A search of the past asks `is_interrupted` often.
    pub fn obey(
        &mut self,
        line: &str,
        debugger: &mut Debugger,
        session: &mut Session,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Result<Reply> {
        if line.trim().is_empty() || line.trim_start().starts_with('#') {
            return Ok(Reply::Text(String::new()));
        }
        let (word, form, rest) = split(line);
        let command = commands::find(word)?;
        let mut order = Order { command, form, rest, debugger, session, is_interrupted };
        if !command.takes_arguments() && !rest.is_empty() {
            return Err(order.misuse());
        }
        let text = match command.verb {
            Verb::Break | Verb::BreakOnce | Verb::Watch => order.add_point()?,
            Verb::Condition => order.set_condition()?,
            Verb::Delete | Verb::Disable | Verb::Enable => order.change_points()?,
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
                return Ok(Reply::Screenshot(rest.trim_matches(['"', '\'']).into()));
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
        let number = |word: &str| match word.parse() {
            Ok(number) if known.contains(&number) => Ok(number),
            Ok(number) => Err(format!("there is no {noun} {number}")),
            Err(_) => Err(self.misuse()),
        };
        let words = self.rest.split([' ', ',']).filter(|word| !word.is_empty());
        let given = words.map(number).collect::<Result<Vec<u32>>>()?;
        Ok(if given.is_empty() { known } else { given })
    }
}
