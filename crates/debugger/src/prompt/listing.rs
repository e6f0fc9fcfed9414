//! `list` and `disassemble`, and the lines that other answers quote.

use std::fmt::Write;
use std::ops::Range;

use hack_driver::Kind;
use hack_source::{FileId, Span};

use super::Order;
use crate::{Code, Frame, Result, View};

const LISTED_LINES: u32 = 10;
/// A longer stretch of code is shown only round the place in question.
const MOST_STEPS: u32 = 200;
const STEPS_AT_EACH_SIDE: u32 = 10;
const MOST_CHARACTERS: usize = 200;

/// A stranger's file may hold what would work the terminal.
fn line_text(code: &Code, file: FileId, line: u32) -> String {
    let text = code.sources.text(file)[code.sources.line_range(file, line)].trim_end();
    let harmless =
        |it: char| if it.is_control() && it != '\t' { char::REPLACEMENT_CHARACTER } else { it };
    let mut characters = text.chars().map(harmless);
    let shown: String = characters.by_ref().take(MOST_CHARACTERS).collect();
    shown + if characters.next().is_some() { " ..." } else { "" }
}

fn source_line(code: &Code, span: Span) -> String {
    let line = code.sources.line(span);
    format!("{line}\t{}\n", line_text(code, span.file, line))
}

fn is_binary(code: &Code, span: Span) -> bool {
    Kind::of(code.sources.name(span.file)) == Some(Kind::Hack)
}

/// As in `Main.jack:7: let x = 1;`.
pub(super) fn quotation(code: &Code, position: u32) -> String {
    let text = match code.span_at(position) {
        Some(span) if is_binary(code, span) => code.steps[position as usize].text.clone(),
        Some(span) => line_text(code, span.file, code.sources.line(span)),
        None => return code.place(position),
    };
    format!("{}: {}", code.place(position), text.trim_start())
}

/// The line of a frame. With `shows_step`, a line of Jack is followed by the next VM command.
pub(super) fn here(view: &View<'_>, frame: &Frame, shows_step: bool) -> String {
    let (code, position) = (view.code, frame.position);
    let Some(span) = code.span_at(position) else { return String::new() };
    let (line, step) = (source_line(code, span), &code.steps[position as usize].text);
    if is_binary(code, span) {
        format!("{}  {step}\n", line.trim_end())
    } else if shows_step && view.function(frame).is_some_and(|it| it.variables().is_some()) {
        format!("{line}=> {position}  {step}\n")
    } else {
        line
    }
}

/// With labels, and with each line of Jack above its commands. `current` gets an arrow.
pub(super) fn steps(code: &Code, positions: Range<u32>, current: u32) -> String {
    let (mut text, mut shown) = (String::new(), None);
    for (position, step) in positions.clone().zip(code.steps.iter().skip(positions.start as usize))
    {
        text.extend(step.labels.iter().map(|label| format!("{label}:\n")));
        let is_jack = code.function_at(position).is_some_and(|it| it.variables().is_some());
        if let Some(line) = step.span.filter(|_| is_jack).map(|it| (it.file, code.sources.line(it)))
            && shown.replace(line) != Some(line)
        {
            let _ = writeln!(text, "// {}", quotation(code, position));
        }
        let arrow = if position == current { "=>" } else { "" };
        let _ = writeln!(text, "{arrow:2} {position:5}  {}", step.text);
    }
    text
}

impl Order<'_> {
    /// `next` is the line after the last that was listed.
    pub(super) fn list(&self, next: &mut Option<(FileId, u32)>) -> Result<String> {
        let (code, home) = (self.debugger.code(), self.debugger.home());
        let line_at = |position| code.span_at(position).map(|it| (it.file, code.sources.line(it)));
        let current = line_at(self.debugger.frame().1.position);
        let (file, _) = next.or(line_at(home)).ok_or("there is no source here")?;
        let round = |(file, line): (FileId, u32)| (file, line.saturating_sub(LISTED_LINES / 2));
        let (place, last) = self.rest.split_once(',').unwrap_or((self.rest, ""));
        let (name, number) = place.rsplit_once(':').unwrap_or(("", place));
        let (file, first) = match (place, number.trim().parse()) {
            ("", _) => next.or(line_at(home).map(round)).unwrap_or((file, 1)),
            ("-", _) => (file, next.map_or(1, |(_, line)| line.saturating_sub(2 * LISTED_LINES))),
            (_, Ok(line)) => {
                let file = if name.is_empty() { file } else { code.file(name)? };
                if last.is_empty() { round((file, line)) } else { (file, line) }
            }
            _ if let Ok(file) = code.file(place) => (file, 1),
            _ => {
                let location = code.locate(place, home)?;
                let line = line_at(location.entry.unwrap_or(location.positions[0]));
                line.map(|(file, line)| (file, line.saturating_sub(2))).unwrap_or((file, 1))
            }
        };
        let first = first.max(1);
        let last = match last.trim() {
            "" => first.saturating_add(LISTED_LINES - 1),
            last => last.parse().map_err(|_| self.misuse())?,
        };
        let end = code.sources.text(file).trim_end().len();
        let lines = code.sources.line(Span::new(file, end..end));
        if first > lines {
            return Err(format!("{} ends at line {lines}", code.file_name(file)));
        }
        *next = Some((file, last.min(lines) + 1));
        let shown = |line| {
            let arrow = if current == Some((file, line)) { " =>" } else { "" };
            format!("{line}{arrow}\t{}\n", line_text(code, file, line))
        };
        Ok((first..=last.min(lines)).map(shown).collect())
    }

    pub(super) fn disassemble(&self) -> Result<String> {
        let (code, current) = (self.debugger.code(), self.debugger.frame().1.position);
        let position = match self.rest {
            "" => self.debugger.home(),
            place => code.locate(place, self.debugger.home())?.positions[0],
        };
        let function = code.function_at(position).ok_or("there is no code here")?;
        // The last step of a function of VM code is only its end.
        let whole = function.positions.start..function.positions.end - u32::from(!code.is_rom());
        let positions = match whole.len() as u32 {
            ..=MOST_STEPS => whole,
            _ => {
                let first = position.saturating_sub(STEPS_AT_EACH_SIDE).max(whole.start);
                first..(position + STEPS_AT_EACH_SIDE + 1).min(whole.end)
            }
        };
        Ok(steps(code, positions, current))
    }
}
