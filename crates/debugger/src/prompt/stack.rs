//! `backtrace`, `frame` and `info`.

use super::commands::{TOPICS, Verb};
use super::{Display, Order, listing, report};
use crate::code::suggestion;
use crate::{Frame, Result, Value, View};

fn variables(view: &View<'_>, all: &[(String, Value)], indent: &str) -> String {
    all.iter().map(|(name, value)| format!("{indent}{name} = {}\n", view.show(value))).collect()
}

pub(super) fn numbered(view: &View<'_>, number: usize, frame: &Frame) -> String {
    format!("#{number:<2} {}\n", view.describe(frame))
}

impl Order<'_> {
    pub(super) fn backtrace(&self) -> Result<String> {
        let (view, is_full) = (self.debugger.view(self.session), self.rest == "full");
        let most = if is_full || self.rest.is_empty() { u32::MAX } else { self.count()? };
        let lines = |(number, frame)| {
            let locals = if is_full { view.locals(frame) } else { Vec::new() };
            numbered(&view, number, frame) + &variables(&view, &locals, "      ")
        };
        Ok(self.debugger.frames().iter().enumerate().take(most as usize).map(lines).collect())
    }

    pub(super) fn select_frame(&mut self) -> Result<String> {
        let current = self.debugger.frame().0;
        let number = match self.command.verb {
            Verb::Up => current.saturating_add(self.count()? as usize),
            Verb::Down => {
                current.checked_sub(self.count()? as usize).ok_or("frame 0 is the innermost")?
            }
            _ if self.rest.is_empty() => current,
            _ => self.rest.parse().map_err(|_| self.misuse())?,
        };
        self.debugger.select(number)?;
        Ok(self.frame())
    }

    fn frame(&self) -> String {
        let (view, (number, frame)) = (self.debugger.view(self.session), self.debugger.frame());
        numbered(&view, number, frame) + &listing::here(&view, frame, false)
    }

    pub(super) fn info(&self, displays: &[Display]) -> Result<String> {
        let (view, frame) = (self.debugger.view(self.session), self.debugger.frame().1);
        let asked = if self.rest.starts_with("wa") { "breakpoints" } else { self.rest };
        let topic = TOPICS.into_iter().find(|it| !asked.is_empty() && it.starts_with(asked));
        let topic = topic.ok_or_else(|| match suggestion(asked, TOPICS) {
            help if help.is_empty() => format!("`info` tells of {}", TOPICS.join(", ")),
            help => format!("`info` has no topic `{asked}`{help}"),
        })?;
        let text = match topic {
            // A parameter is a local variable to a student.
            "locals" => variables(&view, &[view.arguments(frame), view.locals(frame)].concat(), ""),
            "args" => variables(&view, &view.arguments(frame), ""),
            "statics" => variables(&view, &view.statics(frame), ""),
            "registers" => variables(&view, &view.registers(frame), ""),
            "frame" => self.frame(),
            "display" => {
                displays.iter().map(|it| format!("{}: {}\n", it.number, it.text)).collect()
            }
            "segments" => {
                let line = |(name, words): &(&str, Vec<(String, Value)>)| {
                    let words: Vec<String> = words.iter().map(|(_, it)| view.brief(it)).collect();
                    format!("{name:<9}[{}]\n", words.join(", "))
                };
                view.segments(frame).iter().map(line).collect()
            }
            _ => self
                .debugger
                .points()
                .iter()
                .map(|it| report::point(it, view.code) + "\n")
                .collect(),
        };
        Ok(if text.is_empty() { format!("No {topic}.\n") } else { text })
    }
}
