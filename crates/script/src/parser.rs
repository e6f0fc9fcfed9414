//! Reads `.tst` text.

use std::cmp::Ordering::{Equal, Greater, Less};

use hack_source::{Diagnostic, FileId, Span, did_you_mean};

use crate::chip;
use crate::runner::MOST_FILES;
use crate::script::{Command, Item, Operand, Relation, Script, Statement, Step, Turns};
use crate::table::Column;
use crate::variable::{Reference, Value, Variable, number};
use crate::words::{Word, words};

/// Reading stops at this many errors: a file with more is probably not a script at all.
const MOST_ERRORS: usize = 20;
/// The course's tools take 20.
const MOST_COLUMNS: usize = 1000;
/// No system takes a longer path.
const LONGEST_NAME: usize = 4096;

/// How each command is written.
const FORMS: [&str; 18] = [
    "load FILE",
    "output-file FILE",
    "compare-to FILE",
    "output-list COLUMN ...",
    "output",
    "set VARIABLE VALUE",
    "ticktock",
    "vmstep",
    "echo \"TEXT\"",
    "clear-echo",
    "breakpoint VARIABLE VALUE",
    "clear-breakpoints",
    "repeat COUNT { ... }",
    "while VARIABLE <> VALUE { ... }",
    "eval",
    "tick",
    "tock",
    "ROM32K load FILE",
];

/// The variables that a script may name.
type Known<'a> = &'a [Variable<'a>];

/// Some words and the mark that ends them; one of the two may be missing.
struct Phrase<'a, 'w> {
    words: &'w [Word<'a>],
    mark: Option<Word<'a>>,
}

fn phrases<'a, 'w>(words: &'w [Word<'a>]) -> impl Iterator<Item = Phrase<'a, 'w>> {
    words.split_inclusive(|word| word.is_mark).map(|phrase| match phrase {
        [words @ .., mark] if mark.is_mark => Phrase { words, mark: Some(*mark) },
        words => Phrase { words, mark: None },
    })
}

/// `known` is for a script that is not for chips.
pub(crate) fn parse<'a>(
    file: FileId,
    text: &'a str,
    known: Known<'a>,
) -> Result<Script<'a>, Vec<Diagnostic>> {
    let words = words(file, text).map_err(|error| vec![error])?;
    if words.is_empty() {
        let error = Diagnostic::error("this script has no commands");
        return Err(vec![error.at(Span::new(file, 0..0), "")]);
    }
    let is_for_chips = is_for_chips(&words);
    let known = if is_for_chips { chip::VARIABLES } else { known };

    let mut reader = Reader { known, ..Reader::default() };
    for phrase in phrases(&words) {
        if let Err(error) = reader.phrase(phrase) {
            reader.errors.push(error);
        }
        if reader.errors.len() >= MOST_ERRORS {
            return Err(reader.errors);
        }
    }
    if let (1.., Some(Item::Loop { span, .. })) = (reader.depth, reader.items.last()) {
        reader
            .errors
            .push(Diagnostic::error("this loop is never closed").at(*span, "no `}` follows"));
    }
    if reader.errors.is_empty() {
        Ok(Script { file, items: reader.items, is_for_chips })
    } else {
        Err(reader.errors)
    }
}

/// The names after `load` and `compare-to`, even in a script that will not be run.
pub(crate) fn inputs(file: FileId, text: &str) -> Vec<String> {
    let words = words(file, text).unwrap_or_default();
    let mut names = Vec::new();
    for phrase in phrases(&words) {
        if let [.., Word { text: "load" | "compare-to", .. }, name] = phrase.words
            && names.len() < MOST_FILES
            && name.text.len() <= LONGEST_NAME
            && !names.iter().any(|known| known == name.text)
        {
            names.push(name.text.to_owned());
        }
    }
    names
}

/// A script for the web IDE may have no `load`, and then its commands tell.
fn is_for_chips(words: &[Word<'_>]) -> bool {
    let starts = || phrases(words).filter_map(|phrase| phrase.words.split_first());
    match starts().find(|(keyword, _)| keyword.text == "load") {
        Some((_, [name, ..])) => name.text.to_ascii_lowercase().ends_with(".hdl"),
        _ => {
            starts().any(|(keyword, _)| matches!(keyword.text, "eval" | "tick" | "tock" | "ROM32K"))
        }
    }
}

#[derive(Default)]
struct Reader<'a> {
    known: Known<'a>,
    items: Vec<Item<'a>>,
    errors: Vec<Diagnostic>,
    /// The open braces.
    depth: usize,
}

impl<'a> Reader<'a> {
    fn phrase(&mut self, Phrase { words, mark }: Phrase<'a, '_>) -> Result<(), Diagnostic> {
        let span = match (words.first(), words.last(), mark) {
            (Some(first), Some(last), _) => first.span.to(last.span),
            (.., Some(mark)) => mark.span,
            _ => return Ok(()),
        };
        let unended = || {
            let error = Diagnostic::error("this command has no end");
            error.at(Span { start: span.end, ..span }, "write `,` or `;` here")
        };
        match mark.map(|mark| mark.text) {
            Some("{") => self.open(words, span),
            Some("}") if self.depth == 0 => Err(Diagnostic::error("this `}` closes nothing")
                .at(mark.map_or(span, |mark| mark.span), "")),
            Some("}") => {
                self.depth -= 1;
                if words.is_empty() { Ok(()) } else { Err(unended()) }
            }
            mark => {
                let command =
                    words.split_first().map_or(Ok(Command::Nothing), |(&keyword, rest)| {
                        command(keyword, rest, span, self.known)
                    })?;
                let statement =
                    Statement { command, span, stops: mark.ok_or_else(unended)? == "!" };
                match self.items.last_mut() {
                    Some(Item::Loop { body, .. }) if self.depth > 0 => body.push(statement),
                    _ => self.items.push(Item::Once(statement)),
                }
                Ok(())
            }
        }
    }

    fn open(&mut self, words: &[Word<'a>], span: Span) -> Result<(), Diagnostic> {
        self.depth += 1;
        if self.depth > 1 {
            return Err(Diagnostic::error("loops cannot be nested").at(span, "inside another loop"));
        }
        let turns = match words {
            [Word { text: "repeat", .. }] => Turns::Endless,
            [Word { text: "repeat", .. }, count] => {
                Turns::Count(count.text.parse().map_err(|_| {
                    Diagnostic::error(format!("`{}` is not a count", count.text)).at(count.span, "")
                })?)
            }
            [Word { text: "while", .. }, left, relation, right] => {
                condition([*left, *relation, *right], self.known)?
            }
            _ => {
                let error = Diagnostic::error("this is not the start of a loop").at(span, "");
                return Err(error.with_help(format!("write `{}` or `{}`", FORMS[12], FORMS[13])));
            }
        };
        self.items.push(Item::Loop { turns: Box::new(turns), body: Vec::new(), span });
        Ok(())
    }
}

fn condition<'a>(
    [left, relation, right]: [Word<'a>; 3],
    known: Known<'a>,
) -> Result<Turns<'a>, Diagnostic> {
    let holds: Relation = match relation.text {
        "=" => &[Equal],
        "<>" => &[Less, Greater],
        "<" => &[Less],
        ">" => &[Greater],
        "<=" => &[Less, Equal],
        ">=" => &[Greater, Equal],
        other => {
            let error = Diagnostic::error(format!("`{other}` is not a comparison"));
            return Err(error.at(relation.span, "write =, <>, <, >, <= or >="));
        }
    };
    let is_text =
        |word: Word<'a>| Reference::parse(word.text, known).is_ok_and(|it| it.variable.is_text);
    let compares_text = is_text(left) || is_text(right);
    let operand = |word: Word<'a>| match number(word.text) {
        _ if compares_text && !is_text(word) => {
            Ok(Operand::Value(Value::Text(word.text.to_owned())))
        }
        Some(number) => Ok(Operand::Value(Value::Number(number))),
        None => variable(word, known).map(Operand::Variable),
    };
    if compares_text && !matches!(relation.text, "=" | "<>") {
        return Err(Diagnostic::error("text has no order").at(relation.span, "write = or <>"));
    }
    Ok(Turns::While(operand(left)?, holds, operand(right)?))
}

fn command<'a>(
    keyword: Word<'_>,
    operands: &[Word<'a>],
    span: Span,
    known: Known<'a>,
) -> Result<Command<'a>, Diagnostic> {
    Ok(match (keyword.text, operands) {
        ("load" | "output-file" | "compare-to", [name]) | (chip::ROM, [_, name])
            if name.text.len() > LONGEST_NAME =>
        {
            let error = Diagnostic::error(format!("a name has at most {LONGEST_NAME} bytes"));
            return Err(error.at(name.span, ""));
        }
        ("load", []) => Command::Load(None),
        ("load", [name]) => Command::Load(Some(name.text.to_owned())),
        ("output-file", [name]) => Command::OutputFile(name.text.to_owned()),
        ("compare-to", [name]) => Command::CompareTo(name.text.to_owned()),
        ("output-list", _) if operands.len() > MOST_COLUMNS => {
            return Err(Diagnostic::error(format!("a list has at most {MOST_COLUMNS} columns"))
                .at(span, ""));
        }
        ("output-list", [_, ..]) => Command::OutputList(
            operands.iter().map(|word| column(word, known)).collect::<Result<_, _>>()?,
        ),
        ("output", []) => Command::Output,
        ("set", &[name, value]) => set(name, value, known)?,
        ("ticktock", []) => Command::Step(Step::Ticktock),
        ("vmstep", []) => Command::Step(Step::Vmstep),
        ("eval", []) => Command::Step(Step::Eval),
        ("tick", []) => Command::Step(Step::Tick),
        ("tock", []) => Command::Step(Step::Tock),
        (chip::ROM, [Word { text: "load", .. }, name]) => Command::LoadRom(name.text.to_owned()),
        ("breakpoint", &[name, _]) => variable(name, known).map(|_| Command::Nothing)?,
        ("echo", [_]) | ("clear-echo" | "clear-breakpoints", []) => Command::Nothing,
        _ => return Err(explain(keyword, operands, span)),
    })
}

fn variable<'a>(word: Word<'a>, known: Known<'a>) -> Result<Reference<'a>, Diagnostic> {
    Reference::parse(word.text, known).map_err(|help| {
        Diagnostic::error(format!("there is no variable `{}`", word.text))
            .at(word.span, "")
            .with_help(help)
    })
}

fn column<'a>(word: &Word<'a>, known: Known<'a>) -> Result<Column<'a>, Diagnostic> {
    Column::parse(word.text, known).map_err(|help| {
        Diagnostic::error(format!("`{}` is not a column", word.text))
            .at(word.span, "")
            .with_help(help)
    })
}

fn set<'a>(name: Word<'a>, value: Word<'_>, known: Known<'a>) -> Result<Command<'a>, Diagnostic> {
    let target = variable(name, known)?;
    let Some(least) = target.variable.least else {
        return Err(Diagnostic::error(format!("`{}` cannot be set", name.text)).at(name.span, ""));
    };
    match number(value.text).filter(|number| (least.into()..=i16::MAX.into()).contains(number)) {
        Some(number) => Ok(Command::Set(target, number as u16)),
        None => {
            Err(Diagnostic::error(format!("`{}` is not a value for `{}`", value.text, name.text))
                .at(value.span, "")
                .with_help(format!(
                    "write a number from {least} to 32767, or its bits after `%X` or `%B`"
                )))
        }
    }
}

fn explain(keyword: Word<'_>, operands: &[Word<'_>], span: Span) -> Diagnostic {
    let names = FORMS.map(|form| form.split_once(' ').map_or(form, |(name, _)| name));
    let Some(at) = names.iter().position(|&name| name == keyword.text) else {
        let help = match did_you_mean(keyword.text, names) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("the commands are {}", names.join(", ")),
        };
        let error = Diagnostic::error(format!("there is no command `{}`", keyword.text));
        return error.at(keyword.span, "").with_help(help);
    };
    let form = FORMS[at];
    if let Some(next) = operands
        .iter()
        .find(|word| names.contains(&word.text))
        .filter(|_| !form.contains('{') && keyword.text != chip::ROM)
    {
        return Diagnostic::error(format!("a `,` or `;` is missing before `{}`", next.text))
            .at(next.span, "");
    }
    let error = Diagnostic::error(format!("`{}` is written `{form}`", keyword.text)).at(span, "");
    if form.ends_with("FILE") && operands.len() > 1 {
        error.with_help("put a name with spaces in quotes")
    } else {
        error
    }
}
