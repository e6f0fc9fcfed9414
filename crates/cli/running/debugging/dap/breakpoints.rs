//! The editor's breakpoints. It sends each list whole, and may do so before there is a program.

use hack_debugger::{Debugger, Hit, Point, Sight};
use serde::Deserialize;
use serde_json::{Value, json};

use super::places::{self, Places, Source};
use super::variables::{Member, Variables, select_frame};
use super::wire::{Answer, Request, event};
use crate::running::debugging::Subject;

pub(super) const REQUESTS: [&str; 4] =
    ["setBreakpoints", "setFunctionBreakpoints", "setInstructionBreakpoints", "setDataBreakpoints"];

#[derive(Clone, PartialEq)]
enum List {
    Lines(Source),
    Functions,
    Instructions,
    Data,
}

/// One of any kind, as the editor gives it.
#[derive(Clone, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase", default)]
struct Wish {
    line: u32,
    name: String,
    instruction_reference: String,
    offset: Option<i32>,
    data_id: String,
    condition: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wishes {
    source: Source,
    breakpoints: Option<Vec<Wish>>,
    /// The older form.
    lines: Vec<u32>,
}

struct Breakpoint {
    id: u32,
    list: List,
    wish: Wish,
    /// The debugger's number for it, or why it has none.
    number: Answer<u32>,
}

#[derive(Default)]
pub(super) struct Breakpoints {
    all: Vec<Breakpoint>,
    last_id: u32,
    /// The words that the editor may watch, each with its `dataId`. Any other id is an expression.
    offered: Vec<(String, hack_debugger::Value)>,
}

impl Breakpoints {
    pub fn set(
        &mut self,
        request: &Request,
        mut subject: Option<&mut Subject<'_>>,
        places: &Places,
    ) -> Answer {
        let Wishes { source, breakpoints, lines } = request.arguments()?;
        let list = match &*request.command {
            "setBreakpoints" => List::Lines(source),
            "setFunctionBreakpoints" => List::Functions,
            "setInstructionBreakpoints" => List::Instructions,
            _ => List::Data,
        };
        let of_lines = || lines.into_iter().map(|line| Wish { line, ..Wish::default() }).collect();
        let mut old: Vec<Breakpoint> = self.all.extract_if(.., |it| it.list == list).collect();
        let mut described = Vec::new();
        for wish in breakpoints.unwrap_or_else(of_lines) {
            // A watch on a variable must stay with the call in which it was made.
            let kept =
                old.iter().position(|it| it.wish == wish).map(|index| old.swap_remove(index));
            let breakpoint = kept.unwrap_or_else(|| {
                self.last_id += 1;
                let number = match subject.as_deref_mut() {
                    Some(subject) => self.realise(&list, &wish, subject, places),
                    None => Err("no program is being debugged yet".into()),
                };
                Breakpoint { id: self.last_id, list: list.clone(), wish, number }
            });
            described.push(breakpoint.describe(subject.as_ref().map(|it| &it.debugger), places));
            self.all.push(breakpoint);
        }
        if let Some(subject) = subject {
            old.into_iter().flat_map(|it| it.number).for_each(|it| subject.debugger.delete(it));
        }
        Ok(json!({ "breakpoints": described }))
    }

    pub fn set_early_ones(&mut self, subject: &mut Subject<'_>, places: &Places) {
        for mut it in std::mem::take(&mut self.all) {
            it.number = self.realise(&it.list, &it.wish, subject, places);
            let breakpoint = it.describe(Some(&subject.debugger), places);
            event("breakpoint", json!({ "reason": "changed", "breakpoint": breakpoint }));
            self.all.push(it);
        }
    }

    fn realise(
        &self,
        list: &List,
        wish: &Wish,
        subject: &mut Subject<'_>,
        places: &Places,
    ) -> Answer<u32> {
        let (debugger, session) = (&mut subject.debugger, &subject.run.session);
        let condition = wish.condition.as_deref().filter(|text| !text.trim().is_empty());
        let point = match list {
            List::Lines(source) => {
                let line = places.line(debugger.code(), source, wish.line)?;
                debugger.add_line_break(session, line, condition)
            }
            List::Functions if wish.name.trim().is_empty() => Err("a name is missing".into()),
            List::Functions => debugger.add_break(session, wish.name.trim(), condition),
            List::Instructions => {
                let position = places::position(&wish.instruction_reference, wish.offset)?;
                debugger.add_break(session, &format!("*{position}"), condition)
            }
            List::Data => match self.offered.iter().find(|(id, _)| *id == wish.data_id) {
                Some((id, value)) => {
                    let name = id.rsplit_once('@').map_or(&**id, |(name, _)| name);
                    debugger.add_value_watch(session, (name, value), condition)
                }
                None => debugger.add_watch(session, &wish.data_id, condition),
            },
        };
        point.map(|point| point.number)
    }

    pub fn offer_data(
        &mut self,
        request: &Request,
        subject: &mut Subject<'_>,
        variables: &Variables,
    ) -> Answer {
        let (member, frame): (Member, _) = (request.arguments()?, select_frame(request, subject)?);
        let found = match member.variables_reference {
            Some(1..) => variables.find(&member, subject),
            _ => {
                let value =
                    subject.debugger.view(&subject.run.session).evaluate(&member.name, &frame);
                value.map(|value| (member.name, value))
            }
        };
        Ok(match found {
            Err(why) => json!({ "dataId": null, "description": why }),
            Ok((name, value)) => {
                let mut id = name.clone();
                if value.place.is_some() {
                    id = format!("{name}@{}", self.offered.len() + 1);
                    self.offered.push((id.clone(), value));
                }
                json!({ "dataId": id, "description": name, "accessTypes": ["write"] })
            }
        })
    }

    fn with_number(&self, number: u32) -> Option<&Breakpoint> {
        self.all.iter().find(|it| it.number == Ok(number))
    }

    pub fn id_of(&self, number: u32) -> Option<u32> {
        self.with_number(number).map(|it| it.id)
    }

    /// As a `stopped` event has it.
    pub fn reason(&self, hit: &Hit) -> &'static str {
        match (&hit.sight, self.with_number(hit.number).map(|it| &it.list)) {
            (Sight::Changed { .. } | Sight::OutOfScope { .. }, _) | (_, Some(List::Data)) => {
                "data breakpoint"
            }
            (_, Some(List::Functions)) => "function breakpoint",
            (_, Some(List::Instructions)) => "instruction breakpoint",
            _ => "breakpoint",
        }
    }

    /// Tells of those that have gone with their call, or by a command in the console.
    pub fn report_lost(&mut self, debugger: &Debugger) {
        for it in self.all.extract_if(.., |it| it.number.is_ok() && it.point(debugger).is_none()) {
            let breakpoint = json!({ "id": it.id, "verified": false });
            event("breakpoint", json!({ "reason": "removed", "breakpoint": breakpoint }));
        }
    }
}

impl Breakpoint {
    fn point<'a>(&self, debugger: &'a Debugger) -> Option<&'a Point> {
        debugger.points().iter().find(|point| Ok(point.number) == self.number)
    }

    fn describe(&self, debugger: Option<&Debugger>, places: &Places) -> Value {
        let mut object = json!({ "id": self.id, "verified": self.number.is_ok() });
        if let Err(why) = &self.number {
            object["message"] = why.as_str().into();
            object["reason"] = if debugger.is_some() { "failed" } else { "pending" }.into();
        }
        if let Some(debugger) = debugger
            && let Some(position) = self.point(debugger).and_then(Point::position)
            && let Some(span) = debugger.code().span_at(position)
        {
            object["instructionReference"] = places::address(position.into()).into();
            places.locate(&mut object, "source", debugger.code(), span);
        }
        object
    }
}
