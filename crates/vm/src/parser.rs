//! Reads `.vm` text.

use hack_platform::TEMP;
use hack_source::{Diagnostic, FileId, Span, did_you_mean};
use pest::Parser;
use pest::iterators::Pair;

use crate::text::SEGMENTS;
use crate::{Command, MOST_ERRORS, Module, Op, Segment};

const LARGEST_NUMBER: u16 = 32767;

/// Each command, with its operands.
const FORMS: [(&str, &[&str]); 17] = [
    ("push", &["SEGMENT", "INDEX"]),
    ("pop", &["SEGMENT", "INDEX"]),
    ("add", &[]),
    ("sub", &[]),
    ("neg", &[]),
    ("eq", &[]),
    ("gt", &[]),
    ("lt", &[]),
    ("and", &[]),
    ("or", &[]),
    ("not", &[]),
    ("label", &["LABEL"]),
    ("goto", &["LABEL"]),
    ("if-goto", &["LABEL"]),
    ("function", &["NAME", "LOCALS"]),
    ("call", &["NAME", "ARGUMENTS"]),
    ("return", &[]),
];

#[derive(pest_derive::Parser)]
#[grammar = "vm.pest"]
pub(crate) struct Grammar;

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    span: Span,
}

/// Reads `text`, the content of `file`, as the module `name`.
pub fn parse(file: FileId, name: &str, text: &str) -> Result<Module, Vec<Diagnostic>> {
    let lines = Grammar::parse(Rule::module, text)
        .map_err(|_| vec![Diagnostic::error("this file cannot be read as VM code")])?;
    let span =
        |pair: &Pair<'_, Rule>| Span::new(file, pair.as_span().start()..pair.as_span().end());
    let (mut commands, mut errors, mut words) = (Vec::new(), Vec::new(), Vec::new());
    for line in lines {
        let whole = span(&line);
        if line.as_rule() == Rule::unclosed {
            let opening = Span { end: whole.start + 2, ..whole };
            errors.push(
                Diagnostic::error("this comment is never closed").at(opening, "no `*/` follows"),
            );
        }
        words.clear();
        words.extend(line.into_inner().map(|word| Word { text: word.as_str(), span: span(&word) }));
        match words.split_first().map(|(&keyword, operands)| read_op(keyword, operands, whole)) {
            Some(Ok(op)) => commands.push(Command { op, span: whole }),
            Some(Err(error)) => errors.push(error),
            None => {}
        }
        if errors.len() >= MOST_ERRORS {
            break;
        }
    }
    if errors.is_empty() {
        Ok(Module { name: name.to_owned(), commands, ..Module::default() })
    } else {
        Err(errors)
    }
}

fn read_op(keyword: Word<'_>, operands: &[Word<'_>], whole: Span) -> Result<Op, Diagnostic> {
    Ok(match (keyword.text, operands) {
        ("push" | "pop", &[segment, index]) => read_transfer(keyword.text, segment, index)?,
        ("add", []) => Op::Add,
        ("sub", []) => Op::Sub,
        ("neg", []) => Op::Neg,
        ("eq", []) => Op::Eq,
        ("gt", []) => Op::Gt,
        ("lt", []) => Op::Lt,
        ("and", []) => Op::And,
        ("or", []) => Op::Or,
        ("not", []) => Op::Not,
        ("label", [label]) => Op::Label(label.text.to_owned()),
        ("goto", [label]) => Op::Goto(label.text.to_owned()),
        ("if-goto", [label]) => Op::IfGoto(label.text.to_owned()),
        ("function", &[name, count]) => Op::Function {
            name: name.text.to_owned(),
            locals: read_number(count, LARGEST_NUMBER, "a count of locals")?,
        },
        ("call", &[name, count]) => Op::Call {
            name: name.text.to_owned(),
            arguments: read_number(count, LARGEST_NUMBER, "a count of arguments")?,
        },
        ("return", []) => Op::Return,
        _ => return Err(explain(keyword, operands, whole)),
    })
}

fn read_transfer(keyword: &str, name: Word<'_>, index: Word<'_>) -> Result<Op, Diagnostic> {
    let Some(&(_, segment)) = SEGMENTS.iter().find(|entry| entry.0 == name.text) else {
        return Err(unknown("segment", name, &SEGMENTS.map(|entry| entry.0)));
    };
    let index = match segment {
        Segment::Constant if keyword == "pop" => {
            let error = Diagnostic::error("a constant cannot be popped to").at(name.span, "");
            return Err(error.with_help("to drop a value, write `pop temp 0`"));
        }
        Segment::Constant => read_number(index, LARGEST_NUMBER, "a constant").map_err(|error| {
            match index.text.parse::<i16>() {
                Ok(value @ -32767..0) => {
                    error.with_help(format!("write `push constant {}` and then `neg`", -value))
                }
                _ => error,
            }
        })?,
        Segment::Pointer => read_number(index, 1, "an index of `pointer`")?,
        Segment::Temp => read_number(index, TEMP.end - TEMP.start - 1, "an index of `temp`")?,
        _ => read_number(index, LARGEST_NUMBER, "an index")?,
    };
    Ok(if keyword == "push" { Op::Push(segment, index) } else { Op::Pop(segment, index) })
}

fn read_number(word: Word<'_>, largest: u16, what: &str) -> Result<u16, Diagnostic> {
    word.text.parse().ok().filter(|&number| number <= largest).ok_or_else(|| {
        Diagnostic::error(format!("{what} is a number from 0 to {largest}, not `{}`", word.text))
            .at(word.span, "")
    })
}

fn unknown(kind: &str, word: Word<'_>, known: &[&str]) -> Diagnostic {
    let error = Diagnostic::error(format!("there is no {kind} `{}`", word.text)).at(word.span, "");
    match did_you_mean(word.text, known.iter().copied()) {
        None => error.with_help(format!("the {kind}s are {}", known.join(", "))),
        meant => error.suggesting(word.span, meant),
    }
}

fn explain(keyword: Word<'_>, operands: &[Word<'_>], whole: Span) -> Diagnostic {
    let Some(&(name, wanted)) = FORMS.iter().find(|form| form.0 == keyword.text) else {
        return unknown("command", keyword, &FORMS.map(|form| form.0));
    };
    let error = match operands.get(wanted.len()) {
        Some(extra) => Diagnostic::error(format!("this `{name}` has too many words"))
            .at(extra.span.to(whole), "a line holds one command, and a comment starts with `//`"),
        None => Diagnostic::error(format!("this `{name}` is incomplete")).at(whole, ""),
    };
    error.with_help(format!("it is written `{}`", [&[name], wanted].concat().join(" ")))
}
