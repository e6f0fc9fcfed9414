//! The commands' names, their short forms and their help.

use crate::Result;
use crate::code::suggestion;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Break,
    BreakOnce,
    Watch,
    Condition,
    Delete,
    Clear,
    Disable,
    Enable,
    Continue,
    Next,
    Step,
    Finish,
    Until,
    StepInstruction,
    Run,
    Start,
    ReverseContinue,
    ReverseNext,
    ReverseStep,
    ReverseFinish,
    ReverseInstruction,
    Print,
    Display,
    Undisplay,
    Backtrace,
    Frame,
    Up,
    Down,
    Info,
    List,
    Examine,
    Disassemble,
    Heap,
    Screenshot,
    Set,
    Key,
    Who,
    Help,
    Quit,
}

pub(super) struct Command {
    pub verb: Verb,
    /// The full name, and then the short forms.
    pub names: &'static [&'static str],
    arguments: &'static str,
    summary: &'static str,
}

const fn command(
    verb: Verb,
    names: &'static [&'static str],
    arguments: &'static str,
    summary: &'static str,
) -> Command {
    Command { verb, names, arguments, summary }
}

pub(super) const TOPICS: [&str; 8] =
    ["locals", "args", "statics", "breakpoints", "display", "registers", "segments", "frame"];

#[rustfmt::skip]
const GROUPS: [(&str, &[Command]); 7] = [
    ("Stop", &[
        command(Verb::Break, &["break", "b", "br"], "PLACE [if EXPR]", "at Main.jack:7, Game.move, a label or *ADDRESS"),
        command(Verb::BreakOnce, &["tbreak", "tb"], "PLACE [if EXPR]", "the same, once"),
        command(Verb::Watch, &["watch", "wa"], "EXPR [if EXPR]", "when its value changes; after -l, that of the word it is now"),
        command(Verb::Condition, &["condition"], "N [EXPR]", "give a breakpoint another condition, or none"),
        command(Verb::Delete, &["delete", "d"], "[N...]", "remove these breakpoints, or all"),
        command(Verb::Clear, &["clear"], "[PLACE]", "remove those on a line"),
        command(Verb::Disable, &["disable", "dis"], "[N...]", "turn them off"),
        command(Verb::Enable, &["enable"], "[N...]", "turn them on"),
    ]),
    ("Go", &[
        command(Verb::Continue, &["continue", "c", "cont"], "[N]", "start, or go on to the Nth stop; Ctrl+C stops"),
        command(Verb::Next, &["next", "n"], "[N]", "to the next line, over calls"),
        command(Verb::Step, &["step", "s"], "[N | os]", "to the next line, into calls; with `os`, into the OS's"),
        command(Verb::Finish, &["finish", "fin"], "", "out of this call"),
        command(Verb::Until, &["until", "u", "advance"], "[PLACE]", "past this loop, or to a place"),
        command(Verb::StepInstruction, &["stepi", "si"], "[N]", "one VM command or instruction"),
        command(Verb::Run, &["run", "r"], "", "from the start"),
        command(Verb::Start, &["start"], "", "from the start to the first line"),
    ]),
    ("Go back", &[
        command(Verb::ReverseContinue, &["reverse-continue", "rc"], "[N]", "to the last breakpoint or watched change"),
        command(Verb::ReverseNext, &["reverse-next", "rn"], "[N]", "a line, over calls"),
        command(Verb::ReverseStep, &["reverse-step", "rs"], "[N | os]", "a line, into calls"),
        command(Verb::ReverseFinish, &["reverse-finish", "rf"], "", "to where this call was made"),
        command(Verb::ReverseInstruction, &["reverse-stepi", "rsi"], "[N]", "one VM command or instruction"),
    ]),
    ("Look", &[
        command(Verb::Print, &["print", "p", "call"], "EXPR", "a value; print/x, /t, /c, /u and /d choose its form"),
        command(Verb::Display, &["display", "disp"], "EXPR", "print it at every stop"),
        command(Verb::Undisplay, &["undisplay"], "[N...]", "no longer"),
        command(Verb::Backtrace, &["backtrace", "bt", "where"], "[N | full]", "the calls under way"),
        command(Verb::Frame, &["frame", "f"], "[N]", "look from that call"),
        command(Verb::Up, &["up"], "[N]", "look from the caller"),
        command(Verb::Down, &["down"], "[N]", "look from the callee"),
        command(Verb::Info, &["info", "i"], "TOPIC", "locals, args, statics, breakpoints, registers, segments"),
        command(Verb::List, &["list", "l"], "[PLACE | A,B]", "the source"),
        command(Verb::Examine, &["x"], "ADDRESS", "words of RAM; x/8 gives eight, and x/8x in hexadecimal"),
        command(Verb::Disassemble, &["disassemble", "disas"], "[PLACE]", "the VM commands or instructions"),
        command(Verb::Heap, &["heap"], "[all]", "the live blocks, and what made them"),
        command(Verb::Screenshot, &["screenshot"], "FILE", "save the screen as a PNG"),
    ]),
    ("Change", &[
        command(Verb::Set, &["set", "let"], "VARIABLE = EXPR", "also `set step-os on`, and `off`"),
        command(Verb::Key, &["key"], "KEY...", "hold `left` or `none`, give `left:5` reads, or type \"text\""),
    ]),
    ("Ask", &[
        command(Verb::Who, &["who"], "EXPR | pixel X Y", "the statement that last wrote it, or drew it"),
    ]),
    ("Other", &[
        command(Verb::Help, &["help", "h"], "[COMMAND]", "this list"),
        command(Verb::Quit, &["quit", "q", "exit"], "", "end the program"),
    ]),
];

pub(super) fn all() -> impl Iterator<Item = &'static Command> + Clone {
    GROUPS.iter().flat_map(|(_, commands)| *commands)
}

/// By its name, a short form, or any beginning that no other name has.
pub(super) fn find(word: &str) -> Result<&'static Command> {
    let exact = all().find(|command| command.names.contains(&word));
    let mut begun = all().filter(|command| command.names[0].starts_with(word));
    match (exact, begun.next(), begun.next()) {
        (Some(command), ..) | (None, Some(command), None) => Ok(command),
        (None, Some(first), Some(second)) if !word.is_empty() => {
            Err(format!("`{word}` could be `{}` or `{}`", first.names[0], second.names[0]))
        }
        _ => Err(match suggestion(word, all().map(|command| command.names[0])) {
            help if help.is_empty() => format!("`{word}` is not a command; `help` lists them"),
            help => format!("`{word}` is not a command{help}"),
        }),
    }
}

impl Command {
    pub fn takes_arguments(&self) -> bool {
        !self.arguments.is_empty()
    }

    pub fn usage(&self) -> String {
        format!("{} {}", self.names[0], self.arguments).trim_end().to_owned()
    }

    pub fn help(&self) -> String {
        let short = self.names.get(1).filter(|short| short.len() < self.names[0].len());
        format!("  {:<6}{:<25}{}\n", short.unwrap_or(&""), self.usage(), self.summary)
    }
}

pub(super) fn help() -> String {
    let group = |(title, commands): &(&str, &[Command])| {
        format!("{title}\n{}", commands.iter().map(Command::help).collect::<String>())
    };
    GROUPS.iter().map(group).collect()
}
